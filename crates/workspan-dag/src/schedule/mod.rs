//! Schedules: which worker runs each task, and when.

mod agenda;
mod exact;
mod floor;
mod list;
mod search;

use crate::TaskGraph;

pub(crate) use agenda::Agenda;
pub use search::{Best, Scheduler};

/// Where and when one task runs.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Placement {
    /// The worker, counted from 0.
    pub worker: u32,
    /// When the task starts.
    pub start: f64,
}

/// A run of a whole graph.
#[derive(Debug, Clone, PartialEq)]
pub struct Schedule {
    /// When the last task ends.
    pub makespan: f64,
    /// The placement of each task.
    pub placements: Vec<Placement>,
}

impl Schedule {
    /// A schedule that is still to be filled in.
    pub(crate) fn blank(graph: &TaskGraph) -> Self {
        Self {
            makespan: 0.0,
            placements: vec![Placement::default(); graph.task_count()],
        }
    }
}

/// As many of `workers` as `graph` could ever keep busy, so that memory does not grow with the rest.
pub(crate) fn usable_workers(graph: &TaskGraph, workers: u32) -> u32 {
    assert!(workers > 0, "a schedule needs a worker");
    workers.min(graph.tasks().end).max(1)
}
