//! Fitting laws to timings.
//!
//! Every fit minimises relative error, so that the long run on one worker does not drown the short
//! ones, and keeps every coefficient at or above zero.
//!
//! ```
//! use workspan_model::Workers;
//! use workspan_model::fit::{self, Law, Timing};
//!
//! let timings = [(4, 32.5), (8, 21.25), (16, 15.625), (32, 12.8125)]
//!     .map(|(count, seconds)| Timing::bare(Workers::new(count).unwrap(), seconds));
//! let fit = fit::law(&timings)?;
//! assert_eq!(fit.law, Law::Amdahl);
//! assert!((fit.serial_fraction.value - 0.1).abs() < 1e-9);
//! assert!((fit.one_worker.value - 100.0).abs() < 1e-9);
//! # Ok::<(), fit::FitError>(())
//! ```

mod law;
mod least_squares;
mod surface;
mod weak;

pub(crate) use law::closest;
pub use law::{Fit, Growth, Law, law};
pub(crate) use least_squares::student;
pub use surface::{Row, Surface, Term};
pub use weak::gustafson;

use crate::Workers;
use crate::stats::Estimate;

/// The time at one worker count, in seconds or in any other unit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// The worker count.
    pub workers: Workers,
    /// The median time.
    pub time: Estimate,
}

impl Timing {
    /// A timing of unknown precision.
    pub fn bare(workers: Workers, time: f64) -> Self {
        Self {
            workers,
            time: Estimate::bare(time),
        }
    }
}

/// Why timings cannot be fitted.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum FitError {
    /// Fewer than two worker counts have a time.
    #[error("a fit needs times at two worker counts or more; measure another")]
    TooFewPoints,
    /// Fewer than two sizes have times at two worker counts.
    #[error("a fit over sizes needs two sizes or more, each timed at two worker counts or more")]
    TooFewSizes,
    /// A size is not positive and finite, or the sizes are not in rising order.
    #[error("the size {0} is not positive, finite and above the one before")]
    BadSize(f64),
    /// A size lies too far outside the measured ones to forecast.
    #[error(
        "the size {0:e} is over a thousand times larger or smaller than any that was measured; measure a nearer one"
    )]
    SizeTooFar(f64),
    /// A time is zero, negative, infinite or not a number.
    #[error("the time at p = {workers} is {time}, but a time must be positive and finite")]
    BadTime {
        /// Where it was measured.
        workers: Workers,
        /// The offending value.
        time: f64,
    },
    /// The worker counts are not in rising order, or one is repeated.
    #[error("p = {0} is repeated or out of order; give one time a count, in rising order")]
    Unordered(Workers),
}

/// Refuses timings that no fit could make sense of.
pub(crate) fn check(timings: &[Timing]) -> Result<(), FitError> {
    for &Timing { workers, time } in timings {
        if !(time.value.is_finite() && time.value > 0.0) {
            let time = time.value;
            return Err(FitError::BadTime { workers, time });
        }
    }
    if let Some([_, late]) = timings
        .array_windows()
        .find(|[a, b]| a.workers >= b.workers)
    {
        return Err(FitError::Unordered(late.workers));
    }
    if timings.len() < 2 {
        return Err(FitError::TooFewPoints);
    }
    Ok(())
}
