//! Which cases run next, and when to stop. It sees only records, so resuming is nothing special.

use std::collections::{BTreeMap, HashSet};

use workspan_formats::store::{History, Plan, Purpose, Repeats, Role, RunRecord, Stop};
use workspan_model::study::FailureKind;
use workspan_model::{Seconds, stats};

pub(crate) struct Schedule {
    repeats: Repeats,
    tallies: BTreeMap<usize, Tally>,
    spent: Seconds,
}

#[derive(Default)]
struct Tally {
    is_program: bool,
    times: Vec<f64>,
    failures: u32,
    /// Whether a run passed a limit of time or memory.
    passed_limit: bool,
    /// What its last sample took, with its hooks.
    cost: Seconds,
}

pub(crate) struct Round {
    pub index: u32,
    pub cases: Vec<usize>,
    /// What it should take. Zero for the first.
    pub estimate: Seconds,
}

impl Schedule {
    /// Earlier successes count, and earlier failures are tried again.
    pub fn new(plan: &Plan, cases: &[usize], earlier: &[History]) -> Self {
        let tally = |case: usize| Tally {
            is_program: plan.cases[case].role == Role::Program,
            ..Tally::default()
        };
        let tallies = cases.iter().map(|&case| (case, tally(case))).collect();
        let mut schedule = Self {
            repeats: plan.repeats,
            tallies,
            spent: Seconds(0.0),
        };
        for run in earlier
            .iter()
            .flat_map(History::runs)
            .filter(|run| run.outcome().is_ok())
        {
            schedule.note(run, run.wall);
        }
        schedule
    }

    pub fn note(&mut self, run: &RunRecord, cost: Seconds) {
        let Some(tally) = self.tallies.get_mut(&run.case) else {
            return;
        };
        self.spent = self.spent + cost;
        if run.purpose != Purpose::Sample {
            return;
        }
        tally.cost = cost;
        match run.outcome() {
            Ok(time) => tally.times.push(time.0),
            Err(failure) => {
                tally.failures += 1;
                tally.passed_limit |= failure.kind != FailureKind::Failed;
            }
        }
    }

    pub fn next_round(&self) -> Result<Round, Stop> {
        let programs = || self.tallies.values().filter(|tally| tally.is_program);
        if programs().count() > 0
            && programs().all(|tally| tally.times.is_empty() && tally.failures > 0)
        {
            return Err(Stop::NothingSucceeded);
        }
        let active = || {
            self.tallies
                .iter()
                .filter(|(_, tally)| !tally.is_hopeless(self.repeats))
        };
        let index = active()
            .map(|(_, tally)| tally.attempts())
            .min()
            .ok_or(Stop::NothingSucceeded)?;
        let due = || active().filter(|(_, tally)| tally.attempts() == index);
        let estimate = due().map(|(_, tally)| tally.cost).sum();
        match self.repeats {
            Repeats::Exactly(runs) if index >= runs => return Err(Stop::Counted),
            Repeats::UntilTight { budget } if index > 0 => {
                if active().all(|(_, tally)| tally.is_tight()) {
                    return Err(Stop::Tight);
                } else if index >= Repeats::MOST_ROUNDS {
                    return Err(Stop::MostRounds);
                } else if self.spent + estimate > budget {
                    return Err(Stop::Budget);
                }
            }
            _ => {}
        }
        let mut cases: Vec<usize> = due().map(|(&case, _)| case).collect();
        // There and back again, so that a steady drift favours no worker count.
        if index % 2 == 1 {
            cases.reverse();
        }
        Ok(Round {
            index,
            cases,
            estimate,
        })
    }

    /// The most that `round` and those after it should take.
    pub fn time_left(&self, round: &Round) -> Seconds {
        let rounds_until = |last: u32| round.estimate * f64::from(last.saturating_sub(round.index));
        match self.repeats {
            Repeats::Exactly(runs) => rounds_until(runs),
            Repeats::UntilTight { budget } => Seconds(
                (budget - self.spent)
                    .0
                    .min(rounds_until(Repeats::MOST_ROUNDS).0),
            ),
        }
    }
}

/// The cases that have not had all their runs, or only failed ones.
pub fn unfinished_cases(plan: &Plan, histories: &[History]) -> Vec<usize> {
    let all = Vec::from_iter(0..plan.cases.len());
    let completed: HashSet<&usize> = histories
        .iter()
        .flat_map(History::completed_cases)
        .collect();
    let is_unfinished = |case: &usize, tally: &Tally| match plan.repeats {
        Repeats::Exactly(runs) => tally.attempts() < runs || !completed.contains(case),
        Repeats::UntilTight { .. } => tally.times.is_empty() || !completed.contains(case),
    };
    let tallies = Schedule::new(plan, &all, histories).tallies;
    tallies
        .into_iter()
        .filter(|(case, tally)| is_unfinished(case, tally))
        .map(|(case, _)| case)
        .collect()
}

impl Tally {
    fn attempts(&self) -> u32 {
        self.times.len() as u32 + self.failures
    }

    /// Whether it has never worked, and trying again would only burn time.
    fn is_hopeless(&self, repeats: Repeats) -> bool {
        let is_counted = matches!(repeats, Repeats::Exactly(_));
        self.times.is_empty() && (self.passed_limit || (self.failures >= 2 && !is_counted))
    }

    fn is_tight(&self) -> bool {
        stats::median(&mut self.times.clone()).is_some_and(|median| {
            median
                .interval
                .is_some_and(|interval| interval.confidence >= stats::CONFIDENCE)
                && median
                    .relative_error()
                    .is_some_and(|error| error <= Repeats::TIGHT)
        })
    }
}
