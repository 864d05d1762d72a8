//! Telling a command that spoils its own input from one that does not scale.
//!
//! `pigz in.tar` deletes its input, and `make` leaves nothing to do. When a run fails or is
//! implausibly fast, a case that worked earlier is run again. If that has changed too, the worker
//! count is not the cause.

use std::collections::HashSet;

use workspan_formats::store::{Case, History, Plan, Purpose, RunRecord};
use workspan_model::Seconds;
use workspan_model::finding::{Finding, FindingKind};
use workspan_model::study::{FailureKind, Scaling};

/// A run this many times faster than perfect scaling raises a suspicion.
const SUSPICIOUS: f64 = 3.0;

pub(crate) struct Rechecks<'a> {
    plan: &'a Plan,
    /// The first good run of each curve.
    anchors: Vec<RunRecord>,
    /// The cases that have had their recheck.
    cleared: HashSet<usize>,
}

/// A case to run again.
pub(crate) struct Recheck {
    pub anchor: RunRecord,
    /// A spoiled run would end as soon as the suspect did, so a long one need not finish.
    pub limit: Seconds,
}

impl<'a> Rechecks<'a> {
    /// A resumed study is held to the runs that it made `earlier`.
    pub fn new(plan: &'a Plan, earlier: &[History]) -> Self {
        let mut rechecks = Self {
            plan,
            anchors: Vec::new(),
            cleared: HashSet::new(),
        };
        // Another job's case may not fit into this job.
        if !plan.has_jobs() {
            for run in earlier.iter().flat_map(History::runs) {
                rechecks.after(run);
            }
            rechecks.cleared.clear();
        }
        rechecks
    }

    /// Takes note of `run`, and returns the recheck that it calls for.
    pub fn after(&mut self, run: &RunRecord) -> Option<Recheck> {
        let cases = &self.plan.cases;
        let case = &cases[run.case];
        let own = self
            .anchors
            .iter()
            .position(|anchor| self.same_curve(&cases[anchor.case], case));
        let anchor = match (run.outcome(), own) {
            (Err(failure), _) if failure.kind == FailureKind::Failed => {
                self.anchors.get(own.unwrap_or(0))?
            }
            (Err(_), _) => return None,
            (Ok(_), Some(own)) if self.anchors[own].purpose == Purpose::Sample => {
                let anchor = &self.anchors[own];
                let gain =
                    f64::from(case.total_threads()) / f64::from(cases[anchor.case].total_threads());
                Some(anchor).filter(|anchor| run.is_faster(anchor, SUSPICIOUS * gain.max(1.0)))?
            }
            // A warm-up is expected to be slow, so the first sample takes its place.
            (Ok(_), Some(own)) => {
                self.anchors[own] = run.clone();
                return None;
            }
            (Ok(_), None) => {
                self.anchors.push(run.clone());
                return None;
            }
        };
        self.cleared.insert(run.case).then(|| Recheck {
            anchor: anchor.clone(),
            limit: run.wall * 2.0 + Seconds(5.0),
        })
    }

    fn same_curve(&self, a: &Case, b: &Case) -> bool {
        (&a.series, a.role) == (&b.series, b.role)
            && (a.size == b.size || self.plan.scaling != Scaling::Strong)
    }
}

impl Recheck {
    /// What it means that the anchor's case has now run as `again`.
    pub fn verdict(&self, plan: &Plan, again: &RunRecord) -> Option<Finding> {
        let (now, or_else) = match again.outcome() {
            Err(failure) if failure.kind == FailureKind::Failed => {
                let said = failure.last_output.lines().last();
                let said = said.map(|line| format!(": “{}”", line.trim()));
                (
                    format!("now fails ({}{})", failure.detail, said.unwrap_or_default()),
                    " If it will not overwrite its output, tell it to, or to write to standard output.",
                )
            }
            Ok(_)
                if self.anchor.purpose == Purpose::Sample
                    && again.is_faster(&self.anchor, RunRecord::ANOTHER_JOB) =>
            {
                (
                    format!("now takes {}", again.wall),
                    " If the first run only filled a cache, add --warmup 1.",
                )
            }
            _ => return None,
        };
        Some(Finding::new(
            FindingKind::StateChanged,
            format!(
                "{} first ran in {} and {now}, so a run changes what the next one starts from. The study stopped there.",
                plan.cases[again.case], self.anchor.wall
            ),
            format!(
                "Restore the input before each run with --prepare, or work in the fresh folder {{run}}.{or_else}"
            ),
        ))
    }
}
