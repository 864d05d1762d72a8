//! The probes, the recorder and the folding together, on a fake clock that ticks in milliseconds.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::panic::{Location, catch_unwind};

use workspan_dag::folded::{Recording, SiteKind, Stretch};

use crate::budget::BUDGET;
use crate::clock::Clock;
use crate::probe::with_recorder;
use crate::recorder::{Calibration, Recorder};
use crate::repeats::{LongStrands, Run, repeat};
use crate::{Scope, Ticket, region};

thread_local! {
    /// The time and how much of it was preemption, in nanoseconds.
    static FAKE: Cell<Option<(i64, i64)>> = const { Cell::new(None) };
}

pub fn fake_time() -> Option<i64> {
    FAKE.get().map(|(now, _)| now)
}

pub fn fake_preemption() -> Option<f64> {
    FAKE.get().map(|(_, preempted)| preempted as f64 * 1e-9)
}

fn pass(milliseconds: f64, preempted: bool) {
    let (now, before) = FAKE.get().unwrap();
    let step = (milliseconds * 1e6).round() as i64;
    FAKE.set(Some((now + step, before + step * i64::from(preempted))));
}

fn work(milliseconds: impl Into<f64>) {
    pass(milliseconds.into(), false);
}

#[track_caller]
fn join(a: impl FnOnce(), b: impl FnOnce()) {
    crate::join(Location::caller(), a, b);
}

type Job = Box<dyn FnOnce(&Tasks)>;

/// A scope as a runtime keeps it: tasks wait until the body has ended.
struct Tasks(Scope, RefCell<Vec<(Ticket, Job)>>);

impl Tasks {
    #[track_caller]
    fn spawn(&self, job: impl FnOnce(&Self) + 'static) {
        let ticket = self.0.spawn(Location::caller());
        self.1.borrow_mut().push((ticket, Box::new(job)));
    }
}

#[track_caller]
fn scope(body: impl FnOnce(&Tasks)) {
    let tasks = Tasks(Scope::enter(Location::caller()), RefCell::default());
    body(&tasks);
    tasks.0.sync();
    let next = || tasks.1.borrow_mut().pop();
    while let Some((ticket, job)) = next() {
        ticket.run(|| job(&tasks));
    }
}

fn run(ceiling: Option<LongStrands>, program: impl FnOnce()) -> Run {
    FAKE.set(Some((0, 0)));
    let calibration = Calibration {
        clock: Clock::SYSTEM,
        probe: 0.0,
    };
    let mut recorder = Recorder::start(calibration, ceiling);
    with_recorder(&mut recorder, program);
    recorder.finish()
}

fn record(program: impl FnOnce()) -> Recording {
    run(None, program).recording
}

/// Three runs, each of which is told its number.
fn repeated(program: impl Fn(u32)) -> Recording {
    let mut numbers = 0..;
    let Ok(recording) = repeat(3, |ceiling| {
        Ok::<_, Infallible>(run(ceiling, || program(numbers.next().unwrap())))
    });
    recording
}

fn milliseconds(seconds: f64) -> f64 {
    (seconds * 1e7).round() / 1e4
}

fn work_span(recording: &Recording) -> [f64; 2] {
    let total = recording.graph.total().cost();
    [total.work, total.span].map(milliseconds)
}

/// The own work and span of each site of this kind.
fn own(recording: &Recording, kind: SiteKind) -> Vec<[f64; 2]> {
    let mut costs = vec![[0.0; 2]; recording.sites.len()];
    for share in recording.graph.total().shares() {
        let cost = &mut costs[recording.contexts[share.context as usize].site as usize];
        *cost = [cost[0] + share.cost.work, cost[1] + share.cost.span];
    }
    let sites = recording.sites.iter().zip(costs);
    let of_kind = sites.filter(|(site, _)| site.kind == kind);
    of_kind.map(|(_, cost)| cost.map(milliseconds)).collect()
}

fn fib(n: u32) {
    work(1);
    if n >= 2 {
        join(|| fib(n - 1), || fib(n - 2));
        work(1);
    }
}

fn tree(leaves: std::ops::Range<u32>, leaf: &impl Fn(u32)) {
    let middle = leaves.start.midpoint(leaves.end);
    match leaves.len() {
        1 => leaf(leaves.start),
        _ => join(
            || tree(leaves.start..middle, leaf),
            || tree(middle..leaves.end, leaf),
        ),
    }
}

#[test]
fn fib_of_four_has_thirteen_strands_and_a_span_of_seven() {
    let recording = record(|| fib(4));
    assert_eq!(work_span(&recording), [13.0, 7.0]);
    let total = recording.graph.total();
    assert_eq!([total.cost().strands, total.cost().steps], [13.0, 7.0]);
    assert_eq!(total.steals, 2.0);
}

#[test]
fn recursion_is_counted_once() {
    let recording = record(|| fib(4));
    let site = &recording.sites[0];
    assert_eq!((site.visits, site.calls), (4, 1));
    let total = [site.total.work, site.total.span].map(milliseconds);
    assert_eq!(total, [11.0, 5.0]);
    assert_eq!(own(&recording, SiteKind::Join), [[11.0, 5.0]]);
}

#[test]
fn serial_stretches_are_named_by_the_sites_around_them() {
    let recording = record(|| {
        work(1);
        join(|| work(10), || work(20));
        work(2);
        join(|| work(40), || work(30));
        work(3);
    });
    assert_eq!(work_span(&recording), [106.0, 66.0]);
    assert_eq!(
        own(&recording, SiteKind::Join),
        [[30.0, 20.0], [70.0, 40.0]]
    );
    for (after, before, time) in [
        (None, Some(0), 1.0),
        (Some(0), Some(2), 2.0),
        (Some(2), None, 3.0),
    ] {
        let stretch = Stretch {
            within: None,
            after,
            before,
        };
        assert_eq!(own(&recording, SiteKind::Serial(stretch)), [[time; 2]]);
    }
}

#[test]
fn a_region_has_a_span_of_its_own_even_off_the_critical_path() {
    let recording = record(|| join(|| work(100), || region("small", || fib(4))));
    let site = (recording.sites.iter()).find(|site| site.name == "small");
    let total = site.unwrap().total;
    assert_eq!([total.work, total.span].map(milliseconds), [13.0, 7.0]);
    assert_eq!(own(&recording, SiteKind::Region), [[2.0, 0.0]]);
}

#[test]
fn a_task_starts_when_it_is_spawned_whenever_it_runs() {
    let recording = record(|| {
        scope(|s| {
            work(1);
            s.spawn(|_| work(10));
            work(2);
            s.spawn(|s| {
                work(4);
                s.spawn(|_| work(8));
                work(1);
            });
            work(5);
        });
    });
    assert_eq!(work_span(&recording), [31.0, 15.0]);
    assert_eq!(own(&recording, SiteKind::Scope), [[8.0, 3.0]]);
    let spawns = [[10.0, 0.0], [5.0, 4.0], [8.0, 8.0]];
    assert_eq!(own(&recording, SiteKind::Spawn), spawns);
    assert_eq!(milliseconds(recording.graph.time_on(8, 0.0)), 15.0);
}

#[test]
fn the_spawner_is_forecast_to_take_the_newest_task_and_a_thief_the_oldest() {
    let recording = record(|| {
        scope(|s| {
            for task in 1..=7 {
                work(0.001);
                s.spawn(move |_| work(task));
            }
        });
    });
    assert_eq!(milliseconds(recording.graph.time_on(2, 0.0)).round(), 15.0);
}

#[test]
fn a_spawn_outlives_the_join_and_the_inner_scope_that_it_was_made_in() {
    let recording = record(|| {
        scope(|outer| {
            join(
                || work(3),
                || {
                    work(1);
                    scope(|_| outer.spawn(|_| work(20)));
                },
            );
            work(10);
        });
    });
    assert_eq!(work_span(&recording), [34.0, 21.0]);
}

#[test]
fn a_task_that_runs_at_once_is_still_parallel() {
    let recording = record(|| {
        let scope = Scope::enter(Location::caller());
        for _ in 0..4 {
            work(1);
            scope.spawn(Location::caller()).run(|| work(10));
        }
        scope.sync();
    });
    assert_eq!(work_span(&recording), [44.0, 14.0]);
}

#[test]
fn a_caught_panic_leaves_the_graph_whole() {
    let recording = record(|| {
        let first = || std::panic::resume_unwind(Box::new("first"));
        let panic = catch_unwind(|| join(first, || work(5))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"first"));
        join(|| work(1), || work(2));
    });
    assert_eq!(work_span(&recording), [8.0, 7.0]);
}

#[test]
fn preemption_is_taken_out_of_a_strand() {
    let preempted = || (work(1), pass(30.0, true)).0;
    assert_eq!(
        work_span(&record(|| join(preempted, || work(2)))),
        [3.0, 2.0]
    );
}

#[test]
fn three_runs_lose_their_interruptions_and_keep_the_bottleneck() {
    let recording = repeated(|run| {
        tree(0..64, &|leaf| {
            let interruption = if leaf == run {
                [3, 7, 1][run as usize]
            } else {
                0
            };
            work(interruption + if leaf == 40 { 2 } else { 1 });
        });
    });
    assert_eq!((recording.merged, recording.runs), (true, 3));
    assert_eq!(work_span(&recording), [65.0, 2.0]);
}

#[test]
fn a_bottleneck_that_moves_between_runs_is_not_erased() {
    let recording = repeated(|run| tree(0..64, &|leaf| work(if leaf == run { 3 } else { 1 })));
    assert_eq!(
        (recording.merged, work_span(&recording)),
        (false, [66.0, 3.0])
    );
}

#[test]
fn runs_with_different_graphs_are_not_merged() {
    for odd_one in 0..3 {
        let recording = repeated(|run| match run == odd_one {
            true => fib(5),
            false => tree(0..4, &|_| work(2)),
        });
        assert_eq!(
            (recording.merged, work_span(&recording)),
            (false, [8.0, 2.0])
        );
    }
}

#[test]
fn a_large_graph_keeps_to_the_budget_and_to_its_work_and_span() {
    let recording = record(|| {
        for _ in 0..20 {
            work(1);
            tree(0..4096, &|leaf| work(if leaf == 7 { 0.04 } else { 0.01 }));
        }
    });
    assert!((BUDGET / 8..=BUDGET).contains(&recording.graph.weight()));
    assert_eq!(work_span(&recording), [839.8, 20.8]);
    let forecast = recording.graph.time_on(64, 0.0) * 1e3;
    assert!((32.8..34.0).contains(&forecast), "{forecast}");
}

#[test]
fn a_chain_of_spawns_takes_no_more_memory_than_the_budget() {
    fn chain(tasks: &Tasks, length: u32) {
        work(0.01);
        if length > 1 {
            tasks.spawn(move |tasks| chain(tasks, length - 1));
        }
    }
    let recording = record(|| scope(|tasks| chain(tasks, 100_000)));
    assert!(recording.graph.weight() <= BUDGET);
    assert_eq!(work_span(&recording), [1000.0, 1000.0]);
    let forecast = recording.graph.time_on(64, 0.0);
    assert!((0.999..1.001).contains(&forecast), "{forecast}");
}
