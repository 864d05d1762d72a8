//! The parallel scan, which reads its input from memory only once.
//!
//! Tasks take the blocks in order. Each totals its block, adds that to the chain of carries, and
//! scans the block while it is still in the cache. This is the chained scan of Merrill and Garland,
//! but for what a task does when an earlier total is late. Waiting for it would stall everyone
//! behind a worker that has lost its core, so the block is put aside and scanned in a second loop.
//!
//! Carries are always combined from left to right, whoever does it, so timing never shows in them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Block, Kind};
use crate::for_each;
use crate::reduce::{Operation, block_length};

/// About as long as totalling a block takes: a worker that is running has finished by then.
const PATIENCE: Duration = Duration::from_micros(5);

struct Chain<'a, T, Blocks> {
    untaken: Blocks,
    totals: Vec<Option<T>>,
    /// The total of everything before each block, as far as it is known. Never empty.
    carries: Vec<T>,
    put_aside: Vec<(usize, Block<'a, T>)>,
}

impl<T: Clone, Blocks> Chain<'_, T, Blocks> {
    /// Whether the carry into a block is unknown, yet worth waiting for. It is not while an earlier
    /// block that was put aside still lacks its own.
    fn is_nearly_at(&self, index: usize) -> bool {
        let known = self.carries.len();
        index >= known && self.put_aside.last().is_none_or(|(last, _)| *last < known)
    }

    fn extend_carries(&mut self, operation: &impl Operation<T>) {
        while let Some(Some(total)) = self.totals.get(self.carries.len() - 1) {
            let carry = self.carries[self.carries.len() - 1].clone();
            self.carries.push(operation.combine(carry, total));
        }
    }
}

#[track_caller]
pub(super) fn scan<T: Clone + Send + Sync>(
    all: Block<'_, T>,
    kind: Kind,
    operation: &impl Operation<T>,
) -> T {
    let count = all.values().len().div_ceil(block_length::<T>());
    let chain = Mutex::new(Chain {
        untaken: all.blocks().enumerate(),
        totals: vec![None; count],
        carries: vec![operation.identity()],
        put_aside: Vec::new(),
    });
    // A copy of the number of carries to poll. It is only a hint: the lock guards the data.
    let known = AtomicUsize::new(1);

    let next_block = |_| {
        let (index, block) = lock(&chain).untaken.next().expect("one block a task");
        let total = operation.total(block.values());
        let mut state = lock(&chain);
        state.totals[index] = Some(total);
        state.extend_carries(operation);
        known.store(state.carries.len(), Ordering::Relaxed);
        if state.is_nearly_at(index) {
            drop(state);
            wait_briefly(|| known.load(Ordering::Relaxed) > index);
            state = lock(&chain);
        }
        let Some(carry) = state.carries.get(index).cloned() else {
            return state.put_aside.push((index, block));
        };
        drop(state);
        operation.scan(block, kind, carry);
    };
    for_each(0..count, next_block);

    let Chain {
        mut carries,
        mut put_aside,
        ..
    } = chain.into_inner().unwrap_or_else(PoisonError::into_inner);
    for_each(&mut put_aside, |(index, block)| {
        operation.scan(
            block.take(block.output.len()),
            kind,
            carries[*index].clone(),
        );
    });
    carries.swap_remove(count)
}

/// A poisoned lock means that the operation panicked, and that panic is the one to pass on.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn wait_briefly(ready: impl Fn() -> bool) {
    let start = Instant::now();
    while !ready() && start.elapsed() < PATIENCE {
        std::hint::spin_loop();
    }
}
