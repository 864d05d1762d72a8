//! Sums of primitive numbers, with the widest SIMD that the CPU turns out to have.
//!
//! Every CPU works on 32 bytes at a time, in one register or several, so all round alike.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32};

use super::{BLOCK_BYTES, Operation, memory};
use crate::scan::{Block, Kind};

const VECTOR_BYTES: usize = 32;

/// Independent sums in flight, enough to hide the latency of an addition.
const ACCUMULATORS: usize = 8;

/// A slice this short is done before a SIMD routine has been chosen.
const SHORT: usize = 32;

/// Addition of primitive numbers. Integers wrap on overflow.
///
/// ```
/// use workspan::reduce::{Sum, reduce};
///
/// assert_eq!(reduce(&[0.5, 1.5, 2.0], Sum), 4.0);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Sum;

/// The types that [`Sum`] adds: `f32`, `f64`, and integers of up to 64 bits.
///
/// ```
/// use workspan::reduce::{Number, Sum, reduce};
///
/// fn total<T: Number>(values: &[T]) -> T {
///     reduce(values, Sum)
/// }
/// assert_eq!(total(&[200u8, 100]), 44);
/// ```
pub trait Number: sealed::Lanes {}

impl<T: sealed::Lanes> Number for T {}

mod sealed {
    use fearless_simd::prelude::*;

    /// # Safety
    /// The lanes of `Vector` must have the size, alignment and valid bit patterns of `Self`.
    pub unsafe trait Lanes: Copy + Default + Send + Sync {
        type Vector<S: Simd>: SimdBase<S, ByteVector = fearless_simd::u8x32<S>>;
        /// Whether the order of additions never shows in a result.
        const EXACT: bool;
        fn plus(self, other: Self) -> Self;
    }

    macro_rules! lanes {
        ($exact:literal, $plus:expr, $($number:ty: $vector:ident),*) => {$(
            // SAFETY: the lanes are of this type, or for a pointer-sized integer of its width.
            unsafe impl Lanes for $number {
                type Vector<S: Simd> = fearless_simd::$vector<S>;
                const EXACT: bool = $exact;
                #[inline(always)]
                fn plus(self, other: Self) -> Self {
                    $plus(self, other)
                }
            }
        )*};
    }

    lanes!(false, std::ops::Add::add, f32: f32x8, f64: f64x4);
    lanes!(true, Self::wrapping_add, u8: u8x32, u16: u16x16, u32: u32x8, u64: u64x4);
    lanes!(true, Self::wrapping_add, i8: i8x32, i16: i16x16, i32: i32x8, i64: i64x4);
    #[cfg(target_pointer_width = "64")]
    lanes!(true, Self::wrapping_add, usize: u64x4, isize: i64x4);
    #[cfg(target_pointer_width = "32")]
    lanes!(true, Self::wrapping_add, usize: u32x8, isize: i32x8);
}

impl<T: Number> Operation<T> for Sum {
    const SERIAL_BYTES: usize = 16 * BLOCK_BYTES;

    fn identity(&self) -> T {
        T::default()
    }

    fn combine(&self, left: T, right: &T) -> T {
        left.plus(*right)
    }

    #[inline(always)]
    fn total(&self, block: &[T]) -> T {
        if block.len() < SHORT {
            return block.iter().copied().fold(T::default(), T::plus);
        }
        total(block)
    }

    #[inline(always)]
    fn scan(&self, block: Block<'_, T>, kind: Kind, carry: T) -> T {
        // In the cache, one wide integer a cycle is as fast as four lanes with their shuffles.
        let is_scalar = T::EXACT && size_of::<T>() == 8 && !block.outgrows_cache;
        if is_scalar || block.values().len() < SHORT {
            return block.scan(kind, carry, |total, value| total.plus(*value));
        }
        scan(block, kind, carry)
    }

    fn scan_and_carry(&self, block: Block<'_, T>, kind: Kind, carry: T) -> T {
        if T::EXACT {
            return self.scan(block, kind, carry);
        }
        let total = self.total(block.values());
        self.scan(block, kind, carry);
        carry.plus(total)
    }
}

#[inline(never)]
fn total<T: Number>(values: &[T]) -> T {
    dispatch!(Level::new(), simd => total_with(simd, values))
}

#[inline(never)]
fn scan<T: Number>(mut block: Block<'_, T>, kind: Kind, carry: T) -> T {
    let lanes = VECTOR_BYTES / size_of::<T>();
    let vectors = block.take(block.output.len() / lanes * lanes);
    let carry = dispatch!(Level::new(), simd => match kind {
        Kind::Inclusive => scan_with::<_, _, true>(simd, vectors, carry),
        Kind::Exclusive => scan_with::<_, _, false>(simd, vectors, carry),
    });
    block.scan(kind, carry, |total, value| total.plus(*value))
}

#[inline(always)]
fn total_with<S: Simd, T: Number>(simd: S, values: &[T]) -> T {
    let lanes = T::Vector::<S>::LEN;
    let mut sums = [splat(simd, T::default()); ACCUMULATORS];
    let mut groups = values.chunks_exact(ACCUMULATORS * lanes);
    for group in &mut groups {
        for (sum, values) in sums.iter_mut().zip(group.chunks_exact(lanes)) {
            *sum += load(simd, values);
        }
    }
    let [a, b, c, d, e, f, g, h] = sums;
    let mut sum = ((a + b) + (c + d)) + ((e + f) + (g + h));
    let mut vectors = groups.remainder().chunks_exact(lanes);
    for values in &mut vectors {
        sum += load(simd, values);
    }
    let rest = numbers::<S, T>(&sum).iter().chain(vectors.remainder());
    rest.copied().fold(T::default(), T::plus)
}

/// Scans a block of whole vectors.
#[inline(always)]
fn scan_with<S: Simd, T: Number, const INCLUSIVE: bool>(
    simd: S,
    block: Block<'_, T>,
    carry: T,
) -> T {
    let lanes = T::Vector::<S>::LEN;
    let mut carry = splat(simd, carry);
    // This worker's next block is likely to be as many blocks on as there are workers.
    let ahead = if block.outgrows_cache {
        crate::pool::size() * BLOCK_BYTES
    } else {
        0
    };
    let streams = block.outgrows_cache && memory::can_stream(block.output);
    let outputs = block.output.chunks_exact_mut(lanes);
    match block.input {
        None => {
            for values in outputs {
                memory::prefetch(values, ahead);
                let sums = advance::<S, T, INCLUSIVE>(load(simd, values), &mut carry);
                values.copy_from_slice(numbers::<S, T>(&sums));
            }
        }
        Some(input) if streams => {
            for (values, output) in input.chunks_exact(lanes).zip(outputs) {
                memory::prefetch(values, ahead);
                let sums = advance::<S, T, INCLUSIVE>(load(simd, values), &mut carry);
                // SAFETY: `output` is one vector of a slice that can be streamed to, any bytes are
                // numbers, and nothing reads them before the fence below.
                unsafe { memory::stream(sums.to_bytes(), output.as_mut_ptr().cast()) };
            }
            memory::finish_streaming();
        }
        Some(input) => {
            for (values, output) in input.chunks_exact(lanes).zip(outputs) {
                let sums = advance::<S, T, INCLUSIVE>(load(simd, values), &mut carry);
                output.copy_from_slice(numbers::<S, T>(&sums));
            }
        }
    }
    numbers::<S, T>(&carry)[0]
}

/// Scans one vector. Moving lanes between its halves is slow, so each half is scanned by itself,
/// by Hillis and Steele's method. Only one addition waits for the carry of the vector before.
#[inline(always)]
fn advance<S: Simd, T: Number, const INCLUSIVE: bool>(
    mut sums: T::Vector<S>,
    carry: &mut T::Vector<S>,
) -> T::Vector<S> {
    let (simd, size) = (sums.token(), size_of::<T>());
    for bytes in [1, 2, 4, 8] {
        if bytes >= size {
            sums += later_in_half(sums, bytes);
        }
    }
    let last = u8x32::from_fn(
        simd,
        #[inline(always)]
        |byte| (16 - size + byte % size) as u8,
    );
    let totals = sums.to_bytes().swizzle_dyn_within_blocks(last);
    let (low, high) = simd.split_u8x32(totals);
    let low_in_high = simd.combine_u8x16(u8x16::splat(simd, 0), low);
    let before = *carry + low_in_high.bitcast::<T::Vector<S>>();
    *carry +=
        totals.bitcast::<T::Vector<S>>() + simd.combine_u8x16(high, low).bitcast::<T::Vector<S>>();
    before
        + if INCLUSIVE {
            sums
        } else {
            later_in_half(sums, size)
        }
}

/// Moves each half's lanes up by 1, 2, 4 or 8 bytes, and brings in zeros.
#[inline(always)]
fn later_in_half<S: Simd, V: SimdBase<S, ByteVector = u8x32<S>>>(vector: V, bytes: usize) -> V {
    let (zeros, lanes) = (u8x32::splat(vector.token(), 0), vector.to_bytes());
    V::from_bytes(match bytes {
        1 => zeros.slide_within_blocks::<15>(lanes),
        2 => zeros.slide_within_blocks::<14>(lanes),
        4 => zeros.slide_within_blocks::<12>(lanes),
        _ => zeros.slide_within_blocks::<8>(lanes),
    })
}

#[inline(always)]
fn load<S: Simd, T: Number>(simd: S, values: &[T]) -> T::Vector<S> {
    // SAFETY: `Lanes` promises that a lane is laid out like a `T`.
    let lanes = unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) };
    SimdBase::from_slice(simd, lanes)
}

#[inline(always)]
fn numbers<S: Simd, T: Number>(vector: &T::Vector<S>) -> &[T] {
    let lanes = vector.as_slice();
    // SAFETY: `Lanes` promises that a lane is laid out like a `T`.
    unsafe { std::slice::from_raw_parts(lanes.as_ptr().cast(), lanes.len()) }
}

#[inline(always)]
fn splat<S: Simd, T: Number>(simd: S, value: T) -> T::Vector<S> {
    load(simd, &[value; VECTOR_BYTES][..T::Vector::<S>::LEN])
}
