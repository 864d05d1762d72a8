//! Serial fractions as measured, and what is within their reach.

use serde_json::{Value, json};
use workspan_model::laws::{KarpFlatt, Reach};
use workspan_model::text::{factor, number};

use super::charts::against_workers;
use super::{MAX_CURVES, workers};
use crate::chart::{Axis, Line, Quantity, Spacing, Style};
use crate::document::{Block, Document, Section};
use crate::table::{Cell, Table};

/// The table, the figure and the verdict.
pub fn document(measured: &KarpFlatt, reaches: &[Reach]) -> Document {
    let mut document = Document::new("Karp-Flatt", "e = (1/speedup − 1/p) / (1 − 1/p)");
    let points = measured.points.iter();
    let table = Table::new("karp-flatt")
        .column("Workers", points.clone().map(|at| at.workers))
        .column("Time", points.clone().map(|at| at.seconds))
        .column("Speedup", points.clone().map(|at| Cell::Factor(at.speedup)))
        .column(
            "Efficiency",
            points.clone().map(|at| Cell::Percent(at.efficiency)),
        )
        .column(
            "Serial fraction",
            points.clone().map(|at| at.karp_flatt.map(Cell::Number)),
        );
    let baseline = if measured.fitted_baseline {
        "No time on one worker was given: speedups and serial fractions rest on a fitted one."
    } else {
        "Speedups are against one worker."
    };
    let dots = Vec::from_iter(points.filter_map(|at| Some((at.workers.as_f64(), at.karp_flatt?))));
    let figure = (dots.len() > 1).then(|| {
        against_workers(
            "Karp-Flatt",
            "A level fraction points at serial code, and a rising one at overhead.",
            Axis::new(
                "Measured serial fraction",
                Quantity::Percent,
                Spacing::Linear,
            ),
            vec![Line::new("", Style::Measured, 0, dots)],
        )
    });
    let section = Section::new("")
        .with(table)
        .with(Block::Note(baseline.into()));
    document.sections = vec![section.with_all(figure).with_all(outlook(reaches))];
    let answers = reaches.iter().take(MAX_CURVES).map(sentence);
    let verdict = Section::new("").with_all(measured.findings.clone());
    document.verdicts = vec![verdict.with_all(answers.map(Block::Headline))];
    document
}

/// `points`, `fitted_baseline`, `findings` and `reach`.
pub fn json(measured: &KarpFlatt, reaches: &[Reach]) -> Value {
    let mut result = json!(measured);
    result["reach"] = json!(reaches);
    result
}

fn outlook(reaches: &[Reach]) -> Option<Table> {
    let rows = reaches.iter();
    let needed = rows.clone().map(|row| row.serial_needed.map(Cell::Number));
    let table = Table::new("reach")
        .column("Workers", rows.clone().map(|row| row.workers))
        .column(
            "Assumed fraction",
            rows.clone().map(|row| Cell::Number(row.serial)),
        )
        .column("Speedup", rows.map(|row| Cell::Factor(row.speedup)))
        .column("Fraction needed", needed);
    (reaches.len() > 1).then_some(table)
}

fn sentence(reach: &Reach) -> String {
    let count = workers(reach.workers.as_f64());
    let steady = format!(
        "the serial fraction stays at {}, as on {}, the speedup on {count} is {}.",
        number(reach.serial),
        workers(reach.from_workers.as_f64()),
        factor(reach.speedup)
    );
    let Some(target) = reach.target else {
        return format!("If {steady}");
    };
    let needs = match reach.serial_needed {
        Some(..0.0) => ": it would be superlinear".into(),
        Some(needed) => format!(": it needs a serial fraction of at most {}", number(needed)),
        None => String::new(),
    };
    let verdict = match reach.within_reach {
        Some(true) => "may be within reach",
        _ => "is out of reach",
    };
    format!(
        "A speedup of {} on {count} {verdict}{needs}. If {steady}",
        factor(target)
    )
}
