//! Profiling a rayon program: one recording for each worker count, as its splitting depends on that.

use workspan_dag::folded::{Recording, Timing};
use workspan_launch::Invocation;
use workspan_model::Workers;
use workspan_rayon::profiling::{DETACHED_TASK_WAITS, FOLLOW_SPAWNS, OWN_POOL_SIZE};
use workspan_rayon::profiling::{PATIENCE, SOURCES};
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
    obeys: bool,
}

impl<'a> Runs<'a> {
    pub fn new(cargo: &'a Swapped, invocation: &Invocation) -> Self {
        let mut invocation = invocation.clone();
        invocation.words = cargo.words();
        (invocation.variables).push((SOURCES.into(), cargo.shadow_root.clone().into()));
        Self {
            cargo,
            invocation,
            real: None,
            spawns_wait: false,
            obeys: true,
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
        ];
        let settings = settings.into_iter().flatten();
        (invocation.variables).extend(settings.map(|(name, value)| (name.into(), value.into())));
        let run = match run::record(&invocation, RECORD_INTO, workers, ceiling.clone()) {
            Err(Error::Refused(reason)) if follows_spawns && reason == DETACHED_TASK_WAITS => {
                self.spawns_wait = true;
                return self.record(workers, ceiling);
            }
            outcome => outcome?.run,
        };
        self.obeys &= (run.recording.caveats.iter()).all(|caveat| caveat.text != OWN_POOL_SIZE);
        Ok(run)
    }

    fn finish(&mut self, mut recording: Recording, workers: Workers) -> Recording {
        recording.workers = Some(workers.get());
        sources::fill_in(&mut recording, &self.cargo.root);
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
