//! The readers of task graphs.

mod dot;
mod ninja;
mod plain;
mod published;
mod tables;

use workspan_dag::NamedGraph;
use workspan_formats::graph::{self, Options};

fn read_with(text: &str, options: Options<'_>) -> NamedGraph {
    graph::read(text.as_bytes(), &options).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

fn read(text: &str) -> NamedGraph {
    read_with(text, Options::default())
}

/// The tasks as `name=cost`, then the edges as `a>b`, each sorted, then the unit.
fn outline(named: &NamedGraph) -> String {
    let (graph, name) = (&named.graph, |task| named.names.get(task));
    let mut tasks: Vec<_> = (graph
        .tasks()
        .map(|t| format!("{}={}", name(t), graph.cost(t))))
    .collect();
    let mut edges: Vec<_> = (graph
        .edges()
        .map(|(a, b)| format!("{}>{}", name(a), name(b))))
    .collect();
    tasks.sort();
    edges.sort();
    [tasks, edges, named.unit.iter().cloned().collect()]
        .concat()
        .join(" ")
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(outline(&read(text)), *expected, "{text}");
    }
}

/// Each text is refused with a message that holds the words beside it.
#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    for (text, words) in cases {
        match graph::read(text.as_bytes(), &Options::default()) {
            Ok(named) => panic!("{text}\nwas read as {}", outline(&named)),
            Err(error) => assert!(error.to_string().contains(words), "{text}\n{error}"),
        }
    }
}

#[track_caller]
fn assert_noted(named: &NamedGraph, words: &str) {
    assert!(named.notes.join(" ").contains(words), "{:?}", named.notes);
}
