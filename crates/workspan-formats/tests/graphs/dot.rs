use std::io::Write;
use std::process::{Command, Stdio};

use super::*;

const GRAMMAR: &[(&str, &str)] = &[
    ("digraph{a->{b c}->d}", "a=1 b=1 c=1 d=1 a>b a>c b>d c>d"),
    ("STRICT DiGraph \"g\" { a -> b; a -> b; }", "a=1 b=1 a>b"),
    (
        "digraph { a, b -> c, d }",
        "a=1 b=1 c=1 d=1 a>c a>d b>c b>d",
    ),
    (
        "digraph { a:p:ne -> b:s [color=red][style=bold;] }",
        "a=1 b=1 a>b",
    ),
    (
        "/* a -> z */ digraph { // b -> z\n# 1 \"c.gv\"\n a }",
        "a=1",
    ),
    (
        "digraph { \"a\" + \"b\" -> \"c\\\nd\"; ab -> \"e\\\"\" }",
        "ab=1 cd=1 e\"=1 ab>cd ab>e\"",
    ),
    (
        "digraph { a [label=<<b>x; \"y</b>>]; a -> \"node\" }",
        "a=1 node=1 a>node",
    ),
    (
        "digraph { -1.5 -> .5->7; 007; größe }",
        "-1.5=1 .5=1 007=1 7=1 größe=1 -1.5>.5 .5>7",
    ),
    ("digraph { size=\"7,7\"; graph [size=4]; a }", "a=1"),
    (
        "digraph { a; node [weight=2]; b; a; c [weight=3] }",
        "a=0 b=2 c=3",
    ),
    (
        "digraph { node [weight=2]; { node [weight=5]; a { b } } c }",
        "a=5 b=5 c=2",
    ),
    (
        "digraph { subgraph s { node [weight=4]; a } x [weight=1]; x -> subgraph s { b } }",
        "a=4 b=4 x=1 x>a x>b",
    ),
    (
        "digraph { {a -> b {c}} -> d }",
        "a=1 b=1 c=1 d=1 a>b a>d b>d c>d",
    ),
    ("digraph { a, b [weight=2]; a [weight=3] }", "a=3 b=2"),
    ("digraph {}", ""),
];

#[test]
fn the_whole_grammar_is_read() {
    assert_reads(GRAMMAR);
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_reads_the_same_nodes_weights_and_edges() {
    // It spells out every node and edge, with no subgraphs or defaults.
    let flatten = r#"BEG_G { print("digraph {") } END_G { print("}") }
        N { printf("<%s> [weight=<%s>]\n", name, hasAttr($, "weight") ? aget($, "weight") : "") }
        E { printf("<%s> -> <%s>\n", tail.name, head.name) }"#;
    for (text, expected) in GRAMMAR {
        let mut gvpr = Command::new("gvpr");
        let gvpr = gvpr.args(["-q", flatten]).stdin(Stdio::piped());
        let mut gvpr = gvpr.stdout(Stdio::piped()).spawn().unwrap();
        gvpr.stdin
            .take()
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
        let flat = String::from_utf8(gvpr.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(outline(&read(&flat)), *expected, "{text}");
    }
}

#[test]
fn costs_come_from_a_usual_attribute_or_a_named_one() {
    assert_reads(&[
        (
            "digraph { a [Weight=1e3]; b [size =\"2\"]; c [cost=1e-3] }",
            "a=1000 b=2 c=0.001",
        ),
        (
            "digraph { a [cost=\"90 ms\"]; b [cost=2s] }",
            "a=0.09 b=2 s",
        ),
    ]);
    let cost = Some("flops");
    let named = read_with(
        "digraph { a [flops=4 size=9]; b }",
        Options {
            cost,
            ..Options::default()
        },
    );
    assert_eq!(outline(&named), "a=4 b=0");
    assert_noted(&named, "No cost is given for `b`");
    assert_noted(&read("digraph { a -> b }"), "Unit costs");
}

#[test]
fn edge_weights_are_reported_or_made_tasks() {
    let text = "digraph { edge [weight=2]; a -> b [weight=5]; b -> c }";
    assert_eq!(outline(&read(text)), "a=1 b=1 c=1 a>b b>c");
    assert_noted(&read(text), "Left out: 2 edge weights");
    let edge_costs = true;
    let laws = read_with(
        text,
        Options {
            edge_costs,
            ..Options::default()
        },
    )
    .graph
    .work_span();
    assert_eq!((laws.work, laws.span), (7.0, 7.0));
}

#[test]
fn faults_are_shown_with_their_line() {
    let deep = format!("digraph {}", "{".repeat(100_000));
    let side: String = (0..15_000).map(|node| format!("{node} ")).collect();
    let dense = format!("digraph {{ {{{side}}} -> {{{side}}} }}");
    assert_refused(&[
        (
            "digraph {\n a -> ;\n}",
            "line 2: expected a node or a subgraph after `->`, but found `;`\n  2 | a -> ;",
        ),
        (
            "digraph {\n a [\n weight=-2] }",
            "line 3: the cost `-2` is negative",
        ),
        ("digraph { a [cost=NaN] }", "not finite"),
        ("digraph { a [cost=high] }", "`high` is not a number"),
        ("digraph { a [cost=1 size=2] }", "choose one with --cost"),
        (
            "digraph {\n a -> b\n",
            "line 2: expected a statement or `}`",
        ),
        (
            "digraph {\n \"a -> b\n}",
            "line 2: this quoted string never ends",
        ),
        ("/* a\n", "line 1: this comment never ends"),
        ("digraph { a -- b }", "written `->`"),
        ("graph { a -- b }", "need a direction"),
        ("digraph { a } digraph { b }", "holds one graph"),
        ("digraph { x -> a -> b -> c -> a }", "cycle: a → b → c → a"),
        (&deep, "nest deeper"),
        (&dense, "exceeds the limit"),
    ]);
}

#[test]
fn a_label_is_kept_where_it_adds_to_the_id() {
    let named = read(
        r#"digraph { node [label="\N"]; a [label="Train\nmodel"]; b [label="b\n5"]
           c [label=<<b>C</b>>]; d; a -> b [label=7] }"#,
    );
    let labels = named.graph.tasks().map(|task| named.label(task));
    assert_eq!(
        Vec::from_iter(labels),
        [Some("Train model"), None, None, None]
    );
    assert!(!named.notes.join(" ").contains("edge weight"));
}

#[test]
fn an_edges_label_does_not_hide_its_weight() {
    let options = Options {
        edge_costs: true,
        ..Options::default()
    };
    let text = "digraph { edge [weight=2, label=x]; a -> b [weight=3, label=y]; b -> c [label=9] }";
    let graph = read_with(text, options).graph;
    assert_eq!(graph.tasks().map(|task| graph.cost(task)).sum::<f64>(), 5.0);
}
