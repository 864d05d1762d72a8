//! What has become of a study's jobs. Each question is one call to the scheduler, and none repeats.

use std::collections::HashMap;

use workspan_formats::store::{History, Record, RunRecord, Store};
use workspan_model::Seconds;
use workspan_model::study::{Failure, FailureKind};

use super::ending;
use super::job::JOBS;
use crate::{Error, Invocation, Site};

/// The states from which a job does not come back. Any other is on its way somewhere.
const FINAL_STATES: [&str; 9] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
];
const FORGOTTEN: &str = "UNKNOWN";
const UNREACHABLE: &str =
    "Try again when Slurm answers. `workspan analyze` reads what has finished without it.";

/// One job of a study.
#[derive(Debug, Clone)]
pub struct JobStatus {
    /// Slurm's number for it.
    pub job: String,
    /// The cases that it was to measure.
    pub cases: Vec<usize>,
    /// Slurm's word for its state.
    pub state: String,
    /// Why it is waiting, if it is.
    pub reason: Option<String>,
    pub(super) name: String,
}

impl JobStatus {
    /// Whether it is queued or running.
    pub fn is_active(&self) -> bool {
        self.state != FORGOTTEN && !FINAL_STATES.contains(&self.state.as_str())
    }
}

/// The study's jobs, oldest first. Those that have ended are recorded, with the runs that they owe.
pub fn status(store: &Store) -> Result<Vec<JobStatus>, Error> {
    let mut jobs = Vec::new();
    let mut ended = HashMap::new();
    for record in store.histories()?.into_iter().flat_map(|history| history.0) {
        match record {
            Record::Submitted { job, name, cases } => jobs.push(JobStatus {
                job,
                name,
                cases,
                state: String::new(),
                reason: None,
            }),
            Record::JobEnded { job, state } => drop(ended.insert(job, state)),
            _ => {}
        }
    }
    let mut open = Vec::new();
    for status in &mut jobs {
        match ended.remove(&status.job) {
            Some(state) => status.state = state,
            None => open.push(status),
        }
    }
    if !open.is_empty() {
        ask_states(&mut open)?;
        open.retain(|status| !status.is_active());
        record_ends(store, &open)?;
    }
    Ok(jobs)
}

/// Cancels the study's jobs that are queued or running. Returns their count, and the new [`status`].
pub fn cancel(store: &Store) -> Result<(usize, Vec<JobStatus>), Error> {
    let jobs = status(store)?;
    // The last goes first, so that none starts when the one that it waits for ends.
    let active: Vec<&str> = jobs
        .iter()
        .rev()
        .filter(|status| status.is_active())
        .map(|status| status.job.as_str())
        .collect();
    if active.is_empty() {
        return Ok((0, jobs));
    }
    super::call(
        &Invocation::new([&["scancel"], active.as_slice()].concat()),
        UNREACHABLE,
    )?;
    Ok((active.len(), status(store)?))
}

/// Whether all that has run so far failed by itself, as it would at every other worker count.
pub fn first_job_failed(histories: &[History]) -> bool {
    let mut runs = histories
        .iter()
        .filter(|history| history.session().is_some())
        .flat_map(History::runs)
        .peekable();
    runs.peek().is_some()
        && runs.all(|run| {
            run.failure
                .as_ref()
                .is_some_and(|failure| failure.kind == FailureKind::Failed)
        })
}

fn ask_states(jobs: &mut [&mut JobStatus]) -> Result<(), Error> {
    // Asked by name, a number that Slurm has since given to another job is not taken for ours.
    let mut names: Vec<&str> = jobs.iter().map(|status| status.name.as_str()).collect();
    names.dedup();
    let names = format!("--name={}", names.join(","));
    let squeue = Invocation::new([
        "squeue",
        "--noheader",
        "--all",
        "--states=all",
        "--format=%i|%T|%r",
        &names,
    ]);
    let mut listing = super::call(&squeue, UNREACHABLE)?;

    let is_missing = |status: &&&mut JobStatus| row(&listing, &status.job).is_none();
    let missing: Vec<&str> = jobs
        .iter()
        .filter(is_missing)
        .map(|status| status.job.as_str())
        .collect();
    if !missing.is_empty() {
        // The queue forgets a job minutes after its end, and accounting may be turned off.
        let sacct = [
            "sacct",
            "--noheader",
            "--allocations",
            "--parsable2",
            "--format=JobID,State",
            &names,
            "--jobs",
            &missing.join(","),
        ];
        listing = format!(
            "{listing}\n{}",
            super::call(&Invocation::new(sacct), "").unwrap_or_default()
        );
    }
    for status in jobs {
        let (state, reason) = row(&listing, &status.job).unwrap_or((FORGOTTEN, None));
        status.reason = reason
            .filter(|&reason| state == "PENDING" && reason != "None")
            .map(str::to_owned);
        status.state = state.to_owned();
    }
    Ok(())
}

/// The state and the reason on the line about `job`. `sacct` writes "CANCELLED by 1000".
fn row<'a>(listing: &'a str, job: &str) -> Option<(&'a str, Option<&'a str>)> {
    let mut fields = listing
        .lines()
        .find_map(|line| line.strip_prefix(job)?.strip_prefix('|'))?
        .split('|');
    Some((fields.next()?.split(' ').next()?, fields.next()))
}

fn record_ends(store: &Store, jobs: &[&mut JobStatus]) -> Result<(), Error> {
    if jobs.is_empty() {
        return Ok(());
    }
    // Read after the scheduler was asked, so that these jobs have written all that they will.
    let histories = store.histories()?;
    let mut journal = store.journal(&Site::local().machine.host)?;
    for status in jobs {
        let is_its_own = |history: &&History| {
            let allocation = history
                .session()
                .and_then(|session| session.allocation.as_ref());
            allocation.is_some_and(|allocation| allocation.job == status.job)
        };
        let own = || histories.iter().filter(is_its_own);
        let was_reached = |case: &usize| {
            own().any(|history| {
                history.completed_cases().contains(case)
                    || history.runs().any(|run| run.case == *case)
            })
        };
        let output = std::fs::read(
            store
                .folder()
                .join(JOBS)
                .join(format!("{}.out", status.job)),
        )
        .unwrap_or_default();
        let (kind, detail) = ending::of_job(&status.state, &String::from_utf8_lossy(&output));
        let failure = Failure {
            kind,
            detail,
            last_output: RunRecord::last_lines(&output),
        };
        for &case in status.cases.iter().filter(|case| !was_reached(case)) {
            journal.append(&Record::Run(RunRecord {
                failure: Some(failure.clone()),
                ..RunRecord::new(case, Seconds(0.0))
            }))?;
        }
        journal.append(&Record::JobEnded {
            job: status.job.clone(),
            state: status.state.clone(),
        })?;
    }
    Ok(())
}
