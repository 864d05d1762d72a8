//! What only a [hosted](crate::host) pool has: detached jobs, mail and yields.
//!
//! Its waiters run anything and it has no spare threads, so any of its threads may take any job.
//!
//! # Detached jobs stay off the deques
//! A worker empties its deque before a sync ends, and no sync may wait for a detached job. They wait
//! in `Station::detached`, where the owner takes the newest and a thief the oldest.
//!
//! # Mail is not missed, and hides no other job
//! Mail is for one thread, whose parker is told of it and remembers. The bad interleaving: that
//! thread, still listed as asleep, is also chosen for another job; it reads its mail first, and
//! blocks there until that job has run. So whoever takes mail announces the waiting jobs again.
//!
//! # A yield pops nothing
//! Open joins and scopes remember places in the deque, and its tail must not sink below them. A
//! worker that yields therefore steals from itself, which to them is a theft like any other.

use std::ptr::{self, NonNull};
use std::sync::Arc;

use super::deque::Effort;
use super::frame::Frame;
use super::job::{Job, Kind, Pending};
use super::worker::Worker;
use super::{Scheduler, Settings, local};
use crate::host::Reach;
use crate::{Caller, Waiter};

impl Scheduler {
    /// A scheduler that starts no threads. Each of its stations has a seat, for a thread to come.
    pub(crate) fn hosted(workers: usize) -> Arc<Self> {
        let scheduler = Self::new(Settings {
            workers,
            caller: Caller::Blocks,
            waiter: Waiter::Anything,
            stack_size: 0,
            thread_names: vec![String::new(); workers],
            recorded: false,
        });
        while scheduler.sleep.choose(None, false).is_some() {}
        scheduler
    }

    /// # Safety
    /// The scheduler is hosted, and this is called once for each index.
    pub(crate) unsafe fn hosted_worker(&self, index: usize) -> Worker<'_> {
        // SAFETY: the caller's promise; these stations are never lent.
        let mut worker = unsafe { Worker::new(self, index, self.settings.workers) };
        worker.is_hosted = true;
        worker
    }

    /// Queues `body`, for the thread at `index` if there is one, and else for any.
    pub(crate) fn detach(&self, index: Option<usize>, body: impl FnOnce() + Send + 'static) {
        let job = Detached::allocate(body);
        local::with_host(|host| match (index, host) {
            (Some(index), _) => self.post(index, job),
            (_, Some(it)) if it.belongs_to(self) => self.enqueue(&it.station.detached, job),
            _ => self.enqueue(&self.injected, job),
        });
    }

    /// Queues a task for the thread at `index`.
    ///
    /// # Safety
    /// The task is in no queue, and its scope is open.
    pub(crate) unsafe fn post_task(&self, index: usize, task: Pending) {
        // SAFETY: the latch is the scope's.
        unsafe { &*task.latch() }.add_job();
        self.post(index, task);
    }

    fn post(&self, index: usize, job: Pending) {
        let station = &self.stations[index];
        station.mail.push_quietly(job);
        station.parker.unpark();
    }
}

impl Worker<'_> {
    /// Takes its newest detached job, or else its oldest mail.
    pub(super) fn take_own(&self) -> Option<Pending> {
        let (scheduler, station) = (self.scheduler(), self.station);
        let detached = scheduler.dequeue(&station.detached, |jobs| jobs.len().checked_sub(1));
        detached.or_else(|| {
            let mail = scheduler.dequeue(&station.mail, |_| Some(0))?;
            scheduler.announce_waiting_jobs();
            Some(mail)
        })
    }

    pub(crate) fn has_backlog(&self) -> bool {
        self.backlog() > 0 || !self.station.detached.is_empty()
    }

    /// Runs one job, and returns whether there was any.
    pub(crate) fn run_one(&self, reach: Reach) -> bool {
        let own = || self.steal(self.station, None, Effort::Thorough, None);
        let any = || (reach == Reach::Pool).then(|| self.find_job(None, Effort::Starved, None))?;
        let job = self.take_own().or_else(own).or_else(any);
        job.map(|job| self.run_detached(job, Vec::new())).is_some()
    }
}

/// A task with no scope, and so with no frame and no latch.
#[repr(C)]
struct Detached<F> {
    job: Job,
    body: F,
}

impl<F: FnOnce() + Send + 'static> Detached<F> {
    const KIND: Kind = Kind {
        run: Self::run,
        is_task: true,
    };

    fn allocate(body: F) -> Pending {
        let job = Job {
            kind: &Self::KIND,
            frame: ptr::null(),
        };
        // SAFETY: only `run` frees it.
        unsafe { Pending::new(NonNull::from(Box::leak(Box::new(Self { job, body }))).cast()) }
    }

    unsafe fn run(job: NonNull<Job>) {
        /// A function of this kind aborts rather than unwind.
        extern "C" fn call<F: FnOnce()>(this: Box<Detached<F>>) {
            (this.body)();
        }
        // SAFETY: `KIND` heads only this type, and a job is run once.
        let this = unsafe { Box::from_raw(job.cast::<Self>().as_ptr()) };
        // SAFETY: it has no parent. The job must not seem to be inside whatever it interrupts.
        let frame = unsafe { Frame::new(ptr::null(), ptr::null()) };
        local::in_frame(&frame, || call(this));
    }
}
