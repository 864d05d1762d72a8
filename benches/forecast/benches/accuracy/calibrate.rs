//! Chooses every constant of [`Tuning`], with any one source left out.

use workspan_model::fit::Timing;
use workspan_model::forecast::{Forecaster, Spread, Tuning};
use workspan_model::stats::Estimate;
use workspan_model::study::Scaling;

use crate::data::Case;

/// The share of known sources' points that each side of a range leaves out. It is under the
/// nominal 5%, because a new source is less like the known ones than they are like each other.
const TAIL: f64 = 0.04;

/// A held-out point with its forecast.
pub struct Outcome {
    pub forecast: Estimate,
    pub measured: f64,
}

impl Outcome {
    pub fn new(forecaster: &Forecaster, held_out: &Timing) -> Self {
        Self {
            forecast: forecaster.time(held_out.workers),
            measured: held_out.time.value,
        }
    }

    /// The log of measured over forecast time.
    pub fn error(&self) -> f64 {
        (self.measured / self.forecast.value).ln()
    }

    fn above(&self) -> f64 {
        (self.forecast.high() / self.forecast.value).ln()
    }
}

pub fn outcomes(case: &Case, scaling: Scaling, tuning: Tuning) -> Vec<Outcome> {
    let forecaster = Forecaster::tuned(&case.known, scaling, tuning).expect("valid timings");
    let held_out = case.held_out.iter();
    held_out
        .map(|timing| Outcome::new(&forecaster, timing))
        .collect()
}

pub fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

pub fn mean_error(outcomes: &[Outcome]) -> f64 {
    mean(outcomes.iter().map(|outcome| outcome.error().abs()))
}

/// The candidates for the central forecast, each with its error on every case.
pub struct Centres<'a> {
    cases: Vec<Case<'a>>,
    errors: Vec<(Tuning, Vec<f64>)>,
}

impl<'a> Centres<'a> {
    pub fn new(cases: Vec<Case<'a>>) -> Self {
        let errors = |tuning| {
            cases
                .iter()
                .map(|case| mean_error(&outcomes(case, Scaling::Strong, tuning)))
                .collect()
        };
        let errors = candidates()
            .into_iter()
            .map(|tuning| (tuning, errors(tuning)))
            .collect();
        Self { cases, errors }
    }

    /// The candidate that does best on all sources but `left_out`. Its ranges have no width yet.
    pub fn best_without(&self, left_out: &str) -> Tuning {
        let total = |errors: &[f64]| -> f64 {
            let kept = errors
                .iter()
                .zip(&self.cases)
                .filter(|(_, case)| case.source != left_out);
            kept.map(|(error, _)| error).sum()
        };
        least(
            self.errors
                .iter()
                .map(|(tuning, errors)| (*tuning, total(errors))),
        )
    }
}

/// Which errors a side of a range is to hold.
#[derive(Clone, Copy)]
pub enum Side {
    Slow,
    Fast,
    Both,
}

/// The spread that leaves [`TAIL`] of the outcomes beyond a side, by quantile regression.
///
/// `try_out` gives the outcomes with a spread on the slow side. A width is linear in its factors, so
/// setting one to 1 lays bare what it multiplies.
pub fn spread(side: Side, try_out: impl Fn(Spread) -> Vec<Vec<Outcome>>) -> Spread {
    let (by_distance, by_warning) = (
        try_out(Spread::new(1.0, 0.0)),
        try_out(Spread::new(0.0, 1.0)),
    );
    let (tail, excess): (f64, fn(f64) -> f64) = match side {
        Side::Slow => (TAIL, |error| error),
        Side::Fast => (TAIL, |error| -error),
        Side::Both => (2.0 * TAIL, f64::abs),
    };
    let points = weighted(&by_distance).zip(by_warning.iter().flatten());
    let points: Vec<_> = points
        .map(|((weight, a), b)| (weight, excess(a.error()), a.above(), b.above()))
        .collect();
    let loss = |spread: Spread| {
        let pinball = |&(weight, error, a, b): &(f64, f64, f64, f64)| {
            let missed = error - spread.distance * a - spread.warning * b;
            weight * ((1.0 - tail) * missed).max(-tail * missed)
        };
        points.iter().map(pinball).sum()
    };
    // Whatever the warning, a range must widen with the distance.
    let spreads = steps(0.025, 32)
        .skip(1)
        .flat_map(|distance| steps(0.05, 100).map(move |warning| Spread::new(distance, warning)));
    least(spreads.map(|spread| (spread, loss(spread))))
}

/// Each outcome with a weight that makes every case count the same.
fn weighted(cases: &[Vec<Outcome>]) -> impl Iterator<Item = (f64, &Outcome)> {
    cases.iter().flat_map(|case| {
        case.iter()
            .map(|outcome| (1.0 / case.len() as f64, outcome))
    })
}

fn steps(step: f64, count: u32) -> impl Iterator<Item = f64> {
    (0..=count).map(move |index| (f64::from(index) * step * 1e6).round() / 1e6)
}

fn least<T>(scored: impl Iterator<Item = (T, f64)>) -> T {
    scored
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .expect("a candidate")
        .0
}

fn candidates() -> Vec<Tuning> {
    let none = Spread::new(0.0, 0.0);
    let mut all = Vec::new();
    for recency in steps(0.5, 8).skip(2) {
        for doublings_to_trust_law in steps(1.0, 12).skip(3) {
            all.extend(steps(0.0025, 8).map(|unseen_overhead| Tuning {
                recency,
                doublings_to_trust_law,
                unseen_overhead,
                slow: none,
                fast: none,
                between_counts: none,
                between_sizes: none,
            }));
        }
    }
    all
}
