//! `workspan kernel`: the built-in workloads.

mod md;
mod sums;
mod textbook;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::ensure;
use workspan::Pool;
use workspan_model::{Seconds, Workers, text};
use workspan_report::kernel::Outcome;

use crate::options::worker_count;
use crate::output::{OutputArgs, tell};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    kernel: Kernel,
}

#[derive(clap::Subcommand)]
enum Kernel {
    /// Molecular dynamics of Lennard-Jones atoms
    Md(Workload<md::Args>),
    /// The sum of an array
    Reduce(Workload<sums::Args<sums::Reduction>>),
    /// The running totals of an array
    Scan(Workload<sums::Args<sums::Scan>>),
    /// Shortest paths between all pairs of vertices
    Floyd(Workload<textbook::Floyd>),
    /// Jacobi's finite differences on a square grid
    Stencil(Workload<textbook::Stencil>),
    /// Fibonacci numbers, with a fork at every call
    Fib(Workload<textbook::Fib>),
}

/// A kernel's own options, and those that all kernels have.
#[derive(clap::Args)]
struct Workload<Own: clap::Args> {
    /// How many workers [default: WORKSPAN_WORKERS, or one for each CPU]
    #[arg(short = 'p', long, value_parser = worker_count)]
    workers: Option<Workers>,

    #[command(flatten)]
    own: Own,

    #[command(flatten)]
    output: OutputArgs,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    match args.kernel {
        Kernel::Md(workload) => workload.execute(md::run),
        Kernel::Reduce(workload) => workload.execute(sums::reduce),
        Kernel::Scan(workload) => workload.execute(sums::scan),
        Kernel::Floyd(workload) => workload.execute(textbook::floyd),
        Kernel::Stencil(workload) => workload.execute(textbook::stencil),
        Kernel::Fib(workload) => workload.execute(textbook::fib),
    }
}

impl<Own: clap::Args + Sync> Workload<Own> {
    fn execute(self, run: fn(&Own) -> anyhow::Result<Outcome>) -> anyhow::Result<ExitCode> {
        let job = || run(&self.own).map(|outcome| (outcome, workspan::workers()));
        let result = match self.workers {
            Some(workers) => Pool::new(workers.get() as usize)?.install(job),
            None => job(),
        };
        let (outcome, workers) = match result {
            Err(error) if md::blew_up(&error) => {
                tell(&format!("error: {error:#}"));
                return Ok(ExitCode::FAILURE);
            }
            result => result?,
        };
        self.output
            .deliver(outcome.document(workers), &outcome.json(workers))?;
        if outcome.correct {
            return Ok(ExitCode::SUCCESS);
        }
        tell(&format!("error: the answer is wrong: {}", outcome.check));
        Ok(ExitCode::FAILURE)
    }
}

/// A whole number, which may be written as `1e6`, as `run` passes its sizes.
fn whole(text: &str) -> Result<u64, String> {
    match text.trim().parse::<f64>() {
        Ok(value) if value.fract() == 0.0 && (0.0..=1e15).contains(&value) => Ok(value as u64),
        _ => Err("give one whole number up to 1e15, such as 4000 or 1e6".into()),
    }
}

/// A [`whole`] number that is not zero.
fn count(text: &str) -> Result<usize, String> {
    match whole(text)? {
        0 => Err("give a number above 0".into()),
        count => usize::try_from(count).map_err(|error| error.to_string()),
    }
}

/// Refuses a size that the system has no memory for, before any time is spent on it.
fn check_memory(bytes: f64) -> anyhow::Result<()> {
    let mut trial = Vec::<u8>::new();
    ensure!(
        std::hint::black_box(&mut trial)
            .try_reserve_exact(bytes as usize)
            .is_ok(),
        "that size needs about {} GB of memory, more than there is; give a smaller --size",
        text::number(bytes / 1e9)
    );
    Ok(())
}

/// The result of `job`, and how long it took. A profile shows it as the region `name`.
#[track_caller]
fn timed<T>(name: &'static str, job: impl FnOnce() -> T) -> (T, Seconds) {
    let start = Instant::now();
    let result = std::hint::black_box(workspan::region(name, job));
    (result, start.elapsed().into())
}
