//! Reference workloads on the workspan scheduler. Each can check its own answer.

#![forbid(unsafe_code)]

pub mod fib;
pub mod floyd;
pub mod md;
mod random;
pub mod stencil;
pub mod sums;
