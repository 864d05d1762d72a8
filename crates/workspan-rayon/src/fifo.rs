//! First in, first out, on a scheduler that runs its newest job first.
//!
//! A task waits in a lane, and the scheduler gets a job that runs the oldest task of that lane.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::lock;

/// A lane for each thread of a pool, and one for all other threads.
pub(crate) struct Lanes<T>(Box<[Mutex<VecDeque<T>>]>);

impl<T> Lanes<T> {
    pub(crate) fn new(threads: usize) -> Self {
        Self((0..=threads).map(|_| Mutex::default()).collect())
    }

    /// Adds `task` to the calling thread's lane, and returns which that is.
    pub(crate) fn push(&self, task: T) -> usize {
        let lane = crate::current_thread_index().map_or(0, |index| index + 1) % self.0.len();
        lock(&self.0[lane]).push_back(task);
        lane
    }

    /// Takes the oldest task of `lane`. It is called once for each push.
    pub(crate) fn pop(&self, lane: usize) -> T {
        lock(&self.0[lane])
            .pop_front()
            .expect("a task for each job")
    }
}
