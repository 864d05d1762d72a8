//! The options of `workspan run`, and the plan that they ask for.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Context;
use workspan_formats::duration;
use workspan_formats::store::{Launcher, Pick, Plan, Repeats, TimeFrom, Word};
use workspan_launch::Sweep;
use workspan_launch::process::input;
use workspan_model::Seconds;
use workspan_model::study::Scaling;

use super::launcher::LauncherArgs;
use crate::options::{self, SizeList, WorkerList};
use crate::output::OutputArgs;
use crate::verdict::AnalysisArgs;

/// clap turns `{n}` in a help text into a line break. A style code that does nothing hides it.
const SIZE: &str = "{n\x1b[0m}";

#[derive(clap::Args)]
#[command(
    override_usage = "workspan run [OPTIONS] -- COMMAND...\n       workspan run --resume|--status|--collect|--cancel DIR",
    after_help = format!("Examples:
  workspan run -p 1,2,4 -- pigz -p {{p}} -k -f big.tar
  workspan run -n 1e6,4e6 -- ./solver {SIZE}
  workspan run --launcher mpi --time-from 'Loop time of (\\S+)' -- lmp -in in.melt")
)]
pub struct Args {
    #[command(flatten)]
    pub study: StudyArgs,
    #[command(flatten)]
    pub launcher: LauncherArgs,
    #[command(flatten)]
    pub saved: SavedArgs,
    #[command(flatten)]
    pub analysis: AnalysisArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(clap::Args)]
#[group(conflicts_with = "saved")]
pub struct StudyArgs {
    /// The command. {p} is the worker count; without it, the usual thread variables are set.
    /// {run} is a fresh folder. {{p}} is a literal {p}. Leading NAME=value words set variables
    #[arg(
        value_name = "COMMAND",
        trailing_var_arg = true,
        required_unless_present = "saved"
    )]
    command: Vec<OsString>,

    /// Worker counts, such as 1,2,4 or 1..8 or 1..64x2 [default: doublings up to the CPUs]
    #[arg(
        short = 'p',
        long,
        value_name = "COUNTS",
        allow_negative_numbers = true
    )]
    workers: Option<WorkerList>,

    #[arg(help = format!("Problem sizes, for {SIZE} in the command"))]
    #[arg(short = 'n', long, value_name = "SIZES", allow_negative_numbers = true)]
    size: Option<SizeList>,

    /// Grow the size with the workers, from -n at the fewest. n must be proportional to the work
    #[arg(long)]
    weak: bool,

    /// With --weak, n grows as p to this power [default: 1]
    #[arg(long, requires = "weak", value_parser = options::positive)]
    alpha: Option<f64>,

    /// A further parameter, {NAME}. Each value is a series of its own
    #[arg(short = 'L', long, num_args = 2, value_names = ["NAME", "VALUES"], allow_hyphen_values = true)]
    parameter_list: Vec<String>,

    /// The best serial program, for the absolute speedup
    #[arg(long, value_name = "COMMAND")]
    reference: Option<OsString>,

    /// Also time p independent one-worker copies, to show what the machine itself can give
    #[arg(long)]
    control: bool,

    /// The runs of each point [default: until the intervals are tight or the budget is spent]
    #[arg(short, long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,

    /// No round after the first starts if it would end later than this [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with = "runs")]
    budget: Option<Seconds>,

    /// The runs of each point that come first and are not timed
    #[arg(short, long, value_name = "COUNT", default_value_t = 0)]
    warmup: u32,

    /// A shell command to run first, and again whenever its placeholders change
    #[arg(long, value_name = "COMMAND")]
    setup: Option<OsString>,

    /// A shell command to run before each run
    #[arg(long, value_name = "COMMAND")]
    prepare: Option<OsString>,

    /// A shell command to run after the runs of each set-up
    #[arg(long, value_name = "COMMAND")]
    cleanup: Option<OsString>,

    /// Take the time from the first group of this pattern in the output, such as 'solve: (\S+)'
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    time_from: Option<String>,

    /// Which match of --time-from is the time, if there are several: first, last, sum or max
    #[arg(long, value_name = "WHICH", requires = "time_from")]
    pick: Option<Pick>,

    /// End a run, and all that it started, after this long
    #[arg(long, value_name = "TIME", value_parser = time)]
    timeout: Option<Seconds>,

    /// The file that each run reads as its standard input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// Run the command with sh, for pipes and redirections
    #[arg(long)]
    shell: bool,

    /// Let every run use all the CPUs, instead of p of them
    #[arg(long)]
    no_confine: bool,

    /// Show what would run, and run nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A saved study", group = clap::ArgGroup::new("saved"))]
#[group(skip)]
pub struct SavedArgs {
    /// Measure, or submit again, what it lacks
    #[arg(long, value_name = "DIR", group = "saved")]
    pub resume: Option<PathBuf>,

    /// Show how far it is, and the state of its jobs
    #[arg(long, value_name = "DIR", group = "saved")]
    pub status: Option<PathBuf>,

    /// Record how its jobs ended, and analyze what has finished
    #[arg(long, value_name = "DIR", group = "saved")]
    pub collect: Option<PathBuf>,

    /// Cancel its jobs, and no others
    #[arg(long, value_name = "DIR", group = "saved")]
    pub cancel: Option<PathBuf>,

    /// Measure these cases as one of the study's jobs
    #[arg(long, hide = true, value_delimiter = ',', requires = "resume")]
    pub job_cases: Vec<usize>,

    /// Do nothing if the study's first job failed
    #[arg(long, hide = true, requires = "job_cases")]
    pub unless_first_failed: bool,
}

impl StudyArgs {
    /// The plan, but for what a [`Sweep`] adds.
    pub fn draft(&self, launcher: Launcher) -> anyhow::Result<Plan> {
        let word = |text: &Option<OsString>| text.as_ref().map(Word::from);
        let input = match &self.input {
            Some(file) => Some(file.clone()),
            None => input::redirected_file()?,
        };
        let reference = word(&self.reference);
        let is_blank = |line: &OsString| line.as_bytes().trim_ascii().is_empty();
        anyhow::ensure!(
            !self.reference.as_ref().is_some_and(is_blank),
            "--reference is empty; give the serial program's command"
        );
        Ok(Plan {
            command: self.command.iter().map(Word::from).collect(),
            shell: self.shell,
            directory: Word::from(
                &std::env::current_dir().context("cannot find the current folder")?,
            ),
            input: input.as_ref().map(Word::from),
            reference,
            setup: word(&self.setup),
            prepare: word(&self.prepare),
            cleanup: word(&self.cleanup),
            time_from: self
                .time_from
                .as_ref()
                .map(|pattern| TimeFrom::new(pattern, self.pick))
                .transpose()?,
            timeout: self.timeout,
            warmup: self.warmup,
            repeats: match (self.runs, self.budget, &launcher) {
                (Some(runs), ..) => Repeats::Exactly(runs),
                (None, Some(budget), _) => Repeats::UntilTight { budget },
                // Every repeat on a cluster is paid for.
                (None, None, Launcher::Slurm(_)) => Repeats::Exactly(1),
                (None, None, _) => Repeats::default(),
            },
            scaling: if self.weak {
                Scaling::Weak {
                    alpha: self.alpha.unwrap_or(1.0),
                }
            } else {
                Scaling::Strong
            },
            launcher,
            ..Plan::default()
        })
    }

    pub fn sweep(&self, threads: Option<WorkerList>) -> Sweep {
        let (pairs, _) = self.parameter_list.as_chunks();
        let parameters = (pairs.iter()).map(|[name, list]| (name.clone(), values(list)));
        Sweep {
            workers: self.workers.clone().map(|list| list.0).unwrap_or_default(),
            threads: threads.map(|list| list.0).unwrap_or_default(),
            sizes: self.size.clone().map(|list| list.0).unwrap_or_default(),
            parameters: parameters.collect(),
            control: self.control,
            unconfined: self.no_confine,
        }
    }
}

/// The items of a list. `\,` is a comma within one.
fn values(list: &str) -> Vec<String> {
    // No argument can hold a NUL, so it can stand in for the comma.
    list.replace("\\,", "\0")
        .split(',')
        .map(|value| value.replace('\0', ","))
        .collect()
}

/// A length of time above zero.
pub fn time(text: &str) -> Result<Seconds, String> {
    let time = duration::parse(text).map_err(|error| error.to_string())?;
    if time.0 > 0.0 {
        Ok(time)
    } else {
        Err("give a time above zero, such as 90s".into())
    }
}
