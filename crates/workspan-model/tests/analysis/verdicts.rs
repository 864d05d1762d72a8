//! Findings appear where they are true, and noise alone does not bring them out.

use FindingKind::*;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use workspan_model::study::{Failure, FailureKind};

use super::*;

fn from_speedups(speedups: [f64; 7]) -> SeriesAnalysis {
    analyzed(series(
        (1..).zip([1.0].into_iter().chain(speedups).map(f64::recip)),
    ))
}

/// The share of 400 seeded studies, with times off by up to `noise`, that have a finding.
fn share_with(
    kind: FindingKind,
    counts: &[u32],
    runs: usize,
    noise: f64,
    time: impl Fn(u32) -> f64,
) -> f64 {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let studies = (0..400).filter(|_| {
        let mut jitter = || {
            1.0 + random.random_range(-noise / 2.0..noise / 2.0)
                + random.random_range(-noise / 2.0..noise / 2.0)
        };
        let points = counts
            .iter()
            .map(|&p| point(p, &Vec::from_iter((0..runs).map(|_| time(p) * jitter()))));
        kinds(&analyzed(series_of(points))).contains(&kind)
    });
    studies.count() as f64 / 400.0
}

#[test]
fn karp_and_flatts_two_examples_get_their_verdicts() {
    assert_eq!(
        kinds(&from_speedups([1.8, 2.5, 3.1, 3.6, 4.0, 4.4, 4.7])),
        [SerialFraction]
    );
    let rising = from_speedups([1.9, 2.6, 3.2, 3.7, 4.1, 4.5, 4.7]);
    assert_eq!(kinds(&rising), [Overhead]);
    assert!(
        finding(&rising, Overhead)
            .text
            .contains("from 5.3% on 2 workers to 10% on 8")
    );
}

#[test]
fn each_shape_gets_its_own_verdict() {
    let verdict = |time: fn(f64) -> f64| {
        kinds(&analyzed(series(
            [1, 2, 4, 8, 16].map(|p| (p, time(f64::from(p)))),
        )))
    };
    assert_eq!(verdict(|p| 100.0 / p), [ScalesWell]);
    assert_eq!(verdict(|p| 1.0 + 99.0 / p), [SerialFraction]);
    assert_eq!(verdict(|p| 60.0 + 40.0 / p), [SerialFraction]);
    assert_eq!(verdict(|p| 100.0 / p + 0.25 * (p - 1.0)), [Overhead]);
    assert_eq!(verdict(|p| 100.0 / p + 0.1 * (p - 1.0)), [Overhead]);
    assert_eq!(verdict(|p| (100.0 / p).max(25.0)), [Overhead]);
    assert_eq!(
        verdict(|p| 100.0 / p + 5.0 * (p - 1.0)),
        [Overhead, Slowdown]
    );
    assert_eq!(verdict(|p| 100.0 / p.powf(1.2)), [Superlinear]);
    assert_eq!(
        verdict(|p| if p > 1.0 { 130.0 / p } else { 100.0 }),
        [ScalesWell]
    );
    assert_eq!(verdict(|p| 100.0 / p.powf(0.3)), [Inconclusive]);
    assert_eq!(verdict(|_| 100.0), [NoEffect]);
}

#[test]
fn a_rise_that_could_be_noise_is_not_called_level() {
    let times = [(1, 1.0), (2, 1.0 / 1.9), (4, 1.0 / 3.2), (8, 1.0 / 4.7)];
    assert_eq!(kinds(&analyzed(series(times))), [Inconclusive]);
}

#[test]
fn two_counts_give_a_cautious_verdict() {
    let analysis = analyzed(series_of([point(1, &[10.0; 20]), point(2, &[6.0; 20])]));
    assert_eq!(kinds(&analysis), [Inconclusive]);
    assert!(
        finding(&analysis, Inconclusive)
            .next_step
            .contains("4 workers")
    );
}

#[test]
fn one_count_gives_no_advice_and_no_fit() {
    let analysis = analyzed(series([(4, 1.0)]));
    assert!(analysis.curves[0].advice.is_none() && analysis.curves[0].serial_fraction.is_none());
    assert_eq!(kinds(&analysis), [Inconclusive]);
}

#[test]
fn noise_alone_seldom_makes_a_finding() {
    for (counts, runs, noise) in [
        (&[1, 2, 4][..], 1, 0.05),
        (&[1, 2, 4], 3, 0.2),
        (&[1, 2, 4, 8, 16], 1, 0.1),
        (&[1, 2, 4, 8, 16], 10, 0.2),
    ] {
        for kind in [Overhead, Slowdown, Drift, NoEffect] {
            let share = share_with(kind, counts, runs, noise, |p| amdahl(0.1, p));
            assert!(
                share <= 0.06,
                "{kind} in {share} of studies of {counts:?} × {runs}"
            );
        }
    }
    assert!(share_with(Superlinear, &[1, 2, 4], 10, 0.2, |p| amdahl(0.0, p)) <= 0.06);
    assert!(share_with(SerialFraction, &[1, 2, 4], 10, 0.2, |p| amdahl(0.0, p)) <= 0.06);
}

#[test]
fn a_real_cause_is_found_through_noise() {
    let counts = [1, 2, 4, 8, 16];
    let overhead = |p| amdahl(0.02, p) + 0.5 * f64::from(p - 1);
    assert!(share_with(Overhead, &counts, 10, 0.05, overhead) >= 0.95);
    assert!(share_with(SerialFraction, &counts, 10, 0.05, overhead) <= 0.02);
    assert!(share_with(SerialFraction, &counts, 10, 0.05, |p| amdahl(0.1, p)) >= 0.95);
    assert!(share_with(Noisy, &counts, 5, 0.4, |p| amdahl(0.1, p)) >= 0.95);
}

#[test]
fn drift_is_pointed_out_and_not_credited_to_the_workers() {
    // Each call takes 10 ms longer than the last, whatever p is.
    let times =
        |turn: u32| Vec::from_iter((0..5).map(|round| 0.5 + 0.01 * f64::from(3 * round + turn)));
    let analysis = analyzed(series_of([
        point(1, &times(0)),
        point(2, &times(1)),
        point(4, &times(2)),
    ]));
    assert!(kinds(&analysis).contains(&NoEffect));
    assert!(
        finding(&analysis, Drift).text.contains("24% longer"),
        "{:?}",
        analysis.cautions
    );
}

#[test]
fn a_failed_point_is_shown_with_its_output_and_left_out() {
    let failure = Failure {
        kind: FailureKind::Failed,
        detail: "exit status 1".into(),
        last_output: "no such mode\n".into(),
    };
    let mut series = series([1, 2, 8].map(|p| (p, amdahl(0.1, p))));
    series.points.push(Point {
        failures: vec![failure; 2],
        ..point(4, &[])
    });
    let analysis = analyzed(series);
    assert_eq!(
        finding(&analysis, Failed).text,
        "2 runs on 4 workers failed (exit status 1) and are left out. Last output: “no such mode”"
    );
    assert!(analysis.curves[0].points[2].metrics.is_none());
    assert_close([analysis.curves[0].serial_fraction.unwrap().value], &[0.1]);
}

#[test]
fn runs_that_did_different_jobs_get_no_law_and_no_forecast() {
    let mut series = series([1, 2, 4, 8].map(|workers| (workers, amdahl(0.1, workers))));
    series
        .observations
        .push(Finding::new(FindingKind::StateChanged, "", ""));
    let analysis = analyzed(series);
    assert!(analysis.curves[0].serial_fraction.is_none() && analysis.outlook.measured.is_empty());
}

#[test]
fn a_proposal_charges_each_run_its_start_up_once() {
    let mut series = series([(1, 20.0), (2, 10.0)]);
    series.points[1].start_up = Some(Seconds(800.0));
    let mut options = Options::default();
    options.questions.proposal = Some(workspan_model::proposal::Request {
        runs: 3,
        length: 100.0,
        workers: None,
        price: None,
        watts: None,
    });
    let study = Study {
        series: vec![series],
        ..Study::default()
    };
    let proposal = analyze(&study, &options).unwrap().series[0]
        .outlook
        .proposal;
    assert_close([proposal.unwrap().hours.unwrap().value], &[3.0]);
}
