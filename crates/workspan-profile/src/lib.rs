//! Profiles a command: runs it with and without the probes, and puts the results in one profile.

#![forbid(unsafe_code)]

mod addresses;
pub mod cargo;
mod costs;
mod error;
mod linked;
mod openmp;
mod rayon;
mod rounds;
mod run;
mod sources;

use workspan_dag::folded::Profile;
use workspan_formats::store::Word;
use workspan_launch::{Invocation, Site};
use workspan_model::Workers;
use workspan_model::machine::Machine;

pub use error::Error;
pub use openmp::Obstacle;
use openmp::OpenMp;

/// Where a graph depends on the worker count, the doublings up to this one are usually recorded.
const USUAL_THREADS: u32 = 64;

/// The runs that make a profile.
#[derive(Debug, Clone)]
pub struct Plan {
    /// The command.
    pub invocation: Invocation,
    /// How many runs are recorded, and how many are timed at each worker count. At least 1.
    pub rounds: u32,
    /// The worker counts of the timed runs.
    pub workers: Vec<Workers>,
    /// What is run before each run.
    pub prepare: Option<Invocation>,
    program: Program,
    /// The counts that are recorded if the graph depends on the count, ascending.
    splits: Vec<Workers>,
    machine: Machine,
}

/// Where a program's parallelism comes from.
#[derive(Debug, Clone)]
enum Program {
    /// The `workspan` crate, if anything.
    Linked,
    /// The same, in a program that divides its work by the worker count.
    Dividing,
    OpenMp(OpenMp),
    Rayon(cargo::Swapped),
}

impl Plan {
    /// A plan for this machine. Without `workers`, a single round is a single run, and more
    /// rounds are timed on one worker and on all full cores.
    pub fn new(invocation: Invocation, rounds: u32, workers: Option<Vec<Workers>>) -> Self {
        let machine = Site::local().machine;
        let all_cores = || Vec::from_iter(Workers::new(machine.full_cores()));
        let mut workers = workers
            .or_else(|| (rounds > 1).then(all_cores))
            .unwrap_or_default();
        // The forecast is scaled to one worker's time, so other counts mean little without it.
        if workers.first().is_some_and(|&fewest| fewest > Workers::ONE) {
            workers.insert(0, Workers::ONE);
        }
        let mut plan = Self {
            invocation,
            rounds: rounds.max(1),
            workers,
            prepare: None,
            program: Program::Linked,
            splits: Vec::new(),
            machine,
        };
        plan.splits = plan.recorded_counts(&[]);
        plan
    }

    /// Finds out whether the command starts an OpenMP program, which `is_openmp` may vouch for, or
    /// has cargo build a rayon program, which is then built. Those are recorded on each count of
    /// `predict`, or else on the usual ones.
    pub fn examine(&mut self, predict: &[Workers], is_openmp: bool) -> Result<(), Error> {
        self.splits = self.recorded_counts(predict);
        self.program = match OpenMp::of(&self.invocation, is_openmp)? {
            Some(openmp) => Program::OpenMp(openmp),
            None => rayon::build(&self.invocation)?.map_or(Program::Linked, Program::Rayon),
        };
        Ok(())
    }

    /// The plan that follows [`Error::Divides`].
    pub fn divided(&self) -> Self {
        Self {
            program: Program::Dividing,
            ..self.clone()
        }
    }

    /// The worker counts that are recorded, if the graph depends on the count. Only they can then
    /// be forecast.
    pub fn splits(&self) -> Option<&[Workers]> {
        (!matches!(self.program, Program::Linked)).then_some(&self.splits)
    }

    fn recorded_counts(&self, predict: &[Workers]) -> Vec<Workers> {
        let usual = Workers::doublings(USUAL_THREADS);
        let mut counts = match predict {
            [] if self.runs() == 1 => return Vec::from_iter(usual.last()),
            [] => Vec::from_iter(usual),
            _ => [&[Workers::ONE], predict].concat(),
        };
        counts.extend(&self.workers);
        counts.sort();
        counts.dedup();
        counts
    }

    /// How many times the command will be run.
    pub fn runs(&self) -> usize {
        let graphs = self.splits().map_or(1, <[_]>::len);
        self.rounds as usize * (graphs + self.workers.len())
    }

    /// Makes the runs. After each, `keep` is given the profile so far, which says that it was cut short.
    pub fn profile(&self, keep: impl FnMut(&Profile)) -> Result<Profile, Error> {
        let (mut profile, invocation) = (self.blank_profile(), &self.invocation);
        match &self.program {
            Program::Linked | Program::Dividing => {
                let runs = linked::Runs::new(invocation, self.splits().is_some());
                rounds::make(self, runs, profile, keep)
            }
            Program::OpenMp(openmp) => {
                profile.facts.push(openmp.runtime_fact());
                rounds::make(self, openmp.runs(invocation)?, profile, keep)
            }
            Program::Rayon(cargo) => rounds::make(
                self,
                rayon::Runs::new(cargo, invocation, self.rounds),
                profile,
                keep,
            ),
        }
    }

    fn blank_profile(&self) -> Profile {
        let machine = self.machine.clone();
        let cpus = machine.full_cores();
        let facts = [
            ("Host", Some(machine.host)),
            ("System", Some(machine.os)),
            ("Processor", machine.cpu_model),
        ];
        let known = |(label, value): (&str, _)| Some((label.to_owned(), value?));
        let settings = self.invocation.variables.iter();
        let settings =
            settings.map(|(name, value)| format!("{}={} ", name.display(), Word::from(value)));
        Profile {
            command: String::from_iter(settings) + &self.invocation.to_string(),
            facts: facts.into_iter().filter_map(known).collect(),
            cpus,
            costs: costs::measure(cpus),
            ..Profile::default()
        }
    }
}
