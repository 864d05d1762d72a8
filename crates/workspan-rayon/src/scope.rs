//! Any number of tasks that borrow from the stack.

use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::{fmt, ptr};

use workspan::host;

use crate::fifo::Lanes;
use crate::pool::Shared;
use crate::{BroadcastContext, current};

/// Spawns the tasks of a [`scope`].
pub struct Scope<'scope> {
    /// Set before the body runs. Only the body and the tasks are given the handle.
    inner: AtomicPtr<workspan::Scope<'scope>>,
}

/// Spawns the tasks of a [`scope_fifo`].
pub struct ScopeFifo<'scope> {
    scope: Scope<'scope>,
    lanes: Lanes<FifoTask<'scope>>,
}

type FifoTask<'scope> = Box<dyn FnOnce(&ScopeFifo<'scope>) + Send + 'scope>;

/// Runs `body` in the current pool, and returns when it and all the scope's tasks have ended.
///
/// # Panics
/// If the body or a task does. The other tasks still run first.
#[track_caller]
pub fn scope<'scope, OP, R>(body: OP) -> R
where
    OP: FnOnce(&Scope<'scope>) -> R + Send,
    R: Send,
{
    match host::worker_id() {
        Some(_) => in_place_scope(body),
        None => current::with_pool(|pool| pool.install(|| in_place_scope(body))),
    }
}

/// As [`scope`], but the tasks of one thread start in the order in which it spawned them.
#[track_caller]
pub fn scope_fifo<'scope, OP, R>(body: OP) -> R
where
    OP: FnOnce(&ScopeFifo<'scope>) -> R + Send,
    R: Send,
{
    match host::worker_id() {
        Some(_) => in_place_scope_fifo(body),
        None => current::with_pool(|pool| pool.install(|| in_place_scope_fifo(body))),
    }
}

/// As [`scope`], but `body` runs on the calling thread.
#[track_caller]
pub fn in_place_scope<'scope, OP, R>(body: OP) -> R
where
    OP: FnOnce(&Scope<'scope>) -> R,
{
    Scope::run(None, body)
}

/// As [`scope_fifo`], but `body` runs on the calling thread.
#[track_caller]
pub fn in_place_scope_fifo<'scope, OP, R>(body: OP) -> R
where
    OP: FnOnce(&ScopeFifo<'scope>) -> R,
{
    ScopeFifo::run(None, body)
}

/// A task's way back to the handle that spawned it, which outlives it but not `'scope`.
struct Handle<T>(*const T);

// SAFETY: it is used as a `&T`.
unsafe impl<T: Sync> Send for Handle<T> {}
// SAFETY: likewise.
unsafe impl<T: Sync> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// # Safety
    /// The caller is a task of the handle's scope. A handle outlives `Scope::open`, which waits.
    unsafe fn get(&self) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*self.0 }
    }
}

impl<'scope> Scope<'scope> {
    /// Runs a scope whose tasks go to `pool`, or else to the current pool.
    pub(crate) fn run<R>(pool: Option<&Arc<Shared>>, body: impl FnOnce(&Self) -> R) -> R {
        let scope = Self::new();
        scope.open(pool, || body(&scope))
    }

    fn new() -> Self {
        Self {
            inner: AtomicPtr::default(),
        }
    }

    fn open<R>(&self, pool: Option<&Arc<Shared>>, body: impl FnOnce() -> R) -> R {
        let body = |inner: &workspan::Scope<'scope>| {
            self.inner.store(ptr::from_ref(inner).cast_mut(), Relaxed);
            body()
        };
        match pool {
            Some(pool) => pool.host.scope(body),
            None if host::worker_id().is_some() => host::scope(body),
            None => current::with_pool(|pool| pool.host.scope(body)),
        }
    }

    fn inner(&self) -> &workspan::Scope<'scope> {
        // SAFETY: the callers are the body and the tasks, which the inner scope outlasts.
        unsafe { &*self.inner.load(Relaxed) }
    }

    /// Spawns `task`. A thread runs the newest of its own tasks first.
    #[track_caller]
    pub fn spawn<BODY>(&self, task: BODY)
    where
        BODY: FnOnce(&Scope<'scope>) + Send + 'scope,
    {
        let this = Handle(self);
        // SAFETY: the closure is a task of this scope.
        host::spawn_in(self.inner(), move || task(unsafe { this.get() }));
    }

    /// Spawns `task` on each thread of the pool.
    #[track_caller]
    pub fn spawn_broadcast<BODY>(&self, task: BODY)
    where
        BODY: Fn(&Scope<'scope>, BroadcastContext<'_>) + Send + Sync + 'scope,
    {
        let this = Handle(self);
        // SAFETY: the closure is a task of this scope.
        let task = Arc::new(move || task(unsafe { this.get() }, BroadcastContext::here()));
        host::spawn_on_each(self.inner(), move || task());
    }
}

impl<'scope> ScopeFifo<'scope> {
    /// As [`Scope::run`].
    pub(crate) fn run<R>(pool: Option<&Arc<Shared>>, body: impl FnOnce(&Self) -> R) -> R {
        let threads = pool.map_or_else(crate::current_num_threads, |pool| pool.host.workers());
        let fifo = Self {
            scope: Scope::new(),
            lanes: Lanes::new(threads),
        };
        fifo.scope.open(pool, || body(&fifo))
    }

    /// Spawns `task`, to start after those that this thread spawned here before.
    #[track_caller]
    pub fn spawn_fifo<BODY>(&self, task: BODY)
    where
        BODY: FnOnce(&ScopeFifo<'scope>) + Send + 'scope,
    {
        let (this, lane) = (Handle(self), self.lanes.push(Box::new(task)));
        self.scope.spawn(move |_| {
            // SAFETY: the closure is a task of this scope.
            let this = unsafe { this.get() };
            this.lanes.pop(lane)(this);
        });
    }

    /// Spawns `task` on each thread of the pool.
    #[track_caller]
    pub fn spawn_broadcast<BODY>(&self, task: BODY)
    where
        BODY: Fn(&ScopeFifo<'scope>, BroadcastContext<'_>) + Send + Sync + 'scope,
    {
        let this = Handle(self);
        // SAFETY: the closure is a task of this scope.
        (self.scope).spawn_broadcast(move |_, context| task(unsafe { this.get() }, context));
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scope").finish_non_exhaustive()
    }
}

impl fmt::Debug for ScopeFifo<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ScopeFifo").finish_non_exhaustive()
    }
}
