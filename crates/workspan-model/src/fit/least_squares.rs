//! Exact non-negative least squares for a handful of coefficients, with intervals.

use std::array;

use crate::stats::{CONFIDENCE, Estimate, Interval};

/// A relative difference below this is rounding.
pub(super) const ROUNDING: f64 = 1e-9;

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
    pub width: f64,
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
        let scatter = student_95(spare) * (squares / spare as f64).sqrt();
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

/// The quantile of Student's t that leaves 2.5% above it.
fn student_95(freedom: usize) -> f64 {
    const FEW: [f64; 5] = [12.706, 4.303, 3.182, 2.776, 2.571];
    // Fisher's expansion is within 0.2% from where the table ends.
    let n = freedom as f64;
    let expansion = 1.96 + 2.372 / n + 2.823 / n.powi(2) + 2.556 / n.powi(3);
    FEW.get(freedom - 1).copied().unwrap_or(expansion)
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

    #[test]
    fn quantiles_match_the_published_table() {
        for (freedom, quantile) in [(6, 2.447), (10, 2.228), (30, 2.042), (120, 1.980)] {
            assert!((student_95(freedom) - quantile).abs() < 0.003);
        }
    }
}
