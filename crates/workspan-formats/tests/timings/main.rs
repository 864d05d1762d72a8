//! Timings from tables, tools and logs: each form gives the clean result, or names its ambiguity.

mod forms;
mod limits;
mod misreads;
mod tables;
mod tools;
mod workbook;

use workspan_formats::timings::{self, Error, Options};
use workspan_model::study::{Measure, Point, Study};

fn read(text: &str) -> Result<Study, Error> {
    timings::read("t", text.as_bytes(), &Options::default())
}

/// A study in short: `name: workers@size=seconds+seconds`, with `~` before a summary, `!` for a
/// failure, `ref` for the reference, and rates and speedups as they were given.
fn outline(study: &Study) -> String {
    let series = study.series.iter().map(|series| {
        let point = |point: &Point, workers: String| {
            let shown = |time: f64| if series.measure == Measure::Time { time } else { time.recip() } as f32;
            let runs = point.runs.iter().map(|run| shown(run.time.0).to_string());
            let summary = point.summary.map(|summary| format!("~{}", shown(summary.time.0)));
            let values: Vec<String> = runs.chain(summary).chain(point.failures.iter().map(|_| "!".into())).collect();
            let size = point.size.map_or_else(String::new, |size| format!("@{size}"));
            format!("{workers}{size}={}", values.join("+"))
        };
        let points = series.points.iter().map(|each| point(each, each.workers.to_string()));
        let points: Vec<String> = points.chain(series.reference.iter().map(|each| point(each, "ref".into()))).collect();
        let name = if series.name.is_empty() { String::new() } else { format!("{}: ", series.name) };
        let kind = match series.measure {
            Measure::Time => "",
            Measure::Rate { .. } => "rate ",
            Measure::Speedup => "speedup ",
        };
        format!("{name}{kind}{}", points.join(" "))
    });
    series.collect::<Vec<_>>().join(" | ")
}

/// Asserts the outline of each text, and reports all that differ.
#[track_caller]
fn assert_outlines(cases: &[(&str, &str)]) {
    assert_each(cases, |text, expected| match read(text) {
        Ok(study) => (outline(&study) != expected).then(|| outline(&study)),
        Err(error) => Some(error.to_string()),
    });
}

/// Asserts a part of the message that each text is refused with.
#[track_caller]
fn assert_refusals(cases: &[(&str, &str)]) {
    assert_each(cases, |text, expected| match read(text) {
        Ok(study) => Some(outline(&study)),
        Err(error) => (!error.to_string().contains(expected)).then(|| error.to_string()),
    });
}

#[track_caller]
fn assert_each(cases: &[(&str, &str)], mismatch: impl Fn(&str, &str) -> Option<String>) {
    let report = |&(text, expected): &(&str, &str)| {
        mismatch(text, expected)
            .map(|actual| format!("{text:.200?}\n  expected {expected}\n  actual   {actual}\n"))
    };
    let failures: String = cases.iter().filter_map(report).collect();
    assert!(failures.is_empty(), "\n{failures}");
}
