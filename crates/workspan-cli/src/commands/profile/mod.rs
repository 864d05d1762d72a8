//! `workspan profile`: record a program's work and span, and forecast from them.

mod saved;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use workspan_dag::folded::Profile;
use workspan_launch::Invocation;
use workspan_launch::process::{self, input, signals};
use workspan_model::profile::{self as model, Options, WhatIf};
use workspan_model::{Seconds, Workers, text};
use workspan_profile::{Error, Plan};
use workspan_report::profile as report;

use super::run::{args, folder};
use crate::options::{self, WorkerList};
use crate::output::{self, OutputArgs};
pub use saved::open;

const COUNT_VARIABLES: [&str; 3] = ["OMP_NUM_THREADS", "RAYON_NUM_THREADS", "WORKSPAN_WORKERS"];

#[derive(clap::Args)]
pub struct Args {
    /// A program that uses the `workspan` crate or OpenMP, or a command that starts one, with its
    /// arguments. For rayon, a `cargo run` command
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,

    /// The runs to record, and to time at each worker count. With 1, the command runs just once
    #[arg(short, long, value_name = "COUNT", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    runs: u32,

    /// Worker counts to time real runs at, beside 1 [default: the physical cores]
    #[arg(short = 'p', long, value_name = "LIST")]
    workers: Option<WorkerList>,

    /// A shell command to run to its end before each run
    #[arg(long, value_name = "COMMAND")]
    prepare: Option<OsString>,

    /// End a run, and all that it started, after this long
    #[arg(long, value_name = "TIME", value_parser = args::time)]
    timeout: Option<Seconds>,

    /// The file that each run reads as its standard input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// Worker counts to forecast, beside the doublings up to 4,096. For rayon and OpenMP, the counts
    /// to record, in place of the doublings up to 64
    #[arg(long, value_name = "COUNTS")]
    predict: Option<WorkerList>,

    /// The command uses OpenMP, in code that it loads or starts as it runs
    #[arg(long)]
    openmp: bool,

    #[command(flatten)]
    what_if: WhatIfArgs,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "What if (for a profile)")]
pub struct WhatIfArgs {
    /// Rank the sites by the gain if each were this many times as parallel [default: 4]
    #[arg(long, value_name = "FACTOR", value_parser = factor)]
    what_if: Option<f64>,

    /// The worker count for that [default: the largest of --predict, or 512]. For rayon and
    /// OpenMP, it is always the largest that was recorded
    #[arg(long, value_name = "COUNT", value_parser = options::worker_count)]
    what_if_workers: Option<Workers>,
}

impl WhatIfArgs {
    pub fn is_given(&self) -> bool {
        self.what_if.is_some() || self.what_if_workers.is_some()
    }

    pub fn options(&self, predict: Vec<Workers>) -> Options {
        let usual = Options::default().what_if;
        let workers = self.what_if_workers.or(predict.iter().max().copied());
        let what_if = WhatIf {
            factor: self.what_if.unwrap_or(usual.factor),
            workers: workers.unwrap_or(usual.workers),
        };
        Options { predict, what_if }
    }
}

fn factor(text: &str) -> Result<f64, String> {
    let factor = options::positive(text.trim_end_matches(['x', '×']));
    (factor.ok().filter(|&factor| factor > 1.0)).ok_or("give a factor above 1, such as 4".into())
}

pub fn execute(mut args: Args) -> anyhow::Result<ExitCode> {
    let invocation = Invocation {
        input: match args.input {
            Some(file) => input::check(&file, args.prepare.is_some()).map(|()| Some(file))?,
            None => input::redirected_file()?,
        },
        timeout: args.timeout,
        ..Invocation::typed(args.command)
    };
    if let Some(name) = COUNT_VARIABLES
        .iter()
        .find(|name| invocation.variable(name).is_some())
    {
        anyhow::bail!("a profile sets {name} itself; choose the counts with -p and --predict");
    }
    let program = process::locate(&invocation)?;
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let predict = args.predict.map(|list| list.0).unwrap_or_default();
    let mut plan = Plan::new(invocation, args.runs, args.workers.map(|list| list.0));
    plan.prepare = (args.prepare).map(|line| Invocation::new(["sh".into(), "-c".into(), line]));
    plan.examine(&predict, args.openmp)?;
    let is_named = args.output.out.is_some();
    let folder = args.output.out.map_or_else(|| folder::claim(&name), Ok)?;
    args.output.out = Some(folder.clone());
    let recorded = record(&plan, &folder);
    if !is_named {
        folder::release_if_empty(&folder);
    }
    let Some(profile) = recorded? else {
        return Ok(ExitCode::FAILURE);
    };
    present(&profile, &args.what_if.options(predict), &args.output)
}

/// Makes the runs of `plan` and saves the profile in `folder`. A run that fails is reported here,
/// and gives `None`.
pub fn record(plan: &Plan, folder: &Path) -> anyhow::Result<Option<Profile>> {
    let mut file = saved::Saved::new(folder)?;
    output::tell(&announcement(plan));
    signals::catch();
    let mut outcome = plan.profile(|so_far| file.keep(so_far));
    if let Err(Error::Divides) = outcome {
        let plan = plan.divided();
        output::tell("The program divides its work by the number of workers. Starting again.");
        output::tell(&announcement(&plan));
        outcome = plan.profile(|so_far| file.keep(so_far));
    }
    signals::release();
    match outcome {
        Ok(profile) => {
            file.keep(&profile);
            file.finish().map(Some)
        }
        Err(error @ (Error::Launch(_) | Error::NotLinked | Error::NoOpenMp | Error::OpenMp(_))) => {
            Err(error.into())
        }
        Err(error) => {
            output::tell(&format!("error: {error}"));
            if let Some(path) = file.path() {
                let path = path.display();
                output::tell(&format!(
                    "The earlier runs are kept: workspan analyze {path}"
                ));
            }
            Ok(None)
        }
    }
}

fn announcement(plan: &Plan) -> String {
    if plan.runs() == 1 {
        return "The command will run once.\n".into();
    }
    let rounds = plan.rounds;
    let on = |counts: &[Workers]| match counts {
        [_] => "1 worker".into(),
        _ => format!("each of {} workers", text::list(counts)),
    };
    let recorded = plan.splits().map(|threads| format!(" on {}", on(threads)));
    let timed = match &plan.workers[..] {
        [] => String::new(),
        counts => format!(", and {rounds} timed on {}", on(counts)),
    };
    let without = match (&recorded, rounds) {
        (Some(_), _) => " without -p or --predict",
        (None, 1) => " without -p",
        (None, _) => "",
    };
    format!(
        "The command will run {} times: {rounds} recorded{}{timed}. \
         For a single run, use --runs 1{without}.\n",
        plan.runs(),
        recorded.unwrap_or_default(),
    )
}

/// Analyzes a profile and shows the result.
pub fn present(
    profile: &Profile,
    options: &Options,
    output: &OutputArgs,
) -> anyhow::Result<ExitCode> {
    let analysis = model::analyze(profile, options)?;
    output.deliver_with(|| report::document(&analysis), || report::json(&analysis))?;
    Ok(ExitCode::SUCCESS)
}

/// Sets two named profiles side by side.
pub fn compare(
    profiles: [&Profile; 2],
    names: [&str; 2],
    options: &Options,
    output: &OutputArgs,
) -> anyhow::Result<ExitCode> {
    let comparison = model::compare(profiles, options).context("cannot compare the profiles")?;
    anyhow::ensure!(
        !comparison.sides[0].knows_only_one_worker(),
        "the profiles have no recorded count above 1 in common; make both with the same --predict"
    );
    output.deliver_with(
        || report::comparison::document(&comparison, names),
        || report::comparison::json(&comparison, names),
    )?;
    Ok(ExitCode::SUCCESS)
}
