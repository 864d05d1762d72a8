//! From a name to its task. On a large graph this is most of the time that reading takes, because
//! every look-up misses the cache.

use std::hash::BuildHasher;
use std::hint::black_box;

use rustc_hash::FxBuildHasher;
use workspan_dag::{Names, Task};

/// How many names are worth a call of [`Index::prefetch`].
pub(super) const BATCH: usize = 128;

/// Finds names in a [`Names`], and keeps no copy of them.
pub(super) struct Index {
    /// One more than the task that each small whole number names. Large graphs are mostly numbered,
    /// and this is an eighth of the size of the hash table.
    by_number: Vec<Task>,
    /// Open addressing, a power of two long and at most half full.
    slots: Vec<Slot>,
    filled: usize,
}

/// It is empty if its mark is.
#[derive(Clone, Copy, Default)]
struct Slot {
    mark: Mark,
    task: Task,
}

/// A short name itself, which saves two accesses, or the hash of a long one. The last word holds
/// a length, and is never 0.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Mark([u32; 3]);

const SHORT: usize = 11;

impl Mark {
    #[inline]
    fn of(name: &[u8]) -> Self {
        let length = name.len().min(SHORT + 1) as u32 + 1;
        let (head, tail) = match (name.first_chunk(), name.last_chunk()) {
            _ if name.len() > SHORT => (FxBuildHasher.hash_one(name), 0),
            (Some(head), Some(tail)) => (u64::from_le_bytes(*head), u32::from_le_bytes(*tail)),
            _ => (
                name.iter()
                    .fold(0, |head, &byte| head << 8 | u64::from(byte)),
                0,
            ),
        };
        // The tail's first byte is in the head too.
        Self([head as u32, (head >> 32) as u32, tail & !0xff | length])
    }
}

#[derive(Clone, Copy)]
enum Code {
    Number(u32),
    Mark(Mark),
}

/// A name, with where to look for it.
#[derive(Clone, Copy)]
pub(super) struct Key<'a>(&'a str, Code);

impl Index {
    /// An index for a file of `size` bytes.
    pub(super) fn new(size: usize) -> Self {
        Self {
            // Zeroed pages take no memory until they are used.
            by_number: vec![0; size / 4],
            slots: vec![Slot::default(); 16],
            filled: 0,
        }
    }

    #[inline]
    pub(super) fn key<'a>(&self, name: &'a str) -> Key<'a> {
        self.numbered_key(name, number(name).unwrap_or(usize::MAX))
    }

    /// The key of a name that is known to spell `number`.
    #[inline]
    pub(super) fn numbered_key<'a>(&self, name: &'a str, number: usize) -> Key<'a> {
        if number < self.by_number.len() {
            Key(name, Code::Number(number as u32))
        } else {
            Key(name, Code::Mark(Mark::of(name.as_bytes())))
        }
    }

    /// Loads what the look-ups of `keys` will need. The loads of one loop do not wait for each
    /// other, so their cache misses overlap, as those of one look-up after another cannot.
    pub(super) fn prefetch(&self, names: &Names, keys: &[Key<'_>]) {
        for key in keys {
            black_box(match key.1 {
                Code::Number(number) => self.by_number[number as usize],
                Code::Mark(mark) => self.slots[self.home(mark)].task,
            });
        }
        if self.filled == 0 {
            return;
        }
        let long = keys.iter().filter_map(|&Key(name, code)| match code {
            Code::Mark(mark) if name.len() > SHORT => self.probe(mark, |_| true).ok(),
            _ => None,
        });
        names.prefetch(&long.collect::<Vec<_>>());
    }

    #[inline(always)]
    pub(super) fn find(&self, names: &Names, Key(name, code): Key<'_>) -> Option<Task> {
        let is_sought = |task| name.len() <= SHORT || names.get(task) == name;
        match code {
            Code::Number(number) => self.by_number[number as usize].checked_sub(1),
            Code::Mark(mark) => self.probe(mark, is_sought).ok(),
        }
    }

    /// Adds a name that [`Self::find`] does not know.
    pub(super) fn add(&mut self, names: &mut Names, Key(name, code): Key<'_>) -> Task {
        let task = names.push(name);
        match code {
            Code::Number(number) => self.by_number[number as usize] = task + 1,
            Code::Mark(mark) => {
                self.filled += 1;
                if 2 * self.filled > self.slots.len() {
                    let larger = vec![Slot::default(); 2 * self.slots.len()];
                    let old = std::mem::replace(&mut self.slots, larger).into_iter();
                    (old.filter(|slot| slot.mark != Mark::default())).for_each(|s| self.place(s));
                }
                self.place(Slot { mark, task });
            }
        }
        task
    }

    /// Taken from the top bits of a product, which depend on all of the mark.
    #[inline]
    fn home(&self, Mark([low, high, tail]): Mark) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let head = (u64::from(high) << 32 | u64::from(low)).wrapping_mul(ODD);
        let mixed = (head.rotate_left(32) ^ u64::from(tail)).wrapping_mul(ODD);
        (mixed >> (u64::BITS - self.slots.len().ilog2())) as usize
    }

    /// The task with this mark that `is_sought`, or else the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, mark: Mark, is_sought: impl Fn(Task) -> bool) -> Result<Task, usize> {
        let mut position = self.home(mark);
        loop {
            match self.slots[position] {
                slot if slot.mark == mark && is_sought(slot.task) => return Ok(slot.task),
                slot if slot.mark == Mark::default() => return Err(position),
                _ => position = (position + 1) & (self.slots.len() - 1),
            }
        }
    }

    fn place(&mut self, slot: Slot) {
        if let Err(free) = self.probe(slot.mark, |_| false) {
            self.slots[free] = slot;
        }
    }
}

/// The number that `name` is the usual spelling of.
#[inline]
fn number(name: &str) -> Option<usize> {
    if !(1..10).contains(&name.len()) || name.len() > 1 && name.starts_with('0') {
        return None;
    }
    name.bytes().try_fold(0, |number, byte| {
        (byte.is_ascii_digit()).then(|| number * 10 + usize::from(byte - b'0'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_found_again_as_the_table_grows() {
        let (mut index, mut names) = (Index::new(4000), Names::default());
        let all: Vec<String> = (0..3000)
            .flat_map(|n| [1, 5, 8, 11, 12].map(|width| format!("{n:0width$}")))
            .collect();
        for name in &all {
            assert_eq!(index.find(&names, index.key(name)), None);
            index.add(&mut names, index.key(name));
        }
        let keys: Vec<_> = all.iter().map(|name| index.key(name)).collect();
        index.prefetch(&names, &keys);
        assert!(
            keys.iter()
                .map(|&key| index.find(&names, key))
                .eq((0..15_000).map(Some))
        );
    }
}
