//! Forecasts past the measured range.
