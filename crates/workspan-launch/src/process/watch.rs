//! The thread that watches a run: for its time limit, an interrupt, long output and its threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::time::{Duration, Instant};

use super::{Capture, Family, signals};
use crate::{Ending, Invocation, system};

/// The longest sleep, and so the delay before Ctrl-C takes effect.
const TICK: Duration = Duration::from_millis(100);
/// Each count of the threads costs a fraction of a millisecond, so they thin out to this.
const LONGEST_BETWEEN_COUNTS: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Seen {
    /// Why we ended the run, if we did.
    pub ending: Option<Ending>,
    pub threads: Option<u32>,
    pub peak_memory_bytes: Option<u64>,
}

/// Calls `run`, and watches `family` until it returns.
pub(super) fn during<T>(
    invocation: &Invocation,
    family: &mut Family,
    captures: &mut [Capture],
    run: impl FnOnce() -> T,
) -> (T, Seen) {
    let (running, finished) = mpsc::channel::<()>();
    let (watching, ready) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let watcher = scope.spawn(move || {
            drop(watching);
            watch(invocation, family, captures, &finished)
        });
        // The thread's start-up stays out of the timing.
        let _ = ready.recv();
        let result = run();
        drop(running);
        (
            result,
            watcher
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    })
}

fn watch(
    invocation: &Invocation,
    family: &mut Family,
    captures: &mut [Capture],
    finished: &Receiver<()>,
) -> Seen {
    static RUNS: AtomicU64 = AtomicU64::new(0);
    let start = Instant::now();
    let limit = invocation
        .timeout
        .and_then(|limit| Duration::try_from_secs_f64(limit.0).ok())
        .unwrap_or(Duration::MAX);
    // Repeats are counted at different moments, so that together they miss no phase of the program.
    let mut next_count = Duration::from_millis(20 + RUNS.fetch_add(7, Relaxed) % 20);
    let mut seen = Seen::default();
    while seen.ending.is_none() {
        let sleep = next_count
            .min(limit)
            .saturating_sub(start.elapsed())
            .min(TICK);
        if finished.recv_timeout(sleep) != Err(RecvTimeoutError::Timeout) {
            return seen;
        }
        let elapsed = start.elapsed();
        if signals::interrupted() {
            seen.ending = Some(Ending::Interrupted);
        } else if elapsed >= limit {
            seen.ending = invocation.timeout.map(Ending::TimedOut);
        } else if elapsed >= next_count {
            seen.count(family, invocation.is_launcher);
            next_count = elapsed + elapsed.min(LONGEST_BETWEEN_COUNTS);
        }
        captures.iter_mut().for_each(Capture::relieve_disk);
    }
    family.end(|| finished.try_recv() == Err(TryRecvError::Empty));
    seen
}

impl Seen {
    fn count(&mut self, family: &mut Family, is_launcher: bool) {
        let mut members = family.members(false);
        members.retain(|member| !(is_launcher && member.parent == std::process::id()));
        let threads = members
            .iter()
            .map(|member| member.threads)
            .reduce(u32::saturating_add);
        let peak = members
            .iter()
            .filter_map(|member| system::peak_memory(member.id))
            .max();
        self.threads = self.threads.max(threads);
        self.peak_memory_bytes = self.peak_memory_bytes.max(peak);
    }
}
