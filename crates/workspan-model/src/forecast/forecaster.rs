//! The forecast of one curve.
//!
//! It starts from the last measurement and blends two views of what follows: the recent *trend*,
//! flattening as Amdahl's law would, and the closest *law*. To that it adds the overhead that real
//! programs meet beyond the counts that were measured.

use super::{Basis, COVERAGE, Prediction, Tuning};
use crate::Workers;
use crate::fit::{self, Fit, FitError, Timing};
use crate::stats::{Estimate, Interval};
use crate::study::Scaling;

/// A law whose margin of error is well under this is no accident, and gets all the weight.
const EXACT_MARGIN: f64 = 0.01;

/// Forecasts the time of one curve at any worker count.
#[derive(Debug, Clone, PartialEq)]
pub struct Forecaster {
    /// Times per unit of work, so that weak scaling falls as strong scaling does.
    timings: Vec<Timing>,
    scaling: Scaling,
    tuning: Tuning,
    law: Fit,
    law_weight: f64,
    /// How fast the time falls on log axes near the last count: 1 is perfect scaling.
    trend: f64,
    /// The log width that every time shares, if its size was not measured.
    size_doubt: Option<f64>,
}

impl Forecaster {
    /// Learns from timings in rising order of workers.
    pub fn new(timings: &[Timing], scaling: Scaling) -> Result<Self, FitError> {
        Self::tuned(timings, scaling, Tuning::CALIBRATED)
    }

    /// The same with other constants, for calibration.
    pub fn tuned(timings: &[Timing], scaling: Scaling, tuning: Tuning) -> Result<Self, FitError> {
        fit::check(timings)?;
        let per_work = |&Timing { workers, time }| Timing {
            workers,
            time: time.map(|time| time / work(scaling, workers)),
        };
        let timings: Vec<Timing> = timings.iter().map(per_work).collect();
        let law = fit::closest(&timings)?;
        Ok(Self {
            law_weight: law_weight(&timings, &law, scaling, &tuning),
            trend: trend(&timings, tuning.recency).clamp(0.0, 1.0),
            timings,
            scaling,
            tuning,
            law,
            size_doubt: None,
        })
    }

    /// Marks its timings as those of an unmeasured size, all off by up to the same log `width`.
    pub(super) fn at_unmeasured_size(self, width: f64) -> Self {
        Self {
            size_doubt: Some(width),
            ..self
        }
    }

    /// The time on `workers`, and a range that holds [`COVERAGE`] of real measurements.
    ///
    /// At a measured count it is the measurement, with that one's interval.
    pub fn time(&self, workers: Workers) -> Estimate {
        let time = self
            .time_per_work(workers)
            .map(|time| time * work(self.scaling, workers));
        self.size_doubt
            .map_or(time, |width| widened(time, width, width))
    }

    /// The gain in work done per second over the first measured count.
    pub fn speedup(&self, workers: Workers) -> Estimate {
        let (baseline, time) = (self.timings[0].time, self.time_per_work(workers));
        match self.position(workers) {
            Ok(0) => Estimate::bare(1.0),
            Ok(_) if self.size_doubt.is_none() => baseline.over(&time),
            _ => {
                let speedup = time.map(|time| baseline.value / time);
                self.size_doubt
                    .map_or(speedup, |width| widened(speedup, width, width))
            }
        }
    }

    /// Every figure at a count.
    pub fn predict(&self, workers: Workers) -> Prediction {
        let speedup = self.speedup(workers);
        let gain = workers.as_f64() / self.first().as_f64();
        Prediction {
            workers,
            basis: match self.position(workers) {
                _ if self.size_doubt.is_some() => Basis::Extrapolated,
                Ok(_) => Basis::Measured,
                Err(index) if (1..self.timings.len()).contains(&index) => Basis::Interpolated,
                Err(_) => Basis::Extrapolated,
            },
            time: self.time(workers),
            speedup,
            efficiency: speedup.map(|speedup| speedup / gain),
        }
    }

    /// The counts that it learnt from, in rising order.
    pub fn counts(&self) -> impl Iterator<Item = Workers> {
        self.timings.iter().map(|timing| timing.workers)
    }

    /// The smallest of them, which is the baseline of speedups.
    pub fn first(&self) -> Workers {
        self.timings[0].workers
    }

    /// The largest of them.
    pub fn last(&self) -> Workers {
        self.timings[self.timings.len() - 1].workers
    }

    fn position(&self, workers: Workers) -> Result<usize, usize> {
        self.timings
            .binary_search_by_key(&workers, |timing| timing.workers)
    }

    fn time_per_work(&self, workers: Workers) -> Estimate {
        match self.position(workers) {
            Ok(index) => self.timings[index].time,
            Err(index) if index == self.timings.len() => self.beyond(workers),
            Err(0) => self.below(workers),
            Err(index) => self.between(self.timings[index - 1], self.timings[index], workers),
        }
    }

    fn beyond(&self, workers: Workers) -> Estimate {
        let last = self.timings[self.timings.len() - 1];
        let (from, to) = (last.workers.as_f64(), workers.as_f64());
        let distance = (to / from).ln();
        let by_law = (self.law.time(to) / self.law.time(from)).ln();
        let (by_trend, unseen) = match self.scaling {
            Scaling::Strong => (
                (1.0 - self.trend + self.trend * from / to).ln(),
                self.tuning.unseen_overhead * distance * (from * to).sqrt().log2(),
            ),
            // The work keeps pace with the workers, so a serial part does not come to dominate.
            Scaling::Weak { .. } => (-self.trend * distance, 0.0),
        };
        let change = self.law_weight * by_law + (1.0 - self.law_weight) * by_trend + unseen;
        let shortfall = (change + distance).max(0.0);
        widened(
            last.time.map(|time| time * change.exp()),
            self.tuning.fast.width(distance, shortfall),
            self.tuning.slow.width(distance, shortfall),
        )
    }

    fn below(&self, workers: Workers) -> Estimate {
        let first = self.timings[0];
        let distance = (first.workers.as_f64() / workers.as_f64()).ln();
        let width = self.tuning.slow.width(distance, 0.0);
        widened(self.along_law(first, workers), width, width)
    }

    /// Follows the law from both neighbours, and weighs each by its nearness.
    fn between(&self, below: Timing, above: Timing, workers: Workers) -> Estimate {
        let distance = |timing: Timing| (timing.workers.as_f64() / workers.as_f64()).ln().abs();
        let (near, far) = if distance(below) < distance(above) {
            (below, above)
        } else {
            (above, below)
        };
        let from_near = self.along_law(near, workers);
        let disagreement = self.along_law(far, workers).value / from_near.value;
        let pull = disagreement.powf(distance(near) / (distance(near) + distance(far)));
        let width = self
            .tuning
            .between_counts
            .width(distance(near), self.law.misfit);
        widened(from_near.map(|time| time * pull), width, width)
    }

    fn along_law(&self, from: Timing, to: Workers) -> Estimate {
        let ratio = self.law.time(to.as_f64()) / self.law.time(from.workers.as_f64());
        from.time.map(|time| time * ratio)
    }
}

/// `time` with these log widths added in quadrature to those of its own interval.
fn widened(time: Estimate, below: f64, above: f64) -> Estimate {
    let value = time.value;
    let interval = Interval {
        low: value / below.hypot((value / time.low()).ln()).exp(),
        high: value * above.hypot((time.high() / value).ln()).exp(),
        confidence: COVERAGE,
    };
    Estimate {
        value,
        interval: Some(interval),
    }
}

fn work(scaling: Scaling, workers: Workers) -> f64 {
    match scaling {
        Scaling::Strong => 1.0,
        Scaling::Weak { alpha } => workers.as_f64().powf(alpha),
    }
}

/// The law's share grows with the span of the measurements, as a bend takes room to show.
fn law_weight(timings: &[Timing], law: &Fit, scaling: Scaling, tuning: &Tuning) -> f64 {
    let span = timings[timings.len() - 1].workers.as_f64() / timings[0].workers.as_f64();
    let shown = (span.log2() / tuning.doublings_to_trust_law).powi(2);
    let earned = match scaling {
        Scaling::Strong => shown / (1.0 + shown),
        Scaling::Weak { .. } => 0.0,
    };
    let exactness = match law.spare_points {
        0 => 0.0,
        spare => {
            let margin = law.misfit * fit::student(0.025, spare as f64);
            1.0 / (1.0 + (margin / EXACT_MARGIN).powi(2))
        }
    };
    earned + (1.0 - earned) * exactness
}

/// The slope of log speed against log workers, by least squares that favour the latest points.
///
/// A point also weighs as much as the stretch of the axis that it stands for, so that counts in
/// steps of one and in doublings give the same slope.
fn trend(timings: &[Timing], recency: f64) -> f64 {
    let last = timings.len() - 1;
    let x = |index: usize| (timings[index].workers.as_f64() / timings[last].workers.as_f64()).ln();
    let (mut total, mut sum_x, mut sum_y, mut sum_xx, mut sum_xy) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for (index, timing) in timings.iter().enumerate() {
        let (before, after) = (index.saturating_sub(1), last.min(index + 1));
        let stretch = (x(after) - x(before)) / (after - before) as f64;
        let (x, y) = (
            x(index),
            (timings[last].time.value / timing.time.value).ln(),
        );
        let weight = stretch * (recency * x).exp();
        total += weight;
        sum_x += weight * x;
        sum_y += weight * y;
        sum_xx += weight * x * x;
        sum_xy += weight * x * y;
    }
    (total * sum_xy - sum_x * sum_y) / (total * sum_xx - sum_x * sum_x)
}
