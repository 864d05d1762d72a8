//! `workspan analyze`, on small files and on every published file of timings.

mod common;

use std::io::Write;
use std::process::Stdio;

use common::{Scratch, assert_near, shared_data, unwrapped};
use serde_json::Value;

const PLAIN: &str = "workers,seconds\n1,10\n2,5\n4,4\n";

#[test]
fn a_table_on_standard_input_is_analyzed_and_nothing_is_written() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["analyze", "--json"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(PLAIN.as_bytes())
        .unwrap();
    let json: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_near(&json["series"][0]["points"][2]["speedup"], 2.5, 1e-12);
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn the_flag_that_a_refusal_prints_settles_it() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "Cores,Actual\n1,10\n2,19\n");
    assert!(
        scratch
            .refusal(&["analyze", "t.csv"])
            .contains("--rate-column Actual")
    );
    let text = scratch.text(&["analyze", "t.csv", "--rate-column", "Actual"]);
    assert!(
        unwrapped(&text).contains("rates from `Actual` (higher is better)"),
        "{text}"
    );
    assert!(text.contains("1.90×"), "{text}");
}

#[test]
fn bad_input_is_refused_with_its_file_and_cause() {
    let scratch = Scratch::new();
    scratch.write("zero.csv", "workers,seconds\n1,10\n2,0\n");
    scratch.write("one.csv", "workers,seconds\n4,10\n4,11\n");
    for (file, cause) in [
        ("zero.csv", "zero.csv: line 3: the time `0`"),
        ("one.csv", "no series has two worker counts"),
        ("absent.csv", "cannot read absent.csv"),
        (".", "--workers-from"),
    ] {
        let message = scratch.refusal(&["analyze", file]);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_folder_of_logs_takes_two_patterns() {
    let scratch = Scratch::new();
    std::fs::create_dir_all(scratch.path("logs/np4")).unwrap();
    scratch.write("logs/np1.log", "Loop time of 8.0 on 1 procs\n");
    scratch.write("logs/np4/out", "Loop time of 2.5 on 4 procs\n");
    for workers in [r"on (\d+) procs", r"logs/np(\d+)"] {
        let json = scratch.json(&[
            "analyze",
            "logs",
            "--json",
            "--workers-from",
            workers,
            "--time-from",
            r"time of (\S+)",
        ]);
        assert_near(&json["series"][0]["points"][1]["speedup"], 3.2, 1e-12);
    }
}

#[test]
fn a_saved_profile_is_analyzed_alone() {
    let fixtures = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../workspan-trace/tests/fixtures"
    );
    let profile = format!("{fixtures}/version-1.workspan");
    let scratch = Scratch::new();
    scratch.write("t.csv", PLAIN);
    let json = scratch.json(&["analyze", &profile, "--json"]);
    assert!(json["parallelism"].as_f64().unwrap() >= 1.0);
    let message = scratch.refusal(&["analyze", "t.csv", &profile]);
    assert!(message.contains("analyzed alone"), "{message}");
}

enum Expected {
    /// So many series, and a point of the first: its workers and its time.
    Time(usize, u64, f64),
    /// The same with a speedup, where no time is known.
    Speedup(usize, u64, f64),
    /// A work and a span alone, with this parallelism.
    Parallelism(&'static str),
    /// A part of the message.
    Refused(&'static str),
}
use Expected::{Parallelism, Refused, Speedup, Time};

/// Each file, the flags that it needs and its reading. The figures are from the files themselves.
#[rustfmt::skip]
const PUBLISHED: &[(&str, &str, Expected)] = &[
    ("cilkscale/qsort-table.csv", "", Time(2, 8, 2.67563)),
    ("cilkscale/qsort-workspan.csv", "", Parallelism("11.9")),
    ("extrap/extended2.jsonl", "--workers-column x --time-column metr", Time(3, 3, 10.0)),
    ("extrap/new-input1.json", "", Time(1, 64, 33.5)),
    ("extrap/old-input_1.json", "", Time(1, 8, 5.5)),
    ("extrap/one_parameter_1.txt", "", Time(1, 20, 81.9992)),
    ("extrap/relearn.txt", "", Time(13, 64, 574.5445)),
    ("extrap/test1.jsonl", "--workers-column x --time-column metr", Time(5, 1, 2.0)),
    ("gbench/libfork-f40.json", "", Time(6, 2, 2.565)),
    ("gbench/local-1.7.1-sleep.json", "", Time(4, 4, 0.1001)),
    ("gbench/local-1.9.4-sleep.json", "", Time(4, 4, 0.1001)),
    ("gbench/local-1.9.5-sleep.json", "", Time(4, 4, 0.1001)),
    ("hyperfine/crabz-pigz-export.md", "", Time(6, 32, 0.383)),
    ("hyperfine/fastpmr-named.csv", "", Time(1, 2, 1728.882)),
    ("hyperfine/local-1.15-pigz-L.csv", "", Time(1, 2, 0.9579)),
    ("hyperfine/local-1.15-pigz-L.json", "", Time(1, 2, 0.9579)),
    ("hyperfine/local-1.20-failed-runs.json", "", Time(1, 2, 0.10415)),
    ("hyperfine/local-1.20-pigz-2params.csv", "", Time(2, 4, 0.253297)),
    ("hyperfine/local-1.20-pigz-2params.json", "", Time(2, 4, 0.253297)),
    ("hyperfine/local-1.20-pigz-L-rerun.csv", "", Time(1, 2, 0.3215)),
    ("hyperfine/local-1.20-pigz-L-rerun.json", "", Time(1, 2, 0.3215)),
    ("hyperfine/local-1.20-pigz-P.csv", "", Time(1, 3, 0.7246)),
    ("hyperfine/local-1.20-pigz-P.json", "", Time(1, 3, 0.7246)),
    ("hyperfine/local-1.20-reference-1run.json", "", Time(1, 2, 0.015816)),
    ("hyperfine/lprq-mpmc-baseline3.json", "", Time(1, 3, 10.06217)),
    ("hyperfine/lprq-pairwise.json", "", Time(1, 4, 8.79)),
    ("sacct/nesi-threads-fixedwidth.txt", "", Time(1, 14, 63.0)),
    ("sacct/slurm2sql-1.psv", "", Refused("no run that succeeded")),
    ("sacct/xdmod-arrays-noheader.psv", "", Refused("sacct -n")),
    ("tables/carpentry-amdahl.md", "", Time(1, 8, 7.697)),
    ("tables/carpentry-speedup-only.md", "", Speedup(1, 8, 3.9)),
    ("tables/fastpmr-label.csv", "", Time(1, 512, 39.2506)),
    ("tables/hadgem3-repeats.csv", "", Time(1, 189, 1561.0)),
    ("tables/kalisz-gnuplot-blocks.dat", "--time-column 2", Time(2, 20, 2.511445)),
    ("tables/kalisz-ragged.dat", "", Time(1, 2, 0.002067)),
    ("tables/lanl-amg-weak-bom.csv", "", Speedup(2, 64, 5.94 / 3.90)),
    ("tables/lanl-branson-duplicate-header.csv", "", Speedup(1, 96, 2.73 / 0.92)),
    ("tables/lanl-branson-rate-baseline8.csv", "--rate-column Actual", Speedup(1, 112, 9.08 / 0.885)),
    ("tables/lanl-umt-nonmonotonic.csv", "--rate-column Actual", Speedup(1, 88, 4.0239 / 0.33341)),
    ("tables/lanl-vibe-weak-descending.csv", "", Speedup(1, 4096, 365.0 / 1.42)),
    ("tables/maboss-semicolons.csv", "--workers-column threads --time-column simulation --time-unit us", Time(4, 32, 3.815758)),
    ("tables/princeton-numpy.md", "", Time(2, 2, 6.9)),
    ("tables/rescal-mmss.md", "", Time(1, 2, 762.5)),
    ("tables/sigma2-7m21s.md", "", Time(1, 128, 127.0)),
    ("tables/treetime-wide-units.md", "", Time(5, 16, 9.748)),
    ("tables/vlasiator-strong-baseline2.dat", "", Time(1, 200, 275.0)),
    ("tables/vlasiator-weak.dat", "--time-column Total --weak", Time(1, 4, 2701.0)),
];

fn point(series: &Value, workers: u64) -> &Value {
    let mut points = series["points"].as_array().unwrap().iter();
    points.find(|point| point["workers"] == workers).unwrap()
}

fn published(file: &str) -> String {
    shared_data("files").join(file).to_str().unwrap().into()
}

#[test]
#[ignore = "needs the published files"]
fn every_published_file_is_read_or_refused_as_listed() {
    let scratch = Scratch::new();
    for (file, flags, expected) in PUBLISHED {
        println!("{file}");
        let path = published(file);
        let mut args = vec!["analyze", &path];
        if let Some(flag) = flags.split_whitespace().next() {
            assert!(scratch.refusal(&args).contains(flag));
            args.extend(flags.split_whitespace());
        }
        match *expected {
            Refused(cause) => assert!(scratch.refusal(&args).contains(cause)),
            Parallelism(figure) => assert!(scratch.text(&args).contains(figure)),
            Time(series, workers, value) | Speedup(series, workers, value) => {
                args.push("--json");
                let json = scratch.json(&args);
                assert_eq!(json["series"].as_array().unwrap().len(), series);
                let point = point(&json["series"][0], workers);
                let is_time = matches!(expected, Time(..));
                assert_eq!(point["seconds"].is_number(), is_time);
                assert_near(
                    &point[if is_time { "seconds" } else { "speedup" }],
                    value,
                    value * 2e-3,
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the published files"]
fn the_list_is_complete_and_four_files_in_five_need_no_flag() {
    for folder in [
        "cilkscale",
        "extrap",
        "gbench",
        "hyperfine",
        "sacct",
        "tables",
    ] {
        for entry in shared_data("files").join(folder).read_dir().unwrap() {
            let file = format!("{folder}/{}", entry.unwrap().file_name().display());
            assert!(
                PUBLISHED.iter().any(|(listed, ..)| *listed == file),
                "{file}"
            );
        }
    }
    let plain = PUBLISHED
        .iter()
        .filter(|(_, flags, expected)| flags.is_empty() && !matches!(expected, Refused(_)));
    assert!(plain.count() * 5 >= PUBLISHED.len() * 4);
}

#[test]
#[ignore = "needs the published files"]
fn the_results_agree_with_those_of_the_files_authors() {
    let series = |file: &str, index: usize| {
        Scratch::new().json(&["analyze", &published(file), "--json"])["series"][index].take()
    };
    let timetree = series("tables/treetime-wide-units.md", 0);
    for (workers, speedup) in [(2, 1.65), (4, 2.48), (8, 3.17), (16, 3.59)] {
        assert_near(&point(&timetree, workers)["speedup"], speedup, 0.005);
    }
    assert_near(
        &point(&series("tables/princeton-numpy.md", 1), 2)["efficiency"],
        0.95,
        0.005,
    );
    for version in ["1.7.1", "1.9.4", "1.9.5"] {
        let split = series(&format!("gbench/local-{version}-sleep.json"), 1);
        for (threads, seconds) in [(1, 0.1), (2, 0.05), (4, 0.025)] {
            assert_near(&point(&split, threads)["seconds"], seconds, 0.001);
            assert_eq!(point(&split, threads)["runs"], 3);
        }
    }
}
