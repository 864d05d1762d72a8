//! Profiles a command: runs it with and without the probes, and puts the results in one profile.

#![forbid(unsafe_code)]

mod addresses;
pub mod cargo;
mod costs;
mod error;
mod openmp;
mod rayon;
mod run;
mod sources;

use workspan_dag::folded::Profile;
use workspan_launch::{Invocation, Site};
use workspan_model::Workers;
use workspan_model::machine::Machine;
use workspan_trace::process::RECORD_INTO;
use workspan_trace::repeats;

pub use error::Error;
pub use openmp::{Obstacle, OpenMp};
pub use rayon::Rayon;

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
    /// Present for an OpenMP program.
    pub openmp: Option<OpenMp>,
    /// Present for a rayon program.
    pub rayon: Option<Rayon>,
    machine: Machine,
}

impl Plan {
    /// A plan for this machine. Without `workers`, a single round is a single run, and more
    /// rounds are timed on one worker and on all CPUs.
    pub fn new(invocation: Invocation, rounds: u32, workers: Option<Vec<Workers>>) -> Self {
        let machine = Site::local().machine;
        let all_cpus = || Vec::from_iter(Workers::new(machine.capacity() as u32));
        let mut workers = workers
            .or_else(|| (rounds > 1).then(all_cpus))
            .unwrap_or_default();
        // The forecast is scaled to one worker's time, so other counts mean little without it.
        if workers.first().is_some_and(|&fewest| fewest > Workers::ONE) {
            workers.insert(0, Workers::ONE);
        }
        Self {
            invocation,
            rounds: rounds.max(1),
            workers,
            openmp: None,
            rayon: None,
            machine,
        }
    }

    /// The plan for an OpenMP program, if the command is seen or known to start one. It is
    /// recorded on each count of `predict`, or else on the usual ones.
    pub fn with_openmp(mut self, predict: &[Workers], is_known: bool) -> Result<Self, Obstacle> {
        self.openmp = OpenMp::of(&self, predict, is_known)?;
        Ok(self)
    }

    /// The plan for a rayon program, if the command is cargo's and builds one. That is built now.
    /// It is recorded on each count of `predict`, or else on the usual ones.
    pub fn with_rayon(mut self, predict: &[Workers]) -> Result<Self, cargo::Error> {
        if self.openmp.is_none() {
            self.rayon = Rayon::of(&self, predict)?;
        }
        Ok(self)
    }

    /// The worker counts that are recorded, if the program's graph depends on that.
    pub fn threads(&self) -> Option<&[Workers]> {
        let rayon = self.rayon.as_ref().map(|rayon| &rayon.threads[..]);
        rayon.or(self.openmp.as_ref().map(|openmp| &openmp.threads[..]))
    }

    fn recorded_counts(&self, predict: &[Workers]) -> Vec<Workers> {
        let doublings = std::iter::successors(Some(Workers::ONE), |count| Some(count.doubled()));
        let usual = doublings.take_while(|count| count.get() <= USUAL_THREADS);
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
        let graphs = self.threads().map_or(1, <[_]>::len);
        self.rounds as usize * (graphs + self.workers.len())
    }

    /// Makes the runs, recorded and timed in turn so that a drifting machine favours neither.
    ///
    /// After each run, `keep` is given the profile so far, which is whole but noisier.
    pub fn profile(&self, mut keep: impl FnMut(&Profile)) -> Result<Profile, Error> {
        let mut profile = self.blank_profile();
        if let Some(openmp) = &self.openmp {
            return openmp.profile(self, profile, keep);
        }
        if let Some(rayon) = &self.rayon {
            return rayon.profile(self, profile, keep);
        }
        let mut program = std::path::PathBuf::new();
        let mut recording = repeats::repeat(self.rounds, |ceiling| {
            let recorded = run::record(&self.invocation, RECORD_INTO, ceiling)?;
            let mut run = recorded.run;
            program = recorded.program;
            if profile.recordings.is_empty() {
                sources::fill_in(&mut run.recording, &program);
                profile.recordings.push(run.recording.clone());
            }
            keep(&profile);
            for &workers in &self.workers {
                (profile.timings).push(run::time(&self.invocation, workers, Some(&program))?);
                keep(&profile);
            }
            Ok::<_, Error>(run)
        })?;
        sources::fill_in(&mut recording, &program);
        profile.recordings = vec![recording];
        Ok(profile)
    }

    fn blank_profile(&self) -> Profile {
        let machine = self.machine.clone();
        let cpus = (machine.capacity() as u32).max(1);
        let facts = [
            ("Host", Some(machine.host)),
            ("System", Some(machine.os)),
            ("Processor", machine.cpu_model),
        ];
        let known = |(label, value): (&str, _)| Some((label.to_owned(), value?));
        Profile {
            command: self.invocation.to_string(),
            facts: facts.into_iter().filter_map(known).collect(),
            cpus,
            costs: costs::measure(cpus),
            ..Profile::default()
        }
    }
}
