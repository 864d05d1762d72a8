//! The level and the trend of the measured serial fraction, each against its noise.

use crate::analysis::{Curve, Metrics, Setting};
use crate::study::Scaling;
use crate::{Workers, laws};

/// The relative error that is assumed of a speedup whose runs were not repeated.
const UNREPEATED_ERROR: f64 = 0.025;
/// The least that is assumed of any: repeats that agree can still share a bias.
const LEAST_ERROR: f64 = 0.005;

/// The serial fraction that alone would explain the loss at one worker count.
///
/// It counts workers in multiples of the baseline's, so that it needs no fitted time on one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fraction {
    pub workers: Workers,
    pub value: f64,
    /// The reciprocal of its variance.
    weight: f64,
}

/// The fractions past the baseline, without what a control run shows the machine to take.
pub(super) fn fractions(curve: &Curve, setting: Setting<'_>) -> Vec<Fraction> {
    let Some((baseline, _)) = curve.baseline() else {
        return Vec::new();
    };
    let fraction = |workers: Workers, metrics: &Metrics| {
        let growth = workers.as_f64() / baseline.workers.as_f64();
        let of = |speedup: f64| match setting.series.scaling {
            Scaling::Strong => laws::karp_flatt(speedup, growth),
            Scaling::Weak { .. } => Some((growth - speedup) / (growth - 1.0)),
        };
        let speedup = metrics.speedup.value * metrics.machine_allowance();
        let error = metrics
            .speedup
            .standard_error()
            .unwrap_or(UNREPEATED_ERROR)
            .max(LEAST_ERROR);
        let value = of(speedup)?;
        Some(Fraction {
            workers,
            value,
            weight: (of(speedup / (1.0 + error))? - value).powi(-2),
        })
    };
    curve
        .on_full_cores()
        .skip(1)
        .filter_map(|(point, metrics)| fraction(point.workers, metrics))
        .collect()
}

/// A quantity, and how far noise alone could have moved it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Signal {
    pub value: f64,
    pub noise: f64,
}

/// A weighted straight line through the fractions, against the logarithm of the worker count.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trend {
    /// The mean fraction.
    pub level: Signal,
    /// The line's change from the first count to the last.
    pub rise: Signal,
}

impl Trend {
    /// Needs two fractions.
    pub fn of(fractions: &[Fraction]) -> Option<Self> {
        let [first, .., last] = fractions else {
            return None;
        };
        let x = |fraction: &Fraction| fraction.workers.as_f64().log2();
        let sum = |term: &dyn Fn(&Fraction) -> f64| {
            fractions.iter().map(|f| f.weight * term(f)).sum::<f64>()
        };
        let weight = sum(&|_| 1.0);
        let (centre, level) = (sum(&x) / weight, sum(&|f| f.value) / weight);
        let spread = sum(&|f| (x(f) - centre).powi(2));
        let slope = sum(&|f| (x(f) - centre) * f.value) / spread;

        // Scatter about the line shows noise that the repeats did not, and few points show little.
        let spare = (fractions.len() - 2) as f64;
        let scatter =
            sum(&|f| (f.value - level - slope * (x(f) - centre)).powi(2)) / spare.max(1.0);
        let from_repeats = 2.0 + 1.0 / (1.0 + spare);
        let from_scatter = (2.0 + 3.0 / spare.max(1.0)) * scatter.sqrt();
        // Four fractions that all go one way are more a bend in the line than scatter.
        let steady = spare >= 2.0
            && (fractions.is_sorted_by_key(|f| f.value)
                || fractions.is_sorted_by_key(|f| -f.value));
        let most = if steady {
            2.0 * from_repeats
        } else {
            f64::INFINITY
        };
        let deviations = from_scatter.clamp(from_repeats, most);
        let range = x(last) - x(first);
        Some(Self {
            level: Signal {
                value: level,
                noise: deviations / weight.sqrt(),
            },
            rise: Signal {
                value: slope * range,
                noise: deviations * range / spread.sqrt(),
            },
        })
    }
}
