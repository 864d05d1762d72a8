//! Pools whose threads another crate starts, with what `workspan-rayon` needs beyond [`Pool`].
//! It is no part of the stable API.
//!
//! A hosted pool has [`Caller::Blocks`] and [`Waiter::Anything`]. To the functions here, a worker of
//! any other pool is an outside thread.
//!
//! [`Pool`]: crate::Pool
//! [`Caller::Blocks`]: crate::Caller::Blocks
//! [`Waiter::Anything`]: crate::Waiter::Anything

use std::num::NonZeroUsize;
use std::panic::Location;
use std::sync::Arc;

pub use workspan_trace::{adapter as trace, is_recording};

use crate::Scope;
use crate::join::{Site, join_or};
use crate::scheduler::{Scheduler, local};

/// The most workers that a pool may have.
pub const MOST_WORKERS: usize = 16_384;

/// A hosted pool. Once it is dropped its threads end, and jobs that have not begun may never run.
pub struct Host(Arc<Scheduler>);

impl Host {
    /// A pool, and its seats in order. Each needs a thread.
    pub fn new(workers: usize) -> (Self, Vec<Seat>) {
        let scheduler = Scheduler::hosted(workers);
        let seat = |index| Seat(Arc::clone(&scheduler), index);
        let seats = (0..workers).map(seat).collect();
        (Self(scheduler), seats)
    }

    /// How many workers it has.
    #[inline]
    pub fn workers(&self) -> usize {
        self.0.settings.workers
    }

    /// Whether the calling thread is one of them.
    #[inline]
    pub fn owns_this_thread(&self) -> bool {
        local::with_host(|host| host.is_some_and(|it| it.belongs_to(&*self.0)))
    }

    /// Runs `action` on one of its threads.
    #[inline]
    pub fn install<R: Send>(&self, action: impl FnOnce() -> R + Send) -> R {
        local::as_host(|| self.0.install(action))
    }

    /// A scope whose body runs on the calling thread, and whose tasks run in the pool.
    pub fn scope<'scope, R>(&self, body: impl FnOnce(&Scope<'scope>) -> R) -> R {
        local::as_host(|| match self.owns_this_thread() {
            true => scope(Location::caller(), body),
            false => Scope::run_as_guest(&self.0, body),
        })
    }

    /// Queues a job that nothing waits for. If it panics, the process aborts.
    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        self.0.detach(None, job);
    }

    /// As [`Self::spawn`], for the thread at `index`.
    pub fn spawn_on(&self, index: usize, job: impl FnOnce() + Send + 'static) {
        self.0.detach(Some(index), job);
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// The right to be one of a hosted pool's threads.
pub struct Seat(Arc<Scheduler>, usize);

impl Seat {
    /// The index that its thread will have.
    pub fn index(&self) -> usize {
        self.1
    }

    /// Works until the pool is dropped. The thread is the pool's during `start` and `exit` too.
    ///
    /// # Panics
    /// If the thread is a worker already.
    pub fn work(self, start: impl FnOnce(), exit: impl FnOnce()) {
        // SAFETY: there is one seat for each index, and this uses it up.
        let worker = unsafe { self.0.hosted_worker(self.1) };
        assert!(local::is_free(), "this thread is in another pool");
        local::as_worker(&worker, || {
            start();
            worker.help();
            exit();
        });
    }

    /// Makes the calling thread the pool's for good, unless it is a worker already.
    pub fn keep(self) -> Result<(), Self> {
        if !local::is_free() {
            return Err(self);
        }
        let Self(scheduler, index) = Box::leak(Box::new(self));
        // SAFETY: as in `work`.
        local::become_worker(Box::leak(Box::new(unsafe {
            scheduler.hosted_worker(*index)
        })));
        Ok(())
    }
}

/// [`join`](crate::join) on a hosted worker. On any other thread it calls `outside`.
#[inline(always)]
pub fn join<A, B, RA, RB>(a: A, b: B, outside: impl FnOnce(A, B) -> (RA, RB)) -> (RA, RB)
where
    A: FnOnce() -> RA,
    B: FnOnce() -> RB + Send,
    RB: Send,
{
    match worker_id() {
        Some(_) => join_or(a, b, |_, _| unreachable!("a hosted worker is not recorded")),
        None => outside(a, b),
    }
}

/// Tells hosted workers apart. It is `None` exactly where [`join`] calls `outside`.
#[inline(always)]
pub fn worker_id() -> Option<NonZeroUsize> {
    local::hosted_id()
}

/// A scope on the calling thread's worker, of whatever pool. Its body need not be `Send`.
#[inline]
pub fn scope<'scope, R>(site: Site, body: impl FnOnce(&Scope<'scope>) -> R) -> R {
    local::with_worker(|worker| Scope::run(worker, site, body))
}

/// As [`Scope::spawn`], but no abort cancels the task.
#[inline]
pub fn spawn_in<'scope>(site: Site, scope: &Scope<'scope>, task: impl FnOnce() + Send + 'scope) {
    scope.spawn_always(site, |_| task());
}

/// Runs `action` as a recorded worker, which nobody steals from, of a pool of `workers`.
pub fn alone<R>(workers: usize, action: impl FnOnce() -> R) -> R {
    match local::with_worker(|it| it.is_some_and(|it| it.is_recorded() && it.workers == workers)) {
        true => action(),
        false => crate::profile::alone(workers, action),
    }
}

/// Spawns a copy of `task` on each thread of the scope's pool, which must be a hosted one.
pub fn spawn_on_each<'scope>(scope: &Scope<'scope>, task: impl FnOnce() + Clone + Send + 'scope) {
    scope.post_to_each(task);
}

/// The size of the hosted pool that this thread belongs to.
#[inline]
pub fn workers() -> Option<usize> {
    local::with_host(|host| Some(host?.workers))
}

/// Its index there.
#[inline]
pub fn thread_index() -> Option<usize> {
    local::with_host(|host| host?.thread_index())
}

/// Whether jobs that it queued there are waiting.
#[inline]
pub fn has_backlog() -> Option<bool> {
    local::with_host(|host| Some(host?.has_backlog()))
}

/// Where a yield looks for a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// In the thread's own queues.
    Own,
    /// In those, and then in all others.
    Pool,
}

/// Runs one job of this thread's hosted pool, and returns whether there was any.
pub fn run_one(reach: Reach) -> Option<bool> {
    let run = || local::with_host(|host| Some(host?.run_one(reach)));
    // A recorded worker's tasks are on a deque of their own.
    let recorded =
        local::with_worker(|it| it.is_some_and(|it| it.is_recorded() && it.run_one(Reach::Own)));
    if recorded {
        Some(true)
    } else {
        local::as_host(run)
    }
}
