//! The quantities that the laws relate, and the values that each may take.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::LawError;

/// The most combinations of values in one question.
const MAX_CASES: usize = 100_000;

/// Something that a law is given or solved for. Times share one unit, which is the caller's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    /// The serial fraction.
    Serial,
    /// The power of the worker count that the parallel work grows as.
    Alpha,
    /// The Universal Scalability Law's cost of queueing.
    Contention,
    /// The Universal Scalability Law's cost of agreeing.
    Coherency,
    /// The time that the work takes on one worker.
    Time,
    /// A fixed time that every run pays.
    Latency,
    /// A factor on the overhead formula or, without one, the overhead itself.
    Overhead,
    /// The problem size.
    Size,
    /// The time of all strands together.
    Work,
    /// The time of the longest path.
    Span,
    /// The worker count.
    Workers,
    /// A speedup to reach.
    Speedup,
    /// An efficiency to hold.
    Efficiency,
    /// A time to finish within.
    Deadline,
    /// A time that was measured.
    Seconds,
    /// Cycles a second.
    Clock,
    /// The operations that a core does in a cycle.
    PerCycle,
    /// The cores of a processor.
    Cores,
    /// The operations a second that a processor keeps up in practice.
    Sustained,
    /// The number of processors.
    Processors,
    /// The operations a second of all processors together.
    Rate,
    /// The memory that one worker has.
    Memory,
}

/// One value for each of several quantities.
pub type Values = BTreeMap<Quantity, f64>;

impl Quantity {
    /// Returns `value` if this quantity can take it.
    pub fn check(self, value: f64) -> Result<f64, LawError> {
        // Within these bounds, no product of a few quantities overflows.
        let positive = (1e-25..=1e50).contains(&value);
        let (valid, expected) = match self {
            Self::Serial | Self::Contention => ((0.0..=1.0).contains(&value), "from 0 to 1"),
            Self::Efficiency => (value > 0.0 && value <= 1.0, "above 0 and at most 1"),
            Self::Workers => (value >= 1.0, "at least 1"),
            Self::Alpha | Self::Coherency | Self::Latency | Self::Overhead => {
                (value == 0.0 || positive, "0 or positive (1e-25 to 1e50)")
            }
            _ => (positive, "positive (1e-25 to 1e50)"),
        };
        valid.then_some(value).ok_or(LawError::OutOfRange {
            quantity: self,
            value,
            expected,
        })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Serial => "serial fraction",
            Self::Alpha => "α",
            Self::Contention => "contention",
            Self::Coherency => "coherency",
            Self::Time => "one-worker time",
            Self::Latency => "latency",
            Self::Overhead => "overhead",
            Self::Size => "size",
            Self::Work => "work",
            Self::Span => "span",
            Self::Workers => "worker count",
            Self::Speedup => "speedup",
            Self::Efficiency => "efficiency",
            Self::Deadline => "deadline",
            Self::Seconds => "time",
            Self::Clock => "clock rate",
            Self::PerCycle => "operations per cycle",
            Self::Cores => "core count",
            Self::Sustained => "sustained rate",
            Self::Processors => "processor count",
            Self::Rate => "rate",
            Self::Memory => "memory of a worker",
        })
    }
}

/// What is known: one or more values for each of several quantities.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Given(BTreeMap<Quantity, Vec<f64>>);

impl Given {
    /// Sets the values of `quantity`. With none, it is unknown.
    #[must_use]
    pub fn with(mut self, quantity: Quantity, values: impl IntoIterator<Item = f64>) -> Self {
        self.0.insert(quantity, Vec::from_iter(values));
        self.0.retain(|_, values| !values.is_empty());
        self
    }

    pub(super) fn has(&self, quantity: Quantity) -> bool {
        self.0.contains_key(&quantity)
    }

    pub(super) fn values(&self, quantity: Quantity) -> &[f64] {
        self.0.get(&quantity).map_or(&[], Vec::as_slice)
    }

    /// Refuses values out of range, quantities that are not `known`, and too many combinations.
    pub(super) fn check(&self, known: &[Quantity]) -> Result<(), LawError> {
        let mut cases = 1_usize;
        for (&quantity, values) in &self.0 {
            if !known.contains(&quantity) {
                return Err(LawError::Foreign(quantity));
            }
            for &value in values {
                quantity.check(value)?;
            }
            cases = cases.saturating_mul(values.len());
        }
        if cases > MAX_CASES {
            return Err(LawError::TooMany(MAX_CASES));
        }
        Ok(())
    }

    /// The one of `quantities` that has no value.
    pub(super) fn unknown_among(&self, quantities: &[Quantity]) -> Result<Quantity, LawError> {
        let mut missing = quantities.to_vec();
        missing.retain(|&quantity| !self.has(quantity));
        match missing[..] {
            [unknown] => Ok(unknown),
            [] => Err(LawError::NothingUnknown(quantities.to_vec())),
            _ => Err(LawError::SeveralUnknown(missing)),
        }
    }

    /// Every combination of the values, but that a work and a span go in pairs: they describe one
    /// program.
    pub(super) fn cases(&self) -> Result<Vec<Values>, LawError> {
        let (works, spans) = (self.values(Quantity::Work), self.values(Quantity::Span));
        let paired = works.len() > 1 && spans.len() > 1;
        let mut cases = vec![Values::new()];
        if paired {
            LawError::unless_paired((Quantity::Work, works.len()), (Quantity::Span, spans.len()))?;
            let pair = |(&work, &span)| [(Quantity::Work, work), (Quantity::Span, span)].into();
            cases = works.iter().zip(spans).map(pair).collect();
        }
        for (&quantity, values) in &self.0 {
            if !cases[0].contains_key(&quantity) {
                cases = cases
                    .iter()
                    .flat_map(|case| values.iter().map(move |&x| with(case, quantity, x)))
                    .collect();
            }
        }
        Ok(cases)
    }
}

/// A copy of `values` in which `quantity` is `value`.
pub(super) fn with(values: &Values, quantity: Quantity, value: f64) -> Values {
    let mut values = values.clone();
    values.insert(quantity, value);
    values
}
