//! The cases and commands that a sweep turns into.

use workspan_formats::store::{Allocation, Count, Launcher, Mpi, MpiFlavor, Plan, Slurm, Word};
use workspan_launch::slurm::Batch;
use workspan_launch::{Invocation, Site, Sweep, preview};
use workspan_model::finding::FindingKind;
use workspan_model::machine::Machine;
use workspan_model::study::Scaling;
use workspan_model::{Seconds, WorkerUnit};

use crate::fake::*;

fn previews(sweep: &Sweep, draft: Plan, site: &Site) -> Vec<Invocation> {
    let plan = sweep.plan(draft, site).unwrap();
    plan.cases
        .iter()
        .map(|case| preview(&plan, case, site))
        .collect()
}

fn commands(sweep: &Sweep, draft: Plan, site: &Site) -> Vec<String> {
    previews(sweep, draft, site)
        .iter()
        .map(Invocation::to_string)
        .collect()
}

fn hybrid(ranks: &[u32], threads: &[u32]) -> Sweep {
    Sweep {
        threads: workers(threads).workers,
        ..workers(ranks)
    }
}

#[test]
fn sizes_combine_with_counts_or_grow_with_them() {
    let sizes = |sizes: &[f64]| Sweep {
        sizes: sizes.into(),
        ..workers(&[1, 2, 4])
    };
    let points = |sweep, scaling| {
        commands(
            &sweep,
            Plan {
                scaling,
                ..draft("echo {p}/{n}")
            },
            &site(4),
        )
        .join(" ")
        .replace("echo ", "")
    };
    assert_eq!(
        points(sizes(&[100.0, 2e6]), Scaling::Strong),
        "1/100 2/100 4/100 1/2000000 2/2000000 4/2000000"
    );
    assert_eq!(
        points(sizes(&[100.0]), Scaling::Weak { alpha: 1.0 }),
        "1/100 2/200 4/400"
    );
    assert_eq!(
        points(sizes(&[100.0]), Scaling::Weak { alpha: 0.5 }),
        "1/100 2/141 4/200"
    );
}

#[test]
fn a_weak_size_that_rounding_would_falsify_is_refused() {
    let sweep = Sweep {
        sizes: vec![3.0],
        ..workers(&[1, 2])
    };
    let plan = Plan {
        scaling: Scaling::Weak { alpha: 0.5 },
        ..draft("echo {n}")
    };
    let message = sweep.plan(plan, &site(2)).unwrap_err().to_string();
    assert!(
        message.contains("to 4.24, and rounding that to 4"),
        "{message}"
    );
}

#[test]
fn a_parameter_may_be_only_in_a_launchers_option() {
    let sweep = Sweep {
        parameters: vec![("bind".into(), vec!["cores".into()])],
        ..workers(&[1])
    };
    let slurm = Slurm {
        options: vec![Word::from("--cpu-bind={bind}")],
        ..Slurm::default()
    };
    let plan = Plan {
        launcher: Launcher::Slurm(slurm),
        ..draft("true")
    };
    assert!(commands(&sweep, plan, &four_nodes())[0].ends_with("--cpu-bind=cores true"));
}

#[test]
fn each_parameter_value_and_each_weak_base_size_is_a_series() {
    let sweep = Sweep {
        sizes: vec![10.0, 20.0],
        parameters: vec![("level".into(), vec!["1".into(), "9".into()])],
        ..workers(&[1, 2])
    };
    let lab = Lab::new(
        sweep,
        Plan {
            scaling: Scaling::Weak { alpha: 1.0 },
            ..draft("echo {level} {n}")
        },
    );
    let names = Vec::from_iter(
        lab.store
            .study(None)
            .unwrap()
            .series
            .into_iter()
            .map(|series| series.name),
    );
    assert_eq!(
        names,
        [
            "level=1, from n=10",
            "level=1, from n=20",
            "level=9, from n=10",
            "level=9, from n=20"
        ]
    );
}

#[test]
fn the_default_counts_double_and_sample_each_boundary() {
    let counts = |machine| {
        let plan = Sweep::default()
            .plan(
                draft("true"),
                &Site {
                    machine,
                    ..Site::default()
                },
            )
            .unwrap();
        Vec::from_iter(plan.cases.iter().map(|case| case.workers.get()))
    };
    let laptop = Machine {
        cpus: 20,
        physical_cores: Some(14),
        fast_cores: Some(6),
        ..Machine::default()
    };
    assert_eq!(counts(laptop.clone()), [1, 2, 4, 6, 8, 14, 16, 20]);
    assert_eq!(
        counts(Machine {
            cpu_quota: Some(3.5),
            ..laptop.clone()
        }),
        [1, 2, 3]
    );
    assert_eq!(
        counts(Machine {
            cpu_quota: Some(0.5),
            ..laptop
        }),
        [1]
    );
}

#[test]
fn the_count_gets_in_by_the_placeholder_or_else_by_the_variables() {
    let site = Site {
        cpu_order: vec![4, 6, 5, 7],
        ..site(4)
    };
    let run = |sweep: Sweep, command| previews(&sweep, draft(command), &site).remove(0);
    let by_variables = run(workers(&[2]), "MKL_NUM_THREADS=1 true");
    assert_eq!(
        ["GOMAXPROCS", "MKL_NUM_THREADS"].map(|name| by_variables.variable(name).unwrap()),
        ["2", "1"]
    );
    assert_eq!(by_variables.cpus, Some(vec![4, 6]));

    let by_placeholder = run(
        Sweep {
            unconfined: true,
            ..workers(&[2])
        },
        "JOBS={p} true A=b",
    );
    assert_eq!(by_placeholder.variables, [("JOBS".into(), "2".into())]);
    assert_eq!(
        (by_placeholder.to_string().as_str(), by_placeholder.cpus),
        ("true A=b", None)
    );
}

#[test]
fn a_launcher_in_the_command_is_neither_confined_nor_given_threads() {
    for command in [
        "env mpirun -np {p} a.out",
        "env /opt/bin/mpiexec.hydra -n {p} a.out",
        "env srun --ntasks={p} a.out",
    ] {
        let plan = workers(&[2]).plan(draft(command), &site(4)).unwrap();
        let run = preview(&plan, &plan.cases[0], &site(4));
        assert_eq!(
            (run.cpus, run.variables, plan.unit),
            (None, vec![], WorkerUnit::Ranks),
            "{command}"
        );
    }
}

#[test]
fn options_that_cannot_work_are_refused_with_the_fix() {
    let parameter = |name: &str| Sweep {
        parameters: vec![(name.into(), vec!["1".into()])],
        ..Sweep::default()
    };
    for (sweep, command, fix) in [
        (Sweep::default(), "echo {n}", "give them with -n"),
        (
            Sweep {
                sizes: vec![1.0],
                ..Sweep::default()
            },
            "echo",
            "no {n}",
        ),
        (
            parameter("level"),
            "echo {lvl}",
            "-L level: the command has no {level}",
        ),
        (parameter("p"), "echo {p}", "already has a meaning"),
        (Sweep::default(), "A=1", "no program"),
        (Sweep::default(), "env mpirun -np 4 a.out", "-np {p}"),
        (hybrid(&[1], &[2]), "echo", "--launcher mpi"),
        (
            Sweep {
                sizes: vec![1.0; 10_000],
                ..workers(&[1, 2])
            },
            "echo {n}",
            "more than 10000 points",
        ),
    ] {
        let message = sweep
            .plan(draft(command), &site(4))
            .unwrap_err()
            .to_string();
        assert!(message.contains(fix), "{message}");
    }
}

#[test]
fn hybrid_splits_that_fit_are_bound_to_their_cores() {
    let under = |flavor, options: &[&str]| {
        let options = options.iter().map(Word::from).collect();
        Plan {
            launcher: Launcher::Mpi(Mpi {
                program: Word::from("mpirun"),
                flavor,
                options,
            }),
            ..draft("true")
        }
    };
    let sweep = hybrid(&[1, 2, 4], &[1, 2]);
    let runs = previews(&sweep, under(MpiFlavor::OpenMpi, &[]), &site(4));
    assert_eq!(runs.len(), 5);
    assert!(
        runs[4]
            .to_string()
            .starts_with("mpirun -n 2 --map-by slot:PE=2 --bind-to core -x OMP_NUM_THREADS ")
    );
    assert_eq!(
        [0, 4].map(|run| runs[run].variable("OMP_NUM_THREADS").unwrap()),
        ["1", "2"]
    );
    assert_eq!(
        commands(&sweep, under(MpiFlavor::Mpich, &[]), &site(4))[4],
        "mpirun -n 2 -bind-to core:2 true"
    );
    assert_eq!(
        commands(
            &sweep,
            under(MpiFlavor::Mpich, &["-bind-to", "numa"]),
            &site(4)
        )[4],
        "mpirun -n 2 -bind-to numa true"
    );
}

fn four_nodes() -> Site {
    Site {
        machine: Machine {
            cpus: 32,
            cores_per_node: Some(8),
            ..Machine::default()
        },
        allocation: Some(Allocation {
            job: "7".into(),
            nodes: 4,
            cpus: 32,
            whole_nodes: true,
        }),
        node_cpus: vec![8; 4],
        is_remote: true,
        ..Site::default()
    }
}

fn steps(count: Count) -> Plan {
    Plan {
        launcher: Launcher::Slurm(Slurm {
            count,
            ..Slurm::default()
        }),
        ..counted(1)
    }
}

#[test]
fn every_step_names_its_nodes_tasks_and_cpus() {
    for (count, sweep, step) in [
        (
            Count::Tasks,
            workers(&[1]),
            "--nodes=1 --ntasks=1 --cpus-per-task=1",
        ),
        (
            Count::Tasks,
            workers(&[9]),
            "--nodes=2 --ntasks=9 --cpus-per-task=1",
        ),
        (
            Count::Tasks,
            hybrid(&[6], &[3]),
            "--nodes=3 --ntasks=6 --cpus-per-task=3",
        ),
        (
            Count::Cpus,
            workers(&[4]),
            "--nodes=1 --ntasks=1 --cpus-per-task=4",
        ),
        (
            Count::Nodes,
            hybrid(&[2], &[4]),
            "--nodes=2 --ntasks=4 --cpus-per-task=4",
        ),
    ] {
        let command = commands(&sweep, steps(count), &four_nodes()).remove(0);
        assert!(command.contains(step), "{command}");
    }
}

#[test]
fn nodes_cost_their_cores_and_sruns_cpu_time_is_not_the_programs() {
    let mut lab = Lab::on(four_nodes(), Sweep::default(), steps(Count::Nodes));
    lab.run(|call| busy(3600.0 / call.p(), 0.001));
    let analysis = lab.analysis();
    let (point, metrics) = analysis.series[0].curves[0].usable().next_back().unwrap();
    assert_eq!(
        (
            point.workers.get(),
            metrics.cost.unwrap().value,
            metrics.usage
        ),
        (4, 8.0 * 3600.0, None)
    );
}

#[test]
fn a_step_at_the_node_boundary_is_named() {
    let mut lab = Lab::on(four_nodes(), Sweep::default(), steps(Count::Tasks));
    lab.run(|call| takes(if call.p() > 8.0 { 150.0 } else { 100.0 } / call.p()));
    assert!(lab.finding(FindingKind::NodeBoundary).is_some());
}

#[test]
fn a_program_that_exits_cleanly_at_the_jobs_time_limit_is_no_sample() {
    let mut lab = Lab::on(four_nodes(), workers(&[1]), steps(Count::Tasks));
    lab.run(|_| prints("slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 10:00 DUE TO TIME LIMIT ***\ncheckpoint saved"));
    assert_eq!(lab.tallies(), [(0, 1)]);
}

#[test]
fn small_points_do_not_pay_for_the_largest_unless_one_job_holds_them_all() {
    let ceiling = |one_job| {
        let slurm = Slurm {
            one_job,
            time_limit: Some(Seconds(7200.0)),
            ..Slurm::default()
        };
        let launcher = Launcher::Slurm(slurm.clone());
        let plan = workers(&[1, 2, 4, 8])
            .plan(
                Plan {
                    launcher,
                    ..counted(3)
                },
                &site(1),
            )
            .unwrap();
        let batch = Batch::new(&plan, &slurm, &[0, 1, 2, 3], Seconds(7200.0), true);
        (batch.jobs(), batch.ceiling().core_hours)
    };
    assert_eq!(
        [ceiling(false), ceiling(true)],
        [(4, Some(30.0)), (1, Some(16.0))]
    );
}
