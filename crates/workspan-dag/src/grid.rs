//! The step that all of a graph's costs are multiples of.
//!
//! Every sum of costs is such a multiple too. That takes the floating-point dust off results
//! (0.1 + 0.2 is 0.3), and lets a lower bound be rounded up, which is how most optima are proved.

use crate::TaskGraph;

/// Two sums of the same inexact costs differ by less than this share of their size.
const DUST: f64 = 1e-12;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Grid {
    /// Each cost is a multiple of `step / scale`, where `scale` is a power of ten.
    Decimal { scale: f64, step: f64 },
    /// The costs have too many digits.
    Inexact,
}

impl Grid {
    pub(crate) fn of(graph: &TaskGraph) -> Self {
        let work = graph.work();
        // Whole numbers add exactly up to 2⁵³; fractions need spare digits for their errors.
        let fits = |scale: &f64| work * scale < if *scale == 1.0 { 9e15 } else { 1e13 };
        let scales = (0..=9).map(|decimals| 10f64.powi(decimals));
        (scales.take_while(fits))
            .find_map(|scale| Self::decimal(graph, scale))
            .unwrap_or(Self::Inexact)
    }

    fn decimal(graph: &TaskGraph, scale: f64) -> Option<Self> {
        let mut step = 0;
        let mut last = 0.0;
        for scaled in graph.tasks().map(|task| graph.cost(task) * scale) {
            if std::mem::replace(&mut last, scaled) == scaled {
                continue;
            }
            let mut whole = scaled.round() as u64;
            if (scaled - whole as f64).abs() > scaled * 2.0 * f64::EPSILON {
                return None;
            }
            while whole != 0 && step != 1 {
                (step, whole) = (whole, step % whole);
            }
        }
        let step = step.max(1) as f64;
        Some(Self::Decimal { scale, step })
    }

    /// A sum or difference of costs, as exact arithmetic would give it.
    pub(crate) fn clean(self, time: f64) -> f64 {
        match self {
            _ if time <= 0.0 => 0.0,
            Self::Decimal { scale: 1.0, .. } | Self::Inexact => time,
            Self::Decimal { scale, .. } => (time * scale).round() / scale,
        }
    }

    /// By how much one sum of costs exceeds another, if it does.
    pub(crate) fn excess(self, time: f64, other: f64) -> f64 {
        if self.shorter(other, time) {
            self.clean(time - other)
        } else {
            0.0
        }
    }

    /// The least makespan that is not below `bound`.
    pub(crate) fn round_up(self, bound: f64) -> f64 {
        match self {
            Self::Decimal { scale, step } => {
                let steps = bound * scale / step;
                (steps * (1.0 - DUST)).ceil().max(steps.floor()) * step / scale
            }
            Self::Inexact => bound,
        }
    }

    /// Whether one sum of costs is really less than another.
    pub(crate) fn shorter(self, time: f64, other: f64) -> bool {
        match self {
            Self::Decimal { scale, step } => (other - time) * scale > step / 2.0,
            Self::Inexact => time < other * (1.0 - DUST),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(costs: &[f64]) -> Grid {
        Grid::of(&TaskGraph::new(costs.to_vec(), vec![]).unwrap())
    }

    #[test]
    fn decimal_costs_add_as_decimals() {
        assert_eq!(grid(&[0.1, 0.2]).clean(0.1 + 0.2), 0.3);
        assert!(!grid(&[0.1, 0.2]).shorter(0.3, 0.1 + 0.2));
    }

    #[test]
    fn a_bound_rises_to_a_multiple_of_the_common_step() {
        assert_eq!(grid(&[0.0, 10.0, 15.0]).round_up(12.5), 15.0);
        assert_eq!(grid(&[0.7, 1.4]).round_up(2.1 / 3.0), 0.7);
        assert_eq!(grid(&[1.0 / 3.0, 1.0]).round_up(0.9), 0.9);
    }
}
