//! `workspan graph` from a large file to its critical path, beside rustworkx; and the static
//! scheduler beside published optima. With `prepare` as a further word, it only makes the inputs.

mod inputs;
mod optima;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use inputs::Shape;
use workspan_bench::{Contender, Run, python_environment, selected, side_by_side};

const PEER: &str = "rustworkx==0.18.1";
const PEER_PROGRAM: &str = "import sys, rustworkx as rx
graph = rx.PyDiGraph.read_edge_list(sys.argv[1], labels=sys.argv[2] == 'Named')
print(len(rx.dag_longest_path(graph)))";

const MILLION: usize = 1_000_000;
const ROUNDS: usize = 3;

/// A name, a graph, and whether rustworkx runs too. It has no reader for a table.
const CASES: [(&str, Shape, usize, bool); 9] = [
    ("peer-numbered", Shape::Numbered, MILLION, true),
    ("peer-weighted", Shape::Weighted, MILLION, true),
    ("peer-named", Shape::Named, MILLION, true),
    ("peer-local", Shape::Local, MILLION, true),
    ("format-dot", Shape::Dot, MILLION, false),
    ("format-table", Shape::Table, MILLION, false),
    ("tenfold-numbered", Shape::Numbered, 10 * MILLION, false),
    ("tenfold-local", Shape::Local, 10 * MILLION, false),
    ("tenfold-chain", Shape::Chain, 10 * MILLION, false),
];

fn main() {
    if selected("optima") {
        optima::run();
    }
    let workspan = workspan_bench::workspan_binary();
    println!("| case | file | workspan | rustworkx | times as fast | share of its memory |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, shape, tasks, with_peer) in CASES.into_iter().filter(|case| selected(case.0)) {
        let file = inputs::file(shape, tasks);
        let python = with_peer.then(|| python_environment(PEER).join("python"));
        if !std::env::args().any(|word| word == "prepare") {
            println!(
                "| {name} | {}",
                row(&workspan, python.as_deref(), &file, shape)
            );
        }
    }
}

fn row(workspan: &Path, python: Option<&Path>, file: &Path, shape: Shape) -> String {
    let (mut ours, mut theirs) = (Run::default(), Run::default());
    let mut contenders: Vec<Contender<'_>> = vec![Box::new(|| {
        ours.measure(Command::new(workspan).args(["graph", "--json"]).arg(file))
    })];
    if let Some(python) = python {
        let theirs = &mut theirs;
        contenders.push(Box::new(move || {
            let mut command = Command::new(python);
            theirs.measure(
                command
                    .args(["-c", PEER_PROGRAM])
                    .arg(file)
                    .arg(format!("{shape:?}")),
            )
        }));
    }
    let times = side_by_side(ROUNDS, &mut contenders);
    drop(contenders);
    let size = file.metadata().expect("the input").len() as f64 / 1e6;
    let cell = |time: Duration, run: &Run| {
        format!("{:.2} s, {:.0} MB", time.as_secs_f64(), run.peak / 1e6)
    };
    let start = format!("{size:.0} MB | {}", cell(times[0], &ours));
    let Some(&peer_time) = times.get(1) else {
        return format!("{start} | | | |");
    };
    let json: serde_json::Value = serde_json::from_str(&ours.output).expect("JSON");
    let length = json["critical_path"].as_array().map(Vec::len);
    assert_eq!(
        length,
        theirs.output.trim().parse().ok(),
        "the two paths' lengths"
    );
    let (speed, share) = (
        peer_time.div_duration_f64(times[0]),
        100.0 * ours.peak / theirs.peak,
    );
    format!(
        "{start} | {} | {speed:.1} | {share:.0}% |",
        cell(peer_time, &theirs)
    )
}
