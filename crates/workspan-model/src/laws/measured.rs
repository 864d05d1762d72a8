//! The Karp-Flatt metric of a few measurements, and whether a speedup is within their reach.

use serde::Serialize;

use super::search::ROUNDING;
use super::{LawError, Quantity, amdahl, karp_flatt};
use crate::analysis::{self, Options};
use crate::finding::Finding;
use crate::study::{Measure, Point, Run, Series, Study};
use crate::{Seconds, Workers, text};

/// Serial fractions as measured, and what their course means.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KarpFlatt {
    /// In ascending order of workers.
    pub points: Vec<Measurement>,
    /// Whether no time on one worker was given, so that every figure rests on a fitted one.
    pub fitted_baseline: bool,
    /// The verdict, as a study with these points would get it.
    pub findings: Vec<Finding>,
}

/// The figures of one worker count.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Measurement {
    /// The worker count.
    pub workers: Workers,
    /// The time, if times were given.
    pub seconds: Option<Seconds>,
    /// Against one worker.
    pub speedup: f64,
    /// The speedup for each worker.
    pub efficiency: f64,
    /// The serial fraction. One worker has none.
    pub karp_flatt: Option<f64>,
}

/// A worker count and perhaps a target, set against a serial fraction that was measured.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Reach {
    /// The worker count in question.
    pub workers: Workers,
    /// The nearest measured count, whose serial fraction is assumed to hold.
    pub from_workers: Workers,
    /// That fraction. A superlinear speedup is not expected to last, so it is at least 0.
    pub serial: f64,
    /// The speedup that it gives.
    pub speedup: f64,
    /// The speedup that is wanted.
    pub target: Option<f64>,
    /// The largest serial fraction that would give the target.
    pub serial_needed: Option<f64>,
    /// Whether the target is met if the serial fraction stays as it is.
    pub within_reach: Option<bool>,
}

impl KarpFlatt {
    /// From a speedup for each worker count, in any order.
    pub fn of_speedups(workers: &[Workers], speedups: &[f64]) -> Result<Self, LawError> {
        let mut times = paired(workers, Quantity::Speedup, speedups)?;
        match times.iter().find(|(count, _)| *count == Workers::ONE) {
            None => times.push((Workers::ONE, 1.0)),
            Some((_, 1.0)) => {}
            Some(&(_, speedup)) => {
                return Err(LawError::Inconsistent(format!(
                    "the speedup on one worker is 1, but {} is given: leave that point out",
                    text::exact(speedup)
                )));
            }
        }
        for (_, time) in &mut times {
            *time = time.recip();
        }
        let mut result = Self::new(&times, Measure::Speedup)?;
        if !workers.contains(&Workers::ONE) {
            result.points.retain(|point| point.workers != Workers::ONE);
        }
        Ok(result)
    }

    /// From a time in seconds for each worker count, in any order.
    pub fn of_times(workers: &[Workers], times: &[f64]) -> Result<Self, LawError> {
        Self::new(&paired(workers, Quantity::Seconds, times)?, Measure::Time)
    }

    fn new(times: &[(Workers, f64)], measure: Measure) -> Result<Self, LawError> {
        let timed = measure == Measure::Time;
        let point = |&(workers, time)| Point {
            runs: vec![Run::timed(Seconds(time))],
            ..Point::new(workers, None)
        };
        let series = Series {
            measure,
            points: times.iter().map(point).collect(),
            ..Series::default()
        };
        let study = Study {
            series: vec![series],
            ..Study::default()
        };
        let analysis = analysis::analyze(&study, &Options::default())
            .map_err(|error| LawError::Inconsistent(error.to_string()))?;
        let curve = analysis.curves().map(|(_, curve)| curve).next();
        let curve = curve
            .filter(|curve| curve.timed().any(|(_, at)| at.karp_flatt.is_some()))
            .ok_or_else(|| {
                let problem = "a serial fraction needs a speedup on 2 workers or more, \
                               or times at two worker counts";
                LawError::Inconsistent(problem.into())
            })?;
        let fitted_baseline = curve.at(Workers::ONE).is_none();
        let points = curve.timed().map(|(point, metrics)| {
            let karp_flatt = metrics.karp_flatt.map(|fraction| fraction.value);
            let speedup = match karp_flatt {
                Some(serial) if fitted_baseline => amdahl(serial, point.workers.as_f64()),
                _ => metrics.speedup.value,
            };
            Measurement {
                workers: point.workers,
                seconds: timed.then_some(Seconds(metrics.time.value)),
                speedup,
                efficiency: speedup / point.workers.as_f64(),
                karp_flatt,
            }
        });
        Ok(Self {
            points: points.collect(),
            fitted_baseline,
            findings: curve.findings.clone(),
        })
    }

    /// Carries the serial fraction of the nearest measured count over to `workers`. Overhead makes
    /// the fraction rise, so a step up is optimistic.
    pub fn reach(&self, workers: Workers, target: Option<f64>) -> Result<Reach, LawError> {
        let target = target.map(|x| Quantity::Speedup.check(x)).transpose()?;
        let distance = |from: Workers| (from.as_f64() / workers.as_f64()).ln().abs();
        let (from_workers, serial) = self
            .points
            .iter()
            .filter_map(|point| Some((point.workers, point.karp_flatt?.max(0.0))))
            .min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
            .ok_or(LawError::SeveralUnknown(vec![
                Quantity::Serial,
                Quantity::Speedup,
            ]))?;
        let speedup = amdahl(serial, workers.as_f64());
        Ok(Reach {
            workers,
            from_workers,
            serial,
            speedup,
            target,
            serial_needed: target.and_then(|target| karp_flatt(target, workers.as_f64())),
            within_reach: target.map(|target| speedup >= target * (1.0 - ROUNDING)),
        })
    }
}

fn paired(
    workers: &[Workers],
    quantity: Quantity,
    values: &[f64],
) -> Result<Vec<(Workers, f64)>, LawError> {
    LawError::unless_paired((Quantity::Workers, workers.len()), (quantity, values.len()))?;
    let mut pairs = Vec::new();
    for (&count, &value) in workers.iter().zip(values) {
        pairs.push((count, quantity.check(value)?));
    }
    pairs.sort_by_key(|&(count, _)| count);
    match pairs.array_windows().find(|[a, b]| a.0 == b.0) {
        Some([(count, _), _]) => Err(LawError::Inconsistent(format!(
            "the worker count {count} is given twice: give one {quantity} for each"
        ))),
        None => Ok(pairs),
    }
}
