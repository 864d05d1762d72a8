use proptest::prelude::*;
use workspan_model::fit::FitError;
use workspan_model::forecast::{Basis, Forecaster, NextCount, Reach};
use workspan_model::study::Scaling;

use crate::{DOUBLINGS, assert_close, curve, seeded, workers};

fn strong(counts: &[u32], time: impl Fn(f64) -> f64) -> Forecaster {
    Forecaster::new(&curve(counts, time), Scaling::Strong).unwrap()
}

fn usl(p: f64) -> f64 {
    1.0 + 99.0 / p + 0.1 * (p - 1.0)
}

#[test]
fn an_exact_law_is_followed_with_some_overhead_and_lies_in_the_range() {
    let laws: [fn(f64) -> f64; 4] = [
        |p| 100.0 / p,
        |p| 10.0 + 90.0 / p,
        usl,
        |p| (100.0 / p).max(20.0),
    ];
    for law in laws {
        let forecaster = strong(&DOUBLINGS[..5], law);
        for count in [17, 32, 64, 256] {
            let (time, truth) = (forecaster.time(workers(count)), law(count.into()));
            assert!(
                (truth..1.25 * truth).contains(&time.value),
                "{time:?} for {truth}"
            );
            assert!(time.low() < truth, "{time:?} for {truth}");
        }
    }
}

#[test]
fn measured_counts_keep_their_time_and_others_follow_the_law() {
    let forecaster = strong(&[4, 8, 16, 32], |p| 10.0 + 90.0 / p);
    for (count, time, basis) in [
        (8, 21.25, Basis::Measured),
        (12, 17.5, Basis::Interpolated),
        (1, 100.0, Basis::Extrapolated),
    ] {
        assert_close(forecaster.time(workers(count)).value, time, 1e-9);
        assert_eq!(forecaster.predict(workers(count)).basis, basis);
    }
}

#[test]
fn the_peak_is_near_the_laws_and_perfect_scaling_has_none() {
    let peak = strong(&DOUBLINGS[..5], usl).peak().unwrap();
    assert!((26..=32).contains(&peak.get()), "{peak}");
    assert_eq!(strong(&DOUBLINGS, |p| 1.0 / p).peak(), None);
}

#[test]
fn the_karp_flatt_example_is_out_of_reach() {
    let forecaster = strong(&[1, 4, 8], |p| 1.0 / [1.0, 3.9, 6.5][p as usize / 4]);
    let verdicts = [4.0, 8.0, 10.0, 13.0].map(|speedup| forecaster.reach(speedup, workers(12)));
    assert_eq!(
        verdicts,
        [Reach::Yes, Reach::Likely, Reach::Unlikely, Reach::No]
    );
}

#[test]
fn the_next_count_goes_further_until_the_curve_turns() {
    let bending = strong(&[1, 2, 4, 8], |p| 10.0 + 90.0 / p).next_count(None);
    assert_eq!(bending, Some(NextCount::Further(workers(16))));
    let rising = strong(&[1, 2, 4, 8], |p| 100.0 / p);
    assert_eq!(
        rising.next_count(None),
        Some(NextCount::Further(workers(32)))
    );
    assert_eq!(
        rising.next_count(Some(workers(12))),
        Some(NextCount::Further(workers(12)))
    );
    let turned = strong(&[1, 4, 16, 32, 128], usl);
    assert_eq!(
        turned.next_count(None),
        Some(NextCount::BesidePeak(workers(64)))
    );
    assert_eq!(strong(&[1, 8, 24, 32, 40, 64], usl).next_count(None), None);
}

#[test]
fn perfect_weak_scaling_keeps_its_time() {
    let forecaster =
        Forecaster::new(&curve(&[1, 2, 4], |_| 5.0), Scaling::Weak { alpha: 1.0 }).unwrap();
    assert_close(forecaster.time(workers(64)).value, 5.0, 1e-9);
    assert_close(forecaster.speedup(workers(64)).value, 64.0, 1e-9);
}

#[test]
fn one_point_gives_no_forecast() {
    let forecaster = Forecaster::new(&curve(&[4], |_| 1.0), Scaling::Strong);
    assert_eq!(forecaster, Err(FitError::TooFewPoints));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_forecast_is_positive_inside_its_range_and_free_of_units(
        points in prop::collection::btree_map(prop_oneof![1..20_u32, 1..=u32::MAX], 0.01..100.0, 2..9),
        target in prop_oneof![1..100_u32, 1..=u32::MAX],
        decades in -9..9,
    ) {
        let (counts, unit) = (Vec::from_iter(points.keys().copied()), 10_f64.powi(decades));
        let [plain, scaled] = [1.0, unit].map(|unit| strong(&counts, |p| unit * points[&(p as u32)]));
        let time = plain.time(workers(target));
        prop_assert!(0.0 < time.low() && time.low() <= time.value, "{:?}", time);
        prop_assert!(time.value <= time.high() && time.high().is_finite(), "{:?}", time);
        assert_close(scaled.time(workers(target)).high(), unit * time.high(), 1e-4);
        prop_assert!(plain.next_count(None).is_none_or(|next| !counts.contains(&next.workers().get())));
    }
}
