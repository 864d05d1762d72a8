//! `workspan profile` on real programs, and saved profiles in `analyze` and `compare`.
//!
//! The programs burn CPU time, which the profiler tells from waiting for a CPU, so a busy machine
//! moves their figures little. The benchmark holds them to the targets.

mod common;

use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use common::{Scratch, assert_near, unwrapped};
use serde_json::Value;

const FIXTURE: &str = include_str!("../../workspan-trace/tests/fixtures/version-1.workspan");

static SPECIMENS: LazyLock<String> = LazyLock::new(|| {
    let build = Command::new(env!("CARGO"))
        .args(["build", "--message-format=json", "-p", "workspan-trace"])
        .args(["--example", "specimens"])
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    let messages = serde_json::Deserializer::from_slice(&build.stdout).into_iter::<Value>();
    let mut paths = messages.filter_map(|m| Some(m.ok()?["executable"].as_str()?.to_owned()));
    paths.next().expect("the example builds")
});

fn once(specimen: &str) -> Value {
    Scratch::new().json(&["profile", "--json", "-r", "1", "--", &SPECIMENS, specimen])
}

fn failure(specimen: &str) -> String {
    let output = Scratch::new().exits(1, &["profile", "--json", "--", &SPECIMENS, specimen]);
    assert!(output.stdout.is_empty());
    unwrapped(&String::from_utf8(output.stderr).unwrap())
}

fn findings(result: &Value, kind: &str) -> String {
    let findings = result["findings"].as_array().unwrap().iter();
    let of_kind = findings.filter(|finding| finding["kind"] == kind);
    of_kind.map(|f| f["text"].as_str().unwrap()).collect()
}

#[test]
fn a_program_with_a_known_answer_is_measured_reported_and_reopened() {
    let scratch = Scratch::new();
    let result = scratch.json(&[
        "profile", "--json", "--out", "r", &SPECIMENS, "phases", "4000",
    ]);
    assert_near(&result["work"], 0.408, 0.1);
    assert_near(&result["parallelism"], 5.1, 1.2);
    assert_near(&result["regions"][0]["parallelism"], 91.0 / 9.0, 3.0);
    assert_eq!(result["sites"][0]["name"], r#"serial code before "solve""#);
    assert_eq!(result["forecast"][12]["workers"], 4096);
    assert!(findings(&result, "critical-path").starts_with("The serial code before"));

    let sites = result["sites"].as_array().unwrap();
    let the_loop = sites.iter().find(|site| site["kind"] == "loop").unwrap();
    assert!(the_loop["file"].as_str().unwrap().ends_with("specimens.rs"));
    assert_near(&the_loop["work"], 0.256, 0.07);
    let spans = sites.iter().map(|site| site["span"].as_f64().unwrap());
    assert_near(&result["span"], spans.sum(), 1e-9);

    assert!(scratch.read("r/report.html").contains("Flame graph"));
    assert_eq!(scratch.json(&["analyze", "--json", "r"]), result);
}

#[test]
fn the_runs_are_announced_and_no_more_are_made() {
    for (options, runs, announced) in [
        (&["-r", "1"][..], 1, "will run once"),
        (&["-p", "2"][..], 9, "will run 9 times"),
    ] {
        let scratch = Scratch::new();
        let script = ["--", "sh", "-c", "echo >> count; \"$0\" small", &SPECIMENS];
        let output = scratch.exits(0, &[&["profile"], options, &script].concat());
        assert!(String::from_utf8_lossy(&output.stderr).contains(announced));
        assert_eq!(scratch.read("count").len(), runs);
    }
}

#[test]
fn a_program_that_exits_or_works_in_another_thread_has_the_same_graph() {
    for specimen in ["small", "exits-after", "in-a-thread"] {
        let result = once(specimen);
        assert_near(&result["work"], 0.06, 0.025);
        assert_eq!(result["strands"], 22, "{specimen}");
        assert_eq!(findings(&result, "unmeasurable"), "", "{specimen}");
    }
}

#[test]
fn what_the_graph_does_not_show_is_said() {
    for (specimen, said) in [
        ("exits-inside", "exited inside a parallel call"),
        ("helper-thread", "Other threads used"),
        ("serial-child", "Child processes used"),
    ] {
        let findings = findings(&once(specimen), "unmeasurable");
        assert!(findings.contains(said), "{specimen}: {findings}");
    }
}

#[test]
fn a_program_without_parallel_code_has_a_parallelism_of_one() {
    let result = once("serial");
    assert_eq!(result["parallelism"], 1.0);
    assert!(findings(&result, "serial-fraction").contains("reached no `join`"));
}

#[test]
fn a_run_that_has_no_right_profile_gets_a_message_and_no_number() {
    for (specimen, message) in [
        ("panics", "leaf 5 is bad"),
        ("vanishes", "without saving its profile"),
        ("two-threads", "two threads were in parallel code at once"),
        ("parallel-child", "parallel code in 2 processes"),
    ] {
        let said = failure(specimen);
        assert!(said.contains(message), "{specimen}: {said}");
    }
}

#[test]
fn an_interruption_keeps_the_runs_before_it() {
    let scratch = Scratch::new();
    let script = "if [ -e ran ]; then kill -INT $PPID; sleep 60; fi; touch ran; \"$0\" small";
    let output = scratch.exits(
        1,
        &[
            "profile", "--out", "r", "--", "sh", "-c", script, &SPECIMENS,
        ],
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("(interrupted)"));
    assert_eq!(
        scratch.json(&["analyze", "--json", "r"])["recorded_runs"],
        1
    );
}

#[test]
fn any_other_program_is_pointed_to_run() {
    let scratch = Scratch::new();
    assert!(
        scratch
            .refusal(&["profile", "true"])
            .contains("use `workspan run`")
    );
    assert!(!scratch.path("workspan-results").exists());
}

#[test]
fn an_earlier_profile_is_not_overwritten() {
    let scratch = Scratch::new();
    scratch.write("profile.workspan", FIXTURE);
    scratch.text(&["profile", "-r", "1", "--out", ".", &SPECIMENS, "small"]);
    assert_eq!(scratch.read("earlier-1.profile.workspan"), FIXTURE);
    let compared = scratch.json(&["compare", "--json", "earlier-1.profile.workspan", "."]);
    assert_eq!(compared["profiles"][0]["work"], 0.065);
    assert_eq!(compared["profiles"][1]["strands"], 22);
}

#[test]
fn a_saved_profile_exports_cilkscales_csv_and_folded_stacks() {
    let scratch = Scratch::new();
    scratch
        .write("saved", FIXTURE)
        .text(&["analyze", "saved", "--out", "r"]);
    let csv = scratch.read("r/cilkscale.csv");
    let rows: Vec<_> = csv.lines().collect();
    assert_eq!(
        rows[0],
        "tag,work (seconds),span (seconds),parallelism,burdened_span (seconds),burdened_parallelism"
    );
    assert!(rows[1].starts_with("solve,0.06,0.018,") && rows[2].starts_with(",0.065,0.023,"));
    assert_eq!(
        scratch.read("r/span.folded"),
        "serial code before \"solve\" 5000000\n\
         region \"solve\";join at main.rs:11 10000000\n\
         region \"solve\";scope at main.rs:12 2000000\n\
         region \"solve\";scope at main.rs:12;spawn at main.rs:13 4000000\n\
         region \"solve\";scope at main.rs:12;spawn at main.rs:13;loop at relax 2000000\n"
    );
}

#[test]
fn a_damaged_profile_is_refused() {
    let scratch = Scratch::new();
    scratch.write("cut", &FIXTURE[..FIXTURE.len() / 2]);
    assert!(scratch.refusal(&["analyze", "cut"]).contains("damaged"));
    scratch.write("empty.workspan", "");
    assert!(
        scratch
            .refusal(&["analyze", "empty.workspan"])
            .contains("not a profile")
    );
}

#[test]
fn prepare_comes_before_every_run_and_its_failure_is_named() {
    let scratch = Scratch::new();
    let profile = |prepare| {
        let options = ["profile", "-r2", "-p1", "--prepare", prepare];
        [&options[..], &[SPECIMENS.as_str(), "phases", "10"]].concat()
    };
    scratch.exits(0, &profile("printf x >> prepared"));
    assert_eq!(scratch.read("prepared"), "xxxx");
    let message = String::from_utf8(scratch.exits(1, &profile("false")).stderr).unwrap();
    assert!(message.contains("--prepare did not finish"), "{message}");
}

#[test]
fn work_that_is_divided_by_the_worker_count_is_recorded_for_each_count() {
    let scratch = Scratch::new();
    let profile = |options: &[&str], specimen| {
        let program = [SPECIMENS.as_str(), specimen];
        scratch.json(&[&["profile", "--json", "--predict=8"], options, &program].concat())
    };
    let forecasts = |profile: &Value| profile["forecast"].as_array().unwrap().len();
    let doubts = |profile: &Value| profile["findings"].to_string().contains("told of one");

    let divided = profile(&["-r2", "-p1"], "one-piece-each");
    assert_eq!(forecasts(&divided), 2);
    let join = (divided["sites"].as_array().unwrap().iter()).find(|it| it["kind"] == "join");
    assert_eq!(join.unwrap()["tasks"], 8);
    assert!(!doubts(&divided));

    let only_asks = profile(&["-r2", "-p1"], "asks");
    assert!(forecasts(&only_asks) > 10 && !doubts(&only_asks));
    assert!(doubts(&profile(&["-r1"], "one-piece-each")));
}

#[test]
fn a_folder_takes_one_profile_at_a_time() {
    let scratch = Scratch::new();
    let second = r#"! "$0" profile -r1 --out out "$1" small 2> refusal && exec "$1" small"#;
    let program = [
        "sh",
        "-c",
        second,
        env!("CARGO_BIN_EXE_workspan"),
        &SPECIMENS,
    ];
    scratch.exits(
        0,
        &[&["profile", "-r1", "--out", "out"][..], &program].concat(),
    );
    assert!(unwrapped(&scratch.read("refusal")).contains("another workspan is saving"));
}

#[test]
fn a_busy_machine_adds_nothing_to_the_work_while_the_main_thread_sleeps() {
    let (scratch, done) = (Scratch::new(), AtomicBool::new(false));
    let mut command = scratch.command(&["profile", "--json", "-r1", "-p1", &SPECIMENS]);
    let output = thread::scope(|scope| {
        for _ in 0..2 * thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !done.load(Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        (
            command.arg("caller-sleeps").output(),
            done.store(true, Relaxed),
        )
            .0
    });
    let profile: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let work = profile["work"].as_f64().unwrap();
    assert!((0.15..0.27).contains(&work), "{work}");
}

#[test]
fn a_profile_that_was_cut_short_says_so() {
    let scratch = Scratch::new();
    let third_fails = r#"printf x >> runs; test "$(cat runs)" != xxx && exec "$0" small"#;
    let program = ["sh", "-c", third_fails, &SPECIMENS];
    scratch.exits(1, &[&["profile", "--out", "out"][..], &program].concat());
    let findings = scratch.json(&["analyze", "--json", "out"])["findings"].to_string();
    assert!(findings.contains("was cut short"), "{findings}");
}
