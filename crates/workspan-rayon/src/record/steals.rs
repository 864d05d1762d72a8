//! Which second halves a recording calls stolen.
//!
//! rayon's iterators split by the size of the pool, and again wherever a half has migrated. Here no
//! half does, so each branch carries a count of the workers that would be free to help it. While a
//! branch has more than one, its second half is told that it was stolen, and takes half of them.
//!
//! In a real run the owner gets there first if the first half is brief. To go by the clock would give
//! each run another graph, so that is done only once it has been seen to matter.

use std::env;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use workspan::host::trace;

use crate::profiling::{TIME_STEALS, fact};

/// About how long a sleeping worker takes to come for a job.
const WAKING: Duration = Duration::from_micros(50);
/// How a shorter half is split does not matter.
const LONG_HALF: Duration = Duration::from_micros(500);
/// Nor do long halves that take less than this in all.
const NOTABLE: Duration = Duration::from_millis(5);

/// The workers that are free at a join.
#[derive(Clone, Copy)]
pub(super) struct Helpers(pub(super) usize);

impl Helpers {
    /// Runs the first half with its share of them. Returns whether no thief would have come in time.
    pub(super) fn first(self, half: impl FnOnce(usize)) -> bool {
        let start = (self.0 > 1).then(Instant::now);
        half(self.0.div_ceil(2));
        start.is_some_and(|start| start.elapsed() < WAKING)
    }

    /// Runs the second half with its share of them, and tells it whether it was stolen.
    pub(super) fn second(self, first_was_brief: bool, half: impl FnOnce(usize, bool)) {
        static IS_TIMED: LazyLock<bool> = LazyLock::new(|| env::var_os(TIME_STEALS).is_some());
        static MISPLACED_MICROS: AtomicU64 = AtomicU64::new(0);
        if self.0 == 1 || first_was_brief && *IS_TIMED {
            return half(self.0, false);
        }
        let start = first_was_brief.then(Instant::now);
        half(self.0 / 2, true);
        if let Some(time) = start.map(|it| it.elapsed()).filter(|&it| it > LONG_HALF) {
            let before = MISPLACED_MICROS.fetch_add(time.as_micros() as u64, Relaxed);
            if Duration::from_micros(before) + time > NOTABLE {
                trace::tell(fact::FALSE_STEALS, 1);
            }
        }
    }
}
