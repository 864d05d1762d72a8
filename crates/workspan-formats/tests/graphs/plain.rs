//! Edge lists, lengths, STG and WfFormat.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn an_edge_list_takes_any_separator() {
    let lists = [
        "a b\na c\n",
        "# deps\r\na\tb\r\n\r\na  c # why\r\n",
        "\u{feff}source,target\n\"a\",\"b\"\na, c\n",
        "a;b\ra;c",
        "source,target,weight\n,,ms\na,b,1\na,c,2\n",
        "source target\n-------------\na b\na c\n",
        "a -> b, c",
        "a→b; a→c",
        "Deps\n\nTo;Why;From\nb;x;a\nc;;a\n",
        "```\na b\na c\n```",
        "a b {}\na c {}",
        "a b 4\na c 2.5",
    ];
    assert_reads(&lists.map(|text| (text, "a=1 b=1 c=1 a>b a>c")));
    assert_reads(&[
        ("1 2\n01 2\n7\n", "01=1 1=1 2=1 7=1 01>2 1>2"),
        (
            "make tea\tdrink it\n",
            "drink it=1 make tea=1 make tea>drink it",
        ),
        (
            "task_1 task_2\nstep_1 time_2",
            "step_1=1 task_1=1 task_2=1 time_2=1 step_1>time_2 task_1>task_2",
        ),
    ]);
    assert_noted(&read("0 1 4\n1 2 3\n"), "Left out: 2 edge weights");
    assert_noted(&read("a b {'weight': 3}"), "Left out: 1 edge weight");
}

#[test]
fn a_name_that_is_typed_in_two_ways_does_not_cut_a_path() {
    let twins = "fetch build\nBuild test\n";
    assert_refused(&[
        (twins, "`build` and `Build` look like one task"),
        ("fetch,build.\nbuild,test\n", "`build.` and `build`"),
        (
            "digraph { build [time=4]; fetch -> Build }",
            "`build` and `Build`",
        ),
    ]);
    assert_reads(&[
        ("a A\n", "A=1 a=1 a>A"),
        ("digraph { new -> New }", "New=1 new=1 new>New"),
    ]);
    let options = Options {
        format: Some(graph::Format::Edges),
        ..Options::default()
    };
    assert_eq!(read_with(twins, options).graph.task_count(), 4);
}

#[test]
fn lengths_are_independent_tasks() {
    let lists = [
        "9\n8\n6\n",
        "9 8 6",
        "9,8,6",
        "[9, 8, 6]",
        "[\n9,\n8,\n6\n]",
        "length\n9\n8\n6",
    ];
    assert_reads(&lists.map(|text| (text, "1=9 2=8 3=6")));
    assert_reads(&[
        ("2 min\n30 s\n", "1=120 2=30 s"),
        ("Time (ms)\n2\n3\n", "1=2 2=3 ms"),
        ("a 4\nb 3\n", "a=4 b=3"),
        ("", ""),
        ("# nothing yet\n", ""),
    ]);
}

#[test]
fn stg_is_read_with_or_without_its_first_rows() {
    let rows = " 1 4 1 0\n 2\t3 1 0\n 3 0 2 1 2\n# CP Length : 4\n";
    assert_reads(&[
        (
            &format!("2\n 0 0 0\n{rows}"),
            "0=0 1=4 2=3 3=0 0>1 0>2 1>3 2>3",
        ),
        (rows, "1=4 2=3 3=0 1>3 2>3"),
    ]);
}

fn workflow(parent: &str, runtime: f64) -> String {
    format!(
        r#"{{"workflow": {{"specification": {{"tasks": [
            {{"name": "same", "id": "a", "children": ["b"]}},
            {{"name": "same", "id": "b", "parents": ["{parent}"]}}]}},
          "execution": {{"makespanInSeconds": 9, "tasks": [
            {{"id": "b", "runtimeInSeconds": 0}},
            {{"id": "a", "runtimeInSeconds": {runtime}}}]}}}}}}"#
    )
}

#[test]
fn wfformat_joins_its_halves_by_id() {
    assert_reads(&[(&workflow("a", 1.5), "a=1.5 b=0 a>b s")]);
    assert_noted(&read(&workflow("a", 1.5)), "took 9 s");
}

#[test]
fn faults_are_shown_with_their_line() {
    assert_refused(&[
        ("a b\nb c d\n", "line 2: an edge is two tasks"),
        ("a,b,1\nb,,2\n", "line 2: a task's name is missing"),
        ("a,b\nb c\n", "line 2: `b c` is not an edge"),
        ("a -> b\nb ->\n", "line 2: an arrow needs"),
        ("a b\nb a\n", "cycle: a → b → a"),
        ("9\n-8\n", "line 2: the cost `-8` is negative"),
        ("9\n8\nsix\n", "line 3: the cost `six`"),
        (
            "9\n8 s\n",
            "line 2: this cost has the unit `s`, but earlier ones have no unit",
        ),
        (
            "1\n0 0 0\n1 4 1 9\n2 0 1 1\n",
            "line 3: task `1` refers to `9`",
        ),
        ("1\n0 0 0\n1 4 2 0\n", "line 3: a row is"),
        ("50\n0 0 0\n1 4 1 0\n", "line 1: this promises 50 tasks"),
        (&workflow("z", 1.0), "line 3: task `b` refers to `z`"),
        (&workflow("a", -1.0), "line 6: the runtime -1 is negative"),
        ("{\"workflow\":\n {]", "line 2"),
        ("{\"results\": []}", "no `workflow.specification`"),
        ("a\0b", "not text"),
    ]);
}

#[test]
fn a_large_edge_list_reads_in_pieces_as_it_does_whole() {
    let edge = |task: usize| match task % 3 {
        0 => format!("{} {task}\r\n", task / 2),
        1 => format!("{} a-rather-long-name-{task} 2.5\n", task / 2),
        _ => format!("{}\t{task} # é\n", task / 2),
    };
    let text: String = (1..30_000).map(edge).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    let from_file = |text: &str| {
        std::fs::write(&file, text).unwrap();
        graph::read_file(file.path(), &Options::default())
    };
    assert_eq!(outline(&from_file(&text).unwrap()), outline(&read(&text)));
    let error = from_file(&(text + "a b c")).unwrap_err();
    assert!(error.to_string().ends_with("30000 | a b c"), "{error}");
}

#[test]
fn timings_are_never_taken_for_a_graph() {
    for timings in ["1 8.0\n2 4.0", "p,time\n1,8\n2,4", "p=1 time=8\np=2 time=4"] {
        assert!(!graph::is_unmistakable(timings.as_bytes()), "{timings}");
    }
    assert!(graph::is_unmistakable(b"a b\nb c"));
}

const PIECES: &[&str] = &[
    "digraph{",
    "digraph ninja{\"0\"",
    "task,cost,deps\n",
    "subgraph ",
    "node",
    "{",
    "}",
    "[",
    "]",
    "->",
    "weight=",
    "label=",
    "\"",
    "\\",
    "<",
    ">",
    ",",
    ";",
    ":",
    "+",
    "-",
    ".",
    "#",
    "/*",
    "\n",
    " ",
    "\t",
    "0",
    "1",
    "2",
    "a",
    "é",
    "s",
    "→",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_a_named_graph_or_an_error_on_one_of_its_lines(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..14),
        start in 0..8usize,
    ) {
        let text = PIECES[..3].get(start).unwrap_or(&"").to_string() + &pieces.concat();
        match graph::read(text.as_bytes(), &Options::default()) {
            Ok(named) => prop_assert_eq!(named.names.count(), named.graph.task_count()),
            Err(error) => prop_assert!(error.line <= Some(text.split('\n').count())),
        }
    }
}
