//! Branch and bound, which settles small graphs whose optimum lies above every lower bound.
//!
//! Among the optimal schedules is one in which no task could start earlier. Listed by start time,
//! each of its tasks starts as soon as it is ready and a worker is free, so it is enough to search
//! such lists.

use super::list;
use crate::{Paths, Schedule, Task};

/// The most tasks that are tried: a set of them is one word.
pub(super) const MAX_TASKS: usize = 64;

/// Tasks looked at before the search gives up. Counting them, not time, makes results repeat.
const BUDGET: usize = 1_000_000;

/// Improves `best` if it can, and returns whether `best` is then known to be optimal.
pub(super) fn settle(paths: &Paths<'_>, workers: u32, floor: f64, best: &mut Schedule) -> bool {
    let graph = paths.graph;
    let mut predecessors = vec![0; graph.task_count()];
    for (earlier, later) in graph.edges() {
        predecessors[later as usize] |= 1 << earlier;
    }
    let mut search = Search {
        paths,
        predecessors,
        starts: vec![0.0; graph.task_count()],
        free: vec![0.0; workers as usize],
        floor,
        best,
        budget: BUDGET,
    };
    search.extend(0, (0.0, 0));
    search.budget > 0
}

struct Search<'a> {
    paths: &'a Paths<'a>,
    predecessors: Vec<u64>,
    starts: Vec<f64>,
    /// When each worker is next free.
    free: Vec<f64>,
    floor: f64,
    best: &'a mut Schedule,
    budget: usize,
}

impl Search<'_> {
    /// Tries each way to go on from the tasks in `placed`, with tasks that come after `last` by
    /// start time and then by number.
    fn extend(&mut self, mut placed: u64, last: (f64, Task)) {
        let graph = self.paths.graph;
        self.budget = self.budget.saturating_sub(graph.task_count());
        let (worker, free) = (self.free.iter().copied().enumerate())
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .expect("at least one worker");
        let (candidates, work) = self.candidates(&mut placed, free);
        let Some(first_finish) = (candidates.iter())
            .map(|&(start, task)| start + graph.cost(task))
            .min_by(f64::total_cmp)
        else {
            return self.keep_if_better();
        };
        for &(start, task) in &candidates {
            // To start any later would leave a gap that another candidate fits in.
            let tight = start < first_finish || start + graph.cost(task) == first_finish;
            if tight && (start, task) >= last && self.promising(&candidates, start, work) {
                self.starts[task as usize] = start;
                self.free[worker] = start + graph.cost(task);
                self.extend(placed | 1 << task, (start, task));
                self.free[worker] = free;
            }
        }
    }

    /// The ready tasks with their starts, most urgent first, and the work that is left.
    /// Ready tasks that cost nothing need no worker, and join `placed` at once.
    fn candidates(&mut self, placed: &mut u64, free: f64) -> (Vec<(f64, Task)>, f64) {
        let graph = self.paths.graph;
        let (mut candidates, mut work) = (Vec::new(), 0.0);
        for &task in graph.order() {
            if *placed >> task & 1 == 1 {
                continue;
            }
            work += graph.cost(task);
            let mut predecessors = self.predecessors[task as usize];
            if predecessors & !*placed != 0 {
                continue;
            }
            let mut ready = 0.0_f64;
            while predecessors != 0 {
                let earlier = predecessors.trailing_zeros();
                ready = ready.max(self.starts[earlier as usize] + graph.cost(earlier));
                predecessors &= predecessors - 1;
            }
            if graph.cost(task) == 0.0 {
                self.starts[task as usize] = ready;
                *placed |= 1 << task;
            } else {
                candidates.push((ready.max(free), task));
            }
        }
        let urgency = |&(start, task): &(f64, Task)| start - self.paths.tails[task as usize];
        candidates.sort_by(|a, b| urgency(a).total_cmp(&urgency(b)));
        (candidates, work)
    }

    /// Whether the best could still be beaten if nothing more starts before `now`.
    fn promising(&self, candidates: &[(f64, Task)], now: f64, work: f64) -> bool {
        let taken: f64 = self.free.iter().map(|free| free.max(now)).sum();
        let bound = (candidates.iter())
            .map(|&(start, task)| start.max(now) + self.paths.tails[task as usize])
            .chain(self.free.iter().copied())
            .fold((taken + work) / self.free.len() as f64, f64::max);
        let grid = self.paths.grid;
        self.budget > 0 && grid.shorter(grid.round_up(bound).max(self.floor), self.best.makespan)
    }

    fn keep_if_better(&mut self) {
        if self.free.iter().all(|&free| free < self.best.makespan) {
            let workers = self.free.len() as u32;
            *self.best = list::in_order(self.paths.graph, workers, |t| self.starts[t as usize]);
        }
    }
}
