//! Profiling one call from inside the program, as a test does.

use std::convert::Infallible;
use std::time::Duration;

use workspan_dag::folded::Recording;

use crate::probe;
use crate::recorder::{CALIBRATION, Recorder};
use crate::repeats::{LongStrands, Run, repeat};

/// The work and the span of a call.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measurement {
    work: Duration,
    span: Duration,
    noise_floor: Duration,
}

impl Measurement {
    fn of(recording: &Recording) -> Self {
        let total = recording.graph.total().cost();
        let duration = |seconds: f64| Duration::from_secs_f64(seconds.max(1e-9));
        Self {
            work: duration(total.work.max(total.span)),
            span: duration(total.span),
            noise_floor: duration(recording.noise + total.steps * recording.probe),
        }
    }

    /// Its time on one worker.
    pub fn work(&self) -> Duration {
        self.work
    }

    /// Its time on unlimited workers.
    pub fn span(&self) -> Duration {
        self.span
    }

    /// Work over span: the most speedup that it can have.
    pub fn parallelism(&self) -> f64 {
        self.work.div_duration_f64(self.span)
    }

    /// How much of the span may be timing noise. Near it, the parallelism is only a lower bound.
    pub fn noise_floor(&self) -> Duration {
        self.noise_floor
    }
}

/// Records `job` three times on this thread, and gives each strand its least time.
pub fn measure(mut job: impl FnMut()) -> Measurement {
    let Ok(recording) = repeat(3, |ceiling| {
        Ok::<_, Infallible>(record(ceiling, &mut job).1)
    });
    Measurement::of(&recording)
}

/// Records `job` once on this thread.
pub fn measure_once<R>(job: impl FnOnce() -> R) -> (R, Measurement) {
    let (result, run) = record(None, job);
    (result, Measurement::of(&run.recording))
}

fn record<R>(ceiling: Option<LongStrands>, job: impl FnOnce() -> R) -> (R, Run) {
    crate::process::note_inner_profile();
    let mut recorder = Recorder::start(*CALIBRATION, ceiling);
    let result = probe::with_recorder(&mut recorder, job);
    (result, recorder.finish())
}
