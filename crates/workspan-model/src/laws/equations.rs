//! Each law as a plain function, which trusts its arguments. Worker counts are real numbers,
//! because peaks and crossings fall between the whole ones.

use workspan_dag::WorkSpan;

/// Amdahl's law: the speedup at a fixed size, where `serial` is the fraction of the one-worker
/// time that cannot be shared. Infinitely many workers give the limit, `1 / serial`.
///
/// ```
/// assert_eq!(workspan_model::laws::amdahl(0.2, f64::INFINITY), 5.0);
/// ```
pub fn amdahl(serial: f64, workers: f64) -> f64 {
    1.0 / (serial + (1.0 - serial) / workers)
}

/// The law of Gustafson and Barsis: the scaled speedup at a fixed time, where `serial` is the
/// fraction of the *parallel* run that is serial.
pub fn gustafson(serial: f64, workers: f64) -> f64 {
    serial + (1.0 - serial) * workers
}

/// The scaled speedup when the parallel work grows as `workers` to the power `alpha`, and `serial`
/// is the serial fraction on one worker. An `alpha` of 0 is [`amdahl`], and 1 is [`gustafson`].
pub fn weak_scaling(serial: f64, alpha: f64, workers: f64) -> f64 {
    if serial == 0.0 {
        return workers;
    }
    // Amdahl's law at the grown size, which stays finite where the power overflows.
    let parallel = (1.0 - serial) * workers.powf(alpha).min(f64::MAX);
    amdahl(serial / (serial + parallel), workers)
}

/// The Karp-Flatt metric: the serial fraction with which [`amdahl`] gives this `speedup`. It is
/// negative for a superlinear speedup, above 1 for a slowdown, and undefined for one worker.
pub fn karp_flatt(speedup: f64, workers: f64) -> Option<f64> {
    (workers > 1.0).then(|| (1.0 / speedup - 1.0 / workers) / (1.0 - 1.0 / workers))
}

/// The Universal Scalability Law: the speedup when workers queue for something (`contention`)
/// and every pair of them must agree (`coherency`).
pub fn usl(contention: f64, coherency: f64, workers: f64) -> f64 {
    1.0 / (1.0 / amdahl(contention, workers) + coherency * (workers - 1.0))
}

/// The worker count at which [`usl`] peaks, which is at least 1. Without `coherency` it never does.
pub fn usl_peak(contention: f64, coherency: f64) -> Option<f64> {
    (coherency > 0.0).then(|| ((1.0 - contention) / coherency).sqrt().max(1.0))
}

/// The worker count at which two programs have the same greedy bound. Beyond it, the one with the
/// shorter span wins. There is none if one of them is never behind.
pub fn crossing(a: WorkSpan, b: WorkSpan) -> Option<f64> {
    let workers = (a.work - b.work) / (b.span - a.span);
    (workers > 1.0 && workers.is_finite()).then_some(workers)
}
