//! Statistics that assume no normality, because run times are skewed and have outliers.

use statrs::distribution::{ContinuousCDF, Normal};

/// The confidence that intervals aim for.
pub const CONFIDENCE: f64 = 0.95;

/// The standard normal quantile that leaves 2.5% above it.
const Z_95: f64 = 1.959_963_984_540_054;

/// A value and, where the data allows one, the interval that the truth is likely to lie in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// Absent for a single run or another tool's summary.
    pub interval: Option<Interval>,
}

/// A confidence interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The chance that such an interval holds the truth.
    pub confidence: f64,
}

impl Estimate {
    /// A value of unknown precision.
    pub fn bare(value: f64) -> Self {
        Self {
            value,
            interval: None,
        }
    }

    /// The interval's lower end, or the value where there is none.
    pub fn low(&self) -> f64 {
        self.interval.map_or(self.value, |interval| interval.low)
    }

    /// The interval's upper end, or the value where there is none.
    pub fn high(&self) -> f64 {
        self.interval.map_or(self.value, |interval| interval.high)
    }

    /// Half the interval's width, as a fraction of the value.
    pub fn relative_error(&self) -> Option<f64> {
        self.interval
            .map(|interval| (interval.high - interval.low) / (2.0 * self.value))
    }

    /// The relative standard error that the interval's width stands for, at its confidence.
    pub(crate) fn standard_error(&self) -> Option<f64> {
        let upper = f64::midpoint(self.interval?.confidence, 1.0);
        let deviations = Normal::standard().inverse_cdf(upper);
        Some(self.relative_error()? / deviations)
    }

    /// The value with its interval, where that reads differently: `83% (81% to 86%)`.
    pub fn describe(&self, show: impl Fn(f64) -> String) -> String {
        let [value, low, high] = [self.value, self.low(), self.high()].map(show);
        if low == high {
            value
        } else {
            format!("{value} ({low} to {high})")
        }
    }

    /// The estimate of `monotone(x)`, for a rising or a falling function.
    #[must_use]
    pub fn map(&self, monotone: impl Fn(f64) -> f64) -> Self {
        let interval = self.interval.map(|interval| {
            let (a, b) = (monotone(interval.low), monotone(interval.high));
            Interval {
                low: a.min(b),
                high: a.max(b),
                ..interval
            }
        });
        Self {
            value: monotone(self.value),
            interval,
        }
    }

    /// The ratio of two independent, positive estimates.
    ///
    /// Their distances to the interval ends add in quadrature on a log scale (the method of
    /// variance estimates recovery), which keeps the skew of each.
    #[must_use]
    pub fn over(&self, divisor: &Self) -> Self {
        let value = self.value / divisor.value;
        let interval = self.interval.zip(divisor.interval).map(|(top, bottom)| {
            let below = (self.value / top.low)
                .ln()
                .hypot((bottom.high / divisor.value).ln());
            let above = (top.high / self.value)
                .ln()
                .hypot((divisor.value / bottom.low).ln());
            Interval {
                low: value / below.exp(),
                high: value * above.exp(),
                confidence: top.confidence.min(bottom.confidence),
            }
        });
        Self { value, interval }
    }
}

/// The median of `samples`, which it reorders, in linear time.
///
/// The interval runs between two of the samples, so it holds for any distribution. It reaches
/// [`CONFIDENCE`] from six samples on; below that it is their range, with its lower confidence.
pub fn median(samples: &mut [f64]) -> Option<Estimate> {
    let count = samples.len();
    let last = count.checked_sub(1)?;
    let mut ranked = |rank| *samples.select_nth_unstable_by(rank, f64::total_cmp).1;
    let value = f64::midpoint(ranked(last / 2), ranked(count / 2));
    let interval = (count > 1).then(|| {
        let (outside, confidence) = samples_outside_interval(count);
        Interval {
            low: ranked(outside),
            high: ranked(last - outside),
            confidence,
        }
    });
    Some(Estimate { value, interval })
}

/// The median of `values`, without an interval.
pub fn median_of(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    median(&mut Vec::from_iter(values)).map(|estimate| estimate.value)
}

/// How many samples fall on each side of the median's interval, and the confidence that leaves.
fn samples_outside_interval(count: usize) -> (usize, f64) {
    let n = count as f64;
    // 2⁻ⁿ would underflow, and the normal approximation is exact to a rank by now.
    if count > 1000 {
        return (((n - Z_95 * n.sqrt()) / 2.0 - 0.5) as usize, CONFIDENCE);
    }
    let mut term = 0.5_f64.powf(n);
    let mut tail = term;
    let mut outside = 0;
    loop {
        term *= (n - outside as f64) / (outside as f64 + 1.0);
        if 1.0 - 2.0 * (tail + term) < CONFIDENCE {
            return (outside, 1.0 - 2.0 * tail);
        }
        tail += term;
        outside += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn median_of_first(count: u32) -> Estimate {
        median(&mut Vec::from_iter((1..=count).rev().map(f64::from))).unwrap()
    }

    #[test]
    fn a_single_run_gets_no_interval() {
        assert_eq!(median(&mut [3.0]), Some(Estimate::bare(3.0)));
        assert_eq!(median(&mut []), None);
    }

    #[test]
    fn intervals_match_the_published_ranks_of_the_sign_test() {
        for (count, low, high) in [
            (6, 1, 6),
            (10, 2, 9),
            (20, 6, 15),
            (100, 40, 61),
            (1000, 469, 532),
        ] {
            let median = median_of_first(count);
            assert_eq!(median.value, f64::from(count + 1) / 2.0);
            assert_eq!((median.low(), median.high()), (low.into(), high.into()));
        }
        assert_eq!(median_of_first(1001).low(), 469.0);
    }

    #[test]
    fn few_runs_admit_their_lower_confidence() {
        let confidence = [2, 3, 5].map(|count| median_of_first(count).interval.unwrap().confidence);
        assert_eq!(confidence, [0.5, 0.75, 0.9375]);
    }

    #[test]
    fn a_ratio_is_less_certain_than_either_side() {
        let time = median(&mut [9.0, 10.0, 11.0]).unwrap();
        let ratio = time.over(&time);
        assert_eq!(ratio.value, 1.0);
        assert!((9.0 / 11.0..0.9).contains(&ratio.low()));
        assert_eq!(time.over(&Estimate::bare(2.0)), Estimate::bare(5.0));
    }
}
