use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use workspan::{Pool, join};

use crate::support::{Count, Tally, every_policy, fail, on, panic_of, stolen};

fn fib(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = join(|| fib(n - 1), || fib(n - 2));
    a + b
}

/// Calls `bottom` under `depth` pending joins.
pub fn under<R: Send>(depth: u32, bottom: &(impl Fn() -> R + Sync)) -> R {
    match depth {
        0 => bottom(),
        _ => join(|| under(depth - 1, bottom), || ()).0,
    }
}

#[test]
fn gives_the_serial_result_under_every_policy() {
    for pool in [1, 2, 5].into_iter().flat_map(every_policy) {
        assert_eq!(pool.install(|| fib(20)), 6765);
    }
    assert_eq!(fib(20), 6765);
}

#[test]
fn two_long_leaves_run_at_once_at_any_depth() {
    for pool in every_policy(2) {
        for depth in [0, 1, 2, 3, 20, 300] {
            // Idle workers are asleep by now.
            thread::sleep(Duration::from_millis(2));
            assert_eq!(
                pool.install(|| under(depth, &|| stolen(|| 1, || 2))),
                (1, 2)
            );
        }
    }
}

#[test]
fn a_thief_takes_each_fork_of_a_blocked_owner_once_and_oldest_first() {
    const DEPTH: usize = 1_000;
    fn descend(depth: usize, taken: &Count, order: &Mutex<Vec<usize>>) {
        if depth == DEPTH {
            return taken.wait_for(DEPTH);
        }
        let fork = || (order.lock().unwrap().push(depth), taken.raise());
        join(|| descend(depth + 1, taken, order), fork);
    }
    for pool in every_policy(2) {
        let (taken, order) = Default::default();
        pool.install(|| descend(0, &taken, &order));
        assert_eq!(order.into_inner().unwrap(), Vec::from_iter(0..DEPTH));
    }
}

#[test]
fn no_depth_overflows_the_deque() {
    let pool = Pool::builder().workers(2).caller(workspan::Caller::Blocks);
    let pool = pool.stack_size(1 << 30).build().unwrap();
    assert_eq!(pool.install(|| under(50_000, &|| fib(10))), 55);
}

#[test]
fn the_first_panic_wins_whether_or_not_there_is_a_steal() {
    let maybe = |message: Option<&'static str>| move || message.map(fail);
    for (a, b, expected) in [
        (Some("a"), None, "a"),
        (None, Some("b"), "b"),
        (Some("a"), Some("b"), "a"),
    ] {
        assert_eq!(on(1, || panic_of(|| join(maybe(a), maybe(b)))), expected);
        let pool = Pool::new(2).unwrap();
        assert_eq!(
            panic_of(|| pool.install(|| stolen(maybe(a), maybe(b)))),
            expected
        );
        assert_eq!(pool.install(|| stolen(|| 1, || 2)), (1, 2));
    }
}

#[test]
fn the_second_half_runs_normally_after_a_panic_in_the_first() {
    let mut was_panicking = None;
    on(1, || {
        panic_of(|| join(|| fail("a"), || was_panicking = Some(thread::panicking())))
    });
    assert_eq!(was_panicking, Some(false));
}

#[test]
fn a_panic_does_not_unwind_past_a_stolen_sibling() {
    let (unwinding, finished) = (Count::default(), AtomicBool::new(false));
    let slow = || {
        unwinding.wait_for(1);
        thread::sleep(Duration::from_millis(20));
        finished.store(true, SeqCst);
    };
    on(2, || {
        panic_of(|| stolen(|| (unwinding.raise(), fail("a")), slow));
        assert!(finished.load(SeqCst));
    });
}

#[test]
fn closures_and_results_are_dropped_once() {
    for case in 0..8 {
        let (tally, is_stolen) = (&Tally::default(), case & 4 != 0);
        let half = |fails: bool| {
            let captured = tally.token();
            move || (captured, tally.token(), fails.then(|| fail("planned")))
        };
        let (a, b) = (half(case & 1 != 0), half(case & 2 != 0));
        let both = || {
            if is_stolen {
                drop(stolen(a, b))
            } else {
                drop(join(a, b))
            }
        };
        let both = || on(1 + usize::from(is_stolen), both);
        if case & 3 == 0 {
            both()
        } else {
            drop(panic_of(both))
        }
        tally.assert_balanced();
    }
}

/// A thief that touched a latch after opening it would change this pattern, or trip the sanitizer.
#[test]
fn a_latch_is_left_alone_once_its_owner_returns() {
    #[inline(never)]
    fn reuse_the_stack() {
        let pattern = std::hint::black_box([0xA5_u8; 4096]);
        thread::yield_now();
        assert_eq!(*std::hint::black_box(&pattern), [0xA5; 4096]);
    }
    on(2, || {
        (0..200).for_each(|_| (stolen(|| (), || ()), reuse_the_stack()).1)
    });
}
