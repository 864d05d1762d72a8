//! The shared library's life in a process: from its loading to the files that it leaves at exit.

mod binaries;
mod callbacks;
mod dispatch;
mod forks;
mod ompt;
mod stopwatch;

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use workspan_trace::tool::{Session, at_exit};

use crate::recorder::{Event, Id, Recorder, Thread};
use crate::{COUNT_SLEEP, RECORD_INTO, fact};
use stopwatch::{Calibration, Stopwatch};

/// Sleep is notable from this share of the time in parallel regions.
const NOTABLE_SLEEP: f64 = 0.1;

/// Loading a program counts from this many seconds. Less is mostly that of the preloaded libraries.
const NOTABLE_LOADING: f64 = 5e-3;

// SAFETY: the loader calls each entry of this section as a C function, which `load` is.
#[unsafe(link_section = ".init_array")]
#[used]
static BEFORE_MAIN: extern "C" fn() = load;

/// Made before `main`, or sooner if another library's constructor starts the runtime.
static TOOL: LazyLock<Option<Tool>> = LazyLock::new(Tool::new);

/// Whether events are wanted. It guards no data.
static IS_ACTIVE: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Never dropped, as the main thread's is needed after destructors have run.
    static LOCAL: RefCell<ManuallyDrop<Option<(Thread, Stopwatch)>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
}

struct Tool {
    session: Session,
    calibration: Calibration,
    counts_sleep: bool,
    /// The serial seconds that it took to load the program's libraries.
    loading: f64,
    /// One lock serves: a thread's clock is stopped while it waits for it.
    shared: Mutex<Option<Shared>>,
}

struct Shared {
    recorder: Recorder,
    /// Whether a region has had a second thread.
    has_workers: bool,
    /// The seconds in regions until then, and how many of them were not CPU time.
    in_regions: f64,
    asleep: f64,
}

impl Tool {
    fn new() -> Option<Self> {
        let folder = std::env::var_os(RECORD_INTO)?;
        let loading = Some(stopwatch::cpu_time()).filter(|&time| time > NOTABLE_LOADING);
        let loading = loading.unwrap_or(0.0);
        let calibration = Calibration::measure();
        let mut shared = Shared {
            recorder: Recorder::new(Session::new(folder.clone().into()).ceiling()),
            has_workers: false,
            in_regions: 0.0,
            asleep: 0.0,
        };
        let mut main = Thread::SERIAL;
        shared.recorder.event(&mut main, loading, Event::Lap);
        at_exit(save);
        let session = Session::new(folder.into());
        LOCAL.with_borrow_mut(|local| {
            **local = Some((main, Stopwatch::start(calibration, true)));
        });
        Some(Self {
            session,
            calibration,
            loading,
            counts_sleep: std::env::var_os(COUNT_SLEEP).is_some(),
            shared: Mutex::new(Some(shared)),
        })
    }

    fn shared(&self) -> MutexGuard<'_, Option<Shared>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `job` with the calling thread's clock stopped, and gives it the strand that has ended.
    fn pause<T>(&self, job: impl FnOnce(&mut Thread, stopwatch::Lap) -> T) -> T {
        LOCAL.with_borrow_mut(|local| {
            let idle = || {
                (
                    Thread::IDLE,
                    Stopwatch::start(self.calibration, self.counts_sleep),
                )
            };
            let (thread, stopwatch) = local.get_or_insert_with(idle);
            let result = job(thread, stopwatch.stop());
            stopwatch.resume();
            result
        })
    }
}

extern "C" fn load() {
    LazyLock::force(&TOOL);
}

/// The runtime starts. Returns whether this process is recorded.
fn activate() -> bool {
    extern "C" fn deactivate() {
        IS_ACTIVE.store(false, Ordering::Relaxed);
    }
    // A process that outlives its profiler finds no folder, and runs as usual.
    let is_expected = |tool: &Tool| !tool.session.is_inherited() && tool.session.announce().is_ok();
    if !TOOL.as_ref().is_some_and(is_expected) {
        return false;
    }
    // A forked copy may find the lock held by a thread that it does not have.
    // SAFETY: the handler is a plain function, and a preloaded library is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(deactivate)) };
    IS_ACTIVE.store(true, Ordering::Relaxed);
    true
}

/// The runtime's function that this library stands in for. libomp is preloaded right after it.
fn original(symbol: &CStr) -> *mut c_void {
    // SAFETY: the name is a C string.
    let found = unsafe { libc::dlsym(libc::RTLD_NEXT, symbol.as_ptr()) };
    assert!(!found.is_null(), "the OpenMP runtime has no {symbol:?}");
    found
}

fn active() -> Option<&'static Tool> {
    IS_ACTIVE.load(Ordering::Relaxed).then(|| TOOL.as_ref())?
}

/// Ends the calling thread's strand with `event`. Returns the team or task that it made, or 0.
fn record(event: Event<'_>) -> Id {
    record_with(|| event)
}

/// The same, for an event that takes time to work out.
fn record_with<'a>(event: impl FnOnce() -> Event<'a>) -> Id {
    let Some(tool) = active() else { return 0 };
    tool.pause(|thread, lap| {
        let event = event();
        let mut shared = tool.shared();
        let Some(shared) = &mut *shared else { return 0 };
        let is_serial = *thread == Thread::SERIAL;
        let counts_sleep = is_serial || tool.counts_sleep || !shared.has_workers;
        if !is_serial && !shared.has_workers && *thread != Thread::IDLE {
            shared.in_regions += lap.with_sleep;
            shared.asleep += lap.with_sleep - lap.cpu;
        }
        shared.has_workers |= matches!(event, Event::Enter { size: 2.., .. });
        let time = if counts_sleep {
            lap.with_sleep
        } else {
            lap.cpu
        };
        shared.recorder.event(thread, time, event)
    })
}

extern "C" fn save() {
    let Some(tool) = active() else { return };
    let (thread, lap) = tool.pause(|thread, lap| (*thread, lap));
    let Some(shared) = tool.shared().take() else {
        return;
    };
    let probe = tool.calibration.probe;
    // There is no one to tell of a failed write. The profiler reports the missing file.
    let _ = match shared.recorder.finish(thread, lap.with_sleep, probe) {
        Err(reason) => tool.session.refuse(reason),
        Ok(mut run) => {
            let binaries = binaries::loaded();
            binaries::place(&mut run.recording.sites, &binaries);
            let paths = binaries.into_iter().map(|b| (fact::BINARY.into(), b.path));
            let sleeps = shared.asleep > NOTABLE_SLEEP * shared.in_regions.abs();
            let sleeps = sleeps.then(|| (fact::SLEEPS.into(), String::new()));
            let loading = (fact::LOADING.into(), tool.loading.to_string());
            let facts = paths.chain(sleeps).chain([loading]);
            tool.session.save(facts.collect(), || run)
        }
    };
}
