//! Two profiles side by side.

use serde_json::{Value, json};
use workspan_model::profile::Comparison;
use workspan_model::{Seconds, WorkerUnit, text};

use super::{blind_spots, figures, tables};
use crate::chart::{Axis, Chart, Figure, Graphic};
use crate::document::{Block, Document, Section};
use crate::table::{Cell, Table};

/// The report on two programs with these names.
pub fn document(comparison: &Comparison, names: [&str; 2]) -> Document {
    let mut document = Document::new("Comparison of profiles", names.join(" and "));
    let sides = names.iter().zip(&comparison.sides);
    let findings = sides.flat_map(|(name, side)| {
        side.findings.iter().cloned().map(move |mut finding| {
            finding.text = format!("{name}: {}", finding.text);
            finding
        })
    });
    document.verdicts = vec![
        Section::new("Verdict")
            .with(Block::Headline(headline(comparison, names)))
            .with_all(different_machines(comparison))
            .with_all(findings),
    ];
    let totals = comparison.sides.each_ref().map(|side| side.totals);
    let programs = Table::new("work-span").column("Program", names);
    document.sections = vec![
        Section::new("Work and span").with(tables::with_totals(programs, &totals)),
        Section::new("Forecast")
            .with(table(comparison, names))
            .with(figure(comparison, names))
            .with(Block::Note(blind_spots(&comparison.sides[1]).into())),
    ];
    document
}

/// The keys that `workspan compare --json` prints for two profiles.
pub fn json(comparison: &Comparison, names: [&str; 2]) -> Value {
    let [first, second] = &comparison.sides;
    let rows = first.forecast.iter().zip(&second.forecast).enumerate();
    let points = rows.map(|(row, (a, b))| {
        let winner = comparison.winner(row).map(|side| names[side]);
        json!({"workers": a.workers, "seconds": [a.time, b.time], "winner": winner})
    });
    let crossings = (comparison.leads.iter().skip(1))
        .map(|lead| json!({"workers": lead.from, "winner": names[lead.side]}));
    json!({
        "names": names,
        "points": Value::from_iter(points),
        "crossings": Value::from_iter(crossings),
        "profiles": [super::json(first), super::json(second)],
    })
}

fn headline(comparison: &Comparison, names: [&str; 2]) -> String {
    let count = |workers| WorkerUnit::Workers.count(workers);
    let Some((first, later)) = comparison.leads.split_first() else {
        return "The forecasts are within 5% of each other at every worker count.".into();
    };
    let (name, from) = (names[first.side], count(first.from));
    let mut sentence = format!("By the forecast, {name} is faster from {from}");
    if later.is_empty() {
        sentence += ", and is never slower";
    }
    for lead in later {
        let (name, from) = (names[lead.side], count(lead.from));
        sentence += &format!(", but {name} overtakes it at about {from}");
    }
    sentence + "."
}

fn different_machines(comparison: &Comparison) -> Option<String> {
    let [first, second] = comparison.sides.each_ref().map(|side| &side.method.facts);
    let differing = first.iter().filter(|fact| !second.contains(fact));
    let labels: Vec<_> = differing.map(|(label, _)| label.to_lowercase()).collect();
    (!labels.is_empty()).then(|| {
        format!(
            "The profiles differ in their {}, so their times may differ for that reason too.",
            text::list(labels)
        )
    })
}

fn table(comparison: &Comparison, names: [&str; 2]) -> Table {
    let [first, second] = &comparison.sides;
    let counts = || first.forecast.iter().map(|at| at.workers);
    let winners = (0..first.forecast.len()).map(|row| comparison.winner(row));
    let ratios = (first.forecast.iter().zip(&second.forecast))
        .map(|(a, b)| Cell::Factor((a.time / b.time).max(b.time / a.time)));
    let mut table = Table::new("comparison")
        .column("Workers", counts())
        .column(names[0], first.forecast.iter().map(|at| at.time))
        .column(names[1], second.forecast.iter().map(|at| at.time))
        .column(
            "Faster",
            winners.map(|side| side.map_or("tie", |side| names[side])),
        )
        .column("By", ratios);
    for (name, side) in names.iter().zip(&comparison.sides) {
        let times = counts().map(|count| Some(Seconds(side.measured_at(count)?.time.value)));
        table = table.column(format!("{name} measured"), times);
    }
    table
}

fn figure(comparison: &Comparison, names: [&str; 2]) -> Figure {
    let lines = (comparison.sides.iter().enumerate())
        .flat_map(|(side, analysis)| figures::forecast_lines(analysis, names[side], side, |t| t));
    let chart = Chart {
        x: Axis::workers(WorkerUnit::Workers),
        y: Axis::time(),
        lines: lines.filter(|line| !line.dots.is_empty()).collect(),
    };
    let caption =
        "Lower is faster. Each band runs from the work and span laws to the greedy bound.";
    Figure::new(
        "comparison",
        "Forecast time",
        caption,
        Graphic::Chart(chart),
    )
}
