use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use workspan::{Inlet, Mode, Pool, Scope, Serial, is_aborted, join, scope};

use crate::support::{Count, Tally, every_policy, fail, on, panic_of, stolen};

#[test]
fn each_of_many_spawns_runs_once_while_the_deque_grows() {
    for pool in [1, 3].into_iter().flat_map(every_policy) {
        let mut runs = vec![0; 30_000];
        pool.install(|| scope(|s| runs.iter_mut().for_each(|runs| s.spawn(|_| *runs += 1))));
        assert!(runs.iter().all(|&runs| runs == 1));
    }
}

#[test]
fn a_chain_of_spawns_needs_no_stack() {
    fn chain<'a>(s: &Scope<'a>, links: &'a AtomicUsize) {
        if links.fetch_sub(1, SeqCst) > 1 {
            s.spawn(|s| chain(s, links));
        }
    }
    let links = AtomicUsize::new(200_000);
    on(2, || scope(|s| chain(s, &links)));
    assert_eq!(links.into_inner(), 0);
}

#[test]
fn as_many_tasks_as_workers_run_at_once() {
    for pool in every_policy(16) {
        let all = Count::default();
        pool.install(|| scope(|s| (0..16).for_each(|_| s.spawn(|_| all.meet(16)))));
    }
}

#[test]
fn a_spawn_inside_a_join_is_not_lost() {
    let runs = AtomicUsize::new(0);
    let body = |is_stolen| {
        scope(|s| {
            let spawn = || (0..3).for_each(|_| s.spawn(|_| _ = runs.fetch_add(1, SeqCst)));
            let nested = || _ = crate::join::under(5, &|| join(spawn, spawn));
            if is_stolen {
                stolen(nested, nested)
            } else {
                join(nested, nested)
            }
        })
    };
    on(1, || body(false));
    on(2, || body(true));
    assert_eq!(runs.into_inner(), 24);
}

#[test]
fn other_threads_and_pools_may_spawn() {
    let other = Pool::new(2).unwrap();
    for pool in [1, 2].into_iter().flat_map(every_policy) {
        let runs = AtomicUsize::new(0);
        pool.install(|| {
            scope(|s| {
                let spawn = || s.spawn(|s| s.spawn(|_| _ = runs.fetch_add(1, SeqCst)));
                thread::scope(|threads| _ = threads.spawn(spawn));
                other.install(spawn);
                other.install(|| pool.install(spawn));
            });
        });
        assert_eq!(runs.into_inner(), 3);
    }
}

#[test]
fn large_and_overaligned_closures_are_kept_intact() {
    #[repr(align(256))]
    struct Aligned(u8);
    let (large, aligned) = ([7_u8; 20_000], Aligned(9));
    scope(|s| {
        s.spawn(move |_| assert_eq!(large, [7; 20_000]));
        s.spawn(move |_| {
            let aligned = &aligned;
            assert_eq!(
                (aligned.0, std::ptr::from_ref(aligned).addr() % 256),
                (9, 0)
            );
        });
    });
}

#[test]
fn sync_waits_for_a_stolen_task_and_its_spawns() {
    let (begun, runs) = (Count::default(), AtomicUsize::new(0));
    on(2, || {
        scope(|s| {
            for round in 1..=20 {
                s.spawn(|s| {
                    (
                        begun.raise(),
                        thread::yield_now(),
                        s.spawn(|_| _ = runs.fetch_add(1, SeqCst)),
                    )
                        .2
                });
                begun.wait_for(round);
                s.sync();
                assert_eq!(runs.load(SeqCst), round);
            }
        });
    });
}

#[test]
fn a_misplaced_sync_panics_and_loses_nothing() {
    on(1, || {
        assert!(panic_of(|| scope(|s| s.spawn(|s| s.sync()))).contains("own body"));
        assert!(panic_of(|| scope(|s| scope(|_| s.sync()))).contains("own body"));
        let (mut task, mut half) = (0, 0);
        let message = panic_of(|| {
            scope(|s| {
                s.spawn(|_| task += 1);
                join(|| s.sync(), || half += 1)
            })
        });
        assert!(message.contains("inside a `join`"));
        assert_eq!((task, half), (1, 1));
    });
}

#[test]
fn siblings_finish_before_a_panic_unwinds() {
    for pool in [1, 3].into_iter().flat_map(every_policy) {
        for culprit in [0, 50, 100] {
            let (tally, mut runs) = (Tally::default(), [0; 100]);
            let body = || {
                scope(|s| {
                    for (task, runs) in runs.iter_mut().enumerate() {
                        let token = tally.token();
                        s.spawn(move |_| {
                            drop((
                                token,
                                *runs += 1,
                                (task == culprit).then(|| fail("planned")),
                            ))
                        });
                    }
                    (tally.token(), (culprit == 100).then(|| fail("planned")))
                })
            };
            assert_eq!(panic_of(|| pool.install(body)), "planned");
            assert_eq!(runs, [1; 100]);
            tally.assert_balanced();
        }
    }
}

#[test]
fn abort_drops_the_tasks_that_have_not_started() {
    let (tally, runs) = (Tally::default(), &AtomicUsize::new(0));
    on(1, || {
        scope(|s| {
            for token in (0..100).map(|_| tally.token()) {
                s.spawn(move |s| drop((token, runs.fetch_add(1, SeqCst), s.abort())));
            }
        });
    });
    assert_eq!(runs.load(SeqCst), 1);
    tally.assert_balanced();
}

#[test]
fn abort_reaches_running_and_nested_work_but_not_the_scopes_outside() {
    let (polling, mut unaffected) = (Count::default(), false);
    let nested = || {
        scope(|inner| {
            polling.raise();
            while !is_aborted() {
                thread::yield_now();
            }
            inner.spawn(|_| fail("a cancelled task ran"));
        });
    };
    on(3, || {
        scope(|outer| {
            scope(|s| {
                s.spawn(|_| _ = stolen(|| (), nested));
                polling.wait_for(1);
                s.abort();
            });
            outer.spawn(|_| scope(|s| s.spawn(|_| unaffected = true)));
        });
    });
    assert!(unaffected);
}

#[test]
fn an_inlet_folds_each_result_as_it_returns() {
    let (total, folded) = (Inlet::new(0), Count::default());
    on(3, || {
        scope(|s| {
            for n in 1..=100 {
                s.spawn_into(
                    &total,
                    move |_| n,
                    |total, n, _| (*total += n, folded.raise()).1,
                );
            }
            // Before any sync.
            folded.wait_for(100);
            assert_eq!(total.get(), 5050);
        });
    });
}

#[test]
fn an_inlet_folds_nothing_after_an_abort() {
    let (folds, all) = (Inlet::new(0), Count::default());
    on(4, || {
        scope(|s| {
            for _ in 0..4 {
                s.spawn_into(
                    &folds,
                    |_| all.meet(4),
                    |folds, (), s| (*folds += 1, s.abort()).1,
                );
            }
        });
    });
    assert_eq!(folds.into_inner(), 1);
}

#[test]
fn a_fold_that_would_wait_for_itself_panics() {
    let total = &Inlet::new(0);
    let reads = || scope(|s| s.spawn_into(total, |_| (), |_, (), _| _ = total.get()));
    assert!(panic_of(reads).contains("own folds"));
    let spawns = || {
        Serial::scope(|s| {
            s.spawn_into(
                total,
                |_| (),
                |_, (), s| s.spawn_into(total, |_| (), |total, (), _| *total += 1),
            );
        });
    };
    assert!(panic_of(spawns).contains("own folds"));
    assert_eq!(total.get(), 0);
}
