//! The figures of each point, and the advice.

use workspan_model::analysis::{AnalysisError, Metrics};
use workspan_model::study::{Failure, FailureKind, Measure, Scaling, Summary};

use super::*;

fn each(analysis: &SeriesAnalysis, figure: impl Fn(&Metrics) -> Option<f64>) -> Vec<f64> {
    analysis.curves[0]
        .timed()
        .filter_map(|(_, metrics)| figure(metrics))
        .collect()
}

#[test]
fn every_metric_follows_its_definition() {
    let analysis = analyzed(series([(4, 4.0), (1, 12.0), (16, 4.0)]));
    assert_close(each(&analysis, |m| Some(m.speedup.value)), &[1.0, 3.0, 3.0]);
    assert_close(
        each(&analysis, |m| Some(m.efficiency.value)),
        &[1.0, 0.75, 0.1875],
    );
    assert_close(
        each(&analysis, |m| Some(m.doubling_efficiency?.value)),
        &[0.866, 0.5],
    );
    assert_close(
        each(&analysis, |m| Some(m.karp_flatt?.value)),
        &[0.1111, 0.2889],
    );
    assert_close(
        each(&analysis, |m| Some(m.cost?.value)),
        &[12.0, 16.0, 64.0],
    );
    assert_close(
        each(&analysis, |m| Some(m.throughput?.value)),
        &[0.0833, 0.25, 0.25],
    );
    assert_eq!(recommended(&analysis), 4);
}

#[test]
fn a_reference_gives_absolute_speedups_beside_the_relative_ones() {
    let reference = vec![point(1, &[8.0])];
    let analysis = analyzed(Series {
        reference,
        ..series([(1, 10.0), (2, 5.0), (4, 2.5)])
    });
    assert_close(
        each(&analysis, |m| Some(m.absolute_speedup?.value)),
        &[0.8, 1.6, 3.2],
    );
    assert_close(each(&analysis, |m| Some(m.speedup.value)), &[1.0, 2.0, 4.0]);
    assert_close([analysis.curves[0].work_overhead.unwrap().value], &[1.25]);
}

#[test]
fn the_baseline_need_not_be_one_worker() {
    let analysis = analyzed(series([(4, 32.5), (8, 21.25), (16, 15.625), (32, 12.8125)]));
    let curve = &analysis.curves[0];
    assert_close(
        [
            curve.serial_fraction.unwrap().value,
            curve.fit.unwrap().one_worker.value,
        ],
        &[0.1, 100.0],
    );
    assert_close(each(&analysis, |m| Some(m.karp_flatt?.value)), &[0.1; 4]);
    assert_close(
        each(&analysis, |m| Some(m.efficiency.value)),
        &[1.0, 0.7647, 0.52, 0.3171],
    );
    assert!(
        finding(&analysis, FindingKind::SerialFraction)
            .text
            .contains("Extrapolated to one worker")
    );
}

#[test]
fn weak_scaling_is_judged_by_the_work_done() {
    let times = [1, 2, 4, 16].map(|p| (p, 10.0 * f64::from(p) / (0.9 * f64::from(p) + 0.1)));
    let analysis = analyzed(Series {
        scaling: Scaling::Weak { alpha: 1.0 },
        ..series(times)
    });
    assert_close(
        each(&analysis, |m| Some(m.speedup.value)),
        &[1.0, 1.9, 3.7, 14.5],
    );
    assert_close([analysis.curves[0].serial_fraction.unwrap().value], &[0.1]);
    assert_eq!(
        (recommended(&analysis), kinds(&analysis)),
        (16, vec![FindingKind::SerialFraction])
    );
}

#[test]
fn a_rate_has_a_throughput_but_no_cost() {
    let measure = Measure::Rate {
        unit: "ns/day".into(),
    };
    let analysis = analyzed(Series {
        measure,
        ..series([(1, 1.0 / 10.0), (2, 1.0 / 18.0)])
    });
    assert_close(
        each(&analysis, |m| Some(m.throughput?.value)),
        &[10.0, 18.0],
    );
    assert_close(each(&analysis, |m| Some(m.cost?.value)), &[]);
}

#[test]
fn each_size_is_a_curve_and_the_largest_speaks_for_the_series() {
    let sized = |size, serial| {
        [1, 2, 4, 8].map(|p| Point {
            size: Some(size),
            ..point(p, &[size * amdahl(serial, p)])
        })
    };
    let analysis = analyzed(series_of([sized(200.0, 0.02), sized(100.0, 0.2)].concat()));
    assert_close(
        analysis
            .curves
            .iter()
            .map(|curve| curve.serial_fraction.unwrap().value),
        &[0.2, 0.02],
    );
    assert_eq!(recommended(&analysis), 8);
}

#[test]
fn no_interval_is_invented_for_a_summary_or_a_single_run() {
    let summary = Some(Summary {
        time: Seconds(5.0),
        runs: None,
        usage: None,
    });
    let analysis = analyzed(series_of([
        point(1, &[9.0, 10.0, 11.0]),
        Point {
            summary,
            ..point(2, &[])
        },
        point(4, &[3.0]),
    ]));
    let has_interval = analysis.curves[0]
        .timed()
        .map(|(_, m)| (m.time.interval.is_some(), m.speedup.interval.is_some()));
    assert_eq!(
        Vec::from_iter(has_interval),
        [(true, false), (false, false), (false, false)]
    );
    assert_eq!(
        Vec::from_iter(analysis.curves[0].points.iter().map(|point| point.runs)),
        [Some(3), None, Some(1)]
    );
}

#[test]
fn the_advice_looks_past_a_dip_but_not_past_the_fastest() {
    let recovers = analyzed(series([(1, 100.0), (2, 70.0), (4, 30.0), (8, 25.0)]));
    assert_eq!(recommended(&recovers), 4);
    assert!(!recovers.curves[0].advice.unwrap().at_least);

    let efficient_but_slower = analyzed(series([(1, 100.0), (2, 20.0), (4, 25.0)]));
    assert_eq!(recommended(&efficient_but_slower), 2);

    let still_scaling = analyzed(series([(1, 100.0), (2, 51.0), (4, 26.0)]));
    assert!(still_scaling.curves[0].advice.unwrap().at_least);
}

#[test]
fn a_time_that_is_not_positive_gets_no_number() {
    for time in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let study = Study {
            series: vec![series([(1, 1.0), (2, time)])],
            ..Study::default()
        };
        assert!(
            matches!(
                analyze(&study, &Options::default()),
                Err(AnalysisError::BadTime { .. })
            ),
            "{time}"
        );
    }
}

#[test]
fn runs_that_timed_out_rank_as_the_slowest() {
    let time = |timed_out| {
        let failure = Failure {
            kind: FailureKind::TimedOut,
            detail: String::new(),
            last_output: String::new(),
        };
        let point = Point {
            failures: vec![failure; timed_out],
            ..point(1, &[1.0, 2.0, 3.0])
        };
        each(&analyzed(series_of([point])), |metrics| {
            Some(metrics.time.value)
        })
        .pop()
    };
    assert_eq!(
        [0, 2, 3, 4].map(time),
        [Some(2.0), Some(3.0), Some(3.0), None]
    );
}
