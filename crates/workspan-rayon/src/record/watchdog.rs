//! Ends a recording that cannot go on. One task runs at a time, so one that waits for another, on
//! a channel, at a barrier or by spinning, waits for ever.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, Once};
use std::time::Duration;
use std::{env, thread};

use workspan::host::trace::{self, SiteKind, Spot};

use crate::lock;
use crate::profiling::{DETACHED_TASK_WAITS, PATIENCE};

/// Changes at every fork and task.
static PROGRESS: AtomicUsize = AtomicUsize::new(0);
/// The calls that are open, the innermost last. Only detached tasks are listed as spawns.
static OPEN: Mutex<Vec<Spot>> = Mutex::new(Vec::new());

#[inline]
pub(super) fn progress() {
    PROGRESS.store(PROGRESS.load(Relaxed).wrapping_add(1), Relaxed);
}

/// An open call.
pub(super) struct Watched(Spot);

impl Drop for Watched {
    fn drop(&mut self) {
        // A thread that waits for its turn may have added one since.
        let mut open = lock(&OPEN);
        if let Some(at) = open.iter().rposition(|&spot| spot == self.0) {
            open.remove(at);
        }
    }
}

pub(super) fn watch(spot: Spot) -> Watched {
    static START: Once = Once::new();
    START.call_once(|| {
        if let Some(seconds) = env::var(PATIENCE).ok().and_then(|text| text.parse().ok()) {
            _ = trace::off_the_clock(|| thread::Builder::new().spawn(move || patrol(seconds)));
            trace::take_turns();
        }
    });
    progress();
    lock(&OPEN).push(spot);
    Watched(spot)
}

/// How many detached tasks are running inside their spawns.
pub(super) fn open_spawns() -> usize {
    let is_spawn = |spot: &&Spot| matches!(spot, Spot::Call(SiteKind::Spawn, _));
    lock(&OPEN).iter().filter(is_spawn).count()
}

fn patrol(seconds: u64) {
    let (mut last, mut still) = (PROGRESS.load(Relaxed), 0);
    loop {
        thread::sleep(Duration::from_secs(1));
        let now = PROGRESS.load(Relaxed);
        (last, still) = (now, if now == last { still + 1 } else { 0 });
        let innermost = lock(&OPEN).last().copied();
        if let Some(spot) = innermost.filter(|_| still >= seconds) {
            if open_spawns() > 0 {
                trace::refuse(DETACHED_TASK_WAITS);
            }
            trace::refuse(&format!(
                "the tasks at {spot} made no progress for {seconds} s, far longer than a whole real \
                 run takes. They seem to wait for each other (on a channel, at a barrier or by \
                 spinning), and a recording runs one at a time; use `workspan run`"
            ));
        }
    }
}
