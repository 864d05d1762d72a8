//! What lies past the measurements.

use super::{Options, SeriesAnalysis};
use crate::study::Method;

/// What the user asks about worker counts and sizes that were not measured.
#[derive(Debug, Clone, Default)]
pub struct Questions {}

/// The answers for one series.
#[derive(Debug, Clone, Default)]
pub struct Outlook {}

/// Why a question cannot be answered.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum OutlookError {}

impl Outlook {
    pub(super) fn new(_: &SeriesAnalysis, _: &Method, _: &Options) -> Result<Self, OutlookError> {
        Ok(Self {})
    }
}
