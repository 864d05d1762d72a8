//! `workspan demo`: measure, profile and forecast a built-in workload.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Context;
use serde::Serialize;
use workspan_formats::store::{Plan, Repeats, Word};
use workspan_launch::{Invocation, Site, Sweep};
use workspan_model::{Seconds, analysis};
use workspan_report::document::{Block, Section};

use super::{profile, run};
use crate::output::OutputArgs;

const WORKLOAD: [&str; 2] = ["kernel", "md"];
const TITLE: &str = "workspan kernel md";
/// With the profile's runs, this keeps the whole demo well under 20 seconds.
const BUDGET: Seconds = Seconds(6.0);
const PROFILE_ROUNDS: u32 = 3;

const INTRODUCTION: &str = "The workload is molecular dynamics: 32,000 Lennard-Jones atoms for 100 steps. It is timed \
    on the cores at hand, as `workspan run` does for any command, and then profiled, as `workspan profile` does, to \
    forecast the cores that are not.";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs,
}

/// A study's keys, and beside them the profile's.
#[derive(Serialize)]
struct Json<S, P> {
    #[serde(flatten)]
    study: S,
    profile: P,
}

pub fn execute(Args { mut output }: Args) -> anyhow::Result<ExitCode> {
    let program = std::env::current_exe().context("cannot find the workspan binary")?;
    let command = Vec::from_iter(
        [program.into()]
            .into_iter()
            .chain(WORKLOAD.map(OsString::from)),
    );
    let draft = Plan {
        name: Some(TITLE.into()),
        command: command
            .iter()
            .map(|word| Word::from(word.as_os_str()))
            .collect(),
        directory: Word::from(std::env::current_dir()?.as_path()),
        repeats: Repeats::UntilTight { budget: BUDGET },
        ..Plan::default()
    };
    let mut plan = Sweep::default().plan(draft, &Site::local())?;
    for case in &mut plan.cases {
        case.series = "md".into();
    }
    let folder = output.out.map_or_else(|| run::folder::claim("demo"), Ok)?;
    output.out = Some(folder.clone());
    let options = analysis::Options::default();

    let measured = run::measure_new(&plan, &output)?;
    if !measured.complete {
        return measured.present(&options, &output);
    }
    let profiling = workspan_profile::Plan::new(Invocation::new(command), PROFILE_ROUNDS, None);
    let Some(recorded) = profile::record(&profiling, &folder)? else {
        return measured
            .present(&options, &output)
            .map(|_| ExitCode::FAILURE);
    };

    let study = analysis::analyze(&measured.study(), &options)?;
    let profile = workspan_model::profile::analyze(&recorded, &Default::default())?;
    let mut document = workspan_report::study::document(&study);
    document
        .verdicts
        .insert(0, Section::new("").with(Block::Note(INTRODUCTION.into())));
    document.append(workspan_report::profile::document(&profile));
    let json = Json {
        study: workspan_report::study::json(&study),
        profile: workspan_report::profile::json(&profile),
    };
    output.deliver(document, &json)?;
    Ok(ExitCode::SUCCESS)
}
