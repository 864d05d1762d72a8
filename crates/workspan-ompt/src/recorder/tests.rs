//! Events as a runtime would report them, in the worst order that one CPU could give.

use workspan_dag::folded::{Recording, SiteKind};
use workspan_trace::repeats;

use super::*;

/// A recorder with its threads. Times are whole seconds, so that no grain matters.
struct Runtime {
    recorder: Recorder,
    threads: Vec<Thread>,
}

impl Runtime {
    /// Begins a region after 1 s of serial code.
    fn fork(size: u32, ceiling: Option<LongStrands>) -> Self {
        let mut threads = vec![Thread::IDLE; size as usize];
        threads[0] = Thread::SERIAL;
        let recorder = Recorder::new(ceiling);
        let mut runtime = Self { recorder, threads };
        let team = runtime.on(
            0,
            1.0,
            Event::Fork {
                address: 0x10,
                call: 0,
            },
        );
        for index in 0..size {
            runtime.on(index as usize, 99.0, Event::Enter { team, index, size });
        }
        runtime
    }

    fn on(&mut self, thread: usize, time: f64, event: Event<'_>) -> Id {
        self.recorder.event(&mut self.threads[thread], time, event)
    }

    /// Each thread works for its time, and then waits long for the others.
    fn barrier(&mut self, times: &[f64]) {
        for (thread, &time) in times.iter().enumerate() {
            self.on(thread, time, Event::Barrier(0));
        }
        for thread in 0..times.len() {
            self.on(thread, 99.0, Event::BarrierDone);
        }
    }

    fn spawn(&mut self, accesses: &[(usize, Access)]) -> Id {
        let (address, deferred) = (0x20, true);
        let task = self.on(0, 0.0, Event::Spawn { address, deferred });
        self.on(0, 0.0, Event::Depend(task, accesses));
        task
    }

    /// Thread 0 runs `task`, and goes back to its implicit one.
    fn run(&mut self, task: Id, time: f64, body: impl FnOnce(&mut Self)) {
        let (ended, next) = (None, task);
        self.on(0, 0.0, Event::Switch { ended, next });
        self.on(0, time, Event::Lap);
        body(self);
        let (ended, next) = (Some(task), 0);
        self.on(0, 0.0, Event::Switch { ended, next });
    }

    fn finish(mut self, times: &[f64]) -> Run {
        self.barrier(times);
        self.on(0, 0.0, Event::Leave);
        self.on(0, 99.0, Event::Join);
        // A worker reports its end only when it is next woken.
        self.on(1, 99.0, Event::Leave);
        assert!(self.recorder.tasks.is_empty());
        self.recorder.finish(self.threads[0], 0.0, 0.0).unwrap()
    }

    fn join(self, times: &[f64]) -> Recording {
        self.finish(times).recording
    }
}

/// The work, the span and the forecast for the team, without the serial second.
fn figures(recording: &Recording) -> [f64; 3] {
    let cost = recording.graph.total().cost();
    let time = recording.graph.time_on(recording.workers.unwrap(), 0.0);
    [cost.work, cost.span, time].map(|time| ((time - 1.0) * 1e6).round() / 1e6)
}

#[test]
fn each_phase_lasts_as_long_as_its_slowest_thread() {
    let mut runtime = Runtime::fork(3, None);
    runtime.barrier(&[5.0, 1.0, 1.0]);
    assert_eq!(figures(&runtime.join(&[1.0, 4.0, 2.0])), [14.0, 9.0, 9.0]);
}

#[test]
fn loops_that_different_threads_are_slow_in_overlap() {
    let mut runtime = Runtime::fork(2, None);
    for (thread, time) in [(0, 6.0), (1, 5.0)] {
        runtime.on(thread, 0.0, Event::Loop(0x30 + thread));
        runtime.on(thread, time, Event::WorkDone);
    }
    assert_eq!(figures(&runtime.join(&[0.0; 2])), [11.0, 6.0, 6.0]);
}

fn dynamic_loop(size: u32, chunks: impl Iterator<Item = (i128, f64)>) -> Recording {
    let mut runtime = Runtime::fork(size, None);
    runtime.on(0, 0.0, Event::Loop(0x30));
    for (key, time) in chunks {
        runtime.on(0, 0.0, Event::Chunk(key));
        runtime.on(0, time, Event::Lap);
    }
    runtime.on(0, 0.0, Event::WorkDone);
    runtime.join(&vec![0.0; size as usize])
}

#[test]
fn chunks_that_one_thread_took_are_dealt_out_in_their_order() {
    let times = [4.0, 1.0, 1.0, 1.0, 1.0];
    assert_eq!(figures(&dynamic_loop(2, (0..).zip(times))), [8.0, 4.0, 4.0]);
    assert_eq!(
        figures(&dynamic_loop(2, (0..5).rev().zip(times))),
        [8.0, 6.0, 6.0]
    );
}

#[test]
fn a_thread_that_gets_no_chunk_adds_no_piece_to_its_loop() {
    let mut runtime = Runtime::fork(3, None);
    (0..3).for_each(|thread| _ = runtime.on(thread, 0.0, Event::Loop(0x30)));
    (0..5).for_each(|key| _ = runtime.on(0, 1.0, Event::Chunk(key)));
    (0..3).for_each(|thread| _ = runtime.on(thread, 0.0, Event::WorkDone));
    let sites = runtime.join(&[0.0; 3]).sites;
    let site = sites.iter().find(|it| it.kind == SiteKind::Loop).unwrap();
    assert_eq!(site.visits + site.calls, 5);
}

#[test]
fn many_chunks_are_merged_without_changing_the_forecast() {
    let [work, _, time] = figures(&dynamic_loop(64, (0..200_000).map(|key| (key, 1.0))));
    assert_eq!(work, 200_000.0);
    assert!((3125.0..3125.0 * 1.005).contains(&time), "{time}");
}

#[test]
fn a_locks_holders_run_one_after_another() {
    let mut runtime = Runtime::fork(4, None);
    for thread in 0..4 {
        runtime.on(thread, 3.0, Event::Lap);
        let (lock, address) = (7, 0x40);
        runtime.on(thread, 99.0, Event::Acquired { lock, address });
        runtime.on(thread, 2.0, Event::Released(lock));
    }
    let recording = runtime.join(&[1.0; 4]);
    assert_eq!(figures(&recording), [24.0, 12.0, 12.0]);
    let lock = recording.locks[0];
    let kind = recording.sites[lock.site as usize].kind;
    assert_eq!((kind, lock.held), (SiteKind::Lock, 8.0));
}

#[test]
fn a_dependence_holds_although_its_source_has_ended() {
    use Access::{Exclusive, Read, Write};
    let span = |accesses: [Access; 4]| {
        let mut runtime = Runtime::fork(4, None);
        for (access, time) in accesses.into_iter().zip([1.0, 2.0, 4.0, 8.0]) {
            let task = runtime.spawn(&[(0x100, access)]);
            runtime.run(task, time, |_| {});
        }
        figures(&runtime.join(&[0.0; 4]))[1]
    };
    assert_eq!(span([Write, Read, Read, Write]), 13.0);
    assert_eq!(span([Read; 4]), 8.0);
    assert_eq!(span([Write; 4]), 15.0);
    assert_eq!(span([Read, Read, Exclusive, Exclusive]), 14.0);
}

#[test]
fn a_group_waits_for_grandchildren_and_a_taskwait_does_not() {
    let span = |begin: Event<'_>, end: Event<'_>| {
        let mut runtime = Runtime::fork(2, None);
        runtime.on(0, 1.0, begin);
        let (child, mut grandchild) = (runtime.spawn(&[]), 0);
        runtime.on(0, 0.0, Event::Wait);
        runtime.run(child, 2.0, |runtime| grandchild = runtime.spawn(&[]));
        runtime.run(grandchild, 8.0, |_| {});
        runtime.on(0, 99.0, end);
        figures(&runtime.join(&[4.0, 0.0]))
    };
    assert_eq!(span(Event::Group, Event::GroupDone), [15.0; 3]);
    assert_eq!(span(Event::Lap, Event::ChildrenDone), [15.0, 11.0, 11.0]);
}

#[test]
fn each_thread_gets_its_least_time_of_three_runs() {
    let mut times = [[3.0, 2.0], [2.0, 2.5], [2.25, 3.0]].into_iter();
    let run = |ceiling| Ok::<_, ()>(Runtime::fork(2, ceiling).finish(&times.next().unwrap()));
    assert_eq!(figures(&repeats::repeat(3, run).unwrap()), [4.0, 2.0, 2.0]);
}
