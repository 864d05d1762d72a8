//! What one thread does: push, take back, steal, and wait at a sync.
//!
//! Whoever runs a job also runs, hands on, or loses to thieves, all that the job left on its deque,
//! before it releases the job's latch. So a task on a deque needs no count of its own: its scope is
//! waiting, directly or not, for the deque's owner.

use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::arena::Arena;
use super::deque::{Effort, Owner};
use super::job::{Job, Pending};
use super::latch::{Latch, Parker};
use super::private::Private;
use super::sleep::Sleeper;
use super::sync::atomic::Ordering::Relaxed;
use super::{Scheduler, Station, local};
use crate::{Caller, Waiter};

/// How long a thief leaves private entries alone. A running owner publishes them far sooner.
const PATIENCE: Duration = Duration::from_micros(5);
/// How long a thread with nothing to do searches before it sleeps.
const HELPER_SPIN: Duration = Duration::from_micros(10);
/// The same at a sync, where the time to wake up would be on the critical path; and where callers
/// block, because their next call comes only once they have woken up.
const WAITER_SPIN: Duration = Duration::from_micros(50);
/// Where callers block, they may need a searching thread's CPU. It yields after this long.
const SELFISH_SPIN: Duration = Duration::from_micros(1);
/// The most `spin_loop` hints between two searches. Each search costs the owners a cache miss.
const LONGEST_PAUSE: u32 = 32;
/// The most tasks that one steal takes.
const LARGEST_BATCH: u64 = 128;
/// With this many queued jobs a worker, nobody lacks work, and more would only slow each search.
const AMPLE_JOBS: usize = 16;

pub(crate) struct Worker<'a> {
    scheduler: &'a Scheduler,
    pub(super) station: &'a Station,
    index: usize,
    deque: Owner<'a, Job>,
    pub(crate) arena: Arena,
    /// The size of the pool, as the program sees it.
    pub(crate) workers: usize,
    pub(super) is_hosted: bool,
    random: Cell<u64>,
}

/// A place in a worker's deque.
#[derive(Clone, Copy)]
pub(crate) struct Mark(u64);

impl Mark {
    /// That of a thread with no deque: nothing lies above it.
    pub(crate) const NONE: Self = Self(u64::MAX);
}

/// Pushes the second half of a join. Returns false if [`offer_fork`] must follow.
///
/// # Safety
/// `fork` is a fork that has just been made.
#[inline(always)]
#[must_use]
pub(crate) unsafe fn push_fork(fork: Pending) -> bool {
    // SAFETY: the caller's promise; a pending fork stays in place.
    local::with_private(|private| unsafe { private.push(fork.as_ptr().cast()) })
}

/// Shows thieves the fork that was just pushed. On a thread that is no worker, or a recorded one,
/// it undoes the push and returns false.
#[must_use]
pub(crate) fn offer_fork(fork: Pending) -> bool {
    local::with_worker(|worker| {
        let Some(worker) = worker.filter(|worker| !worker.is_recorded()) else {
            local::with_private(Private::clear);
            return false;
        };
        if worker.deque.offer() {
            worker.announce(fork.frame());
        }
        true
    })
}

/// Returns true if the caller has `fork` back, or else waits until its thief is done.
///
/// # Safety
/// `fork` is the innermost fork that this thread has pushed and not yet reclaimed.
#[inline(always)]
pub(crate) unsafe fn reclaim_fork(fork: Pending) -> bool {
    #[cold]
    #[inline(never)]
    fn reclaim_public(fork: Pending) -> bool {
        // SAFETY: its pop has just failed.
        local::with_private(|private| unsafe { private.restore(fork.as_ptr().cast()) });
        local::with_worker(|worker| {
            let worker = worker.expect("the deque's worker");
            let mut newest = worker.deque.pop();
            // Tasks that the first half spawned lie above the fork.
            while let Some(task) = newest.filter(|&entry| entry != fork.as_ptr()) {
                worker.run_popped(task, ptr::null());
                newest = worker.deque.pop();
            }
            if newest.is_none() {
                // SAFETY: the deque is empty, so a thief has the fork, and has set up its latch.
                worker.wait(unsafe { &*fork.latch() });
            }
            newest.is_some()
        })
    }
    // SAFETY: the caller's promise.
    local::with_private(|it| unsafe { it.pop(fork.as_ptr().cast()) }) || reclaim_public(fork)
}

impl<'a> Worker<'a> {
    /// # Safety
    /// No other worker may have the station while this one lives, and it is used on this thread only.
    #[inline]
    pub(super) unsafe fn new(scheduler: &'a Scheduler, index: usize, workers: usize) -> Self {
        let station = &scheduler.stations[index];
        // SAFETY: the list lasts as long as this thread.
        let private = unsafe { &*local::with_private(ptr::from_ref) };
        Self {
            scheduler,
            station,
            index,
            // SAFETY: the caller's promise, and `as_worker` shares the list when workers change.
            deque: unsafe { station.deque.owner(private) },
            arena: Arena::new(),
            workers,
            is_hosted: false,
            random: Cell::new(index as u64),
        }
    }

    #[inline]
    pub(crate) fn scheduler(&self) -> &'a Scheduler {
        self.scheduler
    }

    #[inline]
    pub(crate) fn belongs_to(&self, scheduler: *const Scheduler) -> bool {
        ptr::eq(self.scheduler, scheduler)
    }

    #[inline]
    pub(crate) fn parker(&self) -> &'a Arc<Parker> {
        &self.station.parker
    }

    #[inline]
    pub(crate) fn is_recorded(&self) -> bool {
        self.scheduler.settings.recorded
    }

    /// Whether callers sleep while its pool works, and so depend on the pool's own threads.
    #[inline]
    pub(super) fn has_blocked_callers(&self) -> bool {
        self.scheduler.settings.caller == Caller::Blocks
    }

    /// Its number among the pool's own threads. A caller has none.
    pub(crate) fn thread_index(&self) -> Option<usize> {
        (self.index < self.scheduler.settings.thread_names.len()).then_some(self.index)
    }

    /// About how many of its jobs are waiting.
    #[inline]
    pub(crate) fn backlog(&self) -> u64 {
        self.deque.backlog()
    }

    /// Gives up the thread's private list, for another worker to use.
    #[inline]
    pub(super) fn share_forks(&self) {
        self.deque.share();
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark(self.deque.tail())
    }

    /// # Safety
    /// The task's scope is on this scheduler, and is waiting for the current frame.
    #[inline]
    pub(crate) unsafe fn push_task(&self, task: Pending) {
        // A thief may free the task at once, but its frame lasts as long as the current one.
        let frame = task.frame().map_or(ptr::null(), ptr::from_ref);
        if self.deque.push(task.as_ptr()) {
            // SAFETY: as just said.
            self.announce(unsafe { frame.as_ref() });
        }
    }

    /// Wakes a thread for a job of `frame`, if a seat is free.
    #[inline]
    fn announce(&self, frame: Option<&super::Frame>) {
        self.scheduler.wake(self.scheduler.choose(frame));
    }

    /// Runs a task, unless that would hold up the sync of `latch`, which does not wait for it.
    #[inline]
    fn run_popped(&self, entry: NonNull<Job>, latch: *const Latch) {
        // SAFETY: it came off the deque, so it is pending and ours.
        let job = unsafe { Pending::new(entry) };
        if !job.is_task() {
            self.refuse_to_pass(job);
        }
        // rayon's order of tasks forbids that, and a recording has no other worker to gain by it.
        if job.latch() != latch
            && !(self.is_hosted || self.is_recorded())
            && self.scheduler.injected.len() < AMPLE_JOBS * self.workers
        {
            // SAFETY: likewise, and its scope is waiting for this worker.
            return unsafe { self.scheduler.inject_task(job) };
        }
        // SAFETY: likewise.
        unsafe { job.run() };
    }

    /// Only a `Scope::sync` in the first half of a join can come upon that join's fork.
    #[cold]
    fn refuse_to_pass(&self, fork: Pending) -> ! {
        if self.deque.push(fork.as_ptr()) {
            self.announce(fork.frame());
        }
        panic!("`Scope::sync` was called inside a `join` or a loop; call it after that returns");
    }

    /// Runs the tasks pushed since `mark`, for the sync of `latch`, but for those that thieves take.
    #[inline]
    pub(crate) fn run_tasks_since(&self, mark: Mark, latch: *const Latch) {
        while self.deque.tail() > mark.0
            && let Some(task) = self.deque.pop()
        {
            self.run_popped(task, latch);
        }
    }

    /// Returns once `latch`, which is this worker's, is open.
    #[inline]
    pub(crate) fn wait(&self, latch: &Latch) {
        if !latch.is_open() {
            self.work_until_open(latch, self.scheduler.settings.waiter);
        }
    }

    #[cold]
    pub(super) fn work_until_open(&self, latch: &Latch, waiter: Waiter) {
        let only_under = (waiter == Waiter::Descendants).then_some(latch);
        let mut slept = false;
        while !latch.is_open() {
            if !self.search(only_under, WAITER_SPIN, || latch.is_open()) {
                latch.while_shut(|| self.sleep(only_under));
                slept = true;
            }
        }
        // It may have been woken for a job that it now leaves.
        if slept {
            self.scheduler.announce_waiting_jobs();
        }
    }

    /// The life of one of the pool's own threads.
    pub(crate) fn help(&self) {
        let scheduler = self.scheduler;
        let spin = match self.has_blocked_callers() {
            true => WAITER_SPIN,
            false => HELPER_SPIN,
        };
        while !scheduler.closing.load(Relaxed) {
            if scheduler.sleep.is_crowded() || !self.search(None, spin, || false) {
                self.sleep(None);
            }
        }
    }

    /// Looks for a job, and runs it. Returns false if `spin` passes with no job and no `stop`.
    fn search(&self, only_under: Option<&Latch>, spin: Duration, stop: impl Fn() -> bool) -> bool {
        let start = Instant::now();
        let (mut elapsed, mut pause, mut siblings) = (Duration::ZERO, 1, Vec::new());
        let found = loop {
            // A model cannot spin, so it makes one attempt.
            let last = elapsed >= spin || cfg!(loom);
            let effort = match last || elapsed >= PATIENCE {
                true => Effort::Starved,
                false => Effort::Polite,
            };
            let found = self.find_job(only_under, effort, Some(&mut siblings));
            if found.is_some() || last {
                break found;
            }
            if elapsed >= SELFISH_SPIN && self.has_blocked_callers() {
                std::thread::yield_now();
            }
            let stopped = (0..pause).any(|_| {
                std::hint::spin_loop();
                stop()
            });
            (elapsed, pause) = (start.elapsed(), LONGEST_PAUSE.min(2 * pause));
            if stopped {
                break None;
            }
        };
        (self.station.searching_nanos).fetch_add(elapsed.as_nanos() as u64, Relaxed);
        if let Some(job) = found {
            self.run_detached(job, siblings);
        }
        found.is_some() || stop()
    }

    /// Takes a job and, given a list for them, perhaps some of its `siblings` under the same count.
    pub(super) fn find_job(
        &self,
        only_under: Option<&Latch>,
        effort: Effort,
        mut siblings: Option<&mut Vec<Pending>>,
    ) -> Option<Pending> {
        if let Some(job) = self.is_hosted.then(|| self.take_own()).flatten() {
            return Some(job);
        }
        let scheduler = self.scheduler;
        let oldest = |queue| {
            scheduler.dequeue(queue, |jobs| {
                jobs.iter().position(|job| is_allowed(job, only_under))
            })
        };
        let stations = &scheduler.stations;
        let first = self.random_below(stations.count());
        let mut victims =
            ((first..stations.count()).chain(0..first)).filter_map(|it| stations.get(it));
        let stolen = victims.find_map(|victim| {
            (self.steal(victim, only_under, effort, siblings.as_deref_mut()))
                .or_else(|| self.is_hosted.then(|| oldest(&victim.detached))?)
        });
        stolen.or_else(|| oldest(&scheduler.injected))
    }

    pub(super) fn steal(
        &self,
        victim: &Station,
        only_under: Option<&Latch>,
        effort: Effort,
        siblings: Option<&mut Vec<Pending>>,
    ) -> Option<Pending> {
        let mut claim = victim.deque.claim(effort)?;
        // SAFETY: the claim keeps it pending.
        let job = unsafe { Pending::new(claim.get(0)) };
        if !is_allowed(&job, only_under) {
            return None;
        }
        let half = LARGEST_BATCH.min(1 + victim.deque.len() / 2);
        let mut count = 1;
        if let Some(siblings) = siblings.filter(|_| job.is_task() && half > 1) {
            let later = (1..claim.reach(half)).map(|older| claim.get(older));
            // SAFETY: the claim keeps these pending too.
            let later = later.map(|entry| unsafe { Pending::new(entry) });
            siblings.extend(later.take_while(|other| other.is_sibling(job)));
            count += siblings.len() as u64;
        }
        // SAFETY: the owner learns of the theft when the claim ends. Stations outlive jobs.
        unsafe { job.detach(&victim.parker) };
        if claim.keep(count) {
            self.announce(job.frame());
        }
        self.station.steals.fetch_add(1, Relaxed);
        Some(job)
    }

    pub(super) fn run_detached(&self, job: Pending, siblings: Vec<Pending>) {
        let (mark, latch) = (self.mark(), job.latch());
        for sibling in siblings {
            // SAFETY: their scope waits for `latch`, which is released only after they have gone.
            unsafe { self.push_task(sibling) };
        }
        // SAFETY: this worker took the job.
        unsafe { job.run() };
        self.run_tasks_since(mark, latch);
        if !latch.is_null() {
            // SAFETY: the job was counted when it was detached.
            unsafe { Latch::release(latch) };
        }
    }

    fn sleep(&self, only_under: Option<&Latch>) {
        let scheduler = self.scheduler;
        scheduler.sleep.lie_down(Sleeper {
            station: self.index,
            only_under: only_under.map(|latch| ptr::from_ref(latch).addr()),
        });
        // Nobody else is bound to run an injected job, so its waiter needs no seat for it.
        let is_needed =
            only_under.is_some() && scheduler.injected.holds(|job| is_allowed(job, only_under));
        if !is_needed {
            scheduler.announce_waiting_jobs();
            self.station.parker.park();
        }
        scheduler.sleep.get_up(self.index);
    }

    /// Knuth's linear congruential generator, which is ample for choosing a victim.
    fn random_below(&self, bound: usize) -> usize {
        let next = self.random.get().wrapping_mul(6_364_136_223_846_793_005);
        self.random
            .set(next.wrapping_add(1_442_695_040_888_963_407));
        (((self.random.get() >> 32) * bound as u64) >> 32) as usize
    }
}

fn is_allowed(job: &Pending, only_under: Option<&Latch>) -> bool {
    only_under.is_none_or(|latch| job.frame().is_some_and(|frame| frame.descends_from(latch)))
}
