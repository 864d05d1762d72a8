//! What every reader fills in: names, costs and edges, and what became of the odd ones.

use workspan_dag::{GraphError, LARGE_GRAPH, NamedGraph, Names, Task, TaskGraph};
use workspan_model::text;

use super::costs::{Cost, Costs};
use super::error::Error;
use super::index::{Index, Key};
use super::{Options, spelling};
use crate::input;
use crate::quote::{quoted, shown};

/// A few lines of DOT can ask for more edges than memory holds.
const MAX_EDGES: usize = 200_000_000;

/// The most tasks of a cycle that are named.
const MAX_CYCLE_SHOWN: usize = 100;

pub(super) struct Builder {
    pub(super) names: Names,
    pub(super) costs: Costs,
    pub(super) notes: Vec<String>,
    /// Whether a weighted edge becomes a task.
    edge_costs: bool,
    /// Whether names that are almost the same are refused.
    pub(super) checks_spelling: bool,
    pub(super) index: Index,
    labels: Vec<String>,
    edges: Vec<(Task, Task)>,
    weighted_edges: usize,
    /// The names made for them, unlike the others, are not bounded by the size of the file.
    edge_name_bytes: u64,
}

impl Builder {
    /// A builder for a file of `size` bytes.
    pub(super) fn new(size: usize) -> Self {
        Self {
            names: Names::default(),
            costs: Costs::default(),
            notes: Vec::new(),
            edge_costs: false,
            checks_spelling: false,
            index: Index::new(size),
            labels: Vec::new(),
            edges: Vec::new(),
            weighted_edges: 0,
            edge_name_bytes: 0,
        }
    }

    /// The same for a format in which edges name their tasks, and may have weights.
    pub(super) fn of_edges(size: usize, options: &Options<'_>) -> Self {
        Self {
            edge_costs: options.edge_costs,
            checks_spelling: options.format.is_none(),
            ..Self::new(size)
        }
    }

    /// The task with this name, which is new if there was none.
    pub(super) fn task(&mut self, name: &str) -> Task {
        self.task_by_key(self.index.key(name))
    }

    #[inline(always)]
    pub(super) fn task_by_key(&mut self, key: Key<'_>) -> Task {
        let known = self.index.find(&self.names, key);
        known.unwrap_or_else(|| self.index.add(&mut self.names, key))
    }

    pub(super) fn find(&self, name: &str) -> Option<Task> {
        self.index.find(&self.names, self.index.key(name))
    }

    /// Speeds up the look-ups of `names`, if they follow soon.
    pub(super) fn prefetch<'n>(&self, names: impl Iterator<Item = &'n str>) {
        let keys: Vec<_> = names.map(|name| self.index.key(name)).collect();
        self.index.prefetch(&self.names, &keys);
    }

    /// A task that the file must not have listed before.
    pub(super) fn new_task(&mut self, name: &str) -> Result<Task, Error> {
        match self.find(name) {
            Some(_) => Err(Error::new(format!("task {} is listed twice", quoted(name)))),
            None => Ok(self.task(name)),
        }
    }

    /// The task that `task` refers to as `name`, which the file must have listed.
    pub(super) fn dependency(&self, task: Task, name: &str) -> Result<Task, Error> {
        self.find(name).ok_or_else(|| {
            let (task, name) = (quoted(self.names.get(task)), quoted(name));
            Error::new(format!("task {task} refers to {name}, which is not a task"))
        })
    }

    /// Labels `task`, unless the graph is so large that labels would only cost memory.
    pub(super) fn label(&mut self, task: Task, label: impl FnOnce(&str) -> String) {
        if self.names.count() <= LARGE_GRAPH {
            self.labels.resize(self.names.count(), String::new());
            let name = self.names.get(task);
            let label = Vec::from_iter(label(name).split_whitespace()).join(" ");
            self.labels[task as usize] = if label == name { String::new() } else { label };
        }
    }

    pub(super) fn edge(&mut self, earlier: Task, later: Task) {
        self.edges.push((earlier, later));
    }

    /// Refuses `count` more edges before any is made, if they are too many.
    pub(super) fn allow_edges(&self, count: usize) -> Result<(), Error> {
        if count > MAX_EDGES.saturating_sub(self.edges.len()) {
            let limit = text::count(MAX_EDGES, "edge");
            return Err(Error::new(format!(
                "the graph exceeds the limit of {limit}"
            )));
        }
        Ok(())
    }

    pub(super) fn weighted_edge(
        &mut self,
        (earlier, later): (Task, Task),
        weight: &str,
    ) -> Result<(), Error> {
        self.weighted_edges += 1;
        if !self.edge_costs {
            self.edge(earlier, later);
            return Ok(());
        }
        let name = format!("{}→{}", self.names.get(earlier), self.names.get(later));
        self.edge_name_bytes += name.len() as u64;
        if self.edge_name_bytes > input::MAX_BYTES / 2 {
            return Err(Error::new(
                "the weighted edges are too many to become tasks",
            ));
        }
        let between = self.names.push(&name);
        self.edges.extend([(earlier, between), (between, later)]);
        self.costs.set(between, Cost::plain(weight)?)
    }

    /// The graph. `no_costs` is the sentence that says where costs were looked for in vain.
    pub(super) fn finish(self, no_costs: &str) -> Result<NamedGraph, Error> {
        let (names, mut notes) = (self.names, self.notes);
        drop(self.index);
        let (mut costs, unit) = self.costs.finish(names.count());
        if self.checks_spelling {
            spelling::check(&names, &costs)?;
        }
        notes.extend(fill_in(&mut costs, &names, no_costs));
        let weights = text::count(self.weighted_edges, "edge weight");
        match (self.weighted_edges, self.edge_costs) {
            (0, false) => {}
            (0, true) => {
                return Err(Error::new(
                    "--edge-costs was given, but no edge has a weight",
                ));
            }
            (_, true) => notes.push(format!("The file's {weights} count as tasks of their own.")),
            (_, false) => notes.push(format!(
                "Left out: {weights}. Communication is free here; with --edge-costs, each \
                 weighted edge is a task of its own."
            )),
        }
        let graph = TaskGraph::new(costs, self.edges).map_err(|error| explain(&error, &names))?;
        let labels = (names.count() <= LARGE_GRAPH).then_some(self.labels);
        Ok(NamedGraph {
            graph,
            labels: labels.unwrap_or_default(),
            names,
            unit,
            notes,
        })
    }
}

/// Gives a cost to each task without one: 1 if none has any, else 0. Returns a note of that.
fn fill_in(costs: &mut [f64], names: &Names, no_costs: &str) -> Option<String> {
    let without = || (0..).zip(&*costs).filter(|(_, cost)| cost.is_nan());
    let (cost, note) = match without().count() {
        0 => return None,
        all if all == costs.len() => (1.0, format!("Unit costs: every task costs 1. {no_costs}")),
        some => {
            let named = without().take(5).map(|(task, _)| quoted(names.get(task)));
            let more = (some > 5).then(|| text::count(some - 5, "other"));
            let tasks = text::list(named.chain(more));
            (0.0, format!("No cost is given for {tasks}, so 0 is taken."))
        }
    };
    (costs.iter_mut().filter(|cost| cost.is_nan())).for_each(|missing| *missing = cost);
    Some(note.trim_end().into())
}

fn explain(error: &GraphError, names: &Names) -> Error {
    let GraphError::Cycle(cycle) = error else {
        return Error::new(error.to_string());
    };
    let round = cycle.iter().chain(cycle.first()).take(MAX_CYCLE_SHOWN + 1);
    let mut steps: Vec<String> = round.map(|&task| shown(names.get(task))).collect();
    if cycle.len() > MAX_CYCLE_SHOWN {
        steps.push(format!("… ({} in all)", text::count(cycle.len(), "task")));
    }
    let steps = steps.join(" → ");
    Error::new(format!("the dependencies form a cycle: {steps}"))
}
