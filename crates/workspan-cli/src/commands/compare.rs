//! `workspan compare`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use anyhow::{bail, ensure};
use workspan_formats::store::shared;
use workspan_model::compare::{self, Limits, Request};
use workspan_report::compare::{document, json};

use super::analyze::ImportArgs;
use super::{graph, profile};
use crate::options::{self, WorkerList};
use crate::output::{self, OutputArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The baseline: a saved or shared study, a file of timings, a profile, a task graph, or WORK,SPAN
    a: PathBuf,

    /// What is judged against it, of the same kind
    b: PathBuf,

    /// Compare only at these worker counts. Profiles have the doublings too
    #[arg(short = 'p', long, value_name = "COUNTS")]
    workers: Option<WorkerList>,

    /// Worker counts to forecast
    #[arg(long, value_name = "COUNTS")]
    predict: Option<WorkerList>,

    /// Exit 1 if B takes this much longer than A at any count, beyond the noise: 5%
    #[arg(long, value_name = "FRACTION", value_parser = slowdown)]
    max_slowdown: Option<f64>,

    /// Exit 1 if B's efficiency is this much below A's at any count, beyond the noise: 5%
    #[arg(long, value_name = "FRACTION", value_parser = options::fraction)]
    max_efficiency_drop: Option<f64>,

    #[command(flatten)]
    import: ImportArgs,

    #[command(flatten)]
    output: OutputArgs,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let request = args.request();
    let names = [&args.a, &args.b].map(|path| path.display().to_string());
    let refuse_limits = || {
        ensure!(
            request.limits == Limits::default(),
            "a limit needs two studies, as only their runs show the noise"
        );
        Ok(())
    };
    match (profile::open(&args.a)?, profile::open(&args.b)?) {
        (None, None) => {}
        (Some(a), Some(b)) => {
            refuse_limits()?;
            let options = profile::WhatIfArgs::default().options(request.counts());
            return profile::compare([&a, &b], [&names[0], &names[1]], &options, &args.output);
        }
        (a, _) => bail!(
            "only {} is a profile; compare two profiles, or two studies",
            names[usize::from(a.is_none())]
        ),
    }
    if graph::is_comparable(&args.a) || graph::is_comparable(&args.b) {
        refuse_limits()?;
        return graph::compare(&args.a, &args.b, &request.counts(), &args.output);
    }
    let [a, b] = [&args.a, &args.b].map(|path| args.import.load(slice::from_ref(path)));
    let (a, b) = (a?, b?);
    ensure!(
        !(shared::lacks_names(&a) || shared::lacks_names(&b)),
        "series are paired by name, and a study of several was shared without its names; share it again with --share-names"
    );
    let comparison = compare::compare(&a, &b, &request)?;
    args.output.deliver_with(
        || document(&comparison, &names),
        || json(&comparison, &names),
    )?;
    if comparison.check.is_some_and(|check| !check.passed()) {
        output::tell("error: B is past the limit");
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// A fraction, or any percentage: unlike an efficiency, a time can change by over 100%.
fn slowdown(text: &str) -> Result<f64, String> {
    match text.strip_suffix('%').map(options::positive) {
        Some(Ok(percent)) => Ok(percent / 100.0),
        _ => options::fraction(text),
    }
}

impl Args {
    fn request(&self) -> Request {
        let counts =
            |list: &Option<WorkerList>| list.clone().map(|list| list.0).unwrap_or_default();
        Request {
            only: counts(&self.workers),
            predict: counts(&self.predict),
            limits: Limits {
                slowdown: self.max_slowdown,
                efficiency_drop: self.max_efficiency_drop,
            },
        }
    }
}
