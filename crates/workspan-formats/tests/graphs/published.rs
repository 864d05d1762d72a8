//! Files that other tools wrote, against figures that were worked out without workspan.

use workspan_dag::Paths;

use super::*;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data");

fn file(path: &str) -> String {
    std::fs::read_to_string(format!("{DATA}/{path}")).unwrap()
}

#[test]
#[ignore = "needs the shared data"]
fn dot_and_wfformat_files_give_their_known_figures() {
    for (path, expected) in [
        (
            "dot/daggen-30.dot",
            (30, 39, 7013426355699.0, 3503221312893.0),
        ),
        (
            "dot/daggen-200-duplicate-edges.dot",
            (200, 1099, 45056224795808.0, 8771757083459.0),
        ),
        (
            "dot/simgrid-dag.dot",
            (12, 11, 110000001250.0, 100000001121.0),
        ),
        ("wfformat/forkjoin-10.json", (10, 16, 1028.704, 307.36)),
        ("wfformat/bacass.json", (11, 14, 3961.87, 2150.0)),
        ("wfformat/montage.json", (58, 114, 221.726, 21.385)),
        ("wfformat/blast.json", (43, 120, 382.913, 10.413)),
    ] {
        let graph = read(&file(&format!("files/{path}"))).graph;
        let laws = Paths::new(&graph).work_span();
        assert_eq!(
            (graph.task_count(), graph.edge_count()),
            (expected.0, expected.1),
            "{path}"
        );
        assert!(
            (laws.work - expected.2).abs() < 5e-4 && (laws.span - expected.3).abs() < 5e-4,
            "{path}: {laws:?}"
        );
    }
    assert_refused(&[(
        &file("files/dot/simgrid-cycle.dot"),
        "1 → 2 → 3 → 4 → 5 → 6 → 1",
    )]);
}

#[test]
#[ignore = "needs the shared data"]
fn a_cmake_build_gives_its_known_figures_from_either_log() {
    for log in ["clean", "incremental"].map(|name| file(&format!("files/ninja/{name}.ninja_log"))) {
        let ninja_log = Some(log.as_bytes());
        let named = read_with(
            &file("files/ninja/graph.dot"),
            Options {
                ninja_log,
                ..Options::default()
            },
        );
        let paths = Paths::new(&named.graph);
        assert_eq!(
            (paths.work_span().work, paths.work_span().span),
            (5445.0, 2356.0)
        );
        let path: Vec<_> = paths
            .critical_path()
            .iter()
            .map(|&t| named.names.get(t))
            .collect();
        assert_eq!(
            path,
            ["gen.h", "CMakeFiles/core.dir/m5.c.o", "libcore.a", "app"]
        );
    }
}

#[test]
#[ignore = "needs the Standard Task Graph Set"]
fn every_standard_task_graph_has_the_critical_path_of_its_footer() {
    for path in [50, 100]
        .iter()
        .flat_map(|size| (0..180).map(move |n| format!("stg/{size}/rand{n:04}.stg")))
    {
        let text = file(&path);
        let footer = text
            .lines()
            .find(|line| line.contains("CP Length"))
            .unwrap();
        let published: f64 = footer.rsplit(' ').next().unwrap().parse().unwrap();
        assert_eq!(
            Paths::new(&read(&text).graph).work_span().span,
            published,
            "{path}"
        );
    }
}
