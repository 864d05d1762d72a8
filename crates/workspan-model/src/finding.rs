//! What the evidence says, and what to do about it.

use serde::{Deserialize, Serialize};

/// One conclusion about a program or its measurement.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What scripts match on.
    pub kind: FindingKind,
    /// The conclusion with its evidence, in whole sentences.
    pub text: String,
    /// What to change or to measure next, in whole sentences.
    pub next_step: String,
}

impl Finding {
    /// A finding of this kind.
    pub fn new(kind: FindingKind, text: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            next_step: next_step.into(),
        }
    }
}

/// The kinds of [`Finding`], in the order in which they are shown: what casts doubt on the
/// measurement comes before what is concluded from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// A run changed what later runs started from.
    StateChanged,
    /// Runs failed, timed out or were cancelled.
    Failed,
    /// The study stopped before its plan was complete.
    Incomplete,
    /// Runs left processes behind, which are not in the times.
    LeftProcesses,
    /// Times crept up or down while the study ran.
    Drift,
    /// Repeats of one point disagree, or other work took the CPUs.
    Noisy,
    /// The program used more CPUs than it was confined to.
    Unconfined,
    /// The program's threads shared one core.
    Binding,
    /// The worker count changed the CPUs, but not the program's threads.
    CpusOnly,
    /// More workers made no difference.
    NoEffect,
    /// The data cannot say what limits the program.
    Inconclusive,
    /// Nothing limits the program in the measured range.
    ScalesWell,
    /// A fixed share of the work is serial.
    SerialFraction,
    /// A cost grows with the worker count.
    Overhead,
    /// More workers made it slower.
    Slowdown,
    /// The speedup exceeds the worker count.
    Superlinear,
    /// CPU time grows with the worker count.
    ExtraCpu,
    /// Efficiency steps down where the run first spans two nodes.
    NodeBoundary,
    /// The machine gives less for each further worker: SMT, slow cores or a falling clock.
    Hardware,
    /// There were more workers than CPUs.
    Oversubscribed,
    /// Strands are so short that spawning them dominates.
    FineGrain,
    /// A profile's span cannot be told from timing noise.
    NoiseFloor,
    /// Real runs fall short of a profile's forecast.
    ForecastGap,
    /// A construct that a profile cannot measure honestly.
    Unmeasurable,
    /// What lies on a profile's critical path limits the speedup.
    CriticalPath,
}

impl std::fmt::Display for FindingKind {
    /// The name that it has in JSON.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
