//! What a runtime calls while [`is_recording`]. It must then run everything on the calling thread.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::fold::Event;
use crate::process;
use crate::recorder::Recorder;
use crate::sites::Caller;

/// How many pieces a recorded loop is split into: one for each worker of the largest forecast.
pub const LOOP_PIECES: usize = 4096;

thread_local! {
    /// The recorder that this thread alone may use, or null. It has no destructor, so that it can
    /// be read while the process exits.
    static CURRENT: Cell<*mut Recorder> = const { Cell::new(ptr::null_mut()) };
}

/// Whether this thread's parallel calls are being recorded.
#[inline]
pub fn is_recording() -> bool {
    !CURRENT.get().is_null() || process::is_recorded()
}

/// Calls `action` on this thread's recorder, if it has one. The action runs no code of the user's.
#[inline]
pub(crate) fn current<R>(action: impl FnOnce(&mut Recorder) -> R) -> Option<R> {
    // SAFETY: whoever set `CURRENT` gave this thread sole use of a live recorder, and no action
    // comes back here, so this is the only reference.
    unsafe { CURRENT.get().as_mut() }.map(action)
}

/// Records the probes that `job` passes on this thread.
pub(crate) fn with_recorder<R>(recorder: &mut Recorder, job: impl FnOnce() -> R) -> R {
    struct Restore(*mut Recorder);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }
    let _outer = Restore(CURRENT.replace(recorder));
    job()
}

/// Takes the process's recorder from this thread, which exits with something open.
pub(crate) fn take_shared() -> Option<Box<Recorder>> {
    current(|recorder| recorder.shared)?.then(|| {
        // SAFETY: a shared recorder came from `Box::into_raw` in `adopt`, and is forgotten here.
        unsafe { Box::from_raw(CURRENT.replace(ptr::null_mut())) }
    })
}

#[cold]
fn adopt(caller: Caller) {
    if let Some(recorder) = process::borrow_recorder(caller) {
        CURRENT.set(Box::into_raw(recorder));
    }
}

#[cold]
fn give_back() {
    if let Some(recorder) = take_shared() {
        process::return_recorder(recorder);
    }
}

/// Takes this thread's recorder, or else the process's, away for `action` to pass to another thread.
pub(crate) fn lend<R>(caller: Caller, action: impl FnOnce(Option<&mut Recorder>) -> R) -> R {
    struct Loan(*mut Recorder);
    impl Drop for Loan {
        fn drop(&mut self) {
            CURRENT.set(self.0);
            let uses = current(|recorder| {
                recorder.move_to_this_thread();
                recorder.loans -= 1;
                recorder.depth + recorder.loans
            });
            if uses == Some(0) {
                give_back();
            }
        }
    }
    if CURRENT.get().is_null() {
        adopt(caller);
    }
    current(|recorder| recorder.loans += 1);
    let loan = Loan(CURRENT.replace(ptr::null_mut()));
    // SAFETY: this thread had sole use of it, and cannot reach it again until the loan ends.
    action(unsafe { loan.0.as_mut() })
}

/// Something open, which ends when this is dropped, by a panic too.
pub(crate) struct Open {
    /// The address of the recorder that saw it begin, or 0.
    recorder: usize,
}

impl Open {
    #[inline]
    pub(crate) fn new(caller: Caller, event: Event) -> Self {
        if CURRENT.get().is_null() {
            adopt(caller);
        }
        current(|recorder| {
            recorder.depth += 1;
            recorder.record(event);
        });
        let recorder = CURRENT.get().addr();
        Self { recorder }
    }

    /// Calls `action` on the recorder that saw it begin, if that is this thread's.
    #[inline]
    fn on_recorder<R>(&self, action: impl FnOnce(&mut Recorder) -> R) -> Option<R> {
        if CURRENT.get().addr() == self.recorder {
            current(action)
        } else {
            None
        }
    }
}

impl Drop for Open {
    #[inline]
    fn drop(&mut self) {
        let depth = self.on_recorder(|recorder| {
            recorder.record(Event::Leave);
            recorder.depth -= 1;
            recorder.depth + recorder.loans
        });
        if depth == Some(0) {
            give_back();
        }
    }
}

#[inline]
pub(crate) fn fork<A, B>(open: Open, a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
    let first = catch_unwind(AssertUnwindSafe(a));
    open.on_recorder(|recorder| recorder.record(Event::Second));
    match first {
        Ok(first) => (first, b()),
        Err(panic) => {
            drop(catch_unwind(AssertUnwindSafe(b)));
            resume_unwind(panic)
        }
    }
}

/// Runs `a` and then `b`, and records them as parallel. If `a` panics, `b` still runs.
#[inline]
pub fn join<A, B>(caller: Caller, a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
    fork(Open::new(caller, Event::Join(caller)), a, b)
}

/// As [`join`], for the halves of the loop at `caller`. The user is not blamed for its grain.
#[inline]
pub fn split<A, B>(caller: Caller, a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
    fork(Open::new(caller, Event::Split(caller)), a, b)
}

/// Calls `job`. A profile gives its work, span and parallelism under `name`.
#[inline]
#[track_caller]
pub fn region<R>(name: &'static str, job: impl FnOnce() -> R) -> R {
    let caller = Location::caller();
    let _open = is_recording().then(|| Open::new(caller, Event::Region(caller, name)));
    job()
}

/// A recorded scope. Drop it, on the thread that entered it, after its last task.
pub struct Scope {
    open: Open,
    index: u32,
    /// Whether a spawn came from a thread that is not recorded. The scope's end orders it.
    strayed: AtomicBool,
}

impl Scope {
    /// Its body begins.
    pub fn enter(caller: Caller) -> Self {
        let open = Open::new(caller, Event::Scope(caller));
        let index = open.on_recorder(|recorder| {
            recorder.scopes += 1;
            recorder.scopes - 1
        });
        Self {
            open,
            index: index.unwrap_or_default(),
            strayed: AtomicBool::new(false),
        }
    }

    /// A task is spawned. It may run at once or later, through the ticket.
    #[inline]
    pub fn spawn(&self, caller: Caller) -> Ticket {
        let ticket = self.open.on_recorder(|recorder| {
            let (scope, ticket) = (self.index, recorder.take_ticket());
            recorder.record(Event::Spawn {
                caller,
                scope,
                ticket,
            });
            ticket
        });
        if ticket.is_none() {
            self.strayed.store(true, Ordering::Relaxed);
        }
        Ticket(ticket.map(|number| (self.open.recorder, number)))
    }

    /// Its body has ended, and only tasks remain.
    pub fn sync(&self) {
        (self.open).on_recorder(|recorder| recorder.record(Event::Sync));
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        let strayed = *self.strayed.get_mut();
        self.open.on_recorder(|recorder| {
            recorder.scopes -= 1;
            if strayed {
                recorder.caveat(
                    "Another thread spawned tasks into a scope. They count as serial code, so the \
                     span may be too long.",
                    "Spawn from the scope's body or from its tasks.",
                );
            }
        });
    }
}

/// Ties a task to the moment at which it was spawned.
pub struct Ticket(Option<(usize, u32)>);

impl Ticket {
    /// Runs the task.
    #[inline]
    pub fn run<R>(self, task: impl FnOnce() -> R) -> R {
        let _open = self.0.map(|(recorder, ticket)| {
            let open = Open { recorder };
            open.on_recorder(|recorder| {
                recorder.return_ticket(ticket);
                recorder.depth += 1;
                recorder.record(Event::Task(ticket));
            });
            open
        });
        task()
    }
}
