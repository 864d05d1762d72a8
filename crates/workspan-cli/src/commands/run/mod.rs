//! `workspan run`: measure a scaling study, then analyze it.

pub mod args;
mod dry_run;
pub mod folder;
mod jobs;
mod launcher;
mod progress;

use std::process::ExitCode;

use anyhow::{bail, ensure};
use workspan_formats::store::{History, Plan, Stop, Store, Word};
use workspan_launch::process::{Processes, signals};
use workspan_launch::{Site, slurm, try_launcher, unfinished_cases};
use workspan_model::analysis::Options;

use crate::output::{self, OutputArgs};
use crate::verdict;
pub use args::Args;
use progress::Progress;

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let options = args.analysis.options()?;
    let saved = &args.saved;
    if let Some(path) = &saved.resume {
        resume(Store::open(path)?, &args, &options)
    } else if let Some(path) = &saved.status {
        jobs::status(&Store::open(path)?, &args.output)
    } else if let Some(path) = &saved.cancel {
        jobs::cancel(&Store::open(path)?, &args.output)
    } else if let Some(path) = &saved.collect {
        let store = Store::open(path)?;
        slurm::status(&store)?;
        present(&store, &options, &args.output)
    } else {
        start(&args, &options)
    }
}

fn start(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let draft = args.study.draft(args.launcher.launcher()?)?;
    let site = Site::of_launcher(&draft.launcher);
    let plan = args
        .study
        .sweep(args.launcher.threads.clone())
        .plan(draft, &site)?;
    if let Some(submission) = jobs::of(&plan) {
        jobs::submit_new(&plan, submission, args)
    } else if args.study.dry_run {
        dry_run::show(&plan, &Site::of(&plan), &[], &args.output).map(|()| ExitCode::SUCCESS)
    } else {
        measure_new(&plan, &args.output)?.present(options, &args.output)
    }
}

/// A study as measuring left it.
pub struct Measured {
    pub store: Store,
    /// Whether it went as planned, with no interruption or error.
    pub complete: bool,
}

impl Measured {
    pub fn present(&self, options: &Options, output: &OutputArgs) -> anyhow::Result<ExitCode> {
        let status = present(&self.store, options, output)?;
        Ok(if self.complete {
            status
        } else {
            ExitCode::FAILURE
        })
    }
}

/// Measures `plan` into a new folder, with progress.
pub fn measure_new(plan: &Plan, output: &OutputArgs) -> anyhow::Result<Measured> {
    signals::catch();
    let (site, cases) = (Site::of(plan), Vec::from_iter(0..plan.cases.len()));
    try_launcher(plan, &cases, &site, &mut Processes::default())?;
    let store = folder::create(plan, output)?;
    let _lock = store.lock()?;
    output::tell(&progress::announcement(plan));
    measure_to_a_stop(store, &cases, &site)
}

fn resume(store: Store, args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let plan = store.plan();
    if !args.saved.job_cases.is_empty() {
        return jobs::work(&store, &args.saved);
    }
    if let Some(submission) = jobs::of(plan) {
        return jobs::resubmit(&store, submission, args);
    }
    ensure!(
        args.launcher.time_limit.is_none(),
        "--time-limit is for Slurm jobs, and this study has none"
    );
    let _lock = store.lock()?;
    let histories = store.histories()?;
    let cases = unfinished_cases(plan, &histories);
    if cases.is_empty() {
        output::tell("The study is complete.");
        return present(&store, options, &args.output);
    }
    let site = Site::of(plan);
    if let Some(first) = histories.iter().find_map(History::session) {
        site.check_continues(first)?;
    }
    signals::catch();
    try_launcher(plan, &cases, &site, &mut Processes::default())?;
    measure_to_a_stop(store, &cases, &site)?.present(options, &args.output)
}

fn measure(store: &Store, cases: &[usize], site: &Site) -> Result<Stop, workspan_launch::Error> {
    let mut progress = Progress::new(store.plan());
    let mut processes = Processes::new(store.plan().input.is_none());
    workspan_launch::measure(store, cases, site, &mut processes, &mut |event| {
        progress.show(event)
    })
}

fn measure_to_a_stop(store: Store, cases: &[usize], site: &Site) -> anyhow::Result<Measured> {
    let stop = measure(&store, cases, site);
    signals::release();
    let histories = store.histories()?;
    match &stop {
        Ok(Stop::Counted) => output::tell(""),
        Ok(stop) => output::tell(&format!("Stopped because {}.\n", stop.because())),
        Err(error) if histories.iter().flat_map(History::runs).next().is_none() => bail!("{error}"),
        Err(error) => output::tell(&format!("error: {error}\n")),
    }
    let complete = stop.is_ok_and(Stop::is_complete);
    Ok(Measured { store, complete })
}

fn present(store: &Store, options: &Options, output: &OutputArgs) -> anyhow::Result<ExitCode> {
    let mut output = output.clone();
    output.out.get_or_insert_with(|| store.folder().to_owned());
    let status = verdict::present(&store.study(None)?, options, &output)?;
    advise(store, &store.histories()?);
    Ok(status)
}

/// Says what to do about failures that lie with how the study was run, and not with the program.
fn advise(store: &Store, histories: &[History]) {
    let runs = || histories.iter().flat_map(History::runs);
    if runs().any(|run| run.unreported.is_some()) {
        let folder = Word::from(store.folder());
        output::tell(&format!(
            "The logs are kept, so the pattern can be mended without another run:\n  workspan analyze {folder} --time-from REGEX [--pick first|last|sum|max]"
        ));
    }
    let unfinished = unfinished_cases(store.plan(), histories);
    let failures = runs()
        .filter(|run| unfinished.binary_search(&run.case).is_ok())
        .filter_map(|run| run.failure.as_ref());
    if let Some(advice) = failures
        .rev()
        .find_map(|failure| slurm::advice(store.plan(), failure))
    {
        output::tell(advice);
    }
}
