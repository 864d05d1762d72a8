//! A study that runs as Slurm jobs: submitting it, and coming back to it.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use workspan_formats::store::{Launcher, Plan, Slurm, Store, Word};
use workspan_launch::process::signals;
use workspan_launch::slurm::{self, Batch, JobStatus};
use workspan_launch::{Error, Site, unfinished_cases};
use workspan_model::{Seconds, text};

use super::args::{Args, SavedArgs};
use super::status::show;
use super::{dry_run, folder, progress};
use crate::output::{self, OutputArgs};

/// How a plan's jobs are submitted, and their time limit, if it has jobs.
pub fn of(plan: &Plan) -> Option<(&Slurm, Seconds)> {
    match &plan.launcher {
        Launcher::Slurm(slurm) => Some((slurm, slurm.time_limit?)),
        _ => None,
    }
}

pub fn submit_new(
    plan: &Plan,
    (slurm, time_limit): (&Slurm, Seconds),
    args: &Args,
) -> anyhow::Result<ExitCode> {
    let cases = Vec::from_iter(0..plan.cases.len());
    let mut batch = Batch::new(plan, slurm, &cases, time_limit, true);
    let folder = folder::choose(plan, &args.output);
    match batch.fit_to_partition() {
        // The scripts can be read on a machine without Slurm.
        Err(Error::NoCommand { .. } | Error::Helper { .. }) if args.study.dry_run => {}
        fitted => fitted?,
    }
    if args.study.dry_run {
        dry_run::show(
            plan,
            &batch.expected_site(),
            &batch.scripts(&folder)?,
            &args.output,
        )?;
        output::tell(&format!("\n{}", cost(&batch)));
        return Ok(ExitCode::SUCCESS);
    }
    output::tell(&progress::announcement(plan));
    confirm(&batch, &folder, args.launcher.yes)?;
    submit(
        &batch,
        &folder::create(plan, &args.output)?,
        None,
        &args.output,
    )
}

/// Submits the cases that are unfinished and in no job that is queued or running.
pub fn resubmit(
    store: &Store,
    (slurm, time_limit): (&Slurm, Seconds),
    args: &Args,
) -> anyhow::Result<ExitCode> {
    let _lock = store.lock()?;
    let mut active = slurm::status(store)?;
    active.retain(JobStatus::is_active);
    let mut cases = unfinished_cases(store.plan(), &store.histories()?);
    cases.retain(|case| !active.iter().any(|job| job.cases.contains(case)));
    if cases.is_empty() {
        output::tell("There is nothing to submit.");
        return status(store, &args.output);
    }
    let mut batch = Batch::new(
        store.plan(),
        slurm,
        &cases,
        args.launcher.time_limit.unwrap_or(time_limit),
        false,
    );
    batch.fit_to_partition()?;
    confirm(&batch, store.folder(), args.launcher.yes)?;
    let after = active.pop().filter(|_| !slurm.at_once).map(|last| last.job);
    submit(&batch, store, after, &args.output)
}

fn cost(batch: &Batch) -> String {
    let ceiling = batch.ceiling();
    let most = match ceiling.core_hours {
        Some(hours) => format!("at most {} core-hours", text::number(hours)),
        None => {
            "every core of their nodes for that long; sinfo did not give the nodes' size".into()
        }
    };
    let whole = ceiling
        .whole_node_core_hours
        .filter(|&whole| Some(whole) > ceiling.core_hours);
    let whole =
        whole.map(|hours| format!(", or {} where whole nodes are charged", text::number(hours)));
    let minutes = text::count((batch.time_limit().0 / 60.0) as usize, "minute");
    format!(
        "{} of up to {minutes} can cost {most}{}.",
        text::count(batch.jobs(), "job"),
        whole.unwrap_or_default()
    )
}

fn confirm(batch: &Batch, folder: &Path, yes: bool) -> anyhow::Result<()> {
    batch.test(folder)?;
    output::tell(&cost(batch));
    if yes {
        return Ok(());
    }
    ensure!(
        io::stdin().is_terminal(),
        "nothing was submitted, as there is no terminal to confirm the cost at; add --yes"
    );
    output::tell("Submit? [y/N]");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(
        matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"),
        "nothing was submitted"
    );
    Ok(())
}

fn submit(
    batch: &Batch,
    store: &Store,
    after: Option<String>,
    output: &OutputArgs,
) -> anyhow::Result<ExitCode> {
    let folder = Word::from(store.folder());
    let jobs = match batch.submit(store, after) {
        Ok(jobs) => jobs,
        Err(error) => {
            bail!("{error}\nAny earlier jobs are queued: see `workspan run --status {folder}`.")
        }
    };
    output::tell(&format!(
        "Submitted. You can log out, and come back with:\n  workspan run --status {folder}\n  workspan run --collect {folder}"
    ));
    show(store, &jobs, output)
}

/// What a job's script calls.
pub fn work(store: &Store, saved: &SavedArgs) -> anyhow::Result<ExitCode> {
    let cases = &saved.job_cases;
    ensure!(
        cases.iter().all(|&case| case < store.plan().cases.len()),
        "--job-cases names a case that the plan does not have"
    );
    if saved.unless_first_failed && slurm::first_job_failed(&store.histories()?) {
        output::tell("Nothing was run, because every run of the study's first job failed.");
        return Ok(ExitCode::FAILURE);
    }
    signals::catch();
    let stop = super::measure(store, cases, &Site::of(store.plan()))?;
    let unfinished = unfinished_cases(store.plan(), &store.histories()?);
    let is_done = stop.is_complete() && !cases.iter().any(|case| unfinished.contains(case));
    Ok(if is_done {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

pub fn status(store: &Store, output: &OutputArgs) -> anyhow::Result<ExitCode> {
    show(store, &slurm::status(store)?, output)
}

pub fn cancel(store: &Store, output: &OutputArgs) -> anyhow::Result<ExitCode> {
    let (cancelled, jobs) = slurm::cancel(store)?;
    output::tell(&format!("Cancelled {}.", text::count(cancelled, "job")));
    show(store, &jobs, output)
}
