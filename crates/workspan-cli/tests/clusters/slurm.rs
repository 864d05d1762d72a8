use serde_json::{Value, json};

use crate::cluster::{Host, column, run_words, until};
use crate::{AWKWARD, LAMMPS_STUDIES, assert_ends_in_a_proposal, lammps};

const SUBMIT: &str = "--launcher slurm --time-limit 10m --yes";
/// Runs until it is stopped, and then exits cleanly as a program that saves a checkpoint does.
const HANG: [&str; 3] = [
    "sh",
    "-c",
    "test -e go && exit; trap 'exit 0' TERM; touch started; sleep 600 & wait",
];

fn submit_hang(host: &Host, options: &str) -> String {
    let submitted = host.run(&format!("{SUBMIT} --out study {options}"), &HANG);
    until("the first run", || host.scratch.path("started").exists());
    submitted["points"][0]["job"].as_str().unwrap().into()
}

fn failures(host: &Host) -> Value {
    column(&host.finish("study")["points"], "failure/kind")
}

fn resume_to_the_end(host: &Host) {
    host.scratch.write("go", "");
    host.run("--resume study --yes --time-limit 20m", &[]);
    assert_eq!(host.finish("study")["finished"], true);
}

#[test]
#[ignore = "needs Slurm, Open MPI, LAMMPS and root"]
fn strong_and_weak_lammps_end_in_a_proposal() {
    let host = Host::with_slurm();
    for study in LAMMPS_STUDIES {
        host.run(
            &format!("{SUBMIT} --launcher-option --mpi=pmix {study}"),
            &lammps(),
        );
    }
    assert!(
        ["strong", "weak"]
            .iter()
            .all(|folder| host.finish(folder)["finished"] == true)
    );
    assert_ends_in_a_proposal(&host);
}

#[test]
#[ignore = "needs Slurm and root"]
fn inside_an_allocation_each_run_is_a_step_of_its_own_size() {
    let host = Host::with_slurm();
    let script = [
        "sh",
        "-c",
        "echo $SLURM_STEP_NUM_TASKS $SLURM_CPUS_PER_TASK $OMP_NUM_THREADS >> seen",
    ];
    let in_allocation = |options| {
        host.output(
            &[
                &["salloc", "--quiet", "--ntasks=2"],
                &run_words(options, &script)[..],
            ]
            .concat(),
        )
    };
    for (options, seen) in [
        ("--launcher slurm", "1 1 1\n2 1 1\n2 1 1\n"),
        ("--launcher slurm --count cpus", "1 1 1\n1 2 2\n"),
        ("--launcher slurm --count nodes", "2 1 1\n2 1 1\n"),
    ] {
        host.scratch.write("seen", "");
        let output = in_allocation(options);
        assert_eq!(host.scratch.read("seen"), seen, "{output:?}");
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(
            result["series"][0]["points"][0]["usage"].is_null()
                && result["machine"]["cores_per_node"] == 2
        );
    }
    let message = String::from_utf8(in_allocation("--launcher slurm -p 1,3").stderr).unwrap();
    assert!(
        message.contains("srun: error") && message.contains("lower -p"),
        "{message}"
    );
}

#[test]
#[ignore = "needs Slurm and root"]
fn one_job_holds_the_study_and_its_wait_is_in_no_timing() {
    let host = Host::with_slurm();
    let options = format!(
        "{SUBMIT} -p 1,2 -r 3 --one-job --job-option --hold --preamble export\tGREETING=hello --out a\t%j$study"
    );
    let submitted = host.run(
        &options,
        &["sh", "-c", r#"printf %s "$GREETING$0" > argument"#, AWKWARD],
    );
    let job = submitted["points"][1]["job"].as_str().unwrap();
    let queued = std::time::Instant::now();
    assert_eq!(
        column(&host.run("--status a\t%j$study", &[])["points"], "reason"),
        json!(["JobHeldUser", "JobHeldUser"])
    );
    std::thread::sleep(std::time::Duration::from_secs(10));
    let waited = queued.elapsed().as_secs_f64();
    host.succeed(&["scontrol", "release", job]);

    assert_eq!(
        column(&host.finish("a\t%j$study")["points"], "runs"),
        json!([3, 3])
    );
    assert_eq!(host.scratch.read("argument"), format!("hello{AWKWARD}"));
    let result = host.run("--collect a\t%j$study", &[]);
    assert!(
        result["series"][0]["points"][0]["seconds_high"]
            .as_f64()
            .unwrap()
            < waited
    );
}

#[test]
#[ignore = "needs Slurm and root"]
fn jobs_that_may_overlap_share_no_folder() {
    let host = Host::with_slurm();
    let options = format!("{SUBMIT} -p 1,2 --count cpus -r 5 --at-once --out study");
    host.run(&options, &["mkdir", "output"]);
    assert_eq!(
        column(&host.finish("study")["points"], "runs"),
        json!([5, 5])
    );
}

#[test]
#[ignore = "needs Slurm and root"]
fn what_slurm_would_reject_or_never_start_is_refused() {
    let host = Host::with_slurm();
    for (options, expected) in [
        ("-p 1 --time-limit 2h --yes", "wait for ever"),
        (
            "-p 1 --time-limit 5m --yes --partition none",
            "invalid partition",
        ),
        ("-p 1,64 --time-limit 5m --yes", "Slurm rejected the job"),
        (
            "-p 1,2 --time-limit 30m",
            "at most 1.50 core-hours, or 2.00 where whole nodes",
        ),
    ] {
        let message = host.refusal(&format!("--launcher slurm {options}"), &["true"]);
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(host.succeed(&["squeue", "--noheader", "--states=all"]), "");
    assert!(!host.scratch.path("workspan-results").exists());
}

#[test]
#[ignore = "needs Slurm and root"]
fn a_launch_that_fails_on_the_smallest_point_is_not_paid_for_on_the_others() {
    let host = Host::with_slurm();
    host.run(
        &format!("{SUBMIT} -p 1,2 --out study"),
        &["sh", "-c", "echo {p} >> ran; test -e go"],
    );
    assert_eq!(
        (failures(&host), host.scratch.read("ran")),
        (json!(["failed", "failed"]), "1\n".into())
    );
    resume_to_the_end(&host);
}

#[test]
#[ignore = "needs Slurm and root"]
fn cancelling_takes_this_studys_jobs_and_no_others() {
    let host = Host::with_slurm();
    host.run(
        &format!("{SUBMIT} -p 1 --job-option --hold --out other"),
        &["true"],
    );
    submit_hang(&host, "-p 1,2");
    assert_eq!(host.run("--resume study --yes", &[])["active_jobs"], 2);
    host.run("--cancel study", &[]);
    assert_eq!(failures(&host), json!(["cancelled", "cancelled"]));
    assert_eq!(host.run("--status other", &[])["active_jobs"], 1);
    resume_to_the_end(&host);
}

#[test]
#[ignore = "needs Slurm and root"]
fn a_job_at_its_time_limit_is_recorded_as_timed_out() {
    let host = Host::with_slurm();
    let job = submit_hang(&host, "-p 1");
    host.succeed(&["scontrol", "update", &format!("job={job}"), "EndTime=now+2"]);
    assert_eq!(failures(&host), json!(["timed-out"]));
    resume_to_the_end(&host);
}

#[test]
#[ignore = "needs Slurm and root"]
fn a_preempted_job_is_recorded_as_that() {
    let host = Host::with_slurm();
    submit_hang(&host, "-p 2");
    host.succeed(&["srun", "--partition=urgent", "--ntasks=2", "true"]);
    assert_eq!(failures(&host), json!(["preempted"]));
}

#[test]
#[ignore = "needs Slurm and root"]
fn a_job_over_its_memory_is_recorded_as_that() {
    let host = Host::with_slurm();
    let hog = ["sh", "-c", "dd if=/dev/zero bs=300M count=1 | sleep 120"];
    host.run(
        &format!("{SUBMIT} -p 1 --job-option --mem=150M --out study"),
        &hog,
    );
    assert_eq!(failures(&host), json!(["out-of-memory"]));
}

#[test]
#[ignore = "needs Slurm and root"]
fn a_requeued_job_skips_the_runs_that_it_finished() {
    let host = Host::with_slurm();
    let script =
        "echo {n} >> ran; test {n} = 1 || test -e started || { touch started; sleep 600; }";
    let submitted = host.run(
        &format!("{SUBMIT} -p 1 -n 1,2 --out study"),
        &["sh", "-c", script],
    );
    let job = submitted["points"][0]["job"].as_str().unwrap();
    until("the second run", || host.scratch.path("started").exists());
    host.succeed(&["scontrol", "requeue", job]);
    until("the requeue", || {
        host.output(&["scontrol", "update", &format!("job={job}"), "StartTime=now"])
            .status
            .success()
    });
    assert_eq!(
        (
            host.finish("study")["finished"].clone(),
            host.scratch.read("ran")
        ),
        (json!(true), "1\n2\n2\n".into())
    );
}

#[test]
#[ignore = "needs Slurm and root"]
fn a_job_that_is_given_a_whole_node_is_charged_for_it() {
    let host = Host::with_slurm();
    for (folder, option, cost) in [
        ("shared", "--comment=none", 100.0),
        ("whole", "--exclusive", 200.0),
    ] {
        let options =
            format!("{SUBMIT} -p 1 --job-option {option} --time-from t=(.*) --out {folder}");
        host.run(&options, &["echo", "t=100"]);
        host.finish(folder);
        assert_eq!(
            host.run(&format!("--collect {folder}"), &[])["series"][0]["points"][0]["cost"],
            cost
        );
    }
}

#[test]
#[ignore = "needs Slurm and root"]
fn the_account_and_partition_that_are_named_beat_the_environments() {
    let host = Host::with_slurm();
    let options = format!("{SUBMIT} -p 1 --account mine --partition main --out study");
    let script = [
        "sh",
        "-c",
        "echo $SLURM_JOB_ACCOUNT $SLURM_JOB_PARTITION > seen",
    ];
    let variables = ["env", "SBATCH_ACCOUNT=other", "SBATCH_PARTITION=urgent"];
    host.succeed(&[&variables[..], &run_words(&options, &script)].concat());
    host.finish("study");
    assert_eq!(host.succeed(&["cat", "seen"]), "mine main\n");
}
