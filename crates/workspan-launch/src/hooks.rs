//! Set-up, prepare and clean-up.
//!
//! Rounds are interleaved, so a set-up such as `make THREADS={p}` would be undone by the next case's.
//! It therefore runs again whenever its text differs from that of the one in force.

use workspan_formats::store::{Plan, RunRecord};
use workspan_model::Seconds;

use crate::command::Task;
use crate::{Ending, Error, Executor, Invocation};

#[derive(Default)]
pub(crate) struct Hooks {
    /// The set-up that is in force, and the clean-up that it is owed.
    stage: Option<[Option<Invocation>; 2]>,
}

impl Hooks {
    /// Does what must come before `task`, and returns how long that took.
    pub fn before(
        &mut self,
        plan: &Plan,
        task: &Task,
        executor: &mut dyn Executor,
    ) -> Result<Seconds, Error> {
        let stage =
            [&plan.setup, &plan.cleanup].map(|line| line.as_ref().map(|line| task.hook(line)));
        let text =
            |stage: &[Option<Invocation>; 2]| stage.clone().map(|hook| hook.map(|hook| hook.words));
        let mut spent = Seconds(0.0);
        if self.stage.as_ref().map(text) != Some(text(&stage)) {
            let is_first = self.stage.is_none();
            spent = self.finish(executor)? + run("--setup", stage[0].as_ref(), executor)?;
            self.stage = Some(stage);
            // The first set-up is no part of what a further round would cost.
            if is_first {
                spent = Seconds(0.0);
            }
        }
        let prepare = plan.prepare.as_ref().map(|line| task.hook(line));
        Ok(spent + run("--prepare", prepare.as_ref(), executor)?)
    }

    /// Cleans up after the set-up that is in force, and ends what the hooks left running.
    pub fn finish(&mut self, executor: &mut dyn Executor) -> Result<Seconds, Error> {
        let [_, cleanup] = self.stage.take().unwrap_or_default();
        let spent = run("--cleanup", cleanup.as_ref(), executor);
        executor.release();
        spent
    }
}

fn run(
    option: &str,
    hook: Option<&Invocation>,
    executor: &mut dyn Executor,
) -> Result<Seconds, Error> {
    let Some(hook) = hook else {
        return Ok(Seconds(0.0));
    };
    let execution = executor.execute(std::slice::from_ref(hook))?;
    match execution.ending {
        Ending::Succeeded | Ending::Unobserved => Ok(execution.usage.wall),
        Ending::Interrupted => Err(Error::Interrupted),
        ending => Err(Error::Helper {
            what: format!(
                "{option} `{}`",
                hook.words
                    .last()
                    .map(|line| line.to_string_lossy())
                    .unwrap_or_default()
            ),
            ending: ending.to_string(),
            output: RunRecord::last_lines(&execution.output),
            fix: "Make it succeed, or end it with `|| true` if its status does not matter.".into(),
        }),
    }
}
