//! Graphs whose answers can be worked out on paper.

use workspan_dag::{GraphAnalysis, Paths, Saturation, Stealing, TaskGraph, WorkSpan};

const FREE_STEALS: Stealing = Stealing {
    steal_cost: 0.0,
    seed: 1,
};

fn unit_tasks(edges: Vec<(u32, u32)>) -> TaskGraph {
    let last = edges.iter().map(|&(a, b)| a.max(b)).max().unwrap();
    TaskGraph::new(vec![1.0; last as usize + 1], edges).unwrap()
}

/// The makespan and idle time on each count, all of them proved optimal.
fn optima(graph: &TaskGraph, workers: &[u32]) -> Vec<(f64, f64)> {
    let outcomes = GraphAnalysis::new(graph, workers, FREE_STEALS).outcomes;
    assert!(outcomes.iter().all(|outcome| outcome.best.is_optimal()));
    (outcomes.iter())
        .map(|outcome| (outcome.best.schedule.makespan, outcome.idle))
        .collect()
}

#[test]
fn a_binary_reduction_takes_17_on_4_workers() {
    let graph = unit_tasks((1..63).map(|task| (task, (task - 1) / 2)).collect());
    let laws = graph.work_span();
    assert_eq!(
        (laws.work, laws.span, laws.parallelism()),
        (63.0, 6.0, 10.5)
    );
    assert_eq!((laws.lower_bound(4.0), laws.slackness(4.0)), (15.75, 2.625));
    assert_eq!(optima(&graph, &[4]), [(17.0, 5.0)]);
}

#[test]
fn the_longest_independent_task_bounds_the_makespan() {
    let graph = TaskGraph::new(vec![9.0, 8.0, 6.0, 5.0, 5.0, 4.0, 4.0, 3.0], vec![]).unwrap();
    let expected = [(15.0, 1.0), (9.0, 1.0), (9.0, 28.0)];
    assert_eq!(optima(&graph, &[3, 5, 8]), expected);
    let analysis = GraphAnalysis::new(&graph, &[], FREE_STEALS);
    let (at_least, enough) = (5, 5);
    assert_eq!(analysis.saturation, Saturation { at_least, enough });
    assert!(analysis.outcomes.iter().map(|o| o.workers).eq([1, 2, 4, 5]));
}

#[test]
fn a_task_saves_only_until_another_path_takes_over() {
    let graph = TaskGraph::new(vec![4.0, 3.0, 1.0], vec![(0, 2), (1, 2)]).unwrap();
    let paths = Paths::new(&graph);
    assert_eq!(paths.critical_path(), [0, 2]);
    assert_eq!([0, 1, 2].map(|task| paths.slack(task)), [0.0, 1.0, 0.0]);
    assert_eq!(paths.savings(), [1.0, 0.0, 1.0]);
    let occupancy = paths.occupancy();
    assert_eq!(occupancy.pieces(9), [(0.0, 3.0, 2.0), (3.0, 5.0, 1.0)]);
    assert_eq!(occupancy.pieces(1), [(0.0, 5.0, 1.6)]);
}

#[test]
fn the_best_schedule_may_keep_a_worker_waiting() {
    // Any greedy scheduler starts task 4 at once, and so holds up one of the three after task 0.
    let edges = vec![(0, 1), (0, 2), (0, 3), (1, 5), (2, 5), (3, 5)];
    let graph = TaskGraph::new(vec![1.0, 4.0, 4.0, 4.0, 4.0, 4.0], edges).unwrap();
    assert_eq!(optima(&graph, &[3]), [(9.0, 6.0)]);
}

#[test]
fn an_empty_graph_has_no_work() {
    let graph = TaskGraph::new(vec![], vec![]).unwrap();
    assert_eq!(Paths::new(&graph).work_span(), WorkSpan::default());
    assert_eq!(optima(&graph, &[]), [(0.0, 0.0)]);
}

#[test]
fn a_long_chain_needs_no_stack() {
    let walk = || {
        let graph = unit_tasks((0..50_000).map(|task| (task, task + 1)).collect());
        optima(&graph, &[2])
    };
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    assert_eq!(
        thread.spawn(walk).unwrap().join().unwrap(),
        [(50_001.0, 50_001.0)]
    );
}
