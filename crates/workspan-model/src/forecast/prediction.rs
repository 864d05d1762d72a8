//! The figures at one worker count, with what they rest on.

use crate::Workers;
use crate::analysis::Curve;
use crate::stats::Estimate;

/// What a time rests on, from the firmest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The count was measured.
    Measured,
    /// It lies between counts that were.
    Interpolated,
    /// It lies outside them, or the size was not measured.
    Extrapolated,
}

/// The figures at one worker count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prediction {
    /// The count.
    pub workers: Workers,
    /// What they rest on.
    pub basis: Basis,
    /// In the unit of the timings.
    pub time: Estimate,
    /// The gain in work done per second over the first measured count.
    pub speedup: Estimate,
    /// The speedup, as a share of the gain in workers.
    pub efficiency: Estimate,
}

impl Prediction {
    /// What was measured at a count, even one that forecasts leave out.
    pub fn measured(curve: &Curve, workers: Workers) -> Option<Self> {
        curve.at(workers).map(|metrics| Self {
            workers,
            basis: Basis::Measured,
            time: metrics.time,
            speedup: metrics.speedup,
            efficiency: metrics.efficiency,
        })
    }
}
