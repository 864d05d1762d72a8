//! Rows of different lengths in one array, built in parallel: count, scan, fill.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::panic::Location;

use crate::join::{Site, split};
use crate::reduce::Associative;
use crate::{enumerate, for_each, scan};

/// More tasks than this would add forks and no useful parallelism.
const MAX_TASKS: usize = 1 << 14;

/// Rows of different lengths, one after another in a single array.
///
/// ```
/// use workspan::ragged::Ragged;
///
/// let divisors = |n: usize| (1..=n).filter(move |&d| n.is_multiple_of(d));
/// let table = Ragged::build(
///     100,
///     |n| divisors(n).count(),
///     |n, row| row.iter_mut().zip(divisors(n)).for_each(|(slot, d)| *slot = d),
/// );
/// assert_eq!(table.row(12), [1, 2, 3, 4, 6, 12]);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ragged<T> {
    offsets: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self {
            offsets: vec![0],
            items: Vec::new(),
        }
    }
}

impl<T: Default + Send> Ragged<T> {
    /// Asks `count` for the length of each row, then gives `fill` each row, full of default values.
    ///
    /// Work: that of the calls. Span: that of the longest calls, plus a [scan].
    ///
    /// # Panics
    /// If the lengths add up to more than memory can address.
    #[track_caller]
    pub fn build(
        rows: usize,
        count: impl Fn(usize) -> usize + Sync,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Self {
        let mut ragged = Self::default();
        ragged.rebuild(rows, count, fill);
        ragged
    }

    /// Like [`build`](Self::build), in the memory that it already has. A panic leaves it empty.
    ///
    /// ```
    /// let mut ragged = workspan::ragged::Ragged::default();
    /// ragged.rebuild(2, |row| row + 1, |row, items| items.fill(row));
    /// assert!(ragged.rows().eq([&[0][..], &[1, 1]]));
    /// assert_eq!(ragged.offsets(), [0, 1, 3]);
    /// ```
    #[track_caller]
    pub fn rebuild(
        &mut self,
        rows: usize,
        count: impl Fn(usize) -> usize + Sync,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let Self {
            mut offsets,
            mut items,
        } = std::mem::take(self);
        offsets.resize(rows.saturating_add(1), 0);
        for_each(enumerate(&mut offsets[1..]), |(row, length)| {
            *length = count(row)
        });
        // A saturated total cannot be reserved, so it ends in a panic rather than in short rows.
        let add = Associative::new(0, |a: usize, b: &usize| a.saturating_add(*b));
        let total = scan::inclusive_in_place(&mut offsets[1..], add);

        items.clear();
        if items.capacity() < total {
            // Growing would copy the old items. The slack saves the next rebuild from this too.
            drop(items);
            items = Vec::with_capacity(total.saturating_add(total / 8));
        }
        let slots = &mut items.spare_capacity_mut()[..total];
        let fill_row = |row, slots: &mut [MaybeUninit<T>]| {
            slots.fill_with(|| MaybeUninit::new(T::default()));
            // SAFETY: the line above wrote every slot.
            fill(row, unsafe { slots.assume_init_mut() });
        };
        fold_sections(rows, |row| offsets[row], slots, fill_row, |(), ()| ());
        // SAFETY: the rows cover `..total`, and `fill_row` has returned for each of them.
        unsafe { items.set_len(total) };
        *self = Self { offsets, items };
    }
}

impl<T> Ragged<T> {
    /// The items of one row.
    pub fn row(&self, row: usize) -> &[T] {
        &self.items[self.offsets[row]..self.offsets[row + 1]]
    }

    /// Every row, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.offsets.len() - 1).map(|row| self.row(row))
    }

    /// Where each row starts among the items, and last of all the number of items.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The offsets and all the items, as [`fold_sections`] takes them.
    pub fn parts_mut(&mut self) -> (&[usize], &mut [T]) {
        (&self.offsets, &mut self.items)
    }

    /// The items of all the rows.
    pub fn into_items(self) -> Vec<T> {
        self.items
    }
}

/// Data that tasks can share out: a mutable slice, a pair of such data, or `()` for none.
///
/// ```
/// use workspan::ragged::Split;
/// let mut values = [1, 2, 3];
/// let (first, rest) = Split::split(&mut values[..], 1);
/// assert_eq!((first.len(), rest.len()), (1, 2));
/// ```
pub trait Split: Send + Sized {
    /// The first `length` elements, and the rest.
    fn split(self, length: usize) -> (Self, Self);
}

impl Split for () {
    fn split(self, _: usize) -> (Self, Self) {
        ((), ())
    }
}

impl<T: Send> Split for &mut [T] {
    fn split(self, length: usize) -> (Self, Self) {
        self.split_at_mut(length)
    }
}

impl<A: Split, B: Split> Split for (A, B) {
    fn split(self, length: usize) -> (Self, Self) {
        let (a, b) = (self.0.split(length), self.1.split(length));
        ((a.0, b.0), (a.1, b.1))
    }
}

/// Calls `map` on each section of `data` in parallel, and combines the results in order.
///
/// Section `k` runs from `start(k)` to `start(k + 1)`, and `data` begins at `start(0)`. The results
/// meet in a tree whose shape depends only on `sections`. Without sections there is no result.
///
/// # Panics
/// If the starts fall, or pass the end of `data`.
///
/// # Examples
/// ```
/// use workspan::ragged::{Ragged, fold_sections};
/// let mut ragged = Ragged::build(3, |row| row, |_, items| items.fill(1));
/// let (starts, items) = ragged.parts_mut();
/// let double = |_, row: &mut [u8]| {
///     row.iter_mut().for_each(|item| *item *= 2);
///     row.len()
/// };
/// assert_eq!(fold_sections(3, |row| starts[row], items, double, usize::max), Some(2));
/// assert_eq!(ragged.into_items(), [2, 2, 2]);
/// ```
#[track_caller]
pub fn fold_sections<D: Split, R: Send>(
    sections: usize,
    start: impl Fn(usize) -> usize + Sync,
    data: D,
    map: impl Fn(usize, D) -> R + Sync,
    combine: impl Fn(R, R) -> R + Sync,
) -> Option<R> {
    let fold = Fold {
        site: Location::caller(),
        grain: sections.div_ceil(MAX_TASKS),
        start,
        map,
        combine,
    };
    fold.run(0..sections, data)
}

struct Fold<Start, Map, Combine> {
    site: Site,
    grain: usize,
    start: Start,
    map: Map,
    combine: Combine,
}

impl<Start: Fn(usize) -> usize + Sync, Map: Sync, Combine: Sync> Fold<Start, Map, Combine> {
    fn run<D: Split, R: Send>(&self, sections: Range<usize>, mut data: D) -> Option<R>
    where
        Map: Fn(usize, D) -> R,
        Combine: Fn(R, R) -> R,
    {
        let length = |from, to| (self.start)(to) - (self.start)(from);
        if sections.len() > self.grain {
            let middle = sections.start.midpoint(sections.end);
            let (left, right) = data.split(length(sections.start, middle));
            let (left, right) = split(
                self.site,
                || self.run(sections.start..middle, left),
                || self.run(middle..sections.end, right),
            );
            return Some((self.combine)(left?, right?));
        }
        let mut result = None;
        for index in sections {
            let section;
            (section, data) = data.split(length(index, index + 1));
            let next = (self.map)(index, section);
            result = Some(match result {
                Some(earlier) => (self.combine)(earlier, next),
                None => next,
            });
        }
        result
    }
}
