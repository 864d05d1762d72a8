//! Fits and forecasts as parts of a study's document.

use workspan_model::analysis::{Analysis, SeriesAnalysis};

use crate::document::Document;

pub(crate) fn add_to(_: &mut Document, _: &Analysis) {}

/// The keys that join those of a series.
pub(crate) fn json(_: &SeriesAnalysis) -> serde_json::Value {
    serde_json::json!({ "forecast": [] })
}
