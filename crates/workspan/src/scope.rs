//! Any number of spawns, and their sync.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::join::Site;
use crate::scheduler::arena::{self, Arena, Share};
use crate::scheduler::entry::Guest;
use crate::scheduler::frame::Frame;
use crate::scheduler::job::{Job, Kind, Pending};
use crate::scheduler::latch::{Latch, Parker};
use crate::scheduler::views::{self, Gap};
use crate::scheduler::worker::{Mark, Worker};
use crate::scheduler::{Scheduler, local};
use crate::{Mode, Parallel, pool};

/// A recorded program has no thieves, so past this many waiting tasks it runs new ones at once.
const LARGEST_RECORDED_BACKLOG: u64 = 4096;

/// Calls `body`, and returns when it and every task spawned in the scope have ended.
///
/// Tasks may borrow whatever outlives the scope, and may spawn more tasks.
///
/// ```
/// let mut squares = [0; 8];
/// workspan::scope(|s| {
///     for (i, square) in squares.iter_mut().enumerate() {
///         s.spawn(move |_| *square = i * i);
///     }
/// });
/// assert_eq!(squares[7], 49);
/// ```
///
/// # Panics
/// If the body or a task panics, the other tasks still run. The scope then panics with the first
/// payload that it caught.
#[inline]
#[track_caller]
pub fn scope<'scope, F, R>(body: F) -> R
where
    F: FnOnce(&Scope<'scope>) -> R + Send,
    R: Send,
{
    let site = Location::caller();
    if !Parallel::PARALLEL {
        return Scope::run(None, site, body);
    }
    pool::enter(|worker| Scope::run(Some(worker), site, body))
}

/// Whether any scope around the running code has been [aborted](Scope::abort).
///
/// ```
/// workspan::scope(|s| {
///     s.abort();
///     assert_eq!(workspan::join(workspan::is_aborted, || 2), (true, 2));
/// });
/// assert!(!workspan::is_aborted());
/// ```
#[inline]
pub fn is_aborted() -> bool {
    local::frame_is(Frame::is_aborted)
}

/// The handle through which the body and the tasks of a [`scope`] spawn.
///
/// ```
/// fn count_down(s: &workspan::Scope<'_>, n: u32) {
///     if n > 0 {
///         s.spawn(move |s| count_down(s, n - 1));
///     }
/// }
/// workspan::scope(|s| count_down(s, 100));
/// ```
#[repr(C)]
pub struct Scope<'scope> {
    /// The frame of the tasks, whose parent is that of the body. It comes first, so that a task's
    /// pointer to it is also its pointer to the scope.
    frame: Frame,
    /// `None` if the scope is elided.
    home: Option<Home>,
    /// Where the views of the body begin, if a reducer is in force.
    first_view: usize,
    probe: Option<(Site, Mutex<Option<workspan_trace::Scope>>)>,
    /// Payloads are only dropped by the scope's owner, since dropping one may panic too.
    panics: Mutex<Vec<Box<dyn Any + Send>>>,
    /// Invariant, or a task could borrow something that ends before the scope.
    lifetime: PhantomData<fn(&'scope ()) -> &'scope ()>,
}

/// Where a scope's body runs.
struct Home {
    scheduler: *const Scheduler,
    /// Only ever compared.
    worker: *const (),
    first_task: Mark,
}

// SAFETY: its pointers are to frames, a latch and a scheduler, which outlive it and which other
// threads use only through atomics and locks.
unsafe impl Sync for Scope<'_> {}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'scope> Scope<'scope> {
    /// Runs a scope on `worker`, or with none, its serial elision.
    #[inline]
    pub(crate) fn run<R>(
        worker: Option<&Worker<'_>>,
        site: Site,
        body: impl FnOnce(&Self) -> R,
    ) -> R {
        let home = worker.map(|worker| Home {
            scheduler: worker.scheduler(),
            worker: ptr::from_ref(worker).cast(),
            first_task: worker.mark(),
        });
        let recorded = worker.is_some_and(Worker::is_recorded).then_some(site);
        let wait = |scope: &Self| scope.wait_for_tasks(worker);
        Self::open(home, worker.map(Worker::parker), recorded, body, wait)
    }

    /// Runs a scope whose tasks go to `scheduler`, on a thread that is not one of its workers.
    pub(crate) fn run_as_guest<R>(scheduler: &Scheduler, body: impl FnOnce(&Self) -> R) -> R {
        let home = Home {
            scheduler,
            worker: ptr::dangling(),
            first_task: Mark::NONE,
        };
        local::with_worker(|worker| {
            let guest = Guest::new(worker);
            Self::open(Some(home), Some(&guest.parker), None, body, |scope| {
                // SAFETY: the latch outlives the scope.
                guest.wait(unsafe { &*scope.frame.latch() });
                scope.wait_for_tasks(None);
            })
        })
    }

    /// Runs `body`, and then `wait`, which must return only once every task has ended.
    #[inline]
    fn open<R>(
        home: Option<Home>,
        parker: Option<&Arc<Parker>>,
        recorded: Option<Site>,
        body: impl FnOnce(&Self) -> R,
        wait: impl FnOnce(&Self),
    ) -> R {
        // SAFETY: the parker outlives this call.
        let latch = unsafe { Latch::new(parker) };
        // SAFETY: the current frame outlives this call.
        let body_frame = unsafe { Frame::new(local::frame(), &latch) }.of_scope();
        let scope = Self {
            // SAFETY: `body_frame` was declared first.
            frame: unsafe { Frame::new(&body_frame, &latch) },
            home,
            first_view: if body_frame.reducing {
                views::mark()
            } else {
                0
            },
            probe: recorded
                .map(|site| (site, Mutex::new(Some(workspan_trace::Scope::enter(site))))),
            panics: Mutex::default(),
            lifetime: PhantomData,
        };
        let result = local::in_frame(&body_frame, || scope.catch(|| body(&scope)));
        wait(&scope);
        let panics = scope.panics.into_inner();
        let panics = panics.unwrap_or_else(PoisonError::into_inner);
        // The others go first: one that panicked while this thread unwinds would end the process.
        let first = panics.into_iter().reduce(|first, other| {
            std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(other))));
            first
        });
        match first {
            Some(panic) => resume_unwind(panic),
            None => result.expect("a body that did not panic"),
        }
    }

    /// Spawns `task`, which will have ended, or been [cancelled](Self::abort), by the next sync.
    ///
    /// ```
    /// let mut answer = 0;
    /// workspan::scope(|s| s.spawn(|_| answer = 42));
    /// assert_eq!(answer, 42);
    /// ```
    #[inline]
    #[track_caller]
    pub fn spawn<F>(&self, task: F)
    where
        F: FnOnce(&Scope<'scope>) + Send + 'scope,
    {
        self.spawn_always(Location::caller(), move |scope| {
            if !scope.is_aborted() {
                task(scope);
            }
        });
    }

    #[inline]
    pub(crate) fn spawn_always(&self, site: Site, task: impl FnOnce(&Self) + Send + 'scope) {
        if self.frame.reducing || self.probe.is_some() {
            self.submit_observed(site, task);
        } else {
            self.submit(task);
        }
    }

    /// Waits for every task spawned so far; the body then goes on. Their panics wait for the end of
    /// the scope.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    /// let done = AtomicU32::new(0);
    /// workspan::scope(|s| {
    ///     for round in 1..=3 {
    ///         s.spawn(|_| _ = done.fetch_add(1, Relaxed));
    ///         s.spawn(|_| _ = done.fetch_add(1, Relaxed));
    ///         s.sync();
    ///         assert_eq!(done.load(Relaxed), 2 * round);
    ///     }
    /// });
    /// ```
    ///
    /// # Panics
    /// It is for the scope's body itself. In a task, which would wait for itself, or in a nested
    /// scope it panics, and inside a `join` or a loop it may.
    #[track_caller]
    pub fn sync(&self) {
        local::with_worker(|worker| {
            let here = worker.map_or(ptr::null(), |worker| ptr::from_ref(worker).cast());
            assert!(
                ptr::eq(local::frame(), self.body_frame())
                    && self.home.as_ref().is_none_or(|home| home.worker == here),
                "`Scope::sync` was not called by the scope's own body; open a nested scope here"
            );
            self.wait_for_tasks(worker);
        });
        if let Some((site, probe)) = &self.probe {
            let mut probe = lock(probe);
            // The old one must end before the new one begins.
            *probe = None;
            *probe = Some(workspan_trace::Scope::enter(site));
        }
    }

    /// Cancels the tasks that have not started, here and in every scope nested in this one, now and
    /// from now on. Their closures are dropped. Running code goes on, and may [poll](Self::is_aborted).
    ///
    /// A [`join`](crate::join) or a loop is never cut short.
    ///
    /// ```
    /// let found = std::sync::OnceLock::new();
    /// workspan::scope(|s| {
    ///     for n in 2..1000 {
    ///         let found = &found;
    ///         s.spawn(move |s| {
    ///             if 8633 % n == 0 {
    ///                 found.get_or_init(|| n);
    ///                 s.abort();
    ///             }
    ///         });
    ///     }
    /// });
    /// assert!(matches!(found.get(), Some(89 | 97)));
    /// ```
    pub fn abort(&self) {
        self.body_frame().abort();
    }

    /// Whether this scope, or one around it, has been aborted.
    ///
    /// ```
    /// workspan::scope(|outer| {
    ///     outer.abort();
    ///     workspan::scope(|inner| assert!(inner.is_aborted()));
    /// });
    /// ```
    #[inline]
    pub fn is_aborted(&self) -> bool {
        self.frame.is_aborted()
    }

    fn body_frame(&self) -> &Frame {
        self.frame.parent().expect("the body's frame")
    }

    /// Whether the scope is waiting for the running code. A thread that was only lent the handle
    /// is not inside.
    #[inline]
    fn is_inside(&self) -> bool {
        local::frame_is(|frame| frame.descends_from(self.frame.latch()))
    }

    /// Unwinds only once every task has ended, or in a `sync`, whose scope will wait again.
    #[inline]
    fn wait_for_tasks(&self, worker: Option<&Worker<'_>>) {
        if let Some((_, probe)) = &self.probe {
            lock(probe).iter().for_each(workspan_trace::Scope::sync);
        }
        if let (Some(home), Some(worker)) = (&self.home, worker) {
            worker.run_tasks_since(home.first_task, self.frame.latch());
            // SAFETY: the latch outlives the scope.
            worker.wait(unsafe { &*self.frame.latch() });
        }
        if self.frame.reducing {
            views::close_gaps(self.first_view);
        }
    }

    #[inline]
    fn catch<R>(&self, action: impl FnOnce() -> R) -> Option<R> {
        let result = catch_unwind(AssertUnwindSafe(action));
        result.map_err(|panic| lock(&self.panics).push(panic)).ok()
    }

    #[inline]
    fn run_task(&self, task: impl FnOnce(&Self)) {
        local::in_frame(&self.frame, || self.catch(|| task(self)));
    }

    /// Runs `task` inside its spawn. A thread that was only lent the handle keeps its own frame: in
    /// ours, it would push tasks on a deque that their scope does not wait for.
    #[inline]
    fn run_at_once(&self, task: impl FnOnce(&Self)) {
        match self.is_inside() {
            true => self.run_task(task),
            false => _ = self.catch(|| task(self)),
        }
    }

    /// Submits `task` with what reducers and the profiler need to know of it.
    #[inline(never)]
    fn submit_observed(&self, site: Site, task: impl FnOnce(&Self) + Send + 'scope) {
        let probe = self.probe.as_ref();
        let ticket = probe.and_then(|(_, probe)| Some(lock(probe).as_ref()?.spawn(site)));
        let gap = (self.frame.reducing && self.is_inside()).then(Gap::leave);
        let task = move |scope: &Self| {
            let (_, views) = views::apart(|| {
                scope.catch(|| match ticket {
                    Some(ticket) => ticket.run(|| task(scope)),
                    None => task(scope),
                })
            });
            match gap {
                Some(gap) => gap.fill(views),
                None => assert!(
                    !scope.frame.reducing || views.is_empty(),
                    "{}",
                    crate::reducer::NO_ORDER
                ),
            }
        };
        let backlog = local::with_worker(|worker| worker.map_or(0, Worker::backlog));
        if probe.is_some() && backlog >= LARGEST_RECORDED_BACKLOG {
            self.run_at_once(task);
        } else {
            self.submit(task);
        }
    }

    #[inline]
    fn submit<F: FnOnce(&Self) + Send + 'scope>(&self, task: F) {
        let Some(home) = &self.home else {
            return self.run_at_once(task);
        };
        local::with_worker(|worker| match worker {
            Some(worker) if worker.belongs_to(home.scheduler) && self.is_inside() => {
                let task = self.allocate(&worker.arena, task);
                // SAFETY: as the guard has just checked.
                unsafe { worker.push_task(task) }
            }
            _ => self.inject(home, task),
        });
    }

    #[cold]
    fn inject<F: FnOnce(&Self) + Send + 'scope>(&self, home: &Home, task: F) {
        // SAFETY: the scope's worker borrows its scheduler.
        let scheduler = unsafe { &*home.scheduler };
        let task = arena::with_shared(|arena| self.allocate(arena, task));
        // SAFETY: the task is new, and the borrow of `self` keeps the scope open.
        unsafe { scheduler.inject_task(task) };
    }

    /// Posts a copy of `task` to each thread of the scope's pool, which is a hosted one.
    pub(crate) fn post_to_each(&self, task: impl FnOnce() + Clone + Send + 'scope) {
        // SAFETY: whoever opened the scope borrows its scheduler.
        let scheduler = unsafe { &*self.home.as_ref().expect("a pool").scheduler };
        for (index, task) in std::iter::repeat_n(task, scheduler.settings.workers).enumerate() {
            let task = move |scope: &Self| {
                let (_, views) = views::apart(|| scope.catch(task));
                assert!(views.is_empty(), "{}", crate::reducer::NO_ORDER);
            };
            let task = arena::with_shared(|arena| self.allocate(arena, task));
            // SAFETY: the task is new, and the borrow of `self` keeps the scope open.
            unsafe { scheduler.post_task(index, task) };
        }
    }

    /// The caller must queue the task, so that the scope waits for it.
    #[inline]
    fn allocate<F: FnOnce(&Self) + Send + 'scope>(&self, arena: &Arena, task: F) -> Pending {
        if arena::fits::<F>() {
            return Task::allocate(arena, self, task);
        }
        Task::allocate(arena, self, Box::new(task))
    }
}

impl std::fmt::Debug for Scope<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Scope").finish_non_exhaustive()
    }
}

#[repr(C)]
struct Task<F> {
    job: Job,
    share: Share,
    body: F,
}

impl<'scope, F: FnOnce(&Scope<'scope>) + Send> Task<F> {
    const KIND: Kind = Kind {
        run: Self::run,
        is_task: true,
    };

    #[inline]
    fn allocate(arena: &Arena, scope: &Scope<'scope>, body: F) -> Pending {
        let (place, share) = arena.allocate::<Self>();
        let job = Job {
            kind: &Self::KIND,
            frame: ptr::from_ref(scope).cast(),
        };
        // SAFETY: the place is new, and fits.
        unsafe { place.write(Self { job, share, body }) };
        // SAFETY: only `run` frees it.
        unsafe { Pending::new(place.cast()) }
    }

    unsafe fn run(job: NonNull<Job>) {
        // SAFETY: `KIND` heads only this type, and a job is run once.
        let Self { job, share, body } = unsafe { job.cast::<Self>().read() };
        share.free();
        // SAFETY: `allocate` made the pointer from the scope, which waits for its tasks.
        unsafe { &*job.frame.cast::<Scope<'scope>>() }.run_task(body);
    }
}
