//! Whether B is worse than A by more than a limit, and by more than noise.

use std::collections::BTreeSet;

use super::pair::ROUNDING;
use super::{CompareError, Contest, Pair, Side};
use crate::forecast::Basis;
use crate::{Workers, text};

/// The chance that a check fails, over all its tests, when B is exactly at the limits.
const FALSE_ALARMS: f64 = 0.05;

/// How much worse than A that B may be, at any count that both measured.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Limits {
    /// As a fraction of A's time.
    pub slowdown: Option<f64>,
    /// In points of efficiency: 0.05 allows 75% where A has 80%.
    pub efficiency_drop: Option<f64>,
}

/// The result of holding B to the limits.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    /// What was allowed.
    pub limits: Limits,
    /// Every place where B's figure is past a limit, by chance or not.
    pub breaches: Vec<Breach>,
}

/// A place where B's figure is past a limit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Breach {
    /// The index of the pair.
    pub pair: usize,
    /// The count.
    pub workers: Workers,
    /// What is wrong.
    pub outcome: Outcome,
    /// Whether noise cannot explain it.
    pub beyond_noise: bool,
}

/// What is wrong at a [`Breach`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    /// B takes this fraction longer.
    Slower(f64),
    /// B's efficiency is this much lower.
    LessEfficient(f64),
    /// A has a time, but none of B's runs succeeded.
    Failed,
}

impl Check {
    /// Whether every breach may be noise.
    pub fn passed(&self) -> bool {
        self.breaches.iter().all(|breach| !breach.beyond_noise)
    }

    pub(super) fn new(pairs: &[Pair], limits: Limits) -> Result<Option<Self>, CompareError> {
        if limits == Limits::default() {
            return Ok(None);
        }
        if limits.slowdown.is_some() && pairs.iter().any(|pair| !pair.has_times) {
            return Err(CompareError::NoTimes);
        }
        let contests = || {
            (pairs.iter().enumerate())
                .flat_map(|(index, pair)| pair.contests.iter().map(move |contest| (index, contest)))
        };
        let measured =
            || contests().filter(|(_, contest)| contest.basis() == Some(Basis::Measured));
        let tests = measured()
            .flat_map(|(_, contest)| {
                [
                    limits.slowdown,
                    limits.efficiency_drop.and(contest.efficiencies[0]),
                ]
            })
            .flatten()
            .count();

        let failure = |(pair, contest): (usize, &Contest)| Breach {
            pair,
            workers: contest.workers,
            outcome: Outcome::Failed,
            beyond_noise: true,
        };
        let mut breaches: Vec<Breach> = contests()
            .filter(|(_, contest)| contest.failed[1] && contest.only_a_measured())
            .map(failure)
            .collect();
        if tests == 0 && breaches.is_empty() {
            return Err(CompareError::NothingToCheck);
        }
        // Bonferroni's correction: more counts must not mean more false alarms.
        let tail = FALSE_ALARMS / tests as f64;
        for (pair, contest) in measured() {
            let slower = limits
                .slowdown
                .and_then(|limit| slower(contest, limit, tail));
            let less_efficient = limits
                .efficiency_drop
                .and_then(|limit| less_efficient(contest, limit, tail));
            for (outcome, beyond_noise) in slower.into_iter().chain(less_efficient) {
                let workers = contest.workers;
                let beyond_noise = beyond_noise.ok_or(CompareError::UnknownNoise(workers))?;
                breaches.push(Breach {
                    pair,
                    workers,
                    outcome,
                    beyond_noise,
                });
            }
        }
        Ok(Some(Self { limits, breaches }))
    }
}

/// Refuses a B that lacks some of what A measured: a study that was cut short must not pass.
pub(super) fn require_all_of_a(
    pairs: &[Pair],
    unpaired: &[(Side, String)],
) -> Result<(), CompareError> {
    let curves = unpaired.iter().filter(|(side, _)| *side == Side::A);
    let curves = text::list(curves.map(|(_, name)| format!("`{name}`")));
    if !curves.is_empty() {
        return Err(CompareError::MissingCurves(curves));
    }
    let contests = pairs.iter().flat_map(|pair| &pair.contests);
    let missing = contests.filter(|contest| contest.only_a_measured());
    let counts: BTreeSet<Workers> = missing.map(|contest| contest.workers).collect();
    if !counts.is_empty() {
        return Err(CompareError::MissingCounts(text::list(counts)));
    }
    Ok(())
}

/// The breach, if there is one, and whether it is beyond the noise, if that is known.
fn slower(contest: &Contest, limit: f64, tail: f64) -> Option<(Outcome, Option<bool>)> {
    let (ratio, most) = (contest.ratio?.value, 1.0 + limit + ROUNDING);
    let beyond_noise = || {
        contest
            .time_noise
            .map(|noise| noise.estimate(tail).low() > most)
    };
    (ratio > most).then(|| (Outcome::Slower(ratio - 1.0), beyond_noise()))
}

/// The same for efficiency.
fn less_efficient(contest: &Contest, limit: f64, tail: f64) -> Option<(Outcome, Option<bool>)> {
    let (a, b) = contest.efficiencies[0].zip(contest.efficiencies[1])?;
    let least = a - limit - ROUNDING;
    let beyond_noise = || {
        contest
            .efficiency_noise
            .map(|noise| a * noise.estimate(tail).high() < least)
    };
    (b < least).then(|| (Outcome::LessEfficient(a - b), beyond_noise()))
}
