//! Measuring work and span from inside a program.

use std::sync::{Arc, LazyLock};

use crate::scheduler::{Scheduler, Settings};
use crate::{Caller, Measurement, Waiter};

/// Measures the work and the span of `job`, by running it three times, serially, on this thread.
///
/// ```
/// let nap = || std::thread::sleep(std::time::Duration::from_millis(5));
/// let measured = workspan::profile(|| workspan::join(nap, nap));
/// assert!(measured.span() < measured.work());
/// ```
pub fn profile<R>(mut job: impl FnMut() -> R) -> Measurement {
    // A result that nobody reads would let the compiler delete the work.
    let job = || drop(std::hint::black_box(job()));
    alone(crate::pool::size(), || workspan_trace::measure(job))
}

/// As [`profile`], for a job that can run only once. One run cannot tell noise from span.
///
/// ```
/// let (pair, measured) = workspan::profile_once(|| workspan::join(|| 1, || 2));
/// assert_eq!(pair, (1, 2));
/// assert!(measured.parallelism() >= 1.0);
/// ```
pub fn profile_once<R>(job: impl FnOnce() -> R) -> (R, Measurement) {
    alone(crate::pool::size(), || workspan_trace::measure_once(job))
}

/// Runs `action` as a worker that nobody steals from, in a pool that claims to have `workers`.
pub(crate) fn alone<R>(workers: usize, action: impl FnOnce() -> R) -> R {
    static THREADLESS: LazyLock<Arc<Scheduler>> = LazyLock::new(|| {
        Scheduler::new(Settings {
            workers: 1,
            caller: Caller::Works,
            waiter: Waiter::Descendants,
            stack_size: 0,
            thread_names: Vec::new(),
            recorded: true,
        })
    });
    THREADLESS.lend_station(workers, action)
}
