//! loom's models of the protocols. `.ci/checks/loom` runs them, and with `--mutants` shows that they
//! fail when an ordering is weakened.

use std::ptr::{self, NonNull};
use std::sync::Arc;

use super::barrier::system::READY;
use super::deque::{Deque, Effort, Owner};
use super::frame::Frame;
use super::latch::{Latch, Parker};
use super::private::Private;
use super::sync::atomic::AtomicBool;
use super::sync::atomic::Ordering::{Acquire, Release};
use super::sync::{UnsafeCell, thread};
use super::{Scheduler, Settings};
use crate::host::{self, Host, Reach, Seat};
use crate::{Caller, Waiter};

/// Explores `scene`, with and without the asymmetric barrier.
fn model(preemptions: usize, scene: fn()) {
    for barrier in [false, true] {
        READY.set(barrier);
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound = Some(preemptions);
        builder.max_branches = 10_000;
        builder.check(scene);
    }
}

/// A counter on which loom reports any two accesses that are not ordered.
struct Plain(UnsafeCell<u32>);

// SAFETY: loom panics rather than allow a race.
unsafe impl Sync for Plain {}

impl Plain {
    fn new() -> Self {
        Self(UnsafeCell::new(0))
    }

    fn add(&self, amount: u32) -> u32 {
        self.0.with_mut(|count| {
            // SAFETY: as above.
            let count = unsafe { &mut *count };
            *count += amount;
            *count
        })
    }
}

/// A deque's entry. It points to its counter, which `race` keeps until its threads have ended.
struct Entry(NonNull<Plain>);

/// Adds to the entry's counter.
fn touch(entry: NonNull<Entry>, amount: u32) {
    // SAFETY: entries are leaked.
    let Entry(counter) = unsafe { entry.as_ref() };
    // SAFETY: as `Entry` says.
    unsafe { counter.as_ref() }.add(amount);
}

fn take(entry: NonNull<Entry>) {
    touch(entry, 1);
}

/// What a scene's owner works with.
#[derive(Clone, Copy)]
struct Side<'a> {
    owner: Owner<'a, Entry>,
    private: &'a Private<Entry>,
}

/// Takes entries back as nested joins do. They are leaked, as no latch waits for their thieves.
fn nest(side: Side<'_>, counters: &[Plain]) {
    let [counter, inner @ ..] = counters else {
        return;
    };
    counter.add(0);
    let linked = side.private.link(Entry(counter.into()));
    let linked = NonNull::from(Box::leak(Box::new(linked)));
    // SAFETY: it has just been linked, and never moves.
    if !unsafe { side.private.push(linked) } {
        _ = side.owner.offer();
    }
    nest(side, inner);
    // SAFETY: the inner ones have been popped.
    if unsafe { side.private.pop(linked) } {
        return take(linked.cast());
    }
    // SAFETY: that pop has failed.
    unsafe { side.private.restore(linked) };
    if let Some(popped) = side.owner.pop() {
        assert_eq!(popped, linked.cast());
        take(popped);
    }
}

fn spawn_and_drain(side: Side<'_>, counters: &[Plain]) {
    for counter in counters {
        counter.add(0);
        _ = (side.owner).push(Box::leak(Box::new(Entry(counter.into()))).into());
    }
    std::iter::from_fn(|| side.owner.pop()).for_each(take);
}

fn steal(deque: &Deque<Entry>, most: u64) {
    if let Some(mut claim) = deque.claim(Effort::Starved) {
        let count = if most > 1 { claim.reach(most) } else { 1 };
        let entries: Vec<_> = (0..count).map(|older| claim.get(older)).collect();
        claim.keep(count);
        entries.into_iter().for_each(take);
    }
}

/// Every entry must be taken exactly once.
fn race(count: usize, scene: fn(Side<'_>, &[Plain]), thieves: &[fn(&Deque<Entry>)]) {
    let entries: Vec<Plain> = (0..count).map(|_| Plain::new()).collect();
    let deque = Arc::new(Deque::new());
    let start = |&thief: &fn(&Deque<Entry>)| {
        let deque = Arc::clone(&deque);
        thread::spawn(move || thief(&deque))
    };
    let threads: Vec<_> = thieves.iter().map(start).collect();
    let private = &Private::new();
    // SAFETY: only this thread owns it.
    let owner = unsafe { deque.owner(private) };
    scene(Side { owner, private }, &entries);
    threads.into_iter().for_each(|it| it.join().unwrap());
    assert!(entries.iter().all(|entry| entry.add(0) == 1));
}

#[test]
fn deque_with_two_thieves() {
    model(2, || race(2, nest, &[|it| steal(it, 1), |it| steal(it, 1)]));
}

#[test]
fn deque_with_private_entries_forced_out() {
    model(2, || {
        race(3, nest, &[|it| (0..2).for_each(|_| steal(it, 1))])
    });
}

#[test]
fn deque_grown_by_the_thief_that_forces_entries_out() {
    model(2, || {
        race(6, nest, &[|it| (0..2).for_each(|_| steal(it, 1))])
    });
}

#[test]
fn deque_growing_under_a_batch_steal() {
    model(2, || race(5, spawn_and_drain, &[|it| steal(it, 2)]));
}

#[test]
fn deque_entry_inspected_and_given_back() {
    let inspect = |deque: &Deque<Entry>| {
        if let Some(claim) = deque.claim(Effort::Thorough) {
            touch(claim.get(0), 0);
        }
    };
    READY.set(false);
    loom::model(move || race(1, nest, &[inspect]));
}

#[test]
fn latch_wakes_its_owner_and_shows_it_the_results() {
    struct Shared(Latch, [Plain; 2]);
    // SAFETY: the latch's pointer is to a parker that outlives the threads.
    unsafe impl Send for Shared {}
    // SAFETY: likewise.
    unsafe impl Sync for Shared {}
    model(2, || {
        let parker = Arc::<Parker>::default();
        // SAFETY: as above.
        let latch = unsafe { Latch::new(Some(&parker)) };
        let shared = Arc::new(Shared(latch, [Plain::new(), Plain::new()]));
        let thieves = [0, 1].map(|job| {
            let shared = Arc::clone(&shared);
            shared.0.add_job();
            thread::spawn(move || {
                shared.1[job].add(1);
                // SAFETY: the job was counted.
                unsafe { Latch::release(&shared.0) };
            })
        });
        while !shared.0.is_open() {
            shared.0.while_shut(|| parker.park());
        }
        assert!(shared.1.iter().all(|result| result.add(0) == 1));
        thieves.into_iter().for_each(|it| it.join().unwrap());
    });
}

fn in_pool(workers: usize, threads: usize, caller: Caller, action: impl FnOnce() + Send) {
    let scheduler = Scheduler::new(Settings {
        workers,
        caller,
        waiter: Waiter::Descendants,
        stack_size: 1 << 18,
        thread_names: vec![String::new(); threads],
        recorded: false,
    });
    scheduler.fill_seats().unwrap();
    scheduler.install(action);
    scheduler.close();
}

/// A join whose first half blocks until the second has begun: a lost wake-up is a deadlock.
fn stolen(a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
    let begun = Parker::default();
    crate::join(|| (begun.park(), a()), || (begun.unpark(), b()));
}

#[test]
fn sleep_misses_no_push() {
    model(2, || in_pool(2, 1, Caller::Works, || stolen(|| (), || ())));
}

#[test]
fn sleep_misses_no_descendant_of_a_waiter() {
    model(1, || {
        in_pool(2, 1, Caller::Works, || {
            stolen(|| (), || stolen(|| (), || ()))
        })
    });
}

#[test]
fn sleep_misses_no_injected_job() {
    model(2, || {
        let result = Plain::new();
        in_pool(1, 1, Caller::Blocks, || _ = result.add(1));
        assert_eq!(result.add(0), 1);
    });
}

#[test]
fn scope_waits_for_a_task_spawned_inside_a_join() {
    model(1, || {
        let runs = [Plain::new(), Plain::new()];
        in_pool(2, 1, Caller::Works, || {
            crate::scope(|s| {
                let spawn = |task: usize| {
                    s.spawn({
                        let run = &runs[task];
                        move |_| _ = run.add(1)
                    })
                };
                crate::join(|| spawn(0), || spawn(1));
            });
            assert!(runs.iter().all(|runs| runs.add(0) == 1));
        });
    });
}

#[test]
fn abort_reaches_nested_scopes_and_publishes_what_came_before() {
    struct Shared {
        scope: Frame,
        answer: Plain,
        told: AtomicBool,
    }
    // SAFETY: the frame points to nothing.
    unsafe impl Send for Shared {}
    // SAFETY: likewise.
    unsafe impl Sync for Shared {}
    loom::model(|| {
        let shared = Arc::new(Shared {
            // SAFETY: it has no parent.
            scope: unsafe { Frame::new(ptr::null(), ptr::null()) }.of_scope(),
            answer: Plain::new(),
            told: AtomicBool::new(false),
        });
        let other = Arc::clone(&shared);
        let poller = thread::spawn(move || {
            // SAFETY: `other` outlives it.
            let nested = unsafe { Frame::new(&other.scope, ptr::null()) }.of_scope();
            let (told, seen) = (other.told.load(Acquire), nested.is_aborted());
            assert!(seen || !told);
            assert!(!seen || other.answer.add(0) == 42);
        });
        shared.answer.add(42);
        shared.scope.abort();
        shared.told.store(true, Release);
        poller.join().unwrap();
    });
}

fn start(seat: Seat) -> thread::JoinHandle<()> {
    let builder = thread::Builder::new().stack_size(1 << 18);
    builder.spawn(|| seat.work(|| (), || ())).unwrap()
}

/// Runs `scene` on one of a hosted pool's two threads.
fn hosted(scene: impl FnOnce(&Host)) {
    let (host, mut seats) = Host::new(2);
    let other = start(seats.remove(1));
    seats.remove(0).work(move || scene(&host), || ());
    other.join().unwrap();
}

/// A job, and a wait that ends once the job has run.
fn signal() -> (impl FnOnce() + Send, impl FnOnce() + Send) {
    let parker = Arc::<Parker>::default();
    let other = Arc::clone(&parker);
    (move || other.unpark(), move || parker.park())
}

#[test]
fn hosted_sleep_misses_no_detached_job_and_no_mail() {
    model(2, || hosted(|host| wait_for(|job| host.spawn(job))));
    model(2, || hosted(|host| wait_for(|job| host.spawn_on(1, job))));
}

fn wait_for(queue: impl FnOnce(Box<dyn FnOnce() + Send>)) {
    let (job, wait) = signal();
    queue(Box::new(job));
    wait();
}

#[test]
fn hosted_mail_hides_no_other_job() {
    fn mail_to<const INDEX: usize>() {
        let (host, seats) = Host::new(2);
        let threads: Vec<_> = seats.into_iter().map(start).collect();
        // Each thread runs on until it falls asleep.
        (0..2).for_each(|index| wait_for(|job| host.spawn_on(index, job)));
        let (job, wait) = signal();
        wait_for(|answer| {
            host.spawn_on(INDEX, || (wait(), answer()).0);
            host.spawn(job);
        });
        drop(host);
        threads.into_iter().for_each(|it| it.join().unwrap());
    }
    // One of the two is the sleeper that is woken for the other job.
    model(0, mail_to::<0>);
    model(0, mail_to::<1>);
}

#[test]
fn hosted_yield_takes_a_fork_at_most_once() {
    model(1, || {
        hosted(|_| {
            let runs = Plain::new();
            crate::join(|| host::run_one(Reach::Own), || runs.add(1));
            assert_eq!(runs.add(0), 1);
        })
    });
}
