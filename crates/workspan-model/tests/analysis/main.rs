//! The analysis of studies whose right answer is known.

mod hardware;
mod metrics;
mod verdicts;

use workspan_model::analysis::{Options, SeriesAnalysis, analyze};
use workspan_model::finding::{Finding, FindingKind};
use workspan_model::machine::Machine;
use workspan_model::study::{Method, Point, Run, Series, Study};
use workspan_model::{Seconds, Workers};

/// A point with one run a round.
fn point(workers: u32, times: &[f64]) -> Point {
    let run = |(round, &time)| Run {
        round: Some(round),
        ..Run::timed(Seconds(time))
    };
    Point {
        runs: (0..).zip(times).map(run).collect(),
        ..Point::new(Workers::new(workers).unwrap(), None)
    }
}

/// A series of single runs.
fn series(times: impl IntoIterator<Item = (u32, f64)>) -> Series {
    series_of(
        times
            .into_iter()
            .map(|(workers, time)| point(workers, &[time])),
    )
}

fn series_of(points: impl IntoIterator<Item = Point>) -> Series {
    Series {
        points: points.into_iter().collect(),
        ..Series::default()
    }
}

fn amdahl(serial: f64, workers: u32) -> f64 {
    100.0 * (serial + (1.0 - serial) / f64::from(workers))
}

fn analyzed(series: Series) -> SeriesAnalysis {
    analyzed_with(series, Method::default())
}

fn analyzed_with(series: Series, method: Method) -> SeriesAnalysis {
    let study = Study {
        series: vec![series],
        method,
        ..Study::default()
    };
    analyze(&study, &Options::default())
        .unwrap()
        .series
        .remove(0)
}

fn on(machine: Machine) -> Method {
    Method {
        machine: Some(machine),
        confined: true,
        ..Method::default()
    }
}

fn cpus(cpus: u32) -> Machine {
    Machine {
        cpus,
        ..Machine::default()
    }
}

fn findings(analysis: &SeriesAnalysis) -> impl Iterator<Item = &Finding> {
    analysis
        .cautions
        .iter()
        .chain(analysis.curves.iter().flat_map(|curve| &curve.findings))
}

fn kinds(analysis: &SeriesAnalysis) -> Vec<FindingKind> {
    findings(analysis).map(|finding| finding.kind).collect()
}

fn finding(analysis: &SeriesAnalysis, kind: FindingKind) -> &Finding {
    findings(analysis)
        .find(|finding| finding.kind == kind)
        .unwrap_or_else(|| panic!("no {kind} in {:?}", kinds(analysis)))
}

fn recommended(analysis: &SeriesAnalysis) -> u32 {
    analysis
        .main_curve()
        .unwrap()
        .advice
        .unwrap()
        .recommended
        .get()
}

#[track_caller]
fn assert_close(actual: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let actual: Vec<f64> = actual.into_iter().collect();
    let close = actual.len() == expected.len()
        && actual
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(close, "{actual:?} is not {expected:?}");
}
