use super::*;

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    let tables = [
        "task,duration,dependencies\na,4,\nb,3,\nc,1,a b\n",
        "task,duration,depends_on\nc,1,\"a, b\"\na,4,-\nb,3,none\n",
        "name,cost,deps\na,4\nb,3\nc,1,a,b\n",
        "Plan for May\n\nTask Name;Predecessors;Time\na;;4,0\n;;\nb;;3\nc;\"a;b\";1\nTotal;;8\n",
        "task,time,after\na,4,\nb,3,\nc,1,a;b\n",
        "task\tweight\tparents\na\t4\t[]\nb\t3\t[]\nc\t1\t['a', 'b']\n",
        "| Job | Length | Needs |\n|---|--:|---|\n| a | 4 | |\n| b | 3 | |\n| c | 1 | a and b |\n",
        "# task duration deps\na 4\nb 3\nc 1 a b\n",
        "task,duration,successors\na,4,c\nb,3,c\nc,1,\n",
        "task,duration,dependency\na,4,\nb,3,\nc,1,a\nc,1,b\n",
        "id,task,start time,duration,cost,deps\n1,a,0,4,9,\n2,b,0,3,9,\n3,c,4,1,9,a|b\n",
        "a,4\nb,3\nc,1,a b\n",
    ];
    assert_reads(&tables.map(|text| (text, "a=4 b=3 c=1 a>c b>c")));
}

#[test]
fn names_may_hold_spaces_or_be_numbers() {
    assert_reads(&[
        (
            "task,deps\nmix it,\nbake it,mix it\n",
            "bake it=1 mix it=1 mix it>bake it",
        ),
        ("id,time,after\n1,4,\n2,3,1.0\n", "1=4 2=3 1>2"),
        ("id,time,after\n1.0,4,\n2.0,3,1\n", "1.0=4 2.0=3 1.0>2.0"),
        (
            "Name,ID,Duration,Predecessors\nx,1,4,\ny,2,3,\nz,3,1,1;2\n",
            "1=4 2=3 3=1 1>3 2>3",
        ),
    ]);
}

#[test]
fn costs_keep_the_unit_of_the_file() {
    assert_reads(&[
        ("task,duration\n,ms\na,40\nb,3\n", "a=40 b=3 ms"),
        ("task,duration_ms\na,40\nb,3\n", "a=40 b=3 ms"),
        (
            "task,duration\na,1 day\nb,3 days\nc,0\n",
            "a=1 b=3 c=0 days",
        ),
        ("task,duration\na,2 weeks\nb,1 week\n", "a=2 b=1 weeks"),
        (
            "task,time (min)\na,2\nb,30s\nc,1:00:00\n",
            "a=120 b=30 c=3600 s",
        ),
    ]);
}

#[test]
fn no_row_or_column_is_dropped_in_silence() {
    assert_noted(
        &read("task,duration,owner\na,4,Kim\n"),
        "Columns left out: `owner`",
    );
    assert_refused(&[
        (
            "task,duration,deps\na,4,\nb,3,a zz\n",
            "line 3: task `b` refers to `zz`, which is not a task\n  3 | b,3,a zz",
        ),
        (
            "task,duration,deps\na,-4,\n",
            "line 2: the cost `-4` is negative",
        ),
        (
            "task,duration,deps\na,,\nb,3,\n",
            "line 2: the cost is missing",
        ),
        ("task,duration,deps\na,soon,\n", "line 2: the cost `soon`"),
        (
            "task,duration,deps\na,4,\na,5,\n",
            "line 3: task `a` is listed twice",
        ),
        (
            "task,duration,deps\na,4,\n,5,a\n",
            "line 3: the task has no name",
        ),
        (
            "task,deps,duration\na,,4\nb,,3\nc,a,b,1\n",
            "line 4: the row has more cells",
        ),
        ("task,time,cost\na,4,9\n", "choose one with --cost"),
        ("task,flops,deps\na,4,\n", "`flops` holds the costs"),
        (
            "task,duration,waits on\na,4,\nb,3,a\n",
            "`waits on` lists tasks",
        ),
        ("task,duration,deps\na,4,a\n", "cycle: a → a"),
    ]);
}

#[test]
fn the_costs_may_be_in_a_named_column() {
    let options = |cost| Options {
        cost: Some(cost),
        ..Options::default()
    };
    let text = "task,time,p95,deps\na,4,9,\n";
    assert_eq!(outline(&read_with(text, options("p95"))), "a=9");
    assert!(graph::read(text.as_bytes(), &options("p99")).is_err());
}

#[test]
fn a_name_beside_the_id_is_a_label() {
    let named = read("ID,Name,Duration,Predecessors\n1,Dig,2,\n2,Pour,3,1\n");
    assert_eq!((named.names.get(1), named.label(1)), ("2", Some("Pour")));
    assert!(!named.notes.join(" ").contains("left out"));
}
