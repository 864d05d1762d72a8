//! Scans: the running totals of a slice under an associative [`Operation`].
//!
//! An *inclusive* scan counts each value in its own total, and an *exclusive* one stops just before
//! it. Each function returns the total of all the values.
//!
//! ```
//! use workspan::{reduce::Associative, scan};
//!
//! let mut values = [3, 1, 7, 1, 4, 1, 6, 3];
//! let total = scan::exclusive_in_place(&mut values, Associative::new(0, |a, b| a + b));
//! assert_eq!((values, total), ([0, 3, 4, 11, 12, 16, 17, 23], 26));
//! ```
//!
//! Work: at most 2n operations. Span: two blocks of 64 KiB, plus one operation for each block.
//! Up to 256 KiB (1 MiB for `Sum`) are scanned serially, however costly the operation is.
//!
//! The blocks depend only on the length, so floating-point results are the same on any number of
//! workers. They round differently from a serial loop, and an exclusive total may differ in its
//! last bits from the inclusive one before it.

mod block;
mod chain;

#[doc(hidden)]
pub use block::{Block, Kind};

use crate::reduce::{Operation, block_length, worth_sharing};

/// Sets `output[i]` to the total of `input[..=i]`.
///
/// # Panics
/// If the lengths differ.
///
/// # Examples
/// ```
/// use workspan::{reduce::Associative, scan};
/// let add = Associative::new(0, |a, b| a + b);
/// let mut totals = [0; 3];
/// scan::inclusive(&[3, 1, 7], &mut totals, add);
/// assert_eq!(totals, [3, 4, 11]);
/// ```
#[inline]
#[track_caller]
pub fn inclusive<T: Clone + Send + Sync>(
    input: &[T],
    output: &mut [T],
    operation: impl Operation<T>,
) -> T {
    scan(Block::new(Some(input), output), Kind::Inclusive, &operation)
}

/// Sets `output[i]` to the total of `input[..i]`.
///
/// # Panics
/// If the lengths differ.
///
/// # Examples
/// ```
/// use workspan::{reduce::Associative, scan};
/// let add = Associative::new(0, |a, b| a + b);
/// let mut totals = [0; 3];
/// scan::exclusive(&[3, 1, 7], &mut totals, add);
/// assert_eq!(totals, [0, 3, 4]);
/// ```
#[inline]
#[track_caller]
pub fn exclusive<T: Clone + Send + Sync>(
    input: &[T],
    output: &mut [T],
    operation: impl Operation<T>,
) -> T {
    scan(Block::new(Some(input), output), Kind::Exclusive, &operation)
}

/// Replaces each value with the total up to and including it.
///
/// ```
/// use workspan::{reduce::Associative, scan};
/// let add = Associative::new(0, |a, b| a + b);
/// let mut values = [3, 1, 7];
/// scan::inclusive_in_place(&mut values, add);
/// assert_eq!(values, [3, 4, 11]);
/// ```
#[inline]
#[track_caller]
pub fn inclusive_in_place<T: Clone + Send + Sync>(
    values: &mut [T],
    operation: impl Operation<T>,
) -> T {
    scan(Block::new(None, values), Kind::Inclusive, &operation)
}

/// Replaces each value with the total of those before it.
///
/// ```
/// use workspan::{reduce::Associative, scan};
/// let add = Associative::new(0, |a, b| a + b);
/// let mut values = [3, 1, 7];
/// scan::exclusive_in_place(&mut values, add);
/// assert_eq!(values, [0, 3, 4]);
/// ```
#[inline]
#[track_caller]
pub fn exclusive_in_place<T: Clone + Send + Sync>(
    values: &mut [T],
    operation: impl Operation<T>,
) -> T {
    scan(Block::new(None, values), Kind::Exclusive, &operation)
}

#[inline(always)]
#[track_caller]
fn scan<T: Clone + Send + Sync>(all: Block<'_, T>, kind: Kind, operation: &impl Operation<T>) -> T {
    if all.values().len() <= block_length::<T>() {
        return operation.scan(all, kind, operation.identity());
    }
    scan_blocks(all, kind, operation)
}

#[track_caller]
fn scan_blocks<T: Clone + Send + Sync>(
    all: Block<'_, T>,
    kind: Kind,
    operation: &impl Operation<T>,
) -> T {
    if worth_sharing(all.values(), operation) && has_help() {
        chain::scan(all, kind, operation)
    } else {
        let next = |carry, block| operation.scan_and_carry(block, kind, carry);
        all.blocks().fold(operation.identity(), next)
    }
}

/// A profile must show the parallel algorithm, however few workers there are here.
fn has_help() -> bool {
    crate::pool::size() > 1 || workspan_trace::is_recording()
}
