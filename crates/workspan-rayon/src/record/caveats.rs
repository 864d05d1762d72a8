//! What a recording cannot show, said at the line where it happens.

use std::cell::Cell;
use std::sync::LazyLock;

use workspan::host::trace::{self, Blockage, Spot};

use super::lines::ROOT;
use crate::profiling::fact;

/// A construct that blocks for less than these seconds, or this share of its time, is not marked.
const NOTABLE_BLOCKAGE: (f64, f64) = (0.02, 0.2);

const MEASURE_IT: &str = "Measure the real speedup with `workspan run`.";

/// Something that is not fork-join.
#[derive(Clone, Copy)]
pub(crate) enum Unseen {
    Bridge,
    Detached,
    Awaited,
    Broadcast,
    Spinning,
    Blocking,
}

/// Marks `spot` in the profile.
pub(super) fn note(spot: Spot, unseen: Unseen) {
    let (text, next_step) = match unseen {
        Unseen::Bridge => (
            "`par_bridge` deals its items to whichever worker is free. In a recording one worker \
             gets them all, so they count as serial, and the real speedup may be higher.",
            "Collect the items first and use `par_iter`, or measure with `workspan run`.",
        ),
        Unseen::Detached => (
            "Tasks from `spawn` are detached, so nothing shows what waits for them. They run \
             beside the recording: their work is missing, and any wait for them counts as serial.",
            "Spawn them in a `scope`, or measure the real speedup with `workspan run`.",
        ),
        Unseen::Awaited => (
            "Tasks from `spawn` are detached, so nothing shows what waits for them. Each is recorded \
             as if its spawner waited at once, so the real speedup may be higher.",
            "Spawn them in a `scope`, or measure the real speedup with `workspan run`.",
        ),
        Unseen::Broadcast => (
            "A broadcast runs on all threads at once and is not recorded. Any wait for it counts \
             as serial, at the length that it had on this machine.",
            MEASURE_IT,
        ),
        Unseen::Spinning => (
            "The program spins on a yield here. The spinning counts as work, though it lasts only \
             as long as some other task does.",
            "Wait with `join` or `scope`, or measure the real speedup with `workspan run`.",
        ),
        Unseen::Blocking => (
            "Tasks here were blocked for over a fifth of their time, on a channel, a lock, a sleep \
             or I/O. The forecast lets such waits overlap, which is wrong if another thread sets \
             their pace.",
            MEASURE_IT,
        ),
    };
    trace::note(Some(spot), text, next_step);
}

/// Runs the construct at `spot`, and marks it if it is an outermost one that is often blocked.
#[inline]
pub(super) fn watch_for_blocking<R>(spot: Spot, construct: impl FnOnce() -> R) -> R {
    thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });
    struct Watch(Spot, Option<Blockage>);
    impl Drop for Watch {
        fn drop(&mut self) {
            IS_INSIDE.set(false);
            let (least, share) = NOTABLE_BLOCKAGE;
            let times = trace::off_the_clock(|| self.1.take()?.so_far());
            if times.is_some_and(|(blocked, all)| blocked > least.max(share * all)) {
                note(self.0, Unseen::Blocking);
            }
        }
    }
    let watch = || Watch(spot, Some(trace::off_the_clock(Blockage::watch)));
    let _watch = (!IS_INSIDE.replace(true)).then(watch);
    construct()
}

/// The graph holds only for the size of its pool, which the profiler must have chosen.
pub(super) fn check_pool(workers: usize) {
    static CHOSEN: LazyLock<usize> = LazyLock::new(|| crate::builder::thread_count(0));
    if ROOT.is_none() {
        trace::refuse(
            "rayon splits its work by the number of threads, so the program must be recorded for \
             each; use `workspan profile -- cargo run --release`",
        );
    }
    trace::tell(fact::POOL_SIZE, workers);
    if workers != *CHOSEN {
        trace::tell(fact::OWN_POOL, 1);
    }
}

/// A pool's thread runs real jobs, so the building thread would never be recorded.
pub(crate) fn refuse_current_thread() {
    trace::refuse("a pool with `use_current_thread` cannot be recorded; leave that call out");
}
