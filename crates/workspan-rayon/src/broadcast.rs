//! One closure on every thread of a pool.

use std::marker::PhantomData;
use std::panic::Location;
use std::sync::{Arc, Mutex};

use workspan::host;

use crate::pool::Shared;
use crate::record::{self, Unseen};
use crate::{current, lock};

/// Tells a broadcast closure which thread it is on.
#[derive(Debug)]
pub struct BroadcastContext<'a> {
    index: usize,
    num_threads: usize,
    stays_on_its_thread: PhantomData<&'a *mut ()>,
}

impl BroadcastContext<'_> {
    /// That of the calling thread, which is a pool's.
    pub(crate) fn here() -> Self {
        let (index, num_threads) = (host::thread_index().zip(host::workers())).expect("a pool");
        Self {
            index,
            num_threads,
            stays_on_its_thread: PhantomData,
        }
    }

    /// This thread's number, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// How many threads run the closure.
    pub fn num_threads(&self) -> usize {
        self.num_threads
    }
}

/// Runs `job` on each thread of the current pool, and returns the results by thread index.
///
/// # Panics
/// If any call does, once all have ended.
#[track_caller]
pub fn broadcast<OP, R>(job: OP) -> Vec<R>
where
    OP: Fn(BroadcastContext<'_>) -> R + Sync,
    R: Send,
{
    record::mark(Location::caller(), Unseen::Broadcast);
    current::with_pool(|pool| pool.broadcast(job))
}

/// As [`broadcast`], but detached, as by [`spawn`](crate::spawn).
#[track_caller]
pub fn spawn_broadcast<OP>(job: OP)
where
    OP: Fn(BroadcastContext<'_>) + Send + Sync + 'static,
{
    record::mark(Location::caller(), Unseen::Broadcast);
    current::with_pool(|pool| pool.spawn_broadcast(job));
}

impl Shared {
    pub(crate) fn broadcast<R: Send>(
        &self,
        job: impl Fn(BroadcastContext<'_>) -> R + Sync,
    ) -> Vec<R> {
        let results = Vec::from_iter((0..self.host.workers()).map(|_| Mutex::new(None)));
        let run = || {
            let context = BroadcastContext::here();
            let (place, result) = (&results[context.index], job(context));
            *lock(place) = Some(result);
        };
        self.host.scope(|scope| host::spawn_on_each(scope, run));
        let results = results.iter().map(|result| lock(result).take());
        results
            .map(|it| it.expect("each thread's result"))
            .collect()
    }

    pub(crate) fn spawn_broadcast(
        self: &Arc<Self>,
        job: impl Fn(BroadcastContext<'_>) + Send + Sync + 'static,
    ) {
        let job = Arc::new(job);
        for index in 0..self.host.workers() {
            let job = Arc::clone(&job);
            (self.host).spawn_on(index, self.detach(move || job(BroadcastContext::here())));
        }
    }
}
