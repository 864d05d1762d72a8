//! Refusing a study that could not work, before anything runs.

use std::collections::HashSet;
use std::path::Path;

use workspan_formats::store::{Launcher, Plan};
use workspan_model::WorkerUnit;
use workspan_model::study::Scaling;

use super::Sweep;
use crate::command::{Task, mentions};
use crate::{Error, Site, process, template};

impl Sweep {
    pub(super) fn check_launcher(
        &self,
        plan: &Plan,
        site: &Site,
        own_launcher: bool,
        has_p: bool,
    ) -> Result<(), String> {
        let is_local = plan.launcher == Launcher::Local;
        Err(if own_launcher && !is_local {
            "the command starts a launcher itself; give only the program, and pass options with --launcher-option"
        } else if own_launcher && !has_p {
            "the command starts a launcher but has no {p}, so every run would be the same; write `-np {p}`, or use --launcher"
        } else if !self.threads.is_empty() && (is_local || plan.unit == WorkerUnit::Threads) {
            "--threads gives the threads of each rank, and here -p counts no ranks; use -p for threads, or add --launcher mpi"
        } else if !is_local && !plan.shell && plan.command.iter().any(|word| word.0 == b":") {
            "the launcher would take the argument `:` for the start of a second program; add --shell, which hides it from the launcher"
        } else if self.control && plan.through_launcher {
            "--control runs copies on this machine, which a launcher would bind to the same core; leave it out"
        } else if self.workers.is_empty() && !site.knows_its_size() {
            "the runs go to other machines, so there is no default for -p; give the counts, as in -p 1,2,4"
        } else {
            return Ok(());
        }
        .into())
    }

    pub(super) fn check_placeholders(&self, plan: &Plan) -> Result<(), String> {
        if plan.scaling != Scaling::Strong && self.sizes.is_empty() {
            return Err("--weak grows the size, but there is none; give the size at the fewest workers with -n, and put {n} in the command".into());
        }
        match (mentions(plan, "n"), self.sizes.is_empty()) {
            (true, true) => {
                return Err(
                    "the command has {n}, but there are no sizes; give them with -n, or write {{n}} for a literal {n}".into(),
                );
            }
            (false, false) => {
                return Err(
                    "-n gives sizes, but the command has no {n}; put it where the size belongs"
                        .into(),
                );
            }
            _ => {}
        }
        let mut taken = HashSet::from(["p", "n", "run"]);
        taken.extend((plan.launcher != Launcher::Local).then_some("t"));
        for (name, values) in &self.parameters {
            let problem = if !template::is_name(name.as_bytes()) {
                "a name has only letters, digits and _, as in `-L level 1,9`".into()
            } else if !taken.insert(name) {
                format!("{{{name}}} already has a meaning; choose another name")
            } else if !mentions(plan, name) {
                format!("the command has no {{{name}}}; put it where the value belongs")
            } else if HashSet::<&String>::from_iter(values).len() < values.len() {
                "a value is listed twice; list each once".into()
            } else {
                continue;
            };
            return Err(format!("-L {name}: {problem}"));
        }
        Ok(())
    }
}

/// Checks that each program and input is there, unless a hook or a job's preamble could provide it.
pub(super) fn check_files(plan: &Plan) -> Result<(), Error> {
    let hooks_may_create = plan.setup.is_some() || plan.prepare.is_some();
    let path_may_change =
        matches!(&plan.launcher, Launcher::Slurm(slurm) if !slurm.preamble.is_empty());
    for case in &plan.cases {
        let invocation = Task::new(plan, case, 0, Path::new("{run}")).program();
        let Some(program) = invocation.words.first() else {
            return Err(Error::Options(format!(
                "there is no program in `{}`; name one after the variables",
                plan.command_line()
            )));
        };
        let is_path = program.as_encoded_bytes().contains(&b'/');
        if !(if is_path {
            hooks_may_create
        } else {
            path_may_change
        }) {
            process::locate(&invocation)?;
        }
        if let Some(file) = &invocation.input {
            process::input::check(file, hooks_may_create)?;
        }
    }
    Ok(())
}
