use std::mem::discriminant;

use proptest::prelude::*;
use workspan_model::fit::{self, FitError, Growth, Law, Timing};
use workspan_model::stats;

use crate::{DOUBLINGS, assert_close, curve, seeded, workers};

#[test]
fn a_fit_needs_no_run_on_one_worker() {
    let fit = fit::law(&curve(&[4, 8, 16, 32], |p| 10.0 + 90.0 / p)).unwrap();
    assert_close(fit.serial_fraction.value, 0.1, 1e-9);
    assert_close(fit.one_worker.value, 100.0, 1e-9);
}

#[test]
fn perfect_and_absent_scaling_have_the_extreme_fractions() {
    let perfect = fit::law(&curve(&DOUBLINGS, |p| 7.0 / p)).unwrap();
    assert_eq!(
        (perfect.law, perfect.serial_fraction.value),
        (Law::Amdahl, 0.0)
    );
    let flat = fit::law(&curve(&DOUBLINGS, |_| 7.0)).unwrap();
    assert_eq!((flat.law, flat.serial_fraction.value), (Law::Amdahl, 1.0));
}

#[test]
fn the_universal_scalability_law_peaks_where_theory_says() {
    let (a, b) = (0.03, 0.0005);
    let usl = |p: f64| (1.0 + a * (p - 1.0) + b * p * (p - 1.0)) / p;
    let fit = fit::law(&curve(&DOUBLINGS, usl)).unwrap();
    assert_close(fit.serial_fraction.value, a, 1e-8);
    assert_close(fit.elbow().unwrap(), ((1.0 - a) / b).sqrt(), 1e-8);
}

#[test]
fn a_knee_is_found_with_its_floor() {
    let fit = fit::law(&curve(&DOUBLINGS, |p| (2.0 + 98.0 / p).max(12.0))).unwrap();
    let Law::Knee { floor } = fit.law else {
        panic!("{fit:?}")
    };
    assert_close(floor.value, 12.0, 1e-9);
    assert_close(fit.serial.value, 2.0, 1e-9);
    assert_close(fit.elbow().unwrap(), 9.8, 1e-9);
}

#[test]
fn the_karp_flatt_examples_get_their_verdicts() {
    let law = |speedups: [f64; 8]| {
        let timings = curve(&[1, 2, 3, 4, 5, 6, 7, 8], |p| {
            1.0 / speedups[p as usize - 1]
        });
        fit::law(&timings).unwrap()
    };
    let serial = law([1.0, 1.8, 2.5, 3.1, 3.6, 4.0, 4.4, 4.7]);
    assert_eq!(serial.law, Law::Amdahl);
    assert_close(serial.serial_fraction.value, 0.1, 0.03);
    let overhead = law([1.0, 1.9, 2.6, 3.2, 3.7, 4.1, 4.5, 4.7]);
    assert!(matches!(overhead.law, Law::Overhead { .. }));
}

#[test]
fn noise_seldom_passes_for_overhead_and_intervals_hold_the_truth() {
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let (mut plain, mut held) = (0, 0);
    for _ in 0..400 {
        let mut timings = curve(&DOUBLINGS, |p| 10.0 + 90.0 / p);
        for timing in &mut timings {
            timing.time.value *= runner.rng().random_range(0.95..1.05);
        }
        let fit = fit::law(&timings).unwrap();
        if fit.law == Law::Amdahl {
            plain += 1;
            held +=
                u32::from((fit.serial_fraction.low()..fit.serial_fraction.high()).contains(&0.1));
        }
    }
    assert!(plain >= 388, "{plain}");
    assert!(
        (92..99).contains(&(100 * held / plain)),
        "{held} of {plain}"
    );
}

#[test]
fn intervals_allow_for_the_wrong_shape_of_overhead() {
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let holds = |_: &u32| {
        let mut timings = curve(&DOUBLINGS[..6], |p| 1.0 + 99.0 / p + 0.05 * (p - 1.0));
        for timing in &mut timings {
            timing.time.value *= runner.rng().random_range(0.99..1.01);
        }
        let fraction = fit::law(&timings).unwrap().serial_fraction;
        (fraction.low()..fraction.high()).contains(&0.01)
    };
    let held = (0..400).filter(holds).count();
    assert!(held >= 368, "{held}");
}

#[test]
fn few_noisy_points_seldom_pass_for_overhead() {
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    for counts in [3, 4, 5] {
        let is_fooled = |_: &u32| {
            let mut timings = curve(&DOUBLINGS[..counts], |p| 10.0 + 90.0 / p);
            for timing in &mut timings {
                timing.time.value *= runner.rng().random_range(0.93..1.07);
            }
            fit::law(&timings).unwrap().law != Law::Amdahl
        };
        let fooled = (0..1000).filter(is_fooled).count();
        assert!(fooled <= 40, "{fooled} with {counts} counts");
    }
}

#[test]
fn a_plain_slowdown_needs_no_spare_points() {
    let timings = curve(&[1, 2, 4], |p| [10.0, 11.0, 21.0][p.log2() as usize]);
    assert!(matches!(
        fit::law(&timings).unwrap().law,
        Law::Overhead { .. }
    ));
}

#[test]
fn two_points_have_an_interval_only_if_their_runs_were_repeated() {
    let mut timings = curve(&[1, 2], |p| 10.0 + 90.0 / p);
    assert_eq!(fit::law(&timings).unwrap().serial_fraction.interval, None);
    for timing in &mut timings {
        let mut runs = [0.99, 1.0, 1.01].map(|noise| noise * timing.time.value);
        timing.time = stats::median(&mut runs).unwrap();
    }
    let fraction = fit::law(&timings).unwrap().serial_fraction;
    assert!((0.07..0.095).contains(&fraction.low()), "{fraction:?}");
}

#[test]
fn weak_scaling_gives_back_gustafsons_fraction() {
    let timings = curve(&[1, 2, 5, 10], |p| p / (p + (1.0 - p) * 0.03));
    assert_close(fit::gustafson(&timings, 1.0).unwrap().value, 0.03, 1e-9);
}

#[test]
fn bad_timings_get_a_message_and_no_number() {
    assert_eq!(fit::law(&curve(&[4], |_| 1.0)), Err(FitError::TooFewPoints));
    assert_eq!(
        fit::law(&curve(&[2, 2], |_| 1.0)),
        Err(FitError::Unordered(workers(2)))
    );
    for time in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let timings = [
            Timing::bare(workers(1), 1.0),
            Timing::bare(workers(2), time),
        ];
        let message = fit::law(&timings).unwrap_err().to_string();
        assert!(message.starts_with(&format!("the time at p = 2 is {time}")));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn exact_data_gives_back_its_coefficients(
        serial in 0.1..30.0, overhead in 0.001..3.0, growth in prop::sample::select(&Growth::ALL),
    ) {
        let timings = curve(&DOUBLINGS, |p| serial + 100.0 / p + overhead * growth.at(p));
        let fit = fit::law(&timings).unwrap();
        let Law::Overhead { growth: found, coefficient } = fit.law else { panic!("{fit:?}") };
        prop_assert_eq!(found, growth);
        assert_close(coefficient.value, overhead, 1e-7);
        assert_close(fit.serial.value, serial, 1e-7);
        assert_close(fit.parallel.value, 100.0, 1e-7);
    }

    #[test]
    fn a_change_of_units_changes_nothing_else(
        times in prop::array::uniform7(0.1..10.0), decades in -200..200,
    ) {
        let unit = 10_f64.powi(decades);
        let [fit, scaled] = [1.0, unit].map(|unit| {
            fit::law(&curve(&DOUBLINGS, |p| unit * times[p.log2() as usize] / p.sqrt())).unwrap()
        });
        prop_assert_eq!(discriminant(&fit.law), discriminant(&scaled.law));
        prop_assert!(fit.serial.low() >= 0.0 && fit.parallel.low() >= 0.0);
        assert_close(scaled.serial_fraction.value, fit.serial_fraction.value, 1e-7);
        assert_close(scaled.time(100.0), unit * fit.time(100.0), 1e-7);
    }
}
