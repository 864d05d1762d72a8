//! What deques hold: the second half of a join, on its owner's stack, or a scope's task.

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::sync::Arc;

use super::frame::Frame;
use super::latch::{Latch, Parker};
use super::local;
use super::private::Linked;
use super::sync::UnsafeCell;
use super::views::{self, Views};

/// The first field of every job, which a pointer to the whole job is cast to.
pub(crate) struct Job {
    pub(crate) kind: &'static Kind,
    /// A task's own frame, or the frame in which a fork was made, which may be null.
    pub(crate) frame: *const Frame,
}

pub(crate) struct Kind {
    /// Runs the job, once, and does not unwind. A task is freed by it.
    pub(crate) run: unsafe fn(NonNull<Job>),
    pub(crate) is_task: bool,
}

/// A job that is waiting to be run. Holding one keeps nothing alive: whoever makes one, or takes
/// one from a queue, knows that it is pending.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pending(NonNull<Job>);

// SAFETY: a job's closure and result are `Send`, and its frames are only read.
unsafe impl Send for Pending {}

impl Pending {
    /// # Safety
    /// `job` points to a whole job, which is not run or freed while this or a copy is in use.
    #[inline(always)]
    pub(crate) unsafe fn new(job: NonNull<Job>) -> Self {
        Self(job)
    }

    #[inline(always)]
    pub(super) fn as_ptr(self) -> NonNull<Job> {
        self.0
    }

    #[inline]
    fn header(&self) -> &Job {
        // SAFETY: as `new` was promised.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub(super) fn is_task(self) -> bool {
        self.header().kind.is_task
    }

    #[inline]
    pub(super) fn frame(&self) -> Option<&Frame> {
        // SAFETY: the frame's maker waits for this job.
        unsafe { self.header().frame.as_ref() }
    }

    /// Whether both are tasks of one scope.
    pub(super) fn is_sibling(self, other: Self) -> bool {
        self.is_task() && other.is_task() && self.header().frame == other.header().frame
    }

    /// The latch that counts the job once it has left its deque. A fork's is not yet set up, and
    /// a task with no scope has none.
    pub(super) fn latch(self) -> *const Latch {
        match self.is_task() {
            true => self.frame().map_or(std::ptr::null(), Frame::latch),
            false => (self.0.as_ptr().cast_const())
                .wrapping_byte_add(std::mem::offset_of!(Fork<(), ()>, latch))
                .cast(),
        }
    }

    /// Counts the job as having left the deque of `owner`.
    ///
    /// # Safety
    /// The caller has taken the job, the owner does not yet know, and `owner` outlives the job.
    pub(super) unsafe fn detach(self, owner: &Arc<Parker>) {
        let latch = self.latch();
        if !self.is_task() {
            // SAFETY: the caller's promise about `owner`.
            let fresh = unsafe { Latch::new(Some(owner)) };
            // SAFETY: it is in a cell, which the owner reads only once it knows of the theft.
            unsafe { latch.cast_mut().write(fresh) };
        }
        // SAFETY: it is set up, and its sync cannot end while the job is pending.
        unsafe { &*latch }.add_job();
    }

    /// # Safety
    /// The caller has taken the job, and uses no copy of `self` afterwards.
    #[inline]
    pub(super) unsafe fn run(self) {
        let run = self.header().kind.run;
        // SAFETY: the caller's promise; a job's kind matches its type.
        unsafe { run(self.0) }
    }
}

/// A closure that another thread may run. Making one writes only the header and the closure.
#[repr(C)]
pub(crate) struct Fork<F, R> {
    job: Linked<Job>,
    /// Set up by [`Pending::detach`].
    latch: std::cell::UnsafeCell<MaybeUninit<Latch>>,
    /// Moved out by whoever takes the job.
    body: UnsafeCell<MaybeUninit<F>>,
    /// Written by a thief before it releases the latch.
    outcome: UnsafeCell<MaybeUninit<(std::thread::Result<R>, Views)>>,
}

impl<F: FnOnce() -> R + Send, R: Send> Fork<F, R> {
    const KIND: Kind = Kind {
        run: Self::run_stolen,
        is_task: false,
    };

    #[inline(always)]
    pub(crate) fn new(body: F) -> Self {
        Self {
            job: local::with_private(|private| {
                private.link(Job {
                    kind: &Self::KIND,
                    frame: local::frame(),
                })
            }),
            latch: MaybeUninit::uninit().into(),
            body: UnsafeCell::new(MaybeUninit::new(body)),
            outcome: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    /// # Safety
    /// Once the job is in a queue, the caller neither returns nor unwinds until it has taken it
    /// back or its latch has opened.
    #[inline(always)]
    pub(crate) unsafe fn pending(&self) -> Pending {
        Pending(NonNull::from(self).cast())
    }

    /// # Safety
    /// The caller has taken the job, and calls this once.
    #[inline(always)]
    pub(crate) unsafe fn take_body(&self) -> F {
        // SAFETY: `new` wrote it, and nobody else has the job.
        (self.body).with_mut(|body| unsafe { body.cast::<F>().read() })
    }

    /// Goes on as though the closure had just run here: takes its views, and its result or panic.
    ///
    /// # Safety
    /// The job's latch has opened, and the caller calls this once.
    #[cold]
    pub(crate) unsafe fn take_outcome(&self) -> R {
        let (result, views): (std::thread::Result<R>, Views) = self.outcome.with_mut(|outcome| {
            // SAFETY: the thief wrote it, and has let go.
            unsafe { outcome.cast::<(_, _)>().read() }
        });
        views::append(views);
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    unsafe fn run_stolen(job: NonNull<Job>) {
        // SAFETY: `KIND` heads only this type, and the owner is waiting.
        let this = unsafe { job.cast::<Self>().as_ref() };
        // SAFETY: the owner's frame outlives its wait.
        let frame = unsafe { Frame::new(this.job.entry.frame, this.latch.get().cast()) };
        // SAFETY: a job is run once, by whoever took it.
        let body = unsafe { this.take_body() };
        let run = || local::in_frame(&frame, || catch_unwind(AssertUnwindSafe(body)));
        let outcome = match frame.reducing {
            true => views::apart(run),
            false => (run(), Views::default()),
        };
        // SAFETY: the owner reads it only after the latch opens.
        (this.outcome).with_mut(|slot| unsafe { slot.write(MaybeUninit::new(outcome)) });
    }
}
