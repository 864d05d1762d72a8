//! Reduction: combining a slice into one value with an associative operation.
//!
//! The slice is cut into blocks and their totals meet in a binary tree. Both depend only on its
//! length, so a floating-point result is the same on any number of workers.

#[cfg(feature = "simd")]
mod memory;
#[cfg(feature = "simd")]
mod sum;

#[cfg(feature = "simd")]
pub use sum::{Number, Sum};

use std::panic::Location;

use crate::join::{Site, split};
use crate::ragged::fold_sections;
use crate::scan::{Block, Kind};

/// A block stays in a core's own cache between the two visits that a scan pays it.
const BLOCK_BYTES: usize = 64 << 10;

/// An associative operation with an identity. It need not be commutative.
///
/// [`Associative`] makes one from a closure. With the `simd` feature, `Sum` adds primitive numbers.
///
/// ```
/// use workspan::reduce::{Operation, reduce};
///
/// struct All;
/// impl Operation<bool> for All {
///     fn identity(&self) -> bool { true }
///     fn combine(&self, left: bool, right: &bool) -> bool { left && *right }
/// }
/// assert!(!reduce(&[true, false], All));
/// ```
pub trait Operation<T: Clone>: Sync {
    /// The value that changes nothing when it is combined with another.
    fn identity(&self) -> T;

    /// Combines two values, of which `left` comes first in the slice.
    fn combine(&self, left: T, right: &T) -> T;

    /// Up to this many bytes are done before another worker could be woken to help.
    #[doc(hidden)]
    const SERIAL_BYTES: usize = 4 * BLOCK_BYTES;

    /// The total of one block.
    #[doc(hidden)]
    fn total(&self, block: &[T]) -> T {
        let combine = |total, value| self.combine(total, value);
        block.iter().fold(self.identity(), combine)
    }

    /// Scans one block, which follows values that total `carry`. Returns the last running total.
    #[doc(hidden)]
    fn scan(&self, block: Block<'_, T>, kind: Kind, carry: T) -> T {
        block.scan(kind, carry, |total, value| self.combine(total, value))
    }

    /// Scans one block and returns what combining `carry` with its [`total`](Self::total) would.
    #[doc(hidden)]
    fn scan_and_carry(&self, block: Block<'_, T>, kind: Kind, carry: T) -> T {
        // The two running totals are independent, so a core computes them side by side.
        let mut own = Some(self.identity());
        block.scan(kind, carry.clone(), |total, value| {
            own = own.take().map(|own| self.combine(own, value));
            self.combine(total, value)
        });
        own.iter()
            .fold(carry, |carry, own| self.combine(carry, own))
    }
}

/// An [`Operation`] given by its identity and a closure.
///
/// ```
/// use workspan::reduce::{Associative, reduce};
/// assert_eq!(reduce(&[2, 3, 4], Associative::new(1, |a, b| a * b)), 24);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Associative<T, F> {
    identity: T,
    combine: F,
}

impl<T, F: Fn(T, &T) -> T> Associative<T, F> {
    /// The operation `combine`, which must be associative and leave a value as it is when the
    /// other one is `identity`.
    pub fn new(identity: T, combine: F) -> Self {
        Self { identity, combine }
    }
}

impl<T: Clone + Sync, F: Fn(T, &T) -> T + Sync> Operation<T> for Associative<T, F> {
    fn identity(&self) -> T {
        self.identity.clone()
    }

    fn combine(&self, left: T, right: &T) -> T {
        (self.combine)(left, right)
    }
}

/// Combines all the values, in order. Work: O(n). Span: one block of 64 KiB, plus O(log n).
///
/// Up to 256 KiB (1 MiB for `Sum`) are combined serially. For few but costly values, use
/// [`map_reduce`].
///
/// ```
/// use workspan::reduce::{Associative, reduce};
///
/// let largest = Associative::new(0, |a: u32, b| a.max(*b));
/// assert_eq!(reduce(&[3, 1, 7, 1, 4], largest), 7);
/// ```
#[inline]
#[track_caller]
pub fn reduce<T: Clone + Send + Sync>(values: &[T], operation: impl Operation<T>) -> T {
    if values.len() <= block_length::<T>() {
        return operation.total(values);
    }
    let forks = worth_sharing(values, &operation).then_some(Location::caller());
    tree(values, &operation, forks)
}

/// Calls `map` on each index below `count` in parallel, and combines the results in order, in a
/// tree whose shape depends only on `count`. It suits values that are costly to find or combine.
///
/// ```
/// let squares = workspan::reduce::map_reduce(4, |k| k * k, |a, b| a + b);
/// assert_eq!(squares, Some(14));
/// ```
#[track_caller]
pub fn map_reduce<R: Send>(
    count: usize,
    map: impl Fn(usize) -> R + Sync,
    combine: impl Fn(R, R) -> R + Sync,
) -> Option<R> {
    fold_sections(count, |index| index, (), |index, ()| map(index), combine)
}

fn tree<T: Clone + Send + Sync>(
    values: &[T],
    operation: &impl Operation<T>,
    forks: Option<Site>,
) -> T {
    let blocks = values.len().div_ceil(block_length::<T>());
    if blocks <= 1 {
        return operation.total(values);
    }
    let (left, right) = values.split_at(blocks / 2 * block_length::<T>());
    let left = || tree(left, operation, forks);
    let right = || tree(right, operation, forks);
    let (left, right) = match forks {
        Some(site) => split(site, left, right),
        None => (left(), right()),
    };
    operation.combine(left, &right)
}

/// How many values make a block, the least that one task reduces or scans.
///
/// ```
/// assert_eq!(workspan::reduce::block_length::<u64>(), 8192);
/// ```
pub fn block_length<T>() -> usize {
    (BLOCK_BYTES / size_of::<T>().max(1)).max(1)
}

pub(crate) fn worth_sharing<T: Clone, O: Operation<T>>(values: &[T], _: &O) -> bool {
    size_of_val(values) > O::SERIAL_BYTES
}
