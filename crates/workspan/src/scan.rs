//! Parallel scans.
