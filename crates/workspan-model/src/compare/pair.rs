//! One curve of A against its match in B.

use std::collections::BTreeSet;

use super::Request;
use super::noise::Noisy;
use super::pairing::Entrant;
use crate::Workers;
use crate::forecast::{Basis, Prediction};
use crate::stats::{CONFIDENCE, Estimate, Interval};
use crate::study::Measure;

/// A ratio this close to a limit is at it, but for rounding.
pub(super) const ROUNDING: f64 = 1e-9;

/// One of the two studies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Side {
    /// The first, which is the baseline.
    A,
    /// The second, which is judged against it.
    B,
}

/// One curve of A against its match in B.
#[derive(Debug, Clone)]
pub struct Pair {
    /// What tells it from the other pairs. Empty if nothing has to.
    pub name: String,
    /// For each side, the index of the series and that of the curve in it.
    pub places: [(usize, usize); 2],
    /// Whether the two sides' times are in one unit. If not, only efficiencies are compared.
    pub has_times: bool,
    /// The count that both sides' efficiencies are relative to: the least that both measured.
    pub baseline: Option<Workers>,
    /// In rising order of workers.
    pub contests: Vec<Contest>,
    /// Where the lead changes, in rising order of workers.
    pub crossings: Vec<Crossing>,
}

/// Both sides at one worker count.
#[derive(Debug, Clone)]
pub struct Contest {
    /// The count.
    pub workers: Workers,
    /// Each side's figures, unless its runs all failed or it has too few counts to forecast from.
    pub sides: [Option<Prediction>; 2],
    /// Whether a side tried this count and no run succeeded.
    pub failed: [bool; 2],
    /// B's time over A's.
    pub ratio: Option<Estimate>,
    /// Each side's efficiency from the pair's baseline.
    pub efficiencies: [Option<f64>; 2],
    /// The noise of `ratio`, where both sides were measured.
    pub(super) time_noise: Option<Noisy>,
    /// The same for B's efficiency over A's.
    pub(super) efficiency_noise: Option<Noisy>,
}

/// A change of lead.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crossing {
    /// Where the times are equal.
    pub workers: f64,
    /// Who is faster from there on.
    pub then_faster: Side,
    /// Whether it lies past the last count that both sides reached.
    pub is_forecast: bool,
}

impl Contest {
    /// What its ratio rests on: the weaker of the two sides' bases.
    pub fn basis(&self) -> Option<Basis> {
        let [a, b] = self.sides;
        Some(a?.basis.max(b?.basis))
    }

    /// Whether it lies among the counts that both sides measured.
    pub fn is_reached(&self) -> bool {
        self.basis()
            .is_some_and(|basis| basis != Basis::Extrapolated)
    }

    /// Whether A has a measured time and B has none.
    pub(super) fn only_a_measured(&self) -> bool {
        let is_measured =
            |side: Option<Prediction>| side.is_some_and(|s| s.basis == Basis::Measured);
        self.sides.map(is_measured) == [true, false]
    }

    /// Who has the lower time, whether or not by chance.
    pub fn leader(&self) -> Option<Side> {
        let ratio = self.ratio?.value;
        lead(ratio, ratio)
    }

    /// Who is faster over the whole of the ratio's interval or, if it has none, the leader.
    pub fn faster(&self) -> Option<Side> {
        let ratio = self.ratio?;
        lead(ratio.low(), ratio.high())
    }

    fn new(couple: &[Entrant<'_>; 2], workers: Workers, has_times: bool) -> Self {
        let failed = couple
            .each_ref()
            .map(|side| side.runs.contains_key(&workers) && side.curve.at(workers).is_none());
        let sides = [0, 1].map(|side| couple[side].at(workers).filter(|_| !failed[side]));
        let time_noise = noise(couple, workers);
        let ratio = sides[0]
            .zip(sides[1])
            .filter(|_| has_times)
            .map(|(a, b)| match time_noise {
                Some(noise) => noise.estimate((1.0 - CONFIDENCE) / 2.0),
                None => match (a.basis, b.basis) {
                    (Basis::Measured, Basis::Measured) => {
                        Estimate::bare(b.time.value / a.time.value)
                    }
                    _ => with_interval(b.time, a.time).over(&with_interval(a.time, b.time)),
                },
            });
        Self {
            workers,
            sides,
            failed,
            ratio,
            efficiencies: [None; 2],
            time_noise,
            efficiency_noise: None,
        }
    }
}

impl Pair {
    pub(super) fn new(couple: &[Entrant<'_>; 2], request: &Request) -> Self {
        let [a, b] = couple;
        let has_times =
            a.series.measure == b.series.measure && a.series.measure != Measure::Speedup;
        let contest = |workers| Contest::new(couple, workers, has_times);
        let tried: BTreeSet<Workers> = a.runs.keys().chain(b.runs.keys()).copied().collect();
        let mut contests: Vec<Contest> = tried.into_iter().map(contest).collect();
        // From all the measurements, so that the counts asked about do not move them.
        let crossings = if has_times {
            crossings(couple, &contests)
        } else {
            Vec::new()
        };
        if !request.only.is_empty() {
            contests.clear();
        }
        contests.extend(request.counts().into_iter().map(contest));
        contests.sort_by_key(|contest| contest.workers);
        contests.dedup_by_key(|contest| contest.workers);

        let baseline = a
            .curve
            .timed()
            .map(|(point, _)| point.workers)
            .find(|&workers| b.curve.at(workers).is_some());
        if let Some(baseline) = baseline {
            let first = contest(baseline);
            for contest in contests
                .iter_mut()
                .filter(|contest| contest.workers > baseline)
            {
                contest.efficiencies = [0, 1].map(|side| {
                    Some(
                        contest.sides[side]?.efficiency.value / first.sides[side]?.efficiency.value,
                    )
                });
                contest.efficiency_noise = first
                    .time_noise
                    .zip(contest.time_noise)
                    .map(|(first, here)| first.over(here));
            }
        }
        Self {
            name: a.name.clone(),
            places: [a.place, b.place],
            has_times,
            baseline,
            contests,
            crossings,
        }
    }
}

impl Entrant<'_> {
    fn at(&self, workers: Workers) -> Option<Prediction> {
        Prediction::measured(self.curve, workers)
            .or_else(|| Some(self.forecaster?.predict(workers)))
    }
}

fn lead(low: f64, high: f64) -> Option<Side> {
    if low > 1.0 + ROUNDING {
        Some(Side::A)
    } else {
        (high < 1.0 - ROUNDING).then_some(Side::B)
    }
}

/// The noise of B's time over A's.
fn noise(couple: &[Entrant<'_>; 2], workers: Workers) -> Option<Noisy> {
    let [a, b] = couple.each_ref().map(|side| Noisy::new(side, workers));
    Some(b?.over(a?))
}

/// A single run, beside a forecast, counts as exact: the forecast's range is what matters.
fn with_interval(time: Estimate, other: Estimate) -> Estimate {
    let exact = other.interval.map(|interval| Interval {
        low: time.value,
        high: time.value,
        ..interval
    });
    Estimate {
        interval: time.interval.or(exact),
        ..time
    }
}

/// Each change of lead beyond the noise among the measurements, and then the first in the forecast.
fn crossings(couple: &[Entrant<'_>; 2], contests: &[Contest]) -> Vec<Crossing> {
    let known: Vec<&Contest> = contests
        .iter()
        .filter(|contest| contest.is_reached())
        .collect();
    let decided: Vec<(usize, Side)> = known
        .iter()
        .enumerate()
        .filter_map(|(index, contest)| Some((index, contest.faster()?)))
        .collect();
    let changes = decided
        .array_windows()
        .filter(|[before, after]| before.1 != after.1);
    let mut crossings: Vec<Crossing> = changes
        .filter_map(|&[(from, leader), (to, _)]| {
            first_crossing(leader, known[from..=to].iter().copied(), false)
        })
        .collect();

    // The forecast starts from the last count, so a lead that is in doubt there leads nowhere.
    let forecast = || {
        let [a, b] = [couple[0].forecaster?, couple[1].forecaster?];
        let shorter = if a.last() < b.last() { a } else { b };
        let counts = [shorter.last()].into_iter().chain(shorter.horizon());
        let ahead: Vec<Contest> = counts
            .map(|workers| Contest::new(couple, workers, true))
            .collect();
        let &(_, leader) = decided
            .last()
            .filter(|(index, _)| known[*index].workers <= shorter.last())?;
        (ahead[0].leader() == Some(leader)).then(|| first_crossing(leader, ahead.iter(), true))?
    };
    crossings.extend(forecast());
    crossings
}

/// Where `leader` first falls behind, between two contests on log axes.
fn first_crossing<'a>(
    leader: Side,
    contests: impl Iterator<Item = &'a Contest>,
    is_forecast: bool,
) -> Option<Crossing> {
    let mut previous = None;
    for (contest, ratio) in contests.filter_map(|contest| Some((contest, contest.ratio?.value))) {
        let (x, y) = (contest.workers.as_f64().ln(), ratio.ln());
        if let Some(then_faster) = contest.leader().filter(|&side| side != leader) {
            let (last_x, last_y): (f64, f64) = previous?;
            let workers = (last_x + (x - last_x) * last_y / (last_y - y)).exp();
            return Some(Crossing {
                workers,
                then_faster,
                is_forecast,
            });
        }
        previous = Some((x, y));
    }
    None
}
