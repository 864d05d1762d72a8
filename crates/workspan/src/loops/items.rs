//! What a loop can run over.

use std::ops::Range;

/// A sequence that can be cut anywhere. Implement it to loop over a type of your own.
///
/// ```
/// use workspan::Items;
/// assert_eq!(Items::count(&(0..10)), 10);
/// let (left, right) = Items::split_at(0..10, 3);
/// assert!(left.into_serial().chain(right.into_serial()).eq(0..10));
/// ```
pub trait Items: Send + Sized {
    /// What the loop's body is called with.
    type Item;

    /// How many items there are.
    fn count(&self) -> usize;

    /// The first `index` items, and the rest. `index` is at most the count.
    fn split_at(self, index: usize) -> (Self, Self);

    /// The items in order.
    fn into_serial(self) -> impl Iterator<Item = Self::Item>;
}

/// [`Items`], or a reference to an array or a vector.
///
/// ```
/// use workspan::IntoItems;
/// let values = vec![1, 2];
/// let slice: &[i32] = (&values).into_items();
/// ```
pub trait IntoItems {
    /// The sequence that it stands for.
    type Items: Items;

    /// Converts it.
    fn into_items(self) -> Self::Items;
}

impl<I: Items> IntoItems for I {
    type Items = I;

    fn into_items(self) -> I {
        self
    }
}

macro_rules! as_slice {
    ($([$($generics:tt)*] $container:ty => $slice:ty;)*) => {$(
        impl<'a, $($generics)*> IntoItems for $container {
            type Items = $slice;

            fn into_items(self) -> $slice {
                self
            }
        }
    )*};
}

as_slice! {
    [T: Sync] &'a Vec<T> => &'a [T];
    [T: Send] &'a mut Vec<T> => &'a mut [T];
    [T: Sync, const N: usize] &'a [T; N] => &'a [T];
    [T: Send, const N: usize] &'a mut [T; N] => &'a mut [T];
}

impl Items for Range<usize> {
    type Item = usize;

    #[inline]
    fn count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let middle = self.start + index;
        (self.start..middle, middle..self.end)
    }

    #[inline]
    fn into_serial(self) -> impl Iterator<Item = usize> {
        self
    }
}

impl<'a, T: Sync> Items for &'a [T] {
    type Item = &'a T;

    fn count(&self) -> usize {
        self.len()
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        <[T]>::split_at(self, index)
    }

    fn into_serial(self) -> impl Iterator<Item = &'a T> {
        self.iter()
    }
}

impl<'a, T: Send> Items for &'a mut [T] {
    type Item = &'a mut T;

    fn count(&self) -> usize {
        self.len()
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        self.split_at_mut(index)
    }

    fn into_serial(self) -> impl Iterator<Item = &'a mut T> {
        self.iter_mut()
    }
}

/// The chunks of `slice`, each of `length` elements but for the last.
///
/// ```
/// workspan::for_each(workspan::chunks(&[1, 2, 2, 1, 3], 2), |chunk| {
///     assert_eq!(chunk.iter().sum::<i32>(), 3);
/// });
/// ```
///
/// # Panics
/// If `length` is 0.
#[track_caller]
pub fn chunks<T: Sync>(slice: &[T], length: usize) -> impl Items<Item = &[T]> {
    Chunks::new(slice, length)
}

/// As [`chunks`], but mutable.
///
/// ```
/// let mut rows = [3, 1, 2, 9, 8, 7];
/// workspan::for_each(workspan::chunks_mut(&mut rows, 3), |row| row.sort());
/// assert_eq!(rows, [1, 2, 3, 7, 8, 9]);
/// ```
#[track_caller]
pub fn chunks_mut<T: Send>(slice: &mut [T], length: usize) -> impl Items<Item = &mut [T]> {
    Chunks::new(slice, length)
}

struct Chunks<S> {
    rest: S,
    length: usize,
}

impl<S> Chunks<S> {
    #[track_caller]
    fn new(rest: S, length: usize) -> Self {
        assert!(length > 0, "the length of a chunk is 0; make it at least 1");
        Self { rest, length }
    }
}

impl<S: Items + Default> Items for Chunks<S> {
    type Item = S;

    fn count(&self) -> usize {
        self.rest.count().div_ceil(self.length)
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let length = self.length;
        let middle = index.saturating_mul(length).min(self.rest.count());
        let (left, right) = self.rest.split_at(middle);
        (
            Self { rest: left, length },
            Self {
                rest: right,
                length,
            },
        )
    }

    fn into_serial(self) -> impl Iterator<Item = S> {
        let Self { mut rest, length } = self;
        std::iter::from_fn(move || {
            let count = rest.count();
            let chunk;
            (chunk, rest) = std::mem::take(&mut rest).split_at(length.min(count));
            (count > 0).then_some(chunk)
        })
    }
}

/// The items of `left` and `right` in pairs.
///
/// ```
/// let (mut y, x) = ([1, 1, 1], [1, 2, 3]);
/// workspan::for_each(workspan::zip(&mut y, &x), |(y, x)| *y += 2 * x);
/// assert_eq!(y, [3, 5, 7]);
/// ```
///
/// # Panics
/// If their counts differ.
#[track_caller]
pub fn zip<L: IntoItems, R: IntoItems>(
    left: L,
    right: R,
) -> impl Items<Item = (<L::Items as Items>::Item, <R::Items as Items>::Item)> {
    let (left, right) = (left.into_items(), right.into_items());
    let counts = (left.count(), right.count());
    assert!(
        counts.0 == counts.1,
        "cannot zip {} items with {}; cut the longer side",
        counts.0,
        counts.1
    );
    Zip(left, right)
}

/// Each item with its index.
///
/// ```
/// let mut squares = [0; 4];
/// workspan::for_each(workspan::enumerate(&mut squares), |(i, square)| *square = i * i);
/// assert_eq!(squares, [0, 1, 4, 9]);
/// ```
pub fn enumerate<I: IntoItems>(items: I) -> impl Items<Item = (usize, <I::Items as Items>::Item)> {
    let items = items.into_items();
    Zip(0..items.count(), items)
}

struct Zip<L, R>(L, R);

impl<L: Items, R: Items> Items for Zip<L, R> {
    type Item = (L::Item, R::Item);

    fn count(&self) -> usize {
        self.0.count()
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let (left, right) = (self.0.split_at(index), self.1.split_at(index));
        (Self(left.0, right.0), Self(left.1, right.1))
    }

    fn into_serial(self) -> impl Iterator<Item = Self::Item> {
        self.0.into_serial().zip(self.1.into_serial())
    }
}
