//! Sizes and memory in numbers, from every term and constant of the formulas.

use std::cmp::Ordering;

use serde::Serialize;

use super::System;
use crate::laws::search::{self, HUGE, MAX_WORKERS, Prefer};
use crate::laws::{LawError, Outcome, Quantity};

/// The worker counts between which a [`Trend`] is taken.
pub const TREND_WORKERS: [f64; 2] = [1024.0, 1_048_576.0];

/// What it takes to hold an efficiency on some workers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Requirement {
    /// The worker count.
    pub workers: f64,
    /// The smallest size that holds it. Absent if none from 1 to 10⁶⁰ does.
    pub size: Option<f64>,
    /// The memory of that size, shared evenly.
    pub memory_per_worker: Option<f64>,
}

/// The powers of `p` that the size and the memory of a worker grow like, over [`TREND_WORKERS`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Trend {
    /// That of the size.
    pub size: f64,
    /// That of the memory of a worker.
    pub memory_per_worker: f64,
}

impl Trend {
    /// By the memory, to the two decimals that a report shows.
    pub(super) fn compare(self, other: Self) -> Ordering {
        let hundredths = |trend: Self| (trend.memory_per_worker * 100.0).round() as i64;
        hundredths(self).cmp(&hundredths(other))
    }
}

/// How many workers can be kept at an efficiency with the memory that each has.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "outcome", content = "workers", rename_all = "kebab-case")]
pub enum Capacity {
    /// No count from 2 up.
    Never,
    /// This count is the first whose problem does not fit.
    MemoryRunsOut(u32),
    /// This count is the first at which no size is enough, whatever the memory.
    NoSize(u32),
    /// Counts up to this one, which is the last that was tried.
    Lasts(u32),
}

impl System {
    /// The size and memory that hold `efficiency` on `workers`.
    pub fn requirement(&self, workers: f64, efficiency: f64) -> Result<Requirement, LawError> {
        Quantity::Workers.check(workers)?;
        if Quantity::Efficiency.check(efficiency)? == 1.0 {
            let problem = "any overhead rules out an efficiency of 1: give a lower one";
            return Err(LawError::Inconsistent(problem.into()));
        }
        let margin = |size| match (self.work.at(size, 1.0), self.overhead.at(size, workers)) {
            (work, overhead) if work > 0.0 && work.is_finite() && overhead >= 0.0 => {
                work * (1.0 - efficiency) / (overhead * efficiency) - 1.0
            }
            _ => f64::NAN,
        };
        let size = match search::solve((1.0, HUGE), Prefer::LastRising, margin).0 {
            Outcome::AtLeast(size) => Some(size),
            // Below 2, it is only that a logarithm in the overhead is near 0.
            Outcome::AtMost(..2.0) | Outcome::Unreachable => None,
            Outcome::AtMost(_) | Outcome::Always => first_defined(margin),
        };
        let memory = size.map(|size| match self.memory.at(size, 1.0) {
            memory if memory >= 0.0 => Ok(search::tidy(memory / workers)),
            memory => Err(LawError::meaningless(&self.memory, memory, size, workers)),
        });
        Ok(Requirement {
            workers,
            size,
            memory_per_worker: memory.transpose()?,
        })
    }

    /// How the size and the memory grow at `efficiency`, unless no size holds it.
    pub fn trend(&self, efficiency: f64) -> Result<Option<Trend>, LawError> {
        let [few, many] = TREND_WORKERS.map(|workers| self.requirement(workers, efficiency));
        let (few, many) = (few?, many?);
        let power = |of: fn(Requirement) -> Option<f64>| {
            Some((of(many)? / of(few)?).log(many.workers / few.workers)).filter(|x| x.is_finite())
        };
        let powers = power(|r| r.size).zip(power(|r| r.memory_per_worker));
        Ok(powers.map(|(size, memory_per_worker)| Trend {
            size,
            memory_per_worker,
        }))
    }

    /// Where `efficiency` can no longer be held by workers that each have `memory`.
    pub fn capacity(&self, efficiency: f64, memory: f64) -> Result<Capacity, LawError> {
        Quantity::Memory.check(memory)?;
        self.requirement(2.0, efficiency)?;
        let needed = |workers: f64| {
            self.requirement(workers, efficiency)
                .ok()?
                .memory_per_worker
        };
        let fits = |workers: f64| needed(workers).is_some_and(|x| x <= memory * (1.0 + 1e-11));
        // A fixed part of the memory is shared out, so the first counts may be too few.
        let mut counts = search::ladder(2.0, MAX_WORKERS);
        let Some(mut last) = counts.find(|&workers| fits(workers)) else {
            return Ok(Capacity::Never);
        };
        for workers in counts {
            if !fits(workers) {
                let failing = search::last_whole(last, workers, fits) + 1.0;
                return Ok(match needed(failing) {
                    Some(_) => Capacity::MemoryRunsOut(failing as u32),
                    None => Capacity::NoSize(failing as u32),
                });
            }
            last = workers;
        }
        Ok(Capacity::Lasts(last as u32))
    }
}

/// The smallest size at which the formulas make sense.
fn first_defined(margin: impl Fn(f64) -> f64) -> Option<f64> {
    let defined = |size| !margin(size).is_nan();
    let size = search::ladder(1.0, HUGE).find(|&size| defined(size))?;
    let smallest = search::boundary(size, (size / 2.0).max(1.0), defined);
    Some(search::tidy(smallest))
}
