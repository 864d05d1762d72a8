use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use workspan_model::Seconds;
use workspan_model::compare::{self, CompareError, Comparison, Limits, Outcome, Request, Side};
use workspan_model::finding::{Finding, FindingKind};
use workspan_model::forecast::Basis;
use workspan_model::study::{Measure, Point, Run, Scaling, Series, Study};

use crate::{DOUBLINGS, assert_close, seeded, workers};

const ANY_SLOWDOWN: Limits = Limits {
    slowdown: Some(0.0),
    efficiency_drop: None,
};

fn study(counts: &[u32], runs: usize, mut time: impl FnMut(f64) -> f64) -> Study {
    let point = |&count: &u32| Point {
        runs: (0..runs)
            .map(|_| Run::timed(Seconds(time(count.into()))))
            .collect(),
        ..Point::new(workers(count), None)
    };
    let series = Series {
        points: counts.iter().map(point).collect(),
        ..Series::default()
    };
    Study {
        series: vec![series],
        ..Study::default()
    }
}

fn amdahl(p: f64) -> f64 {
    10.0 + 90.0 / p
}

fn limited(a: &Study, b: &Study, limits: Limits) -> Result<Comparison, CompareError> {
    compare::compare(
        a,
        b,
        &Request {
            limits,
            ..Request::default()
        },
    )
}

fn compared(a: &Study, b: &Study) -> Comparison {
    limited(a, b, Limits::default()).unwrap()
}

/// The share of checks that fail, where B takes `slowdown` times as long and both are noisy.
fn failing_share(runs: usize, slowdown: f64, limits: Limits) -> f64 {
    let mut runner = TestRunner::deterministic();
    // Skewed, with one run in 20 disturbed.
    let mut noise = || {
        (1.0 + 0.05 * runner.rng().random::<f64>().powi(2))
            * if runner.rng().random_bool(0.05) {
                1.5
            } else {
                1.0
            }
    };
    let fails = |_: &u32| {
        let [a, b] = [1.0, slowdown]
            .map(|factor| study(&DOUBLINGS[..5], runs, |p| factor * amdahl(p) * noise()));
        !limited(&a, &b, limits).unwrap().check.unwrap().passed()
    };
    (0..200).filter(fails).count() as f64 / 200.0
}

#[test]
fn the_chess_programs_are_forecast_to_cross_at_146_workers() {
    let [a, b] = [(2048.0, 1.0), (1024.0, 8.0)]
        .map(|(work, span)| study(&DOUBLINGS[..6], 1, |p| work / p + span));
    let pair = &compared(&a, &b).pairs[0];
    assert!(
        pair.contests
            .iter()
            .all(|contest| contest.faster() == Some(Side::B))
    );
    let [crossing] = pair.crossings[..] else {
        panic!("{:?}", pair.crossings)
    };
    assert_eq!(
        (crossing.then_faster, crossing.is_forecast),
        (Side::A, true)
    );
    assert_close(crossing.workers, 146.3, 0.002);
}

#[test]
fn a_measured_crossing_is_found_between_unshared_counts() {
    let a = study(&[1, 4, 16, 64], 2, amdahl);
    let pair = &compared(&a, &study(&[1, 2, 8, 32, 64], 2, |p| 5.0 + 150.0 / p)).pairs[0];
    let [crossing] = pair.crossings[..] else {
        panic!("{:?}", pair.crossings)
    };
    assert_eq!(
        (crossing.then_faster, crossing.is_forecast),
        (Side::B, false)
    );
    assert_close(crossing.workers, 12.0, 0.01);
    assert_eq!(pair.contests[1].basis(), Some(Basis::Interpolated));
}

#[test]
fn noise_alone_seldom_fails_a_check() {
    let both = Limits {
        efficiency_drop: Some(0.0),
        ..ANY_SLOWDOWN
    };
    for runs in [1, 2, 3, 5, 10] {
        let share = failing_share(runs, 1.0, both);
        assert!(share <= 0.07, "{share} with {runs} runs");
    }
}

#[test]
fn a_real_slowdown_fails_a_check_despite_outliers() {
    let limits = Limits {
        slowdown: Some(0.05),
        efficiency_drop: None,
    };
    for runs in [3, 10] {
        assert!(failing_share(runs, 1.2, limits) >= 0.97, "{runs} runs");
    }
}

#[test]
fn efficiency_is_checked_apart_from_time() {
    let limits = Limits {
        slowdown: None,
        efficiency_drop: Some(0.05),
    };
    let check = |b| {
        limited(&study(&[1, 4], 2, |p| 100.0 / p), &b, limits)
            .unwrap()
            .check
            .unwrap()
    };
    assert!(check(study(&[1, 4], 2, |p| 300.0 / p)).passed());
    let failed = check(study(&[1, 4], 2, |p| 1.0 + 11.0 / p));
    let Outcome::LessEfficient(drop) = failed.breaches[0].outcome else {
        panic!()
    };
    assert_close(drop, 0.2, 1e-9);
    assert!(!failed.passed());
}

#[test]
fn a_count_that_no_longer_runs_fails_a_check_and_gets_no_forecast() {
    let a = study(&[1, 2, 4], 2, amdahl);
    let mut b = a.clone();
    b.series[0].points[2].runs.clear();
    let comparison = limited(&a, &b, ANY_SLOWDOWN).unwrap();
    assert_eq!(comparison.pairs[0].contests[2].ratio, None);
    assert_eq!(
        comparison.check.unwrap().breaches[0].outcome,
        Outcome::Failed
    );
}

#[test]
fn a_check_that_cannot_be_made_is_refused() {
    let a = study(&[1, 2], 1, amdahl);
    let error = |b: &Study| limited(&a, b, ANY_SLOWDOWN).unwrap_err();
    assert_eq!(
        error(&study(&[1, 2], 1, |p| 200.0 / p)),
        CompareError::UnknownNoise(workers(1))
    );
    assert_eq!(
        error(&study(&[4, 8], 1, amdahl)),
        CompareError::NothingToCheck
    );
    let mut b = a.clone();
    b.series[0].measure = Measure::Speedup;
    assert_eq!(error(&b), CompareError::NoTimes);
    b.series[0].scaling = Scaling::Weak { alpha: 1.0 };
    assert!(matches!(error(&b), CompareError::Unlike(_)));
}

#[test]
fn the_counts_asked_about_do_not_move_a_crossing() {
    let a = study(&DOUBLINGS, 2, amdahl);
    let b = study(&DOUBLINGS, 2, |p| 5.0 + 150.0 / p);
    let request = Request {
        only: vec![workers(1), workers(64)],
        predict: vec![workers(11), workers(64)],
        ..Request::default()
    };
    let narrowed = &compare::compare(&a, &b, &request).unwrap().pairs[0];
    let counts = narrowed.contests.iter().map(|at| at.workers.get());
    assert_eq!(Vec::from_iter(counts), [1, 11, 64]);
    assert_eq!(narrowed.crossings, compared(&a, &b).pairs[0].crossings);
    assert_close(narrowed.crossings[0].workers, 12.0, 0.02);
}

#[test]
fn a_study_that_was_cut_short_does_not_pass() {
    let (a, b) = (study(&[1, 2, 4, 8], 2, amdahl), study(&[1, 2], 2, amdahl));
    let passed = |result: Result<Comparison, _>| result.map(|c| c.check.unwrap().passed());
    assert_eq!(
        passed(limited(&a, &b, ANY_SLOWDOWN)),
        Err(CompareError::MissingCounts("4 and 8".into()))
    );
    assert_eq!(passed(limited(&b, &a, ANY_SLOWDOWN)), Ok(true));
    let slower = study(&[1, 2], 2, |p| 2.0 * amdahl(p));
    assert_eq!(passed(limited(&a, &slower, ANY_SLOWDOWN)), Ok(false));
    let shared = Request {
        only: vec![workers(1), workers(2)],
        limits: ANY_SLOWDOWN,
        ..Request::default()
    };
    assert_eq!(passed(compare::compare(&a, &b, &shared)), Ok(true));

    let mut both = a.clone();
    both.series.push(Series {
        name: "sort".into(),
        ..a.series[0].clone()
    });
    assert_eq!(
        passed(limited(&both, &a, ANY_SLOWDOWN)),
        Err(CompareError::MissingCurves("`sort`".into()))
    );
    assert_eq!(passed(limited(&a, &both, ANY_SLOWDOWN)), Ok(true));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn swapping_the_sides_inverts_every_ratio(times in prop::collection::vec(1.0..3.0, 24)) {
        let mut times = times.into_iter();
        let [a, b] = [(); 2].map(|()| study(&DOUBLINGS[..4], 3, |p| times.next().unwrap() / p));
        let (forward, backward) = (compared(&a, &b), compared(&b, &a));
        for (there, back) in forward.pairs[0].contests.iter().zip(&backward.pairs[0].contests) {
            assert_close(there.ratio.unwrap().low() * back.ratio.unwrap().high(), 1.0, 1e-9);
        }
        prop_assert_eq!(forward.pairs[0].crossings.len(), backward.pairs[0].crossings.len());
    }
}

#[test]
fn doubts_about_a_measurement_are_passed_on_and_a_spoilt_one_is_refused() {
    let a = study(&DOUBLINGS, 5, amdahl);
    let with = |kind| {
        let mut b = a.clone();
        b.series[0].observations.push(Finding::new(kind, "", ""));
        limited(&a, &b, ANY_SLOWDOWN)
    };
    assert!(matches!(
        with(FindingKind::LeftProcesses),
        Err(CompareError::LeftProcesses)
    ));
    let doubtful = with(FindingKind::Incomplete).unwrap();
    let cautions = Vec::from_iter(doubtful.cautions().map(|(side, _, it)| (side, it.kind)));
    assert_eq!(cautions, [(Side::B, FindingKind::Incomplete)]);
    assert!(matches!(
        with(FindingKind::StateChanged),
        Err(CompareError::StateChanged(Side::B, _))
    ));
}
