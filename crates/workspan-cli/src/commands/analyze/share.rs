//! `--share`: one file for a stranger, without what would identify its author.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use workspan_formats::store::shared::{self, Names};
use workspan_model::study::Study;

use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Sharing")]
pub struct ShareArgs {
    /// Also write the study as one new file, without commands, paths, names, output or environment
    #[arg(long, value_name = "FILE")]
    pub share: Option<PathBuf>,

    /// Keep the names of the series in that file, with the values of -L, and the units of rates
    #[arg(long, requires = "share")]
    share_names: bool,
}

impl ShareArgs {
    pub fn study(&self, study: &Study) -> anyhow::Result<()> {
        let Some(path) = &self.share else {
            return Ok(());
        };
        let names = match self.share_names {
            true => Names::Kept,
            false => Names::Withheld,
        };
        write_new(path, &shared::write(study, names)?)
    }
}

/// A file that is there already may be someone's only copy of a measurement.
fn write_new(path: &Path, text: &str) -> anyhow::Result<()> {
    let name = path.display();
    ensure!(
        !path.exists(),
        "{name} exists already; give --share a new name"
    );
    output::write_file(path, text.as_bytes())?;
    output::tell(&format!("Wrote {name}, which `workspan analyze` opens.\n"));
    Ok(())
}
