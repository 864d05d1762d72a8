//! The figures of a law's curves.

use workspan_model::WorkerUnit;
use workspan_model::laws::{Curve, Law, Limit, Point};
use workspan_model::text::{factor, percent};

use super::curves::{Family, setting};
use super::{heading, value, workers};
use crate::chart::{Axis, Chart, Dot, Figure, Graphic, Line, Quantity, Spacing, Style};

/// A curve is drawn at least up to this worker count.
const LEAST_EXTENT: f64 = 4.0;
/// And up to this one, where the question sets no end.
const OPEN_EXTENT: f64 = 1024.0;
/// A line is drawn through at most this many worker counts.
const STEPS: u32 = 96;
/// The spectrum labels about this many worker counts on a curve, or half as many on each of several.
const LABELS: usize = 12;

/// The speedup, the efficiency, the time and the spectrum, as far as they are known. The first is
/// the one for a terminal.
pub(super) fn figures(family: &Family<'_>) -> Vec<Figure> {
    let plot = Plot::of(family);
    let Some(first) = plot.curves.first() else {
        return Vec::new();
    };
    let mut speedups = plot.lines(|point| Some((point.workers, point.speedup)));
    speedups.insert(0, plot.ideal(&speedups));
    speedups.extend(plot.upper_bounds());
    let efficiencies = plot.lines(|point| Some((point.workers, point.efficiency)));
    let mut figures = vec![
        against_workers(
            "Speedup",
            "Computed from the law. A marker gives the worker count of an answer or an elbow.",
            Axis::speedup(),
            speedups,
        ),
        against_workers(
            "Efficiency",
            "The speedup for each worker.",
            Axis::efficiency(),
            efficiencies,
        ),
    ];
    if first.at(1.0).is_some_and(|point| point.time.is_some()) {
        let (axis, caption) = match first.law {
            Law::WorkSpan => (
                Axis::new("Time", Quantity::Number, Spacing::Log10),
                "The greedy bound, in the unit of the work.",
            ),
            _ => (Axis::time(), "The time to solution."),
        };
        let times = plot.lines(|point| Some((point.workers, point.time?)));
        // Programs that differ in their work can be compared only by their times.
        let place = if first.law == Law::WorkSpan {
            0
        } else {
            figures.len()
        };
        figures.insert(place, against_workers("Time", caption, axis.clone(), times));
        figures.push(plot.spectrum(axis));
    }
    figures
}

pub(super) fn against_workers(title: &str, caption: &str, y: Axis, lines: Vec<Line>) -> Figure {
    let x = Axis::workers(WorkerUnit::Workers);
    Figure::new(title, title, caption, Graphic::Chart(Chart { x, y, lines }))
}

struct Plot<'a> {
    family: &'a Family<'a>,
    curves: Vec<&'a Curve>,
    /// The largest worker count that is drawn.
    extent: f64,
}

impl<'a> Plot<'a> {
    fn of(family: &'a Family<'a>) -> Self {
        let curves = Vec::from_iter(family.shown().filter(|curve| !curve.is_unsolved()));
        let counts = curves.iter().flat_map(|curve| &curve.points);
        let counts = counts.map(|point| match point.workers {
            f64::INFINITY => OPEN_EXTENT,
            count => count,
        });
        let extent = counts
            .reduce(f64::max)
            .unwrap_or(OPEN_EXTENT)
            .max(LEAST_EXTENT);
        Self {
            family,
            curves,
            extent,
        }
    }

    /// The counts of a smooth line, with those that the curve marks.
    fn counts(&self, curve: &Curve) -> Vec<f64> {
        let steps = (0..=STEPS).map(|step| self.extent.powf(f64::from(step) / f64::from(STEPS)));
        // An overhead starts at the second worker, so nothing lies between 1 and 2.
        let whole = curve.law.overhead().is_some();
        let steps = steps.map(|count| if whole { count.round() } else { count });
        sorted(steps.chain(self.marked(curve)))
    }

    /// The answer, where that is one point, and the elbow.
    fn marked(&self, curve: &Curve) -> impl Iterator<Item = f64> {
        let answer = curve.points.first().filter(|_| curve.points.len() == 1);
        let peak = match curve.limit {
            Limit::Peak(peak) => Some(peak),
            _ => None,
        };
        let counts = answer.copied().into_iter().chain(peak).map(|at| at.workers);
        counts.filter(|&count| count <= self.extent)
    }

    fn name(&self, curve: &Curve) -> String {
        let unknown = curve.solution.map(|solution| solution.unknown);
        let solved = unknown.filter(|unknown| curve.parameters.contains_key(unknown));
        let parts = [self.family.label(curve)].into_iter();
        let parts = parts.chain(solved.map(|unknown| setting(curve, unknown)));
        heading(Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", "))
    }

    fn lines(&self, place: impl Fn(Point) -> Option<(f64, f64)>) -> Vec<Line> {
        let line = |(colour, curve): (usize, &&Curve)| {
            let marked = Vec::from_iter(self.marked(curve));
            let dots = self
                .counts(curve)
                .into_iter()
                .filter_map(|count| dot(curve.at(count)?, marked.contains(&count), &place));
            Line::new(self.name(curve), Style::Computed, colour, dots)
        };
        self.curves.iter().enumerate().map(line).collect()
    }

    /// The diagonal, up to a little above the curves, so that it does not flatten them.
    fn ideal(&self, speedups: &[Line]) -> Line {
        let dots = speedups.iter().flat_map(|line| &line.dots);
        let top = (2.0 * dots.map(|dot| dot.y).fold(1.0, f64::max)).min(self.extent);
        Line::new("Ideal", Style::Ideal, 0, [(1.0, 1.0), (top, top)])
    }

    /// What the work law and the span law allow.
    fn upper_bounds(&self) -> impl Iterator<Item = Line> {
        self.curves
            .iter()
            .enumerate()
            .filter_map(|(colour, curve)| {
                let program = curve.work_span()?;
                let corners = [1.0, program.parallelism().min(self.extent), self.extent];
                let dots = corners.map(|count| (count, program.work / program.lower_bound(count)));
                Some(Line::new("Work and span laws", Style::Bound, colour, dots))
            })
    }

    fn spectrum(&self, time: Axis) -> Figure {
        let doublings = self.extent.log2().floor() as usize;
        let stride = (doublings * self.curves.len().min(2))
            .div_ceil(LABELS)
            .max(1);
        let labelled = (0..=doublings).step_by(stride).map(|i| (i as f64).exp2());
        let line = |(colour, curve): (usize, &&Curve)| {
            let counts = sorted(self.counts(curve).into_iter().chain(labelled.clone()));
            let dots = counts.into_iter().filter_map(|count| {
                let is_labelled = labelled.clone().any(|doubling| doubling == count);
                dot(curve.at(count)?, is_labelled, |at| {
                    Some((at.time?, at.efficiency))
                })
            });
            Line::new(self.name(curve), Style::Computed, colour, dots)
        };
        let chart = Chart {
            x: time,
            y: Axis::efficiency(),
            lines: self.curves.iter().enumerate().map(line).collect(),
        };
        Figure::new(
            "spectrum",
            "Efficiency-time spectrum",
            "What each worker count costs in waiting and in waste. Up and to the left is better.",
            Graphic::Chart(chart),
        )
    }
}

fn sorted(counts: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by(f64::total_cmp);
    counts.dedup();
    counts
}

fn dot(point: Point, marked: bool, place: impl Fn(Point) -> Option<(f64, f64)>) -> Option<Dot> {
    let mut dot = Dot::from(place(point)?);
    if marked {
        dot.label = value(point.workers);
        dot.tooltip = format!(
            "{}\nspeedup {}\nefficiency {}",
            workers(point.workers),
            factor(point.speedup),
            percent(point.efficiency)
        );
    }
    Some(dot)
}
