//! Defaults that would give a wrong answer, each followed through to what the user is told.

use workspan_formats::store::{Plan, Repeats, Word};
use workspan_launch::{Ending, Site, Sweep};
use workspan_model::finding::FindingKind;
use workspan_model::machine::Machine;

use crate::fake::*;

fn machine(machine: Machine) -> Site {
    Site {
        machine: machine.clone(),
        ..site(machine.cpus)
    }
}

#[test]
fn a_reference_gives_the_absolute_speedup_beside_the_relative() {
    let mut lab = Lab::new(
        workers(&[1, 2, 4]),
        Plan {
            reference: Some(Word::from("echo serial")),
            ..counted(1)
        },
    );
    lab.run(|call| {
        takes(if call.is("echo") {
            8.0
        } else {
            10.0 / call.p()
        })
    });
    let analysis = lab.analysis();
    let absolute = analysis.series[0].curves[0]
        .timed()
        .map(|(_, metrics)| metrics.absolute_speedup.unwrap().value);
    assert_eq!(
        (lab.speedups(), Vec::from_iter(absolute)),
        (vec![1.0, 2.0, 4.0], vec![0.8, 1.6, 3.2])
    );
    assert_eq!(lab.calls[3].cpus, Some(vec![0]));
}

#[test]
fn noise_among_oversubscribed_counts_picks_no_winner() {
    let mut lab = Lab::on(site(2), workers(&[1, 2, 4, 8, 16]), counted(3));
    lab.run(|call| takes(1.0 / call.p().min(2.0) - if call.p() == 8.0 { 0.03 } else { 0.0 }));
    assert_eq!(lab.recommended(), 2);
    assert!(
        lab.finding(FindingKind::Oversubscribed)
            .unwrap()
            .text
            .contains("4, 8 and 16")
    );
}

#[test]
fn a_quota_below_the_count_is_oversubscription() {
    let site = machine(Machine {
        cpus: 64,
        cpu_quota: Some(2.0),
        ..Machine::default()
    });
    let mut lab = Lab::on(site, workers(&[1, 2, 4]), counted(1));
    lab.run(|call| takes(1.0 / call.p().min(2.0)));
    assert!(
        lab.finding(FindingKind::Oversubscribed)
            .unwrap()
            .text
            .contains("quota")
    );
}

#[test]
fn a_fit_needs_no_run_on_one_worker() {
    let mut lab = Lab::new(workers(&[4, 8, 16, 32]), counted(1));
    lab.run(|call| takes(10.0 + 90.0 / call.p()));
    assert!(
        (lab.analysis().series[0].curves[0]
            .serial_fraction
            .unwrap()
            .value
            - 0.10)
            .abs()
            < 1e-6
    );
}

#[test]
fn a_rank_bound_to_one_core_is_not_taken_for_serial_code() {
    let plan = Plan {
        shell: true,
        repeats: Repeats::Exactly(3),
        ..draft("mpirun -np 1 -x OMP_NUM_THREADS={p} ./solver")
    };
    let mut lab = Lab::new(workers(&[1, 2]), plan);
    lab.run(|_| busy(5.0, 1.0));
    assert!(
        lab.finding(FindingKind::Binding)
            .unwrap()
            .text
            .contains("one core was busy")
    );
}

#[test]
fn more_cpu_time_than_the_confinement_allows_is_pointed_out() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(1));
    lab.run(|_| busy(5.0, 4.0));
    assert!(
        lab.finding(FindingKind::Unconfined)
            .unwrap()
            .text
            .contains("escaped its confinement")
    );
}

#[test]
fn spinning_is_called_extra_cpu_time_without_a_guess_at_its_cause() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(3));
    lab.run(|call| busy(5.0, call.p()));
    let finding = lab.finding(FindingKind::ExtraCpu).unwrap();
    assert!(
        finding.text.contains("contention or spin-waiting")
            && finding.next_step.contains("passive")
    );
    assert_eq!(lab.finding(FindingKind::Overhead), None);
}

#[test]
fn a_speedup_from_confinement_alone_is_called_that() {
    let mut lab = Lab::new(
        workers(&[1, 2]),
        Plan {
            repeats: Repeats::Exactly(1),
            ..draft("true")
        },
    );
    lab.run(|call| {
        let mut execution = busy(1.9 / call.p(), call.p());
        execution.usage.threads = Some(8);
        execution
    });
    assert!(
        lab.finding(FindingKind::CpusOnly)
            .unwrap()
            .text
            .contains("8 threads")
    );
}

#[test]
fn perfect_code_is_not_blamed_for_smt() {
    let site = machine(Machine {
        cpus: 16,
        physical_cores: Some(8),
        ..Machine::default()
    });
    let mut lab = Lab::on(site, Sweep::default(), counted(1));
    lab.run(|call| {
        takes(if call.p() > 8.0 {
            1.0 / (0.63 * 16.0)
        } else {
            1.0 / call.p()
        })
    });
    assert!(
        lab.finding(FindingKind::Hardware)
            .unwrap()
            .text
            .contains("SMT")
    );
    assert_eq!(
        [FindingKind::Overhead, FindingKind::SerialFraction].map(|kind| lab.finding(kind)),
        [None, None]
    );
}

#[test]
fn a_control_shows_a_falling_clock() {
    let mut lab = Lab::new(
        Sweep {
            control: true,
            ..workers(&[1, 2, 4])
        },
        counted(3),
    );
    let slowdown = |busy: f64| 1.0 + (busy - 1.0) / 9.0;
    lab.run(|call| takes(slowdown(call.p().max(call.copies as f64)) / call.p()));
    assert!(
        lab.finding(FindingKind::Hardware)
            .unwrap()
            .text
            .contains("speedup of only 3.00×")
    );
}

#[test]
fn the_advice_is_the_largest_efficient_count_even_past_a_dip() {
    let mut lab = Lab::new(workers(&[1, 2, 4, 8]), counted(1));
    lab.run(|call| takes(1.0 / call.p() / [1.0, 0.9, 0.7, 0.8][call.p().log2() as usize]));
    assert_eq!(lab.recommended(), 8);
    assert!(lab.analysis().series[0].curves[0].advice.unwrap().at_least);
}

#[test]
fn jobs_on_different_processors_are_pointed_out() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(1));
    lab.site.machine.cpu_model = Some("Rome".into());
    lab.run(|call| {
        if call.p() == 1.0 {
            takes(2.0)
        } else {
            ends(Ending::Interrupted, "")
        }
    });
    lab.site.machine.cpu_model = Some("Milan".into());
    lab.run(|_| takes(1.0));
    assert!(
        lab.finding(FindingKind::Hardware)
            .unwrap()
            .text
            .contains("Milan and Rome")
    );
}

#[test]
fn a_warm_up_that_did_all_the_work_is_told_from_one_that_filled_a_cache() {
    let after_a_slow_warm_up = |time: fn(f64) -> f64| {
        let mut lab = Lab::new(
            workers(&[1, 2, 4]),
            Plan {
                warmup: 1,
                ..counted(3)
            },
        );
        lab.run(|call| {
            takes(if call.number == 0 {
                30.0
            } else {
                time(call.p())
            })
        });
        lab
    };
    let make = after_a_slow_warm_up(|_| 0.01);
    assert!(
        make.finding(FindingKind::StateChanged)
            .unwrap()
            .next_step
            .contains("--prepare")
    );
    assert_eq!(make.finding(FindingKind::NoEffect), None);
    assert_eq!(make.analysis().series[0].curves[0].advice, None);

    let cached = after_a_slow_warm_up(|p| 1.0 / p);
    assert_eq!(
        (
            cached.finding(FindingKind::StateChanged),
            cached.recommended()
        ),
        (None, 4)
    );
}

#[test]
fn a_refusal_to_overwrite_is_quoted() {
    let mut lab = Lab::new(workers(&[1, 2]), counted(1));
    lab.run(|call| match call.number {
        0 => takes(1.0),
        _ => ends(Ending::Exited(1), "xz: big.xz: File exists"),
    });
    let finding = lab.finding(FindingKind::StateChanged).unwrap();
    assert!(finding.text.contains("File exists") && finding.next_step.contains("overwrite"));
}

#[test]
fn no_slowdown_is_blamed_on_the_program_while_the_machine_is_busy() {
    let findings_beside = |other_work: f64| {
        let mut lab = Lab::new(workers(&[1, 2]), counted(3));
        lab.run(|call| {
            let mut execution = busy(call.p(), 1.0);
            execution.usage.other_cpu = Some(workspan_model::Seconds(other_work));
            execution
        });
        [FindingKind::Slowdown, FindingKind::ExtraCpu].map(|kind| lab.finding(kind).is_some())
    };
    assert_eq!([0.0, 1.0].map(findings_beside), [[true; 2], [false; 2]]);
}
