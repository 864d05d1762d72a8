//! Safe programs at the edges, where a sync could end too soon or too late.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Sender, channel};
use std::thread;

use workspan::{Mode, Serial, is_aborted, join, scope, with_reducer};

use crate::support::{Count, fail, on, panic_of, stolen};

fn in_reducer(body: impl FnOnce()) {
    with_reducer(|| (), |(), ()| (), |_| body());
}

#[test]
fn a_waiter_steals_while_its_thread_locals_are_destroyed() {
    struct Late(Sender<bool>);
    impl Drop for Late {
        fn drop(&mut self) {
            // With one seat each, only the waiter can take the innermost half.
            let pool = workspan::Pool::builder().workers(2);
            let pool = pool.waiter(workspan::Waiter::Anything).build().unwrap();
            let steal_back = || in_reducer(|| _ = stolen(|| (), || ()));
            pool.install(|| stolen(|| (), steal_back));
            self.0.send(true).unwrap();
        }
    }
    thread_local!(static LATE: std::cell::OnceCell<Late> = const { std::cell::OnceCell::new() });
    let (sender, receiver) = channel();
    // Thread-locals are destroyed in the reverse order of their first use.
    thread::spawn(|| {
        (
            LATE.with(|late| _ = late.set(Late(sender))),
            in_reducer(|| ()),
        )
    });
    assert!(receiver.recv().unwrap());
}

/// If it did, it would leave tasks of the scopes outside on a deque that they do not wait for.
#[test]
fn a_thread_that_is_lent_an_elided_scope_does_not_enter_it() {
    let entered = AtomicBool::new(true);
    Serial::scope(|s| {
        let task = |s: &workspan::Scope<'_>| (s.abort(), entered.store(is_aborted(), SeqCst)).1;
        thread::scope(|threads| _ = threads.spawn(move || s.spawn(task)));
    });
    assert!(!entered.into_inner());
}

#[test]
fn later_payloads_may_panic_when_they_are_dropped() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            fail("a payload");
        }
    }
    let body = |s: &workspan::Scope<'_>| {
        (0..2).for_each(|_| s.spawn(|_| resume_unwind(Box::new(Bomb))));
        fail("first");
    };
    assert_eq!(panic_of(|| on(1, || scope(body))), "first");
}

#[test]
fn an_inner_sync_does_not_wait_for_an_outer_scopes_task() {
    // A waiter that runs anything may take that very task, so only the default is held to this.
    for caller in [workspan::Caller::Works, workspan::Caller::Blocks] {
        let pool = workspan::Pool::builder()
            .workers(4)
            .caller(caller)
            .build()
            .unwrap();
        let after = Count::default();
        pool.install(|| {
            scope(|s| {
                let spawn = || s.spawn(|_| after.wait_for(1));
                join(spawn, || ());
                scope(|_| spawn());
                after.raise();
            });
        });
    }
    let after = Count::default();
    on(4, || {
        scope(|s| {
            (
                stolen(|| (), || s.spawn(|_| after.wait_for(1))),
                after.raise(),
            )
        })
    });
}
