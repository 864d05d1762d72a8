//! A stretch of a scan's input, with the place for its results.

use crate::reduce::block_length;

/// Beyond this an output would only push its own input out of a typical last-level cache.
const CACHE_BYTES: usize = 16 << 20;

/// Whether a value counts in its own running total.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It does.
    Inclusive,
    /// It does not.
    Exclusive,
}

/// Values to scan, and the place for their running totals.
pub struct Block<'a, T> {
    /// As long as the output. Without it, the output is scanned in place.
    pub(crate) input: Option<&'a [T]>,
    pub(crate) output: &'a mut [T],
    /// Whether the whole scan is so large that it runs at the speed of memory.
    pub(crate) outgrows_cache: bool,
}

impl<'a, T: Clone> Block<'a, T> {
    #[inline]
    #[track_caller]
    pub(crate) fn new(input: Option<&'a [T]>, output: &'a mut [T]) -> Self {
        assert!(
            input.is_none_or(|input| input.len() == output.len()),
            "a scan's input and output must have the same length"
        );
        Self {
            outgrows_cache: size_of_val(output) >= CACHE_BYTES,
            input,
            output,
        }
    }

    #[inline]
    pub(crate) fn values(&self) -> &[T] {
        self.input.unwrap_or(self.output)
    }

    /// Cuts off the first `length` values.
    #[inline]
    pub(crate) fn take(&mut self, length: usize) -> Self {
        Self {
            input: (self.input.as_mut()).and_then(|input| input.split_off(..length)),
            output: self
                .output
                .split_off_mut(..length)
                .expect("that many values"),
            outgrows_cache: self.outgrows_cache,
        }
    }

    /// Cuts it into blocks of the standard length.
    pub(crate) fn blocks(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let length = self.output.len().min(block_length::<T>());
            (length > 0).then(|| self.take(length))
        })
    }

    /// The serial loop. Returns the last running total.
    #[inline]
    pub(crate) fn scan(self, kind: Kind, carry: T, mut combine: impl FnMut(T, &T) -> T) -> T {
        let mut step = |total: T, value: &T| match kind {
            Kind::Inclusive => {
                let total = combine(total, value);
                (total.clone(), total)
            }
            Kind::Exclusive => (total.clone(), combine(total, value)),
        };
        let mut total = carry;
        match self.input {
            None => {
                for value in self.output {
                    (*value, total) = step(total, value);
                }
            }
            Some(input) => {
                for (value, result) in input.iter().zip(self.output) {
                    (*result, total) = step(total, value);
                }
            }
        }
        total
    }
}
