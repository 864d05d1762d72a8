//! The static scheduler against the published optima of the Standard Task Graph Set.

use std::time::Duration;

use workspan_bench::time;
use workspan_dag::{Paths, Scheduler};
use workspan_formats::graph::{self, Options};

const SET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/stg");

pub fn run() {
    let Ok(optima) = std::fs::read_to_string(format!("{SET}/optima.csv")) else {
        return println!("optima: skipped, as there is no Standard Task Graph Set in {SET}");
    };
    let (mut reached, mut proved, mut worst_gap) = (0, 0, 0.0_f64);
    let mut times: Vec<Duration> = Vec::new();
    for line in optima.lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let workers: u32 = cells[1].parse().expect("a worker count");
        let optimum: f64 = cells[2].parse().expect("a makespan");
        times.push(time(|| {
            let bytes = std::fs::read(format!("{SET}/{}", cells[0])).expect("a listed graph");
            let named = graph::read(&bytes, &Options::default()).expect("a valid graph");
            let paths = Paths::new(&named.graph);
            let best = Scheduler::new(&paths, &paths.occupancy()).best(workers);
            reached += usize::from(best.schedule.makespan == optimum);
            proved += usize::from(best.is_optimal());
            worst_gap = worst_gap.max(best.schedule.makespan / optimum - 1.0);
        }));
    }
    times.sort();
    let (cases, gap) = (times.len(), 100.0 * worst_gap);
    println!("| cases | optimum reached | proved | worst gap | median time | slowest |");
    println!("|--:|--:|--:|--:|--:|--:|");
    let (median, slowest) = (times[cases / 2], times[cases - 1]);
    println!("| {cases} | {reached} | {proved} | {gap:.2}% | {median:.1?} | {slowest:.1?} |\n");
}
