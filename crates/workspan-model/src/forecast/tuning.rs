//! Every constant of the forecast that was chosen on data.

/// The constants of the forecast. The `accuracy` benchmark chooses them, and scores each source of
/// measurements with constants that it chose without that source.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tuning {
    /// A point's weight in the trend falls as this power of its worker count.
    pub recency: f64,
    /// The steepest rise of time with workers, on log axes, that the trend carries on.
    pub steepest_rise: f64,
    /// The law's share of the forecast, once the measurements span enough doublings.
    pub law_weight: f64,
    /// How many doublings that takes.
    pub doublings_to_trust_law: f64,
    /// What unseen overhead adds to the slope on log axes, for each doubling from one worker.
    pub unseen_overhead: f64,
    /// The range on the slow side.
    pub slow: Spread,
    /// The range on the fast side.
    pub fast: Spread,
    /// The range on each side between measured counts, by the root of the log distance to the nearest.
    pub between_counts: f64,
    /// The range on each side for an unmeasured size, by the root of the log distance to the nearest.
    pub between_sizes: f64,
}

/// One side of a range, as a log ratio to the forecast.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    /// By the root of the log distance from the last measurement, as in a random walk.
    pub distance: f64,
    /// By the log of how far the forecast falls short of perfect scaling from there.
    pub shortfall: f64,
}

impl Spread {
    pub(super) fn width(self, distance: f64, shortfall: f64) -> f64 {
        self.distance * distance.sqrt() + self.shortfall * shortfall
    }
}

impl Tuning {
    /// The constants chosen on all sources.
    pub const CALIBRATED: Self = Self {
        recency: 2.0,
        steepest_rise: 0.2,
        law_weight: 0.5,
        doublings_to_trust_law: 5.0,
        unseen_overhead: 0.01,
        slow: Spread { distance: 0.45, shortfall: 0.6 },
        fast: Spread { distance: 0.05, shortfall: 0.85 },
        between_counts: 0.2,
        between_sizes: 0.3,
    };
}
