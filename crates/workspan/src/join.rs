//! Two closures in parallel.

use std::any::Any;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};

use crate::scheduler::job::Fork;
use crate::scheduler::worker::{offer_fork, push_fork, reclaim_fork};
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
    let site = Location::caller();
    join_or(a, b, move |a, b| join_from_outside(site, a, b))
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

/// Joins on this thread's worker. If it has none, or a recorded one, it calls `outside`.
#[inline(always)]
pub(crate) fn join_or<A, B, RA, RB>(a: A, b: B, outside: impl FnOnce(A, B) -> (RA, RB)) -> (RA, RB)
where
    A: FnOnce() -> RA,
    B: FnOnce() -> RB + Send,
    RB: Send,
{
    let fork = Fork::new(b);
    // SAFETY: both branches reclaim it.
    let job = unsafe { fork.pending() };
    // SAFETY: it has just been made.
    if !unsafe { push_fork(job) } {
        // SAFETY: it has just been pushed.
        return unsafe { offer_and_run_both(a, &fork, outside) };
    }
    // SAFETY: likewise.
    unsafe { run_both(a, &fork) }
}

/// It does not rejoin the fast path, which would then have to keep `a` safe across a call.
///
/// # Safety
/// As for [`finish`].
#[cold]
#[inline(never)]
unsafe fn offer_and_run_both<A: FnOnce() -> RA, B: FnOnce() -> RB + Send, RA, RB: Send>(
    a: A,
    fork: &Fork<B, RB>,
    outside: impl FnOnce(A, B) -> (RA, RB),
) -> (RA, RB) {
    // SAFETY: it is reclaimed below, unless the push is undone.
    if offer_fork(unsafe { fork.pending() }) {
        // SAFETY: the caller's promise.
        unsafe { run_both(a, fork) }
    } else {
        // SAFETY: nobody else has seen it.
        outside(a, unsafe { fork.take_body() })
    }
}

/// # Safety
/// As for [`finish`].
#[inline(always)]
unsafe fn run_both<RA, F: FnOnce() -> R + Send, R: Send>(
    a: impl FnOnce() -> RA,
    fork: &Fork<F, R>,
) -> (RA, R) {
    match catch_unwind(AssertUnwindSafe(a)) {
        // SAFETY: joins inside `a` have reclaimed their own forks.
        Ok(first) => (first, unsafe { finish(fork) }),
        // SAFETY: likewise.
        Err(panic) => unsafe { finish_and_unwind(fork, panic) },
    }
}

/// # Safety
/// `fork` is the innermost fork that this thread has pushed and not yet finished.
#[inline(always)]
unsafe fn finish<F: FnOnce() -> R + Send, R: Send>(fork: &Fork<F, R>) -> R {
    // SAFETY: it is reclaimed on the next line.
    let job = unsafe { fork.pending() };
    // SAFETY: the caller's promise.
    if unsafe { reclaim_fork(job) } {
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
    panic: Box<dyn Any + Send>,
) -> ! {
    // SAFETY: the caller's promise.
    drop(catch_unwind(AssertUnwindSafe(|| unsafe { finish(fork) })));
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
    // A recorded worker is left outside if the recording ended while this thread was in it.
    pool::enter(|_| join_or(a, b, |a, b| workspan_trace::join(site, a, b)))
}
