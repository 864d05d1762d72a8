//! The search for the shortest static schedule.
//!
//! It begins with critical-path list scheduling. Then it schedules the reversed graph with the last
//! result's finishing order as priorities, and the graph again with that one's, which packs tasks
//! against each end in turn. It repeats this from shaken priorities until a schedule meets a lower
//! bound or the budget is spent.

use std::cell::OnceCell;

use super::floor::Floor;
use super::{exact, list, usable_workers};
use crate::{Occupancy, Paths, Random, Schedule, Task, TaskGraph};

/// Tasks placed in one search. Counting them, not time, makes results repeat.
const BUDGET: usize = 300_000;

/// Following this many edges takes about as long as placing a task.
const EDGES_A_TASK: usize = 24;

/// Finds static schedules of one graph, for any number of workers.
pub struct Scheduler<'a> {
    paths: &'a Paths<'a>,
    floor: Floor<'a>,
    reversed: OnceCell<TaskGraph>,
}

/// The shortest schedule that was found.
#[derive(Debug, Clone, PartialEq)]
pub struct Best {
    /// The schedule. It is never longer than a greedy one, but may keep a worker waiting.
    pub schedule: Schedule,
    /// It is proved that no schedule is shorter than this.
    pub floor: f64,
}

impl Best {
    /// Whether it is proved that no schedule is shorter.
    pub fn is_optimal(&self) -> bool {
        self.schedule.makespan <= self.floor
    }
}

impl<'a> Scheduler<'a> {
    /// A scheduler for the graph of `paths`, whose [`Paths::occupancy`] is `occupancy`.
    pub fn new(paths: &'a Paths<'a>, occupancy: &'a Occupancy) -> Self {
        Self {
            paths,
            floor: Floor::new(paths, occupancy),
            reversed: OnceCell::new(),
        }
    }

    /// The shortest schedule that can be found on `workers`. The same graph gives the same one.
    ///
    /// # Panics
    /// If there are no workers.
    pub fn best(&self, workers: u32) -> Best {
        let (graph, grid) = (self.paths.graph, self.paths.grid);
        let workers = usable_workers(graph, workers);
        let floor = self.floor(workers);
        let mut schedule = self.search(workers, floor);
        let optimal = !grid.shorter(floor, schedule.makespan)
            || graph.task_count() <= exact::MAX_TASKS
                && exact::settle(self.paths, workers, floor, &mut schedule);
        schedule.makespan = grid.clean(schedule.makespan);
        for placement in &mut schedule.placements {
            placement.start = grid.clean(placement.start);
        }
        let floor = if optimal { schedule.makespan } else { floor };
        Best { schedule, floor }
    }

    pub(crate) fn floor(&self, workers: u32) -> f64 {
        self.floor.at(workers)
    }

    fn search(&self, workers: u32, floor: f64) -> Schedule {
        let (graph, grid) = (self.paths.graph, self.paths.grid);
        let laws = self.paths.work_span();
        let latest_start = |task: Task| laws.span - self.paths.tails[task as usize];
        let mut best = list::greedy(graph, workers, latest_start);
        let mut current = best.clone();
        let mean_cost = laws.work / graph.task_count() as f64;
        let mut random = Random::new(0);
        let pass = graph.task_count() + graph.edge_count() / EDGES_A_TASK;
        for round in 0..BUDGET / (2 * pass).max(exact::MAX_TASKS * 2) {
            if !grid.shorter(floor, best.makespan) {
                break;
            }
            let shake = mean_cost * 4.0 * random.fraction() * f64::from(round > 0);
            let noise: Vec<f64> = graph.tasks().map(|_| shake * random.fraction()).collect();
            let reversed = self.reversed.get_or_init(|| graph.reversed());
            let backward = list::greedy(reversed, workers, |task| {
                mirrored_start(graph, &current, task) + noise[task as usize]
            });
            let from_backward = |task| mirrored_start(graph, &backward, task);
            if grid.shorter(backward.makespan, best.makespan) {
                keep_shorter(&mut best, &list::in_order(graph, workers, from_backward));
            }
            current = list::greedy(graph, workers, from_backward);
            keep_shorter(&mut best, &current);
        }
        best
    }
}

/// When `task` starts if `schedule` is played backwards.
fn mirrored_start(graph: &TaskGraph, schedule: &Schedule, task: Task) -> f64 {
    schedule.makespan - (schedule.placements[task as usize].start + graph.cost(task))
}

fn keep_shorter(best: &mut Schedule, other: &Schedule) {
    if other.makespan < best.makespan {
        best.clone_from(other);
    }
}
