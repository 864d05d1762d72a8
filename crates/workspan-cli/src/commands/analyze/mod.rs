//! `workspan analyze`: a saved study or profile, or timings from anywhere.

mod load;
mod share;

use std::path::PathBuf;
use std::process::ExitCode;

use workspan_formats::store::Store;
use workspan_formats::timings;

use super::profile::{self, WhatIfArgs};
use crate::output::{self, OutputArgs};
use crate::verdict::{self, AnalysisArgs};
pub use load::ImportArgs;
use share::ShareArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A saved or shared study; a profile; a table (CSV, Markdown, text, xlsx, ods); the output of hyperfine,
    /// Google Benchmark, Extra-P, Cilkscale or sacct; a folder of logs; or - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    import: ImportArgs,

    #[command(flatten)]
    analysis: AnalysisArgs,

    #[command(flatten)]
    what_if: WhatIfArgs,

    #[command(flatten)]
    share: ShareArgs,

    #[command(flatten)]
    output: OutputArgs,
}

pub fn execute(mut args: Args) -> anyhow::Result<ExitCode> {
    if args.files.is_empty() {
        let is_piped = !std::io::IsTerminal::is_terminal(&std::io::stdin());
        anyhow::ensure!(is_piped, "give a file to analyze, or pipe a table in");
        args.files.push("-".into());
    }
    let options = args.analysis.options();
    for path in args.files.iter().filter(|path| !Store::holds(path)) {
        if let Some(saved) = profile::open(path)? {
            anyhow::ensure!(
                args.files.len() == 1,
                "{} is a profile, which is analyzed alone; `workspan compare` takes two",
                path.display()
            );
            anyhow::ensure!(
                args.share.share.is_none() && !args.analysis.is_for_a_study(),
                "{} is a profile, and --share, --efficiency, --predict-size, --reach and --proposal are for a study",
                path.display()
            );
            let options = args.what_if.options(options.questions.workers);
            return profile::present(&saved, &options, &args.output);
        }
    }
    anyhow::ensure!(
        !args.what_if.is_given(),
        "--what-if is for a profile; for a study, use --predict or --reach"
    );
    let study = match args.import.load(&args.files) {
        Ok(study) => study,
        Err(error) => match error.downcast_ref() {
            Some(&timings::Error::WorkAndSpan { work, span }) if args.files.len() == 1 => {
                output::tell(&format!("{error:#}; these are its bounds, in seconds."));
                return super::law::work_span(work, span, &args.output);
            }
            _ => return Err(error),
        },
    };
    // What was measured of a saved or shared study is worth showing, however little it is.
    anyhow::ensure!(
        timings::has_two_counts(&study) || study.method.readings.is_empty(),
        "no series has two worker counts, so nothing can be said of scaling\nread {}",
        study.method.readings.join("\nread ")
    );
    args.share.study(&study)?;
    verdict::present(&study, &options, &args.output)
}
