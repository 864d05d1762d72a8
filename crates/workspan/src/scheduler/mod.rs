//! The work-stealing scheduler. Each protocol has a note at the top of its file and a model in
//! `models.rs`.
//!
//! | module | its job |
//! |---|---|
//! | `deque`, `private`, `barrier` | where jobs wait, and how a job is taken exactly once |
//! | `job`, `arena` | what a job is, and where a scope's tasks live |
//! | `latch` | how a sync waits for its stolen jobs |
//! | `frame`, `views` | ancestry and cancellation; the serial order of reducers' views |
//! | `worker`, `local` | what one thread does, and how it finds itself |
//! | `sleep` | seats, and who is woken |
//! | `entry`, `queue` | how an outside thread's call gets in, and where it waits |
//! | `hosted` | detached jobs, mail for one thread, and yields |

pub(crate) mod arena;
mod barrier;
mod deque;
pub(crate) mod entry;
pub(crate) mod frame;
mod hosted;
pub(crate) mod job;
pub(crate) mod latch;
pub(crate) mod local;
#[cfg(all(test, loom))]
mod models;
mod private;
mod queue;
mod sleep;
mod sync;
pub(crate) mod views;
pub(crate) mod worker;

use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

use crate::{Caller, Stats, Waiter};
use deque::{Deque, Effort};
use frame::Frame;
use job::{Job, Pending};
use latch::Parker;
use queue::Queue;
use sleep::{Chosen, Sleep};
use sync::atomic::AtomicBool;
use sync::atomic::Ordering::Relaxed;
use sync::{Mutex, lock, thread};
use worker::Worker;

/// Statistics are no part of any protocol, so loom need not explore them.
type Counter = std::sync::atomic::AtomicU64;

pub(crate) struct Settings {
    pub(crate) workers: usize,
    pub(crate) caller: Caller,
    pub(crate) waiter: Waiter,
    pub(crate) stack_size: usize,
    /// One for each thread that may be started.
    pub(crate) thread_names: Vec<String>,
    /// Whether its workers are the threads that the profiler records.
    pub(crate) recorded: bool,
}

/// The part of a worker that other threads see.
struct Station {
    deque: Deque<Job>,
    /// Its jobs that no sync waits for, and the jobs that only it may run. See `hosted`.
    detached: Queue,
    mail: Queue,
    parker: Arc<Parker>,
    /// Whether a caller has it. The stations of the pool's own threads are never lent.
    lent: AtomicBool,
    steals: Counter,
    searching_nanos: Counter,
}

impl Station {
    fn new(lent: bool) -> Self {
        Self {
            deque: Deque::new(),
            detached: Queue::default(),
            mail: Queue::default(),
            parker: Arc::default(),
            lent: AtomicBool::new(lent),
            steals: Counter::new(0),
            searching_nanos: Counter::new(0),
        }
    }
}

pub(crate) struct Scheduler {
    pub(crate) settings: Settings,
    /// One for each of the pool's threads, then as many as there have been callers at once.
    stations: sync::AppendOnly<Station>,
    /// Jobs from threads that have no deque here.
    injected: Queue,
    sleep: Sleep,
    closing: AtomicBool,
    threads: Mutex<Vec<thread::JoinHandle<()>>>,
    this: Weak<Self>,
}

impl Scheduler {
    pub(crate) fn new(settings: Settings) -> Arc<Self> {
        barrier::prepare();
        let callers = usize::from(settings.caller == Caller::Works);
        let threads = settings.thread_names.len();
        Arc::new_cyclic(|this| Self {
            stations: (0..threads + callers)
                .map(|_| Station::new(false))
                .collect(),
            injected: Queue::default(),
            sleep: Sleep::new(settings.workers - callers, threads),
            closing: AtomicBool::new(false),
            threads: Mutex::default(),
            this: Weak::clone(this),
            settings,
        })
    }

    /// Starts a thread for each free seat. Spare threads are started when they are needed.
    pub(crate) fn fill_seats(&self) -> io::Result<()> {
        let callers = usize::from(self.settings.caller == Caller::Works);
        (callers..self.settings.workers)
            .filter_map(|_| self.sleep.choose(None, false))
            .try_for_each(|chosen| self.rouse(chosen))
    }

    /// Ends the threads, and waits for them. No job may be pending.
    pub(crate) fn close(&self) {
        self.closing.store(true, Relaxed);
        // The parker's lock carries `closing` to its thread.
        (self.stations.iter()).for_each(|(_, station)| station.parker.unpark());
        // A thread that is starting another lists it before it ends.
        for thread in std::iter::from_fn(|| lock(&self.threads).pop()) {
            // Jobs catch their own panics, so a thread has none to report.
            _ = thread.join();
        }
    }

    pub(crate) fn stats(&self) -> Stats {
        let total = |counter: fn(&Station) -> &Counter| -> u64 {
            let counts = self.stations.iter();
            counts.map(|(_, it)| counter(it).load(Relaxed)).sum()
        };
        Stats {
            steals: total(|station| &station.steals),
            idle: Duration::from_nanos(total(|station| &station.searching_nanos))
                + self.sleep.vacant_time(),
        }
    }

    /// Queues a task that no deque of this scheduler can take.
    ///
    /// # Safety
    /// The task is in no queue, and its scope is open.
    pub(crate) unsafe fn inject_task(&self, task: Pending) {
        // SAFETY: the latch is the scope's.
        unsafe { &*task.latch() }.add_job();
        self.enqueue(&self.injected, task);
    }

    /// Whom to wake for a job of `frame`, if a seat is free.
    #[inline]
    fn choose(&self, frame: Option<&Frame>) -> Option<Chosen> {
        (self.sleep.is_work_wanted()).then(|| self.sleep.choose(frame, false))?
    }

    /// Wakes a thread for the oldest job of each queue, while seats are free.
    fn announce_waiting_jobs(&self) {
        self.wake(self.injected.choose_for_oldest(&self.sleep));
        let stations = self.stations.iter();
        for (_, station) in stations.take_while(|_| self.sleep.is_work_wanted()) {
            self.wake(station.detached.choose_for_oldest(&self.sleep));
            self.wake(station.deque.claim(Effort::Thorough).and_then(|claim| {
                // SAFETY: the claim keeps it pending.
                self.choose(unsafe { Pending::new(claim.get(0)) }.frame())
            }));
        }
    }

    #[inline]
    fn wake(&self, chosen: Option<Chosen>) {
        if let Some(chosen) = chosen {
            // Without a spare thread, the job waits for one of the others.
            _ = self.rouse(chosen);
        }
    }

    fn rouse(&self, chosen: Chosen) -> io::Result<()> {
        match chosen {
            Chosen::Sleeping(index) => self.stations[index].parker.unpark(),
            Chosen::Unstarted(index) => self.start(index).inspect_err(|_| self.sleep.forfeit())?,
        }
        Ok(())
    }

    fn start(&self, index: usize) -> io::Result<()> {
        let this = self.this.upgrade().ok_or(io::ErrorKind::NotFound)?;
        let thread = thread::Builder::new()
            .name(self.settings.thread_names[index].clone())
            .stack_size(self.settings.stack_size)
            .spawn(move || {
                // SAFETY: each of these stations is chosen once, and is never lent.
                let worker = unsafe { Worker::new(&this, index, this.settings.workers) };
                local::as_worker(&worker, || worker.help());
            })?;
        lock(&self.threads).push(thread);
        Ok(())
    }
}
