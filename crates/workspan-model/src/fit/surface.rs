//! The law that explains a grid of sizes and worker counts.

use super::least_squares::{Equations, ROUNDING, dot};
use super::{FitError, Growth, Timing, check};
use crate::study::Measure;

/// The steps of the search for exponents, which begins on multiples of the first.
const FIRST_STEP: f64 = 0.5;
const LAST_STEP: f64 = 1e-5;

/// Ends the search in a valley so flat that its exponents do not matter.
const MAX_MOVES: usize = 200;

/// The timings of one problem size, in rising order of workers.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The problem size.
    pub size: f64,
    /// Its timings.
    pub timings: Vec<Timing>,
}

/// A time that follows a power of the problem size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Term {
    /// Its value at the surface's reference size.
    pub coefficient: f64,
    /// The power.
    pub exponent: f64,
}

/// `T(n, p) = serial(n) + parallel(n) / p + overhead(n) · growth(p)`.
///
/// No term outgrows the parallel one, so efficiency holds or rises with the size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Surface {
    /// The size at which the coefficients hold: the largest that was measured.
    pub reference_size: f64,
    /// σ(n).
    pub serial: Term,
    /// φ(n).
    pub parallel: Term,
    /// κ(n, p), but for its growth with the workers.
    pub overhead: Term,
    /// That growth.
    pub growth: Growth,
    /// The root mean square of the relative errors.
    pub misfit: f64,
}

impl Surface {
    /// Fits rows in rising order of size.
    pub fn fit(rows: &[Row], measure: &Measure) -> Result<Self, FitError> {
        let mut previous = 0.0;
        for row in rows {
            check(&row.timings)?;
            if !(row.size.is_finite() && row.size > previous) {
                return Err(FitError::BadSize(row.size));
            }
            previous = row.size;
        }
        let [smallest, .., largest] = rows else {
            return Err(FitError::TooFewSizes);
        };
        let cost = |row: &Row| row.timings[0].time.value * row.timings[0].workers.as_f64();
        let work_exponent =
            (cost(largest) / cost(smallest)).ln() / (largest.size / smallest.size).ln();
        // A time cannot fall as the size grows, but a time per unit of work can.
        let least_exponent = if *measure == Measure::Time { 0.0 } else { -3.0 };
        let fits =
            Growth::ALL.map(|growth| Search::new(rows, growth, least_exponent).run(work_exponent));
        let closer = |best: Self, next: Self| {
            if next.misfit < best.misfit - LAST_STEP {
                next
            } else {
                best
            }
        };
        Ok(fits.into_iter().fold(fits[0], closer))
    }

    /// The fitted time.
    pub fn time(&self, size: f64, p: f64) -> f64 {
        let at = |term: Term| term.coefficient * (size / self.reference_size).powf(term.exponent);
        dot(
            [self.serial, self.parallel, self.overhead].map(at),
            worker_terms(self.growth, p),
        )
    }
}

fn worker_terms(growth: Growth, p: f64) -> [f64; 3] {
    [1.0, 1.0 / p, growth.at(p)]
}

/// A search for the three exponents. Given those, the coefficients have an exact solution.
struct Search {
    growth: Growth,
    least_exponent: f64,
    reference_size: f64,
    reference_time: f64,
    points: f64,
    /// Each row's log size, and its equations before the size is allowed for.
    rows: Vec<(f64, Equations<3>)>,
}

impl Search {
    fn new(rows: &[Row], growth: Growth, least_exponent: f64) -> Self {
        let largest = &rows[rows.len() - 1];
        let reference_time = largest.timings[0].time.value;
        let reduce = |row: &Row| {
            let mut equations = Equations::default();
            for Timing { workers, time } in &row.timings {
                equations.push_relative(
                    worker_terms(growth, workers.as_f64()),
                    time.value / reference_time,
                );
            }
            ((row.size / largest.size).ln(), equations)
        };
        Self {
            growth,
            least_exponent,
            reference_size: largest.size,
            reference_time,
            points: rows.iter().map(|row| row.timings.len() as f64).sum(),
            rows: rows.iter().map(reduce).collect(),
        }
    }

    fn run(&self, work_exponent: f64) -> Surface {
        // Whole and half exponents are tried first, as they are what algorithms have.
        let rounded = (work_exponent / FIRST_STEP).round() * FIRST_STEP;
        let lesser = (0..=6).map(|steps| f64::from(steps) * FIRST_STEP);
        let lesser = || {
            lesser
                .clone()
                .take_while(|&exponent| exponent <= rounded.max(0.0) + FIRST_STEP)
        };
        let mut best = self.at([work_exponent; 3]);
        for parallel in [rounded, rounded + FIRST_STEP, work_exponent] {
            for (serial, overhead) in lesser().flat_map(|a| lesser().map(move |b| (a, b))) {
                self.improve(&mut best, [serial, parallel, overhead]);
            }
        }
        let (mut step, mut moves) = (FIRST_STEP / 2.0, 0);
        while step > LAST_STEP && moves < MAX_MOVES {
            let before = exponents(&best);
            let mut moved = false;
            for (term, sign) in (0..3).flat_map(|term| [(term, 1.0), (term, -1.0)]) {
                let mut trial = exponents(&best);
                trial[term] += sign * step;
                moved |= self.improve(&mut best, trial);
            }
            if moved {
                // Going on the same way follows a valley that lies across the axes.
                let further =
                    |best: &Surface| std::array::from_fn(|i| 2.0 * exponents(best)[i] - before[i]);
                let mut trial = further(&best);
                while self.improve(&mut best, trial) {
                    trial = further(&best);
                }
                moves += 1;
            } else {
                step /= 4.0;
            }
        }
        best
    }

    fn improve(&self, best: &mut Surface, exponents: [f64; 3]) -> bool {
        let trial = self.at(exponents);
        let better = trial.misfit.powi(2) < best.misfit.powi(2) * (1.0 - 1e-6) - 1e-4 * ROUNDING;
        if better {
            *best = trial;
        }
        better
    }

    fn at(&self, exponents: [f64; 3]) -> Surface {
        let most = exponents[1].max(self.least_exponent);
        let exponents = exponents.map(|exponent| exponent.max(self.least_exponent).min(most));
        let mut equations = Equations::default();
        for (log_size, row) in &self.rows {
            equations.add_scaled(row, exponents.map(|exponent| (exponent * log_size).exp()));
        }
        let coefficients = equations.solve();
        let term = |i: usize| Term {
            coefficient: coefficients[i] * self.reference_time,
            exponent: exponents[i],
        };
        Surface {
            reference_size: self.reference_size,
            serial: term(0),
            parallel: term(1),
            overhead: term(2),
            growth: self.growth,
            misfit: (1.0 - equations.explained(coefficients) / self.points)
                .max(0.0)
                .sqrt(),
        }
    }
}

fn exponents(surface: &Surface) -> [f64; 3] {
    [surface.serial, surface.parallel, surface.overhead].map(|term| term.exponent)
}
