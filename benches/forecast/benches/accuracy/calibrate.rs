//! Chooses every constant of [`Tuning`], with any one source left out.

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
    held_out.map(|timing| Outcome { forecast: forecaster.time(timing.workers), measured: timing.time.value }).collect()
}

pub fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

pub fn mean_error(outcomes: &[Outcome]) -> f64 {
    mean(outcomes.iter().map(|outcome| outcome.error().abs()))
}

/// The cases that constants are chosen on.
pub struct Calibration<'a> {
    beyond: Vec<Case<'a>>,
    between: Vec<Case<'a>>,
    /// Each candidate for the central forecast, with its error on each case of `beyond`.
    candidates: Vec<(Tuning, Vec<f64>)>,
}

impl<'a> Calibration<'a> {
    pub fn new(beyond: Vec<Case<'a>>, between: Vec<Case<'a>>) -> Self {
        let errors = |tuning| beyond.iter().map(|case| mean_error(&outcomes(case, Scaling::Strong, tuning))).collect();
        let candidates = candidates().into_iter().map(|tuning| (tuning, errors(tuning))).collect();
        Self { beyond, between, candidates }
    }

    /// The constants that do best on all sources but `left_out`. `between_sizes` is left at 1.
    pub fn without(&self, left_out: &str) -> Tuning {
        let total = |errors: &[f64]| -> f64 {
            let kept = errors.iter().zip(&self.beyond).filter(|(_, case)| case.source != left_out);
            kept.map(|(error, _)| error).sum()
        };
        let centre = least(self.candidates.iter().map(|(tuning, errors)| (*tuning, total(errors))));
        let run = |cases: &[Case], tuning| -> Vec<Vec<Outcome>> {
            let kept = cases.iter().filter(|case| case.source != left_out);
            kept.map(|case| outcomes(case, Scaling::Strong, tuning)).collect()
        };
        // A width is linear in its constants, so setting one to 1 lays bare what it multiplies.
        let bare = |distance, shortfall| run(&self.beyond, Tuning { slow: Spread { distance, shortfall }, ..centre });
        let (by_distance, by_shortfall) = (bare(1.0, 0.0), bare(0.0, 1.0));
        let side = |sign: f64| {
            let points = weighted(&by_distance).zip(by_shortfall.iter().flatten());
            let points: Vec<_> = points.map(|((weight, a), b)| (weight, sign * a.error(), a.above(), b.above())).collect();
            least(steps(0.05, 30).flat_map(|shortfall| {
                let points = &points;
                steps(0.025, 40).map(move |distance| {
                    let losses = points.iter().map(|(weight, error, a, b)| weight * pinball(error - distance * a - shortfall * b));
                    (Spread { distance, shortfall }, losses.sum())
                })
            }))
        };
        Tuning {
            slow: side(1.0),
            fast: side(-1.0),
            between_counts: symmetric_width(&run(&self.between, centre)),
            ..centre
        }
    }
}

/// The least factor on ranges that leaves [`TAIL`] of the outcomes on each side, on average.
pub fn symmetric_width(cases: &[Vec<Outcome>]) -> f64 {
    let missed = |factor: f64| -> f64 {
        let outside = weighted(cases).filter(|(_, outcome)| outcome.error().abs() > factor * outcome.above());
        outside.map(|(weight, _)| weight).sum()
    };
    let is_enough = |&factor: &f64| missed(factor) <= 2.0 * TAIL * cases.iter().filter(|case| !case.is_empty()).count() as f64;
    steps(0.01, 1000).find(is_enough).expect("a range that is wide enough")
}

/// Each outcome with a weight that makes every case count the same.
fn weighted(cases: &[Vec<Outcome>]) -> impl Iterator<Item = (f64, &Outcome)> {
    cases.iter().flat_map(|case| case.iter().map(|outcome| (1.0 / case.len() as f64, outcome)))
}

/// The loss whose minimum leaves [`TAIL`] of the excesses above zero.
fn pinball(excess: f64) -> f64 {
    ((1.0 - TAIL) * excess).max(-TAIL * excess)
}

fn steps(step: f64, count: u32) -> impl Iterator<Item = f64> {
    (0..=count).map(move |index| (f64::from(index) * step * 1e6).round() / 1e6)
}

fn least<T>(scored: impl Iterator<Item = (T, f64)>) -> T {
    scored.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a candidate").0
}

fn candidates() -> Vec<Tuning> {
    let none = Spread { distance: 0.0, shortfall: 0.0 };
    let mut all = Vec::new();
    for recency in [1.0, 2.0, 4.0] {
        for steepest_rise in steps(0.2, 2) {
            for law_weight in steps(0.25, 4) {
                for doublings_to_trust_law in [3.0, 5.0, 7.0] {
                    all.extend(steps(0.005, 4).map(|unseen_overhead| Tuning {
                        recency, steepest_rise, law_weight, doublings_to_trust_law, unseen_overhead,
                        slow: none, fast: none, between_counts: 1.0, between_sizes: 1.0,
                    }));
                }
            }
        }
    }
    all
}
