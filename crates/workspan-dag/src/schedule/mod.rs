//! Schedules: which worker runs each task, and when.

mod exact;
mod floor;
mod list;
mod search;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::TaskGraph;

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

/// Workers or tasks by time, the earliest first, and of those the lowest number.
#[derive(Default)]
pub(crate) struct Agenda(BinaryHeap<Reverse<u128>>);

impl Agenda {
    /// `time` must not be negative: only then do its bits sort as it does.
    pub(crate) fn push(&mut self, time: f64, item: u32) {
        let key = u128::from(time.to_bits()) << 32 | u128::from(item);
        self.0.push(Reverse(key));
    }

    pub(crate) fn pop(&mut self) -> Option<(f64, u32)> {
        self.0.pop().map(Self::unpack)
    }

    fn next_time(&self) -> Option<f64> {
        self.0.peek().map(|&key| Self::unpack(key).0)
    }

    fn unpack(Reverse(key): Reverse<u128>) -> (f64, u32) {
        (f64::from_bits((key >> 32) as u64), key as u32)
    }
}
