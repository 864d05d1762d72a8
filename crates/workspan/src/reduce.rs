//! Parallel reductions.
