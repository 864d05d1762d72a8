//! Numerical searches along one quantity, which need no derivative and assume no single crossing.

use std::iter::successors;

use serde::Serialize;

/// Stand-ins for the ends of a range that is open: no solution lies on them.
pub(crate) const TINY: f64 = 1e-30;
pub(crate) const HUGE: f64 = 1e60;

/// The most workers that a search over whole counts looks at.
pub(crate) const MAX_WORKERS: f64 = u32::MAX as f64;

/// A target that is missed by this fraction is met.
pub(crate) const ROUNDING: f64 = 1e-13;

/// The values of an unknown that meet a target.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "outcome", content = "value", rename_all = "kebab-case")]
pub enum Outcome {
    /// This value and larger ones.
    AtLeast(f64),
    /// This value and smaller ones.
    AtMost(f64),
    /// Every value.
    Always,
    /// No value.
    Unreachable,
}

impl Outcome {
    /// The value at which the target is just met.
    pub fn value(self) -> Option<f64> {
        match self {
            Self::AtLeast(value) | Self::AtMost(value) => Some(value),
            Self::Always | Self::Unreachable => None,
        }
    }
}

/// Which crossing answers the question, where there are several.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Prefer {
    First,
    /// Formulas for large problems can meet a target by accident at tiny sizes, where `log n` is 0.
    LastRising,
}

/// `low`, `high` and the powers of two between them.
pub(crate) fn ladder(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let first = (low.max(TINY).log2().floor() + 1.0).exp2();
    let between = successors(Some(first), |x| Some(x * 2.0)).take_while(move |&x| x < high);
    let last = (high > low).then_some(high);
    [low].into_iter().chain(between).chain(last)
}

/// Where `margin`, the fraction by which a target is beaten, turns negative or stops being so.
/// It is NaN where there is no answer. Also returns the value with the best margin.
pub(crate) fn solve(
    (low, high): (f64, f64),
    prefer: Prefer,
    margin: impl Fn(f64) -> f64,
) -> (Outcome, f64) {
    let samples: Vec<(f64, f64)> = ladder(low, high)
        .map(|x| (x, margin(x)))
        .filter(|(_, margin)| !margin.is_nan())
        .collect();
    let Some(&(best, best_margin)) = samples.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else {
        return (Outcome::Unreachable, low);
    };
    let met = |&(_, margin): &(f64, f64)| margin >= -ROUNDING;
    let mut crossings = samples.array_windows().filter(|[a, b]| met(a) != met(b));
    let crossing = crossings
        .clone()
        .rfind(|[_, b]| prefer == Prefer::LastRising && met(b))
        .or(crossings.next());
    let outcome = if samples.iter().all(met) {
        Outcome::Always
    } else if let Some(pair) = crossing.filter(|_| best_margin > ROUNDING) {
        let holds = |x| margin(x) >= 0.0;
        if met(&pair[1]) {
            Outcome::AtLeast(tidy(boundary(pair[1].0, pair[0].0, holds)))
        } else {
            Outcome::AtMost(tidy(boundary(pair[0].0, pair[1].0, holds)))
        }
    // The target is at best touched. At an open end that is a limit, which only rounding reaches.
    } else if low != TINY && met(&(low, margin(low))) {
        Outcome::AtMost(low)
    } else if high != HUGE && met(&(high, margin(high))) {
        Outcome::AtLeast(high)
    } else {
        Outcome::Unreachable
    };
    (outcome, best)
}

/// The last value that `holds`, on the way from one that does to one that does not.
pub(crate) fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    loop {
        match inside.midpoint(outside) {
            middle if middle == inside || middle == outside => return inside,
            middle if holds(middle) => inside = middle,
            middle => outside = middle,
        }
    }
}

/// As [`boundary`], among whole numbers that rise from `inside` to `outside`.
pub(crate) fn last_whole(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    while outside - inside > 1.0 {
        match inside.midpoint(outside).floor() {
            middle if holds(middle) => inside = middle,
            middle => outside = middle,
        }
    }
    inside
}

/// Drops the last digits, which are rounding error, so that 0.05 comes back as 0.05.
pub(crate) fn tidy(value: f64) -> f64 {
    format!("{value:.12e}").parse().unwrap_or(value)
}

/// The whole number from 1 to `high` with the highest `score`; the smallest, if several tie.
pub(crate) fn summit(high: f64, score: impl Fn(f64) -> f64) -> f64 {
    let best_of = |counts: &[f64]| {
        let scored = counts.iter().map(|&x| score(x)).enumerate().rev();
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |s| s.0)
    };
    let mut counts: Vec<f64> = ladder(1.0, high).collect();
    loop {
        let best = best_of(&counts);
        let (before, at) = (counts[best.saturating_sub(1)], counts[best]);
        let after = counts[(best + 1).min(counts.len() - 1)];
        if at - before <= 1.0 && after - at <= 1.0 {
            return at;
        }
        let eighths = |from: f64, to: f64| {
            (0..=8).map(move |i| (from + (to - from) * f64::from(i) / 8.0).round())
        };
        counts = eighths(before, at).chain(eighths(at, after)).collect();
        counts.dedup();
    }
}
