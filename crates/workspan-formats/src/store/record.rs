//! What a writer appends to a study.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use workspan_model::Seconds;
use workspan_model::finding::Finding;
use workspan_model::machine::Machine;
use workspan_model::study::{Failure, Usage};

/// One line of a writer's file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "record", rename_all = "kebab-case")]
pub enum Record {
    /// The writer began to measure.
    Session(Session),
    /// A run ended.
    Run(RunRecord),
    /// A recheck showed that the runs do not all start from the same state.
    StateChanged {
        /// The case whose last run raised the suspicion. That run is not a sample.
        case: usize,
        /// The evidence and the remedy.
        finding: Finding,
    },
    /// The writer stopped measuring. One that was killed leaves no such record.
    Stopped {
        /// Why.
        reason: Stop,
    },
    /// The scheduler accepted a job.
    Submitted {
        /// The scheduler's name for it.
        job: String,
        /// What we called it. Together with `job`, this tells it from every other job.
        name: String,
        /// The cases that it is to measure.
        cases: Vec<usize>,
    },
    /// The scheduler was seen to be done with a job.
    JobEnded {
        /// The scheduler's name for it.
        job: String,
        /// Its last state, in the scheduler's words.
        state: String,
    },
}

/// Where and when a writer measured.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// When it began.
    pub started: Timestamp,
    /// The cases that it set out to measure.
    pub cases: Vec<usize>,
    /// What its runs could use.
    pub machine: Machine,
    /// The scheduler's job that it ran in.
    pub allocation: Option<Allocation>,
}

/// What a scheduler granted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Allocation {
    /// The scheduler's name for the job.
    pub job: String,
    /// Its nodes.
    pub nodes: u32,
    /// Its CPUs over all nodes, which is what is charged.
    pub cpus: u32,
    /// Whether it had its nodes to itself.
    pub whole_nodes: bool,
}

/// One run of one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    /// The case's position in the plan.
    pub case: usize,
    /// Why it was run.
    pub purpose: Purpose,
    /// Its round, from 0.
    pub round: u32,
    /// Elapsed time.
    pub wall: Seconds,
    /// The time that its output stated, where the plan asks for that.
    pub reported: Option<Seconds>,
    /// What it used. Absent where the system accounted only for a launcher.
    pub usage: Option<Usage>,
    /// Why the process did not succeed.
    pub failure: Option<Failure>,
    /// Why the output of a process that succeeded gave no time.
    pub unreported: Option<Failure>,
    /// The file under `logs` that holds its output, if it printed any.
    pub log: Option<String>,
    /// Whether part of its output is missing from the log.
    pub log_cut: bool,
    /// Whether it left processes behind, which were then ended.
    pub left_processes: bool,
}

impl RunRecord {
    /// A run that is this many times faster than another of its case has not done the same job.
    pub const ANOTHER_JOB: f64 = 10.0;

    /// A first sample of `case` that took `wall`, with nothing else known yet.
    pub fn new(case: usize, wall: Seconds) -> Self {
        Self {
            case,
            purpose: Purpose::Sample,
            round: 0,
            wall,
            reported: None,
            usage: None,
            failure: None,
            unreported: None,
            log: None,
            log_cut: false,
            left_processes: false,
        }
    }

    /// Whether it took `factor` times less than `other`, as far as that can be judged.
    pub fn is_faster(&self, other: &Self, factor: f64) -> bool {
        // A busy machine can stretch anything shorter by such factors.
        other.wall >= Seconds(0.1) && self.wall * factor < other.wall
    }

    /// Its time, or why it has none.
    pub fn outcome(&self) -> Result<Seconds, &Failure> {
        match self.failure.as_ref().or(self.unreported.as_ref()) {
            Some(failure) => Err(failure),
            None => Ok(self.reported.unwrap_or(self.wall)),
        }
    }
}

/// Why a case was run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// To be timed.
    Sample,
    /// To warm the caches.
    Warmup,
    /// To see whether a case that worked still does.
    Recheck,
}

/// Why a writer stopped measuring.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// It made the number of runs that was asked for.
    Counted,
    /// Every interval is tight.
    Tight,
    /// Another round would have passed the time budget.
    Budget,
    /// It reached the most rounds that are made.
    MostRounds,
    /// No run of the first round succeeded.
    NothingSucceeded,
    /// The runs do not all start from the same state.
    StateChanged,
    /// A signal arrived.
    Interrupted,
}

impl Stop {
    /// Whether the plan was carried through.
    pub fn is_complete(self) -> bool {
        !matches!(self, Self::StateChanged | Self::Interrupted)
    }

    /// The reason, as it follows "because" in a sentence.
    pub fn because(self) -> &'static str {
        match self {
            Self::Counted => "every planned run was made",
            Self::Tight => "every interval was tight",
            Self::Budget => "another round would have passed the time budget",
            Self::MostRounds => "the limit on rounds was reached",
            Self::NothingSucceeded => "no run of the first round succeeded",
            Self::StateChanged => "a run changed what later runs start from",
            Self::Interrupted => "it was interrupted",
        }
    }
}
