//! The fitted `T(n, p)` and the isoefficiency of a series with several sizes.

use workspan_model::analysis::SeriesAnalysis;
use workspan_model::analysis::outlook::GridOutlook;
use workspan_model::fit::{Surface, Term};
use workspan_model::forecast::Isoefficient;
use workspan_model::study::Measure;
use workspan_model::text::{self, capitalised, percent};
use workspan_model::{Seconds, Workers};

use super::law::growth_formula;
use super::titled;
use crate::chart::{Axis, Chart, Dot, Figure, Graphic, Line, Quantity, Spacing, Style};
use crate::document::{Block, Medium, Section};
use crate::table::{Cell, Table};

pub(super) fn sections(series: &SeriesAnalysis, name: &str) -> Vec<Section> {
    let Some(grid) = &series.outlook.grid else {
        return Vec::new();
    };
    let lead = format!(
        "The size from which each count holds an efficiency, relative to {}. Measured sizes are read off between two that were run.",
        series.unit.count(grid.baseline)
    );
    let section = Section::new(titled("Isoefficiency", name))
        .with_all((series.measure == Measure::Time).then(|| formula(&grid.surface)))
        .with(table(series, grid))
        .with(Block::Note(lead));
    vec![
        section,
        Section::new("")
            .with_all(figure(series, grid))
            .only_on(Medium::Page),
    ]
}

fn formula(surface: &Surface) -> String {
    let term = |term: Term, factor: String| {
        let power = match format!("{:.2}", term.exponent)
            .trim_end_matches('0')
            .trim_end_matches('.')
        {
            "0" => String::new(),
            "1" => " · m".into(),
            exponent => format!(" · m^{exponent}"),
        };
        (term.coefficient > 0.0).then(|| format!("{}{power}{factor}", Seconds(term.coefficient)))
    };
    let terms = [
        term(surface.serial, String::new()),
        term(surface.parallel, " / p".into()),
        term(
            surface.overhead,
            format!(" · {}", growth_formula(surface.growth)),
        ),
    ];
    format!(
        "T(n, p) = {}, with m = n / {}. The times are typically {} off it.",
        Vec::from_iter(terms.into_iter().flatten()).join(" + "),
        text::exact(surface.reference_size),
        percent(surface.misfit),
    )
}

/// The size, if there is one, and what it rests on.
pub(super) fn size_and_basis(answer: Isoefficient) -> (Option<f64>, &'static str) {
    match answer {
        Isoefficient::AtMost(size) => (Some(size), "or less"),
        Isoefficient::Measured(size) => (Some(size), "measured"),
        Isoefficient::Fitted(size) => (Some(size), "fitted"),
        Isoefficient::OutOfReach => (None, "out of reach"),
    }
}

fn table(series: &SeriesAnalysis, grid: &GridOutlook) -> Table {
    let mut table = Table::new("isoefficiency").column(
        capitalised(series.unit.plural()),
        grid.counts.iter().copied(),
    );
    for (efficiency, answers) in &grid.isoefficiency {
        let answers = answers.iter().map(|&answer| size_and_basis(answer));
        table = table
            .column(
                format!("Size for {}", percent(*efficiency)),
                answers.clone().map(|(size, _)| size.map(Cell::Number)),
            )
            .column(
                format!("Basis at {}", percent(*efficiency)),
                answers.map(|(_, basis)| basis),
            );
    }
    table
}

fn figure(series: &SeriesAnalysis, grid: &GridOutlook) -> Option<Figure> {
    let mut lines = Vec::new();
    for (colour, (efficiency, answers)) in grid.isoefficiency.iter().enumerate() {
        let level = percent(*efficiency);
        let line = |name: String, style, wanted: fn(&Isoefficient) -> bool| {
            let dot = |(workers, answer): (&Workers, &Isoefficient)| {
                let (size, basis) = size_and_basis(*answer);
                let tooltip = format!(
                    "{}\n{level} from n = {}, {basis}",
                    series.unit.count(*workers),
                    text::number(size?)
                );
                Some(Dot {
                    tooltip,
                    ..Dot::from((workers.as_f64(), size?))
                })
            };
            let dots = grid
                .counts
                .iter()
                .zip(answers)
                .filter(|(_, answer)| wanted(answer));
            Line::new(name, style, colour, dots.filter_map(dot))
        };
        let measured = line(format!("{level}, measured"), Style::Measured, |answer| {
            matches!(answer, Isoefficient::Measured(_))
        });
        let mut fitted = line(format!("{level}, fitted"), Style::Fitted, |answer| {
            matches!(answer, Isoefficient::Fitted(_))
        });
        // The fitted part goes on from the last measured dot before it.
        let before = |first: &Dot| measured.dots.iter().rfind(|dot| dot.x < first.x).cloned();
        fitted
            .dots
            .splice(..0, fitted.dots.first().and_then(before));
        lines.extend([measured, fitted]);
    }
    lines.retain(|line| !line.dots.is_empty());
    let y = Axis::new("Size", Quantity::Number, Spacing::Log10);
    let chart = Chart {
        x: Axis::workers(series.unit),
        y,
        lines,
    };
    let caption = "How the size must grow with the workers to hold an efficiency. The flatter, the more scalable.";
    (!chart.lines.is_empty()).then(|| {
        Figure::new(
            "isoefficiency",
            "Isoefficiency",
            caption,
            Graphic::Chart(chart),
        )
    })
}
