//! Other tools' output, in the shapes that the published files do not cover.

use regex::Regex;
use serde_json::json;
use workspan_formats::store::TimeFrom;
use workspan_formats::timings::{self, Logs, Options};

use crate::{assert_outlines, assert_refusals, outline};

#[test]
fn hyperfine_keeps_commands_apart_and_failures_out() {
    let result = |command: &str, n: &str, time: f64, code: Option<i32>| json!({"command": command, "mean": time, "times": [time], "exit_codes": [code], "parameters": {"n": n}});
    let file = json!({"results": [
        {"command": "serial", "mean": 7.0, "times": [7.0]},
        result("make -j1", "1", 8.0, Some(0)),
        result("ninja -j 1", "1", 6.0, Some(0)),
        result("make -j2", "2", 4.0, Some(0)),
        result("ninja -j 2", "2", 0.1, None),
    ]});
    let levels = json!({"results": [result("gzip -1", "1", 1.0, Some(0)), result("gzip -9", "9", 5.0, Some(0))]});
    assert_outlines(&[
        (
            &file.to_string(),
            "make -j{n}: 1=8 2=4 ref=7 | ninja -j {n}: 1=6 2=! ref=7",
        ),
        (
            "| Command | Mean [ms] | Min [ms] | Max [ms] | Relative |\n|:---|---:|---:|---:|---:|\n| `xz -T1` | 800.0 ± 1.0 | 1 | 900 | 2.00 ± 0.1 |\n| `xz -T2` | 400.0 ± 1.0 | 1 | 900 | 1.00 |\n",
            "xz -T{p}: 1=~0.8 2=~0.4",
        ),
    ]);
    assert_refusals(&[(&levels.to_string(), "--workers-column n")]);
}

fn google_benchmark(version: &str, names: [&str; 2], extra: &str) -> String {
    let entry = |name: &str, time: u32| {
        format!(
            r#"{{"name": "{name}", "real_time": {time}, "time_unit": "s", "rate": NaN{extra}}}"#
        )
    };
    format!(
        r#"{{"context": {{{version}}}, "benchmarks": [{}, {}]}}"#,
        entry(names[0], 8),
        entry(names[1], 2)
    )
}

#[test]
fn google_benchmark_is_read_by_its_version() {
    let threads = ["BM/threads:1", "BM/threads:2"];
    assert_outlines(&[
        (&google_benchmark("", threads, ""), "BM: 1=8 2=4"),
        (
            &google_benchmark(r#""library_version": "v1.8.5""#, threads, ""),
            "BM: 1=8 2=4",
        ),
        (
            &google_benchmark(r#""library_version": "v1.10.0""#, threads, ""),
            "BM: 1=8 2=2",
        ),
        (
            &google_benchmark(
                "",
                ["BM/workers:1_median", "BM/workers:4_median"],
                r#", "run_type": "aggregate""#,
            ),
            "BM: 1=~8 4=~2",
        ),
    ]);
    let bare = google_benchmark("", ["BM/1/64", "BM/4/64"], "");
    assert_refusals(&[
        (
            &google_benchmark(r#""library_version": "v0.0.0""#, threads, ""),
            "`v0.0.0`",
        ),
        (&bare, "--workers-column arg1"),
        (
            "name,iterations,real_time,cpu_time,time_unit\nBM/threads:1,1,8,8,ns\n",
            "--benchmark_out_format=json",
        ),
    ]);
    let options = Options {
        workers_column: Some("arg1".into()),
        ..Options::default()
    };
    assert_eq!(
        outline(&timings::read("t", bare.as_bytes(), &options).unwrap()),
        "BM/64: 1=8 4=2"
    );
}

#[test]
fn extra_p_takes_the_time_among_its_metrics() {
    let head = "PARAMETER p\nPOINTS 1 2\nREGION a -> b\n";
    assert_outlines(&[(
        &format!("{head}METRIC visits\nDATA 1\nDATA 2\nMETRIC time\nDATA 8 9\nDATA 4\n"),
        "a -> b: 1=8+9 2=4",
    )]);
    assert_refusals(&[
        (
            &format!("{head}DATA 8\n"),
            "line 4: `a -> b` ends with 1 DATA lines for 2 points",
        ),
        (
            &format!("{head}METRIC visits\nDATA 8\nDATA 4\n"),
            "--time-column visits",
        ),
    ]);
}

#[test]
fn cilkscale_is_found_in_the_output_of_its_program() {
    let text = "Sorting 100 numbers 2 times\ntag,work (seconds),span (seconds),parallelism,burdened_span (seconds),burdened_parallelism\n,26,2,13,2,13\n";
    assert_refusals(&[(text, "a work of 26.0 s and a span of 2.00 s")]);
}

#[test]
fn sacct_gives_one_run_for_each_completed_job_or_step() {
    let head = "JobID|JobName|AllocCPUS|NNodes|Elapsed|State|\n";
    let table = |rows: &str| format!("{head}{rows}");
    assert_outlines(&[
        (
            &table(
                "1|md_n1|64|1|1-02:03:04|COMPLETED|\n1.batch|batch|64|1|1-02:03:04|COMPLETED|\n2|md_n2|128|2|12:51.334|COMPLETED|\n3|md_n4|256|4|01:00:00|TIMEOUT|\n3.0|md|256|4|00:00:05|COMPLETED|\n4|md_n8|512|8||COMPLETED|\n5|md_n8|512|8|00:00:09|RUNNING|\n6|md_n4|256|4|00:00:09|CANCELLED by 1000|\n",
            ),
            "md_n{p}: 64=93784 128=771.334 256=!+!",
        ),
        (
            &table(
                "1|all|8|1|00:09:00|COMPLETED|\n1.batch|batch|8|1|00:09:00|COMPLETED|\n1.0|md|4|1|00:06:00|COMPLETED|\n1.1|md|8|1|00:03:00|COMPLETED|\n",
            ),
            "md: 4=360 8=180",
        ),
        (
            "JobID,Size,NCPUS,Elapsed\n1,10,1,8\n2,10,2,4\n3,20,2,9\n",
            "1@10=8 2@10=4 2@20=9",
        ),
        ("jobid,nodes,elapsed,state\n1,1,8,ok\n2,2,4,ok\n", "1=8 2=4"),
    ]);
    assert_refusals(&[(
        &table("1|a|b|8|1|00:09:00|COMPLETED|\n"),
        "line 2: it has more cells",
    )]);
}

#[test]
fn logs_give_their_workers_in_their_text_or_their_name() {
    let workers = Regex::new(r"threads[= ](\d+)").unwrap();
    let time = TimeFrom::new(r"took (\S+)", None).unwrap();
    let mut logs = Logs::new(&workers, &time);
    logs.add("a.log", b"threads 1\ntook 8\nthreads 2\ntook 4500 ms\n");
    logs.add("threads=4.log", b"took 0:03\n");
    logs.add("b.log", b"threads 8\nSegmentation fault\n");
    logs.add("README", b"took 5 tries");
    let study = logs.finish("logs", false).unwrap();
    assert_eq!(outline(&study), "1=8 2=4.5 4=3 8=!");
    assert!(study.method.readings[0].contains("left out `README`"));

    let mut logs = Logs::new(&workers, &time);
    logs.add("zero.log", b"threads 0\ntook 8\n");
    assert!(
        logs.finish("logs", false)
            .unwrap_err()
            .to_string()
            .starts_with("zero.log: the worker count `0`")
    );
}

#[test]
fn the_names_of_logs_keep_programs_and_sizes_apart_but_not_repeats() {
    let workers = Regex::new(r"_p(\d+)").unwrap();
    let time = TimeFrom::new(r"(\S+)", None).unwrap();
    let read = |names: [&str; 4]| {
        let mut logs = Logs::new(&workers, &time);
        for (name, text) in names.into_iter().zip(["8", "4", "6", "3"]) {
            logs.add(name, text.as_bytes());
        }
        let study = logs.finish("logs", false);
        study.map_or_else(|error| error.to_string(), |study| outline(&study))
    };
    assert_eq!(
        read(["md_p1", "md_p2", "fft_p4", "fft_p8"]),
        "md_p*: 1=8 2=4 | fft_p*: 4=6 8=3"
    );
    assert_eq!(
        read(["md_p1", "md_p2", "md_p4", "fft_p8"]),
        "md_p*: 1=8 2=4 4=6 | fft_p*: 8=3"
    );
    assert_eq!(
        read(["n10_p1", "n10_p2", "n20_p4", "n20_p8"]),
        "n10: 1=8 2=4 | n20: 4=6 8=3"
    );
    assert!(read(["md_p1", "fft_p2", "lu_p4", "cg_p8"]).contains("different programs"));
    assert_eq!(
        read(["md_p1.701", "md_p2.702", "fft_p1.703", "fft_p2.704"]),
        "md_p*.*: 1=8 2=4 | fft_p*.*: 1=6 2=3"
    );
    assert_eq!(
        read(["n10_p1", "n10_p2", "n20_p1", "n20_p2"]),
        "n10: 1=8 2=4 | n20: 1=6 2=3"
    );
    assert_eq!(
        read(["run1_p1", "run1_p2", "run2_p1", "run2_p2"]),
        "1=8+6 2=4+3"
    );
}
