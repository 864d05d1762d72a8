//! `workspan man`: manual pages, made from the same definitions as `--help`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::{Command, CommandFactory};
use clap_mangen::Man;

use crate::{Cli, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  workspan man run | man -l -
  workspan man --out ~/.local/share/man/man1")]
pub struct Args {
    /// The command whose page to print, such as `run` or `law amdahl` [default: workspan itself]
    #[arg(value_name = "COMMAND")]
    words: Vec<String>,

    /// Write every page to this folder
    #[arg(long, value_name = "DIR", conflicts_with = "words")]
    out: Option<PathBuf>,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    if let Some(folder) = &args.out {
        write_pages(&root, folder)?;
    } else {
        let command = args.words.iter().try_fold(&root, |command, word| {
            let unknown = || format!("there is no command `{word}`; `workspan --help` lists them");
            command.find_subcommand(word).with_context(unknown)
        })?;
        output::print(&page(command)?.1)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_pages(command: &Command, folder: &Path) -> anyhow::Result<()> {
    let (name, text) = page(command)?;
    output::write_file(&folder.join(name), text.as_bytes())?;
    command
        .get_subcommands()
        .try_for_each(|command| write_pages(command, folder))
}

/// The page's file name, and its text.
fn page(command: &Command) -> anyhow::Result<(String, String)> {
    let page = Man::new(command.clone()).source(concat!("workspan ", env!("CARGO_PKG_VERSION")));
    let mut text = Vec::new();
    page.render(&mut text)?;
    Ok((page.get_filename(), String::from_utf8(text)?))
}
