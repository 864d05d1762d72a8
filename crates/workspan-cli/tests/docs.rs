//! The `console` examples in the manual print what it says that they print, and the commands of
//! its jobs do what it says that they do.

mod common;

use std::path::Path;
use std::process::Command;

use common::Scratch;
use serde_json::Value;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const WORKSPAN: &str = env!("CARGO_BIN_EXE_workspan");

#[test]
fn examples_in_the_docs_are_true() {
    // The examples name their files from the repository's root.
    std::env::set_current_dir(ROOT).unwrap();
    trycmd::TestCases::new()
        .register_bin("workspan", Path::new(WORKSPAN))
        .env("COLUMNS", "100")
        .case("README.md")
        .case("docs/*.md")
        .case("docs/jobs/*.md");
}

/// Runs the `sh` examples of a page in order, in a folder that has only `examples`.
fn follow(page: &str) -> Scratch {
    let text = std::fs::read_to_string(format!("{ROOT}/docs/jobs/{page}")).unwrap();
    let blocks = text
        .split("```")
        .filter_map(|part| part.strip_prefix("sh\n"));
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(format!("{ROOT}/examples"), scratch.path("examples")).unwrap();
    let script = String::from_iter(
        ["workspan() { \"$0\" \"$@\"; }\n"]
            .into_iter()
            .chain(blocks),
    );
    let output = Command::new("bash")
        .args(["-ec", &script, WORKSPAN])
        .current_dir(scratch.path(""))
        .env("WORKSPAN_FIGURES", "svg")
        .env("XDG_CACHE_HOME", scratch.path("cache"))
        .envs(["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"].map(|name| (name, "1")))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    scratch
}

/// The last point of a study.
fn largest(scratch: &Scratch, study: &str) -> Value {
    let result = scratch.json(&["analyze", study, "--json"]);
    result["series"][0]["points"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .clone()
}

#[test]
#[ignore = "needs xz"]
fn a_thread_count_is_chosen_for_xz() {
    let scratch = follow("threads.md");
    // xz starts a thread for each block, beside its main thread.
    let threads = |study| {
        largest(&scratch, study)["usage"]["threads"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(
        ["xz-large", "xz-small", "xz-blocks"].map(threads),
        [3, 2, 3]
    );
    assert_eq!(largest(&scratch, "xz.json"), largest(&scratch, "xz-large"));
}

#[test]
#[ignore = "needs Open MPI, LAMMPS and two cores"]
fn a_proposal_is_written_for_lammps() {
    let scratch = follow("proposal.md");
    for (study, kind) in [("strong", "strong scaling"), ("weak", "weak scaling")] {
        assert_eq!(largest(&scratch, study)["size"], 40.0);
        let section = scratch.read(&format!("{study}/proposal.md"));
        assert!(section.contains(kind) && section.contains("10,000 times the benchmark"));
        assert!(
            scratch
                .path(&format!("{study}/figures/proposal.svg"))
                .exists()
        );
    }
}

#[test]
#[ignore = "needs crates.io"]
fn a_rayon_programs_bottleneck_is_found_and_removed() {
    let scratch = follow("bottleneck.md");
    let sites = |profile| scratch.json(&["analyze", profile, "--json"])["sites"].clone();
    let (before, after) = (sites("collatz/before"), sites("collatz/after"));
    let has = |sites: &Value, name: &str| {
        sites
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["name"] == name)
    };
    assert!(has(&before, "serial code after main.rs:12") && !has(&before, "loop at main.rs:13"));
    assert!(has(&after, "loop at main.rs:13"));
}
