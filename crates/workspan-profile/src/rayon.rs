//! Profiling a rayon program: one recording for each worker count, as its splitting depends on that.

use std::path::PathBuf;

use workspan_dag::folded::{Caveat, Recording, Timing};
use workspan_launch::Invocation;
use workspan_model::Workers;
use workspan_rayon::profiling::{DETACHED_TASK_WAITS, FOLLOW_SPAWNS, PATIENCE, SOURCES};
use workspan_rayon::profiling::{TIME_STEALS, fact};
use workspan_trace::process::RECORD_INTO;
use workspan_trace::repeats::{LongStrands, Run};

use crate::cargo::{self, Arguments, Swapped};
use crate::{Error, rounds, run, sources};

/// No strand outlasts the CPU time of a real run. This many times that, and these seconds more,
/// allow for a busy machine.
const SLACK: (f64, f64) = (4.0, 5.0);

/// Builds the program on the stand-in. `None` unless the command is cargo's and links rayon.
pub fn build(invocation: &Invocation) -> Result<Option<Swapped>, cargo::Error> {
    let Some(arguments) = Arguments::parse(&invocation.words) else {
        return Ok(None);
    };
    let cargo = match Swapped::new(arguments) {
        Err(cargo::Error::NoRayon(_)) => return Ok(None),
        other => other?.with_lines(),
    };
    Ok(cargo.build()?.then_some(cargo))
}

/// The runs of one profile.
pub struct Runs<'a> {
    cargo: &'a Swapped,
    invocation: Invocation,
    /// The first real run. It tells a recording that hangs from one that is slow.
    real: Option<Timing>,
    /// Whether a detached task waited for its spawner, and so cannot be run inside its `spawn`.
    spawns_wait: bool,
    /// Whether the clock decides what is stolen. That is truer, but no two runs are then alike.
    times_steals: bool,
    /// The size of the largest pool in the last run, if the program chose that of any.
    own_pool: Option<u32>,
    obeys: bool,
    program: PathBuf,
}

impl<'a> Runs<'a> {
    pub fn new(cargo: &'a Swapped, invocation: &Invocation, rounds: u32) -> Self {
        let mut invocation = invocation.clone();
        invocation.words = cargo.words();
        (invocation.variables).push((SOURCES.into(), cargo.root.clone().into()));
        Self {
            cargo,
            invocation,
            real: None,
            spawns_wait: false,
            times_steals: rounds == 1,
            own_pool: None,
            obeys: true,
            program: PathBuf::new(),
        }
    }

    fn on(&self, workers: Workers) -> Invocation {
        let mut invocation = self.invocation.clone();
        (invocation.variables).push(("RAYON_NUM_THREADS".into(), workers.to_string().into()));
        invocation
    }
}

impl rounds::Runs for Runs<'_> {
    const TIMES_FIRST: bool = true;

    fn time(&mut self, workers: Workers) -> Result<Timing, Error> {
        let timing = run::time(&self.on(workers), workers, None)?;
        self.real.get_or_insert(timing);
        Ok(timing)
    }

    fn record(&mut self, workers: Workers, ceiling: Option<LongStrands>) -> Result<Run, Error> {
        let mut invocation = self.on(workers);
        let follows_spawns = self.real.is_some() && !self.spawns_wait;
        let settings = [
            self.real.map(|real| (PATIENCE, patience(real))),
            follows_spawns.then(|| (FOLLOW_SPAWNS, "1".into())),
            self.times_steals.then(|| (TIME_STEALS, "1".into())),
        ];
        let settings = settings.into_iter().flatten();
        (invocation.variables).extend(settings.map(|(name, value)| (name.into(), value.into())));
        let recorded = match run::record(&invocation, RECORD_INTO, workers, ceiling.clone()) {
            Err(Error::Refused(reason)) if follows_spawns && reason == DETACHED_TASK_WAITS => {
                self.spawns_wait = true;
                return self.record(workers, ceiling);
            }
            Ok(recorded) if recorded.has(fact::FALSE_STEALS) && !self.times_steals => {
                self.times_steals = true;
                return self.record(workers, ceiling);
            }
            outcome => outcome?,
        };
        self.own_pool = (recorded.fact(fact::POOL_SIZE)).filter(|_| recorded.has(fact::OWN_POOL));
        self.obeys &= self.own_pool.is_none();
        self.program = recorded.program;
        Ok(recorded.run)
    }

    fn finish(&mut self, mut recording: Recording, workers: Workers) -> Recording {
        recording.workers = Some(workers.get().min(self.own_pool.unwrap_or(u32::MAX)));
        (recording.caveats).extend((!self.obeys).then(|| {
            Caveat {
                site: None,
                text:
                    "The program sets the size of a pool itself, and its loops were split for that \
                   size. No more workers are forecast than its largest pool has."
                        .into(),
                next_step: "Leave out `num_threads`, or the option that sets it.".into(),
            }
        }));
        sources::fill_in(&mut recording, &self.program, &self.cargo.root);
        recording
    }

    fn obeys(&self) -> bool {
        self.obeys
    }
}

/// The whole seconds after which a recording that makes no progress is given up.
fn patience(real: Timing) -> String {
    let (factor, extra) = SLACK;
    format!(
        "{:.0}",
        extra + factor * real.wall * f64::from(real.workers)
    )
}
