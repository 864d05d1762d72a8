//! Lower bounds on the makespan, stronger than the work and span laws. A schedule that meets
//! one is optimal.

use crate::{Occupancy, Paths};

pub(super) struct Floor<'a> {
    paths: &'a Paths<'a>,
    opening: &'a Occupancy,
    /// The occupancy of the reversed graph.
    closing: Occupancy,
    /// The costs, longest first.
    costs: Vec<f64>,
}

impl<'a> Floor<'a> {
    pub(super) fn new(paths: &'a Paths<'a>, opening: &'a Occupancy) -> Self {
        let graph = paths.graph;
        let mut costs: Vec<f64> = graph.tasks().map(|task| graph.cost(task)).collect();
        costs.sort_unstable_by_key(|cost| std::cmp::Reverse(cost.to_bits()));
        Self {
            paths,
            opening,
            closing: Occupancy::new(paths, |task| paths.tails[task as usize] - graph.cost(task)),
            costs,
        }
    }

    /// No schedule on `workers` is shorter than this.
    pub(super) fn at(&self, workers: u32) -> f64 {
        let bound = self.with_forced_idle(f64::from(workers));
        (self.paths.grid).round_up(bound.max(self.crowded_worker(workers as usize)))
    }

    /// The work law, counting the time that workers must idle while the graph widens and narrows
    /// (Hu's bound, from both ends).
    fn with_forced_idle(&self, workers: f64) -> f64 {
        let laws = self.paths.work_span();
        let (early, opening) = self.opening.forced_idle(workers);
        let (late, closing) = self.closing.forced_idle(workers);
        let one_end = ((laws.work + early.max(late)) / workers).max(laws.span);
        // The two idle times add only if they cannot be the same stretch of the run.
        if opening + closing <= one_end {
            one_end.max((laws.work + early + late) / workers)
        } else {
            one_end
        }
    }

    /// Of the k·P + 1 longest tasks, some worker runs k + 1. Past a few, the work law says as much.
    fn crowded_worker(&self, workers: usize) -> f64 {
        (1..=16)
            .map_while(|k| self.costs.get(k * workers - k..=k * workers))
            .map(|shortest| shortest.iter().sum())
            .fold(0.0, f64::max)
    }
}
