//! The calculator: works out what is asked from what is given, and solves for it.

use workspan_dag::WorkSpan;

use super::quantity::with;
use super::search::{self, HUGE, Outcome, Prefer, ROUNDING, TINY};
use super::{Given, Law, LawError, Limit, Point, Quantity, Values};
use crate::formula::Variable;
use crate::text;

/// Where no worker counts are asked for, a table doubles up to this one.
const DEFAULT_WORKERS: f64 = 1024.0;

const TARGETS: [Quantity; 3] = [Quantity::Speedup, Quantity::Efficiency, Quantity::Deadline];

/// A law with one value for each of its parameters.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// The law.
    pub law: Law,
    /// Its parameters. An unknown is at its solution or, without one, at its most favourable.
    pub parameters: Values,
    /// Where the speedup ends up.
    pub limit: Limit,
    /// Its values at the worker counts that were given or solved for.
    pub points: Vec<Point>,
    /// Present if there was a target.
    pub solution: Option<Solution>,
}

/// What it takes to meet a target.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Solution {
    /// What was solved for.
    pub unknown: Quantity,
    /// A speedup, an efficiency or a deadline, with its value.
    pub target: (Quantity, f64),
    /// The values of the unknown that meet the target. A worker count is a real number here, and
    /// a whole one in the curve's point.
    pub outcome: Outcome,
    /// The point that meets the target or, if none does, comes nearest.
    pub point: Point,
}

impl Curve {
    /// The prediction at any worker count for which the formulas make sense.
    pub fn at(&self, workers: f64) -> Option<Point> {
        self.law.at(&self.parameters, workers).ok()
    }

    /// The work and the span, in the law that has them.
    pub fn work_span(&self) -> Option<WorkSpan> {
        Some(WorkSpan {
            work: *self.parameters.get(&Quantity::Work)?,
            span: *self.parameters.get(&Quantity::Span)?,
        })
    }

    /// Whether a parameter was to be solved for, and no single value of it came out.
    pub fn is_unsolved(&self) -> bool {
        self.solution.is_some_and(|solution| {
            solution.unknown != Quantity::Workers && solution.outcome.value().is_none()
        })
    }
}

impl Law {
    /// One curve for each combination of the `given` values.
    ///
    /// Without a target (a speedup, an efficiency or a deadline), the curves are tabulated at the
    /// given worker counts. With one, the quantity that is missing is solved for. Amdahl's time,
    /// latency and overhead are never missing, as they have defaults: name one as `unknown`.
    pub fn answer(&self, given: &Given, unknown: Option<Quantity>) -> Result<Vec<Curve>, LawError> {
        let (mut required, optional) = self.quantities();
        given.check(&[&required[..], optional, &[Quantity::Workers]].concat())?;
        self.check_infinite_workers(given)?;
        let mut targets = TARGETS.into_iter().filter(|&target| given.has(target));
        let (target, None) = (targets.next(), targets.next()) else {
            let problem = "give only one target: a speedup, an efficiency or a deadline";
            return Err(LawError::Inconsistent(problem.into()));
        };
        if let Some(unknown) = unknown {
            if !optional.contains(&unknown) || TARGETS.contains(&unknown) {
                return Err(LawError::Foreign(unknown));
            }
            if given.has(unknown) {
                let problem = format!("the {unknown} is given, so it cannot be solved for");
                return Err(LawError::Inconsistent(problem));
            }
            required.push(unknown);
        }
        let Some(target) = target else {
            return self.tabulate(given, required);
        };
        let needs_time = target == Quantity::Deadline && optional.contains(&Quantity::Time);
        if needs_time && !required.contains(&Quantity::Time) {
            required.push(Quantity::Time);
        }
        required.extend([Quantity::Workers, target]);
        let unknown = given.unknown_among(&required)?;
        let cases = given.cases()?.into_iter();
        cases
            .map(|case| self.solve(case, unknown, target))
            .collect()
    }

    /// The parameters that must be given or solved for, and what else may be given.
    fn quantities(&self) -> (Vec<Quantity>, &'static [Quantity]) {
        use Quantity::*;
        const UNTIMED: &[Quantity] = &[Speedup, Efficiency];
        match self {
            Self::Amdahl { .. } => (
                vec![Serial],
                &[Time, Latency, Overhead, Speedup, Efficiency, Deadline],
            ),
            Self::Gustafson => (vec![Serial], UNTIMED),
            Self::WeakScaling => (vec![Serial, Alpha], UNTIMED),
            Self::Usl => (vec![Contention, Coherency], UNTIMED),
            Self::WorkSpan => (vec![Work, Span], &TARGETS),
            Self::Model(model) => {
                let formulas = [&model.serial, &model.parallel, &model.overhead];
                let sized = formulas.iter().any(|formula| formula.uses(Variable::Size));
                (Vec::from_iter(sized.then_some(Size)), &TARGETS)
            }
        }
    }

    fn check_infinite_workers(&self, given: &Given) -> Result<(), LawError> {
        let allowed = matches!(self, Self::Amdahl { overhead: None } | Self::WorkSpan)
            && !given.has(Quantity::Efficiency);
        if allowed || !given.values(Quantity::Workers).contains(&f64::INFINITY) {
            return Ok(());
        }
        let problem = "this question needs a finite worker count; its answer states the limit";
        Err(LawError::Inconsistent(problem.into()))
    }

    fn tabulate(&self, given: &Given, mut missing: Vec<Quantity>) -> Result<Vec<Curve>, LawError> {
        missing.retain(|&quantity| !given.has(quantity));
        if !missing.is_empty() {
            missing.extend(Some(Quantity::Workers).filter(|&workers| !given.has(workers)));
            missing.push(Quantity::Speedup);
            return Err(LawError::SeveralUnknown(missing));
        }
        let counts = match given.values(Quantity::Workers) {
            [] => search::ladder(1.0, DEFAULT_WORKERS).collect(),
            counts => counts.to_vec(),
        };
        let cases = given.clone().with(Quantity::Workers, []).cases()?;
        cases
            .into_iter()
            .map(|parameters| {
                check_span(&parameters)?;
                let points = counts.iter().map(|&count| self.at(&parameters, count));
                Ok(Curve {
                    law: self.clone(),
                    points: points.collect::<Result<_, _>>()?,
                    limit: self.limit(&parameters)?,
                    parameters,
                    solution: None,
                })
            })
            .collect()
    }

    fn solve(
        &self,
        mut parameters: Values,
        unknown: Quantity,
        target: Quantity,
    ) -> Result<Curve, LawError> {
        check_span(&parameters)?;
        let target = (target, parameters[&target]);
        parameters.remove(&target.0);
        let (outcome, workers) = match parameters.remove(&Quantity::Workers) {
            None => self.solve_for_workers(&parameters, target)?,
            Some(workers) => {
                let range = range(unknown, &parameters);
                let at = |value| self.at(&with(&parameters, unknown, value), workers);
                let (outcome, best) =
                    search::solve(range, Prefer::LastRising, |x| margin(at(x), target));
                parameters.insert(unknown, outcome.value().unwrap_or(best));
                (outcome, workers)
            }
        };
        let point = self.at(&parameters, workers)?;
        Ok(Curve {
            law: self.clone(),
            limit: self.limit(&parameters)?,
            points: Vec::from_iter(outcome.value().map(|_| point)),
            parameters,
            solution: Some(Solution {
                unknown,
                target,
                outcome,
                point,
            }),
        })
    }

    /// Also returns the whole count that meets the target, or the count that comes nearest.
    fn solve_for_workers(
        &self,
        parameters: &Values,
        target: (Quantity, f64),
    ) -> Result<(Outcome, f64), LawError> {
        let margin = |workers| margin(self.at(parameters, workers), target);
        let high = match self.limit(parameters)? {
            _ if target.0 != Quantity::Efficiency && margin(1.0) >= -ROUNDING => {
                return Ok((Outcome::AtLeast(1.0), 1.0));
            }
            Limit::Peak(peak) if target.0 != Quantity::Efficiency => peak.workers,
            Limit::NoPeakUpTo(last) => last.workers,
            _ => HUGE,
        };
        let (outcome, best) = search::solve((1.0, high), Prefer::First, margin);
        let whole = match outcome {
            Outcome::AtLeast(count) | Outcome::AtMost(count)
                if margin(count.round()) >= -ROUNDING =>
            {
                count.round()
            }
            Outcome::AtLeast(count) => count.ceil(),
            Outcome::AtMost(count) => count.floor(),
            Outcome::Always => 1.0,
            Outcome::Unreachable => best,
        };
        Ok((outcome, whole))
    }
}

/// By how much a prediction beats the target, or NaN where there is no prediction. A logarithm
/// still tells the better of two that both miss by far.
fn margin(point: Result<Point, LawError>, (target, wanted): (Quantity, f64)) -> f64 {
    let achieved = point.map_or(f64::NAN, |point| point.measure(target));
    match target {
        Quantity::Deadline => (wanted / achieved).ln(),
        _ => (achieved / wanted).ln(),
    }
}

/// The values that an unknown parameter can take.
fn range(unknown: Quantity, known: &Values) -> (f64, f64) {
    match unknown {
        Quantity::Serial | Quantity::Contention => (0.0, 1.0),
        Quantity::Time => (TINY, HUGE),
        Quantity::Size => (1.0, HUGE),
        Quantity::Work => (known[&Quantity::Span], HUGE),
        Quantity::Span => (TINY, known[&Quantity::Work]),
        _ => (0.0, HUGE),
    }
}

fn check_span(values: &Values) -> Result<(), LawError> {
    match (values.get(&Quantity::Work), values.get(&Quantity::Span)) {
        (Some(&work), Some(&span)) if span > work => Err(LawError::Inconsistent(format!(
            "the span is part of the work, so a span of {} cannot go with a work of {}",
            text::exact(span),
            text::exact(work)
        ))),
        _ => Ok(()),
    }
}
