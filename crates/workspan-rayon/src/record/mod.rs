//! What the calls do while the profiler records.
//!
//! A recorded call still moves to one of its pool's threads, which programs rely on. That thread
//! takes the recorder along and runs every branch itself, in order.

mod caveats;
mod lines;
mod steals;
mod watchdog;

use std::cell::Cell;
use std::env;
use std::panic::Location;
use std::sync::LazyLock;

use workspan::host;
use workspan::host::trace::{self, SiteKind, Spot};

use crate::pool::Shared;
use crate::profiling::FOLLOW_SPAWNS;
use caveats::note;
pub(crate) use caveats::{Unseen, refuse_current_thread};
use steals::Helpers;

/// Detached tasks that each spawn the next would otherwise fill the stack.
const DEEPEST_SPAWN: usize = 32;

pub(crate) type Caller = &'static Location<'static>;

/// The half of a join, which is told whether it has migrated.
pub(crate) type Half<'a> = &'a mut (dyn FnMut(bool) + Send);

/// The branch that a thread is in.
#[derive(Clone, Copy)]
struct Branch {
    spot: Spot,
    /// The call that made it, if that was a fork.
    fork: Option<Caller>,
    workers: usize,
    /// An address in its first stack frame.
    base: usize,
}

/// What has happened since the last fork.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum News {
    #[default]
    Nothing,
    /// The size of the pool was asked for, as it is when an iterator begins.
    Splitter,
    /// It was `par_bridge` that asked.
    Bridge,
}

thread_local! {
    static BRANCH: Cell<Option<Branch>> = const { Cell::new(None) };
    static NEWS: Cell<News> = const { Cell::new(News::Nothing) };
}

/// Whether this thread's calls are recorded. Those of a broadcast never are.
#[inline]
pub(crate) fn is_on() -> bool {
    host::worker_id().is_none() && host::is_recording()
}

/// Marks the call at `caller`, if it is recorded.
#[inline]
pub(crate) fn mark(caller: Caller, unseen: Unseen) {
    if is_on() {
        note(Spot::Call(SiteKind::Spawn, caller), unseen);
    }
}

/// `caller` has asked for the size of the pool.
pub(crate) fn size_was_asked(caller: Caller) {
    if caller.file().ends_with("par_bridge.rs") {
        NEWS.set(News::Bridge);
    } else if NEWS.get() == News::Nothing {
        NEWS.set(News::Splitter);
    }
}

/// Runs `job` on a thread of `pool`.
#[cold]
pub(crate) fn install<R: Send>(pool: &Shared, caller: Caller, job: impl FnOnce() -> R + Send) -> R {
    if pool.host.owns_this_thread() {
        return job();
    }
    enter(pool, caller, spot_of(caller, SiteKind::Loop), job)
}

fn enter<R: Send>(pool: &Shared, caller: Caller, spot: Spot, job: impl FnOnce() -> R + Send) -> R {
    let (mut job, mut result) = (Some(job), None);
    let mut run = || result = job.take().map(|job| job());
    move_to(pool, caller, spot, &mut run);
    result.expect("a job that has run")
}

/// It is not generic, so that programs compile it once.
fn move_to(pool: &Shared, caller: Caller, spot: Spot, job: &mut (dyn FnMut() + Send)) {
    let workers = pool.host.workers();
    let _watched = watchdog::watch(spot);
    caveats::check_pool(workers);
    let job = || host::alone(workers, || within(spot, None, workers, job));
    trace::relay(caller, |baton| pool.host.install(|| baton.run(job)));
}

/// Runs the halves of the join at `caller`, as parallel branches.
pub(crate) fn join(caller: Caller, a: Half<'_>, b: Half<'_>) {
    let (news, branch) = (NEWS.take(), BRANCH.get());
    let spot = match branch {
        Some(branch) if news == News::Nothing && branch.fork == Some(caller) => branch.spot,
        _ => spot_of(caller, SiteKind::Join),
    };
    if news == News::Bridge {
        note(spot, Unseen::Bridge);
    }
    let mut fork = |is_injected: bool| {
        let helpers = Helpers(BRANCH.get().map_or(1, |branch| branch.workers));
        watchdog::progress();
        caveats::watch_for_blocking(spot, || {
            let was_brief = Cell::new(false);
            let a = |workers| within(spot, Some(caller), workers, || a(is_injected));
            let b = |workers, is_stolen| {
                within(spot, Some(caller), workers, || b(is_injected || is_stolen))
            };
            let a = || was_brief.set(helpers.first(a));
            let b = || helpers.second(was_brief.get(), b);
            trace::fork(caller, spot, a, b);
        });
    };
    match host::thread_index() {
        Some(_) => fork(false),
        None => crate::current::with_pool(|pool| enter(pool, caller, spot, || fork(true))),
    }
}

/// Runs a scope for `pool` on this thread. Its tasks wait until the body has ended, or yields.
pub(crate) fn scope<'scope, R>(
    pool: &Shared,
    caller: Caller,
    body: impl FnOnce(&workspan::Scope<'scope>) -> R,
) -> R {
    let spot = Spot::Call(SiteKind::Scope, caller);
    let _watched = watchdog::watch(spot);
    caveats::check_pool(pool.host.workers());
    let scope = || host::alone(pool.host.workers(), || host::scope(caller, body));
    // From another thread, it is blocked whenever a task runs.
    match pool.host.owns_this_thread() {
        true => caveats::watch_for_blocking(spot, scope),
        false => scope(),
    }
}

/// Runs a scope's task on a thread of `pool`. The other workers are taken to have tasks of their own.
pub(crate) fn task(pool: &Shared, caller: Caller, task: impl FnOnce() + Send) {
    watchdog::progress();
    let spot = Spot::Call(SiteKind::Loop, caller);
    let task = || within(spot, None, 1, task);
    match pool.host.owns_this_thread() {
        true => task(),
        false => enter(pool, caller, spot, task),
    }
}

/// Starts a detached task. Nothing shows what will wait for it, so the most that a recording can
/// claim is that its spawner does. That is safe only where a watchdog can end a deadlock.
pub(crate) fn spawn(pool: &Shared, caller: Caller, detached: Box<dyn FnOnce() + Send>) {
    static FOLLOWS: LazyLock<bool> = LazyLock::new(|| env::var_os(FOLLOW_SPAWNS).is_some());
    if !*FOLLOWS || watchdog::open_spawns() == DEEPEST_SPAWN {
        mark(caller, Unseen::Detached);
        return pool.host.spawn(detached);
    }
    mark(caller, Unseen::Awaited);
    let _watched = watchdog::watch(Spot::Call(SiteKind::Spawn, caller));
    scope(pool, caller, |scope| {
        host::spawn_in(caller, scope, || task(pool, caller, detached));
    });
}

/// The user's line for a call: its own if that is one, or else the nearest on the stack.
fn spot_of(caller: Caller, kind: SiteKind) -> Spot {
    // Cargo gives the compiler relative paths for the members of the workspace, and for no others.
    if std::path::Path::new(caller.file()).is_relative() {
        return Spot::Call(kind, caller);
    }
    let branch = BRANCH.get();
    let base = branch.map_or(usize::MAX, |branch| branch.base);
    let line = off_the_clock(caller, || lines::nearest(base));
    (line.map(Spot::Loop).or(branch.map(|branch| branch.spot)))
        .unwrap_or(Spot::Call(SiteKind::Loop, caller))
}

/// Runs `action`, which is not the program's own work, with the recording's clock stopped.
pub(crate) fn off_the_clock<R>(caller: Caller, action: impl FnOnce() -> R) -> R {
    if BRANCH.get().is_some() {
        return trace::off_the_clock(action);
    }
    // Only a thread that holds the recorder can stop its clock.
    let _watched = watchdog::watch(Spot::Call(SiteKind::Loop, caller));
    trace::relay(caller, |baton| baton.run(|| trace::off_the_clock(action)))
}

fn within<R>(spot: Spot, fork: Option<Caller>, workers: usize, job: impl FnOnce() -> R) -> R {
    struct Restore(Option<Branch>);
    impl Drop for Restore {
        fn drop(&mut self) {
            BRANCH.set(self.0);
        }
    }
    lines::boundary(|base| {
        let branch = Branch {
            spot,
            fork,
            workers,
            base,
        };
        let _outer = Restore(BRANCH.replace(Some(branch)));
        job()
    })
}
