//! The commands. Each builds an input, calls the model once and hands the result to the report.

pub mod analyze;
mod compare;
mod completions;
mod demo;
pub mod graph;
mod kernel;
mod law;
mod man;
pub mod profile;
mod run;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// See the whole job on a built-in workload, in about ten seconds
    Demo(Box<demo::Args>),
    /// Measure how a command scales, then analyze it
    Run(Box<run::Args>),
    /// Analyze a saved study or profile, or timings from anywhere
    Analyze(Box<analyze::Args>),
    /// Set two studies, profiles or graphs side by side: who wins where
    Compare(Box<compare::Args>),
    /// Work, span and the critical path of a program, and how far it can scale
    Profile(Box<profile::Args>),
    /// Work, span, the critical path and schedules of a task graph
    Graph(Box<graph::Args>),
    /// Calculate with the laws of parallel performance
    Law(Box<law::Args>),
    /// Run a built-in workload
    Kernel(Box<kernel::Args>),
    /// Print the script that completes these commands in a shell
    Completions(completions::Args),
    /// Print a manual page, or write them all
    Man(man::Args),
}

impl Command {
    /// An error is bad arguments or input. Any other failure is reported and returned as a status.
    pub fn execute(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Demo(args) => demo::execute(*args),
            Self::Run(args) => run::execute(*args),
            Self::Analyze(args) => analyze::execute(*args),
            Self::Compare(args) => compare::execute(*args),
            Self::Profile(args) => profile::execute(*args),
            Self::Graph(args) => graph::execute(*args),
            Self::Law(args) => law::execute(*args),
            Self::Kernel(args) => kernel::execute(*args),
            Self::Completions(args) => completions::execute(args),
            Self::Man(args) => man::execute(args),
        }
    }
}
