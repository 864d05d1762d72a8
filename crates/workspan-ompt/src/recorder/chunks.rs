//! Work that goes to whichever thread is free: the chunks of dynamic loops, and `single` blocks.
//!
//! On few CPUs, the thread that happens to be running takes them all. So they are timed one by
//! one, and dealt out again as they would be if every thread had a CPU.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use workspan_dag::folded::Block;

/// Past this many in a phase, neighbours are merged, each to under 1/16,384 of their sum.
const MOST_CHUNKS: usize = 1 << 16;

/// The construct's number in its phase, then the chunk's place in the construct.
pub type Key = (u32, i128);

/// Those of one phase.
#[derive(Default)]
pub struct Chunks {
    list: Vec<(Key, Block)>,
    /// Whether some were merged, which goes differently in each run.
    are_merged: bool,
}

impl Chunks {
    pub fn add(&mut self, key: Key, chunk: Block) {
        self.list.push((key, chunk));
        if self.list.len() < MOST_CHUNKS {
            return;
        }
        let work = |chunk: &Block| chunk.cost().work.abs();
        let sum: f64 = self.list.iter().map(|(_, chunk)| work(chunk)).sum();
        let grain = 4.0 * sum / MOST_CHUNKS as f64;
        self.list.sort_by_key(|&(key, _)| key);
        self.list.dedup_by(|(_, next), (_, kept)| {
            let fits = work(kept) + work(next) <= grain;
            if fits {
                kept.then(next);
            }
            fits
        });
        self.are_merged = true;
    }

    /// The chunks that every run of the program has, in an order that every run gives them.
    pub fn repeatable(&mut self) -> impl Iterator<Item = &mut Block> {
        self.list.sort_by_key(|&(key, _)| key);
        let count = if self.are_merged { 0 } else { self.list.len() };
        self.list.iter_mut().map(|(_, chunk)| chunk).take(count)
    }

    /// Adds each chunk in turn to the thread that is free first.
    pub fn deal(mut self, threads: &mut [Block]) {
        let free_at = |thread: &Block, index| Reverse(((thread.cost().span * 1e12) as i64, index));
        let mut free: BinaryHeap<_> = threads
            .iter()
            .zip(0..)
            .map(|(t, i)| free_at(t, i))
            .collect();
        self.list.sort_by_key(|&(key, _)| key);
        for (_, chunk) in &self.list {
            if let Some(mut first) = free.peek_mut() {
                let Reverse((_, index)) = *first;
                threads[index].then(chunk);
                *first = free_at(&threads[index], index);
            }
        }
    }
}
