//! The optima that Kasahara Laboratory published for its Standard Task Graph Set.

use std::fs::read_to_string;

use workspan_dag::{Paths, Scheduler, TaskGraph};

use crate::check::assert_valid;

const SET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/stg");

/// The checker must not depend on the product's reader, so the test has its own.
fn costs_and_edges(file: &str) -> (Vec<f64>, Vec<(u32, u32)>) {
    let text = read_to_string(format!("{SET}/{file}")).unwrap();
    let (mut costs, mut edges) = (Vec::new(), Vec::new());
    for line in text.lines().skip(1).take_while(|l| !l.starts_with('#')) {
        let row: Vec<u32> = (line.split_whitespace().map(|n| n.parse().unwrap())).collect();
        costs.push(f64::from(row[1]));
        edges.extend(row[3..].iter().map(|&earlier| (earlier, row[0])));
    }
    (costs, edges)
}

#[test]
#[ignore = "needs the Standard Task Graph Set"]
fn nearly_every_published_optimum_is_reached_and_no_proof_is_false() {
    let optima = read_to_string(format!("{SET}/optima.csv")).unwrap();
    let (mut cases, mut reached) = (0, 0);
    for line in optima.lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let (workers, optimum): (u32, f64) = (cells[1].parse().unwrap(), cells[2].parse().unwrap());
        let (costs, edges) = costs_and_edges(cells[0]);
        let graph = TaskGraph::new(costs.clone(), edges.clone()).unwrap();
        let paths = Paths::new(&graph);
        let best = Scheduler::new(&paths, &paths.occupancy()).best(workers);
        assert_valid(&costs, &edges, workers, &best.schedule);
        assert!(best.floor <= optimum, "{line}: floor {}", best.floor);
        let makespan = best.schedule.makespan;
        assert!(makespan <= optimum * 1.02, "{line}: {makespan}");
        cases += 1;
        reached += u32::from(makespan == optimum);
    }
    assert_eq!(cases, 1356);
    assert!(f64::from(reached) >= 0.995 * f64::from(cases), "{reached}");
}
