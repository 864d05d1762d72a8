//! `workspan graph`, and `workspan compare` on graphs.

mod common;

use common::{Scratch, assert_near, unwrapped};
use serde_json::{Value, json};

/// The JSON of `workspan graph` on a file with these contents.
fn graph(contents: &str, options: &[&str]) -> Value {
    let args = [&["graph", "input", "--json"], options].concat();
    Scratch::new().write("input", contents).json(&args)
}

fn work_and_span(result: &Value) -> [f64; 2] {
    ["work", "span"].map(|key| result[key].as_f64().unwrap())
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].clone())
        .collect()
}

#[test]
fn a_binary_reduction_takes_17_on_4_workers() {
    let edges: String = (2..64)
        .map(|task| format!("{task} {}\n", task / 2))
        .collect();
    let result = graph(&edges, &["-p", "4"]);
    assert_eq!(work_and_span(&result), [63.0, 6.0]);
    assert_eq!(result["parallelism"], 10.5);
    for (key, value) in [
        ("makespan", 17.0),
        ("lower_bound", 15.75),
        ("slackness", 2.625),
        ("idle", 5.0),
    ] {
        assert_eq!(result["schedules"][0][key], value, "{key}");
    }
    assert_eq!(result["schedules"][0]["optimal"], true);
}

#[test]
fn the_textbook_graph_has_parallelism_2() {
    let arrows = "1→2; 2→3,13; 3→4,6; 4→5; 6→7,9; 7→8; 9→10; 8,10→11; 5,11→12; 13→14,16; \
                  14→15; 16→17; 12,15,17→18";
    assert_eq!(work_and_span(&graph(arrows, &[])), [18.0, 9.0]);
}

#[test]
fn independent_tasks_stop_improving_at_5_workers() {
    let result = graph("9,8,6,5,5,4,4,3", &["-p", "3,5,8"]);
    let schedules = &result["schedules"];
    assert_eq!(each(schedules, "makespan"), json!([15.0, 9.0, 9.0]));
    assert_near(&schedules[0]["speedup"], 2.93, 0.005);
    assert_near(&schedules[1]["speedup"], 4.89, 0.005);
    assert_eq!(schedules[2]["idle"], 28.0);
    assert_eq!(result["enough_workers"], 5);
}

/// Writes the strands of fib(n), and returns its first and last. Between its two calls, `spawn`
/// leaves a strand and `join` does not.
fn fib(n: u32, name: &str, spawn: bool, edges: &mut String) -> [String; 2] {
    let [first, middle, last] = ["a", "b", "c"].map(|strand| format!("{name}{strand}"));
    if n < 2 {
        return [first.clone(), first];
    }
    let [left, left_end] = fib(n - 1, &format!("{name}l"), spawn, edges);
    let [right, right_end] = fib(n - 2, &format!("{name}r"), spawn, edges);
    let between = if spawn {
        format!("{middle} -> ")
    } else {
        String::new()
    };
    *edges += &format!(
        "{first} -> {left}\n{first} -> {between}{right}\n{left_end}, {right_end} -> {last}\n"
    );
    [first, last]
}

#[test]
fn fib_4_has_17_strands_with_spawn_and_13_with_join() {
    for (spawn, expected) in [(true, [17.0, 8.0]), (false, [13.0, 7.0])] {
        let mut edges = String::new();
        fib(4, "f", spawn, &mut edges);
        assert_eq!(work_and_span(&graph(&edges, &[])), expected);
    }
}

const PLAN: &str = "task,duration,dependencies\na,4,\nb,3,\nc,1,a b\n";

#[test]
fn it_says_which_task_to_shorten_and_what_that_saves() {
    let result = graph(PLAN, &[]);
    assert_eq!(result["critical_path"], json!(["a", "c"]));
    assert_eq!(each(&result["tasks"], "slack"), json!([0.0, 1.0, 0.0]));
    assert_eq!(each(&result["tasks"], "can_save"), json!([1.0, 0.0, 1.0]));
    let text = unwrapped(&Scratch::new().write("plan", PLAN).text(&["graph", "plan"]));
    assert!(
        text.contains("shorten `a` first: it takes 4, and can save 1 of that"),
        "{text}"
    );
}

#[test]
fn a_steal_cost_shows_in_c_infinity() {
    let result = graph(PLAN, &["-p", "2", "--steal-cost", "2"]);
    let expected = json!({"makespan": 6.0, "steals": 1, "c_infinity": 0.4});
    assert_eq!(result["schedules"][0]["stealing"], expected);
}

#[test]
fn an_empty_graph_has_work_0() {
    let result = graph("digraph {}", &["-p", "2", "--out", "out"]);
    assert_eq!(work_and_span(&result), [0.0, 0.0]);
    assert_eq!(result["parallelism"], Value::Null);
    assert_eq!(result["schedules"][0]["makespan"], 0.0);
}

#[test]
fn bad_input_is_refused_with_its_file_and_place() {
    let scratch = Scratch::new();
    scratch
        .write("plan.csv", PLAN.replace("a b", "a x"))
        .write("g.dot", "digraph { a -> b -> a }");
    for (args, words) in [
        (
            &["graph", "plan.csv"][..],
            "plan.csv: line 4: task `c` refers to `x`",
        ),
        (&["graph", "g.dot"], "cycle: a → b → a"),
        (
            &["graph", "g.dot", "--build", "2"],
            "--build does not apply",
        ),
        (&["graph", "absent"], "absent: cannot read it"),
        (
            &["compare", "1,2048", "1024,8"],
            "the span exceeds the work",
        ),
    ] {
        assert!(scratch.refusal(args).contains(words), "{args:?}");
    }
}

#[test]
fn the_schedule_is_exported_and_names_stay_text() {
    let scratch = Scratch::new();
    scratch.write(
        "g.dot",
        r#"digraph { "=1+1" [cost=0.1]; "<script>" [cost=0.2]; "=1+1" -> "<script>" }"#,
    );
    scratch.text(&["graph", "g.dot", "-p", "1,2", "--out", "out"]);
    let rows = "1,'=1+1,1,0,0.1\n1,<script>,1,0.1,0.3\n2,'=1+1,1,0,0.1\n2,<script>,1,0.1,0.3\n";
    assert_eq!(
        scratch.read("out/schedule.csv"),
        format!("workers,task,worker,start,end\n{rows}")
    );
    for figure in ["graph", "gantt-2-workers"] {
        let svg = scratch.read(&format!("out/figures/{figure}.svg"));
        assert!(
            svg.contains("script") && !svg.contains("<script"),
            "{figure}"
        );
    }
}

#[test]
fn a_large_graph_gives_a_small_page() {
    let edges: String = (2..110_000)
        .map(|task| format!("{} {task}\n", task / 2))
        .collect();
    let scratch = Scratch::new();
    let result = (scratch.write("tree", edges))
        .json(&["graph", "tree", "-p", "48", "--json", "--out", "out"]);
    assert_eq!(work_and_span(&result), [109_999.0, 17.0]);
    assert!(scratch.read("out/report.html").len() < 300_000);
    assert_eq!(scratch.read("out/schedule.csv").lines().count(), 110_000);
}

#[test]
fn the_chess_programs_cross_at_146_workers() {
    let scratch = Scratch::new();
    scratch
        .write("one", "1\n".repeat(2048))
        .write("two", "8\n".repeat(128));
    for [a, b] in [["2048,1", "work=1024,span=8"], ["one", "two"]] {
        let result = scratch.json(&["compare", a, b, "-p", "32,512", "--json"]);
        assert_near(&result["crossing"], 146.3, 0.05);
        assert_eq!(
            each(&result["points"], "greedy_bounds"),
            json!([[65.0, 40.0], [5.0, 10.0]])
        );
        assert_eq!(
            each(&result["points"], "slackness"),
            json!([[64.0, 4.0], [4.0, 0.25]])
        );
    }
    let result = scratch.json(&["compare", "one", "two", "-p", "512", "--json"]);
    assert_eq!(result["points"][0]["makespans"], json!([4.0, 8.0]));
    assert!(unwrapped(&scratch.text(&["compare", "10,2", "20,3"])).contains("never cross: A"));
}

#[test]
fn a_graph_without_costs_is_not_compared_with_one_in_minutes() {
    let scratch = Scratch::new();
    scratch
        .write("a", "task,time (min),after\nx,9,\ny,9,x\n")
        .write("b", "x -> y\n");
    assert!(scratch.refusal(&["compare", "a", "b"]).contains("no unit"));
}

#[test]
#[ignore = "needs ninja"]
fn a_real_ninja_build_is_read_from_its_folder() {
    let scratch = Scratch::new();
    let objects: Vec<String> = (0..70).map(|object| format!("{object}.o")).collect();
    let compile: String = objects
        .iter()
        .map(|o| format!("build {o}: make g.c\n"))
        .collect();
    let manifest = format!(
        "rule make\n  command = touch $out\nbuild g.h g.c: make\n{compile}\
         build objects: phony {}\nbuild my$ app: make || objects\nbuild tool: make my$ app objects\n",
        objects.join(" ")
    );
    scratch.write("build.ninja", manifest);
    let ninja = std::process::Command::new("ninja")
        .current_dir(scratch.path(""))
        .output();
    assert!(ninja.unwrap().status.success());
    let result = scratch.json(&["graph", ".", "--json"]);
    let notes = result["notes"].to_string();
    assert!(
        notes.contains("build 1 of 1 in the log, which ran 73 of the 73 commands"),
        "{notes}"
    );
    let path = result["critical_path"].as_array().unwrap();
    assert_eq!(path[0], "g.h");
    assert_eq!(path[2..], ["objects", "my app", "tool"]);
}

#[test]
fn labels_are_shown_beside_opaque_ids() {
    let dot = r#"digraph { n1 [label="Fetch"]; n1 -> n2 }"#;
    let result = graph(dot, &[]);
    assert_eq!(result["critical_path"], json!(["n1", "n2"]));
    assert_eq!(each(&result["tasks"], "label"), json!(["Fetch", null]));
    let shown = Scratch::new().write("input", dot).text(&["graph", "input"]);
    assert!(shown.contains("Fetch (n1) → n2"), "{shown}");
}

#[test]
fn rounding_does_not_rank_two_graphs() {
    let shown = Scratch::new()
        .write("a", "digraph { a [cost=0.1]; b [cost=0.2]; a -> b }")
        .write("b", "digraph { a [cost=0.3] }")
        .text(&["compare", "a", "b"]);
    assert!(
        unwrapped(&shown).contains("the same work and the same span"),
        "{shown}"
    );
}
