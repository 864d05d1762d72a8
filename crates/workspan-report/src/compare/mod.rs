//! A comparison of two studies as a document and as JSON.

mod json;
mod sentences;

pub use json::json;

use workspan_model::Workers;
use workspan_model::analysis::{Curve, SeriesAnalysis};
use workspan_model::compare::{Comparison, Contest, Pair, Side};
use workspan_model::forecast::Basis;
use workspan_model::stats::Estimate;
use workspan_model::text::capitalised;

use crate::chart::{Axis, Chart, Dot, Figure, Graphic, Line, Quantity, Spacing, Style};
use crate::document::{Block, Document, Medium, Section};
use crate::forecast::charts::{Height, forecast_line, measured_line};
use crate::forecast::{
    basis_word, in_terminal_if, measured_cell, measured_heading, range_cell, titled,
};
use crate::study::{MAX_CURVES_IN_TERMINAL, MAX_CURVES_ON_PAGE, dot, measured_axis};
use crate::table::{Cell, Table};

const LABELS: [&str; 2] = ["A", "B"];

/// Who wins where, the result of the check, and the evidence. `names` say what A and B are.
pub fn document(comparison: &Comparison, names: &[String; 2]) -> Document {
    let mut document = Document::new("Comparison", format!("A = {}, B = {}", names[0], names[1]));
    let readings = comparison
        .sides
        .iter()
        .flat_map(|side| &side.method.readings);
    document
        .sections
        .push(Section::new("").with_all(readings.cloned().map(Block::Note)));
    let few = comparison.pairs.len() <= MAX_CURVES_IN_TERMINAL;
    for (index, pair) in comparison.pairs.iter().enumerate() {
        let matched = Matched::new(comparison, pair);
        let counts = Section::new(titled("By worker count", &pair.name)).with(matched.table());
        document.sections.push(in_terminal_if(few, counts));
        if index < MAX_CURVES_ON_PAGE {
            document.sections.push(
                Section::new("")
                    .with_all(matched.figures())
                    .only_on(Medium::Page),
            );
        }
        let heading = if pair.name.is_empty() {
            "Verdict"
        } else {
            &pair.name
        };
        document
            .verdicts
            .push(Section::new(heading).with_all(sentences::verdict(&matched)));
    }
    document
        .verdicts
        .push(Section::new("").with_all(sentences::notes(comparison)));
    document
        .verdicts
        .push(Section::new("Check").with_all(sentences::check(comparison)));
    document
}

/// A pair with the curves that it was made from.
struct Matched<'a> {
    pair: &'a Pair,
    series: [&'a SeriesAnalysis; 2],
    curves: [&'a Curve; 2],
}

impl<'a> Matched<'a> {
    fn new(comparison: &'a Comparison, pair: &'a Pair) -> Self {
        let series = [0, 1].map(|side| &comparison.sides[side].series[pair.places[side].0]);
        let curves = [0, 1].map(|side| &series[side].curves[pair.places[side].1]);
        Self {
            pair,
            series,
            curves,
        }
    }

    fn table(&self) -> Table {
        let each = |cell: &dyn Fn(&Contest) -> Option<Cell>| {
            Vec::from_iter(self.pair.contests.iter().map(cell))
        };
        let counts = each(&|contest| Some(contest.workers.into()));
        let mut table = Table::new(format!("comparison {}", self.pair.name))
            .column(capitalised(self.series[0].unit.plural()), counts);
        for (side, label) in LABELS.iter().enumerate() {
            let measure = &self.series[side].measure;
            let cells =
                each(&|contest| Some(measured_cell(measure, contest.sides[side]?.time.value)));
            table = table.column(format!("{} {label}", measured_heading(measure)), cells);
        }
        table
            .column(
                "Time B/A",
                each(&|contest| Some(Cell::Factor(contest.ratio?.value))),
            )
            .column(
                "Interval",
                each(&|contest| range_cell(contest.ratio?, Cell::Factor)),
            )
            .column("Faster", each(&|contest| faster(contest).map(Cell::from)))
            .column("Note", each(&|contest| note(contest).map(Cell::from)))
            .column(
                "Efficiency A",
                each(&|contest| contest.efficiencies[0].map(Cell::Percent)),
            )
            .column(
                "Efficiency B",
                each(&|contest| contest.efficiencies[1].map(Cell::Percent)),
            )
    }

    fn figures(&self) -> Vec<Figure> {
        let caption = "Bands are the ranges of forecasts.";
        let times = measured_axis(&self.series[0].measure).filter(|_| self.pair.has_times);
        let times = times.map(|(title, axis, shown)| {
            self.figure(title, caption, axis, self.lines(&|at| at.time.map(shown)))
        });
        let speedups = self.figure(
            "Speedup",
            "Each side against its own smallest count.",
            Axis::speedup(),
            self.lines(&|at| at.speedup),
        );
        [times, self.ratios(), Some(speedups)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn ratios(&self) -> Option<Figure> {
        let measured = self
            .pair
            .contests
            .iter()
            .filter(|contest| contest.basis() == Some(Basis::Measured));
        let place = |contest: &Contest, ratio: Estimate| Dot {
            x: contest.workers.as_f64(),
            ..dot(ratio)
        };
        let dots: Vec<Dot> = measured
            .filter_map(|contest| Some(place(contest, contest.ratio?)))
            .collect();
        let equal = Line::new(
            "Equal",
            Style::Ideal,
            0,
            [(dots.first()?.x, 1.0), (dots.last()?.x, 1.0)],
        );
        let axis = Axis::new("B's time over A's", Quantity::Number, Spacing::Log10);
        let lines = vec![equal, Line::new("B/A", Style::Measured, 2, dots)];
        Some(self.figure(
            "Ratio",
            "A is faster above the line, and B below it.",
            axis,
            lines,
        ))
    }

    /// Each side's measurements, and its forecast as far as a count in the table or a crossing.
    fn lines(&self, height: Height<'_>) -> Vec<Line> {
        let crossings = self
            .pair
            .crossings
            .iter()
            .filter(|crossing| crossing.is_forecast);
        let past_crossings =
            crossings.filter_map(|crossing| Workers::new((2.0 * crossing.workers) as u32));
        let furthest = self
            .pair
            .contests
            .iter()
            .map(|contest| contest.workers)
            .chain(past_crossings)
            .max();
        let mut lines = Vec::new();
        for (side, label) in LABELS.iter().enumerate() {
            let (series, curve) = (self.series[side], self.curves[side]);
            if let Some((outlook, to)) = series.outlook.of(curve).zip(furthest)
                && to > outlook.forecaster.last()
            {
                let (name, span) = (
                    format!("{label}, forecast"),
                    [outlook.forecaster.last(), to],
                );
                lines.push(forecast_line(
                    &name,
                    side,
                    series,
                    &outlook.forecaster,
                    span,
                    height,
                ));
            }
            lines.push(measured_line(label, side, series, curve, height));
        }
        lines
    }

    fn figure(&self, title: &str, caption: &str, y: Axis, lines: Vec<Line>) -> Figure {
        let chart = Chart {
            x: Axis::workers(self.series[0].unit),
            y,
            lines,
        };
        Figure::new(
            format!("{title} {}", self.pair.name),
            title,
            caption,
            Graphic::Chart(chart),
        )
    }
}

fn label(side: Side) -> &'static str {
    LABELS[side as usize]
}

fn faster(contest: &Contest) -> Option<String> {
    Some(
        match (contest.faster(), contest.leader(), contest.basis()?) {
            (Some(side), ..) => label(side).into(),
            (None, Some(side), Basis::Extrapolated) => format!("{}?", label(side)),
            _ => contest.ratio.map(|_| "neither")?.into(),
        },
    )
}

/// Which side was not measured, and what stands in for it.
fn note(contest: &Contest) -> Option<String> {
    let words = [0, 1].map(|side| match contest.sides[side] {
        _ if contest.failed[side] => Some("failed"),
        None => Some("not measured"),
        Some(at) => (at.basis != Basis::Measured).then(|| basis_word(at.basis)),
    });
    match words {
        [Some(a), Some(b)] if a == b => Some(a.into()),
        [Some(a), Some(b)] => Some(format!("A {a}, B {b}")),
        [Some(a), None] => Some(format!("A {a}")),
        [None, b] => b.map(|b| format!("B {b}")),
    }
}
