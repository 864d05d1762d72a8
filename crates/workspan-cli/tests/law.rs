//! `workspan law`, as a user calls it.

mod common;

use common::{Scratch, assert_near, unwrapped};
use serde_json::{Value, json};

/// The arguments of a line, in which `_` stands for a space within one.
fn with_args<T>(line: &str, call: impl FnOnce(&[&str]) -> T) -> T {
    let words = Vec::from_iter(
        format!("law {line}")
            .split_whitespace()
            .map(|word| word.replace('_', " ")),
    );
    call(&Vec::from_iter(words.iter().map(String::as_str)))
}

fn law(line: &str) -> Value {
    with_args(&format!("{line} --json"), |args| Scratch::new().json(args))
}

fn text(line: &str) -> String {
    unwrapped(&with_args(line, |args| Scratch::new().text(args)))
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}

#[track_caller]
fn assert_column(rows: &Value, key: &str, expected: &[f64], tolerance: f64) {
    assert_eq!(rows.as_array().unwrap().len(), expected.len());
    for (index, &expected) in expected.iter().enumerate() {
        assert_near(&rows[index][key], expected, tolerance);
    }
}

#[test]
fn amdahl() {
    let point = &law("amdahl --serial 0.05 --workers 8")["points"][0];
    assert_eq!(point["workers"], json!(8));
    assert_near(&point["speedup"], 5.926, 5e-4);
    assert_near(&point["efficiency"], 0.7407, 5e-5);
    let fifth = law("amdahl --serial 20% -p 8,inf");
    assert_column(&fifth["points"], "speedup", &[3.333, 5.0], 5e-4);
    assert_near(&fifth["curves"][0]["limit"], 5.0, 1e-12);
    assert_column(
        &law("amdahl --serial 0.01 -p 100")["points"],
        "speedup",
        &[50.25],
        5e-3,
    );
    assert_column(
        &law("amdahl --serial 0.001 -p 1000")["points"],
        "speedup",
        &[500.25],
        5e-3,
    );
}

#[test]
fn amdahl_with_a_latency_or_an_overhead() {
    let result = law("amdahl --serial 0.01 --time 10 --latency 1000ms -p 1,10,1000");
    assert_column(&result["points"], "seconds", &[11.0, 2.09, 1.1099], 1e-9);
    let result = law("amdahl --serial 0 --time 100 --overhead p --overhead 0.01_p");
    assert_eq!(column(&result["curves"], "peak_workers"), json!([10, 100]));
}

#[test]
fn gustafson_and_weak_scaling() {
    assert_column(
        &law("gustafson --serial 0.03 --workers 10")["points"],
        "speedup",
        &[9.73],
        1e-9,
    );
    assert_column(
        &law("gustafson --speedup 7 -p 8")["solutions"],
        "value",
        &[0.1429],
        5e-5,
    );
    assert_eq!(
        law("gustafson --serial 0.03 --speedup 9.73")["points"][0]["workers"],
        json!(10)
    );
    let weak = law("weak-scaling --serial 0.1 --alpha 0,0.5,1 -p 16");
    assert_column(&weak["points"], "speedup", &[6.4, 11.385, 14.5], 5e-4);
}

#[test]
fn a_target_out_of_reach_gets_its_limit_and_no_point() {
    let line = "amdahl --serial 0.05 --speedup 25";
    let result = law(line);
    assert_eq!(result["points"], json!([]));
    assert_eq!(result["solutions"][0]["reachable"], false);
    assert_eq!(result["solutions"][0]["workers"], Value::Null);
    assert_near(&result["solutions"][0]["limit"], 20.0, 1e-9);
    assert!(
        text(line).contains("cannot be reached: whatever the worker count, the limit is 20.0×")
    );
    assert_eq!(
        law("amdahl -p 8 --speedup 9")["solutions"][0].get("serial"),
        None
    );
}

#[test]
fn karp_flatt() {
    let level = law("karp-flatt -p 2..8 --speedup 1.8,2.5,3.1,3.6,4.0,4.4,4.7");
    assert_column(&level["points"], "karp_flatt", &[0.1; 7], 0.012);
    assert_eq!(
        column(&level["findings"], "kind"),
        json!(["serial-fraction"])
    );
    let rising = law("karp-flatt -p 2..8 --speedup 1.9,2.6,3.2,3.7,4.1,4.5,4.7");
    assert_near(&rising["points"][0]["karp_flatt"], 0.053, 5e-4);
    assert_near(&rising["points"][6]["karp_flatt"], 0.100, 5e-4);
    assert_eq!(column(&rising["findings"], "kind"), json!(["overhead"]));
    assert_column(
        &law("karp-flatt --serial 0.05 -p 8")["points"],
        "speedup",
        &[5.926],
        5e-4,
    );
    assert!(text("karp-flatt -p 4,8,16 --time 32.5,21.25,15.625").contains("rest on a fitted one"));
}

#[test]
fn counts_in_any_order_keep_their_speedups_and_tell_what_is_within_reach() {
    let result = law("karp-flatt -p 8,4 --speedup 6.5,3.9 --predict 12 --target 10");
    assert_column(&result["points"], "karp_flatt", &[0.0085, 0.033], 1e-4);
    assert_column(&result["reach"], "serial_needed", &[0.018], 5e-4);
    assert_column(&result["reach"], "speedup", &[8.8], 0.05);
    assert_eq!(result["reach"][0]["within_reach"], false);
}

#[test]
fn usl() {
    let result = law("usl --contention 0.1 --coherency 0.001 -p 10");
    assert_column(&result["points"], "speedup", &[10.0 / 1.99], 1e-9);
    assert_column(&result["curves"], "peak", &[30.0], 1e-9);
}

#[test]
fn work_and_span() {
    let tree = law("work-span --work 63 --span 6 -p 4");
    assert_column(&tree["curves"], "parallelism", &[10.5], 0.0);
    assert_column(&tree["points"], "lower_bound", &[15.75], 0.0);
    assert_column(&tree["points"], "slackness", &[2.625], 0.0);
    let chess = law("work-span --work 2048,1024 --span 1,8 -p 32,512");
    assert_column(
        &chess["points"],
        "greedy_bound",
        &[65.0, 5.0, 40.0, 10.0],
        0.0,
    );
    assert_column(&chess["points"], "slackness", &[64.0, 4.0, 4.0, 0.25], 0.0);
    assert_column(&chess["crossings"], "workers", &[146.3], 0.05);
    assert_eq!(chess["crossings"][0]["above"]["span"], 1.0);
}

#[test]
fn peak_rate() {
    let peak = law("peak-rate --clock 2.4GHz --per-cycle 32 --cores 20");
    assert_column(&peak["rates"], "rate", &[1.536e12], 0.0);
    let needed = law("peak-rate --sustained 0.15TFLOP/s --rate 288TFLOP/s");
    assert_column(&needed["rates"], "processors", &[1920.0], 0.0);
}

#[test]
fn a_model_shows_its_elbow_the_amdahl_effect_and_the_spectrum() {
    let scratch = Scratch::new();
    let line = "model --parallel-time n --overhead p -n 100,10000 --out report";
    let shown = unwrapped(&with_args(line, |args| scratch.text(args)));
    assert!(shown.contains("With size 100, the speedup peaks at 5.00× on 10 workers"));
    assert!(shown.contains("With size 10,000, the speedup peaks at 50.0× on 100 workers"));
    assert!(shown.contains("the Amdahl effect"));
    assert!(
        scratch
            .read("report/figures/spectrum.svg")
            .contains("Size 10,000")
    );
    assert_eq!(scratch.read("report/tables/points.csv").lines().count(), 23);
}

#[test]
fn isoefficiency_presets() {
    let systems = &law("isoefficiency reduction floyd finite-difference")["systems"];
    assert_eq!(
        column(systems, "name"),
        json!(["finite-difference", "reduction", "floyd"])
    );
    assert_eq!(
        column(systems, "relation"),
        json!(["n ≥ C √p", "n ≥ C p log p", "n ≥ C p log p"])
    );
    assert_eq!(
        column(systems, "scalability"),
        json!(["C²", "C log p", "C² p log² p"])
    );
    assert_eq!(
        column(systems, "rating"),
        json!(["perfect", "good", "poor"])
    );
}

#[test]
fn isoefficiency_ranks_known_relations() {
    let result = law("isoefficiency
        --name a --relation p --memory n --name b --relation p --memory n^2
        --name c --relation p_log_p --memory n --name d --relation p_log_p --memory n^2");
    let systems = &result["systems"];
    assert_eq!(column(systems, "name"), json!(["a", "c", "b", "d"]));
    assert_eq!(
        column(systems, "scalability"),
        json!(["C", "C log p", "C² p", "C² p log² p"])
    );
}

#[test]
fn isoefficiency_in_numbers() {
    let line = "isoefficiency --work n --total-overhead p_ceil(log_p) --memory 1024_n \
                --efficiency 80% -p 16,1024 --worker-memory 40KiB";
    let system = &law(line)["systems"][0];
    assert_eq!(system["symbolic"], false);
    assert_column(&system["points"], "size", &[256.0, 40_960.0], 0.0);
    assert_eq!(
        system["capacity"],
        json!({"outcome": "memory-runs-out", "workers": 1025})
    );
    assert!(text(line).contains("Solved numerically"));
}

#[test]
fn bad_input_gets_a_message_and_no_number() {
    let nested = format!("model -n 1 --parallel-time {}n", "(".repeat(200));
    for (line, message) in [
        ("amdahl --serial 1.5 -p 8", "from 0 to 1"),
        ("amdahl --serial -0.1 -p 8", "from 0 to 1"),
        ("gustafson --serial NaN -p 8", "from 0 to 1"),
        ("amdahl --serial 0.1 -p 0", "above 0"),
        ("amdahl --serial 0.1 --time 0", "time must be positive"),
        ("amdahl --serial 0.1 --latency -1", "latency must be"),
        ("amdahl --serial 0.1 --speedup nan", "speedup must be"),
        ("amdahl -p 8", "serial fraction and speedup are unknown"),
        ("amdahl --serial 0.1 -p 8 --speedup 3", "nothing to solve"),
        ("amdahl -p 8 --speedup 3 --efficiency 0.5", "one target"),
        ("usl -a 0.1 -b 0.1 -p inf", "finite"),
        ("karp-flatt -p 4 --time 3", "two worker counts"),
        ("karp-flatt -p 1 --speedup 1", "2 workers or more"),
        ("karp-flatt -p 1,2 --time 3,-1", "time must be positive"),
        ("karp-flatt -p 2,4 --speedup 1.9", "2 and 1"),
        ("karp-flatt -p 2,2 --speedup 1.9,1.8", "twice"),
        ("work-span --work 3 --span 4", "part of the work"),
        (
            "peak-rate --clock 1G --per-cycle 1 --cores 1 --sustained 2G --rate 4G",
            "above the peak",
        ),
        (
            "model -n 1 --parallel-time n^2_lgo_n",
            "    n^2 lgo n\n        ^",
        ),
        (
            "model -n 1 --parallel-time n --overhead -p",
            "`-p` is -2.00",
        ),
        ("amdahl --serial 0.1 --overhead -p -p 2", "-2.00 at p = 2,"),
        (&nested, "nest at most"),
        ("isoefficiency floyd --efficiency 1", "lower one"),
        (
            "isoefficiency --work n_p --total-overhead p --memory n",
            "not on p",
        ),
        ("isoefficiency --work n --total-overhead p", "--memory"),
    ] {
        let refusal = with_args(line, |args| Scratch::new().refusal(args));
        assert!(refusal.contains(message), "{line}: {refusal}");
    }
}
