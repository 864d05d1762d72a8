//! The quantities that everything else is measured in.

use std::fmt;
use std::iter::Sum;
use std::num::NonZeroU32;
use std::ops::{Add, Div, Mul, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text;

/// A length of time. It displays with three significant digits, in the unit that suits it.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seconds(pub f64);

impl From<Duration> for Seconds {
    fn from(duration: Duration) -> Self {
        Self(duration.as_secs_f64())
    }
}

impl Add for Seconds {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Seconds {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<f64> for Seconds {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor)
    }
}

impl Div<f64> for Seconds {
    type Output = Self;
    fn div(self, divisor: f64) -> Self {
        Self(self.0 / divisor)
    }
}

impl Div for Seconds {
    type Output = f64;
    fn div(self, other: Self) -> f64 {
        self.0 / other.0
    }
}

impl Sum for Seconds {
    fn sum<I: Iterator<Item = Self>>(times: I) -> Self {
        times.fold(Self(0.0), Add::add)
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Each bound sits just under the next unit, so that 999.6 ms rounds to 1.00 s.
        let (value, unit) = match self.0.abs() {
            0.0 => (0.0, "s"),
            ..0.9995e-6 => (self.0 * 1e9, "ns"),
            ..0.9995e-3 => (self.0 * 1e6, "µs"),
            ..0.9995 => (self.0 * 1e3, "ms"),
            ..999.5 => (self.0, "s"),
            ..7200.0 => (self.0 / 60.0, "min"),
            _ => (self.0 / 3600.0, "h"),
        };
        f.pad(&format!("{} {unit}", text::number(value)))
    }
}

/// A count of workers, which is never zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Workers(NonZeroU32);

impl Workers {
    /// A single worker.
    pub const ONE: Self = Self(NonZeroU32::MIN);

    /// `count` workers, unless that is zero.
    pub fn new(count: u32) -> Option<Self> {
        NonZeroU32::new(count).map(Self)
    }

    /// `count` workers, if that is a whole number above zero that fits.
    pub fn from_f64(count: f64) -> Option<Self> {
        Self::new(count as u32).filter(|workers| workers.as_f64() == count)
    }

    /// The count.
    pub fn get(self) -> u32 {
        self.0.get()
    }

    /// The count, for arithmetic.
    pub fn as_f64(self) -> f64 {
        f64::from(self.get())
    }

    /// Twice as many, or the most there can be.
    #[must_use]
    pub fn doubled(self) -> Self {
        Self(self.0.saturating_add(self.get()))
    }

    /// 1, 2, 4 and so on, up to `most`.
    pub fn doublings(most: u32) -> impl Iterator<Item = Self> {
        (0..most.bit_width()).filter_map(|power| Self::new(1 << power))
    }
}

impl fmt::Display for Workers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a worker count counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkerUnit {
    /// Nothing more is known.
    #[default]
    Workers,
    /// Threads of one process.
    Threads,
    /// CPU cores.
    Cores,
    /// MPI ranks or Slurm tasks.
    Ranks,
    /// Whole machines of a cluster.
    Nodes,
}

impl WorkerUnit {
    /// The word for several, such as "threads".
    pub fn plural(self) -> &'static str {
        match self {
            Self::Workers => "workers",
            Self::Threads => "threads",
            Self::Cores => "cores",
            Self::Ranks => "ranks",
            Self::Nodes => "nodes",
        }
    }

    /// The word for one, such as "thread".
    pub fn singular(self) -> &'static str {
        self.plural().trim_end_matches('s')
    }

    /// A count in words, such as "1 thread" or "8 nodes".
    pub fn count(self, workers: Workers) -> String {
        text::count(workers.get() as usize, self.singular())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_takes_the_unit_that_suits_it() {
        let shown =
            [0.0, 13e-9, 0.0732, 0.9996, 441.0, 1800.0, 93784.0].map(|s| Seconds(s).to_string());
        assert_eq!(
            shown,
            [
                "0 s", "13.0 ns", "73.2 ms", "1.00 s", "441 s", "30.0 min", "26.1 h"
            ]
        );
    }
}
