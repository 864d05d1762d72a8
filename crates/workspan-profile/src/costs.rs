//! What the scheduler's operations cost on this machine.

use std::hint::black_box;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use workspan::Pool;
use workspan_dag::folded::Costs;

/// Stands in where there is no second CPU to steal with, or it is too busy to answer.
const USUAL_STEAL: f64 = 2e-6;

/// How long a victim waits for its thief.
const PATIENCE: Duration = Duration::from_micros(500);

/// A thief that takes longer than this many seconds was waiting for a CPU.
const SLOWEST_STEAL: f64 = 20e-6;

/// Takes a few milliseconds.
pub fn measure(cpus: u32) -> Costs {
    const DEPTH: u32 = 10;
    const TASKS: u32 = 1 << DEPTH;
    let per_task = |job: fn()| {
        let start = Instant::now();
        job();
        Some(start.elapsed().as_secs_f64() / f64::from(TASKS))
    };
    let spawns = || workspan::scope(|s| (0..TASKS).for_each(|_| s.spawn(|_| black_box(()))));
    Costs {
        join: typical(1, || per_task(|| joins(DEPTH))).unwrap_or_default(),
        spawn: typical(1, || per_task(spawns)).unwrap_or_default(),
        steal: (cpus > 1)
            .then(|| typical(2, steal))
            .flatten()
            .unwrap_or(USUAL_STEAL),
    }
}

/// The lower quartile of a trial's times, which other programs disturb less than the median.
fn typical(workers: usize, trial: impl Fn() -> Option<f64> + Sync) -> Option<f64> {
    let trials = || Vec::from_iter((0..40).filter_map(|_| trial()));
    let mut times = Pool::new(workers).ok()?.install(trials);
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 4).copied()
}

fn joins(depth: u32) {
    if black_box(depth) > 0 {
        workspan::join(|| joins(depth - 1), || joins(depth - 1));
    }
}

/// The seconds from offering a task until another worker runs it, if one does.
fn steal() -> Option<f64> {
    let (start, stolen) = (Instant::now(), OnceLock::new());
    let victim = || {
        while stolen.get().is_none() && start.elapsed() < PATIENCE {}
        stolen.get().copied().filter(|&time| time < SLOWEST_STEAL)
    };
    workspan::join(victim, || stolen.set(start.elapsed().as_secs_f64())).0
}
