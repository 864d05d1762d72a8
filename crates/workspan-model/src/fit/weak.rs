//! The law that explains a weak-scaling curve.

use super::least_squares::Margin;
use super::{FitError, Timing, check};
use crate::stats::Estimate;

/// Fits Gustafson's serial fraction `s`, in `ψ = p + (1 − p)·s`, to timings in rising order of
/// workers whose work grows as `p^alpha`.
///
/// The scaled speedup ψ is the gain in work done per second, and `p` counts multiples of the first
/// worker count. For reciprocals of rates or speedups, which are times per unit of work, `alpha` is 0.
pub fn gustafson(timings: &[Timing], alpha: f64) -> Result<Estimate, FitError> {
    check(timings)?;
    let (baseline, later) = (timings[0], &timings[1..]);
    // Divided by p, the law is a line through the origin: lost efficiency = s · (1 − 1/p).
    let rows = later.iter().map(|timing| {
        let p = timing.workers.as_f64() / baseline.workers.as_f64();
        let efficiency = baseline.time.value / timing.time.value * p.powf(alpha - 1.0);
        (1.0 - 1.0 / p, 1.0 - efficiency)
    });
    let sum = |term: &dyn Fn(f64, f64) -> f64| rows.clone().map(|(x, y)| term(x, y)).sum::<f64>();
    let spread = sum(&|x, _| x * x);
    let value = (sum(&|x, lost| x * lost) / spread).clamp(0.0, 1.0);
    let squares = sum(&|x, lost| (lost - value * x).powi(2));
    // The baseline's error is in every row, so it does not average out.
    let sensitivity = spread.sqrt().hypot(sum(&|x, _| x)) / spread;
    let margin = Margin::new(
        squares,
        later.len() - 1,
        timings.iter().map(|timing| timing.time),
    );
    Ok(Estimate {
        value,
        interval: margin.map(|margin| margin.around(value, sensitivity, 1.0)),
    })
}
