//! How a call from outside gets into a pool.
//!
//! # Pools that call each other
//! A pool whose callers block depends on its own threads. The bad case: each of them is inside a
//! call to another pool, whose jobs call back, and nobody is left to answer. So such a thread never
//! becomes another pool's worker, and runs any job of its own pool while it waits.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::job::{Fork, Pending};
use super::latch::{Latch, Parker};
use super::local::{self, Finally};
use super::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use super::worker::Worker;
use super::{Scheduler, Station};
use crate::{Caller, Waiter};

/// A call that ends this soon is not worth sleeping for: waking up would take as long again.
const CALLER_SPIN: Duration = Duration::from_micros(15);

impl Scheduler {
    /// Runs `action` on one of this scheduler's workers.
    #[inline]
    pub(crate) fn install<R: Send>(&self, action: impl FnOnce() -> R + Send) -> R {
        local::with_worker(|worker| match (worker, self.settings.caller) {
            (Some(worker), _) if worker.belongs_to(self) => action(),
            (_, Caller::Works) if !worker.is_some_and(Worker::has_blocked_callers) => {
                self.lend_station(self.settings.workers, action)
            }
            _ => {
                let fork = Fork::new(action);
                // SAFETY: `hand_over` does not unwind, and returns when the latch has opened.
                self.hand_over(unsafe { fork.pending() }, worker);
                // SAFETY: as just said.
                unsafe { fork.take_outcome() }
            }
        })
    }

    /// Makes this thread a worker during `action`, in a pool that claims to have `workers`.
    pub(crate) fn lend_station<R>(&self, workers: usize, action: impl FnOnce() -> R) -> R {
        let index = self.free_station();
        // Partner: the `Acquire` in `free_station`.
        let _give_back = Finally(|| self.stations[index].lent.store(false, Release));
        // SAFETY: the station is lent to this thread until the worker has gone.
        let worker = unsafe { Worker::new(self, index, workers) };
        local::as_worker(&worker, || {
            // It may spawn into a scope that was opened at another station.
            let mark = worker.mark();
            let _drain = Finally(|| worker.run_tasks_since(mark, std::ptr::null()));
            action()
        })
    }

    fn free_station(&self) -> usize {
        let take = |it: &Station| !it.lent.load(Relaxed) && !it.lent.swap(true, Acquire);
        (self.settings.thread_names.len()..self.stations.count())
            .find(|&index| self.stations.get(index).is_some_and(take))
            .unwrap_or_else(|| self.stations.push(Station::new(true)))
    }

    /// Has another thread run `fork`, which is in no queue, and waits for it.
    fn hand_over(&self, fork: Pending, worker: Option<&Worker<'_>>) {
        let guest = Guest::new(worker);
        // SAFETY: nobody else has the job, and the parker stays until the latch opens.
        unsafe { fork.detach(&guest.parker) };
        // SAFETY: `detach` has set it up, inside the caller's fork.
        let latch = unsafe { &*fork.latch() };
        let wait = || guest.wait(latch);
        match self.settings.caller {
            Caller::Blocks => {
                self.enqueue(&self.injected, fork);
                wait();
            }
            Caller::Works => self.send_deputy(fork, wait),
        }
    }

    /// Starts a thread to be the caller that works.
    fn send_deputy(&self, fork: Pending, wait: impl FnOnce()) {
        let call = move || {
            let run =
                |worker: Option<&Worker<'_>>| worker.map(|it| it.run_detached(fork, Vec::new()));
            self.lend_station(self.settings.workers, || local::with_worker(run));
        };
        std::thread::scope(|threads| {
            let builder = std::thread::Builder::new().stack_size(self.settings.stack_size);
            if builder.spawn_scoped(threads, call).is_err() {
                call();
            }
            wait();
        });
    }
}

/// A thread that waits for jobs in a pool that is not its own.
pub(crate) struct Guest<'a> {
    worker: Option<&'a Worker<'a>>,
    pub(crate) parker: Arc<Parker>,
}

impl<'a> Guest<'a> {
    pub(crate) fn new(worker: Option<&'a Worker<'a>>) -> Self {
        // A recorded worker must not steal: one thread at a time has the recorder.
        let worker = worker.filter(|worker| !worker.is_recorded());
        let parker = worker.map_or_else(Arc::default, |worker| Arc::clone(worker.parker()));
        Self { worker, parker }
    }

    /// Returns once `latch`, which has this guest's parker, is open.
    pub(crate) fn wait(&self, latch: &Latch) {
        match self.worker {
            Some(worker) if worker.has_blocked_callers() => {
                worker.work_until_open(latch, Waiter::Anything)
            }
            Some(worker) => worker.wait(latch),
            None => {
                let start = Instant::now();
                while !cfg!(loom) && !latch.is_open() && start.elapsed() < CALLER_SPIN {
                    std::thread::yield_now();
                }
                while !latch.is_open() {
                    latch.while_shut(|| self.parker.park());
                }
            }
        }
    }
}
