//! Two studies side by side: who is faster where, and whether B is worse than A may be.

mod check;
mod noise;
mod pair;
mod pairing;

pub use check::{Breach, Check, Limits, Outcome};
pub use pair::{Contest, Crossing, Pair, Side};

use std::collections::BTreeSet;

use crate::Workers;
use crate::analysis::outlook::Questions;
use crate::analysis::{self, Analysis, AnalysisError, Options};
use crate::finding::{Finding, FindingKind};
use crate::study::Study;

/// What the user asks of a comparison.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The counts to compare at, in place of all that were measured.
    pub only: Vec<Workers>,
    /// Further counts, to forecast.
    pub predict: Vec<Workers>,
    /// How much worse B may be.
    pub limits: Limits,
}

impl Request {
    /// Every count that it names, in rising order.
    pub fn counts(&self) -> Vec<Workers> {
        let counts: BTreeSet<Workers> = self.only.iter().chain(&self.predict).copied().collect();
        counts.into_iter().collect()
    }
}

/// Every figure and conclusion that any output shows of a comparison.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The analyses of A and B.
    pub sides: [Analysis; 2],
    /// The curves that both have.
    pub pairs: Vec<Pair>,
    /// The names of those that only one has.
    pub unpaired: Vec<(Side, String)>,
    /// Present where a limit was set.
    pub check: Option<Check>,
}

impl Comparison {
    /// What casts doubt on the measurement of either side, each beside the name of its series.
    pub fn cautions(&self) -> impl Iterator<Item = (Side, &str, &Finding)> {
        let sides = [Side::A, Side::B].into_iter().zip(&self.sides);
        let all = sides.flat_map(|(side, of)| of.series.iter().map(move |series| (side, series)));
        all.flat_map(|(side, of)| {
            of.cautions
                .iter()
                .map(move |it| (side, of.name.as_str(), it))
        })
    }
}

/// Why two studies cannot be compared.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum CompareError {
    /// One of them cannot be analyzed.
    #[error("study {0:?}: {1}")]
    Analysis(Side, AnalysisError),
    /// The runs of one did different jobs.
    #[error("the times of {0:?} cannot be compared. {1}")]
    StateChanged(Side, String),
    /// A limit was set, but other work spoilt one side's times.
    #[error(
        "the check cannot be made: other work took the CPUs while {0:?} was measured; measure it again"
    )]
    Disturbed(Side),
    /// A limit was set, but B may be faster only because it does not wait for its work.
    #[error(
        "the check cannot be made: only B's runs left processes behind, which are not in its times"
    )]
    LeftProcesses,
    /// They have no series and size in common.
    #[error("nothing to compare: A has {a}, and B has {b}")]
    NothingInCommon {
        /// A's curves.
        a: String,
        /// B's curves.
        b: String,
    },
    /// Two curves that belong together measure different things.
    #[error("A and B cannot be compared: {0}")]
    Unlike(String),
    /// A limit on time was set, but the times are not in one unit.
    #[error(
        "a limit on time needs times, or rates in one unit, on both sides; limit the efficiency instead"
    )]
    NoTimes,
    /// A limit was set, but no count was measured on both sides.
    #[error(
        "nothing to check: a limit on time needs a worker count that both sides measured, and one on efficiency needs two"
    )]
    NothingToCheck,
    /// A limit was set, but B lacks these curves of A.
    #[error("the check is incomplete: only A has {0}; measure that in B too, or take it out of A")]
    MissingCurves(String),
    /// A limit was set, but B did not try these counts of A.
    #[error(
        "the check is incomplete: only A measured p = {0}; measure that in B too, or choose the counts with -p"
    )]
    MissingCounts(String),
    /// A limit was set, but nothing shows how noisy the runs are.
    #[error(
        "a difference at p = {0} cannot be told from noise with one time a side; repeat the runs, or measure three counts or more"
    )]
    UnknownNoise(Workers),
}

/// Compares the curves of `a` and `b` that have the same series name and size.
///
/// Where each has a single series, their names do not matter.
pub fn compare(a: &Study, b: &Study, request: &Request) -> Result<Comparison, CompareError> {
    let options = Options {
        questions: Questions {
            workers: request.counts(),
            ..Questions::default()
        },
        ..Options::default()
    };
    let is_checked = request.limits != Limits::default();
    let analyze = |study, side| {
        let analysis = analysis::analyze(study, &options);
        let analysis = analysis.map_err(|error| CompareError::Analysis(side, error))?;
        if let Some(found) = caution(&analysis, FindingKind::StateChanged) {
            return Err(CompareError::StateChanged(side, found.text.clone()));
        }
        if is_checked && analysis.curves().any(|(_, it)| it.disturbed) {
            return Err(CompareError::Disturbed(side));
        }
        Ok(analysis)
    };
    let sides = [analyze(a, Side::A)?, analyze(b, Side::B)?];
    let left_processes = sides
        .each_ref()
        .map(|side| caution(side, FindingKind::LeftProcesses).is_some());
    if is_checked && left_processes == [false, true] {
        return Err(CompareError::LeftProcesses);
    }
    let pairing::Pairing { couples, unpaired } = pairing::pair_up([a, b], &sides)?;
    let pairs: Vec<Pair> = couples
        .iter()
        .map(|couple| Pair::new(couple, request))
        .collect();
    let check = Check::new(&pairs, request.limits)?;
    if check.as_ref().is_some_and(Check::passed) {
        check::require_all_of_a(&pairs, &unpaired)?;
    }
    Ok(Comparison {
        sides,
        pairs,
        unpaired,
        check,
    })
}

fn caution(analysis: &Analysis, kind: FindingKind) -> Option<&Finding> {
    let mut cautions = analysis.series.iter().flat_map(|series| &series.cautions);
    cautions.find(|caution| caution.kind == kind)
}
