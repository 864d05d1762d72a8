//! Two closures in parallel.

use std::marker::PhantomData;
use std::panic::Location;

use workspan::host;

use crate::current;
use crate::record::{self, Caller, Half};

/// Tells a closure of [`join_context`] where it runs.
#[derive(Debug)]
pub struct FnContext {
    migrated: bool,
    stays_on_its_thread: PhantomData<*mut ()>,
}

impl FnContext {
    #[inline(always)]
    pub(crate) fn new(migrated: bool) -> Self {
        Self {
            migrated,
            stays_on_its_thread: PhantomData,
        }
    }

    /// Whether this is another thread than the one that called [`join_context`].
    #[inline]
    pub fn migrated(&self) -> bool {
        self.migrated
    }
}

/// Runs `a` and `b` in the current pool, in parallel if a thread is free.
///
/// # Panics
/// Both always run. If one panicked, `join` then panics with its payload; if both, with that of `a`.
#[inline(always)]
#[track_caller]
pub fn join<A, B, RA, RB>(a: A, b: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    join_at(Location::caller(), a, b)
}

#[inline(always)]
pub(crate) fn join_at<RA: Send, RB: Send>(
    caller: Caller,
    a: impl FnOnce() -> RA + Send,
    b: impl FnOnce() -> RB + Send,
) -> (RA, RB) {
    host::join(a, b, |a, b| join_from_outside(caller, |_| a(), |_| b()))
}

/// As [`join`], and tells each closure whether it has moved to another thread.
#[inline(always)]
#[track_caller]
pub fn join_context<A, B, RA, RB>(a: A, b: B) -> (RA, RB)
where
    A: FnOnce(FnContext) -> RA + Send,
    B: FnOnce(FnContext) -> RB + Send,
    RA: Send,
    RB: Send,
{
    let Some(home) = host::worker_id() else {
        return join_from_outside(Location::caller(), a, b);
    };
    host::join(
        move || a(FnContext::new(false)),
        move || b(FnContext::new(host::worker_id() != Some(home))),
        |_, _| unreachable!("a worker is not outside"),
    )
}

#[cold]
#[inline(never)]
fn join_from_outside<RA: Send, RB: Send>(
    caller: Caller,
    a: impl FnOnce(FnContext) -> RA + Send,
    b: impl FnOnce(FnContext) -> RB + Send,
) -> (RA, RB) {
    let (mut first, mut second) = (None, None);
    enter(
        caller,
        &mut erase(a, &mut first),
        &mut erase(b, &mut second),
    );
    first.zip(second).expect("both results")
}

fn erase<R>(half: impl FnOnce(FnContext) -> R, result: &mut Option<R>) -> impl FnMut(bool) {
    let mut half = Some(half);
    move |migrated| *result = half.take().map(|half| half(FnContext::new(migrated)))
}

/// It is not generic, so that programs compile it once.
fn enter(caller: Caller, a: Half<'_>, b: Half<'_>) {
    if record::is_on() {
        return record::join(caller, a, b);
    }
    let join = || {
        host::join(
            || a(true),
            || b(true),
            |_, _| unreachable!("a worker is not outside"),
        )
    };
    current::with_pool(|pool| pool.host.install(join));
}
