//! The graph itself, in flat arrays. Nothing here recurses, so a chain may be any length.

use std::fmt;
use std::hint::black_box;

use crate::WorkSpan;

/// A task is its index among the graph's costs.
pub type Task = u32;

/// How many tasks are prefetched at a time.
const BATCH: usize = 128;

/// Tasks with costs, and dependencies that form no cycle.
#[derive(Debug, Clone)]
pub struct TaskGraph {
    costs: Vec<f64>,
    /// The successors of task `t` are `successors[offsets[t]..offsets[t + 1]]`.
    offsets: Vec<u32>,
    successors: Vec<Task>,
    predecessor_counts: Vec<u32>,
    order: Vec<Task>,
    /// For each task, the longest path that leads to it, without the task itself.
    pub(crate) heads: Vec<f64>,
}

/// Why costs and edges do not make a [`TaskGraph`].
#[derive(Debug, Clone, PartialEq)]
pub enum GraphError {
    /// Each of these tasks must finish before the next, and the last before the first.
    Cycle(Vec<Task>),
    /// This task's cost is negative or not finite.
    Cost(Task),
    /// Tasks or edges number 2³² or more, or the work overflows.
    TooLarge,
}

impl fmt::Display for GraphError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cycle(tasks) => write!(f, "tasks {tasks:?} wait for each other"),
            Self::Cost(task) => write!(f, "the cost of task {task} is negative or not finite"),
            Self::TooLarge => f.write_str("the graph, or the sum of its costs, is too large"),
        }
    }
}

impl std::error::Error for GraphError {}

impl TaskGraph {
    /// A graph in which an edge `(a, b)` makes `b` wait for `a`. A repeated edge counts once.
    /// A task's successors keep the order of their edges. O(tasks + edges).
    ///
    /// # Panics
    /// If an edge names a task that has no cost.
    pub fn new(mut costs: Vec<f64>, edges: Vec<(Task, Task)>) -> Result<Self, GraphError> {
        if costs.len().max(edges.len()) >= u32::MAX as usize {
            return Err(GraphError::TooLarge);
        }
        if let Some(task) = costs.iter().position(|c| !(0.0..=f64::MAX).contains(c)) {
            return Err(GraphError::Cost(task as Task));
        }
        // Times are ordered by their bits, and those of -0 would come last.
        costs.iter_mut().for_each(|cost| *cost = cost.abs());
        if costs.iter().sum::<f64>() > 1e290 {
            return Err(GraphError::TooLarge);
        }
        let (offsets, successors) = group_by_source(costs.len(), edges);
        let mut graph = Self {
            predecessor_counts: vec![0; costs.len()],
            costs,
            offsets,
            successors,
            order: Vec::new(),
            heads: Vec::new(),
        };
        graph.drop_repeated_edges();
        for &successor in &graph.successors {
            graph.predecessor_counts[successor as usize] += 1;
        }
        (graph.order, graph.heads) = graph.sort()?;
        Ok(graph)
    }

    /// How many tasks there are.
    pub fn task_count(&self) -> usize {
        self.costs.len()
    }

    /// How many distinct dependencies there are.
    pub fn edge_count(&self) -> usize {
        self.successors.len()
    }

    /// Every task.
    pub fn tasks(&self) -> std::ops::Range<Task> {
        0..self.costs.len() as Task
    }

    /// The cost of `task`.
    pub fn cost(&self, task: Task) -> f64 {
        self.costs[task as usize]
    }

    /// The tasks that wait for `task`.
    pub fn successors(&self, task: Task) -> &[Task] {
        &self.successors[self.section(task)]
    }

    /// Every dependency, as `(earlier, later)`.
    pub fn edges(&self) -> impl Iterator<Item = (Task, Task)> + '_ {
        self.tasks()
            .flat_map(|task| self.successors(task).iter().map(move |&next| (task, next)))
    }

    /// Every task, each after all that it waits for.
    pub fn order(&self) -> &[Task] {
        &self.order
    }

    /// The work and the span. O(tasks).
    pub fn work_span(&self) -> WorkSpan {
        let ends = (self.heads.iter().zip(&self.costs)).map(|(head, cost)| head + cost);
        WorkSpan {
            work: self.work(),
            span: ends.fold(0.0, longer),
        }
    }

    pub(crate) fn work(&self) -> f64 {
        self.costs.iter().fold(0.0, |sum, cost| sum + cost)
    }

    pub(crate) fn reversed(&self) -> Self {
        let edges = self.edges().map(|(earlier, later)| (later, earlier));
        Self::new(self.costs.clone(), edges.collect()).expect("reversing makes no cycle")
    }

    /// For each task, the longest path that begins with it.
    pub(crate) fn tails(&self) -> Vec<f64> {
        let mut levels = self.costs.clone();
        for batch in self.order.rchunks(BATCH) {
            self.prefetch(batch);
            for &task in batch.iter().rev() {
                let after = self.successors(task).iter().map(|&s| levels[s as usize]);
                levels[task as usize] += after.fold(0.0, longer);
            }
        }
        levels
    }

    /// A count of what each task still waits for, before any has run.
    pub(crate) fn countdown(&self) -> Countdown<'_> {
        Countdown {
            graph: self,
            waiting: self.predecessor_counts.clone(),
        }
    }

    /// The tasks that wait for nothing.
    pub(crate) fn roots(&self) -> impl Iterator<Item = Task> + '_ {
        self.tasks()
            .filter(|&task| self.predecessor_counts[task as usize] == 0)
    }

    fn section(&self, task: Task) -> std::ops::Range<usize> {
        self.offsets[task as usize] as usize..self.offsets[task as usize + 1] as usize
    }

    /// Loads the successors of `tasks` into the cache. Here the misses overlap; in a loop that
    /// branches on what it has loaded, each would wait for the one before.
    fn prefetch(&self, tasks: &[Task]) {
        for &task in tasks {
            black_box(
                self.successors
                    .get(self.offsets[task as usize] as usize)
                    .copied(),
            );
        }
    }

    fn drop_repeated_edges(&mut self) {
        // A short list is searched, which stays in the cache. A long one needs a mark a task.
        const SHORT: usize = 32;
        let mut marks = vec![0; self.task_count()];
        let mut kept = 0;
        for task in self.tasks() {
            let (section, first) = (self.section(task), kept);
            self.offsets[task as usize] = first as u32;
            for index in section.clone() {
                let successor = self.successors[index];
                let repeated = if section.len() <= SHORT {
                    (self.successors[first..kept].iter())
                        .fold(false, |any, &s| any | (s == successor))
                } else {
                    std::mem::replace(&mut marks[successor as usize], task + 1) == task + 1
                };
                self.successors[kept] = successor;
                kept += usize::from(!repeated);
            }
        }
        self.offsets[self.costs.len()] = kept as u32;
        self.successors.truncate(kept);
    }

    /// A topological order, and the heads: finding both at once saves a pass over the edges.
    fn sort(&self) -> Result<(Vec<Task>, Vec<f64>), GraphError> {
        let mut heads = vec![0.0; self.task_count()];
        let mut waiting = self.predecessor_counts.clone();
        let mut order = Vec::with_capacity(self.task_count() + 1);
        order.extend(self.roots());
        let (mut done, mut ready) = (0, order.len());
        order.resize(self.task_count() + 1, 0);
        while done < ready {
            let batch = done..ready.min(done + BATCH);
            self.prefetch(&order[batch.clone()]);
            done = batch.end;
            for position in batch {
                let task = order[position];
                let finish = heads[task as usize] + self.cost(task);
                for &successor in self.successors(task) {
                    heads[successor as usize] = longer(heads[successor as usize], finish);
                    // Written always and kept if it is ready: a branch here cannot be predicted.
                    order[ready] = successor;
                    waiting[successor as usize] -= 1;
                    ready += usize::from(waiting[successor as usize] == 0);
                }
            }
        }
        order.pop();
        if done < order.len() {
            return Err(GraphError::Cycle(self.cycle(&waiting)));
        }
        Ok((order, heads))
    }

    /// A cycle among the tasks that still wait. Each of them waits for another, so a walk
    /// backwards must come round.
    fn cycle(&self, waiting: &[u32]) -> Vec<Task> {
        let mut blockers = vec![0; self.task_count()];
        let mut task = 0;
        for (earlier, later) in self.edges().filter(|&(t, _)| waiting[t as usize] > 0) {
            blockers[later as usize] = earlier;
            task = later;
        }
        let blocker = |task: &Task| blockers[*task as usize];
        // No walk is so long without having entered its cycle.
        let entry = self.tasks().fold(task, |task, _| blocker(&task));
        let walk = std::iter::successors(Some(entry), |t| Some(blocker(t)).filter(|&t| t != entry));
        let mut cycle: Vec<Task> = walk.collect();
        cycle.reverse();
        let first = (0..cycle.len()).min_by_key(|&index| cycle[index]);
        cycle.rotate_left(first.unwrap_or(0));
        cycle
    }
}

/// One instruction, as `f64::max` is not: it must look out for NaN.
fn longer(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A stable counting sort: the offset of each task's section, and the edges' targets.
fn group_by_source(tasks: usize, edges: Vec<(Task, Task)>) -> (Vec<u32>, Vec<Task>) {
    let mut offsets = vec![0u32; tasks + 1];
    for &(source, _) in &edges {
        offsets[..tasks][source as usize] += 1;
    }
    let mut end = 0;
    for offset in &mut offsets {
        end += *offset;
        *offset = end;
    }
    let mut targets = vec![0; edges.len()];
    for &(source, target) in edges.iter().rev() {
        offsets[source as usize] -= 1;
        targets[offsets[source as usize] as usize] = target;
    }
    (offsets, targets)
}

/// How many predecessors each task still waits for.
pub(crate) struct Countdown<'a> {
    graph: &'a TaskGraph,
    waiting: Vec<u32>,
}

impl Countdown<'_> {
    /// Hands `ready` each task that waited only for `task`.
    pub(crate) fn finish(&mut self, task: Task, mut ready: impl FnMut(Task)) {
        for &successor in self.graph.successors(task) {
            let waiting = &mut self.waiting[successor as usize];
            *waiting -= 1;
            if *waiting == 0 {
                ready(successor);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_edges_count_once_in_short_and_long_lists() {
        for fan in [3, 100] {
            let edges = (0..2 * fan).map(|edge| (0, fan - edge % fan)).collect();
            let graph = TaskGraph::new(vec![1.0; fan as usize + 1], edges).unwrap();
            assert!(graph.successors(0).iter().copied().eq((1..=fan).rev()));
        }
    }

    #[test]
    fn a_cycle_is_given_without_the_tasks_that_hang_from_it() {
        let edges = vec![(0, 3), (3, 2), (2, 1), (1, 3), (2, 4), (4, 5)];
        let error = TaskGraph::new(vec![1.0; 6], edges).unwrap_err();
        assert_eq!(error, GraphError::Cycle(vec![1, 3, 2]));
        let error = TaskGraph::new(vec![1.0], vec![(0, 0)]).unwrap_err();
        assert_eq!(error, GraphError::Cycle(vec![0]));
    }

    #[test]
    fn costs_must_be_finite_and_not_negative() {
        for cost in [-1.0, f64::NAN, f64::INFINITY] {
            let error = TaskGraph::new(vec![1.0, cost], vec![]).unwrap_err();
            assert_eq!(error, GraphError::Cost(1));
        }
        let error = TaskGraph::new(vec![f64::MAX; 2], vec![]).unwrap_err();
        assert_eq!(error, GraphError::TooLarge);
    }
}
