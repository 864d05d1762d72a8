//! What an adapter for another runtime's API needs beside the probes: its calls come from inside a
//! library, run on threads other than their caller, and are not all fork-join.

use std::time::Instant;

pub use workspan_dag::folded::SiteKind;

use crate::fold::Event;
use crate::probe::{self, Open};
use crate::recorder::Recorder;
use crate::sites::{Caller, Origin};
use crate::system::RunQueue;

pub use crate::process::{note, refuse, take_turns, tell};
pub use crate::sites::Line;

/// Where a construct is in the program.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spot {
    /// A call of this kind.
    Call(SiteKind, Caller),
    /// A loop, whose line was found some other way.
    Loop(&'static Line),
}

impl Spot {
    pub(crate) fn origin(self) -> Origin {
        match self {
            Self::Call(kind, caller) => Origin::call(kind, caller),
            Self::Loop(line) => Origin::line(line),
        }
    }
}

impl std::fmt::Display for Spot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Call(_, caller) => write!(formatter, "{}:{}", caller.file(), caller.line()),
            Self::Loop(Line { file, number }) => write!(formatter, "{file}:{number}"),
        }
    }
}

/// As [`join`](crate::join), called at `caller` and charged to `spot`.
#[inline]
pub fn fork(caller: Caller, spot: Spot, a: impl FnOnce(), b: impl FnOnce()) {
    let event = match spot {
        Spot::Call(SiteKind::Join, caller) => Event::Join(caller),
        Spot::Call(_, caller) => Event::Split(caller),
        Spot::Loop(line) => Event::SplitAt(line),
    };
    probe::fork(Open::new(caller, event), a, b);
}

/// The recorder, on its way to another thread.
pub struct Baton<'a>(Option<&'a mut Recorder>);

impl Baton<'_> {
    /// Records `job` on the calling thread, in the strand that was running.
    pub fn run<R>(self, job: impl FnOnce() -> R) -> R {
        let Some(recorder) = self.0 else {
            return job();
        };
        recorder.move_to_this_thread();
        probe::with_recorder(recorder, job)
    }
}

/// Lends `carry` the recorder of this thread, or else that of the process.
pub fn relay<R>(caller: Caller, carry: impl FnOnce(Baton<'_>) -> R) -> R {
    probe::lend(caller, |recorder| carry(Baton(recorder)))
}

/// Runs the adapter's own slow `action`, which calls no probe, with the clock stopped.
pub fn off_the_clock<R>(action: impl FnOnce() -> R) -> R {
    let so_far = probe::current(Recorder::lap);
    let result = action();
    so_far.and_then(|ticks| probe::current(|recorder| recorder.resume(ticks)));
    result
}

/// Measures for how long one thread is blocked: neither running nor ready to.
pub struct Blockage {
    run_queue: RunQueue,
    awake: Option<f64>,
    start: Instant,
}

impl Blockage {
    /// Begins, for the calling thread.
    pub fn watch() -> Self {
        let run_queue = RunQueue::of_this_thread();
        Self {
            awake: run_queue.awake(),
            run_queue,
            start: Instant::now(),
        }
    }

    /// The seconds blocked and the seconds in all. The first may be too large by a few milliseconds.
    pub fn so_far(&self) -> Option<(f64, f64)> {
        let elapsed = self.start.elapsed().as_secs_f64();
        Some((elapsed - (self.run_queue.awake()? - self.awake?), elapsed))
    }
}
