//! A pool's settings, and the start of its threads.

use std::any::Any;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::sync::{Arc, Weak};
use std::{env, fmt, io, process, thread};

use workspan::host::{self, Host, Seat};

use crate::pool::Shared;
use crate::{ThreadPool, current, record};

/// The most threads that a pool has. A larger request is reduced to this.
pub fn max_num_threads() -> usize {
    host::MOST_WORKERS
}

/// Why a pool could not be built.
#[derive(Debug)]
pub struct ThreadPoolBuildError(pub(crate) Cause);

#[derive(Debug)]
pub(crate) enum Cause {
    GlobalExists,
    ThreadIsTaken,
    Thread(io::Error),
}

impl From<Cause> for ThreadPoolBuildError {
    fn from(cause: Cause) -> Self {
        Self(cause)
    }
}

impl std::fmt::Display for ThreadPoolBuildError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match &self.0 {
            // Programs compare this text with rayon's.
            Cause::GlobalExists => "The global thread pool has already been initialized.",
            Cause::ThreadIsTaken => "The current thread already belongs to a thread pool.",
            Cause::Thread(cause) => return cause.fmt(f),
        })
    }
}

impl std::error::Error for ThreadPoolBuildError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &self.0 {
            Cause::Thread(cause) => Some(cause),
            _ => None,
        }
    }
}

type ThreadHandler = Box<dyn Fn(usize) + Send + Sync>;
type PanicHandler = Box<dyn Fn(Box<dyn Any + Send>) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Handlers {
    start: Option<ThreadHandler>,
    exit: Option<ThreadHandler>,
    panic: Option<PanicHandler>,
}

impl Handlers {
    /// Runs `job`, whose panic has no caller to go to.
    pub(crate) fn guard(&self, job: impl FnOnce()) {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(job)) {
            let handle =
                |handler: &PanicHandler| catch_unwind(AssertUnwindSafe(|| handler(payload)));
            if !matches!(self.panic.as_ref().map(handle), Some(Ok(()))) {
                process::abort();
            }
        }
    }
}

/// One thread of a pool, for a [spawn handler](ThreadPoolBuilder::spawn_handler) to start.
pub struct ThreadBuilder {
    seat: Seat,
    name: Option<String>,
    stack_size: Option<usize>,
    /// A thread does not keep its pool open.
    pool: Weak<Shared>,
    handlers: Arc<Handlers>,
}

impl ThreadBuilder {
    /// Its number in the pool, from 0.
    pub fn index(&self) -> usize {
        self.seat.index()
    }

    /// The name that it should have.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The bytes of stack that it should have.
    pub fn stack_size(&self) -> Option<usize> {
        self.stack_size
    }

    /// Makes the calling thread work for the pool, until that is dropped and its jobs are done.
    pub fn run(self) {
        let (index, handlers) = (self.index(), &*self.handlers);
        let call = |handler: &Option<ThreadHandler>| {
            handlers.guard(|| handler.iter().for_each(|handler| handler(index)));
        };
        let outer = current::set_pool(self.pool);
        (self.seat).work(|| call(&handlers.start), || call(&handlers.exit));
        current::set_pool(outer);
    }

    fn spawn_with<T>(
        self,
        spawn: impl FnOnce(thread::Builder, Self) -> io::Result<T>,
    ) -> io::Result<()> {
        let mut builder = thread::Builder::new();
        if let Some(name) = self.name() {
            builder = builder.name(name.into());
        }
        if let Some(bytes) = self.stack_size {
            builder = builder.stack_size(bytes);
        }
        spawn(builder, self).map(drop)
    }
}

impl fmt::Debug for ThreadBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("ThreadBuilder"))
            .field("index", &self.index())
            .field("name", &self.name)
            .field("stack_size", &self.stack_size)
            .finish_non_exhaustive()
    }
}

/// A way to start threads. Other crates cannot name it.
pub trait Starter {
    fn start(&mut self, thread: ThreadBuilder) -> io::Result<()>;
}

/// Starts threads with the standard library.
#[derive(Debug, Default)]
pub struct Standard;

impl Starter for Standard {
    fn start(&mut self, thread: ThreadBuilder) -> io::Result<()> {
        thread.spawn_with(|builder, thread| builder.spawn(|| thread.run()))
    }
}

impl<F: FnMut(ThreadBuilder) -> io::Result<()>> Starter for F {
    fn start(&mut self, thread: ThreadBuilder) -> io::Result<()> {
        self(thread)
    }
}

/// The settings of a [`ThreadPool`], or of the global pool.
pub struct ThreadPoolBuilder<S = Standard> {
    settings: Settings,
    starter: S,
}

#[derive(Default)]
struct Settings {
    /// 0 for the default.
    threads: usize,
    use_current_thread: bool,
    stack_size: Option<usize>,
    name: Option<Box<dyn FnMut(usize) -> String>>,
    handlers: Handlers,
}

impl Default for ThreadPoolBuilder {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            starter: Standard,
        }
    }
}

impl ThreadPoolBuilder {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lends `with_pool` a pool whose threads may borrow, and waits for them to end. Each thread
    /// calls `wrapper`, which must call [`ThreadBuilder::run`].
    pub fn build_scoped<W, F, R>(self, wrapper: W, with_pool: F) -> Result<R, ThreadPoolBuildError>
    where
        W: Fn(ThreadBuilder) + Sync,
        F: FnOnce(&ThreadPool) -> R,
    {
        thread::scope(|threads| {
            let builder = self.spawn_handler(|thread| {
                thread.spawn_with(|builder, it| builder.spawn_scoped(threads, || wrapper(it)))
            });
            Ok(with_pool(&builder.build()?))
        })
    }
}

impl<S: Starter> ThreadPoolBuilder<S> {
    /// Starts the pool.
    pub fn build(self) -> Result<ThreadPool, ThreadPoolBuildError> {
        // A profile would blame the start of the threads on the serial code before the first loop.
        match record::is_on() {
            true => record::off_the_clock(Location::caller(), || self.start()),
            false => self.start(),
        }
    }

    fn start(mut self) -> Result<ThreadPool, ThreadPoolBuildError> {
        let mut settings = self.settings;
        if settings.use_current_thread && host::thread_index().is_some() {
            return Err(Cause::ThreadIsTaken.into());
        }
        if settings.use_current_thread {
            record::refuse_current_thread();
        }
        let (host, seats) = Host::new(thread_count(settings.threads));
        let handlers = Arc::new(settings.handlers);
        // If a thread cannot start, dropping this ends the others.
        let pool = Arc::new(Shared::new(host, Arc::clone(&handlers)));
        let mut seats = seats.into_iter();
        let own_seat = settings.use_current_thread.then(|| seats.next()).flatten();
        for seat in seats {
            let thread = ThreadBuilder {
                name: settings.name.as_mut().map(|name| name(seat.index())),
                seat,
                stack_size: settings.stack_size,
                pool: Arc::downgrade(&pool),
                handlers: Arc::clone(&handlers),
            };
            self.starter.start(thread).map_err(Cause::Thread)?;
        }
        if let Some(seat) = own_seat {
            seat.keep().map_err(|_| Cause::ThreadIsTaken)?;
            current::set_pool(Arc::downgrade(&pool));
        }
        Ok(ThreadPool(pool))
    }

    /// Starts the pool that is used outside any other. It fails if that has been built or used.
    pub fn build_global(self) -> Result<(), ThreadPoolBuildError> {
        current::build_global(|| self.build())
    }
}

impl<S> ThreadPoolBuilder<S> {
    /// Has `spawn` start each thread, which must then call [`ThreadBuilder::run`].
    pub fn spawn_handler<F>(self, spawn: F) -> ThreadPoolBuilder<F>
    where
        F: FnMut(ThreadBuilder) -> io::Result<()>,
    {
        ThreadPoolBuilder {
            settings: self.settings,
            starter: spawn,
        }
    }

    /// Names each thread after its index.
    pub fn thread_name<F>(mut self, name: F) -> Self
    where
        F: FnMut(usize) -> String + 'static,
    {
        self.settings.name = Some(Box::new(name));
        self
    }

    /// With 0, the default, it is `RAYON_NUM_THREADS` or else the number of CPUs.
    pub fn num_threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads;
        self
    }

    /// Makes the building thread number 0 of the pool, for good. It runs jobs only while it waits
    /// in a parallel call or yields, and it calls no start or exit handler.
    pub fn use_current_thread(mut self) -> Self {
        self.settings.use_current_thread = true;
        self
    }

    /// Takes the panics of detached tasks and of the other handlers. Without it, or if it panics
    /// itself, they abort the process.
    pub fn panic_handler<H>(mut self, handler: H) -> Self
    where
        H: Fn(Box<dyn Any + Send>) + Send + Sync + 'static,
    {
        self.settings.handlers.panic = Some(Box::new(handler));
        self
    }

    /// The stack of each thread; the standard library's by default.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.settings.stack_size = Some(bytes);
        self
    }

    /// Each thread calls `handler` with its index, before its first job.
    pub fn start_handler<H>(mut self, handler: H) -> Self
    where
        H: Fn(usize) + Send + Sync + 'static,
    {
        self.settings.handlers.start = Some(Box::new(handler));
        self
    }

    /// Each thread calls `handler` with its index, after its last job.
    pub fn exit_handler<H>(mut self, handler: H) -> Self
    where
        H: Fn(usize) + Send + Sync + 'static,
    {
        self.settings.handlers.exit = Some(Box::new(handler));
        self
    }
}

impl<S> fmt::Debug for ThreadPoolBuilder<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("ThreadPoolBuilder"))
            .field("num_threads", &self.settings.threads)
            .field("use_current_thread", &self.settings.use_current_thread)
            .field("stack_size", &self.settings.stack_size)
            .finish_non_exhaustive()
    }
}

/// The size of a pool for which the program asked for `asked` threads, or with 0, for the default.
pub(crate) fn thread_count(asked: usize) -> usize {
    let variable = |name| env::var(name).ok()?.parse().ok();
    let count = (Some(asked).filter(|&count| count > 0))
        .or_else(|| variable("RAYON_NUM_THREADS").or_else(|| variable("RAYON_RS_NUM_CPUS")))
        .filter(|&count| count > 0)
        .unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
    count.min(max_num_threads())
}
