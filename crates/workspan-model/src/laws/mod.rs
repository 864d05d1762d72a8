//! The classic laws of parallel performance, as plain functions and as a calculator.
//!
//! The functions, such as [`amdahl`], trust their arguments. [`Law::answer`] checks its own, and
//! solves for whichever quantity is left out:
//!
//! ```
//! use workspan_model::laws::{Given, Law, Outcome, Quantity};
//!
//! // How many workers does a program that is 5% serial need for a speedup of 10? And of 25?
//! let given = Given::default()
//!     .with(Quantity::Serial, [0.05])
//!     .with(Quantity::Speedup, [10.0, 25.0]);
//! let curves = Law::Amdahl { overhead: None }.answer(&given, None)?;
//!
//! assert_eq!(curves[0].solution.unwrap().outcome, Outcome::AtLeast(19.0));
//! assert_eq!(curves[1].solution.unwrap().outcome, Outcome::Unreachable);
//! assert_eq!(curves[1].limit.speedup(), 20.0);
//! # Ok::<(), workspan_model::laws::LawError>(())
//! ```

mod equations;
mod error;
mod law;
mod measured;
mod quantity;
mod question;
mod rate;
pub(crate) mod search;

pub use equations::{amdahl, crossing, gustafson, karp_flatt, usl, usl_peak, weak_scaling};
pub use error::LawError;
pub use law::{Law, Limit, Model, Point};
pub use measured::{KarpFlatt, Measurement, Reach};
pub use quantity::{Given, Quantity, Values};
pub use question::{Curve, Solution};
pub use rate::{PeakRate, peak_rate};
pub use search::Outcome;
