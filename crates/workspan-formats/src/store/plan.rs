//! What a study measures, and how. It is written once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use workspan_model::study::Scaling;
use workspan_model::{Seconds, WorkerUnit, Workers, text};

use super::{TimeFrom, Word};

/// All that is needed to measure a study, or to continue it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// What the report calls the study, if not by its command.
    pub name: Option<String>,
    /// The command, with its placeholders and any leading `NAME=value` words.
    pub command: Vec<Word>,
    /// Whether the command's words make up one line for `sh`.
    pub shell: bool,
    /// The folder that commands start in.
    pub directory: Word,
    /// The file that each run reads as its standard input.
    pub input: Option<Word>,
    /// The best serial program, as a line for the shell.
    pub reference: Option<Word>,
    /// A line for the shell, run before the runs that it applies to.
    pub setup: Option<Word>,
    /// A line for the shell, run before each run.
    pub prepare: Option<Word>,
    /// A line for the shell, run after the runs that it applies to.
    pub cleanup: Option<Word>,
    /// Where a run's output states its time, if that replaces the wall time.
    pub time_from: Option<TimeFrom>,
    /// The longest that a run may take.
    pub timeout: Option<Seconds>,
    /// The runs of each case that come first and are not samples.
    pub warmup: u32,
    /// How often each case is run.
    pub repeats: Repeats,
    /// What starts the command.
    pub launcher: Launcher,
    /// Whether the command, or the launcher in front of it, places processes on CPUs itself.
    pub through_launcher: bool,
    /// Whether each run gets only as many CPUs as it has workers.
    pub confined: bool,
    /// Whether the usual thread-count variables are set.
    pub thread_variables: bool,
    /// What a worker count counts.
    pub unit: WorkerUnit,
    /// How the size follows the worker count.
    pub scaling: Scaling,
    /// What is run in a round. Records name a case by its position here.
    pub cases: Vec<Case>,
}

impl Plan {
    /// Whether its cases are submitted as Slurm jobs.
    pub fn has_jobs(&self) -> bool {
        matches!(&self.launcher, Launcher::Slurm(slurm) if slurm.time_limit.is_some())
    }

    /// The command as it was typed.
    pub fn command_line(&self) -> String {
        if self.shell {
            self.shell_line().text().into_owned()
        } else {
            Word::line(&self.command)
        }
    }

    /// The command's words as one line, without further quoting.
    pub fn shell_line(&self) -> Word {
        let words: Vec<&[u8]> = self.command.iter().map(|word| word.0.as_slice()).collect();
        Word(words.join(&b' '))
    }
}

/// One thing to time: a program at one worker count, size and choice of parameters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// The curve that it belongs to, or for a reference, that it is the yardstick of.
    pub series: String,
    /// What is run.
    pub role: Role,
    /// `{p}`.
    pub workers: Workers,
    /// `{t}`: the threads of each rank, where they were asked for.
    pub threads: Option<Workers>,
    /// `{n}`.
    pub size: Option<f64>,
    /// The values of the further placeholders.
    pub parameters: BTreeMap<String, String>,
}

impl Case {
    /// The threads of all its workers together.
    pub fn total_threads(&self) -> u32 {
        self.workers
            .get()
            .saturating_mul(self.threads.map_or(1, Workers::get))
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut parts = vec![match self.role {
            Role::Program => format!("p={}", self.workers),
            Role::Reference => "reference".into(),
            Role::Control => format!("control p={}", self.workers),
        }];
        parts.extend(self.threads.map(|threads| format!("t={threads}")));
        parts.extend(self.size.map(|size| format!("n={}", text::exact(size))));
        parts.extend(
            self.parameters
                .iter()
                .map(|(name, value)| format!("{name}={value}")),
        );
        f.pad(&parts.join(" "))
    }
}

/// What a case runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The command.
    Program,
    /// The serial reference.
    Reference,
    /// As many one-worker copies of the command as the case has workers.
    Control,
}

/// How often each case is run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Repeats {
    /// This many times.
    Exactly(u32),
    /// Until every median is known well enough.
    UntilTight {
        /// No round after the first starts if it would end later than this.
        budget: Seconds,
    },
}

impl Repeats {
    /// An interval is tight when its ends are within this fraction of the median, on average.
    pub const TIGHT: f64 = 0.02;
    /// The most rounds that are spent on making intervals tight.
    pub const MOST_ROUNDS: u32 = 100;
}

impl Default for Repeats {
    fn default() -> Self {
        Self::UntilTight {
            budget: Seconds(60.0),
        }
    }
}

/// What starts the command.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Launcher {
    /// Nothing: it is a child process.
    #[default]
    Local,
    /// `mpirun`.
    Mpi(Mpi),
    /// `srun`, inside an allocation or in jobs that are submitted for it.
    Slurm(Slurm),
}

/// How `mpirun` is called.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mpi {
    /// The launcher's name or path.
    pub program: Word,
    /// Whose launcher it is, which decides how binding is spelled.
    pub flavor: MpiFlavor,
    /// The user's own options.
    pub options: Vec<Word>,
}

/// A family of MPI launchers that share their options.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MpiFlavor {
    /// Open MPI.
    OpenMpi,
    /// Hydra, the launcher of MPICH and its derivatives.
    Mpich,
}

/// How Slurm is called.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Slurm {
    /// What `p` counts.
    pub count: Count,
    /// The tasks on each node, where the user chose.
    pub tasks_per_node: Option<Workers>,
    /// The user's own options for `srun`.
    pub options: Vec<Word>,
    /// The user's own options for `sbatch`, each as it would follow `#SBATCH`.
    pub job_options: Vec<String>,
    /// Who is charged.
    pub account: Option<String>,
    /// Where the jobs queue.
    pub partition: Option<String>,
    /// The time limit of each job. A study that runs inside an allocation has none.
    pub time_limit: Option<Seconds>,
    /// Lines that each job runs first, such as `module load`.
    pub preamble: Vec<String>,
    /// Whether one allocation holds the whole study.
    pub one_job: bool,
    /// Whether jobs may overlap. Each run then starts in a folder of its own.
    pub at_once: bool,
}

/// What `p` counts under Slurm.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Count {
    /// Tasks, which are MPI ranks.
    #[default]
    Tasks,
    /// The CPUs of a single task.
    Cpus,
    /// Nodes.
    Nodes,
}
