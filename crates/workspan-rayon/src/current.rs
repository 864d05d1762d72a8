//! The pool that the calling thread belongs to, or else the global one.

use std::cell::RefCell;
use std::io;
use std::panic::Location;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use workspan::host::{self, Reach};

use crate::builder::Cause;
use crate::pool::Shared;
use crate::record::{self, Unseen};
use crate::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder, lock};

static GLOBAL: OnceLock<ThreadPool> = OnceLock::new();

thread_local!(static POOL: RefCell<Weak<Shared>> = const { RefCell::new(Weak::new()) });

/// Says which pool this thread belongs to. Returns the one before.
pub(crate) fn set_pool(pool: Weak<Shared>) -> Weak<Shared> {
    POOL.replace(pool)
}

/// Calls `action` on this thread's pool, if it has one that is still open, or else the global one.
pub(crate) fn with_pool<R>(action: impl FnOnce(&Arc<Shared>) -> R) -> R {
    let own = POOL.try_with(|pool| pool.borrow().upgrade()).ok().flatten();
    action(own.as_ref().unwrap_or_else(|| &global().0))
}

pub(crate) fn build_global(
    build: impl FnOnce() -> Result<ThreadPool, ThreadPoolBuildError>,
) -> Result<(), ThreadPoolBuildError> {
    static BUILDING: Mutex<()> = Mutex::new(());
    let _alone = lock(&BUILDING);
    if GLOBAL.get().is_some() {
        return Err(Cause::GlobalExists.into());
    }
    GLOBAL.set(build()?).map_err(|_| Cause::GlobalExists.into())
}

fn global() -> &'static ThreadPool {
    GLOBAL.get().unwrap_or_else(|| {
        let outcome = build_global(|| match ThreadPoolBuilder::new().build() {
            Err(ThreadPoolBuildError(Cause::Thread(error)))
                if error.kind() == io::ErrorKind::Unsupported =>
            {
                (ThreadPoolBuilder::new().num_threads(1).use_current_thread()).build()
            }
            outcome => outcome,
        });
        (GLOBAL.get()).unwrap_or_else(|| panic!("cannot start the global pool: {outcome:?}"))
    })
}

/// How many threads the current pool has.
#[inline]
#[track_caller]
pub fn current_num_threads() -> usize {
    if record::is_on() {
        record::size_was_asked(Location::caller());
    }
    host::workers().unwrap_or_else(|| global().current_num_threads())
}

/// This thread's number in its pool, if it is in one.
#[inline]
pub fn current_thread_index() -> Option<usize> {
    host::thread_index()
}

/// Whether jobs that this thread queued are still waiting, if it is in a pool.
#[inline]
pub fn current_thread_has_pending_tasks() -> Option<bool> {
    host::has_backlog()
}

/// What came of a yield.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yield {
    /// A job was run.
    Executed,
    /// There was none.
    Idle,
}

/// Runs one waiting job of this thread's pool, if it is in one.
#[track_caller]
pub fn yield_now() -> Option<Yield> {
    run_one(Reach::Pool)
}

/// As [`yield_now`], but takes no job from another thread.
#[track_caller]
pub fn yield_local() -> Option<Yield> {
    run_one(Reach::Own)
}

#[track_caller]
fn run_one(reach: Reach) -> Option<Yield> {
    let ran = host::run_one(reach);
    if ran != Some(true) {
        record::mark(Location::caller(), Unseen::Spinning);
    }
    ran.map(|ran| if ran { Yield::Executed } else { Yield::Idle })
}
