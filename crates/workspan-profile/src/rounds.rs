//! The order of a profile's runs, which is the same for every kind of program.

use workspan_dag::folded::{Caveat, Profile, Recording, Timing};
use workspan_model::{Workers, text};
use workspan_trace::repeats::{self, LongStrands, Run};

use crate::{Error, Plan, run};

/// How one kind of program is run.
pub trait Runs {
    /// Whether a real run must come before the first recorded one.
    const TIMES_FIRST: bool = false;

    /// A real run.
    fn time(&mut self, workers: Workers) -> Result<Timing, Error>;

    /// A recorded run, with the work divided for `workers`.
    fn record(&mut self, workers: Workers, ceiling: Option<LongStrands>) -> Result<Run, Error>;

    /// Gives a recording its source lines, its worker count and its caveats.
    fn finish(&mut self, recording: Recording, workers: Workers) -> Recording;

    /// Whether the program has so far used the worker counts that it was given.
    fn obeys(&self) -> bool {
        true
    }
}

/// Adds the runs of `plan` to `profile`, recorded and timed in turn so that a drifting machine
/// favours neither. The timed runs go beside the first graph's, whose work they will scale.
pub fn make<R: Runs>(
    plan: &Plan,
    mut runs: R,
    mut profile: Profile,
    mut keep: impl FnMut(&Profile),
) -> Result<Profile, Error> {
    let mut keep = |so_far: &Profile| keep(&cut_short(plan, so_far.clone()));
    let prepare = || plan.prepare.as_ref().map_or(Ok(()), run::prepare);
    let time = |runs: &mut R, workers| prepare().and_then(|()| runs.time(workers));
    let finish = |runs: &mut R, recording, workers| {
        let mut recording = runs.finish(recording, workers);
        recording.caveats.extend(lacks_one_worker(plan));
        recording
    };
    let mut timed = (0..plan.rounds).flat_map(|_| plan.workers.iter().rev().copied());
    for workers in timed.by_ref().take(R::TIMES_FIRST.into()) {
        profile.timings.push(time(&mut runs, workers)?);
    }
    for (index, &split) in plan.splits().unwrap_or(&[Workers::ONE]).iter().enumerate() {
        let recording = repeats::repeat(plan.rounds, |ceiling| {
            prepare()?;
            let run = runs.record(split, ceiling)?;
            if profile.recordings.len() == index {
                (profile.recordings).push(finish(&mut runs, run.recording.clone(), split));
            }
            // A run that chose its own worker count is not a run on the count that it was given.
            let obeys = runs.obeys();
            profile.timings.retain(|_| obeys);
            keep(&profile);
            for workers in timed.by_ref().take(plan.workers.len()).filter(|_| obeys) {
                profile.timings.push(time(&mut runs, workers)?);
                keep(&profile);
            }
            Ok::<_, Error>(run)
        })?;
        profile.recordings[index] = finish(&mut runs, recording, split);
        keep(&profile);
    }
    Ok(profile)
}

/// What a profile must say if no more runs follow.
fn cut_short(plan: &Plan, mut profile: Profile) -> Profile {
    let missing = plan.splits().map(|all| &all[profile.recordings.len()..]);
    let text = match missing.unwrap_or_default() {
        [] => "The profile was cut short, and has fewer runs than were planned.".into(),
        counts => format!(
            "The profile was cut short before it recorded {} workers.",
            text::list(counts)
        ),
    };
    if let Some(widest) = profile.recordings.last_mut() {
        widest.caveats.push(Caveat {
            site: None,
            text,
            next_step: "Profile the program again.".into(),
        });
    }
    profile
}

fn lacks_one_worker(plan: &Plan) -> Option<Caveat> {
    let only = plan.splits()?.first().filter(|&&it| it > Workers::ONE)?;
    Some(Caveat {
        site: None,
        text: format!(
            "The only run divided its work for {only} workers. That work may be more than one \
             worker's, which overstates the speedup."
        ),
        next_step: format!("Add `--predict {only}`, for one more run on one worker."),
    })
}
