//! Time held in locks and critical sections.
//!
//! Who waited for whom on few CPUs says nothing about many. But a lock's holders run one after
//! another, so a phase lasts at least the shortest way to the lock, all the time that it is held,
//! and the shortest way from it.

use std::collections::{BTreeMap, HashMap};

use workspan_dag::folded::{Block, Cost, Lock};
use workspan_trace::tool::Position;

/// One task's dealings with locks.
#[derive(Default)]
pub struct Holder {
    /// How long it has run, in its phase or its chunk.
    pub clock: f64,
    /// Each lock that it holds, where it took it, and when.
    held: Vec<(u64, Position, f64)>,
    /// The lock that it released last, and when.
    released: Option<(u64, f64)>,
}

impl Holder {
    /// Where it took its innermost lock.
    pub fn position(&self) -> Option<Position> {
        self.held.last().map(|&(_, at, _)| at)
    }
}

/// One lock in one phase.
struct Queue {
    at: Position,
    /// The context around the lock's.
    around: u32,
    before: f64,
    held: f64,
    after: Option<f64>,
}

impl Queue {
    fn outside(&self) -> f64 {
        self.before + self.after.unwrap_or(0.0)
    }
}

/// All locks of the program.
#[derive(Default)]
pub struct Locks {
    phase: HashMap<u64, Queue>,
    /// Each one's first site, and its time in earlier phases.
    totals: HashMap<u64, Lock>,
}

impl Locks {
    pub fn acquire(&mut self, holder: &mut Holder, lock: u64, at: Position) {
        holder.held.push((lock, at, holder.clock));
    }

    pub fn release(&mut self, holder: &mut Holder, lock: u64, around: Position) {
        let Some(index) = holder.held.iter().rposition(|held| held.0 == lock) else {
            return;
        };
        let (_, at, since) = holder.held.remove(index);
        let queue = self.phase.entry(lock).or_insert(Queue {
            at,
            around: around.context,
            before: since,
            held: 0.0,
            after: None,
        });
        queue.before = queue.before.min(since);
        queue.held += holder.clock - since;
        // Only the last lock's way out is followed, so this one's is no longer known.
        if let Some((other, _)) = holder.released.replace((lock, holder.clock))
            && other != lock
        {
            self.leave(other, 0.0);
        }
    }

    /// The holder has come to the end of its task, its chunk or its phase.
    pub fn restart(&mut self, holder: &mut Holder) {
        if let Some((lock, when)) = holder.released.take() {
            self.leave(lock, holder.clock - when);
        }
        holder.clock = 0.0;
        (holder.held.iter_mut()).for_each(|(_, _, since)| *since = 0.0);
    }

    fn leave(&mut self, lock: u64, after: f64) {
        if let Some(queue) = self.phase.get_mut(&lock) {
            queue.after = Some(queue.after.map_or(after, |known| known.min(after)));
        }
    }

    /// The longest path through a lock in the phase that ends, as a wait.
    pub fn end_phase(&mut self) -> Option<Block> {
        let phase = std::mem::take(&mut self.phase);
        for (&lock, queue) in &phase {
            let site = queue.at.site;
            (self.totals.entry(lock).or_insert(Lock { site, held: 0.0 })).held += queue.held;
        }
        let length = |queue: &Queue| queue.outside() + queue.held;
        let longest = (phase.into_values()).max_by(|a, b| length(a).total_cmp(&length(b)))?;
        let mut path = Block::default();
        path.wait_for(&Block::new(longest.around, Cost::strand(longest.outside())));
        path.wait_for(&Block::new(longest.at.context, Cost::strand(longest.held)));
        Some(path)
    }

    /// For each site, the one of its locks that was held longest.
    pub fn busiest_by_site(self) -> Vec<Lock> {
        let mut longest = BTreeMap::new();
        for Lock { site, held } in self.totals.into_values() {
            let known = longest.entry(site).or_insert(0.0);
            *known = held.max(*known);
        }
        Vec::from_iter(longest.into_iter().map(|(site, held)| Lock { site, held }))
    }
}
