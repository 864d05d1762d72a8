//! Any number of tasks that borrow from the stack.

use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::{fmt, ptr};

use workspan::host;

use crate::fifo::Lanes;
use crate::pool::Shared;
use crate::record::{self, Caller, Unseen};
use crate::{BroadcastContext, current};

/// Spawns the tasks of a [`scope`].
pub struct Scope<'scope> {
    /// Set before the body runs. Only the body and the tasks are given the handle.
    inner: AtomicPtr<workspan::Scope<'scope>>,
    /// Its pool, while it is recorded: the inner scope is then on no pool.
    recorded: Option<Arc<Shared>>,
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
    let caller = Location::caller();
    in_pool(caller, || Scope::run(caller, None, body))
}

/// As [`scope`], but the tasks of one thread start in the order in which it spawned them.
#[track_caller]
pub fn scope_fifo<'scope, OP, R>(body: OP) -> R
where
    OP: FnOnce(&ScopeFifo<'scope>) -> R + Send,
    R: Send,
{
    let caller = Location::caller();
    in_pool(caller, || ScopeFifo::run(caller, None, body))
}

/// As [`scope`], but `body` runs on the calling thread.
#[track_caller]
pub fn in_place_scope<'scope, OP, R>(body: OP) -> R
where
    OP: FnOnce(&Scope<'scope>) -> R,
{
    Scope::run(Location::caller(), None, body)
}

/// As [`scope_fifo`], but `body` runs on the calling thread.
#[track_caller]
pub fn in_place_scope_fifo<'scope, OP, R>(body: OP) -> R
where
    OP: FnOnce(&ScopeFifo<'scope>) -> R,
{
    ScopeFifo::run(Location::caller(), None, body)
}

#[inline]
fn in_pool<R: Send>(caller: Caller, job: impl FnOnce() -> R + Send) -> R {
    match host::worker_id() {
        Some(_) => job(),
        None => current::with_pool(|pool| pool.install(caller, job)),
    }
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
    pub(crate) fn run<R>(
        caller: Caller,
        pool: Option<&Arc<Shared>>,
        body: impl FnOnce(&Self) -> R,
    ) -> R {
        let scope = Self::new(pool);
        scope.open(caller, pool, || body(&scope))
    }

    fn new(pool: Option<&Arc<Shared>>) -> Self {
        let owned = || {
            pool.cloned()
                .unwrap_or_else(|| current::with_pool(Arc::clone))
        };
        Self {
            inner: AtomicPtr::default(),
            recorded: record::is_on().then(owned),
        }
    }

    fn open<R>(&self, caller: Caller, pool: Option<&Arc<Shared>>, body: impl FnOnce() -> R) -> R {
        let body = |inner: &workspan::Scope<'scope>| {
            self.inner.store(ptr::from_ref(inner).cast_mut(), Relaxed);
            body()
        };
        if let Some(pool) = &self.recorded {
            return record::scope(pool, caller, body);
        }
        match pool {
            Some(pool) => pool.host.scope(body),
            None if host::worker_id().is_some() => host::scope(caller, body),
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
        let (this, caller) = (Handle(self), Location::caller());
        host::spawn_in(caller, self.inner(), move || {
            // SAFETY: the closure is a task of this scope.
            let this = unsafe { this.get() };
            match &this.recorded {
                None => task(this),
                Some(pool) => record::task(pool, caller, || task(this)),
            }
        });
    }

    /// Spawns `task` on each thread of the pool.
    #[track_caller]
    pub fn spawn_broadcast<BODY>(&self, task: BODY)
    where
        BODY: Fn(&Scope<'scope>, BroadcastContext<'_>) + Send + Sync + 'scope,
    {
        if let Some(pool) = &self.recorded {
            record::mark(Location::caller(), Unseen::Broadcast);
            pool.broadcast(|context| task(self, context));
            return;
        }
        let this = Handle(self);
        // SAFETY: the closure is a task of this scope.
        let task = Arc::new(move || task(unsafe { this.get() }, BroadcastContext::here()));
        host::spawn_on_each(self.inner(), move || task());
    }
}

impl<'scope> ScopeFifo<'scope> {
    /// As [`Scope::run`].
    pub(crate) fn run<R>(
        caller: Caller,
        pool: Option<&Arc<Shared>>,
        body: impl FnOnce(&Self) -> R,
    ) -> R {
        let threads = pool.map_or_else(crate::current_num_threads, |pool| pool.host.workers());
        let fifo = Self {
            scope: Scope::new(pool),
            lanes: Lanes::new(threads),
        };
        fifo.scope.open(caller, pool, || body(&fifo))
    }

    /// Spawns `task`, to start after those that this thread spawned here before.
    #[track_caller]
    pub fn spawn_fifo<BODY>(&self, task: BODY)
    where
        BODY: FnOnce(&ScopeFifo<'scope>) + Send + 'scope,
    {
        let this = Handle(self);
        // A recording ties each task to the moment of its own spawn, so it gives up the order.
        if self.scope.recorded.is_some() {
            // SAFETY: the closure is a task of this scope.
            return self.scope.spawn(move |_| task(unsafe { this.get() }));
        }
        let lane = self.lanes.push(Box::new(task));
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
