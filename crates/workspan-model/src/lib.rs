//! The mathematics of a scaling study. No I/O, no clock.
//!
//! A [`study::Study`] goes in and an [`analysis::Analysis`] comes out. The laws, fits and
//! forecasts that it is made of can be called on their own.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod compare;
pub mod finding;
pub mod fit;
pub mod forecast;
pub mod formula;
pub mod hybrid;
pub mod isoefficiency;
pub mod laws;
pub mod machine;
pub mod profile;
pub mod proposal;
pub mod stats;
pub mod study;
pub mod text;
mod units;

pub use units::{Seconds, WorkerUnit, Workers};
