//! Slurm: steps inside an allocation, and jobs submitted from outside one.

mod ending;
mod job;
mod partition;
mod queue;
mod step;

pub use ending::advice;
pub(crate) use ending::imposed_on_step;
pub use job::{Batch, Ceiling};
pub use queue::{JobStatus, cancel, first_job_failed, status};
pub(crate) use step::{describe_allocation, step};

use std::ffi::OsString;

use crate::{Ending, Error, Invocation, process};

/// Whether this process is inside a job or an `salloc`.
pub fn in_allocation() -> bool {
    std::env::var_os("SLURM_JOB_ID").is_some()
}

/// Calls one of Slurm's commands, and returns what it printed.
fn call(invocation: &Invocation, fix: &str) -> Result<String, Error> {
    let program = invocation.words[0].to_string_lossy();
    process::locate(invocation).map_err(|_| Error::NoCommand {
        program: program.to_string(),
        fix: "run this on a cluster's login node, or load its Slurm module",
    })?;
    // A user's SQUEUE_PARTITION and the like would hide jobs, which would then pass for ended.
    let is_filter = |name: &OsString| {
        ["SQUEUE_", "SINFO_", "SCANCEL_"]
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
    };
    let unset = std::env::vars_os()
        .map(|(name, _)| name)
        .filter(is_filter)
        .collect();
    let execution = process::execute(&Invocation {
        unset,
        ..invocation.clone()
    })?;
    let output = String::from_utf8_lossy(&execution.output).trim().to_owned();
    match execution.ending {
        Ending::Succeeded | Ending::Unobserved => Ok(output),
        Ending::Interrupted => Err(Error::Interrupted),
        ending => Err(Error::Helper {
            what: program.into_owned(),
            ending: ending.to_string(),
            output,
            fix: fix.into(),
        }),
    }
}
