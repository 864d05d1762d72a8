//! Fitting laws to timings.
