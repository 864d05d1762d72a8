//! Times that were not measured, with ranges that are calibrated on real programs.
//!
//! ```
//! use workspan_model::Workers;
//! use workspan_model::fit::Timing;
//! use workspan_model::forecast::Forecaster;
//! use workspan_model::study::Scaling;
//!
//! let workers = |count| Workers::new(count).unwrap();
//! let timings = [(1, 100.0), (2, 55.4), (4, 32.1), (8, 21.5)]
//!     .map(|(count, seconds)| Timing::bare(workers(count), seconds));
//! let time = Forecaster::new(&timings, Scaling::Strong)?.time(workers(32));
//! assert!(time.low() < 13.0 && 13.0 < time.high());
//! # Ok::<(), workspan_model::fit::FitError>(())
//! ```

mod forecaster;
mod grid;
mod prediction;
mod questions;
mod tuning;

pub use forecaster::Forecaster;
pub use grid::{Grid, Isoefficient};
pub use prediction::{Basis, Prediction};
pub use questions::{NextCount, Reach};
pub use tuning::{Spread, Tuning};

/// The share of real measurements that a forecast's range is calibrated to hold.
pub const COVERAGE: f64 = 0.9;
