//! What the machine and the CPU times add, and what the code is not blamed for.

use FindingKind::*;
use workspan_model::study::Usage;

use super::*;

/// Points from their workers, wall time, CPU time and threads.
fn with_usage<const N: usize>(runs: [(u32, f64, f64, u32); N]) -> Series {
    series_of(runs.map(|(workers, wall, cpu, threads)| {
        let usage = Usage {
            wall: Seconds(wall),
            user: Seconds(cpu),
            threads: Some(threads),
            ..Usage::default()
        };
        Point {
            runs: vec![Run {
                usage: Some(Box::new(usage)),
                ..Run::timed(Seconds(wall))
            }],
            ..point(workers, &[])
        }
    }))
}

#[test]
fn oversubscribed_points_stay_out_of_the_fit_and_the_advice() {
    let times = [(1, 10.0), (2, 5.2), (4, 5.1), (8, 4.9), (16, 5.6)];
    let analysis = analyzed_with(series(times), on(cpus(2)));
    assert_eq!(
        (
            recommended(&analysis),
            analysis.curves[0].advice.unwrap().fastest.get()
        ),
        (2, 2)
    );
    assert_eq!(kinds(&analysis), [Oversubscribed, Inconclusive]);
    assert!(
        finding(&analysis, Oversubscribed)
            .text
            .contains("4, 8 and 16 workers")
    );
    assert_close([analysis.curves[0].serial_fraction.unwrap().value], &[0.04]);
}

#[test]
fn a_quota_below_the_count_is_oversubscription() {
    let machine = Machine {
        cpu_quota: Some(2.5),
        ..cpus(64)
    };
    let analysis = analyzed_with(series([(1, 10.0), (2, 5.0), (4, 4.0)]), on(machine));
    assert!(
        finding(&analysis, Oversubscribed)
            .text
            .contains("on 4 workers are oversubscribed, as a cgroup quota")
    );
}

#[test]
fn perfect_code_is_not_blamed_for_smt_or_slow_cores() {
    let times = [
        (1, 80.0),
        (2, 40.0),
        (4, 20.0),
        (8, 10.0),
        (16, 80.0 / (16.0 * 0.63)),
    ];
    let smt = Machine {
        physical_cores: Some(8),
        ..cpus(16)
    };
    let hybrid = Machine {
        physical_cores: Some(16),
        fast_cores: Some(8),
        ..cpus(16)
    };
    for (machine, cause) in [(smt, "SMT"), (hybrid, "slower cores")] {
        let analysis = analyzed_with(series(times), on(machine));
        assert_eq!(kinds(&analysis), [ScalesWell, Hardware]);
        assert!(finding(&analysis, Hardware).text.contains(cause));
        assert_close([analysis.curves[0].serial_fraction.unwrap().value], &[0.0]);
    }
}

#[test]
fn a_control_takes_a_falling_clock_off_the_codes_account() {
    let slowdowns = [(1, 1.0), (2, 1.02), (4, 1.1), (8, 1.33)];
    let perfect =
        series_of(slowdowns.map(|(p, slowdown)| point(p, &[slowdown * amdahl(0.0, p); 6])));
    assert_eq!(kinds(&analyzed(perfect.clone())), [Overhead]);
    let control = series(slowdowns.map(|(p, slowdown)| (p, 100.0 * slowdown))).points;
    assert_eq!(
        kinds(&analyzed(Series { control, ..perfect })),
        [ScalesWell, Hardware]
    );
}

#[test]
fn core_time_splits_into_work_extra_and_idle() {
    let analysis = analyzed(with_usage([(1, 10.0, 9.0, 1), (4, 4.0, 10.0, 4)]));
    let time = analysis.curves[0].points[1]
        .metrics
        .as_ref()
        .unwrap()
        .core_time
        .unwrap();
    assert_close([time.work.0, time.extra.0, time.idle.0], &[9.0, 1.0, 6.0]);
}

#[test]
fn spinning_is_called_extra_cpu_time_and_no_cause_is_inferred() {
    let analysis = analyzed(with_usage([(1, 10.0, 10.0, 1), (2, 10.0, 20.0, 2)]));
    assert_eq!(kinds(&analysis), [NoEffect, ExtraCpu]);
    let extra = finding(&analysis, ExtraCpu);
    assert!(
        extra
            .text
            .contains("extra CPU time: contention or spin-waiting")
            && extra.next_step.contains("passive")
    );
}

#[test]
fn a_speedup_from_confinement_alone_is_named() {
    let fixed_threads = analyzed_with(
        with_usage([(1, 19.0, 19.0, 8), (2, 10.0, 19.0, 8)]),
        on(cpus(2)),
    );
    assert!(
        finding(&fixed_threads, CpusOnly)
            .text
            .contains("8 threads at every count")
    );
    let following = analyzed_with(
        with_usage([(1, 19.0, 19.0, 1), (2, 10.0, 19.0, 2)]),
        on(cpus(2)),
    );
    assert_eq!(kinds(&following), [Inconclusive]);
}

#[test]
fn cpu_time_is_checked_against_the_confinement() {
    let analysis = analyzed_with(
        with_usage([(1, 10.0, 19.0, 2), (2, 10.0, 19.0, 2)]),
        on(cpus(2)),
    );
    assert!(
        finding(&analysis, Unconfined)
            .text
            .contains("on 1 worker it kept up to 1.9 cores busy")
    );
}

#[test]
fn a_rank_bound_to_one_core_is_not_called_serial_code() {
    let method = Method {
        through_launcher: true,
        confined: false,
        ..on(cpus(2))
    };
    let analysis = analyzed_with(with_usage([(1, 10.0, 10.0, 1), (2, 10.1, 10.1, 2)]), method);
    assert_eq!(kinds(&analysis), [Binding, NoEffect]);
    assert!(
        finding(&analysis, Binding)
            .text
            .contains("Only one core was busy")
    );
}

#[test]
fn a_step_at_the_node_boundary_is_named() {
    let cluster = || {
        on(Machine {
            cores_per_node: Some(4),
            ..cpus(16)
        })
    };
    let step = analyzed_with(
        series([(1, 100.0), (2, 51.0), (4, 26.0), (8, 19.0), (16, 10.0)]),
        cluster(),
    );
    assert!(
        finding(&step, NodeBoundary)
            .text
            .contains("from 4 workers on one node to 8")
    );
    for serial in [0.02, 0.1, 0.3] {
        let smooth = analyzed_with(
            series([1, 2, 4, 8, 16].map(|p| (p, amdahl(serial, p)))),
            cluster(),
        );
        assert_eq!(kinds(&smooth), [SerialFraction]);
    }
}

#[test]
fn other_work_on_the_cpus_is_not_blamed_on_the_program() {
    let beside_other_work = |mut series: Series| {
        for point in &mut series.points {
            let usage = point.runs[0].usage.as_mut().unwrap();
            usage.other_cpu = Some(usage.wall * point.workers.as_f64() - usage.cpu());
        }
        analyzed_with(series, on(cpus(4)))
    };
    let starved = beside_other_work(with_usage([
        (1, 10.0, 10.0, 1),
        (2, 7.5, 10.0, 2),
        (4, 6.25, 10.0, 4),
    ]));
    assert_eq!(kinds(&starved), [Noisy]);
    let asleep = beside_other_work(with_usage([
        (1, 10.0, 0.1, 1),
        (2, 7.5, 0.1, 2),
        (4, 6.25, 0.1, 4),
    ]));
    assert_eq!(kinds(&asleep), [SerialFraction]);
}
