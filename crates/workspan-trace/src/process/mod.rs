//! Recording a whole process, from before `main` until it exits.
//!
//! `workspan profile` names a folder in an environment variable. Every process that links this
//! crate then leaves files there, named by its process id:
//!
//! | extension | written | holds |
//! |---|---|---|
//! | [`STARTED`] | before `main` | the program's path |
//! | [`STRANDS`] | at the exit of a recorded run | its [`LongStrands`](crate::repeats::LongStrands) |
//! | [`PROFILE`] | at exit | a profile with its timing and, if it was recorded, its recording |
//! | [`REFUSAL`] | at exit, instead | why there is no honest profile |
//!
//! The process has one recorder. A thread borrows it for each outermost parallel call, so threads
//! may take turns, but two that overlap have no one order to record, unless they are [made
//! to](take_turns).

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;

use crate::adapter::Spot;
use crate::recorder::Recorder;
use crate::sites::Caller;

/// The variable that names the folder for a recorded run.
pub const RECORD_INTO: &str = "WORKSPAN_RECORD_INTO";
/// The variable that names the folder for a run that is only timed.
pub const TIME_INTO: &str = "WORKSPAN_TIME_INTO";
/// The variable with the worker count of a run.
pub const WORKERS: &str = "WORKSPAN_WORKERS";
/// The file in the folder with the ceiling for a recorded run, if it has one.
pub const CEILING: &str = "ceiling";
/// See the table above.
pub const STARTED: &str = "started";
/// See the table above.
pub const STRANDS: &str = "strands";
/// See the table above.
pub const PROFILE: &str = "profile";
/// See the table above.
pub const REFUSAL: &str = "refusal";
/// The [fact](tell) that the program has asked for its worker count.
pub const COUNT_ASKED: &str = "count asked";

#[cfg(unix)]
pub(crate) mod lifetime;

/// Set before `main`, and so before any thread that reads it has started.
static RECORDED: AtomicBool = AtomicBool::new(false);

static SHARED: Mutex<Shared> = Mutex::new(Shared {
    recorder: None,
    last_thread: None,
    overlap: None,
    takes_turns: false,
    inner_profile: false,
    notes: Vec::new(),
    facts: BTreeMap::new(),
});

static RETURNED: Condvar = Condvar::new();

struct Shared {
    /// Absent while a thread has borrowed it.
    recorder: Option<Box<Recorder>>,
    last_thread: Option<ThreadId>,
    /// The first call that found it borrowed.
    overlap: Option<Caller>,
    /// Whether such a call waits for it.
    takes_turns: bool,
    /// Whether the program profiled a call itself, which hides that call's strands.
    inner_profile: bool,
    /// The caveats that any thread has [noted](note).
    notes: Vec<(Option<Spot>, &'static str, &'static str)>,
    facts: BTreeMap<&'static str, usize>,
}

impl Shared {
    fn note(&mut self, spot: Option<Spot>, text: &'static str, next_step: &'static str) {
        if !self.notes.contains(&(spot, text, next_step)) {
            self.notes.push((spot, text, next_step));
        }
    }
}

fn shared() -> MutexGuard<'static, Shared> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
pub(crate) fn is_recorded() -> bool {
    RECORDED.load(Ordering::Relaxed)
}

pub(crate) fn borrow_recorder(caller: Caller) -> Option<Box<Recorder>> {
    let is_taken = |shared: &mut Shared| shared.takes_turns && shared.recorder.is_none();
    let mut shared = shared();
    if is_taken(&mut shared) {
        shared.note(
            None,
            "Several of the program's own threads were in parallel code at once. Their calls are \
             recorded one after another, so the real speedup may be higher.",
            "Start them from a `join` or a `scope`, or measure with `workspan run`.",
        );
        shared = (RETURNED.wait_while(shared, is_taken)).unwrap_or_else(PoisonError::into_inner);
    }
    let Some(mut recorder) = shared.recorder.take() else {
        shared.overlap.get_or_insert(caller);
        return None;
    };
    let thread = std::thread::current().id();
    if shared.last_thread.replace(thread) != Some(thread) {
        recorder.move_to_this_thread();
    }
    Some(recorder)
}

pub(crate) fn return_recorder(recorder: Box<Recorder>) {
    let mut shared = shared();
    shared.recorder = Some(recorder);
    if shared.takes_turns {
        RETURNED.notify_one();
    }
}

/// From now on, a thread's parallel call waits until no other thread's is open. The caller must be
/// able to end the deadlock that this makes where one of them waits for the other.
pub fn take_turns() {
    shared().takes_turns = true;
}

/// Gives the process's profile, once, a caveat about `spot` or else about the whole program.
pub fn note(spot: Option<Spot>, text: &'static str, next_step: &'static str) {
    shared().note(spot, text, next_step);
}

/// If the process is being recorded, tells the profiler a fact. Of several values, the largest counts.
#[inline]
pub fn tell(label: &'static str, value: usize) {
    if is_recorded() {
        let facts = &mut shared().facts;
        let known = facts.entry(label).or_default();
        *known = value.max(*known);
    }
}

/// If the process is being recorded, ends it, and tells the profiler why it has no honest profile.
pub fn refuse(reason: &str) {
    #[cfg(unix)]
    lifetime::refuse(reason);
    #[cfg(not(unix))]
    let _ = reason;
}

pub(crate) fn note_inner_profile() {
    shared().inner_profile = true;
}
