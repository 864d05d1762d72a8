//! Why a question has no answer.

use super::Quantity;
use crate::text;

/// Input that a law cannot be applied to. A target that is merely out of reach is not an error.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum LawError {
    /// A value that its quantity cannot take.
    #[error("the {quantity} must be {expected}, but it is {}", text::exact(*value))]
    OutOfRange {
        /// What was given.
        quantity: Quantity,
        /// Its value.
        value: f64,
        /// What it may be.
        expected: &'static str,
    },
    /// A quantity that the law does not have.
    #[error("the {0} has no place in this question")]
    Foreign(Quantity),
    /// All of these were given.
    #[error("there is nothing to solve for: leave out one of the {}", text::list(.0))]
    NothingUnknown(Vec<Quantity>),
    /// None of these was given.
    #[error("the {} are unknown, and only one can be solved for: give the rest", text::list(.0))]
    SeveralUnknown(Vec<Quantity>),
    /// More combinations of values than this.
    #[error("these values make more than {0} combinations: give fewer")]
    TooMany(usize),
    /// Two lists that go in pairs differ in length.
    #[error("each {} needs its own {}, but there are {} and {} of them", .0.0, .1.0, .0.1, .1.1)]
    Unpaired((Quantity, usize), (Quantity, usize)),
    /// A formula whose value cannot be a time or an amount.
    #[error(
        "`{formula}` is {} at {}p = {}, where it must be positive and finite",
        if value.is_nan() { "undefined".into() } else { text::number(*value) },
        size.map(|size| format!("n = {}, ", text::exact(size))).unwrap_or_default(),
        text::exact(*workers)
    )]
    Meaningless {
        /// The formula as it was written.
        formula: String,
        /// Its value.
        value: f64,
        /// `n`, where it matters.
        size: Option<f64>,
        /// `p`.
        workers: f64,
    },
    /// Values that are each valid, but not together.
    #[error("{0}")]
    Inconsistent(String),
}

impl LawError {
    pub(crate) fn meaningless(
        formula: impl ToString,
        value: f64,
        size: impl Into<Option<f64>>,
        workers: f64,
    ) -> Self {
        Self::Meaningless {
            formula: formula.to_string(),
            value,
            size: size.into(),
            workers,
        }
    }

    /// An error unless the two lists are equally long.
    pub(super) fn unless_paired(a: (Quantity, usize), b: (Quantity, usize)) -> Result<(), Self> {
        if a.1 == b.1 {
            return Ok(());
        }
        Err(Self::Unpaired(a, b))
    }
}
