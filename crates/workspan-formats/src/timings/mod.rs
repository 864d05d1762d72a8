//! Readers of timings.
