//! A profile's analysis as a document, as JSON and in other tools' formats.

pub mod comparison;
mod exports;
mod figures;
mod json;
mod tables;

use workspan_model::analysis::DEFAULT_EFFICIENCY;
use workspan_model::profile::{Analysis, Method};
use workspan_model::{Seconds, WorkerUnit, Workers, text};

use crate::document::{Block, Document, Medium, Section};

pub use json::json;

/// How many sites a terminal lists.
const SITES_ON_TERMINAL: usize = 8;

/// What every forecast from a profile must say.
const BLIND_SPOTS: &str = "The forecast simulates work stealing on the recorded graph. It does not \
    see memory bandwidth, false sharing or locks, which can only make real runs slower.";

/// The same for OpenMP.
const BLIND_SPOTS_OF_TEAMS: &str = "Each forecast is from a run with that many threads, timed as if \
    each had a CPU. It does not see memory bandwidth, false sharing or the cost of passing a lock \
    between CPUs.";

fn blind_spots(analysis: &Analysis) -> &'static str {
    match analysis.has_teams {
        true => BLIND_SPOTS_OF_TEAMS,
        false => BLIND_SPOTS,
    }
}

/// The report on one profile.
pub fn document(analysis: &Analysis) -> Document {
    let mut document = Document::new("Work-span profile", &analysis.command);
    document.verdicts = vec![
        Section::new("Parallelism")
            .with(Block::Headline(headline(analysis)))
            .with(outlook(analysis))
            .with_all(analysis.findings.iter().cloned()),
    ];
    let blind_spots = blind_spots(analysis);
    let forecast = |medium, rows| {
        (Section::new("Forecast from the profile").only_on(medium))
            .with(tables::forecast(analysis, rows))
    };
    let sites = || Section::new("Where the span goes");
    document.sections = vec![
        Section::new("Work and span").with(tables::totals(analysis)),
        forecast(Medium::Terminal, tables::telling_rows(analysis)),
        forecast(Medium::Page, usize::MAX),
        Section::new("")
            .with(figures::speedup(analysis))
            .with(Block::Note(blind_spots.into())),
        (sites().only_on(Medium::Terminal)).with(tables::sites(analysis, SITES_ON_TERMINAL)),
        (sites().only_on(Medium::Page))
            .with(figures::parallelism_over_time(analysis))
            .with(figures::flame_graph(analysis))
            .with(tables::sites_in_full(analysis))
            .with(Block::Note(tables::SITES_NOTE.into())),
        imbalance(analysis, SITES_ON_TERMINAL).only_on(Medium::Terminal),
        imbalance(analysis, usize::MAX).only_on(Medium::Page),
        what_if(analysis),
        (Section::new("How it was profiled").only_on(Medium::Page)).with(method(analysis)),
    ];
    document.attachments = exports::files(analysis);
    document
}

fn headline(analysis: &Analysis) -> String {
    let totals = analysis.totals;
    let (work, span) = (totals.work, totals.span);
    let parallelism = text::number(totals.parallelism());
    if analysis.knows_only_one_worker() {
        return format!("{work} of work. The parallelism is unknown.");
    }
    if analysis.is_below_noise_floor() && totals.parallelism() > 1.01 {
        return format!(
            "Parallelism at least {parallelism}: {work} of work, and a span below the noise floor."
        );
    }
    format!("Parallelism {parallelism}: {work} of work over a span of {span}.")
}

fn outlook(analysis: &Analysis) -> String {
    let count = |workers| WorkerUnit::Workers.count(workers);
    let at = (analysis.forecast_at(analysis.what_if.workers)).expect("always forecast");
    let forecast = format!(
        "{} on {}, {} as fast as on one",
        at.time,
        count(at.workers),
        text::factor(at.speedup)
    );
    match analysis.shortfall() {
        _ if analysis.knows_only_one_worker() => {
            "The program divides its work by the worker count, and only 1 was recorded.".into()
        }
        Some(real) => format!(
            "Real runs fall short of the graph, with a speedup of {} on {}. So the forecast is only \
             the most to hope for: {forecast}.",
            text::factor(analysis.real_speedup(real)),
            count(real.workers)
        ),
        None if let Some(real) = analysis.surplus() => format!(
            "Real runs beat the recorded graph, with a speedup of {} on {}. So the forecast is too \
             slow: {forecast}.",
            text::factor(analysis.real_speedup(real)),
            count(real.workers)
        ),
        None => format!("The forecast is {forecast}. {}", efficient_range(analysis)),
    }
}

/// Nothing is claimed for the counts between two forecasts, or beyond the last.
fn efficient_range(analysis: &Analysis) -> String {
    let (last, level) = (
        analysis.recommended_workers,
        text::percent(DEFAULT_EFFICIENCY),
    );
    let mut counts = analysis.forecast.iter().map(|at| at.workers);
    let count = |workers| WorkerUnit::Workers.count(workers);
    match counts.find(|&workers| workers > last) {
        None => format!("It keeps {level} efficiency on every count that is forecast."),
        Some(next) if next > last.doubled() => {
            format!(
                "Its efficiency falls below {level} between {last} and {}.",
                count(next)
            )
        }
        Some(next) if last == Workers::ONE => {
            format!(
                "Its efficiency is below {level} already on {}.",
                count(next)
            )
        }
        Some(_) => format!("It keeps {level} efficiency up to {}.", count(last)),
    }
}

fn imbalance(analysis: &Analysis, most: usize) -> Section {
    let threads = WorkerUnit::Threads.count(analysis.what_if.workers);
    Section::new(format!("Imbalance on {threads}")).with_all(tables::imbalance(analysis, most))
}

fn what_if(analysis: &Analysis) -> Section {
    let heading = format!(
        "What if it were {}× as parallel, on {}",
        text::exact(analysis.what_if.factor),
        WorkerUnit::Workers.count(analysis.what_if.workers)
    );
    Section::new(heading).with_all(tables::what_if(analysis))
}

fn method(analysis: &Analysis) -> Block {
    let Method { costs, runs, .. } = analysis.method;
    let method = &analysis.method;
    let recorded = match (runs, method.merged) {
        (1, _) => "1".into(),
        (_, true) => format!("{runs}; each strand has its least time"),
        (_, false) => format!("{runs}; the one with the shortest span is shown"),
    };
    let scale = method.scale.map(|scale| {
        let scale = text::factor(scale);
        format!("by {scale}, to the median of the real runs on one worker")
    });
    let [join, spawn, steal] = [costs.join, costs.spawn, costs.steal].map(Seconds);
    let facts = [
        ("Cores available", method.cpus.to_string()),
        ("Recorded runs", recorded),
        ("Strands", text::exact(method.strands)),
        (
            "Probe cost",
            format!("{} a strand, subtracted", method.probe),
        ),
        (
            "Scaled",
            scale.unwrap_or("no: there was no real run on one worker".into()),
        ),
        ("Noise floor", analysis.noise_floor.to_string()),
        (
            "Scheduler",
            format!("{join} a join, {spawn} a spawn, {steal} a steal"),
        ),
    ];
    let facts = facts.map(|(label, value)| (label.into(), value));
    Block::Facts(method.facts.iter().cloned().chain(facts).collect())
}
