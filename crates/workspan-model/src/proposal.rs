//! What to ask of an allocation committee: a job size, and the hours that it comes to.

use crate::analysis::{Curve, SeriesAnalysis};
use crate::forecast::{Forecaster, Prediction};
use crate::stats::Estimate;
use crate::study::{Measure, Method};
use crate::{Seconds, Workers};

/// The seconds in an hour.
pub const HOUR: f64 = 3600.0;

/// The runs to request an allocation for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Request {
    /// How many.
    pub runs: u64,
    /// How many times as long as the measured run each is, as a benchmark has few time steps.
    pub length: f64,
    /// The job size, if not the recommended one.
    pub workers: Option<Workers>,
    /// The price of a core-hour, or of a node-hour where the cores of a node are unknown.
    pub price: Option<f64>,
    /// The power of one such core or node.
    pub watts: Option<f64>,
}

/// A request with its figures.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Proposal {
    /// What was asked.
    pub request: Request,
    /// One run of the measured length, at the chosen job size.
    pub run: Prediction,
    /// What a run takes beyond the time that it reports, at the nearest measured count.
    pub start_up: Seconds,
    /// The core-hours or node-hours of all runs. A rate or a speedup cannot give them.
    pub hours: Option<Estimate>,
    /// Their price.
    pub money: Option<Estimate>,
    /// Their energy.
    pub kilowatt_hours: Option<Estimate>,
}

impl Proposal {
    pub(crate) fn new(
        request: Request,
        series: &SeriesAnalysis,
        curve: &Curve,
        forecaster: &Forecaster,
        method: &Method,
    ) -> Option<Self> {
        let workers = request
            .workers
            .or(curve.advice.map(|advice| advice.recommended))?;
        let run =
            Prediction::measured(curve, workers).unwrap_or_else(|| forecaster.predict(workers));
        let cores = method
            .charged_cores(workers.as_f64() * f64::from(series.cores_per_worker.unwrap_or(1)));
        let nearest = curve
            .usable()
            .min_by_key(|(at, _)| at.workers.get().abs_diff(workers.get()));
        let start_up = nearest
            .and_then(|(point, _)| point.start_up)
            .unwrap_or_default();
        let hours = (series.measure == Measure::Time).then(|| {
            let each = run
                .time
                .map(|seconds| seconds * request.length + start_up.0);
            each.map(|seconds| seconds / HOUR * cores * request.runs as f64)
        });
        let at = |rate: Option<f64>| {
            hours
                .zip(rate)
                .map(|(hours, rate)| hours.map(|hours| hours * rate))
        };
        Some(Self {
            request,
            run,
            start_up,
            hours,
            money: at(request.price),
            kilowatt_hours: at(request.watts.map(|watts| watts / 1000.0)),
        })
    }
}
