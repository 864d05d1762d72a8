//! `cargo workspan`: the same cargo command, with rayon on workspan's scheduler.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitCode;

use clap::Parser;
use workspan_profile::cargo::{Arguments, Swapped};

/// The same cargo command, with rayon on workspan's scheduler.
///
/// Your manifest, lock file and usual build products are not changed. The products of this build go
/// to the folder `workspan` in the target folder.
#[derive(Parser)]
#[command(name = "cargo-workspan", bin_name = "cargo workspan", version)]
#[command(arg_required_else_help = true)]
struct Cli {
    #[arg(value_parser = ["build", "run", "test", "bench"])]
    subcommand: String,

    /// Its options and arguments, as for cargo
    arguments: Vec<OsString>,
}

fn main() -> ExitCode {
    // Cargo passes on the word by which it was asked for this program.
    let words = std::env::args_os().skip(1);
    let mut words = Vec::from_iter(words.skip_while(|word| word == "workspan"));
    words.insert(0, std::env::var_os("CARGO").unwrap_or("cargo".into()));
    let Some(arguments) = Arguments::parse(&words) else {
        Cli::parse_from(words.iter().take(2));
        eprintln!("error: the variable CARGO does not name cargo");
        return ExitCode::from(2);
    };
    match Swapped::new(arguments).and_then(|swapped| swapped.run()) {
        // As a shell reports it.
        Ok(status) => (status.code().or(status.signal().map(|it| 128 + it)))
            .map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
