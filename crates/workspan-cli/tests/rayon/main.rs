//! `cargo workspan`, and profiles of rayon programs, on a workspace as a user would have it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;

const SPECIMEN: &str = include_str!("specimen.rs");
const WORKSPAN: &str = env!("CARGO_BIN_EXE_workspan");
const SUBCOMMAND: &str = env!("CARGO_BIN_EXE_cargo-workspan");

/// Kept between runs, so that rayon is compiled once.
fn scratch(path: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("rayon")
        .join(path)
}

fn write(path: &str, text: &str) {
    let path = scratch(path);
    if fs::read_to_string(&path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.with_file_name("")).unwrap();
        fs::write(path, text).unwrap();
    }
}

fn package(folder: &str, name: &str, rest: &str) {
    let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n{rest}");
    write(&format!("{folder}/Cargo.toml"), &manifest);
}

fn run(program: &str, folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(folder);
    command
        .env("XDG_CACHE_HOME", scratch("cache"))
        .env("WORKSPAN_FIGURES", "svg")
        .env_remove("CARGO_TARGET_DIR");
    command.output().unwrap()
}

fn succeeded(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// A member of a workspace, with a dependency outside that, `workspan`, and an old rayon-core.
static APP: LazyLock<PathBuf> = LazyLock::new(|| {
    package("user/helper", "helper", "[workspace]");
    write("user/helper/src/lib.rs", "pub const ANSWER: u32 = 42;");
    write(
        "user/a project/Cargo.toml",
        "[workspace]\nresolver = '3'\nmembers = ['app']",
    );
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("workspan");
    let dependencies = format!(
        "[dependencies]\nrayon = '=1.10.0'\nhelper.path = '../../helper'\nworkspan.path = {runtime:?}"
    );
    package("user/a project/app", "app", &dependencies);
    write("user/a project/app/src/main.rs", SPECIMEN);
    let app = scratch("user/a project/app");
    succeeded(run(env!("CARGO"), &app, "update --workspace"));
    succeeded(run(
        env!("CARGO"),
        &app,
        "update rayon-core --precise 1.12.1",
    ));
    app
});

fn try_profile(options: &str, case: &str) -> Output {
    _ = fs::remove_dir_all(APP.join(case));
    let arguments =
        format!("profile --json --timeout 120 --out {case} {options} -- cargo run -- {case}");
    run(WORKSPAN, &APP, &arguments)
}

fn profile(options: &str, case: &str) -> Value {
    serde_json::from_str(&succeeded(try_profile(options, case))).unwrap()
}

fn line(comment: &str) -> usize {
    let ending = format!("// {comment}");
    1 + SPECIMEN
        .lines()
        .position(|line| line.ends_with(&ending))
        .unwrap()
}

fn site<'a>(report: &'a Value, comment: &str) -> &'a Value {
    let is_it = |site: &&Value| site["kind"] != "serial" && site["line"] == line(comment);
    let site = report["sites"].as_array().unwrap().iter().find(is_it);
    site.unwrap_or_else(|| panic!("no {comment} in {:#}", report["sites"]))
}

fn texts(report: &Value) -> impl Iterator<Item = &str> {
    let findings = report["findings"].as_array().unwrap();
    findings.iter().filter_map(|it| it["text"].as_str())
}

fn assert_marked(report: &Value, comment: &str, words: &str) {
    let place = format!("main.rs:{}", line(comment));
    let is_it = |text: &str| text.contains(&place) && text.contains(words);
    assert!(texts(report).any(is_it), "{comment}: {report:#}");
}

#[test]
#[ignore = "needs crates.io"]
fn the_stand_in_is_linked_and_the_users_files_stay_as_they_are() {
    let files = || {
        ["Cargo.toml", "../Cargo.toml", "../Cargo.lock"].map(|it| fs::read(APP.join(it)).unwrap())
    };
    let before = files();
    let output = succeeded(run(SUBCOMMAND, &APP, "workspan run --locked -- which"));
    assert!(output.starts_with("42 workspan_rayon::"), "{output}");
    assert_eq!(files(), before);
    assert!(APP.join("../target/workspan/debug/app").exists());
    assert!(!APP.join("../target/debug").exists());
}

#[test]
#[ignore = "needs crates.io"]
fn tests_and_benchmarks_get_the_stand_in_too() {
    let tests = succeeded(run(SUBCOMMAND, &APP, "workspan test"));
    assert!(tests.contains("is_on_the_stand_in ... ok"), "{tests}");
    let arguments = "workspan bench --profile dev -- --test is_on";
    let benchmarks = succeeded(run(SUBCOMMAND, &APP, arguments));
    assert!(benchmarks.contains("1 passed"), "{benchmarks}");
}

#[test]
#[ignore = "needs crates.io"]
fn each_iterator_is_charged_to_the_users_line() {
    let report = profile("--runs 1 --predict 8", "loops");
    for comment in ["flat", "inner", "outer", "sort"] {
        let site = site(&report, comment);
        assert_eq!(
            (&site["file"], &site["kind"]),
            (&"app/src/main.rs".into(), &"loop".into())
        );
        assert!(site["source"].as_str().unwrap().ends_with(comment));
    }
    let work = |comment| site(&report, comment)["work"].as_f64().unwrap();
    assert!(work("flat") > 0.1 && work("inner") > 0.1 && work("outer") < work("inner"));
    let counts = report["forecast"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| &row["workers"]);
    assert!(counts.eq([1, 8].iter()));
}

#[test]
#[ignore = "needs crates.io"]
fn rayon_and_workspan_make_one_profile() {
    let report = profile("--runs 1", "mixed");
    assert_eq!(site(&report, "join")["kind"], "join");
    assert_eq!(site(&report, "task")["tasks"], 2);
    assert!(site(&report, "native")["work"].as_f64().unwrap() > 0.1);
    assert_eq!(report["regions"][0]["name"], "both");
}

#[test]
#[ignore = "needs crates.io"]
fn what_is_not_fork_join_is_marked_at_its_line() {
    let report = profile("--runs 1", "unseen");
    let marks = [
        ("bridge", "par_bridge"),
        ("detached", "detached"),
        ("spin", "spins"),
        ("channel", "channel"),
    ];
    for (comment, word) in marks {
        assert_marked(&report, comment, word);
    }
}

#[test]
#[ignore = "needs crates.io"]
fn a_detached_task_is_recorded_inside_its_spawn() {
    let report = profile("--runs 1 -p 1 --predict 8", "detached");
    assert_eq!(site(&report, "inside")["tasks"], 8);
    assert_marked(&report, "awaited", "as if its spawner waited");
}

#[test]
#[ignore = "needs crates.io"]
fn a_detached_task_that_waits_for_its_spawner_runs_unrecorded() {
    let report = profile("--runs 1 -p 1 --predict 8", "consumer");
    assert_eq!(site(&report, "afterwards")["tasks"], 8);
    assert_marked(&report, "consumer", "beside the recording");
}

#[test]
#[ignore = "needs crates.io"]
fn a_long_chain_of_detached_tasks_does_not_fill_the_stack() {
    let report = profile("--runs 1 -p 1 --predict 2", "chain");
    assert!(texts(&report).any(|text| text.contains("beside the recording")));
}

#[test]
#[ignore = "needs crates.io"]
fn a_pool_of_the_programs_own_size_is_not_timed_as_another() {
    let report = profile("--runs 1 -p 2 --predict 8", "own-size");
    assert_eq!(report["measured"], serde_json::json!([]));
    assert!(texts(&report).any(|text| text.contains("sets the size of a pool")));
    let forecast = report["forecast"].as_array().unwrap();
    assert_eq!(forecast.last().unwrap()["workers"], 3);
}

#[test]
#[ignore = "needs crates.io"]
fn a_loop_is_not_split_by_steals_that_no_thief_has_time_for() {
    // Unoptimised, even the free items outlast a thief's waking.
    let options = "--runs 2 -p 1 --predict 4 --json --out tail -- cargo run --release -- tail";
    let output = run(WORKSPAN, &APP, &format!("profile {options}"));
    let report: Value = serde_json::from_str(&succeeded(output)).unwrap();
    // Real runs on 4 workers have two pieces with costly items. Stolen at every level, four have.
    let speedup = report["forecast"][1]["speedup"].as_f64().unwrap();
    assert!(speedup < 3.0, "{report:#}");
    assert!(
        site(&report, "tail")["source"]
            .to_string()
            .contains("nap_if_last")
    );
}

#[test]
#[ignore = "needs crates.io"]
fn the_programs_own_threads_are_recorded_in_turn() {
    let report = profile("--runs 1 -p 1 --predict 8", "threads");
    assert_eq!(site(&report, "in turn")["tasks"], 4);
    assert!(texts(&report).any(|text| text.contains("one after another")));
}

#[test]
#[ignore = "needs crates.io"]
fn a_stale_lock_file_is_refused_under_locked() {
    package("stale", "stale", "[dependencies]\nrayon = '1'\n[workspace]");
    write("stale/src/main.rs", "fn main() {}");
    write("stale/Cargo.lock", "version = 4\n");
    let output = run(SUBCOMMAND, &scratch("stale"), "workspan build --locked");
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("--locked")
    );
    assert_eq!(
        fs::read_to_string(scratch("stale/Cargo.lock")).unwrap(),
        "version = 4\n"
    );
}

#[test]
#[ignore = "needs crates.io"]
fn the_users_own_runner_does_not_add_a_run() {
    let version = succeeded(run(env!("CARGO"), &APP, "-vV"));
    let host = version.lines().find_map(|it| it.strip_prefix("host: "));
    let runner = format!("[target.{}]\nrunner = 'env'", host.unwrap());
    write("user/a project/app/elsewhere/.cargo/config.toml", &runner);
    write("user/a project/app/elsewhere/runs", "");
    let folder = APP.join("elsewhere");
    succeeded(run(
        WORKSPAN,
        &folder,
        "profile -r1 --out out -- cargo run -- count",
    ));
    assert_eq!(fs::read_to_string(folder.join("runs")).unwrap(), "x");
}

#[test]
#[ignore = "needs crates.io"]
fn tasks_that_wait_for_each_other_are_refused_rather_than_left_to_hang() {
    let output = try_profile("--runs 1 -p 2", "barrier");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!message.contains("Running `true"), "{message}");
    assert_eq!(output.status.code(), Some(1));
    assert!(
        message.contains(&format!("main.rs:{}", line("barrier"))),
        "{message}"
    );
}

#[test]
fn a_package_without_rayon_is_an_error() {
    package("plain", "plain", "[workspace]");
    write("plain/src/main.rs", "fn main() {}");
    let output = run(SUBCOMMAND, &scratch("plain"), "workspan build --offline");
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2));
    assert!(message.contains("depends on rayon"), "{message}");
    assert!(!scratch("plain/Cargo.lock").exists());
}
