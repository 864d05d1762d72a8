//! `workspan run` on real, small commands. No test depends on how long one takes.

mod common;

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use common::{Scratch, assert_near};
use serde_json::Value;

/// `workspan run OPTIONS --json -- sh -c SCRIPT`.
fn run<'a>(options: &'a str, script: &'a str) -> Vec<&'a str> {
    ["run"]
        .into_iter()
        .chain(options.split(' '))
        .chain(["--json", "--", "sh", "-c", script])
        .collect()
}

fn column(result: &Value, key: &str) -> Value {
    result["series"][0]["points"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| point[key].clone())
        .collect()
}

fn has_finding(result: &Value, kind: &str) -> bool {
    result["series"][0]["findings"]
        .as_array()
        .unwrap()
        .iter()
        .any(|finding| finding["kind"] == kind)
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "never: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn kill(signal: &str, pid: &str) -> bool {
    let mut kill = std::process::Command::new("sh");
    kill.args(["-c", &format!("kill -{signal} {pid}")])
        .stderr(Stdio::null())
        .status()
        .unwrap()
        .success()
}

/// Starts a study whose second point hangs until the file `go` exists. Returns the hanging process.
fn hanging_study(scratch: &Scratch) -> (Child, String) {
    let script = "test {p} = 1 || test -e go || { sleep 600 & echo $! > pid; wait; }; echo t=1";
    let args = run(
        "-p 1,2 -r 2 --out study --cleanup >cleaned --time-from t=(.)",
        script,
    );
    let child = scratch
        .command(&args)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the hang", || {
        scratch.path("pid").exists() && scratch.read("pid").ends_with('\n')
    });
    (child, scratch.read("pid").trim().into())
}

fn is_gone(pid: &str) -> bool {
    !kill("0", pid)
        || std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .is_ok_and(|stat| stat.contains(") Z "))
}

#[test]
fn a_study_says_how_often_it_runs_and_leaves_a_report_in_a_new_folder() {
    let scratch = Scratch::new();
    let args = run(
        "-p 1,2 -r 2 -w 1 --time-from solve:(.*)",
        "echo >> calls; echo solve: $((4 / {p})) s",
    );
    let output = scratch.exits(0, &args);
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .starts_with("2 points; the command will run 6 times.")
    );
    assert_eq!(scratch.read("calls").len(), 6);
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_near(&column(&result, "speedup")[1], 2.0, 0.0);
    assert!(
        scratch
            .read("workspan-results/sh-1/report.html")
            .contains("solve:")
    );
    assert_eq!(
        scratch.json(&["analyze", "workspan-results/sh-1", "--json"]),
        result
    );

    scratch.exits(0, &args);
    assert!(scratch.path("workspan-results/sh-2/plan.json").exists());
    assert!(
        scratch
            .refusal(&run("--out workspan-results/sh-1", "true"))
            .contains("already holds a study")
    );
}

#[test]
fn bad_input_is_named_before_anything_runs() {
    let scratch = Scratch::new();
    scratch.write("file", "").write("script.sh", "true");
    for (options, named) in [
        ("-p 1,0", "`0`"),
        ("-r 0", "'0'"),
        (
            "--time-from solve:(",
            "--time-from 'solve:(': unclosed group",
        ),
        ("--time-from solve", "parentheses"),
        ("--timeout soon", "`soon`"),
        ("--input missing.txt", "missing.txt"),
        (
            "--reference no-such-program",
            "no such command: no-such-program",
        ),
        ("--out file/study", "cannot write file/study"),
        ("--weak", "-n"),
        ("-p 2 --proposal 10", "two worker counts"),
        ("-p 1,2 --predict-size 10", "two sizes"),
        ("--account physics", "--launcher slurm"),
    ] {
        let message = scratch.refusal(&run(options, "touch ran"));
        assert!(message.contains(named), "{message}");
    }
    for (command, fix) in [
        ("no-such-program", "PATH"),
        ("./script.sh", "chmod +x"),
        ("echo {p} | cat", "--shell"),
    ] {
        assert!(
            scratch.refusal(&["run", "--", command]).contains(fix),
            "{command}"
        );
    }
    assert!(!scratch.path("ran").exists() && !scratch.path("workspan-results").exists());
}

#[test]
fn a_dry_run_shows_the_commands_and_touches_nothing() {
    let scratch = Scratch::new();
    let shown = scratch.text(&[
        "run",
        "-p",
        "1,2",
        "-L",
        "name",
        r"a b,c\,d",
        "--dry-run",
        "--",
        "J={p}",
        "touch",
        "{name}",
    ]);
    assert!(
        shown.contains("p=2 name=a b: J=2 touch 'a b'\n") && shown.contains("touch c,d\n"),
        "{shown}"
    );
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
}

#[test]
fn doubled_braces_reach_the_program_as_single_ones() {
    let scratch = Scratch::new();
    scratch.exits(
        0,
        &run("-p 2 -r 1", "echo {{p}} {{n}} $OMP_NUM_THREADS > got"),
    );
    assert_eq!(scratch.read("got"), "{p} {n} 2\n");
}

#[test]
fn no_successful_run_is_a_failure_that_shows_the_output() {
    let output = Scratch::new().exits(
        1,
        &["run", "-p", "1", "--shell", "--", "echo broken >&2; exit 3"],
    );
    assert!(common::unwrapped(&String::from_utf8_lossy(&output.stdout)).contains("“broken”"));
}

#[test]
fn a_hang_is_a_time_out_and_later_points_run() {
    let scratch = Scratch::new();
    let result = scratch.json(&run(
        "-p 1,2,4 -r 1 --timeout 2s",
        "test {p} != 2 || { sleep 600 & echo $! > pid; wait; }",
    ));
    assert_eq!(column(&result, "failed"), serde_json::json!([0, 1, 0]));
    assert!(column(&result, "seconds")[1].is_null() && is_gone(scratch.read("pid").trim()));
}

#[test]
fn a_command_that_deletes_its_input_is_caught_and_works_in_its_own_folder() {
    let scratch = Scratch::new();
    let output = scratch
        .write("in", "")
        .exits(1, &run("-p 1,2", "rm in # {p}"));
    assert!(has_finding(
        &serde_json::from_slice(&output.stdout).unwrap(),
        "state-changed"
    ));

    let args = [
        "run",
        "-p",
        "1,2",
        "-r",
        "2",
        "--json",
        "--out",
        "it's here",
        "--prepare",
        "mkdir {run}/in",
        "--",
        "rmdir",
        "{run}/in",
    ];
    assert_eq!(
        column(&scratch.json(&args), "runs"),
        serde_json::json!([2, 2])
    );
}

#[test]
fn every_run_reads_the_whole_input() {
    let scratch = Scratch::new();
    scratch.write("in", "data\n");
    scratch.exits(0, &run("-p 1,2 -r 1 --input in", "cat >> named"));
    assert_eq!(scratch.read("named"), "data\ndata\n");
    if cfg!(target_os = "linux") {
        let redirected = std::fs::File::open(scratch.path("in")).unwrap();
        scratch
            .command(&run("-p 1,2 -r 1", "cat >> redirected"))
            .stdin(redirected)
            .output()
            .unwrap();
        assert_eq!(scratch.read("redirected"), "data\ndata\n");
    }
}

#[test]
fn data_in_a_pipe_is_refused_even_if_it_comes_late() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&run(
        "-p 1 -r 1",
        "touch started; until test -e go; do sleep 0.05; done",
    ));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the start", || scratch.path("started").exists());
    child.stdin.take().unwrap().write_all(b"data").unwrap();
    scratch.write("go", "");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--input FILE"));
}

#[test]
fn after_an_interrupt_or_a_kill_no_child_is_left_and_the_study_resumes() {
    for signal in ["INT", "KILL"] {
        let scratch = Scratch::new();
        let (mut study, hanging) = hanging_study(&scratch);
        assert!(
            scratch
                .refusal(&["run", "--resume", "study"])
                .contains("another workspan")
        );
        assert!(kill(signal, &study.id().to_string()));
        assert!(!study.wait().unwrap().success());
        eventually("the end of the child", || is_gone(&hanging));
        assert_eq!(scratch.path("cleaned").exists(), signal == "INT");

        let partial = scratch.json(&["analyze", "study", "--json"]);
        assert!(
            has_finding(&partial, "incomplete")
                && column(&partial, "runs") == serde_json::json!([1, 0])
        );
        let whole = scratch
            .write("go", "")
            .json(&["run", "--resume", "study", "--json"]);
        assert!(!has_finding(&whole, "incomplete") && !has_finding(&whole, "failed"));
        assert_eq!(column(&whole, "runs"), serde_json::json!([2, 2]));
    }
}

#[test]
fn when_the_disk_fills_what_was_measured_is_kept_and_the_study_resumes() {
    let scratch = Scratch::new();
    // A limit on the size of files fails a write in mid-line, as a full disk does.
    let script =
        r#"trap '' XFSZ; ulimit -f 8; exec "$0" run -p 1,2 -r 20 -w 1 --out study -- true"#;
    let mut limited = std::process::Command::new("sh");
    let output = limited
        .args(["-c", script, env!("CARGO_BIN_EXE_workspan")])
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("cannot write study/runs/")
    );
    assert!(column(&scratch.json(&["analyze", "study", "--json"]), "runs")[0].as_u64() > Some(0));
    assert_eq!(
        column(
            &scratch.json(&["run", "--resume", "study", "--json"]),
            "runs"
        ),
        serde_json::json!([20, 20])
    );
}

#[test]
fn an_argument_that_is_not_utf8_reaches_the_program() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    let mut command = scratch.command(&run("-p 1 -r 1", r#"printf %s "$0" > got"#));
    assert!(
        command
            .arg(std::ffi::OsStr::from_bytes(b"caf\xe9"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(std::fs::read(scratch.path("got")).unwrap(), b"caf\xe9");
}

#[test]
fn slurm_scripts_can_be_read_without_slurm_and_a_missing_launcher_is_named() {
    let scratch = Scratch::new();
    let without_launchers = |options: &str| {
        let args = Vec::from_iter(
            ["run"]
                .into_iter()
                .chain(options.split(' '))
                .chain(["--", "/bin/sh"]),
        );
        let output = scratch
            .command(&args)
            .env("PATH", scratch.path(""))
            .env_remove("SLURM_JOB_ID")
            .output()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    for (options, expected) in [
        ("--launcher mpi", "no such command: mpirun; install"),
        ("--launcher slurm -p 1,2", "--time-limit 30m"),
        ("--launcher slurm -p 1,2 --time-limit 2:00", "name the unit"),
        ("--launcher slurm -p 1,2 --time-limit 2h", "login node"),
        (
            "--launcher slurm -p 1,2 --time-limit 26h --dry-run",
            "#SBATCH --time=1-02:00:00\n",
        ),
        (
            "--launcher slurm -p 1,2 --time-limit 2h --dry-run",
            "at most 6.00 core-hours",
        ),
        (
            "--launcher slurm -p 1 --time-limit 2h --account ab12 --dry-run",
            "#SBATCH --account=ab12\n",
        ),
    ] {
        let output = without_launchers(options);
        assert!(output.contains(expected), "{options}: {output}");
    }
}

#[test]
#[ignore = "needs pigz"]
fn pigz_is_measured_with_its_threads_and_cpu_time() {
    let scratch = Scratch::new();
    let text: String = (0..1_000_000_u64)
        .map(|number| format!("{}\n", number * number))
        .collect();
    let result = scratch.write("big", text).json(&[
        "run", "-p", "1,2", "-r", "1", "--json", "--", "pigz", "-p", "{p}", "-k", "-f", "big",
    ]);
    let usage = column(&result, "usage");
    assert!(
        usage[0]["user"].as_f64() > Some(0.01)
            && usage[0]["threads"] == 1
            && usage[1]["threads"].as_u64() > Some(2)
    );
}
