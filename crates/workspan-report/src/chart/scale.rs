//! Fitting an axis to its data: the range, the ticks, and where a value falls.

use workspan_model::text;

use super::{Axis, Chart, Dot, Line, Quantity, Spacing, Style};

/// The room left beyond the data, as a share of its range, so that markers clear the frame.
const PADDING: f64 = 0.05;

/// The narrowest ratio that a log axis spans. Any narrower, and noise would look like a trend.
const MIN_LOG_RATIO: f64 = 1.5;

/// An axis with a range.
#[derive(Debug, Clone)]
pub(crate) struct Scale {
    /// The axis's label, with its unit.
    pub label: String,
    quantity: Quantity,
    spacing: Spacing,
    /// From a value to the number that its tick shows.
    to_unit: f64,
    low: f64,
    high: f64,
}

/// A labelled place on an axis.
#[derive(Debug, Clone)]
pub(crate) struct Tick {
    /// From 0 at the axis's low end to 1 at its high end.
    pub position: f64,
    pub label: String,
}

impl Scale {
    /// The scale that just holds `values`.
    pub fn tight(axis: &Axis, values: impl IntoIterator<Item = f64>) -> Self {
        let shown = values
            .into_iter()
            .filter(|&value| can_show(axis.spacing, value));
        let ends = shown.fold(None, |ends, value| {
            let (low, high): (f64, f64) = ends.unwrap_or((value, value));
            Some((low.min(value), high.max(value)))
        });
        let (low, high) = ends.unwrap_or((1.0, 1.0));
        let (low, high) = match axis.spacing {
            Spacing::Linear if low == 0.0 && high == 0.0 => (0.0, 1.0),
            Spacing::Linear => (low.min(0.0), high.max(0.0)),
            Spacing::Log2 | Spacing::Log10 => {
                let widening = (MIN_LOG_RATIO * low / high).sqrt().max(1.0);
                (low / widening, high * widening)
            }
        };
        let (to_unit, unit) = match (axis.quantity, high) {
            (Quantity::Seconds, ..1e-6) => (1e9, " (ns)"),
            (Quantity::Seconds, ..1e-3) => (1e6, " (µs)"),
            (Quantity::Seconds, ..1.0) => (1e3, " (ms)"),
            (Quantity::Seconds, _) => (1.0, " (s)"),
            (Quantity::Percent, _) => (100.0, ""),
            (Quantity::Number | Quantity::Count, _) => (1.0, ""),
        };
        let label = format!("{}{unit}", axis.label);
        Self {
            label,
            quantity: axis.quantity,
            spacing: axis.spacing,
            to_unit,
            low,
            high,
        }
    }

    /// The same with room around the data. A linear axis still ends at zero.
    #[must_use]
    pub fn padded(self) -> Self {
        let (low, high) = if self.spacing == Spacing::Linear {
            let room = (self.high - self.low) * PADDING;
            (
                if self.low < 0.0 { self.low - room } else { 0.0 },
                self.high + room,
            )
        } else {
            let room = (self.high / self.low).powf(PADDING);
            (self.low / room, self.high * room)
        };
        Self { low, high, ..self }
    }

    /// Where `value` falls, from 0 to 1. One outside the range falls at the nearer end.
    pub fn position(&self, value: f64) -> f64 {
        let value = value.max(self.low).min(self.high);
        match self.spacing {
            Spacing::Linear => (value - self.low) / (self.high - self.low),
            _ => (value.ln() - self.low.ln()) / (self.high.ln() - self.low.ln()),
        }
    }

    /// Round values along the axis, at most `most` of them.
    pub fn ticks(&self, most: usize) -> Vec<Tick> {
        let most = most.max(2);
        let (low, high) = (self.low * self.to_unit, self.high * self.to_unit);
        let inside = |value: &f64| (low..=high * (1.0 + 1e-9)).contains(value);
        let whole = self.quantity == Quantity::Count;
        let values = match self.spacing {
            Spacing::Log2 if high / low >= 4.0 => powers(2.0, low, high, most),
            Spacing::Log10 if high / low >= 6.0 => {
                let decades = powers(10.0, low / 10.0, high, usize::MAX).into_iter();
                let steps = decades.flat_map(|decade| [decade, 2.0 * decade, 5.0 * decade]);
                let steps: Vec<f64> = steps.filter(inside).collect();
                if steps.len() <= most {
                    steps
                } else {
                    powers(10.0, low, high, most)
                }
            }
            _ => multiples(low, high, most, if whole { 1.0 } else { 0.0 }),
        };
        let suffix = if self.quantity == Quantity::Percent {
            "%"
        } else {
            ""
        };
        let tick = |value: f64| Tick {
            position: self.position(value / self.to_unit),
            label: tick_label(value) + suffix,
        };
        values
            .into_iter()
            .filter(inside)
            .filter(|value| !whole || value.fract() == 0.0)
            .map(tick)
            .collect()
    }
}

impl Chart {
    /// The horizontal and the vertical scale.
    pub(crate) fn scales(&self) -> (Scale, Scale) {
        let dots = || self.lines.iter().flat_map(|line| self.dots_shown(line));
        let heights = dots().flat_map(|dot| {
            let (low, high) = dot.range.unwrap_or((dot.y, dot.y));
            [dot.y, low, high]
        });
        let x = Scale::tight(&self.x, dots().map(|dot| dot.x));
        let fills_width = self.lines.iter().any(|line| line.style == Style::Steps);
        (
            if fills_width { x } else { x.padded() },
            Scale::tight(&self.y, heights).padded(),
        )
    }

    /// The dots of `line` that these axes can show.
    pub(crate) fn dots_shown<'a>(&'a self, line: &'a Line) -> impl Iterator<Item = &'a Dot> {
        line.dots
            .iter()
            .filter(|dot| can_show(self.x.spacing, dot.x) && can_show(self.y.spacing, dot.y))
    }

    /// The first line of each name.
    pub(crate) fn legend(&self) -> Vec<&Line> {
        let mut names = std::collections::HashSet::new();
        let drawn = self
            .lines
            .iter()
            .filter(|line| self.dots_shown(line).next().is_some());
        drawn
            .filter(|line| !line.name.is_empty() && names.insert(&line.name))
            .collect()
    }
}

fn can_show(spacing: Spacing, value: f64) -> bool {
    // The bounds leave room to pad the range without overflow.
    value.abs() < 1e150 && (spacing == Spacing::Linear || value > 1e-150)
}

/// The powers of `base` in the range, thinned evenly to at most `most`.
fn powers(base: f64, low: f64, high: f64, most: usize) -> Vec<f64> {
    let exponents = (low.log(base) - 1e-9).ceil() as i32..=(high.log(base) + 1e-9).floor() as i32;
    let stride = exponents.clone().count().div_ceil(most).max(1) as i32;
    exponents
        .filter(|exponent| exponent % stride == 0)
        .map(|exponent| base.powi(exponent))
        .collect()
}

/// The multiples in the range of the smallest round step that gives at most `most` of them.
fn multiples(low: f64, high: f64, most: usize, smallest_step: f64) -> Vec<f64> {
    let needed = ((high - low) / most as f64).max(smallest_step);
    let decade = 10.0_f64.powf(needed.log10().floor());
    let round = [1.0, 2.0, 5.0]
        .map(|digit| digit * decade)
        .into_iter()
        .find(|&step| step >= needed);
    let step = round.unwrap_or(10.0 * decade);
    ((low / step).ceil() as i64..=(high / step + 1e-9).floor() as i64)
        .map(|index| index as f64 * step)
        .collect()
}

fn tick_label(value: f64) -> String {
    // Seven digits drop the rounding error of `index × step`, and keep a power of two whole.
    let value: f64 = format!("{value:.6e}").parse().unwrap_or(value);
    let scientific = format!("{value:e}");
    match value.abs() {
        1e7.. if scientific.len() > 6 => format!("{value:.1e}"),
        1e6.. if scientific.len() <= 6 => scientific,
        _ => text::exact(value),
    }
}

#[cfg(test)]
mod tests {
    use workspan_model::WorkerUnit;

    use super::*;

    fn ticks(axis: &Axis, values: [f64; 2], most: usize) -> String {
        let scale = Scale::tight(axis, values).padded();
        let labels: Vec<_> = scale
            .ticks(most)
            .into_iter()
            .map(|tick| tick.label)
            .collect();
        format!("{}: {}", scale.label, labels.join(" "))
    }

    #[test]
    fn worker_ticks_are_whole_doublings() {
        let axis = Axis::workers(WorkerUnit::Threads);
        assert_eq!(ticks(&axis, [1.0, 2.0], 8), "Threads: 1 2");
        assert_eq!(ticks(&axis, [1.0, 16.0], 8), "Threads: 1 2 4 8 16");
        assert_eq!(
            ticks(&axis, [1.0, 4096.0], 8),
            "Threads: 1 4 16 64 256 1,024 4,096"
        );
    }

    #[test]
    fn times_take_the_unit_that_suits_them() {
        assert_eq!(
            ticks(&Axis::time(), [0.02, 0.5], 8),
            "Time (ms): 20 50 100 200 500"
        );
        assert_eq!(
            ticks(&Axis::time(), [1.1, 1.9], 5),
            "Time (s): 1.2 1.4 1.6 1.8"
        );
    }

    #[test]
    fn a_linear_axis_starts_at_zero() {
        assert_eq!(
            ticks(&Axis::efficiency(), [0.9, 1.0], 6),
            "Efficiency: 0% 20% 40% 60% 80% 100%"
        );
    }

    #[test]
    fn values_that_an_axis_cannot_show_leave_it_usable() {
        let scale = Scale::tight(&Axis::time(), [0.0, f64::NAN, f64::INFINITY, -1.0]).padded();
        assert!((scale.position(1.0) - 0.5).abs() < 1e-12);
        assert!(!scale.ticks(5).is_empty());
    }
}
