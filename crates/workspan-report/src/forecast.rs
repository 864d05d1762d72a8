//! Fits and forecasts as parts of a study's document.
