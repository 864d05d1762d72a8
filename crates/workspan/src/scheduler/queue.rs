//! Jobs that wait outside the deques, under a lock.
//!
//! # No wake-up is lost
//! The bad interleaving: a thread finds the queue empty; a job is pushed, and nobody is asleep; the
//! thread sleeps. The pusher writes the length and then chooses a sleeper. The sleeper lies down
//! and then reads the length. Both middle steps take the lock of `Sleep`, which orders them.

use std::collections::VecDeque;

use super::job::Pending;
use super::sleep::Chosen;
use super::sync::atomic::AtomicUsize;
use super::sync::atomic::Ordering::Relaxed;
use super::sync::{Mutex, lock};
use super::{Scheduler, Sleep};

/// Jobs that their latches, if they have any, already count.
#[derive(Default)]
pub(super) struct Queue {
    jobs: Mutex<VecDeque<Pending>>,
    /// So that thieves can skip the lock. Written under it.
    len: AtomicUsize,
}

impl Queue {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    /// Adds `job`, and returns whom `choose` picks for it. The lock keeps it pending meanwhile.
    fn push(&self, job: Pending, choose: impl FnOnce() -> Option<Chosen>) -> Option<Chosen> {
        let mut jobs = lock(&self.jobs);
        jobs.push_back(job);
        self.len.store(jobs.len(), Relaxed);
        choose()
    }

    /// Adds `job` for one thread in particular, which the caller must then wake.
    pub(super) fn push_quietly(&self, job: Pending) {
        self.push(job, || None);
    }

    pub(super) fn holds(&self, wanted: impl Fn(&Pending) -> bool) -> bool {
        lock(&self.jobs).iter().any(wanted)
    }

    /// Whom to wake for the oldest job, if a seat is free.
    pub(super) fn choose_for_oldest(&self, sleep: &Sleep) -> Option<Chosen> {
        if self.is_empty() || !sleep.is_work_wanted() {
            return None;
        }
        sleep.choose(lock(&self.jobs).front()?.frame(), false)
    }
}

impl Scheduler {
    /// Adds `job` to `queue`, and wakes a thread for it.
    pub(super) fn enqueue(&self, queue: &Queue, job: Pending) {
        self.wake(queue.push(job, || self.sleep.choose(job.frame(), true)));
    }

    /// Takes the job at the place that `pick` gives, and wakes a thread for those that are left.
    #[inline]
    pub(super) fn dequeue(
        &self,
        queue: &Queue,
        pick: impl FnOnce(&VecDeque<Pending>) -> Option<usize>,
    ) -> Option<Pending> {
        if queue.is_empty() {
            return None;
        }
        let mut jobs = lock(&queue.jobs);
        let place = pick(&jobs)?;
        let job = jobs.remove(place);
        queue.len.store(jobs.len(), Relaxed);
        drop(jobs);
        self.wake(queue.choose_for_oldest(&self.sleep));
        job
    }
}
