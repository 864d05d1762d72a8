//! `workspan completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  workspan completions bash > ~/.local/share/bash-completion/completions/workspan
  workspan completions fish > ~/.config/fish/completions/workspan.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn execute(Args { shell }: Args) -> anyhow::Result<ExitCode> {
    // The generator panics if a write fails, so it is kept away from standard output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "workspan", &mut script);
    output::print(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
