//! How many workers to use.

use super::Curve;
use crate::Workers;

/// How many workers to use, among the counts that were measured and not oversubscribed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Advice {
    /// The largest count, not past the fastest, that keeps the efficiency asked for.
    pub recommended: Workers,
    /// Whether no larger count was usable, so that more workers may do as well.
    pub at_least: bool,
    /// The next count that was measured, if that is over a doubling further, so that the best
    /// count may well lie between the two.
    pub gap_until: Option<Workers>,
    /// The count with the greatest speedup.
    pub fastest: Workers,
}

impl Advice {
    pub(super) fn new(curve: &Curve, efficiency: f64) -> Option<Self> {
        let (last, _) = curve.usable().skip(1).last()?;
        // Of equals, `max_by` keeps the last, which is here the smallest count.
        let (fastest, _) = curve
            .usable()
            .rev()
            .max_by(|(_, a), (_, b)| a.speedup.value.total_cmp(&b.speedup.value))?;
        let (recommended, _) = curve.usable().rfind(|(point, metrics)| {
            // Exactly 75% must not fail by a rounding error.
            point.workers <= fastest.workers && metrics.efficiency.value >= efficiency - 1e-9
        })?;
        let mut counts = curve.usable().map(|(point, _)| point.workers);
        let next = counts.find(|&workers| workers > recommended.workers);
        Some(Self {
            gap_until: next.filter(|&next| next > recommended.workers.doubled()),
            recommended: recommended.workers,
            at_least: recommended.workers == last.workers,
            fastest: fastest.workers,
        })
    }
}
