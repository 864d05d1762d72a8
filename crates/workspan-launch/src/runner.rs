//! Taking a plan through its rounds. Each run is on disk before the next starts.

use std::fs;
use std::path::{Path, PathBuf};

use workspan_formats::store::{
    self, Journal, Plan, Purpose, Record, Role, RunRecord, Session, Stop, Store,
};
use workspan_model::Seconds;
use workspan_model::study::{Failure, FailureKind, Usage};

use crate::command::{self, Task};
use crate::hooks::Hooks;
use crate::recheck::Rechecks;
use crate::schedule::Schedule;
use crate::{Ending, Error, Execution, Executor, Invocation, Site, mpi, slurm};

/// The folder of a study that holds each `{run}`.
const WORK: &str = "work";

/// What a study is doing, for a display of progress. No event comes while a run is being timed.
#[derive(Debug)]
pub enum Event<'a> {
    /// A round begins.
    Round {
        /// Its number, from 0.
        index: u32,
        /// How many cases it runs.
        cases: usize,
        /// The most that the rest of the study should take. Zero until each case has run.
        time_left: Seconds,
    },
    /// The case at this position in the plan is about to run.
    Starting(usize, Purpose),
    /// A run is on disk.
    Finished(&'a RunRecord),
}

/// Measures what `cases` of the study still lack, and returns why it stopped.
pub fn measure(
    store: &Store,
    cases: &[usize],
    site: &Site,
    executor: &mut dyn Executor,
    observer: &mut dyn FnMut(Event),
) -> Result<Stop, Error> {
    let plan = store.plan();
    let earlier = store.histories()?;
    let mut journal = store.journal(&site.machine.host)?;
    journal.append(&Record::Session(Session {
        started: jiff::Timestamp::now(),
        cases: cases.to_vec(),
        machine: site.machine.clone(),
        allocation: site.allocation.clone(),
    }))?;
    let work = store.folder().join(WORK);
    let mut runner = Runner {
        plan,
        site,
        executor,
        observer,
        journal,
        schedule: Schedule::new(plan, cases, &earlier),
        work: std::path::absolute(&work).map_err(store::Error::writing(&work))?,
        hooks: Hooks::default(),
        rechecks: Rechecks::new(plan, &earlier),
        warmed: vec![false; plan.cases.len()],
        discards_stdout: false,
    };
    let stop = match runner.rounds() {
        Err(Error::Interrupted) => Ok(Stop::Interrupted),
        stop => stop,
    };
    let noted = stop.and_then(|reason| {
        Ok(runner
            .journal
            .append(&Record::Stopped { reason })
            .map(|()| reason)?)
    });
    // The clean-up is owed even after an interrupt or an error. A further interrupt ends it.
    crate::process::signals::forget();
    let cleaned = runner.hooks.finish(runner.executor);
    noted.and_then(|reason| cleaned.map(|_| reason))
}

struct Runner<'a> {
    plan: &'a Plan,
    site: &'a Site,
    executor: &'a mut dyn Executor,
    observer: &'a mut dyn FnMut(Event),
    journal: Journal,
    schedule: Schedule,
    work: PathBuf,
    hooks: Hooks,
    rechecks: Rechecks<'a>,
    warmed: Vec<bool>,
    /// Whether the command was seen to flood its standard output.
    discards_stdout: bool,
}

impl Runner<'_> {
    fn rounds(&mut self) -> Result<Stop, Error> {
        loop {
            let round = match self.schedule.next_round() {
                Ok(round) => round,
                Err(stop) => return Ok(stop),
            };
            let time_left = self.schedule.time_left(&round);
            (self.observer)(Event::Round {
                index: round.index,
                cases: round.cases.len(),
                time_left,
            });
            for case in round.cases {
                if let Some(stop) = self.sample(case, round.index)? {
                    return Ok(stop);
                }
            }
        }
    }

    /// Runs `case` until one run counts, as a sample or as a failure.
    fn sample(&mut self, case: usize, round: u32) -> Result<Option<Stop>, Error> {
        let mut warmups = if std::mem::replace(&mut self.warmed[case], true) {
            0
        } else {
            self.plan.warmup
        };
        loop {
            let purpose = if warmups > 0 {
                Purpose::Warmup
            } else {
                Purpose::Sample
            };
            warmups = warmups.saturating_sub(1);
            let run = self.run(case, round, purpose, self.plan.timeout)?;
            if let Some(recheck) = self.rechecks.after(&run) {
                let limit = Seconds(
                    recheck
                        .limit
                        .0
                        .min(self.plan.timeout.map_or(f64::INFINITY, |limit| limit.0)),
                );
                let again = self.run(recheck.anchor.case, round, Purpose::Recheck, Some(limit))?;
                if let Some(finding) = recheck.verdict(self.plan, &again) {
                    self.journal
                        .append(&Record::StateChanged { case, finding })?;
                    return Ok(Some(Stop::StateChanged));
                }
            }
            if run.purpose == Purpose::Sample {
                return Ok(None);
            }
        }
    }

    /// One run, from its hooks to its record.
    fn run(
        &mut self,
        index: usize,
        round: u32,
        purpose: Purpose,
        timeout: Option<Seconds>,
    ) -> Result<RunRecord, Error> {
        (self.observer)(Event::Starting(index, purpose));
        let name = self.journal.run_name();
        let folder = self.work.join(&name);
        let (copies, hook_time) = self.prepare(index, &folder, timeout)?;
        let execution = self.executor.execute(&copies)?;

        let mut run = RunRecord {
            purpose,
            round,
            usage: self.usage(index, execution.usage),
            failure: self.failure(&execution),
            log_cut: execution.output_cut,
            // A launcher's own helpers take a moment longer than it does.
            left_processes: execution.left_processes && !self.plan.through_launcher,
            ..RunRecord::new(index, execution.usage.wall)
        };
        if let (Some(time_from), None) = (&self.plan.time_from, &run.failure) {
            time_from.apply(&mut run, &execution.output);
        }
        run.purpose = self.purpose_in_hindsight(&run, &execution);
        // A disk too full for the log may still hold the measurement.
        let log = (!execution.output.is_empty())
            .then(|| self.journal.keep_log(&name, &execution.output))
            .transpose();
        run.log = log.as_ref().ok().cloned().flatten();
        self.journal.append(&Record::Run(run.clone()))?;
        log?;

        // A hundred rounds of a program's output files would fill the disk.
        if run.failure.is_none() && (round > 0 || run.purpose != Purpose::Sample) {
            let _ = fs::remove_dir_all(&folder);
        }
        self.schedule.note(&run, hook_time + run.wall);
        (self.observer)(Event::Finished(&run));
        let job_is_over = run.failure.as_ref().is_some_and(|failure| {
            matches!(
                failure.kind,
                FailureKind::Cancelled | FailureKind::Preempted
            )
        });
        if execution.ending == Ending::Interrupted || job_is_over {
            Err(Error::Interrupted)
        } else {
            Ok(run)
        }
    }

    /// Makes the folders and runs the hooks. Returns what to start, and the time spent.
    fn prepare(
        &mut self,
        index: usize,
        folder: &Path,
        timeout: Option<Seconds>,
    ) -> Result<(Vec<Invocation>, Seconds), Error> {
        let (plan, case) = (self.plan, &self.plan.cases[index]);
        let folders = match case.role {
            Role::Control => (1..=case.workers.get())
                .map(|copy| folder.join(copy.to_string()))
                .collect(),
            _ => vec![folder.to_owned()],
        };
        let mut copies = Vec::new();
        let mut spent = Seconds(0.0);
        for (copy, folder) in folders.iter().enumerate() {
            if command::mentions(plan, "run") || command::runs_in_own_folder(plan) {
                fs::create_dir_all(folder).map_err(store::Error::writing(folder))?;
            }
            let task = Task::new(plan, case, copy, folder);
            spent = spent + self.hooks.before(plan, &task, self.executor)?;
            let program = Invocation {
                timeout,
                discards_stdout: self.discards_stdout,
                ..task.program()
            };
            copies.push(task.placed(program, self.site));
        }
        Ok((copies, spent))
    }

    fn usage(&self, case: usize, mut usage: Usage) -> Option<Usage> {
        if !self.plan.confined {
            // Other work does no harm on the CPUs that the run has no need of.
            let spare = self
                .site
                .cores()
                .saturating_sub(self.plan.cases[case].total_threads());
            let harmless = usage.wall * f64::from(spare);
            usage.other_cpu = usage
                .other_cpu
                .map(|other| Seconds((other - harmless).0.max(0.0)));
        }
        (!self.site.is_remote).then_some(usage)
    }

    fn failure(&self, execution: &Execution) -> Option<Failure> {
        let own = match execution.ending {
            Ending::Succeeded | Ending::Unobserved => None,
            Ending::TimedOut(_) => Some(FailureKind::TimedOut),
            Ending::Interrupted => Some(FailureKind::Cancelled),
            Ending::Exited(_)
            | Ending::Signalled(_)
            | Ending::WantedTerminal
            | Ending::LeftWork => Some(FailureKind::Failed),
        };
        // Slurm's word comes first: a program may catch the signal at its time limit and exit with 0.
        let allocation = self
            .site
            .allocation
            .as_ref()
            .filter(|_| own != Some(FailureKind::TimedOut));
        let imposed = allocation
            .and_then(|allocation| slurm::imposed_on_step(&allocation.job, &execution.output));
        let (kind, detail) = imposed.or_else(|| Some((own?, execution.ending.to_string())))?;
        let said = match self.plan.through_launcher {
            true => &mpi::without_notices(&execution.output),
            false => &execution.output,
        };
        Some(Failure {
            kind,
            detail,
            last_output: RunRecord::last_lines(said),
        })
    }

    /// A failed warm-up counts as a failure, and a disturbed sample only as a warm-up.
    fn purpose_in_hindsight(&mut self, run: &RunRecord, execution: &Execution) -> Purpose {
        // Writing this fast to a file costs over 1% of the time, so later runs write to nowhere.
        let floods = execution.output_cut
            && execution.stdout_bytes as f64 > 10e6 * run.wall.0
            && self.plan.time_from.is_none();
        self.discards_stdout |= floods;
        let cheap_to_repeat = run.wall < Seconds(60.0);
        match run.purpose {
            Purpose::Recheck => Purpose::Recheck,
            _ if run.failure.is_some() => Purpose::Sample,
            _ if execution.ending == Ending::Unobserved || (floods && cheap_to_repeat) => {
                Purpose::Warmup
            }
            purpose => purpose,
        }
    }
}
