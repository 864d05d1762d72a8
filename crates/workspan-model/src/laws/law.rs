//! What each law predicts, once its parameters are known.

use workspan_dag::WorkSpan;

use super::search::{self, MAX_WORKERS};
use super::{LawError, Quantity, Values, amdahl, gustafson, usl, usl_peak, weak_scaling};
use crate::formula::{Formula, Variable};

/// A relation between the worker count and the speedup.
#[derive(Debug, Clone, PartialEq)]
pub enum Law {
    /// `T(p) = latency + serial·time + (1 − serial)·time/p + overhead`. The time is 1 and the
    /// latency 0 unless they are given.
    Amdahl {
        /// A formula in `p`. A single worker does not pay it.
        overhead: Option<Formula>,
    },
    /// [`gustafson`].
    Gustafson,
    /// [`weak_scaling`].
    WeakScaling,
    /// [`usl`].
    Usl,
    /// The greedy bound, `T(p) = work/p + span`, against the work.
    WorkSpan,
    /// The user's own formulas.
    Model(Box<Model>),
}

/// `T(n, p) = σ(n) + φ(n)/p + κ(n, p)`.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// σ, the time of the serial part.
    pub serial: Formula,
    /// φ, the time of the parallel part on one worker.
    pub parallel: Formula,
    /// κ. A single worker does not pay it.
    pub overhead: Formula,
}

/// What a law predicts at one worker count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    /// The worker count.
    pub workers: f64,
    /// Against one worker.
    pub speedup: f64,
    /// The speedup for each worker.
    pub efficiency: f64,
    /// Where the law was given an absolute time.
    pub time: Option<f64>,
    /// The time of all workers together.
    pub cost: Option<f64>,
    /// The cost less the work.
    pub idle: Option<f64>,
}

/// Where a speedup ends up as workers are added.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Limit {
    /// It grows without bound.
    Unbounded,
    /// It approaches this value.
    Asymptote(f64),
    /// It is highest at this whole count, and falls beyond: the elbow.
    Peak(Point),
    /// It has not fallen by this count, which is the last that the formulas were tried at.
    NoPeakUpTo(Point),
}

impl Limit {
    /// The speedup that no worker count is known to exceed.
    pub fn speedup(self) -> f64 {
        match self {
            Self::Unbounded => f64::INFINITY,
            Self::Asymptote(speedup) => speedup,
            Self::Peak(point) | Self::NoPeakUpTo(point) => point.speedup,
        }
    }
}

impl Law {
    /// The formula for the overhead, in the laws that have one.
    pub fn overhead(&self) -> Option<&Formula> {
        match self {
            Self::Amdahl { overhead } => overhead.as_ref(),
            Self::Model(model) => Some(&model.overhead),
            _ => None,
        }
    }

    pub(super) fn at(&self, values: &Values, workers: f64) -> Result<Point, LawError> {
        let of = |quantity| values[&quantity];
        let speedup = match self {
            Self::Gustafson => gustafson(of(Quantity::Serial), workers),
            Self::WeakScaling => weak_scaling(of(Quantity::Serial), of(Quantity::Alpha), workers),
            Self::Usl => usl(of(Quantity::Contention), of(Quantity::Coherency), workers),
            Self::Amdahl { overhead } => return amdahl_at(values, overhead.as_ref(), workers),
            Self::Model(model) => return model.at(values, workers),
            Self::WorkSpan => {
                let (work, span) = (of(Quantity::Work), of(Quantity::Span));
                let time = WorkSpan { work, span }.greedy_bound(workers);
                return Ok(Point::timed(workers, work, time));
            }
        };
        Ok(Point::untimed(workers, speedup))
    }

    pub(super) fn limit(&self, values: &Values) -> Result<Limit, LawError> {
        let of = |quantity| values.get(&quantity).copied();
        let ceiling = |quantity| amdahl(values[&quantity], f64::INFINITY);
        let speedup = match self {
            _ if self.overhead().is_some() => return self.search_limit(values),
            Self::Usl => {
                match usl_peak(values[&Quantity::Contention], values[&Quantity::Coherency]) {
                    Some(peak) => {
                        let below = self.at(values, peak.floor())?;
                        let above = self.at(values, peak.ceil())?;
                        let higher = above.speedup > below.speedup;
                        return Ok(Limit::Peak(if higher { above } else { below }));
                    }
                    None => ceiling(Quantity::Contention),
                }
            }
            Self::Gustafson | Self::WeakScaling => {
                let fixed = of(Quantity::Serial) == Some(1.0) || of(Quantity::Alpha) == Some(0.0);
                if !fixed {
                    return Ok(Limit::Unbounded);
                }
                ceiling(Quantity::Serial)
            }
            _ => self.at(values, f64::INFINITY)?.speedup,
        };
        Ok(if speedup.is_finite() {
            Limit::Asymptote(speedup)
        } else {
            Limit::Unbounded
        })
    }

    /// Searches the counts for which the formulas make sense.
    fn search_limit(&self, values: &Values) -> Result<Limit, LawError> {
        self.at(values, 2.0)?;
        let speedup = |workers| self.at(values, workers).map(|point| point.speedup);
        let high = search::ladder(1.0, MAX_WORKERS)
            .take_while(|&workers| speedup(workers).is_ok())
            .fold(1.0, f64::max);
        let best = search::summit(high, |workers| speedup(workers).unwrap_or(0.0));
        let (best, last) = (self.at(values, best)?, self.at(values, high)?);
        Ok(if last.speedup < best.speedup * (1.0 - search::ROUNDING) {
            Limit::Peak(best)
        } else {
            Limit::NoPeakUpTo(last)
        })
    }
}

fn amdahl_at(values: &Values, formula: Option<&Formula>, workers: f64) -> Result<Point, LawError> {
    let of = |quantity| values.get(&quantity).copied();
    let time = of(Quantity::Time).unwrap_or(1.0);
    let latency = of(Quantity::Latency).unwrap_or(0.0);
    let overhead = match formula {
        _ if workers == 1.0 => 0.0,
        Some(formula) => of(Quantity::Overhead).unwrap_or(1.0) * duration(formula, time, workers)?,
        None => of(Quantity::Overhead).unwrap_or(0.0),
    };
    let shared = time / amdahl(values[&Quantity::Serial], workers);
    let point = Point::timed(workers, latency + time, latency + shared + overhead);
    Ok(match of(Quantity::Time) {
        Some(_) => point,
        None => Point::untimed(workers, point.speedup),
    })
}

impl Model {
    fn at(&self, values: &Values, workers: f64) -> Result<Point, LawError> {
        let size = values.get(&Quantity::Size).copied().unwrap_or(1.0);
        let serial = duration(&self.serial, size, 1.0)?;
        let parallel = duration(&self.parallel, size, 1.0)?;
        let work = serial + parallel;
        if work == 0.0 || work.is_infinite() {
            let formula = format!("{} + {}", self.serial, self.parallel);
            return Err(LawError::meaningless(formula, work, size, 1.0));
        }
        let overhead = if workers > 1.0 {
            duration(&self.overhead, size, workers)?
        } else {
            0.0
        };
        let time = serial + parallel / workers + overhead;
        Ok(Point::timed(workers, work, time))
    }
}

/// The value of a formula for a part of a time, which may be zero.
fn duration(formula: &Formula, size: f64, workers: f64) -> Result<f64, LawError> {
    match formula.at(size, workers) {
        value if value >= 0.0 && value.is_finite() => Ok(value),
        value => {
            let size = formula.uses(Variable::Size).then_some(size);
            Err(LawError::meaningless(formula, value, size, workers))
        }
    }
}

impl Point {
    /// What a `target` is held against: the efficiency, the time for a deadline, or the speedup.
    pub fn measure(self, target: Quantity) -> f64 {
        match target {
            Quantity::Efficiency => self.efficiency,
            Quantity::Deadline => self.time.unwrap_or(f64::NAN),
            _ => self.speedup,
        }
    }

    fn untimed(workers: f64, speedup: f64) -> Self {
        Self {
            workers,
            speedup,
            // Without a serial part, even infinitely many workers are all busy.
            efficiency: if speedup == workers {
                1.0
            } else {
                speedup / workers
            },
            time: None,
            cost: None,
            idle: None,
        }
    }

    fn timed(workers: f64, work: f64, time: f64) -> Self {
        let cost = Some(workers * time).filter(|cost| cost.is_finite());
        Self {
            time: Some(time),
            cost,
            idle: cost.map(|cost| (cost - work).max(0.0)),
            ..Self::untimed(workers, work / time)
        }
    }
}
