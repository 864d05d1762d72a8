//! Two closures in parallel.

use std::any::Any;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};

use crate::scheduler::deque::Owner;
use crate::scheduler::job::{Fork, Job};
use crate::scheduler::local;
use crate::scheduler::worker::{Mark, push_fork, reclaim_fork, settle_fork};
use crate::{Mode, Parallel, pool};

/// A line of the user's program, for the profiler.
pub(crate) type Site = &'static Location<'static>;

/// Runs `a` and `b`, in parallel if a worker is free, and returns both results.
///
/// The calling thread runs `a`, while `b` waits for a thief. If none comes, `b` is a plain call, so
/// a recursion needs no cutoff.
///
/// ```
/// fn sum(values: &[u64]) -> u64 {
///     if values.len() <= 1 {
///         return values.iter().sum();
///     }
///     let (left, right) = values.split_at(values.len() / 2);
///     let (left, right) = workspan::join(|| sum(left), || sum(right));
///     left + right
/// }
/// assert_eq!(sum(&[1, 2, 3, 4, 5]), 15);
/// ```
///
/// # Panics
/// Both closures always run to their ends. If one panicked, `join` then panics with its payload; if
/// both did, with that of `a`.
#[inline(always)]
#[track_caller]
pub fn join<A, B, RA, RB>(a: A, b: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    if !Parallel::PARALLEL {
        return (a(), b());
    }
    // SAFETY: the handle stays in this call.
    match unsafe { local::deque() } {
        Some(deque) => join_on(deque, a, b),
        None => join_from_outside(Location::caller(), a, b),
    }
}

/// As [`join`], for the halves of the loop at `site`: a profile does not blame its grain on the user.
#[inline]
pub(crate) fn split<RA: Send, RB: Send>(
    site: Site,
    a: impl FnOnce() -> RA + Send,
    b: impl FnOnce() -> RB + Send,
) -> (RA, RB) {
    if workspan_trace::is_recording() {
        return workspan_trace::split(site, a, b);
    }
    join(a, b)
}

#[inline(always)]
pub(crate) fn join_on<RA, RB: Send>(
    deque: Owner<'_, Job>,
    a: impl FnOnce() -> RA,
    b: impl FnOnce() -> RB + Send,
) -> (RA, RB) {
    let fork = Fork::new(b);
    // SAFETY: `run_both` reclaims it.
    let (place, unsettled) = push_fork(deque, unsafe { fork.pending() });
    if unsettled {
        // SAFETY: it has just been pushed.
        return unsafe { settle_and_run_both(a, &fork, place) };
    }
    // SAFETY: likewise.
    unsafe { run_both(a, &fork, place) }
}

/// It does not rejoin the fast path, which would then have to keep `a` safe across a call.
///
/// # Safety
/// As for [`finish`].
#[cold]
#[inline(never)]
unsafe fn settle_and_run_both<RA, F: FnOnce() -> R + Send, R: Send>(
    a: impl FnOnce() -> RA,
    fork: &Fork<F, R>,
    place: Mark,
) -> (RA, R) {
    // SAFETY: it is reclaimed below.
    settle_fork(unsafe { fork.pending() });
    // SAFETY: the caller's promise.
    unsafe { run_both(a, fork, place) }
}

/// # Safety
/// As for [`finish`].
#[inline(always)]
unsafe fn run_both<RA, F: FnOnce() -> R + Send, R: Send>(
    a: impl FnOnce() -> RA,
    fork: &Fork<F, R>,
    place: Mark,
) -> (RA, R) {
    match catch_unwind(AssertUnwindSafe(a)) {
        // SAFETY: joins inside `a` have reclaimed their own forks.
        Ok(first) => (first, unsafe { finish(fork, place) }),
        // SAFETY: likewise.
        Err(panic) => unsafe { finish_and_unwind(fork, place, panic) },
    }
}

/// # Safety
/// `fork` is the innermost fork that this thread has pushed and not yet finished, at `place`.
#[inline(always)]
unsafe fn finish<F: FnOnce() -> R + Send, R: Send>(fork: &Fork<F, R>, place: Mark) -> R {
    // SAFETY: it is reclaimed on the next line.
    let job = unsafe { fork.pending() };
    // SAFETY: the caller's promise.
    if unsafe { reclaim_fork(job, place) } {
        // SAFETY: nobody else has it.
        unsafe { fork.take_body()() }
    } else {
        // SAFETY: its thief is done.
        unsafe { fork.take_outcome() }
    }
}

/// # Safety
/// As for [`finish`].
#[cold]
#[inline(never)]
unsafe fn finish_and_unwind<F: FnOnce() -> R + Send, R: Send>(
    fork: &Fork<F, R>,
    place: Mark,
    panic: Box<dyn Any + Send>,
) -> ! {
    // SAFETY: the caller's promise.
    drop(catch_unwind(AssertUnwindSafe(|| unsafe {
        finish(fork, place)
    })));
    resume_unwind(panic)
}

#[cold]
#[inline(never)]
fn join_from_outside<RA: Send, RB: Send>(
    site: Site,
    a: impl FnOnce() -> RA + Send,
    b: impl FnOnce() -> RB + Send,
) -> (RA, RB) {
    if !cfg!(workspan_no_probe) && workspan_trace::is_recording() {
        return workspan_trace::join(site, a, b);
    }
    // SAFETY: the handle stays in this call.
    pool::enter(|_| match unsafe { local::deque() } {
        Some(deque) => join_on(deque, a, b),
        // The recording ended while this thread was in it.
        None => workspan_trace::join(site, a, b),
    })
}
