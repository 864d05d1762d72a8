//! Timings as they were measured or read, before anything is concluded from them.

use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::machine::Machine;
use crate::{Seconds, WorkerUnit, Workers};

/// Timings of one or more programs at several worker counts.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Study {
    /// The command, or the name of the file that was read.
    pub title: String,
    /// The programs or variants that were timed.
    pub series: Vec<Series>,
    /// How the timings were obtained.
    pub method: Method,
}

/// How a study's timings were obtained.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Method {
    /// For each imported file, one line on how it was read.
    pub readings: Vec<String>,
    /// Labelled facts for the report's method section, such as the command and the warm-up.
    pub facts: Vec<(String, String)>,
    /// What it ran on.
    pub machine: Option<Machine>,
    /// Whether each run was confined to as many CPUs as it had workers.
    pub confined: bool,
    /// Whether the command is an MPI or Slurm launcher, which binds processes to cores itself.
    pub through_launcher: bool,
}

impl Method {
    /// The cores that are paid for when `cores` are used.
    pub(crate) fn charged_cores(&self, cores: f64) -> f64 {
        let machine = self.machine.as_ref().filter(|machine| machine.whole_nodes);
        let node = machine
            .and_then(|machine| machine.cores_per_node)
            .map(f64::from);
        node.map_or(cores, |node| (cores / node).ceil() * node)
    }
}

/// One program, or one variant of it, over worker counts and problem sizes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Series {
    /// What the user calls it.
    pub name: String,
    /// What its worker counts count.
    pub unit: WorkerUnit,
    /// The cores that a worker takes, where that is known and is not one: the threads of a rank,
    /// or the cores of a node.
    pub cores_per_worker: Option<u32>,
    /// How the size follows the worker count.
    pub scaling: Scaling,
    /// What its times stand for.
    pub measure: Measure,
    /// One point for each worker count and size, in any order.
    pub points: Vec<Point>,
    /// The best serial program: a one-worker point for each size.
    pub reference: Vec<Point>,
    /// As many independent one-worker copies as the point has workers, timed together.
    pub control: Vec<Point>,
    /// What the measuring saw that the timings cannot show.
    pub observations: Vec<Finding>,
}

/// How the problem size follows the worker count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// The size is fixed. Each size in a series is a curve of its own.
    #[default]
    Strong,
    /// The work grows as `p^alpha`. The series is one curve, with one point a worker count.
    Weak {
        /// 1 keeps the work of each worker constant.
        alpha: f64,
    },
}

impl Scaling {
    /// The work behind a time grows as the worker count to this power.
    pub fn work_exponent(self, measure: &Measure) -> f64 {
        match (self, measure) {
            (Self::Weak { alpha }, Measure::Time) => alpha,
            // A rate's reciprocal is already the time for one unit of work.
            _ => 0.0,
        }
    }
}

/// What the times of a series stand for. In each case, lower is better.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Measure {
    /// Elapsed time.
    #[default]
    Time,
    /// The reciprocal of a rate, which is that of all the workers together.
    Rate {
        /// The rate's name or unit, such as `ns/day`.
        unit: String,
    },
    /// The reciprocal of a speedup. No absolute time is known.
    Speedup,
}

/// Everything that was measured at one worker count and size.
#[derive(Debug, Clone, PartialEq)]
pub struct Point {
    /// The worker count.
    pub workers: Workers,
    /// The problem size.
    pub size: Option<f64>,
    /// The runs that succeeded.
    pub runs: Vec<Run>,
    /// Stands in for `runs` where the source kept no single times.
    pub summary: Option<Summary>,
    /// The runs that did not succeed.
    pub failures: Vec<Failure>,
    /// How much longer a run typically took than the time that it reported.
    pub start_up: Option<Seconds>,
}

impl Point {
    /// A point with nothing measured yet.
    pub fn new(workers: Workers, size: Option<f64>) -> Self {
        Self {
            workers,
            size,
            runs: Vec::new(),
            summary: None,
            failures: Vec::new(),
            start_up: None,
        }
    }
}

/// A run that succeeded.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    /// Its wall time, or the time that the program reported. Positive and finite.
    pub time: Seconds,
    /// What the system accounted to it. Boxed, as imports hold millions of runs without it.
    pub usage: Option<Box<Usage>>,
    /// Its round, where the rounds were interleaved. A trend across rounds is drift.
    pub round: Option<u32>,
}

impl Run {
    /// A run of which only the time is known.
    pub fn timed(time: Seconds) -> Self {
        Self {
            time,
            usage: None,
            round: None,
        }
    }
}

/// The resources that one run used, from its start to its exit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Elapsed time.
    pub wall: Seconds,
    /// CPU time in user mode.
    pub user: Seconds,
    /// CPU time in the kernel.
    pub system: Seconds,
    /// The time that other processes, or a hypervisor, took of the CPUs that it could run on.
    pub other_cpu: Option<Seconds>,
    /// Peak resident memory.
    pub peak_memory_bytes: Option<u64>,
    /// How often it gave up a CPU to wait.
    pub voluntary_switches: Option<u64>,
    /// How often it was preempted.
    pub involuntary_switches: Option<u64>,
    /// The most threads that it was seen to have at once, over all its processes.
    pub threads: Option<u32>,
}

impl Usage {
    /// User and system time together.
    pub fn cpu(&self) -> Seconds {
        self.user + self.system
    }
}

/// What another tool kept of a point's runs. No interval can be drawn from it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Summary {
    /// The median where the source has one, and otherwise the mean. Positive and finite.
    pub time: Seconds,
    /// How many runs it summarises.
    pub runs: Option<usize>,
    /// Their mean use of resources.
    pub usage: Option<Usage>,
}

/// A run that is not a sample.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// How it ended.
    pub kind: FailureKind,
    /// The particulars, as a phrase: "exit status 1".
    pub detail: String,
    /// The last lines that it printed.
    pub last_output: String,
}

/// How a run that is not a sample ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// It exited with an error, died of a signal, or did not report its time.
    Failed,
    /// It passed its time limit.
    TimedOut,
    /// Someone stopped it.
    Cancelled,
    /// It passed its memory limit.
    OutOfMemory,
    /// The scheduler took its resources away.
    Preempted,
}

impl FailureKind {
    /// What happened, as it follows "the run" in a sentence.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::TimedOut => "timed out",
            Self::Cancelled => "got cancelled",
            Self::OutOfMemory => "ran out of memory",
            Self::Preempted => "got preempted",
        }
    }
}
