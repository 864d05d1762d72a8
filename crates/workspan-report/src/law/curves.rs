//! The answer of a law that relates the speedup to the worker count.

use workspan_model::laws::{Curve, Law, Outcome, Point, Quantity};
use workspan_model::{Seconds, text};

pub use super::json::json;
use super::{MAX_CURVES, charts, exact_percent, heading, sentences, value};
use crate::document::{Block, Document, Medium, Section};
use crate::table::{Cell, Table};

/// The tables, figures and conclusions of the curves of one law.
pub fn document(curves: &[Curve]) -> Document {
    let Some(first) = curves.first() else {
        return Document::default();
    };
    let family = Family::of(curves);
    let (title, formula) = title(&first.law);
    let mut document = Document::new(title, formula);
    let table = if first.solution.is_some() {
        family.solutions()
    } else {
        family.points()
    };
    let figures = charts::figures(&family);
    // A single number needs no plot in a terminal.
    let plot = figures.first().filter(|_| first.points.len() > 1).cloned();
    let cut = (curves.len() > MAX_CURVES).then(|| {
        Block::Note(format!(
            "Figures and sentences cover the first {MAX_CURVES} of {} curves.",
            curves.len()
        ))
    });
    document.sections = vec![
        Section::new("")
            .with_all(family.shared())
            .with(table)
            .with(baseline(first))
            .with_all(cut),
        Section::new("").with_all(plot).only_on(Medium::Terminal),
        Section::new("").with_all(figures).only_on(Medium::Page),
    ];
    document.verdicts = vec![Section::new("").with_all(sentences::verdict(&family))];
    document
}

fn title(law: &Law) -> (&'static str, String) {
    let (title, formula) = match law {
        Law::Amdahl { .. } => (
            "Amdahl's law",
            "T(p) = latency + time · (f + (1 − f)/p) + overhead",
        ),
        Law::Gustafson => ("Gustafson's law", "scaled speedup = p + (1 − p) s"),
        Law::WeakScaling => (
            "Weak scaling",
            "scaled speedup = (s + (1 − s) p^α) / (s + (1 − s) p^(α − 1))",
        ),
        Law::Usl => (
            "Universal Scalability Law",
            "speedup = p / (1 + a (p − 1) + b p (p − 1))",
        ),
        Law::WorkSpan => ("Work and span", "max(work/p, span) ≤ T(p) ≤ work/p + span"),
        Law::Model(model) => {
            let (serial, parallel) = (&model.serial, &model.parallel);
            return (
                "Model",
                format!("T(n, p) = {serial} + ({parallel})/p + overhead"),
            );
        }
    };
    (title, formula.into())
}

/// What the speedups are relative to.
fn baseline(curve: &Curve) -> Block {
    let note = match curve.law {
        Law::Gustafson | Law::WeakScaling => {
            "Speedups are against one worker on the grown problem."
        }
        Law::WorkSpan => "Speedups are against the work. Times are in its unit.",
        Law::Amdahl { overhead: Some(_) } if !curve.parameters.contains_key(&Quantity::Time) => {
            "Speedups are against one worker, which takes a time of 1 and pays no overhead."
        }
        _ if curve.law.overhead().is_some() => {
            "Speedups are against one worker, which pays no overhead."
        }
        _ => "Speedups are against one worker.",
    };
    Block::Note(note.into())
}

/// Curves that are shown together, and what tells them apart.
pub(super) struct Family<'a> {
    pub curves: &'a [Curve],
    /// The given parameters that differ between them.
    pub varied: Vec<Quantity>,
    pub overhead_varies: bool,
}

impl<'a> Family<'a> {
    fn of(curves: &'a [Curve]) -> Self {
        let first = &curves[0];
        let differs = |quantity: &Quantity| {
            let own = first.parameters.get(quantity);
            curves
                .iter()
                .any(|curve| curve.parameters.get(quantity) != own)
        };
        Self {
            curves,
            varied: given(first).filter(differs).collect(),
            overhead_varies: curves.iter().any(|curve| curve.law != first.law),
        }
    }

    /// The curves that get a line and a sentence.
    pub fn shown(&self) -> impl Iterator<Item = &'a Curve> + Clone {
        self.curves.iter().take(MAX_CURVES)
    }

    /// Its differences from the others, such as "serial fraction 0.05". It may be empty.
    pub fn label(&self, curve: &Curve) -> String {
        let parameters = self.varied.iter().map(|&quantity| setting(curve, quantity));
        let overhead = curve.law.overhead().filter(|_| self.overhead_varies);
        let overhead = overhead.map(|formula| format!("overhead {formula}"));
        Vec::from_iter(parameters.chain(overhead)).join(", ")
    }

    /// What was given for all curves alike.
    fn shared(&self) -> Option<Block> {
        let first = &self.curves[0];
        let mut facts: Vec<(String, String)> = given(first)
            .filter(|quantity| !self.varied.contains(quantity))
            .map(|quantity| {
                let shown = amount(first, quantity, first.parameters[&quantity]);
                (heading(quantity), shown)
            })
            .collect();
        let overhead = first.law.overhead().filter(|_| !self.overhead_varies);
        facts.extend(overhead.map(|formula| ("Overhead".into(), formula.to_string())));
        (!facts.is_empty()).then_some(Block::Facts(facts))
    }

    /// The columns that say which curve each row belongs to.
    fn keys<'c>(&self, name: &str, rows: impl Iterator<Item = &'c Curve> + Clone) -> Table {
        let table = self
            .varied
            .iter()
            .fold(Table::new(name), |table, quantity| {
                let cells = rows
                    .clone()
                    .map(|row| Cell::Exact(row.parameters[quantity]));
                table.column(heading(quantity), cells)
            });
        let overhead = |curve: &Curve| {
            let formula = curve.law.overhead().filter(|_| self.overhead_varies);
            formula.map(ToString::to_string)
        };
        table.column("Overhead", rows.map(overhead))
    }

    fn points(&self) -> Table {
        let rows: Vec<(&Curve, Option<Point>)> = self
            .curves
            .iter()
            .flat_map(|curve| curve.points.iter().map(move |&point| (curve, Some(point))))
            .collect();
        with_points(self.keys("points", rows.iter().map(|row| row.0)), &rows)
    }

    fn solutions(&self) -> Table {
        let solutions = self.curves.iter().filter_map(|curve| curve.solution);
        let mut table = self.keys("solutions", self.curves.iter());
        if let Some(first) = solutions.clone().next() {
            let targets = solutions.clone().map(|solution| match solution.target {
                (Quantity::Deadline, time) if self.curves[0].law != Law::WorkSpan => {
                    Cell::Time(Seconds(time))
                }
                (_, target) => Cell::Exact(target),
            });
            let outcomes = solutions.clone().map(|solution| match solution.outcome {
                Outcome::AtLeast(_) => "at least",
                Outcome::AtMost(_) => "at most",
                Outcome::Always => "any",
                Outcome::Unreachable => "out of reach",
            });
            let values = solutions.map(|s| s.outcome.value().map(Cell::Number));
            let unknown = match first.unknown {
                Quantity::Workers => "Fractional workers".into(),
                unknown => heading(unknown),
            };
            table = table
                .column(format!("Target {}", first.target.0), targets)
                .column("Needs", outcomes)
                .column(unknown, values);
        }
        let rows = self.curves.iter().map(|c| (c, c.points.first().copied()));
        with_points(table, &Vec::from_iter(rows))
    }
}

/// Adds the columns of a point to a table that has these rows.
fn with_points(table: Table, rows: &[(&Curve, Option<Point>)]) -> Table {
    let cells = |cell: &dyn Fn(&Curve, Point) -> Option<Cell>| -> Vec<Option<Cell>> {
        let each = rows.iter().map(|&(curve, point)| cell(curve, point?));
        each.collect()
    };
    let counts = rows.iter().map(|(curve, point)| {
        let asked = curve.solution.filter(|s| s.unknown != Quantity::Workers);
        point
            .or(asked.map(|s| s.point))
            .map(|point| match point.workers {
                f64::INFINITY => Cell::Number(f64::INFINITY),
                count => Cell::Exact(count),
            })
    });
    let table = table.column("Workers", counts);
    if rows.iter().any(|(curve, _)| curve.law == Law::WorkSpan) {
        let least = |curve: &Curve, at: Point| Some(curve.work_span()?.lower_bound(at.workers));
        let speedups = |curve: &Curve, at: Point| {
            let most = curve.work_span()?.work / least(curve, at)?;
            Some(Cell::range(Cell::Factor(at.speedup), Cell::Factor(most)))
        };
        let slackness = |curve: &Curve, at: Point| Some(curve.work_span()?.slackness(at.workers));
        return table
            .column(
                "Lower bound",
                cells(&|c, at| least(c, at).map(Cell::Number)),
            )
            .column("Greedy bound", cells(&|_, at| at.time.map(Cell::Number)))
            .column("Speedup", cells(&speedups))
            .column(
                "Slackness",
                cells(&|c, at| slackness(c, at).map(Cell::Number)),
            );
    }
    let time = |seconds: Option<f64>| seconds.map(|seconds| Cell::Time(Seconds(seconds)));
    table
        .column("Time", cells(&|_, at| time(at.time)))
        .column("Speedup", cells(&|_, at| Some(Cell::Factor(at.speedup))))
        .column(
            "Efficiency",
            cells(&|_, at| Some(Cell::Percent(at.efficiency))),
        )
        .column("Cost", cells(&|_, at| time(at.cost)))
        .column("Idle", cells(&|_, at| time(at.idle)))
}

/// The parameters of a curve that were not solved for.
pub(super) fn given(curve: &Curve) -> impl Iterator<Item = Quantity> {
    let unknown = curve.solution.map(|solution| solution.unknown);
    let quantities = curve.parameters.keys().copied();
    quantities.filter(move |&quantity| Some(quantity) != unknown)
}

/// A parameter with its value: "serial fraction 0.05".
pub(super) fn setting(curve: &Curve, quantity: Quantity) -> String {
    let shown = amount(curve, quantity, curve.parameters[&quantity]);
    match quantity {
        Quantity::Alpha => format!("α = {shown}"),
        _ => format!("{quantity} {shown}"),
    }
}

/// A value of `quantity` with its unit, where the curve knows one.
pub(super) fn amount(curve: &Curve, quantity: Quantity, amount: f64) -> String {
    let in_seconds = match quantity {
        Quantity::Speedup => return text::factor(amount),
        Quantity::Efficiency => return exact_percent(amount),
        Quantity::Deadline => curve.law != Law::WorkSpan,
        Quantity::Overhead if curve.law.overhead().is_some() => false,
        Quantity::Time | Quantity::Latency | Quantity::Overhead => {
            curve.parameters.contains_key(&Quantity::Time)
        }
        _ => false,
    };
    if in_seconds {
        Seconds(amount).to_string()
    } else {
        value(amount)
    }
}
