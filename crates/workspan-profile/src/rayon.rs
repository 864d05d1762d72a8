//! Profiling a rayon program: one recording for each worker count, as its splitting depends on that.

use workspan_dag::folded::{Caveat, Profile, Recording, Timing};
use workspan_launch::Invocation;
use workspan_model::Workers;
use workspan_rayon::profiling::{OWN_POOL_SIZE, PATIENCE, SOURCES};
use workspan_trace::process::RECORD_INTO;
use workspan_trace::repeats;

use crate::cargo::{self, Arguments, Swapped};
use crate::{Error, Plan, run, sources};

/// No strand outlasts the CPU time of a real run. This many times that, and these seconds more,
/// allow for a busy machine.
const SLACK: (f64, f64) = (4.0, 5.0);

/// What profiling a rayon program adds to a plan.
#[derive(Debug, Clone)]
pub struct Rayon {
    /// The worker counts that are recorded, ascending. Only they can be forecast.
    pub threads: Vec<Workers>,
    cargo: Swapped,
}

impl Rayon {
    /// Builds the program on the stand-in. `None` unless the command is cargo's and links rayon.
    pub(crate) fn of(plan: &Plan, predict: &[Workers]) -> Result<Option<Self>, cargo::Error> {
        let Some(arguments) = Arguments::parse(&plan.invocation.words) else {
            return Ok(None);
        };
        let cargo = match Swapped::new(arguments) {
            Err(cargo::Error::NoRayon(_)) => return Ok(None),
            other => other?.with_lines(),
        };
        let threads = plan.recorded_counts(predict);
        Ok(cargo.build()?.then_some(Self { threads, cargo }))
    }

    /// Makes the runs of `plan`, and adds them to `profile`.
    pub(crate) fn profile(
        &self,
        plan: &Plan,
        mut profile: Profile,
        mut keep: impl FnMut(&Profile),
    ) -> Result<Profile, Error> {
        let time = |workers| run::time(&self.invocation(plan, workers), workers, None);
        // The widest real run comes first. It tells a recording that hangs from one that is slow.
        let mut timed = (0..plan.rounds).flat_map(|_| plan.workers.iter().rev().copied());
        let first = timed.next().map(time).transpose()?;
        let mut timings = Vec::from_iter(first);
        for (index, &threads) in self.threads.iter().enumerate() {
            let mut invocation = self.invocation(plan, threads);
            (invocation.variables).extend(first.map(|it| (PATIENCE.into(), patience(it).into())));
            let recording = repeats::repeat(plan.rounds, |ceiling| {
                let run = run::record(&invocation, RECORD_INTO, ceiling)?.run;
                if profile.recordings.len() == index {
                    (profile.recordings).push(self.finish(run.recording.clone(), threads));
                }
                for workers in timed.by_ref().take(plan.workers.len()) {
                    timings.push(time(workers)?);
                }
                // A run that chose its own pool is not a run on the count that it was given.
                let mut caveats = profile.recordings.iter().flat_map(|it| &it.caveats);
                let obeys = caveats.all(|caveat| caveat.text != OWN_POOL_SIZE);
                profile.timings = if obeys { timings.clone() } else { Vec::new() };
                keep(&profile);
                Ok::<_, Error>(run)
            })?;
            profile.recordings[index] = self.finish(recording, threads);
        }
        Ok(profile)
    }

    fn invocation(&self, plan: &Plan, threads: Workers) -> Invocation {
        let mut invocation = plan.invocation.clone();
        invocation.words = self.cargo.words();
        invocation.variables.extend([
            ("RAYON_NUM_THREADS".into(), threads.to_string().into()),
            (SOURCES.into(), self.cargo.shadow_root.clone().into()),
        ]);
        invocation
    }

    fn finish(&self, mut recording: Recording, threads: Workers) -> Recording {
        recording.workers = Some(threads.get());
        if self.threads[0] > Workers::ONE {
            recording.caveats.push(Caveat {
                site: None,
                text: format!(
                    "The only run was split for {threads} workers. Its work may be more than one \
                     worker's, which overstates the speedup."
                ),
                next_step: format!("Add `--predict {threads}`, for one more run on one worker."),
            });
        }
        sources::fill_in(&mut recording, &self.cargo.root);
        recording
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
