//! Where a new study goes.

use std::path::{Path, PathBuf};

use workspan_formats::store::{Error, Plan, Store};

use crate::output::OutputArgs;

const RESULTS: &str = "workspan-results";

/// A folder that does not exist yet, such as `workspan-results/pigz-2`.
pub fn unused(name: &str) -> PathBuf {
    let name: String = name
        .chars()
        .filter(|&c| c.is_alphanumeric() || "-_".contains(c))
        .take(40)
        .collect();
    let name = if name.is_empty() { "study" } else { &name };
    let mut folders = (1_u64..).map(|number| Path::new(RESULTS).join(format!("{name}-{number}")));
    folders.find(|folder| !folder.exists()).unwrap_or_default()
}

/// `--out`, or else an unused folder.
pub fn choose(plan: &Plan, output: &OutputArgs) -> PathBuf {
    output
        .out
        .clone()
        .unwrap_or_else(|| unused(&workspan_launch::program_name(plan)))
}

pub fn create(plan: &Plan, output: &OutputArgs) -> Result<Store, Error> {
    loop {
        match Store::create(&choose(plan, output), plan.clone()) {
            // Another study took the name first.
            Err(Error::Exists(_)) if output.out.is_none() => {}
            created => return created,
        }
    }
}
