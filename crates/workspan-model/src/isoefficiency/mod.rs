//! How fast a problem must grow to keep more workers busy, and whether it will fit in memory.
//!
//! An efficiency ε holds while `work ≥ C · overhead`, where `C = ε/(1 − ε)`.
//!
//! ```
//! use workspan_model::isoefficiency::System;
//!
//! let floyd = System::new("Floyd", "n^3".parse()?, "p n^2 log p".parse()?, "n^2".parse()?)?;
//! assert_eq!(floyd.relation().to_string(), "n ≥ C p log p");
//! assert_eq!(floyd.scalability().unwrap().to_string(), "C² p log² p");
//! assert_eq!(floyd.requirement(16.0, 0.8)?.size, Some(256.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod growth;
mod numeric;
mod relation;

use std::cmp::Ordering;

pub use growth::{Growth, Rating};
pub use numeric::{Capacity, Requirement, TREND_WORKERS, Trend};
pub use relation::Relation;

use crate::analysis::DEFAULT_EFFICIENCY;
use crate::formula::{Formula, Variable};
use crate::laws::LawError;
use crate::laws::search::{self, HUGE};

/// Each preset's name, work, total overhead and memory.
pub const PRESETS: [[&str; 4]; 3] = [
    ["reduction", "n", "p log p", "n"],
    ["floyd", "n³", "p n² log p", "n²"],
    ["finite-difference", "n²", "n √p", "n²"],
];

/// A parallel algorithm on a machine.
#[derive(Debug, Clone, PartialEq)]
pub struct System {
    /// What the user calls it.
    pub name: String,
    /// `T(n, 1)`.
    pub work: Formula,
    /// The overhead of all workers together: `p·T(n, p) − T(n, 1)`.
    pub overhead: Formula,
    /// The memory that a problem of size `n` takes, over all workers.
    pub memory: Formula,
}

impl System {
    /// A system, if its formulas make sense for large problems.
    pub fn new(
        name: impl Into<String>,
        work: Formula,
        overhead: Formula,
        memory: Formula,
    ) -> Result<Self, LawError> {
        for (role, formula) in [("work", &work), ("memory", &memory)] {
            if !formula.uses(Variable::Size) || formula.uses(Variable::Workers) {
                return Err(LawError::Inconsistent(format!(
                    "the {role} must depend on n and not on p, which `{formula}` does not"
                )));
            }
        }
        for (formula, least) in [
            (&work, f64::MIN_POSITIVE),
            (&overhead, 0.0),
            (&memory, f64::MIN_POSITIVE),
        ] {
            const WORKERS: f64 = 16.0;
            let size = search::ladder(1.0, HUGE)
                .filter(|&size| formula.at(size, WORKERS).is_finite())
                .fold(1.0, f64::max);
            let value = formula.at(size, WORKERS);
            if !(least..f64::INFINITY).contains(&value) {
                return Err(LawError::meaningless(formula, value, size, WORKERS));
            }
        }
        Ok(Self {
            name: name.into(),
            work,
            overhead,
            memory,
        })
    }

    /// The system that has this name among the [`PRESETS`].
    pub fn preset(name: &str) -> Option<Self> {
        let [_, formulas @ ..] = PRESETS.into_iter().find(|preset| preset[0] == name)?;
        let [work, overhead, memory] = formulas.map(|formula| formula.parse().ok());
        Self::new(name, work?, overhead?, memory?).ok()
    }

    /// How the size must grow with the worker count.
    pub fn relation(&self) -> Relation {
        relation::derive(&self.work, &self.overhead).unwrap_or(Relation::Numerical)
    }

    /// The scalability function `M(f(p))/p`: the memory that each worker needs. It is absent where
    /// no size holds the efficiency, and where only [`Self::trend`] can tell.
    pub fn scalability(&self) -> Option<Growth> {
        let Relation::AtLeast(size) = self.relation() else {
            return None;
        };
        let memory = relation::dominant(&self.memory)?;
        Some(size.substituted_into(memory)?.per_worker())
    }
}

/// What was found out about a system.
#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    /// The system.
    pub system: System,
    /// 1 for the one that scales best. Systems whose memory grows alike share a rank.
    pub rank: usize,
    /// How the size must grow.
    pub relation: Relation,
    /// How the memory of a worker must grow.
    pub scalability: Option<Growth>,
    /// The same two by numbers. If any system needs that, all have it, and it decides the ranks.
    pub trend: Option<Trend>,
    /// The size and memory at each worker count of the [`Goal`].
    pub requirements: Vec<Requirement>,
    /// Where the memory of the [`Goal`] runs out.
    pub capacity: Option<Capacity>,
}

/// The numbers that turn orders of growth into sizes.
#[derive(Debug, Clone, PartialEq)]
pub struct Goal {
    /// The efficiency to hold, strictly between 0 and 1.
    pub efficiency: f64,
    /// The worker counts to find the size for.
    pub workers: Vec<f64>,
    /// The memory that a worker has, in the unit of the memory formula.
    pub memory: Option<f64>,
}

impl Default for Goal {
    fn default() -> Self {
        Self {
            efficiency: DEFAULT_EFFICIENCY,
            workers: search::ladder(2.0, 1024.0).collect(),
            memory: None,
        }
    }
}

/// Assesses each system, and returns them from the best to the worst.
pub fn rank(systems: Vec<System>, goal: &Goal) -> Result<Vec<Assessment>, LawError> {
    let numerical = |s: &System| s.relation() != Relation::Impossible && s.scalability().is_none();
    let by_numbers = systems.iter().any(numerical);
    let efficiency = goal.efficiency;
    let mut ranking = Vec::new();
    for system in systems {
        let counts = goal.workers.iter();
        let requirements = counts.map(|&count| system.requirement(count, efficiency));
        let relation = system.relation();
        ranking.push(Assessment {
            rank: 1,
            scalability: system.scalability(),
            trend: if by_numbers && relation != Relation::Impossible {
                system.trend(efficiency)?
            } else {
                None
            },
            relation,
            requirements: requirements.collect::<Result<_, _>>()?,
            capacity: goal
                .memory
                .map(|memory| system.capacity(efficiency, memory))
                .transpose()?,
            system,
        });
    }
    let compare = |a: &Assessment, b: &Assessment| {
        if by_numbers {
            absent_last(a.trend, b.trend, Trend::compare)
        } else {
            absent_last(a.scalability, b.scalability, Growth::compare)
        }
    };
    ranking.sort_by(compare);
    for place in 1..ranking.len() {
        let before = &ranking[place - 1];
        let tied = compare(before, &ranking[place]).is_eq();
        ranking[place].rank = if tied { before.rank } else { place + 1 };
    }
    Ok(ranking)
}

fn absent_last<T>(a: Option<T>, b: Option<T>, compare: fn(T, T) -> Ordering) -> Ordering {
    match (a, b) {
        (Some(a), Some(b)) => compare(a, b),
        (a, b) => a.is_none().cmp(&b.is_none()),
    }
}
