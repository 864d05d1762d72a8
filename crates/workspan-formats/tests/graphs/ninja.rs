use super::*;

/// `gen` makes two files; `x.o` waits for one of them through a phony rule; `app` links `x.o`.
const GRAPH: &str = r#"digraph ninja {
node [fontsize=10, shape=box, height=0.25]
"0x1" [label="app"]
"0x2" -> "0x1" [label=" link"]
"0x2" [label="x.o"]
"0x3" [label="cc", shape=ellipse]
"0x3" -> "0x2"
"0x4" -> "0x3" [arrowhead=none]
"0x5" -> "0x3" [arrowhead=none style=dotted]
"0x4" [label="x.c"]
"0x5" [label="headers"]
"0x7" -> "0x5" [label=" phony"]
"0x7" [label="g.h"]
"0x6" [label="gen", shape=ellipse]
"0x6" -> "0x7"
"0x6" -> "0x8"
}"#;

const CLEAN: &str = "0 20 0 g.h a\n0 20 0 g.c a\n20 50 0 x.o b\n50 55 0 app c\n";

fn with_log(entries: &str, build: Option<usize>) -> NamedGraph {
    let log = format!("# ninja log v5\n{}", entries.replace(' ', "\t"));
    let ninja_log = Some(log.as_bytes());
    read_with(
        GRAPH,
        Options {
            ninja_log,
            build,
            ..Options::default()
        },
    )
}

#[test]
fn a_command_counts_once_and_files_pass_dependencies_on() {
    assert_eq!(
        outline(&with_log(CLEAN, None)),
        "app=5 g.h=20 x.o=30 g.h>x.o x.o>app ms"
    );
    assert_noted(&read(GRAPH), "Unit costs");
}

#[test]
fn the_fullest_build_is_taken_unless_another_is_asked_for() {
    // The second build ends later than the first, so only the repeated output tells them apart.
    let log = format!("{CLEAN}0 70 0 x.o b\n70 72 0 app c\n");
    assert_eq!(with_log(&log, None).graph.work_span().work, 55.0);
    assert_noted(&with_log(&log, None), "build 1 of 2");
    assert_eq!(with_log(&log, Some(2)).graph.work_span().work, 72.0);
}

#[test]
fn a_command_that_has_changed_or_ran_later_takes_its_latest_time() {
    let changed = with_log(&format!("{CLEAN}0 9 0 app other\n"), None);
    assert_eq!(changed.graph.work_span().work, 59.0);
    assert_noted(&changed, "1 more");
    assert_noted(
        &with_log("0 20 0 g.h a\n", None),
        "No cost is given for `x.o` and `app`",
    );
}

#[test]
fn a_log_alone_is_refused() {
    assert_refused(&[("# ninja log v5\n0\t1\t0\ta\tb\n", "no dependencies")]);
}
