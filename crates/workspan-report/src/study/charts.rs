//! The figures of a study.

use workspan_model::analysis::{Analysis, Metrics, PointAnalysis, Standing};
use workspan_model::stats::Estimate;
use workspan_model::study::Measure;
use workspan_model::text::{self, capitalised, factor, percent};
use workspan_model::{Seconds, WorkerUnit};

use super::{NamedCurve, cost_unit, measured};
use crate::chart::{
    Axis, Bar, Bars, Chart, Dot, Figure, GREY, Graphic, Line, Quantity, Spacing, Style, View,
};
use crate::document::{Block, Medium, Section};

/// As many as the palette keeps apart.
const CURVES_IN_A_CHART: usize = 6;
const MAX_GROUPS: usize = 8;
/// Enough for a formula to look smooth on either kind of axis.
const SMOOTH_STEPS: u32 = 32;

pub(super) fn sections(analysis: &Analysis, curves: &[NamedCurve<'_>]) -> Vec<Section> {
    let timed: Vec<NamedCurve<'_>> = curves
        .iter()
        .filter(|named| named.curve.timed().nth(1).is_some())
        .cloned()
        .collect();
    let belong_together = |a: &NamedCurve<'_>, b: &NamedCurve<'_>| {
        let (a, b) = (a.series, b.series);
        let few = timed.len() <= CURVES_IN_A_CHART || a.curves.len() + b.curves.len() == 2;
        std::ptr::eq(a, b)
            || few && (&a.measure, a.unit, a.scaling) == (&b.measure, b.unit, b.scaling)
    };
    let groups: Vec<Group<'_>> = timed
        .chunk_by(belong_together)
        .flat_map(|alike| alike.chunks(CURVES_IN_A_CHART))
        .map(Group)
        .collect();

    let mut sections = Vec::new();
    if let [only] = &groups[..] {
        sections.push(
            Section::new("")
                .with(only.speedup())
                .only_on(Medium::Terminal),
        );
    }
    for (index, group) in groups.iter().take(MAX_GROUPS).enumerate() {
        let heading = if groups.len() == 1 {
            "Figures".into()
        } else {
            format!("Figures, part {}", index + 1)
        };
        let figures = [
            group.time(),
            Some(group.speedup()),
            Some(group.efficiency(analysis.options.efficiency)),
            group.cost(),
            group.karp_flatt(),
            group.core_time(),
            group.spectrum(),
            group.memory(),
        ];
        sections.push(
            Section::new(heading)
                .with_all(figures.into_iter().flatten())
                .only_on(Medium::Page),
        );
    }
    if groups.len() > MAX_GROUPS {
        let note =
            Block::Note("The remaining curves are not drawn. The tables hold them all.".into());
        sections.push(Section::new("").with(note).only_on(Medium::Page));
    }
    sections
}

/// Curves of one measure, unit and kind of scaling, which share charts.
struct Group<'a>(&'a [NamedCurve<'a>]);

impl Group<'_> {
    fn unit(&self) -> WorkerUnit {
        self.0[0].series.unit
    }

    fn measure(&self) -> &Measure {
        &self.0[0].series.measure
    }

    fn work_exponent(&self) -> f64 {
        self.0[0].series.scaling.work_exponent(self.measure())
    }

    fn time(&self) -> Option<Figure> {
        let (title, axis, shown) = measured_axis(self.measure())?;
        let exponent = self.work_exponent() - 1.0;
        let mut lines =
            self.ideal(|baseline, growth| shown(baseline.time.value * growth.powf(exponent)));
        lines.extend(self.fitted(|_, time| shown(time)));
        lines.extend(self.measured(|_, metrics| Some(metrics.time.map(shown))));
        self.figure(
            title,
            "The median of each count's runs. Bars are its confidence interval.",
            axis,
            lines,
        )
    }

    fn speedup(&self) -> Figure {
        let mut lines = self.ideal(|_, growth| growth);
        lines.extend(self.fitted(|baseline, time| baseline.time.value / time));
        lines.extend(self.measured(|_, metrics| Some(metrics.speedup)));
        let baselines = self.0.iter().filter_map(|named| {
            let (point, metrics) = named.curve.baseline()?;
            let time =
                measured(self.measure(), metrics.time.value).map(|time| format!(" ({time})"));
            Some(self.unit().count(point.workers) + &time.unwrap_or_default())
        });
        let caption = format!("Relative to the same program on {}.", text::list(baselines));
        let title = capitalised(super::speedup_name(self.0[0].series));
        let chart = Chart {
            x: Axis::workers(self.unit()),
            y: Axis {
                label: title.clone(),
                ..Axis::speedup()
            },
            lines,
        };
        Figure::new("speedup", title, caption, Graphic::Chart(chart))
    }

    fn efficiency(&self, threshold: f64) -> Figure {
        let mut lines = self.ideal(|_, _| 1.0);
        let ends = lines
            .iter()
            .flat_map(|line| [line.dots.first(), line.dots.last()])
            .flatten();
        let (low, high) = ends.fold((f64::MAX, 0.0), |(low, high), dot| {
            (dot.x.min(low), dot.x.max(high))
        });
        let name = format!("{} threshold", percent(threshold));
        lines.push(Line::new(
            name,
            Style::Bound,
            GREY,
            [(low, threshold), (high, threshold)],
        ));
        lines.extend(self.measured(|_, metrics| Some(metrics.efficiency)));
        let caption = "The share of the ideal speedup that is reached, from the baseline.";
        let chart = Chart {
            x: Axis::workers(self.unit()),
            y: Axis::efficiency(),
            lines,
        };
        Figure::new("efficiency", "Efficiency", caption, Graphic::Chart(chart))
    }

    fn cost(&self) -> Option<Figure> {
        let exponent = self.work_exponent();
        let mut lines = self.ideal(|baseline, growth| {
            baseline
                .cost
                .map_or(f64::NAN, |cost| cost.value * growth.powf(exponent))
        });
        lines.extend(self.measured(|_, metrics| metrics.cost));
        let axis = Axis::new(
            format!("Cost ({}-seconds)", cost_unit(self.0[0].series)),
            Quantity::Number,
            Spacing::Log10,
        );
        self.figure(
            "Cost",
            "What one run is charged: its time, times all that it occupies.",
            axis,
            lines,
        )
    }

    fn karp_flatt(&self) -> Option<Figure> {
        let caption = "The serial fraction that alone would explain each speedup. Level points at serial code, and rising at overhead.";
        let axis = Axis::new(
            "Measured serial fraction",
            Quantity::Percent,
            Spacing::Linear,
        );
        self.figure(
            "Karp-Flatt",
            caption,
            axis,
            self.measured(|_, metrics| metrics.karp_flatt),
        )
    }

    fn memory(&self) -> Option<Figure> {
        let lines = self.measured(|point, metrics| {
            Some(Estimate::bare(
                metrics.usage?.peak_memory_bytes? as f64 / 1e6 / point.workers.as_f64(),
            ))
        });
        let axis = Axis::new(
            format!("Memory per {} (MB)", self.unit().singular()),
            Quantity::Number,
            Spacing::Log10,
        );
        self.figure(
            "Memory",
            "The peak of the largest process, divided by the worker count.",
            axis,
            lines,
        )
        .filter(|_| !matches!(self.unit(), WorkerUnit::Ranks | WorkerUnit::Nodes))
    }

    fn spectrum(&self) -> Option<Figure> {
        let (_, x, shown) = measured_axis(self.measure())?;
        let lines = self.lines(|point, metrics| {
            Some(Dot {
                x: shown(metrics.time.value),
                label: point.workers.to_string(),
                ..dot(metrics.efficiency)
            })
        });
        let caption = format!(
            "The two things that are paid for: the wait, and the share of the cores put to use. Labels count {}.",
            self.unit().plural()
        );
        let chart = Chart {
            x,
            y: Axis::efficiency(),
            lines,
        };
        Some(Figure::new(
            "spectrum",
            "Efficiency-time spectrum",
            caption,
            Graphic::Chart(chart),
        ))
    }

    fn core_time(&self) -> Option<Figure> {
        const PARTS: [(&str, usize); 3] = [
            ("Baseline's work", 0),
            ("Extra CPU time", 1),
            ("Idle", GREY),
        ];
        let view = |named: &NamedCurve<'_>| {
            let bar = |(point, metrics): (&PointAnalysis, &Metrics)| {
                let time = metrics.core_time?;
                let heights = [time.work, time.extra, time.idle];
                let shares = PARTS.iter().zip(heights).map(|((part, _), height)| {
                    format!("\n{part}: {height} ({})", percent(height / time.total()))
                });
                let tooltip = self.unit().count(point.workers) + &String::from_iter(shares);
                Some(Bar {
                    label: point.workers.to_string(),
                    heights: heights.map(|Seconds(height)| height).into(),
                    tooltip,
                })
            };
            let bars: Vec<Bar> = named.curve.usable().filter_map(bar).collect();
            let y = Axis::new("Cores × wall time", Quantity::Seconds, Spacing::Linear);
            let bars = Bars {
                x_label: capitalised(self.unit().plural()),
                y,
                parts: PARTS.map(|(name, colour)| (name.into(), colour)).into(),
                bars,
            };
            (!bars.bars.is_empty()).then(|| View {
                label: named.name.clone(),
                graphic: Graphic::Bars(bars),
            })
        };
        let views: Vec<View> = self.0.iter().filter_map(view).collect();
        (!views.is_empty()).then(|| Figure {
            name: "cores".into(),
            title: "Where the cores went".into(),
            caption: "From the CPU times of whole runs, start-up included. Extra CPU time is contention or spin-waiting. Idle time is serial code, imbalance or I/O.".into(),
            views,
        })
    }

    /// A chart over the worker counts, unless nothing was measured for it.
    fn figure(&self, title: &str, caption: &str, y: Axis, lines: Vec<Line>) -> Option<Figure> {
        let has_data = lines
            .iter()
            .any(|line| matches!(line.style, Style::Measured | Style::SetAside));
        let chart = Chart {
            x: Axis::workers(self.unit()),
            y,
            lines,
        };
        has_data.then(|| Figure::new(title, title, caption, Graphic::Chart(chart)))
    }

    /// A figure of each point, over the worker counts.
    fn measured(&self, y: impl Fn(&PointAnalysis, &Metrics) -> Option<Estimate>) -> Vec<Line> {
        self.lines(|point, metrics| {
            Some(Dot {
                x: point.workers.as_f64(),
                ..dot(y(point, metrics)?)
            })
        })
    }

    /// Each curve's points with their tooltips, and the oversubscribed ones set aside.
    fn lines(&self, place: impl Fn(&PointAnalysis, &Metrics) -> Option<Dot>) -> Vec<Line> {
        let mut lines = Vec::new();
        for (style, oversubscribed) in [(Style::Measured, false), (Style::SetAside, true)] {
            for (colour, named) in self.0.iter().enumerate() {
                let points = named.curve.timed().filter(|(point, _)| {
                    (point.standing == Standing::Oversubscribed) == oversubscribed
                });
                let dots = points.filter_map(|(point, metrics)| {
                    Some(Dot {
                        tooltip: tooltip(named, point, metrics),
                        ..place(point, metrics)?
                    })
                });
                let name = match named.name.as_str() {
                    _ if oversubscribed => "Oversubscribed",
                    "" => "Measured",
                    name => name,
                };
                lines.push(Line::new(name, style, colour, dots));
            }
        }
        lines.retain(|line| !line.dots.is_empty());
        lines
    }

    /// Perfect scaling from each curve's baseline, as a function of the growth in workers.
    fn ideal(&self, y: impl Fn(&Metrics, f64) -> f64) -> Vec<Line> {
        let line = |named: &NamedCurve<'_>| {
            let ((first, baseline), (last, _)) =
                (named.curve.baseline()?, named.curve.timed().next_back()?);
            let dots = between(first, last).map(|p| (p, y(baseline, p / first.workers.as_f64())));
            Some(Line::new("Ideal", Style::Ideal, 0, dots))
        };
        self.0.iter().filter_map(line).collect()
    }

    /// Each curve's law over the counts that it was fitted to. Through two points it says nothing.
    fn fitted(&self, y: impl Fn(&Metrics, f64) -> f64) -> Vec<Line> {
        let line = |(colour, named): (usize, &NamedCurve<'_>)| {
            let (fit, (first, baseline)) = (named.curve.fit?, named.curve.baseline()?);
            let (last, _) = named.curve.on_full_cores().skip(2).last()?;
            let colour = if self.0.len() == 1 { 1 } else { colour };
            Some(Line::new(
                "Fitted law",
                Style::Fitted,
                colour,
                between(first, last).map(|p| (p, y(baseline, fit.time(p)))),
            ))
        };
        self.0.iter().enumerate().filter_map(line).collect()
    }
}

type Conversion = fn(f64) -> f64;

/// The title and axis of what was measured, and how to get that from a time.
pub(crate) fn measured_axis(measure: &Measure) -> Option<(&'static str, Axis, Conversion)> {
    match measure {
        Measure::Time => Some(("Time", Axis::time(), |time| time)),
        Measure::Rate { unit } => Some((
            "Rate",
            Axis::new(unit, Quantity::Number, Spacing::Log10),
            f64::recip,
        )),
        Measure::Speedup => None,
    }
}

fn between(first: &PointAnalysis, last: &PointAnalysis) -> impl Iterator<Item = f64> + use<> {
    let (low, high) = (first.workers.as_f64(), last.workers.as_f64());
    (0..=SMOOTH_STEPS)
        .map(move |step| low * (high / low).powf(f64::from(step) / f64::from(SMOOTH_STEPS)))
}

pub(crate) fn dot(y: Estimate) -> Dot {
    Dot {
        y: y.value,
        range: y.interval.map(|interval| (interval.low, interval.high)),
        ..Dot::default()
    }
}

fn tooltip(named: &NamedCurve<'_>, point: &PointAnalysis, metrics: &Metrics) -> String {
    let series = named.series;
    let runs = point
        .runs
        .map(|runs| format!(", {}", text::count(runs, "run")))
        .unwrap_or_default();
    let lines = [
        (!named.name.is_empty()).then(|| named.name.clone()),
        Some(series.unit.count(point.workers) + &runs),
        measured(&series.measure, metrics.time.value),
        Some(format!("Speedup {}", metrics.speedup.describe(factor))),
        Some(format!(
            "Efficiency {}",
            metrics.efficiency.describe(percent)
        )),
        metrics
            .karp_flatt
            .map(|fraction| format!("Karp-Flatt {}", fraction.describe(percent))),
        metrics
            .cost
            .map(|cost| format!("Cost {} {}-s", text::number(cost.value), cost_unit(series))),
    ];
    Vec::from_iter(lines.into_iter().flatten()).join("\n")
}
