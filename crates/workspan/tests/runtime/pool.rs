use std::sync::Arc;
use std::thread;
use std::time::Duration;

use workspan::{Caller, Pool, PoolError, Waiter, for_each, thread_index, workers};

use crate::support::{Count, every_policy, stolen};

#[test]
fn the_caller_works_or_blocks_as_the_policy_says() {
    let here = || (thread::current().id(), thread_index());
    assert_eq!(Pool::new(2).unwrap().install(here), (here().0, None));
    let rayon_like = Pool::builder()
        .workers(3)
        .caller(Caller::Blocks)
        .waiter(Waiter::Anything);
    let (all, mut places) = (Count::default(), [here(); 3]);
    let meet = || for_each(&mut places, |place| *place = (all.meet(3), here()).1);
    rayon_like.build().unwrap().install(meet);
    places.sort_by_key(|place| place.1);
    assert_eq!(places.map(|place| place.1), [0, 1, 2].map(Some));
}

#[test]
fn any_number_of_callers_work_at_once() {
    let (pool, all) = (Pool::new(2).unwrap(), Count::default());
    let call = || pool.install(|| workspan::join(|| all.meet(12), || ()));
    thread::scope(|threads| (0..12).for_each(|_| _ = threads.spawn(call)));
}

#[test]
fn pools_may_call_each_other_back() {
    for (outer, inner) in (0..16).map(|pair| (pair / 4, pair % 4)) {
        let (outer, inner) = (
            every_policy(1).nth(outer).unwrap(),
            every_policy(2).nth(inner).unwrap(),
        );
        let back = || (workers(), outer.install(workers));
        assert_eq!(
            outer.install(|| inner.install(|| stolen(back, back))),
            ((2, 1), (2, 1))
        );
    }
}

#[test]
fn threads_have_the_names_and_stacks_asked_for() {
    let builder = Pool::builder().workers(2).stack_size(128 << 20);
    let pool = builder
        .thread_name(|index| format!("solver-{index}"))
        .build()
        .unwrap();
    let large_frame = || {
        std::hint::black_box(&[std::hint::black_box(1_u8); 20 << 20]);
        thread::current().name().map(String::from)
    };
    assert_eq!(
        pool.install(|| stolen(|| (), large_frame)).1.unwrap(),
        "solver-0"
    );
}

#[test]
fn dropping_a_pool_ends_its_threads() {
    thread_local!(static HELD: std::cell::OnceCell<Arc<()>> = const { std::cell::OnceCell::new() });
    let (pool, all, held) = (Pool::new(4).unwrap(), Count::default(), Arc::new(()));
    let hold = |_| {
        (
            all.meet(4),
            thread_index().map(|_| HELD.with(|cell| cell.set(held.clone()))),
        )
            .0
    };
    pool.install(|| for_each(0..4, hold));
    assert!(Arc::strong_count(&held) >= 4);
    drop(pool);
    assert_eq!(Arc::strong_count(&held), 1);
}

#[test]
fn steals_and_idle_time_are_counted() {
    let pool = Pool::new(2).unwrap();
    pool.install(|| (0..3).for_each(|_| _ = stolen(|| (), || ())));
    assert_eq!(pool.stats().steals, 3);
    let is_idle = |_| {
        (thread::sleep(Duration::from_millis(10)), pool.stats().idle).1 > Duration::from_millis(30)
    };
    assert!((0..1000).any(is_idle));
    let alone = Pool::new(1).unwrap();
    alone.install(|| thread::sleep(Duration::from_millis(5)));
    assert_eq!(alone.stats().idle, Duration::ZERO);
}

#[test]
fn bad_settings_are_errors() {
    assert!(matches!(
        Pool::new(usize::MAX),
        Err(PoolError::Workers { .. })
    ));
    let builder = || Pool::builder().workers(2);
    assert!(matches!(
        builder().thread_name(|_| "a\0".into()).build(),
        Err(PoolError::ThreadName(_))
    ));
    assert!(matches!(
        builder().stack_size(usize::MAX / 4).build(),
        Err(PoolError::Thread(_))
    ));
}
