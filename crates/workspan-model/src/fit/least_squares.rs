//! Exact non-negative least squares for a handful of coefficients, with intervals.

use std::array;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::stats::{CONFIDENCE, Estimate, Interval};

/// A relative difference below this is rounding.
pub(super) const ROUNDING: f64 = 1e-9;

/// What an interval leaves out on each side.
const INTERVAL_TAIL: f64 = (1.0 - CONFIDENCE) / 2.0;

/// The chance that noise passes for one further term. It is small, as several are tried.
const TEST_TAIL: f64 = 0.01;

/// The normal equations of a linear model with `N` terms.
#[derive(Debug, Clone, Copy)]
pub(super) struct Equations<const N: usize> {
    gram: [[f64; N]; N],
    moments: [f64; N],
}

impl<const N: usize> Default for Equations<N> {
    fn default() -> Self {
        Self {
            gram: [[0.0; N]; N],
            moments: [0.0; N],
        }
    }
}

impl<const N: usize> Equations<N> {
    /// Asks that the weighted sum of `terms` be `target`.
    pub fn push(&mut self, terms: [f64; N], target: f64) {
        for (i, term) in terms.iter().enumerate() {
            self.moments[i] += term * target;
            for (cell, other) in self.gram[i].iter_mut().zip(terms) {
                *cell += term * other;
            }
        }
    }

    /// Asks the same, counting the error as a fraction of `target`.
    pub fn push_relative(&mut self, terms: [f64; N], target: f64) {
        self.push(terms.map(|term| term / target), 1.0);
    }

    /// Adds all that `other` asks, with each of its terms multiplied by a factor.
    pub fn add_scaled(&mut self, other: &Self, factors: [f64; N]) {
        for i in 0..N {
            self.moments[i] += other.moments[i] * factors[i];
            for j in 0..N {
                self.gram[i][j] += other.gram[i][j] * factors[i] * factors[j];
            }
        }
    }

    /// The best coefficients that are not negative.
    ///
    /// They are the unconstrained optimum of some subset of the terms, so trying each is exact.
    pub fn solve(&self) -> [f64; N] {
        let needed =
            |i: usize, value: f64| value * self.gram[i][i] > ROUNDING * self.moments[i].abs();
        let mut best = [0.0; N];
        for subset in (1..1_u32 << N).rev() {
            let used = array::from_fn(|i| subset >> i & 1 == 1);
            let Some(candidate) = self.eliminate(used, self.moments) else {
                continue;
            };
            if (0..N).all(|i| !used[i] || needed(i, candidate[i])) {
                if (0..N).all(|i| used[i] || !self.would_help(i, candidate)) {
                    return candidate;
                }
                if self.explained(candidate) > self.explained(best) {
                    best = candidate;
                }
            }
        }
        best
    }

    /// How much of the targets' sum of squares a solution accounts for.
    pub fn explained(&self, solution: [f64; N]) -> f64 {
        dot(solution, self.moments)
    }

    /// The standard deviation of `gradient · coefficients`, if each row's is one.
    pub fn sensitivity(&self, gradient: [f64; N]) -> Option<f64> {
        let used = array::from_fn(|i| self.gram[i][i] > 0.0);
        Some(dot(self.eliminate(used, gradient)?, gradient).sqrt())
    }

    fn would_help(&self, term: usize, solution: [f64; N]) -> bool {
        let moment = self.moments[term];
        moment - dot(self.gram[term], solution) > 1e-3 * ROUNDING * moment.abs()
    }

    /// Solves `gram · x = right` over the `used` terms, unless the rows cannot tell them apart.
    fn eliminate(&self, used: [bool; N], mut right: [f64; N]) -> Option<[f64; N]> {
        let mut matrix = self.gram;
        let terms = || (0..N).filter(|&i| used[i]);
        for pivot in terms() {
            let row = matrix[pivot];
            if row[pivot] <= 1e-13 * self.gram[pivot][pivot] {
                return None;
            }
            for other in terms().filter(|&other| other != pivot) {
                let factor = matrix[other][pivot] / row[pivot];
                matrix[other] = array::from_fn(|i| matrix[other][i] - factor * row[i]);
                right[other] -= factor * right[pivot];
            }
        }
        let solved = |i: usize| {
            if used[i] {
                right[i] / matrix[i][i]
            } else {
                0.0
            }
        };
        Some(array::from_fn(solved))
    }
}

pub(super) fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// How far a point may lie from a model by chance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Margin {
    width: f64,
    confidence: f64,
}

impl Margin {
    /// The larger of what the residuals show, with `spare` more points than coefficients, and what
    /// the `measured` values' own relative errors show. Absent where there is neither.
    pub fn new(
        squares: f64,
        spare: usize,
        measured: impl Iterator<Item = Estimate>,
    ) -> Option<Self> {
        let (mut count, mut noise, mut confidence) = (0_u32, 0.0, CONFIDENCE);
        for (error, interval) in
            measured.filter_map(|value| value.relative_error().zip(value.interval))
        {
            count += 1;
            noise += error * error;
            confidence = confidence.min(interval.confidence);
        }
        let noise = (count > 0).then(|| (noise / f64::from(count)).sqrt());
        if spare == 0 {
            return noise.map(|width| Self { width, confidence });
        }
        let scatter = student(INTERVAL_TAIL, spare as f64) * (squares / spare as f64).sqrt();
        Some(Self {
            width: scatter.max(noise.unwrap_or(0.0)),
            confidence: CONFIDENCE,
        })
    }

    /// The interval of a `value` that has this `sensitivity` and lies between zero and `most`.
    pub fn around(self, value: f64, sensitivity: f64, most: f64) -> Interval {
        let reach = self.width * sensitivity;
        Interval {
            low: (value - reach).max(0.0),
            high: (value + reach).min(most),
            confidence: self.confidence,
        }
    }
}

/// Whether a further term that takes `gain` off the `squares` that remain is more than chance.
///
/// This is a one-sided F-test.
pub(super) fn is_significant(
    gain: f64,
    squares: f64,
    spare: usize,
    measured: impl Iterator<Item = Estimate>,
) -> bool {
    // Few spare points cannot rule out any noise at all, but real timings seldom have more than this.
    const PLAUSIBLE_NOISE: f64 = 0.15;
    let normal = student(TEST_TAIL, f64::INFINITY);
    let scatter = (squares / spare.max(1) as f64).sqrt();
    let ceiling = normal * scatter.max(PLAUSIBLE_NOISE);
    let noise = Margin::new(0.0, 0, measured)
        .map(|margin| margin.width * normal / student(INTERVAL_TAIL, f64::INFINITY));
    let chance = match spare {
        0 => noise.unwrap_or(ceiling),
        _ => (student(TEST_TAIL, spare as f64) * scatter)
            .min(ceiling)
            .max(noise.unwrap_or(0.0)),
    };
    gain > chance.powi(2)
}

/// The quantile of Student's t that leaves `tail` above it. Infinite `freedom` gives the normal's.
pub(crate) fn student(tail: f64, freedom: f64) -> f64 {
    // Past this the two differ by under 0.1%, and t's quantile grows costly.
    if freedom > 1e4 {
        return Normal::standard().inverse_cdf(1.0 - tail);
    }
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::INFINITY, |t| t.inverse_cdf(1.0 - tail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_that_would_be_negative_is_dropped_and_the_rest_refitted() {
        let mut line = Equations::default();
        for (x, y) in [(1.0, 3.0), (2.0, 2.0), (3.0, 1.0)] {
            line.push([1.0, x], y);
        }
        assert_eq!(line.solve(), [2.0, 0.0]);
    }
}
