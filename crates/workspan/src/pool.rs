//! Pools of workers, and the global one.

use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, io};

use workspan_trace::process::{self, COUNT_ASKED, RECORD_INTO, TIME_INTO};

use crate::host::MOST_WORKERS;
use crate::scheduler::worker::Worker;
use crate::scheduler::{Scheduler, Settings, local};
use crate::{Mode, Parallel, profile};

/// That of a main thread on Linux, since the same job may run on either.
const DEFAULT_STACK_SIZE: usize = 8 << 20;

static GLOBAL: OnceLock<Pool> = OnceLock::new();

/// What an outside thread does when it calls into a pool.
///
/// ```
/// use workspan::{Caller, Pool, thread_index};
/// let pool = Pool::builder().workers(1).caller(Caller::Blocks).build()?;
/// assert!(pool.install(thread_index).is_some());
/// # Ok::<(), workspan::PoolError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Caller {
    /// It is one of the workers, so a small region wakes nobody up to begin. Each further caller
    /// at the same time is one worker more.
    #[default]
    Works,
    /// It sleeps, and jobs run only on the pool's own threads, as in rayon. One of those that calls
    /// into another pool runs [anything](Waiter::Anything) meanwhile, since that pool may call back.
    Blocks,
}

/// What a worker may run while it waits at a sync for its stolen children.
///
/// ```
/// use workspan::{Pool, Waiter};
/// let pool = Pool::builder().waiter(Waiter::Anything).build()?;
/// assert_eq!(pool.install(|| workspan::join(|| 1, || 2)), (1, 2));
/// # Ok::<(), workspan::PoolError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Waiter {
    /// Only jobs that the sync is waiting for. With none, it sleeps and a spare thread takes its
    /// place, up to twice as many threads as workers. A lock may be held across a parallel call.
    #[default]
    Descendants,
    /// Any job, as in rayon, and there are no spare threads. That job may want a lock that the
    /// waiter holds, and it delays the waiter and deepens its stack.
    Anything,
}

/// Why a pool could not be built.
///
/// ```
/// let error = workspan::Pool::new(0).unwrap_err();
/// assert_eq!(error.to_string(), "the worker count is `0`; use a whole number from 1 to 16384");
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum PoolError {
    /// The number of workers is not a number, or is out of range.
    Workers {
        /// Where it came from.
        place: &'static str,
        /// What it was.
        value: String,
    },
    /// The system cannot take this as a thread's name.
    ThreadName(String),
    /// The system refused a thread.
    Thread(io::Error),
    /// The global pool had been built or used before.
    GlobalExists,
}

// A derive macro would add syn to the build of every program that uses this crate.
impl std::fmt::Display for PoolError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Workers { place, value } => write!(
                f,
                "{place} is `{value}`; use a whole number from 1 to {MOST_WORKERS}"
            ),
            Self::ThreadName(name) => write!(
                f,
                "the thread name {name:?} has a NUL character; leave it out"
            ),
            Self::Thread(cause) => write!(
                f,
                "cannot start a worker thread: {cause}; ask for fewer workers or a smaller stack"
            ),
            Self::GlobalExists => f.write_str(
                "the global pool already exists; build it before the first parallel call",
            ),
        }
    }
}

impl std::error::Error for PoolError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Thread(cause) => Some(cause),
            _ => None,
        }
    }
}

/// A pool's counters since it was built.
///
/// ```
/// let pool = workspan::Pool::new(1)?;
/// pool.install(|| workspan::join(|| (), || ()));
/// assert_eq!(pool.stats().steals, 0);
/// # Ok::<(), workspan::PoolError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// How often a thief took work from a deque.
    pub steals: u64,
    /// The time that workers had no job, summed over them. A caller counts only during its call.
    pub idle: Duration,
}

/// A set of workers. Dropping it ends its threads and waits for them.
///
/// ```
/// let pool = workspan::Pool::new(4)?;
/// assert_eq!(pool.install(|| workspan::join(|| 1, || 2)), (1, 2));
/// # Ok::<(), workspan::PoolError>(())
/// ```
pub struct Pool(Arc<Scheduler>);

impl Pool {
    /// A pool of `workers`, with the other settings at their defaults.
    ///
    /// ```
    /// assert!(workspan::Pool::new(2).is_ok());
    /// ```
    pub fn new(workers: usize) -> Result<Self, PoolError> {
        Self::builder().workers(workers).build()
    }

    /// The default settings, to be changed and [built](PoolBuilder::build).
    ///
    /// ```
    /// assert!(workspan::Pool::builder().build().is_ok());
    /// ```
    pub fn builder() -> PoolBuilder {
        PoolBuilder {
            workers: None,
            caller: Caller::default(),
            waiter: Waiter::default(),
            stack_size: DEFAULT_STACK_SIZE,
            thread_name: Box::new(|index| format!("workspan-{index}")),
        }
    }

    /// Runs `action`, and every parallel call in it, in this pool. Any number of threads may call
    /// this at once.
    ///
    /// ```
    /// let pool = workspan::Pool::new(3)?;
    /// assert_eq!(pool.install(workspan::workers), 3);
    /// # Ok::<(), workspan::PoolError>(())
    /// ```
    pub fn install<R: Send>(&self, action: impl FnOnce() -> R + Send) -> R {
        if workspan_trace::is_recording() {
            return profile::alone(self.0.settings.workers, action);
        }
        self.0.install(action)
    }

    /// How many workers it has.
    ///
    /// ```
    /// assert_eq!(workspan::Pool::new(3)?.workers(), 3);
    /// # Ok::<(), workspan::PoolError>(())
    /// ```
    pub fn workers(&self) -> usize {
        process::tell(COUNT_ASKED, 1);
        self.0.settings.workers
    }

    /// Its steals and idle time so far.
    ///
    /// ```
    /// let pool = workspan::Pool::new(2)?;
    /// let before = pool.stats();
    /// pool.install(|| workspan::for_each(0..1000, |_| ()));
    /// println!("{} steals", pool.stats().steals - before.steals);
    /// # Ok::<(), workspan::PoolError>(())
    /// ```
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Pool of {} workers", self.0.settings.workers)
    }
}

/// The settings of a [`Pool`].
///
/// ```
/// let pool = workspan::Pool::builder().workers(4).stack_size(64 << 20).build()?;
/// # Ok::<(), workspan::PoolError>(())
/// ```
#[must_use]
pub struct PoolBuilder {
    workers: Option<usize>,
    caller: Caller,
    waiter: Waiter,
    stack_size: usize,
    thread_name: Box<dyn FnMut(usize) -> String>,
}

impl PoolBuilder {
    /// The default is `WORKSPAN_WORKERS`, or else the number of CPUs that the process may use.
    ///
    /// ```
    /// assert_eq!(workspan::Pool::builder().workers(3).build()?.workers(), 3);
    /// # Ok::<(), workspan::PoolError>(())
    /// ```
    pub fn workers(mut self, workers: usize) -> Self {
        self.workers = Some(workers);
        self
    }

    /// The stack of each of the pool's own threads; 8 MiB by default. A caller keeps its own.
    ///
    /// ```
    /// assert!(workspan::Pool::builder().stack_size(1 << 20).build().is_ok());
    /// ```
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.stack_size = bytes;
        self
    }

    /// Names each thread after its [index](thread_index); `workspan-0` and so on by default.
    ///
    /// ```
    /// let builder = workspan::Pool::builder().thread_name(|index| format!("solver-{index}"));
    /// assert!(builder.build().is_ok());
    /// ```
    pub fn thread_name(mut self, name: impl FnMut(usize) -> String + 'static) -> Self {
        self.thread_name = Box::new(name);
        self
    }

    /// Whether a calling thread works, as it does by default.
    ///
    /// ```
    /// assert!(workspan::Pool::builder().caller(workspan::Caller::Blocks).build().is_ok());
    /// ```
    pub fn caller(mut self, caller: Caller) -> Self {
        self.caller = caller;
        self
    }

    /// What a worker runs while it waits; only its descendants by default.
    ///
    /// ```
    /// assert!(workspan::Pool::builder().waiter(workspan::Waiter::Anything).build().is_ok());
    /// ```
    pub fn waiter(mut self, waiter: Waiter) -> Self {
        self.waiter = waiter;
        self
    }

    /// Starts the pool.
    ///
    /// ```
    /// assert!(workspan::Pool::builder().workers(0).build().is_err());
    /// ```
    pub fn build(self) -> Result<Pool, PoolError> {
        let given = (self.workers).map(|it| parse_workers("the worker count", &it.to_string()));
        // The profiler scales all times to its run on one worker, so it chooses every pool's size.
        let is_profiled = [RECORD_INTO, TIME_INTO].map(std::env::var_os) != [None, None];
        let workers =
            (given.transpose()?.filter(|_| !is_profiled)).map_or_else(default_workers, Ok)?;
        let threads = match self.waiter {
            Waiter::Descendants => 2 * workers,
            Waiter::Anything => workers,
        } - usize::from(self.caller == Caller::Works);
        // Named now, because a panic while a spare thread starts would unwind past pending jobs.
        let thread_names: Vec<String> = (0..threads).map(self.thread_name).collect();
        if let Some(name) = thread_names.iter().find(|name| name.contains('\0')) {
            return Err(PoolError::ThreadName(name.clone()));
        }
        let pool = Pool(Scheduler::new(Settings {
            workers,
            caller: self.caller,
            waiter: self.waiter,
            stack_size: self.stack_size,
            thread_names,
            recorded: false,
        }));
        if !workspan_trace::is_recording() {
            pool.0.fill_seats().map_err(PoolError::Thread)?;
        }
        Ok(pool)
    }

    /// Starts the pool, and makes it the one that parallel calls use outside any other.
    ///
    /// ```standalone_crate
    /// workspan::Pool::builder().workers(3).build_global()?;
    /// assert_eq!(workspan::workers(), 3);
    /// assert!(workspan::Pool::builder().build_global().is_err());
    /// # Ok::<(), workspan::PoolError>(())
    /// ```
    pub fn build_global(self) -> Result<(), PoolError> {
        (GLOBAL.set(self.build()?)).map_err(|_| PoolError::GlobalExists)
    }
}

impl fmt::Debug for PoolBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("PoolBuilder")
            .finish_non_exhaustive()
    }
}

fn parse_workers(place: &'static str, value: &str) -> Result<usize, PoolError> {
    let workers = value.trim().parse().ok();
    (workers.filter(|workers| (1..=MOST_WORKERS).contains(workers))).ok_or_else(|| {
        let value = value.to_owned();
        PoolError::Workers { place, value }
    })
}

fn default_workers() -> Result<usize, PoolError> {
    match std::env::var_os(process::WORKERS).filter(|value| !value.is_empty()) {
        Some(value) => parse_workers(process::WORKERS, &value.to_string_lossy()),
        None => Ok(std::thread::available_parallelism().map_or(1, usize::from)),
    }
}

/// A guess at the worker count would spoil a scaling study, so a bad one is a panic.
fn global() -> &'static Pool {
    GLOBAL.get_or_init(|| (Pool::builder().build()).unwrap_or_else(|error| panic!("{error}")))
}

/// Runs `action` on this thread's worker, or else on one of the global pool.
#[inline]
pub(crate) fn enter<R: Send>(action: impl FnOnce(&Worker<'_>) -> R + Send) -> R {
    local::with_worker(|worker| match worker {
        Some(worker) => action(worker),
        None => global().install(|| local::with_worker(|it| action(it.expect("a worker")))),
    })
}

/// How many workers the current pool has, or 1 in an [elided](Mode) program.
///
/// ```
/// assert!(workspan::workers() >= 1);
/// ```
///
/// # Panics
/// Like any call that starts the global pool: if `WORKSPAN_WORKERS` is not a number of workers, or
/// the system refuses the threads. [`PoolBuilder::build_global`] returns those errors instead.
#[inline]
pub fn workers() -> usize {
    process::tell(COUNT_ASKED, 1);
    size()
}

/// As [`workers`], for a use that leaves the program's graph as it is.
#[inline]
pub(crate) fn size() -> usize {
    if !Parallel::PARALLEL {
        return 1;
    }
    let global = || global().0.settings.workers;
    local::with_worker(|worker| worker.map_or_else(global, |it| it.workers))
}

/// The counters of the current pool.
///
/// ```
/// println!("idle for {:?}", workspan::stats().idle);
/// ```
pub fn stats() -> Stats {
    local::with_worker(|worker| {
        worker.map_or_else(|| global().stats(), |it| it.scheduler().stats())
    })
}

/// This thread's number among its pool's own threads, or `None` on any other, a caller included.
///
/// It is below twice [`workers`], or below `workers` with [`Waiter::Anything`].
///
/// ```
/// assert_eq!(workspan::thread_index(), None);
/// ```
pub fn thread_index() -> Option<usize> {
    local::with_worker(|worker| worker?.thread_index())
}
