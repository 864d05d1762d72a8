//! The classic laws of parallel performance.

mod equations;

pub use equations::{amdahl, gustafson, karp_flatt, peak_rate, usl, usl_peak, weak_scaling};
