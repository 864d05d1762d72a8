//! What an axis measures.

use workspan_model::WorkerUnit;
use workspan_model::text::capitalised;

/// An axis of a figure. Its range follows the data.
#[derive(Debug, Clone)]
pub struct Axis {
    /// Its label, without a unit of time: that is chosen to suit the range, and added.
    pub label: String,
    /// How its values are written.
    pub quantity: Quantity,
    /// How its values are spaced.
    pub spacing: Spacing,
}

/// How the values of an axis are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// Any number.
    Number,
    /// Whole numbers.
    Count,
    /// Times, given in seconds.
    Seconds,
    /// Fractions, written as percentages.
    Percent,
}

/// How the values of an axis are spaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    /// Evenly, and always including zero, so that lengths can be compared.
    Linear,
    /// Logarithmically, with ticks at doublings.
    Log2,
    /// Logarithmically, with ticks at round decimal numbers.
    Log10,
}

impl Axis {
    /// Any axis.
    pub fn new(label: impl Into<String>, quantity: Quantity, spacing: Spacing) -> Self {
        Self {
            label: label.into(),
            quantity,
            spacing,
        }
    }

    /// Worker counts, by doublings.
    pub fn workers(unit: WorkerUnit) -> Self {
        Self::new(capitalised(unit.plural()), Quantity::Count, Spacing::Log2)
    }

    /// Speedup, by doublings.
    pub fn speedup() -> Self {
        Self::new("Speedup", Quantity::Number, Spacing::Log2)
    }

    /// Efficiency, from 0%.
    pub fn efficiency() -> Self {
        Self::new("Efficiency", Quantity::Percent, Spacing::Linear)
    }

    /// Time, on a log scale.
    pub fn time() -> Self {
        Self::new("Time", Quantity::Seconds, Spacing::Log10)
    }
}
