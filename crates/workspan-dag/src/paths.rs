//! The critical path, each task's slack, and what shortening a task can save.

use crate::grid::Grid;
use crate::{Occupancy, Task, TaskGraph, WorkSpan};

/// The longest paths of a graph: how it runs when no task ever waits for a worker.
#[derive(Debug, Clone)]
pub struct Paths<'a> {
    pub(crate) graph: &'a TaskGraph,
    pub(crate) grid: Grid,
    work_span: WorkSpan,
    /// For each task, the longest path that begins with it.
    pub(crate) tails: Vec<f64>,
    critical: Vec<Task>,
}

impl<'a> Paths<'a> {
    /// O(tasks + edges).
    pub fn new(graph: &'a TaskGraph) -> Self {
        let tails = graph.tails();
        let first = longest(&tails, graph.roots());
        let next = |&task: &Task| longest(&tails, graph.successors(task).iter().copied());
        let critical: Vec<Task> = std::iter::successors(first, next).collect();
        let grid = Grid::of(graph);
        let work = grid.clean(graph.work());
        let span = first.map_or(0.0, |task| grid.clean(tails[task as usize]).min(work));
        Self {
            graph,
            grid,
            work_span: WorkSpan { work, span },
            tails,
            critical,
        }
    }

    /// The graph.
    pub fn graph(&self) -> &'a TaskGraph {
        self.graph
    }

    /// The work and the span.
    pub fn work_span(&self) -> WorkSpan {
        self.work_span
    }

    /// A longest path. Where several tie, it takes the task that was listed first.
    pub fn critical_path(&self) -> &[Task] {
        &self.critical
    }

    /// When `task` can start at the earliest.
    pub fn earliest_start(&self, task: Task) -> f64 {
        self.grid.clean(self.graph.heads[task as usize])
    }

    /// When `task` ends if it starts at `start`.
    pub fn finish(&self, task: Task, start: f64) -> f64 {
        self.grid.clean(start + self.graph.cost(task))
    }

    /// How much longer `task` could take without lengthening the span.
    pub fn slack(&self, task: Task) -> f64 {
        self.short_of_span(self.graph.heads[task as usize] + self.tails[task as usize])
    }

    /// How many tasks run at each moment, if each starts as early as it can.
    pub fn occupancy(&self) -> Occupancy {
        Occupancy::new(self, |task| self.graph.heads[task as usize])
    }

    /// For each task, how far the span would fall if it cost nothing. Only those of the critical
    /// path can save anything. O(tasks + edges · log tasks).
    ///
    /// The saving ends where the longest path around the task takes over. In topological order
    /// such a path jumps the task by one edge, or lies wholly before or after it.
    pub fn savings(&self) -> Vec<f64> {
        let graph = self.graph;
        let count = self.critical.len();
        // For each task, how many critical tasks come before it in topological order.
        let mut passed = vec![0u32; graph.task_count()];
        let mut so_far = 0;
        for &task in graph.order() {
            passed[task as usize] = so_far;
            so_far += u32::from(self.critical.get(so_far as usize) == Some(&task));
        }
        let costs = self.critical.iter().map(|&task| graph.cost(task));
        // Few paths are long enough to limit any saving.
        let relevant = self.work_span.span - costs.fold(0.0, f64::max);
        let mut detours = RangeMaxima::new(count);
        for task in graph.tasks() {
            let (head, tail) = (self.graph.heads[task as usize], self.tails[task as usize]);
            if head + tail <= relevant {
                continue;
            }
            let before = passed[task as usize] as usize;
            let after = before + usize::from(self.critical.get(before) == Some(&task));
            let finish = head + graph.cost(task);
            detours.raise(0, before, tail);
            detours.raise(after, count, finish);
            for next in graph.successors(task).iter().map(|&next| next as usize) {
                detours.raise(after, passed[next] as usize, finish + self.tails[next]);
            }
        }
        let mut savings = vec![0.0; graph.task_count()];
        for (&task, detour) in self.critical.iter().zip(detours.finish()) {
            savings[task as usize] = graph.cost(task).min(self.short_of_span(detour));
        }
        savings
    }

    fn short_of_span(&self, length: f64) -> f64 {
        self.grid.excess(self.work_span.span, length)
    }
}

fn longest(tails: &[f64], tasks: impl Iterator<Item = Task>) -> Option<Task> {
    tasks.min_by(|&a, &b| tails[b as usize].total_cmp(&tails[a as usize]))
}

/// For each index, the largest value given to any range that holds it: a bottom-up segment tree.
struct RangeMaxima(Vec<f64>);

impl RangeMaxima {
    fn new(count: usize) -> Self {
        Self(vec![0.0; 2 * count])
    }

    fn raise(&mut self, start: usize, end: usize, value: f64) {
        let leaves = self.0.len() / 2;
        let (mut start, mut end) = (start + leaves, end + leaves);
        while start < end {
            if start % 2 == 1 {
                self.0[start] = self.0[start].max(value);
            }
            if end % 2 == 1 {
                self.0[end - 1] = self.0[end - 1].max(value);
            }
            (start, end) = (start.div_ceil(2), end / 2);
        }
    }

    fn finish(mut self) -> impl Iterator<Item = f64> {
        for node in 2..self.0.len() {
            self.0[node] = self.0[node].max(self.0[node / 2]);
        }
        let leaves = self.0.len() / 2;
        self.0.into_iter().skip(leaves)
    }
}
