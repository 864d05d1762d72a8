//! Signals to us, and from us.

use std::io;
use std::process::{Child, ExitStatus};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static EPOCH: OnceLock<Instant> = OnceLock::new();
/// When we last came back from being suspended, in microseconds since `EPOCH`. Zero is never.
static CONTINUED: AtomicU64 = AtomicU64::new(0);

/// From now on, Ctrl-C, a hang-up or a termination ends the current run instead of this process.
pub fn catch() {
    EPOCH.get_or_init(Instant::now);
    let handler = note as extern "C" fn(libc::c_int) as libc::sighandler_t;
    // SAFETY: the handler only reads the clock and stores to atomics.
    let set = |signal, handler| unsafe { libc::signal(signal, handler) };
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGCONT] {
        set(signal, handler);
    }
    // Under `nohup`, a hang-up must stay ignored.
    if set(libc::SIGHUP, libc::SIG_IGN) != libc::SIG_IGN {
        set(libc::SIGHUP, handler);
    }
}

/// Undoes [`catch`], once there is no child left to end.
pub fn release() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the default action needs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Waits for `child` and leaves it to answer signals: a terminal sends it Ctrl-C too, and a
/// termination is passed on.
pub fn wait_in_place_of(mut child: Child) -> io::Result<ExitStatus> {
    static CHILD: AtomicI32 = AtomicI32::new(0);
    extern "C" fn pass_on(signal: libc::c_int) {
        send(CHILD.load(Relaxed), signal);
    }
    CHILD.store(child.id().cast_signed(), Relaxed);
    let pass_on = pass_on as extern "C" fn(libc::c_int) as libc::sighandler_t;
    for (signal, handler) in [(libc::SIGINT, libc::SIG_IGN), (libc::SIGTERM, pass_on)] {
        // SAFETY: the handler only reads an atomic and sends a signal.
        unsafe { libc::signal(signal, handler) };
    }
    let status = child.wait();
    release();
    status
}

/// Whether we have been told to stop.
pub fn interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// Lets commands run again after an interrupt has been dealt with.
pub(crate) fn forget() {
    INTERRUPTED.store(false, Relaxed);
}

extern "C" fn note(signal: libc::c_int) {
    if signal == libc::SIGCONT {
        CONTINUED.store(microseconds(), Relaxed);
    } else {
        INTERRUPTED.store(true, Relaxed);
    }
}

/// Whether we were suspended until a moment ago, so that what we see now may be long past.
pub(super) fn just_continued() -> bool {
    let continued = CONTINUED.swap(0, Relaxed);
    continued != 0 && microseconds().saturating_sub(continued) < 100_000
}

fn microseconds() -> u64 {
    EPOCH
        .get()
        .map_or(0, |epoch| epoch.elapsed().as_micros() as u64)
}

/// Signals a process, or with a negative number a group. One that is already gone is no error.
pub(super) fn send(target: i32, signal: libc::c_int) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::kill(target, signal) };
}
