//! What programs rely on. rayon's own suites are in `benches/rayon`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::thread;

use workspan_rayon::{self as rayon, ThreadPool, ThreadPoolBuilder, Yield};

fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
}

#[test]
fn jobs_run_only_on_the_pools_threads() {
    let indices = || rayon::join(rayon::current_thread_index, rayon::current_thread_index);
    let is_pools = |index: Option<usize>| index.is_some_and(|it| it < rayon::current_num_threads());
    assert_eq!(rayon::current_thread_index(), None);
    // A worker of workspan's own pool is an outside thread too.
    for (a, b) in [indices(), workspan::join(indices, || ()).0] {
        assert!(is_pools(a) && is_pools(b));
    }
}

#[test]
fn workspans_calls_stay_in_the_rayon_pool_around_them() {
    assert_eq!(
        pool(3).install(|| workspan::join(workspan::workers, || ()).0),
        3
    );
}

#[test]
fn only_a_stolen_half_has_migrated() {
    let both = Barrier::new(2);
    let meet = |context: rayon::FnContext| (both.wait(), context.migrated()).1;
    assert_eq!(
        pool(2).install(|| rayon::join_context(meet, meet)),
        (false, true)
    );
    let migrated = || rayon::join_context(|a| a.migrated(), |b| b.migrated());
    assert_eq!(pool(1).install(migrated), (false, false));
    assert_eq!(migrated(), (true, true));
}

#[test]
fn one_thread_starts_tasks_newest_first_unless_they_are_fifo() {
    let (pool, (sender, receiver)) = (pool(1), mpsc::channel());
    let send = |number: u32| {
        let sender = sender.clone();
        move || sender.send(number).unwrap()
    };
    pool.scope(|s| [1, 0].map(send).map(|task| s.spawn(move |_| task())));
    pool.scope_fifo(|s| [2, 3].map(send).map(|task| s.spawn_fifo(move |_| task())));
    pool.install(|| [5, 4].map(send).map(rayon::spawn));
    pool.install(|| [6, 7].map(send).map(rayon::spawn_fifo));
    assert!(receiver.iter().take(8).eq(0..8));
}

#[test]
fn an_inner_scope_runs_the_outer_tasks_that_lie_among_its_own() {
    let order = Mutex::new(Vec::new());
    let note = |number| order.lock().unwrap().push(number);
    pool(1).scope(|outer| {
        rayon::scope(|inner| {
            inner.spawn(|_| note(2));
            outer.spawn(|_| note(1));
        });
    });
    assert_eq!(*order.lock().unwrap(), [1, 2]);
}

#[test]
fn no_sync_waits_for_a_detached_task() {
    let (pool, (sender, receiver)) = (pool(1), mpsc::channel());
    let detach = || rayon::spawn(move || receiver.recv().unwrap());
    pool.scope(|_| rayon::join(detach, || ()));
    sender.send(()).unwrap();
}

#[test]
fn a_dropped_pool_finishes_its_tasks_and_then_its_threads_exit() {
    let (sender, events) = mpsc::channel();
    let (exits, gate) = (sender.clone(), Arc::new(Barrier::new(2)));
    let builder = ThreadPoolBuilder::new().exit_handler(move |_| exits.send("exit").unwrap());
    let (pool, other) = (builder.num_threads(2).build().unwrap(), Arc::clone(&gate));
    pool.spawn(move || {
        other.wait();
        rayon::spawn(move || sender.send("task").unwrap());
    });
    drop(pool);
    gate.wait();
    assert!(events.iter().eq(["task", "exit", "exit"]));
}

#[test]
fn a_detached_panic_goes_to_the_handler() {
    let (sender, payloads) = mpsc::channel();
    let builder = ThreadPoolBuilder::new().panic_handler(move |it| sender.send(it).unwrap());
    builder
        .build()
        .unwrap()
        .spawn(|| std::panic::resume_unwind(Box::new(7)));
    assert_eq!(payloads.recv().unwrap().downcast_ref(), Some(&7));
}

#[test]
fn a_broadcast_reaches_every_thread_at_once() {
    let (pool, all) = (pool(5), Barrier::new(5));
    let indices = pool.install(|| rayon::broadcast(|context| (all.wait(), context.index()).1));
    assert_eq!(indices, [0, 1, 2, 3, 4]);
}

#[test]
fn the_body_of_an_in_place_scope_can_wait_for_its_task() {
    let ((sender, receiver), here) = (mpsc::channel(), thread::current().id());
    pool(1).in_place_scope(|s| {
        s.spawn(move |_| sender.send(thread::current().id()).unwrap());
        assert_eq!(thread::current().id(), here);
        assert_ne!(receiver.recv().unwrap(), here);
    });
}

#[test]
fn a_yield_runs_the_other_half_of_a_join_at_any_depth() {
    fn nest(depth: u32, runs: &AtomicUsize) {
        if depth == 0 {
            while rayon::yield_local() == Some(Yield::Executed) {}
            assert_eq!(runs.load(SeqCst), 20);
        } else {
            rayon::join(|| nest(depth - 1, runs), || runs.fetch_add(1, SeqCst));
        }
    }
    let runs = AtomicUsize::new(0);
    pool(1).install(|| nest(20, &runs));
    assert_eq!(runs.into_inner(), 20);
    assert_eq!(rayon::yield_now(), None);
}

#[test]
fn a_yield_to_an_outer_task_does_not_end_an_inner_scope_early() {
    let order = Mutex::new(Vec::new());
    let note = |what| order.lock().unwrap().push(what);
    pool(1).scope(|outer| {
        outer.spawn(|_| note("outer"));
        rayon::scope(|inner| {
            rayon::yield_now();
            inner.spawn(|_| note("inner"));
        });
        note("after");
    });
    assert_eq!(*order.lock().unwrap(), ["outer", "inner", "after"]);
}

#[test]
fn an_abort_of_workspans_cancels_no_task_of_rayons() {
    let ran = AtomicBool::new(false);
    workspan::scope(|outer| {
        outer.abort();
        rayon::scope(|s| s.spawn(|_| ran.store(true, SeqCst)));
    });
    assert!(ran.into_inner());
}

#[test]
fn a_thread_joins_one_pool_at_most() {
    let build = || {
        ThreadPoolBuilder::new()
            .num_threads(1)
            .use_current_thread()
            .build()
    };
    let scene = move || {
        let pool = build().unwrap();
        assert_eq!(pool.join(rayon::current_thread_index, || 2), (Some(0), 2));
        assert!(build().is_err());
    };
    thread::spawn(scene).join().unwrap();
}
