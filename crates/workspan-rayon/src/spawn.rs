//! Detached tasks, which nothing waits for.

use std::panic::Location;
use std::sync::Arc;

use crate::current;
use crate::pool::Shared;
use crate::record::{self, Unseen};

/// Queues `task` in the current pool. A thread runs the newest of its own tasks first.
///
/// A panic in it goes to the pool's [handler](crate::ThreadPoolBuilder::panic_handler).
#[track_caller]
pub fn spawn<F>(task: F)
where
    F: FnOnce() + Send + 'static,
{
    record::mark(Location::caller(), Unseen::Detached);
    current::with_pool(|pool| pool.spawn(task));
}

/// As [`spawn`], but the tasks of one thread start in the order in which it spawned them.
#[track_caller]
pub fn spawn_fifo<F>(task: F)
where
    F: FnOnce() + Send + 'static,
{
    record::mark(Location::caller(), Unseen::Detached);
    current::with_pool(|pool| pool.spawn_fifo(task));
}

impl Shared {
    pub(crate) fn spawn(self: &Arc<Self>, task: impl FnOnce() + Send + 'static) {
        self.host.spawn(self.detach(task));
    }

    pub(crate) fn spawn_fifo(self: &Arc<Self>, task: impl FnOnce() + Send + 'static) {
        let (pool, lane) = (Arc::clone(self), self.lanes.push(Box::new(task)));
        self.spawn(move || pool.lanes.pop(lane)());
    }

    /// Makes `task` keep the pool open until it has run, and report its own panic.
    pub(crate) fn detach<F: FnOnce()>(self: &Arc<Self>, task: F) -> impl FnOnce() + use<F> {
        let pool = Arc::clone(self);
        move || pool.handlers.guard(task)
    }
}
