//! Forecasts, proposals and `compare`, from the command line.

mod common;

use std::collections::BTreeMap;

use common::{Scratch, assert_near, shared_data, unwrapped};
use serde_json::Value;

/// A table with two runs at each count, a percent apart.
fn table(heading: &str, value: impl Fn(f64) -> f64) -> String {
    let rows = [1.0, 2.0, 4.0, 8.0, 16.0]
        .map(|p| format!("{p},{}\n{p},{}\n", value(p) * 0.995, value(p) * 1.005));
    format!("workers,{heading}\n{}", rows.concat())
}

fn amdahl(p: f64) -> f64 {
    360.0 + 3240.0 / p
}

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.csv", table("seconds", amdahl));
    scratch
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn series(scratch: &Scratch, options: &str) -> Value {
    scratch.json(&words(&format!("analyze --json {options}")))["series"][0].take()
}

#[test]
fn a_forecast_has_a_range_and_explains_how_it_differs_from_the_law() {
    let scratch = scratch();
    let series = series(&scratch, "a.csv --predict 256,8");
    assert_eq!(series["law"]["name"], "amdahl");
    assert_eq!(series["forecast"][0]["basis"], "measured");
    let [low, seconds, high] =
        ["low", "seconds", "high"].map(|key| series["forecast"][1][key].as_f64().unwrap());
    assert!([low, amdahl(256.0), seconds, high].is_sorted());
    let command = words("analyze a.csv --predict 256");
    let text = scratch.text(&command);
    assert!(
        unwrapped(&text).contains("the law alone gives 373 s; the forecast is slower"),
        "{text}"
    );
    assert_eq!(text, scratch.text(&command));
}

#[test]
fn rates_and_speedups_get_no_invented_seconds() {
    let scratch = scratch();
    scratch.write("rate.csv", table("ops", |p| 1e6 / amdahl(p)));
    scratch.write("speedup.csv", table("speedup", |p| amdahl(1.0) / amdahl(p)));
    let expected = series(&scratch, "a.csv --predict 32")["forecast"][0]["speedup"]
        .as_f64()
        .unwrap();
    for input in ["rate.csv --rate-column ops", "speedup.csv"] {
        let series = series(&scratch, &format!("{input} --predict 32 --proposal 10"));
        assert_near(&series["forecast"][0]["speedup"], expected, 1e-6);
        assert_eq!(series["forecast"][0]["seconds"], Value::Null);
        assert_eq!(series["proposal"]["core_hours"], Value::Null);
    }
}

#[test]
fn a_goal_past_the_serial_limit_is_out_of_reach() {
    let scratch = scratch();
    let verdict =
        |goal| series(&scratch, &format!("a.csv --reach {goal}"))["reach"]["within_reach"].take();
    assert_eq!([verdict("6@32"), verdict("12@32")], [true, false]);
}

#[test]
fn a_proposal_counts_hours_money_and_energy() {
    let scratch = scratch();
    let series = series(
        &scratch,
        "a.csv --proposal 100 --price 0.02 --watts 10 --out out",
    );
    let proposal = &series["proposal"];
    assert_eq!(proposal["workers"], 4);
    assert_near(&proposal["core_hours"]["value"], 130.0, 1e-6);
    assert_near(&proposal["money"]["value"], 2.6, 1e-6);
    assert_near(&proposal["kilowatt_hours"]["value"], 1.3, 1e-6);
    assert!(
        scratch
            .read("out/proposal.md")
            .contains("We will run on 4 workers")
    );
    assert!(scratch.read("out/proposal.tex").contains("77\\%"));
}

#[test]
fn a_grid_forecasts_sizes_and_measures_isoefficiency() {
    let scratch = Scratch::new();
    let time = |n: f64, p: f64| n / p + p.log2();
    let rows = [16.0, 32.0, 128.0].map(|n| {
        [1.0, 2.0, 4.0, 8.0]
            .map(|p| format!("{p},{n},{}\n", time(n, p)))
            .concat()
    });
    scratch.write(
        "grid.csv",
        format!("workers,size,seconds\n{}", rows.concat()),
    );
    let series = series(&scratch, "grid.csv --predict-size 1024");
    assert_near(&series["forecast"][3]["seconds"], time(1024.0, 8.0), 1e-3);
    let half_on_eight = &series["grid"]["isoefficiency"][2];
    assert_eq!(half_on_eight["basis"], "measured");
    assert_near(&half_on_eight["size"], 24.0, 0.2);
}

#[test]
fn bad_questions_get_a_message_and_no_number() {
    let scratch = scratch();
    scratch.write("one.csv", "workers,seconds\n4,1.0\n4,1.1\n");
    scratch.write("negative.csv", "workers,seconds\n1,1.0\n2,-1\n");
    for (line, message) in [
        ("analyze one.csv --predict 8", "two worker counts"),
        ("compare one.csv one.csv --predict 8", "two worker counts"),
        ("compare a.csv negative.csv", "negative.csv"),
        ("compare 2048,1 1024,8 --max-slowdown 5%", "two studies"),
        ("analyze a.csv --predict 0", "`0`"),
        ("analyze a.csv --predict-size 10", "two sizes"),
        ("analyze a.csv --reach 10", "10@12"),
        ("analyze a.csv --reach NaN@4", "NaN"),
        ("analyze a.csv --price 1", "--proposal"),
        ("compare a.csv a.csv --max-slowdown 5", "from 0 to 1"),
    ] {
        let refusal = scratch.refusal(&words(line));
        assert!(refusal.contains(message), "{line}: {refusal}");
    }
}

#[test]
fn compare_says_who_wins_where_and_fails_only_past_a_limit() {
    let scratch = scratch();
    scratch.write("b.csv", table("seconds", |p| 600.0 + 1800.0 / p));
    let text = unwrapped(&scratch.text(&words("compare a.csv b.csv")));
    assert!(
        text.contains("A is faster on 8 and 16 workers. B is faster on 1, 2 and 4 workers."),
        "{text}"
    );
    let json = scratch.json(&words("compare a.csv b.csv --json"));
    assert_near(&json["pairs"][0]["crossings"][0]["workers"], 6.0, 0.1);
    for (status, limit) in [
        (1, "--max-slowdown 5%"),
        (0, "--max-slowdown 5% -p 1,2,4"),
        (0, "--max-slowdown 26%"),
        (0, "--max-slowdown 150%"),
        (1, "--max-efficiency-drop 5%"),
    ] {
        scratch.exits(status, &words(&format!("compare a.csv b.csv {limit}")));
    }
}

#[test]
fn compare_pairs_series_by_name_and_names_the_rest() {
    let scratch = Scratch::new();
    let rows = |names: [&str; 2]| {
        format!(
            "series,workers,seconds\n{}",
            names
                .map(|name| format!("{name},1,4\n{name},2,3\n"))
                .concat()
        )
    };
    scratch
        .write("a.csv", rows(["x", "y"]))
        .write("b.csv", rows(["z", "x"]))
        .write("c.csv", rows(["v", "w"]));
    let text = unwrapped(&scratch.text(&words("compare a.csv b.csv")));
    assert!(text.contains("Only A has `y`. Only B has `z`."), "{text}");
    assert!(
        scratch
            .refusal(&words("compare a.csv c.csv"))
            .contains("B has `v` and `w`")
    );
}

#[test]
fn compare_takes_two_profiles_but_not_one() {
    let scratch = scratch();
    scratch.write(
        "p.workspan",
        include_bytes!("../../workspan-trace/tests/fixtures/version-1.workspan"),
    );
    assert!(
        scratch
            .text(&words("compare p.workspan p.workspan"))
            .contains("p.workspan")
    );
    assert!(
        scratch
            .refusal(&words("compare a.csv p.workspan"))
            .contains("only p.workspan is a profile")
    );
}

/// The shipped constants have seen these curves, so this guards the wiring and proves no accuracy.
#[test]
#[ignore = "needs ../shared/data"]
fn real_curves_are_forecast_two_doublings_ahead() {
    let path = shared_data("curves/curves.csv");
    let scratch = Scratch::new();
    let columns = words("--series-column source --series-column curve --json");
    let whole = scratch.json(&[&["analyze", path.to_str().unwrap()], &columns[..]].concat());
    let (mut errors, mut covered) = (Vec::new(), Vec::new());
    for series in whole["series"].as_array().unwrap() {
        let points = series["points"].as_array().unwrap().iter();
        let times: BTreeMap<u64, f64> = points
            .map(|at| {
                (
                    at["workers"].as_u64().unwrap(),
                    at["seconds"].as_f64().unwrap(),
                )
            })
            .collect();
        let largest = *times.keys().last().unwrap();
        let (known, held_out): (Vec<_>, Vec<_>) =
            times.into_iter().partition(|(p, _)| 4 * p <= largest);
        if known.len() < 4 {
            continue;
        }
        let rows = known
            .iter()
            .map(|(p, seconds)| format!("{p},{seconds:e}\n"));
        scratch.write(
            "known.csv",
            format!("workers,seconds\n{}", String::from_iter(rows)),
        );
        let counts = Vec::from_iter(held_out.iter().map(|(p, _)| p.to_string())).join(",");
        let answer = self::series(&scratch, &format!("known.csv --predict {counts}"));
        let mut error = 0.0;
        for ((_, measured), at) in held_out.iter().zip(answer["forecast"].as_array().unwrap()) {
            let [low, seconds, high] =
                ["low", "seconds", "high"].map(|key| at[key].as_f64().unwrap());
            error += (seconds / measured).ln().abs() / held_out.len() as f64;
            covered.push(f64::from((low..=high).contains(measured)));
        }
        errors.push(error);
    }
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    assert_eq!(errors.len(), 113);
    assert!(mean(&errors) <= 0.25, "{}", mean(&errors));
    assert!(mean(&covered) >= 0.88, "{}", mean(&covered));
}

#[test]
fn the_verdict_and_the_forecast_ask_for_the_same_next_count() {
    let scratch = Scratch::new();
    scratch.write("two.csv", "workers,seconds\n1,100\n2,51\n");
    let series = &scratch.json(&["analyze", "two.csv", "--predict", "64", "--json"])["series"][0];
    assert_eq!(series["findings"][0]["next_step"], "Measure 4 workers.");
    assert_eq!(series["next_workers"], 4);
}

#[test]
fn advice_admits_to_a_gap_between_the_measured_counts() {
    let verdict = |table: &str| {
        let scratch = Scratch::new();
        let result = scratch
            .write("t.csv", table)
            .json(&["analyze", "t.csv", "--json"]);
        result["series"][0]["verdict"].to_string()
    };
    assert!(verdict("workers,seconds\n1,100\n64,4\n").contains("No count between 1 and 64"));
    assert!(!verdict("workers,seconds\n1,100\n2,90\n").contains("between"));
}

#[test]
fn a_proposal_for_longer_runs_asks_for_as_many_more_hours() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "workers,seconds\n1,70\n2,36\n");
    let options = "analyze t.csv --proposal 50 --proposal-length 1000 --out out --json";
    let result = scratch.json(&Vec::from_iter(options.split(' ')));
    assert_near(
        &result["series"][0]["proposal"]["core_hours"]["value"],
        1000.0,
        1e-9,
    );
    assert!(
        scratch
            .read("out/proposal.md")
            .contains("10.0 h, or 1,000 times the benchmark")
    );
}
