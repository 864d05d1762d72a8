//! What lies past the measurements.

use super::{Curve, Options, SeriesAnalysis, findings};
use crate::Workers;
use crate::fit::{FitError, Row, Surface};
use crate::forecast::{Forecaster, Grid, Isoefficient, NextCount, Prediction, Reach, Tuning};
use crate::proposal::{Proposal, Request};
use crate::study::{Method, Scaling, Series, Study};

/// The efficiencies whose isoefficiency curves are drawn, beside the one that the user asks for.
const EFFICIENCIES: [f64; 2] = [0.5, 0.9];

/// What the user asks about worker counts and sizes that were not measured.
#[derive(Debug, Clone, Default)]
pub struct Questions {
    /// The counts to forecast, in rising order.
    pub workers: Vec<Workers>,
    /// The sizes to forecast, in rising order.
    pub sizes: Vec<f64>,
    /// A speedup that may or may not be within reach.
    pub goal: Option<Goal>,
    /// The runs to request an allocation for.
    pub proposal: Option<Request>,
}

/// A speedup on a worker count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Goal {
    /// Over the smallest measured count.
    pub speedup: f64,
    /// The count.
    pub workers: Workers,
}

/// The answers for one series.
#[derive(Debug, Clone, Default)]
pub struct Outlook {
    /// One for each curve with two counts to fit, in rising order of size.
    pub measured: Vec<CurveOutlook>,
    /// One for each size that was asked about and has none in `measured`.
    pub unmeasured: Vec<CurveOutlook>,
    /// Present where several sizes were measured.
    pub grid: Option<GridOutlook>,
    /// Present where it was asked for and the main curve can be fitted.
    pub proposal: Option<Proposal>,
}

/// The answers for one size.
#[derive(Debug, Clone)]
pub struct CurveOutlook {
    /// The size, as in [`Curve::size`].
    pub size: Option<f64>,
    /// Gives the time at any other count.
    pub forecaster: Forecaster,
    /// At the counts that were asked about.
    pub predictions: Vec<Prediction>,
    /// At the fastest count, unless the speedup keeps rising.
    pub peak: Option<Prediction>,
    /// The verdict on the goal, and the forecast that it rests on.
    pub reach: Option<(Reach, Prediction)>,
    /// What is most worth measuring next.
    pub next: Option<NextCount>,
}

/// What the sizes of a series say together.
#[derive(Debug, Clone)]
pub struct GridOutlook {
    /// The fitted `T(n, p)`.
    pub surface: Surface,
    /// The count that efficiencies are relative to.
    pub baseline: Workers,
    /// The larger counts that were measured or asked about.
    pub counts: Vec<Workers>,
    /// Efficiencies, each with the size at which each of `counts` reaches it.
    pub isoefficiency: Vec<(f64, Vec<Isoefficient>)>,
}

/// Why a question cannot be answered.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum OutlookError {
    /// No series has two worker counts.
    #[error("a forecast or a proposal needs times at two worker counts or more; measure another")]
    OneCount,
    /// No strong-scaling series has two sizes.
    #[error(
        "a forecast for another size needs two sizes or more, each at two worker counts or more"
    )]
    OneSize,
    /// A size that was asked about cannot be forecast.
    #[error(transparent)]
    Size(#[from] FitError),
}

impl Questions {
    /// Whether any of them needs a forecast.
    pub fn need_forecast(&self) -> bool {
        !self.workers.is_empty() || !self.sizes.is_empty() || self.goal.is_some()
    }

    /// Refuses questions that no series of `study` could answer, even if every run had succeeded.
    pub fn check(&self, study: &Study) -> Result<(), OutlookError> {
        let has_counts = |series: &Series| {
            series
                .points
                .array_windows()
                .any(|[a, b]| a.workers != b.workers)
        };
        let has_sizes = |series: &Series| {
            series.scaling == Scaling::Strong
                && series.points.array_windows().any(|[a, b]| a.size != b.size)
        };
        if (self.need_forecast() || self.proposal.is_some()) && !study.series.iter().any(has_counts)
        {
            return Err(OutlookError::OneCount);
        }
        if !self.sizes.is_empty() && !study.series.iter().any(has_sizes) {
            return Err(OutlookError::OneSize);
        }
        Ok(())
    }
}

impl Outlook {
    pub(super) fn new(
        series: &SeriesAnalysis,
        method: &Method,
        options: &Options,
    ) -> Result<Self, OutlookError> {
        let questions = &options.questions;
        let of_curve = |curve: &Curve| {
            let forecaster = forecaster(series, curve).ok()?;
            let doubling = NextCount::Further(forecaster.last().doubled());
            let mut outlook =
                CurveOutlook::new(curve.size, forecaster, &questions.workers, questions.goal);
            // A study gives one piece of advice on what to measure, and the verdict's comes first.
            if findings::asks_for_a_doubling(curve) {
                outlook.next = Some(doubling);
            }
            Some(outlook)
        };
        let mut outlook = Self {
            measured: series.curves.iter().filter_map(of_curve).collect(),
            ..Self::default()
        };
        if let Some((request, curve)) = questions.proposal.zip(series.main_curve()) {
            outlook.proposal = outlook.of(curve).and_then(|of_curve| {
                Proposal::new(request, series, curve, &of_curve.forecaster, method)
            });
        }
        let Some(grid) = grid(series) else {
            return Ok(outlook);
        };
        for &size in &questions.sizes {
            if outlook.curves().all(|curve| curve.size != Some(size)) {
                outlook
                    .unmeasured
                    .push(CurveOutlook::at_size(&grid, size, questions)?);
            }
        }
        outlook.grid = Some(GridOutlook::new(&grid, options));
        Ok(outlook)
    }

    /// The answers for one of the series' curves.
    pub fn of(&self, curve: &Curve) -> Option<&CurveOutlook> {
        let index = self
            .measured
            .partition_point(|outlook| outlook.size < curve.size);
        self.measured
            .get(index)
            .filter(|outlook| outlook.size == curve.size)
    }

    /// The answers for each measured size, and then for the others.
    pub fn curves(&self) -> impl Iterator<Item = &CurveOutlook> {
        self.measured.iter().chain(&self.unmeasured)
    }
}

impl CurveOutlook {
    fn new(
        size: Option<f64>,
        forecaster: Forecaster,
        counts: &[Workers],
        goal: Option<Goal>,
    ) -> Self {
        let furthest = counts.last().copied().max(goal.map(|goal| goal.workers));
        let judge = |goal: Goal| {
            (
                forecaster.reach(goal.speedup, goal.workers),
                forecaster.predict(goal.workers),
            )
        };
        Self {
            size,
            predictions: counts
                .iter()
                .map(|&workers| forecaster.predict(workers))
                .collect(),
            peak: forecaster.peak().map(|workers| forecaster.predict(workers)),
            reach: goal.map(judge),
            next: forecaster.next_count(furthest),
            forecaster,
        }
    }

    fn at_size(grid: &Grid, size: f64, questions: &Questions) -> Result<Self, OutlookError> {
        let forecaster = grid.forecaster(size, Tuning::CALIBRATED)?;
        let counts = if questions.workers.is_empty() {
            grid.counts()
        } else {
            questions.workers.clone()
        };
        Ok(Self::new(Some(size), forecaster, &counts, questions.goal))
    }
}

impl GridOutlook {
    fn new(grid: &Grid, options: &Options) -> Self {
        let baseline = grid.baseline();
        let mut counts = grid.counts();
        counts.extend(&options.questions.workers);
        counts.retain(|&workers| workers > baseline);
        counts.sort_unstable();
        counts.dedup();
        let mut efficiencies = Vec::from_iter(EFFICIENCIES.into_iter().chain([options.efficiency]));
        efficiencies.sort_by(f64::total_cmp);
        efficiencies.dedup();
        let curve = |efficiency| {
            let sizes = counts
                .iter()
                .map(|&workers| grid.isoefficient(workers, efficiency));
            (efficiency, sizes.collect())
        };
        Self {
            surface: *grid.surface(),
            baseline,
            isoefficiency: efficiencies.into_iter().map(curve).collect(),
            counts,
        }
    }
}

fn forecaster(series: &SeriesAnalysis, curve: &Curve) -> Result<Forecaster, FitError> {
    let scaling = match series.scaling {
        Scaling::Strong => Scaling::Strong,
        weak @ Scaling::Weak { .. } => Scaling::Weak {
            alpha: weak.work_exponent(&series.measure),
        },
    };
    Forecaster::new(&curve.timings(), scaling)
}

fn grid(series: &SeriesAnalysis) -> Option<Grid> {
    let row = |curve: &Curve| {
        Some(Row {
            size: curve.size?,
            timings: curve.timings(),
        })
    };
    let rows = series
        .curves
        .iter()
        .filter_map(row)
        .filter(|row| row.timings.len() > 1);
    Grid::new(rows.collect(), &series.measure).ok()
}
