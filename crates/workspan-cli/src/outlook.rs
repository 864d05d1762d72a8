//! The options that ask about worker counts and sizes that were not measured.

use workspan_model::analysis::outlook::Questions;

#[derive(clap::Args, Clone, Default)]
pub struct OutlookArgs {}

impl OutlookArgs {
    pub fn questions(&self) -> anyhow::Result<Questions> {
        Ok(Questions {})
    }
}
