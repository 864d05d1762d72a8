//! The priority queue of both schedulers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A heap of this many entries is as quick as a sorted list.
const SMALL: usize = 256;

/// Workers or tasks by time, the earliest first, and of those the lowest number.
///
/// A wide graph adds thousands at once, and to sort those takes a fraction of the time of popping
/// them from a heap. Each sort is paid for by the pushes since the last, which are half of it.
#[derive(Default)]
pub(crate) struct Agenda {
    /// The earliest is last.
    sorted: Vec<Reverse<u128>>,
    recent: BinaryHeap<Reverse<u128>>,
}

impl Agenda {
    /// `time` must not be negative: only then do its bits sort as it does.
    pub(crate) fn push(&mut self, time: f64, item: u32) {
        let key = u128::from(time.to_bits()) << 32 | u128::from(item);
        self.recent.push(Reverse(key));
    }

    pub(crate) fn pop(&mut self) -> Option<(f64, u32)> {
        if self.recent.len() > self.sorted.len().max(SMALL) {
            self.sorted.extend(self.recent.drain());
            self.sorted.sort_unstable();
        }
        let next = (self.sorted).pop_if(|last| Some(&*last) > self.recent.peek());
        next.or_else(|| self.recent.pop()).map(unpack)
    }

    pub(super) fn next_time(&self) -> Option<f64> {
        let next = self.sorted.last().max(self.recent.peek());
        next.map(|&key| unpack(key).0)
    }
}

fn unpack(Reverse(key): Reverse<u128>) -> (f64, u32) {
    (f64::from_bits((key >> 32) as u64), key as u32)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::Random;

    #[test]
    fn entries_leave_in_order_however_they_arrive() {
        let (mut agenda, mut expected) = (Agenda::default(), BTreeSet::new());
        let (mut random, mut items) = (Random::new(1), 0..);
        for _ in 0..40 {
            for item in items.by_ref().take(random.below(4 * SMALL)) {
                let time = random.below(100) as u32;
                agenda.push(time.into(), item);
                expected.insert((time, item));
            }
            for _ in 0..random.below(4 * SMALL) {
                let next = expected.pop_first().map(|(time, item)| (time.into(), item));
                assert_eq!(agenda.next_time(), next.map(|(time, _)| time));
                assert_eq!(agenda.pop(), next);
            }
        }
    }
}
