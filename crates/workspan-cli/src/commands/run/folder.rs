//! Where a new study goes.

use std::fs;
use std::io::ErrorKind::{AlreadyExists, NotFound};
use std::path::{Path, PathBuf};

use workspan_formats::store::{Error, Plan, Store};

use crate::output::OutputArgs;

const RESULTS: &str = "workspan-results";

/// A folder that does not exist yet, such as `workspan-results/pigz-2`.
fn unused(name: &str) -> PathBuf {
    let name: String = name
        .chars()
        .filter(|&c| c.is_alphanumeric() || "-_".contains(c))
        .take(40)
        .collect();
    let name = if name.is_empty() { "study" } else { &name };
    let mut folders = (1_u64..).map(|number| Path::new(RESULTS).join(format!("{name}-{number}")));
    folders
        .find(|folder| folder.symlink_metadata().is_err())
        .unwrap_or_default()
}

/// Makes an unused folder, so that a workspan which starts at the same moment gets another.
pub fn claim(name: &str) -> Result<PathBuf, Error> {
    loop {
        fs::create_dir_all(RESULTS).map_err(Error::writing(RESULTS.as_ref()))?;
        let folder = unused(name);
        match fs::create_dir(&folder) {
            Ok(()) => return Ok(folder),
            Err(error) if matches!(error.kind(), AlreadyExists | NotFound) => {}
            Err(error) => return Err(Error::writing(&folder)(error)),
        }
    }
}

/// Undoes [`claim`], if nothing has been saved.
pub fn release_if_empty(folder: &Path) {
    _ = fs::remove_dir(folder).and_then(|()| fs::remove_dir(RESULTS));
}

/// Where [`create`] would put the study.
pub fn choose(plan: &Plan, output: &OutputArgs) -> PathBuf {
    output
        .out
        .clone()
        .unwrap_or_else(|| unused(&workspan_launch::program_name(plan)))
}

/// Starts the study in `--out`, or else in an unused folder.
pub fn create(plan: &Plan, output: &OutputArgs) -> Result<Store, Error> {
    let folder = match &output.out {
        Some(folder) => folder,
        None => &claim(&workspan_launch::program_name(plan))?,
    };
    Store::create(folder, plan.clone())
}
