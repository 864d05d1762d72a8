//! Every constant of the forecast that was chosen on data.

/// The constants of the forecast. The `accuracy` benchmark chooses them, and scores each source of
/// measurements with constants that it chose without that source.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tuning {
    /// A point's weight in the trend falls as this power of its worker count.
    pub recency: f64,
    /// The law weighs as much as the trend once the measurements span this many doublings.
    pub doublings_to_trust_law: f64,
    /// What unseen overhead adds to the slope on log axes, for each doubling from one worker.
    pub unseen_overhead: f64,
    /// The slow side of the range past the last count. Its warning is the log of how far the
    /// forecast falls short of perfect scaling from there.
    pub slow: Spread,
    /// The fast side, with the same warning.
    pub fast: Spread,
    /// Each side between measured counts. Its warning is the law's misfit.
    pub between_counts: Spread,
    /// Each side at an unmeasured size. Its warning is the surface's misfit.
    pub between_sizes: Spread,
}

/// One side of a range, as a log ratio to the forecast.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    /// The factor on the root of the log distance from a measurement, as in a random walk.
    pub distance: f64,
    /// The factor on a warning sign that the curve is hard to forecast.
    pub warning: f64,
}

impl Spread {
    /// A spread with these factors.
    pub const fn new(distance: f64, warning: f64) -> Self {
        Self { distance, warning }
    }

    pub(super) fn width(self, distance: f64, warning: f64) -> f64 {
        self.distance * distance.sqrt() + self.warning * warning
    }
}

impl Tuning {
    /// The constants chosen on all sources.
    pub const CALIBRATED: Self = Self {
        recency: 2.0,
        doublings_to_trust_law: 8.0,
        unseen_overhead: 0.01,
        slow: Spread::new(0.625, 0.6),
        fast: Spread::new(0.05, 0.95),
        between_counts: Spread::new(0.1, 1.65),
        between_sizes: Spread::new(0.025, 3.8),
    };
}
