//! What the current thread is doing.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::ptr;

use super::deque::{Deque, Owner};
use super::frame::Frame;
use super::job::Job;
use super::sync::thread_local;
use super::worker::Worker;

struct Local {
    /// The worker's deque. It is also null while the profiler records, which sends every join down
    /// the path for outside threads, so that the fast path needs no probe.
    deque: Cell<*const Deque<Job>>,
    frame: Cell<*const Frame>,
    worker: Cell<*const Worker<'static>>,
    /// `deque` if the worker is a hosted one, and otherwise null.
    hosted_deque: Cell<*const Deque<Job>>,
    /// The thread's place in a hosted pool. It is `worker` too, except while the profiler records.
    host: Cell<*const Worker<'static>>,
}

impl Local {
    const fn new() -> Self {
        Self {
            deque: Cell::new(ptr::null()),
            frame: Cell::new(ptr::null()),
            worker: Cell::new(ptr::null()),
            hosted_deque: Cell::new(ptr::null()),
            host: Cell::new(ptr::null()),
        }
    }

    /// Makes `worker` the current one.
    #[inline]
    fn enter(&self, worker: Option<&Worker<'_>>) {
        let deque = worker.filter(|it| !it.is_recorded());
        let hosted = worker.filter(|it| it.is_hosted);
        let [deque, hosted_deque] =
            [deque, hosted].map(|it| it.map_or(ptr::null(), |it| &raw const it.station.deque));
        self.deque.set(deque);
        self.hosted_deque.set(hosted_deque);
        (self.worker).set(worker.map_or(ptr::null(), |it| ptr::from_ref(it).cast()));
        if hosted.is_some() {
            self.host.set(self.worker.get());
        }
    }
}

#[cfg(not(loom))]
thread_local!(static LOCAL: Local = const { Local::new() });
#[cfg(loom)]
thread_local!(static LOCAL: Local = Local::new());

/// Runs its closure when it is dropped, by a panic too.
pub(crate) struct Finally<F: FnMut()>(pub(crate) F);

impl<F: FnMut()> Drop for Finally<F> {
    #[inline]
    fn drop(&mut self) {
        (self.0)();
    }
}

/// The deque that joins push on.
///
/// # Safety
/// The handle must not outlive the calling function.
#[inline(always)]
pub(crate) unsafe fn deque<'a>() -> Option<Owner<'a, Job>> {
    // SAFETY: `as_worker` is further up this stack, and keeps it alive.
    let deque = unsafe { LOCAL.with(|local| local.deque.get()).as_ref() }?;
    // SAFETY: it is the deque of this thread's worker.
    Some(unsafe { deque.owner() })
}

#[inline]
pub(crate) fn with_worker<R>(action: impl FnOnce(Option<&Worker<'_>>) -> R) -> R {
    // SAFETY: `as_worker` is further up this stack, and keeps it alive.
    action(unsafe { LOCAL.with(|local| local.worker.get()).as_ref() })
}

pub(crate) fn as_worker<R>(worker: &Worker<'_>, action: impl FnOnce() -> R) -> R {
    let host = LOCAL.with(|local| local.host.get());
    with_worker(|outer| {
        LOCAL.with(|local| local.enter(Some(worker)));
        let _restore = Finally(|| LOCAL.with(|local| (local.enter(outer), local.host.set(host)).0));
        action()
    })
}

/// Whether this thread is no pool's worker.
pub(crate) fn is_free() -> bool {
    with_worker(|worker| worker.is_none())
}

/// As [`as_worker`], for the rest of the life of a thread that [`is_free`].
pub(crate) fn become_worker(worker: &'static Worker<'static>) {
    LOCAL.with(|local| local.enter(Some(worker)));
}

/// As [`deque`], if the worker is a hosted one.
///
/// # Safety
/// The handle must not outlive the calling function.
#[inline(always)]
pub(crate) unsafe fn hosted_deque<'a>() -> Option<Owner<'a, Job>> {
    // SAFETY: `as_worker` is further up this stack, and keeps it alive.
    let deque = unsafe { LOCAL.with(|local| local.hosted_deque.get()).as_ref() }?;
    // SAFETY: it is the deque of this thread's worker.
    Some(unsafe { deque.owner() })
}

#[inline(always)]
pub(crate) fn hosted_id() -> Option<NonZeroUsize> {
    NonZeroUsize::new(LOCAL.with(|local| local.hosted_deque.get()).addr())
}

#[inline]
pub(crate) fn with_host<R>(action: impl FnOnce(Option<&Worker<'_>>) -> R) -> R {
    // SAFETY: `as_worker` is further up this stack, and keeps it alive.
    action(unsafe { LOCAL.with(|local| local.host.get()).as_ref() })
}

/// Runs `action` as this thread's hosted worker, if it has one.
#[inline]
pub(crate) fn as_host<R>(action: impl FnOnce() -> R) -> R {
    with_host(|host| match host {
        Some(host) => as_worker(host, action),
        None => action(),
    })
}

/// The innermost frame, or null. It outlives the calling function.
#[inline(always)]
pub(crate) fn frame() -> *const Frame {
    LOCAL.with(|local| local.frame.get())
}

/// Whether there is an innermost frame and it passes `test`.
#[inline]
pub(crate) fn frame_is(test: impl FnOnce(&Frame) -> bool) -> bool {
    // SAFETY: `in_frame` is further up this stack, and borrows it.
    unsafe { frame().as_ref() }.is_some_and(test)
}

#[inline]
pub(crate) fn in_frame<R>(frame: &Frame, action: impl FnOnce() -> R) -> R {
    let outer = LOCAL.with(|local| local.frame.replace(frame));
    let _restore = Finally(|| LOCAL.with(|local| local.frame.set(outer)));
    action()
}
