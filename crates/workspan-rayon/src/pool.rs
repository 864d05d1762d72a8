//! A pool that the program built itself.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use workspan::host::Host;

use crate::builder::Handlers;
use crate::fifo::Lanes;
use crate::join::join_at;
use crate::record::{self, Caller, Unseen};
use crate::{BroadcastContext, Scope, ScopeFifo, Yield};

/// What a pool's handle and its detached tasks share. The threads end when the last lets go.
pub(crate) struct Shared {
    pub(crate) host: Host,
    pub(crate) handlers: Arc<Handlers>,
    pub(crate) lanes: Lanes<Box<dyn FnOnce() + Send>>,
}

impl Shared {
    pub(crate) fn new(host: Host, handlers: Arc<Handlers>) -> Self {
        Self {
            lanes: Lanes::new(host.workers()),
            host,
            handlers,
        }
    }

    pub(crate) fn install<R: Send>(&self, caller: Caller, job: impl FnOnce() -> R + Send) -> R {
        if record::is_on() {
            return record::install(self, caller, job);
        }
        self.host.install(job)
    }
}

/// A set of threads. Once it is dropped, they finish its detached tasks and end.
pub struct ThreadPool(pub(crate) Arc<Shared>);

impl ThreadPool {
    /// Runs `job`, and every parallel call in it, on this pool's threads. A thread of another pool
    /// runs that pool's jobs while it waits.
    #[track_caller]
    pub fn install<OP, R>(&self, job: OP) -> R
    where
        OP: FnOnce() -> R + Send,
        R: Send,
    {
        self.0.install(Location::caller(), job)
    }

    /// [`broadcast`](crate::broadcast) in this pool.
    #[track_caller]
    pub fn broadcast<OP, R>(&self, job: OP) -> Vec<R>
    where
        OP: Fn(BroadcastContext<'_>) -> R + Sync,
        R: Send,
    {
        record::mark(Location::caller(), Unseen::Broadcast);
        self.0.broadcast(job)
    }

    /// How many threads it has.
    #[inline]
    pub fn current_num_threads(&self) -> usize {
        self.0.host.workers()
    }

    /// The calling thread's number, if it is one of this pool's.
    #[inline]
    pub fn current_thread_index(&self) -> Option<usize> {
        crate::current_thread_index().filter(|_| self.0.host.owns_this_thread())
    }

    /// [`current_thread_has_pending_tasks`](crate::current_thread_has_pending_tasks), if the calling
    /// thread is one of this pool's.
    #[inline]
    pub fn current_thread_has_pending_tasks(&self) -> Option<bool> {
        self.current_thread_index()?;
        crate::current_thread_has_pending_tasks()
    }

    /// [`join`](crate::join) in this pool.
    #[track_caller]
    pub fn join<A, B, RA, RB>(&self, a: A, b: B) -> (RA, RB)
    where
        A: FnOnce() -> RA + Send,
        B: FnOnce() -> RB + Send,
        RA: Send,
        RB: Send,
    {
        let caller = Location::caller();
        self.install(|| join_at(caller, a, b))
    }

    /// [`scope`](crate::scope) in this pool.
    #[track_caller]
    pub fn scope<'scope, OP, R>(&self, body: OP) -> R
    where
        OP: FnOnce(&Scope<'scope>) -> R + Send,
        R: Send,
    {
        let caller = Location::caller();
        self.install(|| Scope::run(caller, Some(&self.0), body))
    }

    /// [`scope_fifo`](crate::scope_fifo) in this pool.
    #[track_caller]
    pub fn scope_fifo<'scope, OP, R>(&self, body: OP) -> R
    where
        OP: FnOnce(&ScopeFifo<'scope>) -> R + Send,
        R: Send,
    {
        let caller = Location::caller();
        self.install(|| ScopeFifo::run(caller, Some(&self.0), body))
    }

    /// [`in_place_scope`](crate::in_place_scope), with its tasks in this pool.
    #[track_caller]
    pub fn in_place_scope<'scope, OP, R>(&self, body: OP) -> R
    where
        OP: FnOnce(&Scope<'scope>) -> R,
    {
        Scope::run(Location::caller(), Some(&self.0), body)
    }

    /// [`in_place_scope_fifo`](crate::in_place_scope_fifo), with its tasks in this pool.
    #[track_caller]
    pub fn in_place_scope_fifo<'scope, OP, R>(&self, body: OP) -> R
    where
        OP: FnOnce(&ScopeFifo<'scope>) -> R,
    {
        ScopeFifo::run(Location::caller(), Some(&self.0), body)
    }

    /// [`spawn`](crate::spawn) in this pool.
    #[track_caller]
    pub fn spawn<OP>(&self, task: OP)
    where
        OP: FnOnce() + Send + 'static,
    {
        self.0.spawn(Location::caller(), task);
    }

    /// [`spawn_fifo`](crate::spawn_fifo) in this pool.
    #[track_caller]
    pub fn spawn_fifo<OP>(&self, task: OP)
    where
        OP: FnOnce() + Send + 'static,
    {
        self.0.spawn_fifo(Location::caller(), task);
    }

    /// [`spawn_broadcast`](crate::spawn_broadcast) in this pool.
    #[track_caller]
    pub fn spawn_broadcast<OP>(&self, job: OP)
    where
        OP: Fn(BroadcastContext<'_>) + Send + Sync + 'static,
    {
        record::mark(Location::caller(), Unseen::Broadcast);
        self.0.spawn_broadcast(job);
    }

    /// [`yield_now`](crate::yield_now), if the calling thread is one of this pool's.
    #[track_caller]
    pub fn yield_now(&self) -> Option<Yield> {
        self.current_thread_index()?;
        crate::yield_now()
    }

    /// [`yield_local`](crate::yield_local), if the calling thread is one of this pool's.
    #[track_caller]
    pub fn yield_local(&self) -> Option<Yield> {
        self.current_thread_index()?;
        crate::yield_local()
    }
}

impl fmt::Debug for ThreadPool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("ThreadPool"))
            .field("num_threads", &self.current_num_threads())
            .finish_non_exhaustive()
    }
}
