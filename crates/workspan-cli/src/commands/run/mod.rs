//! `workspan run`: measure a scaling study, then analyze it.

pub mod args;
mod dry_run;
pub mod folder;
mod jobs;
mod launcher;
mod progress;
mod status;

use std::process::ExitCode;

use anyhow::{bail, ensure};
use workspan_formats::store::{History, Plan, Stop, Store, Word};
use workspan_launch::process::{Processes, signals};
use workspan_launch::{Site, slurm, try_launcher, unfinished_cases};
use workspan_model::analysis::Options;
use workspan_model::study::Study;

use crate::output::{self, OutputArgs};
use crate::verdict;
pub use args::Args;
use progress::Progress;

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let options = args.analysis.options();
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
        Measured::read(store)?.present(&options, &args.output)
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
    options.questions.check(&plan.outline())?;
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
    store: Store,
    histories: Vec<History>,
    /// Whether it went as planned, with no interruption or error.
    pub complete: bool,
}

impl Measured {
    fn read(store: Store) -> anyhow::Result<Self> {
        Ok(Self {
            histories: store.histories()?,
            store,
            complete: true,
        })
    }

    pub fn study(&self) -> Study {
        self.store.study_of(&self.histories)
    }

    pub fn present(&self, options: &Options, output: &OutputArgs) -> anyhow::Result<ExitCode> {
        let mut output = output.clone();
        output.out.get_or_insert_with(|| self.store.folder().into());
        let status = verdict::present(&self.study(), options, &output)?;
        status::advise(&self.store, &self.histories);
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
    // After a kill, nothing else says where the runs are.
    output::tell(&format!(
        "Each run is saved in {}.",
        Word::from(store.folder())
    ));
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
        return Measured {
            store,
            histories,
            complete: true,
        }
        .present(options, &args.output);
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
    Ok(Measured {
        store,
        histories,
        complete,
    })
}
