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
        let scatter = STUDENT_97_5.quantile(spare) * (squares / spare as f64).sqrt();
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
/// This is an F-test. As several terms are tried, each gets a one-sided level of only 1%.
pub(super) fn is_significant(
    gain: f64,
    squares: f64,
    spare: usize,
    measured: impl Iterator<Item = Estimate>,
) -> bool {
    // Few spare points cannot rule out any noise at all, but real timings seldom have more than this.
    const PLAUSIBLE_NOISE: f64 = 0.1;
    let scatter = (squares / spare.max(1) as f64).sqrt();
    let ceiling = STUDENT_99.normal * scatter.max(PLAUSIBLE_NOISE);
    let noise = Margin::new(0.0, 0, measured)
        .map(|margin| margin.width * STUDENT_99.normal / STUDENT_97_5.normal);
    let chance = match spare {
        0 => noise.unwrap_or(ceiling),
        _ => (STUDENT_99.quantile(spare) * scatter)
            .min(ceiling)
            .max(noise.unwrap_or(0.0)),
    };
    gain > chance.powi(2)
}

/// One quantile of Student's t.
struct Student {
    /// For 1 to 5 degrees of freedom.
    few: [f64; 5],
    /// Its limit.
    normal: f64,
}

const STUDENT_97_5: Student = Student {
    few: [12.706, 4.303, 3.182, 2.776, 2.571],
    normal: 1.96,
};
const STUDENT_99: Student = Student {
    few: [31.821, 6.965, 4.541, 3.747, 3.365],
    normal: 2.326,
};

impl Student {
    fn quantile(&self, freedom: usize) -> f64 {
        // Fisher's expansion is within 1.2% from where the table ends.
        let (z, n) = (self.normal, freedom as f64);
        let expansion = z
            + (z.powi(3) + z) / (4.0 * n)
            + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * n * n);
        self.few.get(freedom - 1).copied().unwrap_or(expansion)
    }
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
        for (freedom, two_sided, one_sided) in
            [(6, 2.447, 3.143), (10, 2.228, 2.764), (120, 1.980, 2.358)]
        {
            assert!((STUDENT_97_5.quantile(freedom) / two_sided - 1.0).abs() < 0.012);
            assert!((STUDENT_99.quantile(freedom) / one_sided - 1.0).abs() < 0.012);
        }
    }
}
