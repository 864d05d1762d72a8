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

/// Values to scan.
pub enum Block<'a, T> {
    /// The results replace them.
    InPlace(&'a mut [T]),
    /// The results go elsewhere.
    Into {
        /// The values.
        input: &'a [T],
        /// As long as the input.
        output: &'a mut [T],
        /// Whether the whole output is so large that it should be written past the cache.
        outgrows_cache: bool,
    },
}

impl<'a, T: Clone> Block<'a, T> {
    #[inline]
    pub(crate) fn between(input: &'a [T], output: &'a mut [T]) -> Self {
        assert_eq!(
            input.len(),
            output.len(),
            "a scan's input and output must have the same length"
        );
        Self::Into {
            outgrows_cache: size_of_val(output) >= CACHE_BYTES,
            input,
            output,
        }
    }

    #[inline]
    pub(crate) fn input(&self) -> &[T] {
        match self {
            Self::InPlace(values) => values,
            Self::Into { input, .. } => input,
        }
    }

    #[inline]
    pub(crate) fn split(self, length: usize) -> (Self, Self) {
        match self {
            Self::InPlace(values) => {
                let (first, rest) = values.split_at_mut(length);
                (Self::InPlace(first), Self::InPlace(rest))
            }
            Self::Into {
                input,
                output,
                outgrows_cache,
            } => {
                let (inputs, outputs) = (input.split_at(length), output.split_at_mut(length));
                let part = |input, output| Self::Into {
                    input,
                    output,
                    outgrows_cache,
                };
                (part(inputs.0, outputs.0), part(inputs.1, outputs.1))
            }
        }
    }

    /// Cuts it into blocks of the standard length.
    pub(crate) fn blocks(self) -> impl Iterator<Item = Self> {
        let mut rest = Some(self);
        std::iter::from_fn(move || {
            let remaining = rest.take()?;
            if remaining.input().len() <= block_length::<T>() {
                return Some(remaining);
            }
            let (block, after) = remaining.split(block_length::<T>());
            rest = Some(after);
            Some(block)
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
        match self {
            Self::InPlace(values) => {
                for value in values {
                    (*value, total) = step(total, value);
                }
            }
            Self::Into { input, output, .. } => {
                for (value, result) in input.iter().zip(output) {
                    (*result, total) = step(total, value);
                }
            }
        }
        total
    }
}
