//! What a worker does at a sync.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, ThreadId};
use std::time::Duration;

use workspan::{Pool, Waiter, for_each, join, scope};

use crate::support::{Count, on, stolen};

fn nap() {
    thread::sleep(Duration::from_micros(200));
}

#[test]
fn a_lock_may_be_held_across_a_parallel_call() {
    for workers in [2, 3, 8] {
        let total = Mutex::new(0);
        on(workers, || {
            for_each(0..24, |_| {
                let mut total = total.lock().unwrap();
                for_each(0..4, |_| nap());
                scope(|s| (0..3).for_each(|_| s.spawn(|_| nap())));
                *total += 1;
            });
        });
        assert_eq!(total.into_inner().unwrap(), 24);
    }
}

/// Of three workers, the caller waits for a child, and the other two are blocked until an unrelated
/// job has run. Returns the thread that ran it.
fn who_runs_unrelated_work(waiter: Waiter) -> ThreadId {
    let pool = Pool::builder().workers(3).waiter(waiter).build().unwrap();
    let (child_began, done) = (Count::default(), Count::default());
    let waits = || stolen(|| (), || (child_began.raise(), done.wait_for(1)));
    let unrelated = || {
        child_began.wait_for(1);
        stolen(|| (), || (done.raise(), thread::current().id()).1).1
    };
    pool.install(|| stolen(waits, unrelated).1)
}

#[test]
fn a_waiter_lends_its_seat_or_steals_anything_as_the_policy_says() {
    assert_ne!(
        who_runs_unrelated_work(Waiter::Descendants),
        thread::current().id()
    );
    assert_eq!(
        who_runs_unrelated_work(Waiter::Anything),
        thread::current().id()
    );
}

#[test]
fn a_sleeping_waiter_is_woken_for_its_descendants() {
    let later = || {
        (
            thread::sleep(Duration::from_millis(5)),
            stolen(|| (), || ()),
        )
    };
    // More levels than there are spare threads.
    fn nested(levels: u32, bottom: &(dyn Fn() + Sync)) {
        match levels {
            0 => bottom(),
            _ => _ = stolen(|| (), || (nap(), nested(levels - 1, bottom))),
        }
    }
    on(2, || nested(12, &|| _ = later()));
}

#[test]
fn no_stack_nests_deeper_than_the_serial_one_and_threads_are_bounded() {
    thread_local!(static NESTING: Cell<usize> = const { Cell::new(0) });
    fn tree(levels: usize, deepest: &AtomicUsize, threads: &Mutex<HashSet<ThreadId>>) {
        NESTING.set(NESTING.get() + 1);
        deepest.fetch_max(NESTING.get(), SeqCst);
        threads.lock().unwrap().insert(thread::current().id());
        let child = || tree(levels - 1, deepest, threads);
        if levels > 1 {
            _ = join(child, child)
        } else {
            nap()
        }
        NESTING.set(NESTING.get() - 1);
    }
    let (deepest, threads) = (AtomicUsize::new(0), Mutex::default());
    on(8, || for_each(0..16, |_| tree(7, &deepest, &threads)));
    assert_eq!(deepest.into_inner(), 7);
    assert!((2..=16).contains(&threads.into_inner().unwrap().len()));
}

#[test]
fn the_scheduler_adds_a_bounded_number_of_bytes_to_each_level() {
    const LEVELS: usize = 40;
    /// Frames are several times as large in a debug build as in a release build.
    const ALLOWANCE: usize = 4096;
    thread_local!(static TOP: Cell<Option<usize>> = const { Cell::new(None) });
    /// The most stack that any thread has used since its outermost level.
    fn bytes(levels: usize, step: fn(&(dyn Fn() -> usize + Sync)) -> usize) -> usize {
        let locals = std::hint::black_box([0_u8; 1024]);
        let (here, outer) = (locals.as_ptr().addr(), TOP.get());
        let top = outer.unwrap_or(here);
        TOP.set(Some(top));
        let below = (levels > 0).then(|| step(&|| bytes(levels - 1, step)));
        TOP.set(outer);
        top.abs_diff(here).max(below.unwrap_or(0))
    }
    let serial = bytes(LEVELS, |next| next());
    let kept = on(1, || bytes(LEVELS, |next| join(next, || ()).0));
    let robbed = on(2, || bytes(LEVELS, |next| stolen(|| (), next).1));
    assert!(serial >= LEVELS * 1024);
    for used in [kept, robbed] {
        assert!(
            used <= serial + LEVELS * ALLOWANCE,
            "{used} against {serial}"
        );
    }
}
