//! Detached tasks, which nothing waits for.

use std::panic::Location;
use std::sync::Arc;

use crate::current;
use crate::pool::Shared;
use crate::record::{self, Caller};

/// Queues `task` in the current pool. A thread runs the newest of its own tasks first.
///
/// A panic in it goes to the pool's [handler](crate::ThreadPoolBuilder::panic_handler).
#[track_caller]
pub fn spawn<F>(task: F)
where
    F: FnOnce() + Send + 'static,
{
    let caller = Location::caller();
    current::with_pool(|pool| pool.spawn(caller, task));
}

/// As [`spawn`], but the tasks of one thread start in the order in which it spawned them.
#[track_caller]
pub fn spawn_fifo<F>(task: F)
where
    F: FnOnce() + Send + 'static,
{
    let caller = Location::caller();
    current::with_pool(|pool| pool.spawn_fifo(caller, task));
}

impl Shared {
    pub(crate) fn spawn(self: &Arc<Self>, caller: Caller, task: impl FnOnce() + Send + 'static) {
        let task = self.detach(task);
        match record::is_on() {
            true => record::spawn(self, caller, Box::new(task)),
            false => self.host.spawn(task),
        }
    }

    pub(crate) fn spawn_fifo(
        self: &Arc<Self>,
        caller: Caller,
        task: impl FnOnce() + Send + 'static,
    ) {
        let (pool, lane) = (Arc::clone(self), self.lanes.push(Box::new(task)));
        self.spawn(caller, move || pool.lanes.pop(lane)());
    }

    /// Makes `task` keep the pool open until it has run, and report its own panic.
    pub(crate) fn detach<F: FnOnce()>(self: &Arc<Self>, task: F) -> impl FnOnce() + use<F> {
        let pool = Arc::clone(self);
        move || pool.handlers.guard(task)
    }
}
