//! What the current thread is doing.

use std::cell::Cell;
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
}

impl Local {
    const fn new() -> Self {
        Self {
            deque: Cell::new(ptr::null()),
            frame: Cell::new(ptr::null()),
            worker: Cell::new(ptr::null()),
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

pub(super) fn as_worker<R>(worker: &Worker<'_>, action: impl FnOnce() -> R) -> R {
    let deque = match worker.is_recorded() {
        true => ptr::null(),
        false => &raw const worker.station.deque,
    };
    let replace = |(deque, worker)| {
        LOCAL.with(|local| (local.deque.replace(deque), local.worker.replace(worker)))
    };
    let outer = replace((deque, ptr::from_ref(worker).cast()));
    let _restore = Finally(|| _ = replace(outer));
    action()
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
