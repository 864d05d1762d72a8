//! Whether a ratio of times is more than noise.
//!
//! The range of a few runs, which is all that their order gives, is too narrow to fail a build on.
//! So this is Yuen's t-test on log times: Welch's test on trimmed means, which outliers do not move.

use super::pairing::Entrant;
use crate::Workers;
use crate::fit::student;
use crate::stats::{Estimate, Interval};
use crate::study::Run;

/// The share of runs that is trimmed from each end.
const TRIMMED: f64 = 0.2;

/// The log of a time or of a ratio of times, with its uncertainty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Noisy {
    /// From the medians, which is what is shown.
    median: f64,
    /// From the trimmed means, which is what is tested.
    centre: f64,
    variance: f64,
    /// The denominator of the Welch-Satterthwaite degrees of freedom.
    satterthwaite: f64,
}

impl Noisy {
    /// The noise of the runs at a count or, without repeats, of the curve's points about its law.
    pub fn new(side: &Entrant<'_>, workers: Workers) -> Option<Self> {
        let (median, runs) = (side.curve.at(workers)?.time.value, side.runs[&workers]);
        let (centre, variance, freedom) = if runs.len() > 1 {
            trimmed_mean(runs)
        } else {
            let fit = side.curve.fit.filter(|fit| fit.spare_points > 0)?;
            let (points, spare) = (side.fitted_points as f64, fit.spare_points as f64);
            (median.ln(), fit.misfit.powi(2) * points / spare, spare)
        };
        Some(Self {
            median: median.ln(),
            centre,
            variance,
            satterthwaite: variance.powi(2) / freedom,
        })
    }

    /// The ratio to an independent `divisor`.
    pub fn over(self, divisor: Self) -> Self {
        Self {
            median: self.median - divisor.median,
            centre: self.centre - divisor.centre,
            variance: self.variance + divisor.variance,
            satterthwaite: self.satterthwaite + divisor.satterthwaite,
        }
    }

    /// The ratio of the medians, in an interval that leaves `tail` out on each side.
    pub fn estimate(self, tail: f64) -> Estimate {
        let margin = match self.satterthwaite {
            0.0 => 0.0,
            _ => student(tail, self.variance.powi(2) / self.satterthwaite) * self.variance.sqrt(),
        };
        let interval = Interval {
            low: (self.centre - margin).min(self.median).exp(),
            high: (self.centre + margin).max(self.median).exp(),
            confidence: 1.0 - 2.0 * tail,
        };
        Estimate {
            value: self.median.exp(),
            interval: Some(interval),
        }
    }
}

/// The trimmed mean of the log times, its variance and its degrees of freedom.
fn trimmed_mean(runs: &[Run]) -> (f64, f64, f64) {
    let mut logs: Vec<f64> = runs.iter().map(|run| run.time.0.ln()).collect();
    logs.sort_unstable_by(f64::total_cmp);
    let cut = (TRIMMED * logs.len() as f64) as usize;
    let kept = &logs[cut..logs.len() - cut];
    let count = kept.len() as f64;
    let winsorised = logs
        .iter()
        .map(|log| log.clamp(kept[0], kept[kept.len() - 1]));
    let mean = winsorised.clone().sum::<f64>() / logs.len() as f64;
    let squares: f64 = winsorised.map(|log| (log - mean).powi(2)).sum();
    (
        kept.iter().sum::<f64>() / count,
        squares / (count * (count - 1.0)),
        count - 1.0,
    )
}
