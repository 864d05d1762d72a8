//! What must hold on any graph.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use workspan_dag::{GraphAnalysis, Paths, Scheduler, Stealing, TaskGraph};

use crate::check::assert_valid;

type Edges = Vec<(u32, u32)>;

/// Costs that are whole, decimal or neither, some of them 0, on tasks in no topological order.
fn graphs(most_tasks: usize) -> impl Strategy<Value = (Vec<f64>, Edges)> {
    let unit = prop::sample::select(vec![1.0, 0.1, std::f64::consts::PI]);
    (1..=most_tasks, unit).prop_flat_map(|(tasks, unit)| {
        let costs = prop::collection::vec((0..12).prop_map(move |c| f64::from(c) * unit), tasks);
        let pairs = prop::collection::vec((0..tasks, 0..tasks), 0..2 * tasks);
        let labels = Just((0..tasks as u32).collect::<Vec<_>>()).prop_shuffle();
        (costs, pairs, labels).prop_map(|(costs, pairs, labels)| {
            let edges = (pairs.into_iter().filter(|(a, b)| a != b))
                .map(|(a, b)| (labels[a.min(b)], labels[a.max(b)]));
            (costs, edges.collect())
        })
    })
}

/// The span, by relaxing every edge until nothing changes.
fn span(costs: &[f64], edges: &Edges) -> f64 {
    let mut ends = costs.to_vec();
    for (a, b) in costs.iter().flat_map(|_| edges) {
        ends[*b as usize] = ends[*b as usize].max(ends[*a as usize] + costs[*b as usize]);
    }
    ends.into_iter().fold(0.0, f64::max)
}

/// The optimum, by trying every ready task on every worker.
fn optimum(costs: &[f64], edges: &Edges, ends: &mut [Option<f64>], free: &mut [f64]) -> f64 {
    let mut best = None::<f64>;
    for task in 0..costs.len() {
        let mut before = edges.iter().filter(|edge| edge.1 as usize == task);
        let ready = before.try_fold(0.0, |ready, edge| Some(ends[edge.0 as usize]?.max(ready)));
        let (Some(ready), None) = (ready, ends[task]) else {
            continue;
        };
        for worker in 0..free.len() {
            let since = free[worker];
            if free[..worker].contains(&since) {
                continue;
            }
            free[worker] = since.max(ready) + costs[task];
            ends[task] = Some(free[worker]);
            let makespan = optimum(costs, edges, ends, free);
            best = Some(best.map_or(makespan, |best| best.min(makespan)));
            (free[worker], ends[task]) = (since, None);
        }
    }
    best.unwrap_or_else(|| free.iter().copied().fold(0.0, f64::max))
}

const DUST: f64 = 1e-9;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn slack_and_savings_are_what_changing_a_cost_shows((costs, edges) in graphs(14)) {
        let graph = TaskGraph::new(costs.clone(), edges.clone()).unwrap();
        let paths = Paths::new(&graph);
        let before = span(&costs, &edges);
        prop_assert!((paths.work_span().span - before).abs() < DUST);
        let path = paths.critical_path();
        prop_assert!(path.windows(2).all(|pair| edges.contains(&(pair[0], pair[1]))));
        prop_assert!((path.iter().map(|&t| graph.cost(t)).sum::<f64>() - before).abs() < DUST);
        let savings = paths.savings();
        for task in graph.tasks() {
            let with_cost = |cost| {
                let mut costs = costs.clone();
                costs[task as usize] = cost;
                span(&costs, &edges) - before
            };
            prop_assert!((with_cost(0.0) + savings[task as usize]).abs() < DUST);
            prop_assert!((with_cost(graph.cost(task) + paths.slack(task) + 1.0) - 1.0).abs() < DUST);
        }
    }

    #[test]
    fn small_graphs_get_their_true_optimum((costs, edges) in graphs(6), workers in 2..4u32) {
        let graph = TaskGraph::new(costs.clone(), edges.clone()).unwrap();
        let paths = Paths::new(&graph);
        let best = Scheduler::new(&paths, &paths.occupancy()).best(workers);
        let (mut ends, mut free) = (vec![None; costs.len()], vec![0.0; workers as usize]);
        prop_assert!(best.is_optimal());
        prop_assert!((best.floor - optimum(&costs, &edges, &mut ends, &mut free)).abs() < DUST);
    }

    #[test]
    fn static_schedules_are_valid_and_within_the_laws((costs, edges) in graphs(16)) {
        let graph = TaskGraph::new(costs.clone(), edges.clone()).unwrap();
        let stealing = Stealing { steal_cost: 0.0, seed: 1 };
        let analysis = GraphAnalysis::new(&graph, &[1, 2, 3, 5, 16], stealing);
        let (laws, saturation) = (graph.work_span(), analysis.saturation);
        prop_assert!(saturation.at_least <= saturation.enough);
        for outcome in &analysis.outcomes {
            let (workers, makespan) = (f64::from(outcome.workers), outcome.best.schedule.makespan);
            assert_valid(&costs, &edges, outcome.workers, &outcome.best.schedule);
            prop_assert!(laws.lower_bound(workers) <= outcome.best.floor + DUST);
            prop_assert!(outcome.best.floor <= makespan.min(outcome.stealing_makespan) + DUST);
            prop_assert!(makespan <= laws.greedy_bound(workers) + DUST);
            prop_assert_eq!(outcome.workers >= saturation.enough, makespan < laws.span + DUST);
        }
    }

    #[test]
    fn work_stealing_is_valid_and_greedy_when_steals_are_free(
        (costs, edges) in graphs(80),
        workers in 1..12u32,
        steal_cost in prop::sample::select(vec![0.0, 0.3, 20.0]),
        seed: u64,
    ) {
        let graph = TaskGraph::new(costs.clone(), edges.clone()).unwrap();
        let stealing = Stealing { steal_cost, seed };
        let run = stealing.simulate(&graph, workers);
        assert_valid(&costs, &edges, workers, &run.schedule);
        prop_assert_eq!(&run, &stealing.simulate(&graph, workers));
        let (laws, workers) = (graph.work_span(), f64::from(workers));
        prop_assert!(laws.lower_bound(workers) <= run.schedule.makespan + DUST);
        let ceiling = if steal_cost == 0.0 { laws.greedy_bound(workers) } else { f64::INFINITY };
        prop_assert!(run.schedule.makespan <= ceiling + DUST);
    }
}
