//! Sums of primitive numbers, with the widest SIMD that the CPU turns out to have.
//!
//! Every CPU works on 32 bytes at a time, in one register or several, so all round alike.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::{BLOCK_BYTES, Operation};
use crate::scan::{Block, Kind};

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

    #[inline]
    fn total(&self, block: &[T]) -> T {
        if block.len() < SHORT {
            return block.iter().copied().fold(T::default(), T::plus);
        }
        dispatch!(Level::new(), simd => total(simd, block))
    }

    #[inline]
    fn scan(&self, block: Block<'_, T>, kind: Kind, carry: T) -> T {
        if block.input().len() < SHORT {
            return block.scan(kind, carry, |total, value| total.plus(*value));
        }
        dispatch!(Level::new(), simd => match kind {
            Kind::Inclusive => scan::<_, _, true>(simd, block, carry),
            Kind::Exclusive => scan::<_, _, false>(simd, block, carry),
        })
    }

    fn scan_and_carry(&self, block: Block<'_, T>, kind: Kind, carry: T) -> T {
        if T::EXACT {
            return self.scan(block, kind, carry);
        }
        let total = self.total(block.input());
        self.scan(block, kind, carry);
        carry.plus(total)
    }
}

#[inline(always)]
fn total<S: Simd, T: Number>(simd: S, values: &[T]) -> T {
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

#[inline(always)]
fn scan<S: Simd, T: Number, const INCLUSIVE: bool>(simd: S, block: Block<'_, T>, carry: T) -> T {
    let lanes = T::Vector::<S>::LEN;
    let whole = block.input().len() / lanes * lanes;
    let (vectors, rest) = block.split(whole);
    let mut carry = splat(simd, carry);
    match vectors {
        Block::InPlace(values) => {
            for values in values.chunks_exact_mut(lanes) {
                prefetch_next_block(values);
                let sums = advance::<S, _, INCLUSIVE>(load(simd, values), &mut carry);
                values.copy_from_slice(numbers::<S, T>(&sums));
            }
        }
        #[cfg(target_arch = "x86_64")]
        Block::Into {
            input,
            output,
            outgrows_cache: true,
        } if output.as_ptr().addr().is_multiple_of(16) => {
            use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};
            for (input, output) in input
                .chunks_exact(lanes)
                .zip(output.chunks_exact_mut(lanes))
            {
                prefetch_next_block(input);
                let sums = advance::<S, _, INCLUSIVE>(load(simd, input), &mut carry);
                let (low, high) = simd.split_u8x32(sums.to_bytes());
                for (index, half) in [low, high].into_iter().enumerate() {
                    let target = output.as_mut_ptr().cast::<__m128i>().wrapping_add(index);
                    // SAFETY: `output` is 32 bytes on a 16-byte boundary, unread until the fence.
                    unsafe { _mm_stream_si128(target, half.into()) };
                }
            }
            // SAFETY: every x86-64 CPU has SSE. Its partner is the join that hands `output` back.
            unsafe { _mm_sfence() };
        }
        Block::Into { input, output, .. } => {
            for (input, output) in input
                .chunks_exact(lanes)
                .zip(output.chunks_exact_mut(lanes))
            {
                let sums = advance::<S, _, INCLUSIVE>(load(simd, input), &mut carry);
                output.copy_from_slice(numbers::<S, T>(&sums));
            }
        }
    }
    let kind = if INCLUSIVE {
        Kind::Inclusive
    } else {
        Kind::Exclusive
    };
    let carry = numbers::<S, T>(&carry)[0];
    rest.scan(kind, carry, |total, value| total.plus(*value))
}

/// Scans one vector by Hillis and Steele's method. Only the last addition waits for the carry.
#[inline(always)]
fn advance<S: Simd, V: SimdBase<S>, const INCLUSIVE: bool>(mut sums: V, carry: &mut V) -> V {
    let zero = V::Element::default();
    sums += sums.shift_elements_right::<1>(zero);
    sums += sums.shift_elements_right::<2>(zero);
    if V::LEN > 4 {
        sums += sums.shift_elements_right::<4>(zero);
    }
    if V::LEN > 8 {
        sums += sums.shift_elements_right::<8>(zero);
    }
    if V::LEN > 16 {
        sums += sums.shift_elements_right::<16>(zero);
    }
    let before = *carry;
    *carry += sums[V::LEN - 1];
    if INCLUSIVE {
        before + sums
    } else {
        before + sums.shift_elements_right::<1>(zero)
    }
}

/// Reads ahead while this block is written, so that memory is busy in both directions.
#[inline(always)]
fn prefetch_next_block<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint, which may name any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(values.as_ptr().cast::<i8>().wrapping_add(BLOCK_BYTES));
    }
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
    load(simd, &[value; 32][..T::Vector::<S>::LEN])
}
