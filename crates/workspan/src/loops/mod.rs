//! Parallel loops that need no grain size.
//!
//! A loop is first halved into several pieces a worker, so that every worker has something to steal
//! however long an item takes. A piece runs in blocks that double in length. Between blocks, a
//! worker whose deque thieves have emptied halves what it has left. If the items have been costly,
//! it goes on halving the front, since the next ones probably are too.

mod items;

use std::panic::Location;
use std::time::{Duration, Instant};

use crate::join::{Site, split};
use crate::scheduler::local;
use crate::scheduler::worker::Worker;
use crate::{Mode, Parallel, Serial, pool};
pub use items::{IntoItems, Items, chunks, chunks_mut, enumerate, zip};

const PIECES_A_WORKER: usize = 8;
/// A block is serial, so costly neighbours in a longer one could hold up the whole loop.
const BLOCKS_A_PIECE: usize = 16;
/// Long enough to hide the look at the deque behind the cheapest items.
const LONGEST_BLOCK: usize = 8192;
/// A piece that has run for less is not split: cheap items would be traded down to the last one.
const WORTH_SHARING: Duration = Duration::from_micros(10);

/// Calls `body` on each item, in parallel. Its work is O(n), and its span O(log n) plus one block.
/// A block is serial, and has up to 8,192 items but at most 1/128 of a worker's share.
/// Where a few neighbours take most of the time, use [`map_reduce`](crate::reduce::map_reduce).
///
/// It takes a range, a slice, an array or a vector, or what [`chunks`], [`chunks_mut`], [`zip`] and
/// [`enumerate`] make of them.
///
/// ```
/// let mut values = vec![1, 2, 3];
/// workspan::for_each(&mut values, |value| *value *= 10);
/// assert_eq!(values, [10, 20, 30]);
/// ```
///
/// # Panics
/// If `body` does, once no call of it is running. Some later items may have been left out.
#[inline]
#[track_caller]
pub fn for_each<I: IntoItems>(items: I, body: impl Fn(<I::Items as Items>::Item) + Sync) {
    if !Parallel::PARALLEL {
        return Serial::for_each(items, body);
    }
    let (site, items, body) = (Location::caller(), items.into_items(), &body);
    pool::enter(|worker| {
        // A profile must hold for any number of workers, and be the same in every run.
        let (pieces, adaptive) = match worker.workers {
            _ if worker.is_recorded() => (workspan_trace::LOOP_PIECES, false),
            1 => (1, false),
            workers => (PIECES_A_WORKER * workers, true),
        };
        let plan = Loop {
            site,
            body,
            longest_piece: items.count().div_ceil(pieces),
            adaptive,
        };
        plan.divide(items, false);
    });
}

struct Loop<'a, F> {
    site: Site,
    body: &'a F,
    longest_piece: usize,
    adaptive: bool,
}

impl<F: Sync> Loop<'_, F> {
    /// `costly` says that the items just before these were.
    fn divide<I: Items>(&self, items: I, costly: bool)
    where
        F: Fn(I::Item),
    {
        let rest = match items.count() {
            count if count > self.longest_piece || costly && count > 1 => Some((items, costly)),
            count if count > 2 && self.adaptive => self.run_until_robbed(items),
            _ => return run(items, self.body),
        };
        if let Some((rest, costly)) = rest {
            let half = rest.count() / 2;
            let (left, right) = rest.split_at(half);
            split(
                self.site,
                || self.divide(left, costly),
                || self.divide(right, false),
            );
        }
    }

    /// Runs a piece in blocks. Returns what is left of it, if that should be shared, and whether the
    /// average item so far was worth sharing by itself.
    fn run_until_robbed<I: Items>(&self, mut items: I) -> Option<(I, bool)>
    where
        F: Fn(I::Item),
    {
        let longest_block = 1
            << (self.longest_piece / BLOCKS_A_PIECE)
                .clamp(1, LONGEST_BLOCK)
                .ilog2();
        let (start, mut done) = (Instant::now(), 0);
        loop {
            // Blocks of 1, 1, 2, 4, … keep the piece's alignment.
            let block = done.clamp(1, longest_block);
            if items.count() <= block {
                run(items, self.body);
                return None;
            }
            let (first, rest) = items.split_at(block);
            run(first, self.body);
            (items, done) = (rest, done + block);
            if is_robbed()
                && let elapsed = start.elapsed()
                && elapsed > WORTH_SHARING
            {
                return Some((items, elapsed.div_duration_f64(WORTH_SHARING) > done as f64));
            }
        }
    }
}

#[inline]
fn is_robbed() -> bool {
    local::with_worker(|worker| worker.map(Worker::backlog) == Some(0))
}

/// As arguments, the items and the body are known not to overlap, so the loop can be vectorised.
#[inline(never)]
fn run<I: Items>(items: I, body: &impl Fn(I::Item)) {
    items.into_serial().for_each(body);
}
