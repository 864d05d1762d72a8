//! The worked examples of the classic laws.

use workspan_dag::WorkSpan;
use workspan_model::Workers;
use workspan_model::finding::FindingKind;
use workspan_model::laws::Quantity::*;
use workspan_model::laws::{self, KarpFlatt, Law, Limit, Outcome};

use crate::{AMDAHL, ask, assert_near, given};

fn counts(counts: impl IntoIterator<Item = u32>) -> Vec<Workers> {
    counts.into_iter().filter_map(Workers::new).collect()
}

fn fractions(measured: &KarpFlatt) -> Vec<f64> {
    measured
        .points
        .iter()
        .filter_map(|at| at.karp_flatt)
        .collect()
}

#[test]
fn amdahl() {
    for (serial, workers, speedup, digit) in [
        (0.05, 8.0, 5.926, 1e-3),
        (0.2, 8.0, 3.333, 1e-3),
        (0.2, f64::INFINITY, 5.0, 0.0),
        (0.01, 100.0, 50.25, 1e-2),
        (0.001, 1000.0, 500.25, 1e-2),
    ] {
        assert_near(laws::amdahl(serial, workers), speedup, digit / 2.0);
        let curve = ask(&AMDAHL, &[(Serial, serial), (Workers, workers)]);
        assert_near(curve.points[0].speedup, speedup, digit / 2.0);
        assert_near(curve.limit.speedup(), 1.0 / serial, 1e-9);
    }
}

#[test]
fn amdahl_with_a_latency() {
    let curve = ask(&AMDAHL, &[(Serial, 0.01), (Time, 10.0), (Latency, 1.0)]);
    for (workers, time) in [(1.0, 11.0), (10.0, 2.09), (1000.0, 1.1099)] {
        assert_near(curve.at(workers).unwrap().time.unwrap(), time, 1e-12);
    }
    let ten = curve.at(10.0).unwrap();
    assert_near(ten.cost.unwrap(), 20.9, 1e-12);
    assert_near(ten.idle.unwrap(), 9.9, 1e-12);
    assert_near(curve.limit.speedup(), 10.0, 1e-12);
}

#[test]
fn gustafson() {
    assert_near(laws::gustafson(0.03, 10.0), 9.73, 1e-12);
    let curve = ask(&Law::Gustafson, &[(Speedup, 7.0), (Workers, 8.0)]);
    assert!(matches!(
        curve.solution.unwrap().outcome,
        Outcome::AtMost(_)
    ));
    assert_near(curve.parameters[&Serial], 0.1429, 5e-5);
}

#[test]
fn weak_scaling() {
    for (alpha, speedup) in [(0.0, 6.4), (0.5, 11.385), (1.0, 14.5)] {
        assert_near(laws::weak_scaling(0.1, alpha, 16.0), speedup, 5e-4);
    }
}

#[test]
fn karp_flatt_tells_serial_code_from_overhead() {
    let of = |speedups: [f64; 7]| KarpFlatt::of_speedups(&counts(2..=8), &speedups).unwrap();
    let level = of([1.8, 2.5, 3.1, 3.6, 4.0, 4.4, 4.7]);
    assert!(fractions(&level).iter().all(|e| (e - 0.1).abs() < 0.012));
    assert_eq!(level.findings[0].kind, FindingKind::SerialFraction);

    let rising = of([1.9, 2.6, 3.2, 3.7, 4.1, 4.5, 4.7]);
    assert_near(fractions(&rising)[0], 0.053, 5e-4);
    assert_near(fractions(&rising)[6], 0.100, 5e-4);
    assert_eq!(rising.findings[0].kind, FindingKind::Overhead);
}

#[test]
fn a_speedup_of_ten_on_twelve_is_out_of_reach() {
    let measured = KarpFlatt::of_speedups(&counts([4, 8]), &[3.9, 6.5]).unwrap();
    assert_near(fractions(&measured)[0], 0.0085, 5e-5);
    assert_near(fractions(&measured)[1], 0.033, 5e-4);
    let reach = |target| measured.reach(counts([12])[0], Some(target)).unwrap();
    assert_near(reach(10.0).serial_needed.unwrap(), 0.018, 5e-4);
    assert_near(reach(10.0).speedup, 8.8, 0.05);
    assert_eq!(reach(10.0).within_reach, Some(false));
    assert_eq!(reach(8.5).within_reach, Some(true));
}

#[test]
fn karp_flatt_without_one_worker_says_that_it_fitted_one() {
    let times = [32.5, 21.25, 15.625, 12.8125];
    let measured = KarpFlatt::of_times(&counts([4, 8, 16, 32]), &times).unwrap();
    assert!(measured.fitted_baseline);
    assert_near(fractions(&measured)[3], 0.1, 1e-9);
    assert_near(measured.points[0].speedup, 100.0 / 32.5, 1e-9);
}

#[test]
fn the_universal_scalability_law_peaks() {
    assert_near(laws::usl(0.1, 0.001, 10.0), 10.0 / 1.99, 1e-12);
    assert_near(laws::usl_peak(0.1, 0.001).unwrap(), 30.0, 1e-12);
    let curve = ask(&Law::Usl, &[(Contention, 0.1), (Coherency, 0.001)]);
    assert!(matches!(curve.limit, Limit::Peak(peak) if peak.workers == 30.0));
}

#[test]
fn peak_rate() {
    let solve = |values| laws::peak_rate(&given(values)).unwrap().remove(0).values;
    assert_eq!(
        solve(&[(Clock, 2.4e9), (PerCycle, 32.0), (Cores, 20.0)])[&Rate],
        1.536e12
    );
    assert_eq!(
        solve(&[(Clock, 2.4e9), (PerCycle, 32.0), (Rate, 1.5e12)])[&Cores],
        20.0
    );
    assert_eq!(
        solve(&[(Sustained, 0.15e12), (Rate, 288e12)])[&Processors],
        1920.0
    );
}

#[test]
fn the_chess_programs_cross() {
    let [first, second, third] =
        [(2048.0, 1.0), (1024.0, 8.0), (1024.0, 1.0)].map(|(work, span)| WorkSpan { work, span });
    assert_near(laws::crossing(first, second).unwrap(), 146.3, 0.05);
    assert_eq!(laws::crossing(second, first), laws::crossing(first, second));
    assert_eq!(laws::crossing(first, third), None);
    assert_eq!(laws::crossing(first, first), None);
}
