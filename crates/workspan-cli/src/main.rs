//! The `workspan` command: arguments and wiring, one module a command.

#![forbid(unsafe_code)]

mod commands;
mod options;
mod outlook;
mod output;
mod report_folder;
mod verdict;

use std::process::ExitCode;

use clap::Parser;

/// How a parallel program scales, why it stops and what to change.
#[derive(Parser)]
#[command(name = "workspan", version)]
#[command(
    after_help = "Start with `workspan demo`. The exit status is 0 for a result, 1 for a failure, and 2 for bad arguments or input."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Cli::parse().command.execute().unwrap_or_else(|error| {
        output::tell(&format!("error: {error:#}"));
        ExitCode::from(2)
    })
}
