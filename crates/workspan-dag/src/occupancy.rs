//! Parallelism over time.

use crate::{Paths, Task};

/// How many tasks run at each moment when workers are unlimited.
#[derive(Debug, Clone)]
pub struct Occupancy {
    /// From each time until the next, this many tasks run. The last count is 0.
    steps: Vec<(f64, u32)>,
}

impl Occupancy {
    pub(crate) fn new(paths: &Paths<'_>, start: impl Fn(Task) -> f64) -> Self {
        let graph = paths.graph;
        let sorted = |time: &dyn Fn(Task) -> f64| {
            let tasks = graph.tasks().filter(|&task| graph.cost(task) > 0.0);
            let mut times: Vec<f64> = tasks.map(|task| paths.grid.clean(time(task))).collect();
            times.sort_unstable_by_key(|time| time.to_bits());
            times
        };
        let starts = sorted(&start);
        let ends = sorted(&|task| start(task) + graph.cost(task));
        let mut steps: Vec<(f64, u32)> = Vec::new();
        let (mut started, mut ended) = (0, 0);
        while let Some(&end) = ends.get(ended) {
            let now = starts.get(started).map_or(end, |start| start.min(end));
            started += starts[started..].iter().take_while(|&&t| t == now).count();
            ended += ends[ended..].iter().take_while(|&&t| t == now).count();
            let running = (started - ended) as u32;
            if steps.last().is_none_or(|&(_, before)| before != running) {
                steps.push((now, running));
            }
        }
        Self { steps }
    }

    /// The most tasks that ever run at once.
    pub fn peak(&self) -> u32 {
        self.steps.iter().map(|step| step.1).max().unwrap_or(0)
    }

    /// The curve as `(from, to, tasks)`, in at most `limit` pieces. It is exact if it fits, and
    /// otherwise the mean over each of `limit` equal slices.
    pub fn pieces(&self, limit: usize) -> Vec<(f64, f64, f64)> {
        if self.steps.len() <= limit {
            return self.exact_pieces().collect();
        }
        let width = self.steps[self.steps.len() - 1].0 / limit as f64;
        let mut slices: Vec<_> = (0..limit)
            .map(|slice| (slice as f64 * width, (slice + 1) as f64 * width, 0.0))
            .collect();
        for (from, to, tasks) in self.exact_pieces() {
            let touched = slices.iter_mut().skip((from / width) as usize);
            for (start, end, mean) in touched.take_while(|slice| slice.0 < to) {
                *mean += tasks * (to.min(*end) - from.max(*start)).max(0.0) / width;
            }
        }
        slices
    }

    /// The idle time that `workers` cannot avoid early on, for want of ready tasks, and the
    /// moment by which they have had it.
    pub(crate) fn forced_idle(&self, workers: f64) -> (f64, f64) {
        let (mut idle, mut most) = (0.0, (0.0, 0.0));
        for (from, to, tasks) in self.exact_pieces() {
            idle += (workers - tasks) * (to - from);
            if idle > most.0 {
                most = (idle, to);
            }
        }
        most
    }

    fn exact_pieces(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        (self.steps.windows(2)).map(|pair| (pair[0].0, pair[1].0, f64::from(pair[0].1)))
    }
}
