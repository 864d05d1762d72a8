//! What the current thread is doing.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::ptr;

use super::frame::Frame;
use super::job::Job;
use super::private::Private;
use super::sync::thread_local;
use super::worker::Worker;

struct Local {
    /// It is shut on a thread that is no worker, and while the profiler records. That sends every
    /// join down the slow path, so the fast one needs no other check and no probe.
    private: Private<Job>,
    frame: Cell<*const Frame>,
    worker: Cell<*const Worker<'static>>,
    /// `worker` if that is a hosted one, and otherwise null.
    hosted: Cell<*const Worker<'static>>,
    /// The thread's place in a hosted pool. It is `worker` too, except while the profiler records.
    host: Cell<*const Worker<'static>>,
}

/// A thread's first state. loom's atomics cannot be made in a constant.
macro_rules! idle {
    () => {
        Local {
            private: Private::new(),
            frame: Cell::new(ptr::null()),
            worker: Cell::new(ptr::null()),
            hosted: Cell::new(ptr::null()),
            host: Cell::new(ptr::null()),
        }
    };
}

#[cfg(not(loom))]
thread_local!(static LOCAL: Local = const { idle!() });
#[cfg(loom)]
thread_local!(static LOCAL: Local = idle!());

impl Local {
    /// Makes `worker` the current one.
    #[inline]
    fn enter(&self, worker: Option<&Worker<'_>>) {
        let address = worker.map_or(ptr::null(), |it| ptr::from_ref(it).cast());
        if address == self.worker.get() {
            return;
        }
        with_worker(|last| last.map(Worker::share_forks));
        self.worker.set(address);
        self.hosted.set(ptr::null());
        if worker.is_some_and(|it| it.is_hosted) {
            self.hosted.set(address);
            self.host.set(address);
        }
    }
}

/// Runs its closure when it is dropped, by a panic too.
pub(crate) struct Finally<F: FnMut()>(pub(crate) F);

impl<F: FnMut()> Drop for Finally<F> {
    #[inline]
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Calls `action` on the list that joins push on.
#[inline(always)]
pub(super) fn with_private<R>(action: impl FnOnce(&Private<Job>) -> R) -> R {
    LOCAL.with(|local| action(&local.private))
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

#[inline(always)]
pub(crate) fn hosted_id() -> Option<NonZeroUsize> {
    NonZeroUsize::new(LOCAL.with(|local| local.hosted.get()).addr())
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
