//! Trying the launcher before any long work.

use std::path::Path;

use workspan_formats::store::{Launcher, Plan, Role};

use crate::command::Task;
use crate::{Ending, Error, Executor, Invocation, Site};

/// Launches `true` at the largest of `cases`, so that too few slots show at once.
pub fn try_launcher(
    plan: &Plan,
    cases: &[usize],
    site: &Site,
    executor: &mut dyn Executor,
) -> Result<(), Error> {
    let cases = cases
        .iter()
        .map(|&case| &plan.cases[case])
        .filter(|case| case.role == Role::Program);
    let Some(largest) = cases.max_by_key(|case| case.total_threads()) else {
        return Ok(());
    };
    let fix = match plan.launcher {
        Launcher::Local => return Ok(()),
        Launcher::Mpi(_) => {
            "If there are too few slots, lower -p or --threads, or name more hosts with --launcher-option='--hostfile FILE'; --launcher-option=--oversubscribe shares the cores. Any other option that it asks for goes in --launcher-option too."
        }
        Launcher::Slurm(_) => {
            "If the allocation is too small, lower -p or --threads, or ask for a larger one."
        }
    };
    let task = Task::new(plan, largest, 0, Path::new(plan.directory.as_os_str()));
    let trial = task.placed(Invocation::new(["true"]), site);
    let execution = executor.execute(std::slice::from_ref(&trial))?;
    match execution.ending {
        Ending::Succeeded | Ending::Unobserved => Ok(()),
        Ending::Interrupted => Err(Error::Interrupted),
        ending => Err(Error::Helper {
            what: format!("a trial launch for {largest}, `{trial}`,"),
            ending: ending.to_string(),
            output: String::from_utf8_lossy(&execution.output).trim().to_owned(),
            fix: fix.into(),
        }),
    }
}
