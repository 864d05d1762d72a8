//! `workspan profile` on OpenMP programs from real compilers.
//!
//! The programs burn set amounts of CPU time, so their profiles hold on a busy machine.

#[path = "../common/mod.rs"]
mod common;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Scratch, assert_near, unwrapped};
use serde_json::Value;

const KNOWN: &str = "../../examples/openmp/known.c";
const CONSTRUCTS: &str = "tests/openmp/constructs.cpp";

/// Recorded once on 1 thread and once on 8.
const ON_EIGHT: [&str; 7] = [
    "profile",
    "--json",
    "--out=out",
    "-r1",
    "--predict",
    "8",
    "--",
];

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder with `./a.out`.
fn built(compiler: &str, path: &str, flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    compile(&scratch, compiler, &source(path), flags);
    scratch
}

fn compile(scratch: &Scratch, compiler: &str, file: &Path, flags: &[&str]) {
    let mut command = Command::new(compiler);
    command.args(["-fopenmp", "-O2"]).arg(file).args(flags);
    assert!(
        command
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
}

fn on_eight(scratch: &Scratch, command: &[&str]) -> Value {
    scratch.json(&[&ON_EIGHT, command].concat())
}

fn each<'a>(list: &'a Value, key: &'a str) -> impl Iterator<Item = &'a Value> {
    list.as_array().unwrap().iter().map(move |item| &item[key])
}

fn sites_of<'a>(profile: &'a Value, kind: &str) -> Vec<&'a Value> {
    let sites = profile["sites"].as_array().unwrap().iter();
    sites.filter(|site| site["kind"] == kind).collect()
}

fn says(profile: &Value, words: &str) -> bool {
    each(&profile["findings"], "text").any(|text| text.as_str().unwrap().contains(words))
}

/// Starting the process and its runtime adds a few milliseconds.
#[track_caller]
fn assert_takes(profile: &Value, milliseconds: f64) {
    let time = profile["forecast"][1]["seconds"].as_f64().unwrap() * 1e3;
    let allowed = 0.88 * milliseconds..1.15 * milliseconds + 3.0;
    assert!(
        allowed.contains(&time),
        "{time} is not {milliseconds}: {profile:#}"
    );
}

#[test]
#[ignore = "needs gcc, clang and libomp-dev"]
fn programs_with_a_known_answer_are_forecast() {
    let answers = [
        ("amdahl", 45.0),
        ("triangle", 86.64),
        ("dynamic", 42.0),
        ("barriers", 40.0),
        ("critical", 66.0),
        ("tree", 37.0),
        ("wavefront", 39.0),
    ];
    for compiler in ["gcc", "clang"] {
        let scratch = built(compiler, KNOWN, &["-g"]);
        for (case, milliseconds) in answers {
            assert_takes(&on_eight(&scratch, &["./a.out", case]), milliseconds);
        }
    }
}

#[test]
#[ignore = "needs g++, clang and libomp-dev"]
fn every_construct_is_followed() {
    let cases = "sections singles downwards guided nested taskloop orphans undeferred locks \
                 ordered two-threads forks";
    for compiler in ["g++", "clang++"] {
        let scratch = built(compiler, CONSTRUCTS, &["-g"]);
        for case in cases.split(' ') {
            let profile = on_eight(&scratch, &["./a.out", case]);
            assert_takes(&profile, 40.0);
            assert_eq!(says(&profile, "had a size of 2"), case == "two-threads");
            let mut files = each(&profile["sites"], "file");
            assert!(
                files.all(|file| file.as_str().unwrap().ends_with("constructs.cpp")),
                "{profile:#}"
            );
        }
        for (case, reason) in [
            ("exits", "exited inside"),
            ("other-thread", "other than the main"),
        ] {
            let output = scratch.exits(1, &[&ON_EIGHT[..], &["./a.out", case]].concat());
            assert!(unwrapped(&String::from_utf8_lossy(&output.stderr)).contains(reason));
        }
        let message = scratch.refusal(&["profile", "./a.out"]);
        assert!(unwrapped(&message).contains("no OpenMP call"), "{message}");
    }
}

#[test]
#[ignore = "needs gcc, clang and libomp-dev"]
fn a_region_is_named_by_its_line_and_has_its_imbalance() {
    for compiler in ["gcc", "clang"] {
        let profile = on_eight(&built(compiler, KNOWN, &["-g"]), &["./a.out", "triangle"]);
        let [region] = sites_of(&profile, "parallel")[..] else {
            panic!("{profile:#}");
        };
        assert_eq!(
            region["source"],
            "#pragma omp parallel for schedule(static)"
        );
        assert_near(&region["imbalance"], 1.0 - 370.56 / 8.0 / 86.64, 0.05);
    }
}

#[test]
#[ignore = "needs gcc, clang and libomp-dev"]
fn without_debug_information_a_region_is_named_by_its_function() {
    for compiler in ["gcc", "clang"] {
        let name = |flags| {
            let profile = on_eight(&built(compiler, KNOWN, flags), &["./a.out", "amdahl"]);
            sites_of(&profile, "parallel")[0]["name"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        assert_eq!(name(&[]), "parallel region at amdahl");
        assert!(name(&["-s"]).starts_with("parallel region at a.out+0x"));
    }
}

#[test]
#[ignore = "needs gfortran and libomp-dev"]
fn fortran_is_profiled() {
    let scratch = built("gfortran", "tests/openmp/triangle.f90", &["-g"]);
    let profile = on_eight(&scratch, &["./a.out"]);
    let mut regions = sites_of(&profile, "parallel");
    regions.sort_by_key(|region| region["line"].as_u64());
    assert_near(&regions[0]["imbalance"], 7.0 / 15.0, 0.2);
    assert_near(&regions[1]["imbalance"], 0.0, 0.2);
    assert!(
        regions[1]["source"]
            .as_str()
            .unwrap()
            .contains("schedule(dynamic)")
    );
}

#[test]
#[ignore = "needs gcc and libomp-dev"]
fn a_profile_has_forecasts_only_where_it_was_recorded() {
    let scratch = built("gcc", KNOWN, &["-g"]);
    let counts = |profile: &Value| Value::from_iter(each(&profile["forecast"], "workers").cloned());
    let profile = scratch.json(&["profile", "--json", "--out=a", "-p1", "./a.out", "critical"]);
    assert_eq!(
        counts(&profile),
        serde_json::json!([1, 2, 4, 8, 16, 32, 64])
    );
    assert_near(&profile["measured"][0]["seconds"], 0.32, 0.1);
    assert!(says(&profile, "is held for"));
    let again = scratch.json(&["analyze", "--json", "--predict=48", "a"]);
    assert_eq!(again["forecast"], profile["forecast"]);
    assert!(says(&again, "no forecast for 48 workers"));
    on_eight(&scratch, &["./a.out", "amdahl"]);
    let comparison = scratch.json(&["compare", "--json", "a", "out"]);
    assert_eq!(
        Vec::from_iter(each(&comparison["points"], "workers")),
        [1, 8]
    );
}

#[test]
#[ignore = "needs gcc and libomp-dev"]
fn the_program_is_found_behind_a_shell_and_runs_once_if_asked() {
    let scratch = built("gcc", KNOWN, &[]);
    scratch.write("job", "#!/bin/sh\necho >> runs\n./a.out amdahl > log\n");
    std::fs::set_permissions(scratch.path("job"), PermissionsExt::from_mode(0o755)).unwrap();
    assert!(says(
        &scratch.json(&["profile", "--json", "-r1", "./job"]),
        "The only run"
    ));
    assert_eq!(scratch.read("runs"), "\n");
    assert_takes(
        &on_eight(&scratch, &["sh", "-c", "./a.out amdahl; true"]),
        45.0,
    );
    let hidden = [
        "--json",
        "-r1",
        "-p1",
        "--predict=8",
        "sh",
        "-c",
        "./a.o?t amdahl; true",
    ];
    let message = scratch.refusal(&[&["profile"], &hidden[..]].concat());
    assert!(unwrapped(&message).contains("--openmp"), "{message}");
    let profile = scratch.json(&[&["profile", "--openmp"], &hidden[..]].concat());
    assert_near(&profile["forecast"][1]["speedup"], 220.0 / 45.0, 0.8);
}

#[test]
#[ignore = "needs gcc and libomp-dev"]
fn what_cannot_work_is_refused_before_it_runs() {
    let scratch = Scratch::new();
    let refusal = |call: &str, flags: &[&str]| {
        let program = format!(
            "#include <omp.h>\n#include <stdio.h>\nint main(void) {{\nfopen(\"ran\", \"w\");\n\
             #pragma omp parallel\n{call};\n}}\n"
        );
        compile(
            &scratch,
            "gcc",
            &scratch.write("a.c", program).path("a.c"),
            flags,
        );
        unwrapped(&scratch.refusal(&["profile", "./a.out"]))
    };
    let message = refusal("#pragma omp target\nputs(\"\")", &[]);
    assert!(
        message.contains("needs GOMP_target_ext@GOMP_4.5"),
        "{message}"
    );
    assert!(refusal("puts(\"\")", &["-static", "-w"]).contains("statically"));
    compile(&scratch, "gcc", &source(KNOWN), &[]);
    let mut command = scratch.command(&["profile", "./a.out"]);
    let output = command.env("WORKSPAN_LIBOMP", "a.c").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(unwrapped(&String::from_utf8_lossy(&output.stderr)).contains("not LLVM's libomp"));
    assert!(!scratch.path("ran").exists());
}

#[test]
#[ignore = "needs gcc, clang and libomp-dev"]
fn iterations_that_wait_for_each_other_give_no_silent_forecast() {
    let scratch = Scratch::new();
    let program = "int main(void) {\n#pragma omp parallel for ordered(1)\n\
                   for (int i = 1; i < 16; i++) {\n#pragma omp ordered depend(sink: i - 1)\n\
                   #pragma omp ordered depend(source)\n}\n}\n";
    let file = scratch.write("a.c", program).path("a.c");
    compile(&scratch, "clang", &file, &[]);
    assert!(says(&on_eight(&scratch, &["./a.out"]), "cannot be trusted"));
    compile(&scratch, "gcc", &file, &[]);
    assert!(unwrapped(&scratch.refusal(&["profile", "./a.out"])).contains("`ordered depend`"));
}

#[test]
fn a_program_of_no_known_kind_is_pointed_to_run() {
    let message = unwrapped(&Scratch::new().refusal(&["profile", "true"]));
    assert!(message.contains("OpenMP") && message.contains("`workspan run`"));
}
