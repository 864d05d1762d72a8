//! What runs, how often, and in what order.

use workspan_formats::store::{Pick, Plan, Stop, Store, TimeFrom, Word};
use workspan_launch::{Ending, Execution};
use workspan_model::Seconds;
use workspan_model::finding::FindingKind;
use workspan_model::study::FailureKind;

use crate::fake::*;

#[test]
fn a_two_hour_job_gets_one_round_and_no_interval() {
    let mut lab = Lab::new(workers(&[1, 2, 4]), draft("true {p}"));
    assert_eq!(lab.run(|call| takes(7200.0 / call.p())), Stop::Budget);
    assert_eq!(lab.order(), "1 2 4");
    assert!(
        lab.analysis().series[0].curves[0]
            .timed()
            .all(|(_, metrics)| metrics.time.interval.is_none())
    );
}

#[test]
fn the_first_round_gives_the_estimate() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(3));
    lab.run(|call| takes(7200.0 / call.p()));
    assert_eq!(lab.estimates, [0.0, 21_600.0, 10_800.0].map(Seconds));
}

#[test]
fn repeats_stop_when_tight_or_before_the_budget_is_passed() {
    let mut steady = Lab::new(workers(&[1, 2]), draft("true {p}"));
    assert_eq!(steady.run(|call| takes(1.0 / call.p())), Stop::Tight);
    assert_eq!(steady.tallies(), [(6, 0); 2]);

    let mut noisy = Lab::new(workers(&[1, 2]), draft("true {p}"));
    let mut spent = 0.0;
    let stop = noisy.run(|call| {
        let time = 2.0 + (call.number % 3) as f64 / 4.0;
        spent += time;
        takes(time)
    });
    assert_eq!(stop, Stop::Budget);
    assert!((55.0..=60.0).contains(&spent), "{spent}");
}

#[test]
fn drift_is_not_credited_to_the_worker_count() {
    let mut lab = Lab::new(workers(&[1, 2, 4]), counted(6));
    lab.run(|call| takes(0.1 + 0.01 * call.number as f64));
    assert!(lab.order().starts_with("1 2 4 4 2 1 1 2 4"));
    assert!(
        lab.speedups()
            .iter()
            .all(|speedup| (speedup - 1.0).abs() < 0.01)
    );
    assert!(lab.finding(FindingKind::Drift).is_some());
}

#[test]
fn warm_ups_are_not_samples() {
    let mut lab = Lab::new(
        workers(&[1, 2]),
        Plan {
            warmup: 1,
            ..counted(2)
        },
    );
    assert_eq!(
        lab.run(|call| takes(if call.number == 0 {
            500.0
        } else {
            2.0 / call.p()
        })),
        Stop::Counted
    );
    assert_eq!(lab.order(), "1 1 2 2 2 1");
    assert_eq!(lab.speedups(), [1.0, 2.0]);
}

#[test]
fn a_failing_count_is_shown_as_failed_and_the_rest_is_kept() {
    let mut lab = Lab::new(workers(&[1, 2, 4, 8]), counted(3));
    lab.run(|call| {
        if call.p() == 4.0 {
            ends(Ending::Exited(1), "cannot split the grid")
        } else {
            takes(8.0 / call.p())
        }
    });
    assert_eq!(lab.tallies(), [(3, 0), (3, 0), (0, 3), (3, 0)]);
    assert_eq!(lab.speedups(), [1.0, 2.0, 8.0]);
    assert!(
        lab.finding(FindingKind::Failed)
            .unwrap()
            .text
            .contains("cannot split the grid")
    );
    assert_eq!(lab.finding(FindingKind::StateChanged), None);
}

#[test]
fn a_hang_is_paid_for_once() {
    let mut lab = Lab::new(workers(&[1, 2, 4]), counted(3));
    lab.run(|call| {
        if call.p() == 2.0 {
            ends(Ending::TimedOut(Seconds(1.0)), "")
        } else {
            takes(0.5)
        }
    });
    assert_eq!(lab.tallies(), [(3, 0), (0, 1), (3, 0)]);
    assert_eq!(
        lab.store.study(None).unwrap().series[0].points[1].failures[0].kind,
        FailureKind::TimedOut
    );
}

#[test]
fn a_command_that_never_works_gets_one_round() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(10));
    assert_eq!(
        lab.run(|_| ends(Ending::Exited(1), "")),
        Stop::NothingSucceeded
    );
    assert_eq!(lab.order(), "1 2");
}

#[test]
fn a_command_that_deletes_its_input_is_not_a_scaling_fault() {
    let mut lab = Lab::new(workers(&[1, 2, 4]), draft("true {p}"));
    let stop = lab.run(|call| {
        if call.number == 0 {
            takes(7200.0)
        } else {
            ends(Ending::Exited(1), "no in.tar")
        }
    });
    assert_eq!((stop, lab.order().as_str()), (Stop::StateChanged, "1 2 1"));
    assert!(
        lab.finding(FindingKind::StateChanged)
            .unwrap()
            .next_step
            .contains("--prepare")
    );
    // Had the input been intact, the recheck would not have cost two hours.
    assert!(lab.calls[2].timeout.unwrap() < Seconds(10.0));
}

#[test]
fn a_run_with_nothing_left_to_do_is_not_a_speedup() {
    let mut lab = Lab::new(workers(&[1, 2, 4]), draft("true {p}"));
    assert_eq!(
        lab.run(|call| takes(if call.number == 0 { 30.0 } else { 0.02 })),
        Stop::StateChanged
    );
    assert_eq!(lab.speedups(), [1.0]);
}

#[test]
fn a_resumed_study_is_held_to_its_earlier_runs() {
    for second_run in [takes(0.02), ends(Ending::Interrupted, "")] {
        let mut lab = Lab::new(workers(&[1, 2]), counted(3));
        let mut first_runs = [takes(30.0), second_run].into_iter();
        lab.run(|_| first_runs.next().unwrap_or_else(|| takes(0.02)));
        assert_eq!(lab.run(|_| takes(0.02)), Stop::StateChanged);
        assert_eq!(lab.speedups(), [1.0]);
    }
}

#[test]
fn a_true_superlinear_speedup_survives_its_recheck() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(2));
    assert_eq!(
        lab.run(|call| takes(if call.p() == 1.0 { 4.0 } else { 0.5 })),
        Stop::Counted
    );
    assert_eq!(
        (lab.order().as_str(), lab.speedups()),
        ("1 2 1 2 1", vec![1.0, 8.0])
    );
}

#[test]
fn each_run_is_on_disk_before_the_next_and_a_study_resumes_where_it_stopped() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(3));
    let reader = Store::open(lab.store.folder()).unwrap();
    let stop = lab.run(|call| {
        assert_eq!(reader.histories().unwrap()[0].runs().count(), call.number);
        if call.number == 3 {
            ends(Ending::Interrupted, "")
        } else {
            takes(1.0)
        }
    });
    assert_eq!(
        (stop, lab.tallies()),
        (Stop::Interrupted, vec![(1, 1), (2, 0)])
    );
    assert!(
        lab.finding(FindingKind::Incomplete)
            .unwrap()
            .next_step
            .contains("--resume")
    );

    assert_eq!(lab.run(|_| takes(1.0)), Stop::Counted);
    assert_eq!((lab.calls.len(), lab.tallies()), (7, vec![(3, 0); 2]));
    assert_eq!(lab.finding(FindingKind::Incomplete), None);
}

#[test]
fn a_set_up_is_always_that_of_the_run() {
    let hooks = |setup| Plan {
        setup: Some(Word::from(setup)),
        prepare: Some(Word::from("pre")),
        cleanup: Some(Word::from("clean")),
        ..counted(2)
    };
    let mut fixed = Lab::new(workers(&[1, 2]), hooks("make"));
    fixed.run(|_| takes(1.0));
    assert_eq!(fixed.order(), "make pre 1 pre 2 pre 2 pre 1 clean");

    let mut varying = Lab::new(workers(&[1, 2]), hooks("make{p}"));
    varying.run(|_| takes(1.0));
    assert_eq!(
        varying.order(),
        "make1 pre 1 clean make2 pre 2 pre 2 clean make1 pre 1 clean"
    );
}

#[test]
fn a_failed_hook_stops_the_study_with_its_message_and_is_cleaned_up_after() {
    let plan = Plan {
        prepare: Some(Word::from("pre")),
        cleanup: Some(Word::from("clean")),
        ..counted(2)
    };
    let mut lab = Lab::new(workers(&[1, 2]), plan);
    let error = lab.try_run(|call| {
        if call.number == 2 {
            ends(Ending::Exited(3), "no space")
        } else {
            takes(1.0)
        }
    });
    assert!(
        error
            .unwrap_err()
            .to_string()
            .starts_with("--prepare `pre` failed (exit status 3)\n  | no space")
    );
    assert_eq!(
        (lab.order().as_str(), lab.tallies()),
        ("pre 1 pre clean", vec![(1, 0), (0, 0)])
    );
}

#[test]
fn the_reported_time_replaces_the_wall_time_and_no_match_is_a_failure() {
    let time_from = TimeFrom::new(r"solve: (\S+)", None).ok();
    let mut lab = Lab::new(
        workers(&[1, 2, 4]),
        Plan {
            time_from,
            ..counted(1)
        },
    );
    lab.run(|call| {
        prints(&if call.p() < 4.0 {
            format!("solve: {:.1} s", 2.0 / call.p())
        } else {
            "done".into()
        })
    });
    assert_eq!((lab.speedups(), lab.tallies()[2]), (vec![1.0, 2.0], (0, 1)));
}

#[test]
fn a_pattern_that_matches_twice_is_mended_from_the_logs() {
    let pattern = r"Loop time of (\S+)";
    let mut lab = Lab::new(
        workers(&[1, 2]),
        Plan {
            time_from: TimeFrom::new(pattern, None).ok(),
            ..counted(1)
        },
    );
    let stop = lab.run(|call| {
        prints(&format!(
            "Loop time of 1 on\nLoop time of {} on\n",
            8.0 / call.p()
        ))
    });
    assert_eq!(stop, Stop::NothingSucceeded);
    assert!(
        lab.finding(FindingKind::Failed)
            .unwrap()
            .text
            .contains("--pick")
    );

    let mended = lab
        .store
        .study(TimeFrom::new(pattern, Some(Pick::Sum)).ok().as_ref())
        .unwrap();
    assert_eq!(
        Vec::from_iter(
            mended.series[0]
                .points
                .iter()
                .map(|point| point.runs[0].time.0)
        ),
        [9.0, 5.0]
    );
}

#[test]
fn a_flood_of_output_is_in_no_sample() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(1));
    lab.run(|call| match call.invocation.discards_stdout {
        true => takes(1.0 / call.p()),
        false => Execution {
            output_cut: true,
            stdout_bytes: 1 << 30,
            ..takes(1.5)
        },
    });
    assert_eq!(
        (lab.order().as_str(), lab.speedups()),
        ("1 1 2", vec![1.0, 2.0])
    );
}

#[test]
fn a_run_that_ended_while_we_were_suspended_is_repeated() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(1));
    lab.run(|call| {
        if call.number == 1 {
            Execution {
                ending: Ending::Unobserved,
                ..takes(900.0)
            }
        } else {
            takes(1.0 / call.p())
        }
    });
    assert_eq!(lab.speedups(), [1.0, 2.0]);
}
