//! Two computations side by side: which is faster on how many workers.

use serde::{Serialize, Serializer};
use serde_json::json;
use workspan_dag::{Outcome, WorkSpan};
use workspan_model::{WorkerUnit, laws, text};

use super::figures::smooth_counts;
use super::{cell, heading};
use crate::chart::{Axis, Chart, Figure, Graphic, Line, Quantity, Spacing, Style};
use crate::document::{Block, Document, Section};
use crate::table::{Cell, Table};

/// One of the two.
#[derive(Debug, Clone, Copy)]
pub struct Side<'a> {
    /// What it is called.
    pub name: &'a str,
    /// Its work and span.
    pub laws: WorkSpan,
    /// If it is a graph, its outcome on each of the worker counts.
    pub outcomes: &'a [Outcome],
    /// What was assumed in reading it.
    pub notes: &'a [String],
}

/// Two graphs, or two pairs of work and span. It serializes as the JSON of `workspan compare`.
#[derive(Debug, Clone, Copy)]
pub struct Comparison<'a> {
    /// The two.
    pub sides: [Side<'a>; 2],
    /// The worker counts to show, ascending.
    pub workers: &'a [u32],
    /// The unit of both.
    pub unit: Option<&'a str>,
}

/// Times that differ by this share are the same costs, added in another order.
const ROUNDING: f64 = 1e-12;

/// Doublings that reach past the crossing, and past both parallelisms.
pub fn telling_counts(a: WorkSpan, b: WorkSpan) -> Vec<u32> {
    let beyond = laws::crossing(a, b).map_or(0.0, |crossing| 2.0 * crossing);
    let last = beyond.max(a.parallelism()).max(b.parallelism()).max(2.0);
    let doublings = (0..u32::BITS).map(|power| 1 << power);
    (doublings.take_while(|&count| f64::from(count) < 2.0 * last)).collect()
}

impl Comparison<'_> {
    /// The report.
    pub fn document(&self) -> Document {
        let [a, b] = self.sides;
        let mut document = Document::new("Comparison", format!("{} and {}", a.name, b.name));
        let headline = Block::Headline(self.verdict());
        document.verdicts.push(Section::new("").with(headline));
        let summary = Table::new("work-span")
            .column("", ["A", "B"])
            .column("Name", [a.name, b.name])
            .column(
                heading("Work", self.unit),
                [a, b].map(|s| cell(s.laws.work)),
            )
            .column("Span", [a, b].map(|side| cell(side.laws.span)))
            .column("Parallelism", [a, b].map(|s| known(s.laws.parallelism())));
        let notes = [("A", a), ("B", b)]
            .into_iter()
            .filter(|(_, s)| !s.notes.is_empty());
        let notes =
            notes.map(|(letter, s)| Block::Note(format!("{letter}: {}", s.notes.join(" "))));
        let mut bounds = self.table("greedy-bounds", |side, row| self.bound(side, row));
        for (letter, side) in [("A", a), ("B", b)] {
            let slackness = (self.workers.iter()).map(|&p| known(side.laws.slackness(p.into())));
            bounds = bounds.column(format!("Slackness {letter}"), slackness);
        }
        let schedules = (self.has_schedules()).then(|| self.table("schedules", makespan));
        document.sections = vec![
            Section::new("").with(summary).with_all(notes),
            Section::new("Time by T₁/P + T∞")
                .with(bounds)
                .with(self.figure()),
            Section::new("Best static schedules").with_all(schedules),
        ];
        document
            .verdicts
            .push(Section::new("").with_all(self.dissent()));
        document
    }

    fn crossing(&self) -> Option<f64> {
        laws::crossing(self.sides[0].laws, self.sides[1].laws)
    }

    fn has_schedules(&self) -> bool {
        self.sides.iter().all(|side| !side.outcomes.is_empty())
    }

    fn bound(&self, side: &Side<'_>, row: usize) -> f64 {
        side.laws.greedy_bound(self.workers[row].into())
    }

    /// The side with the lower time, unless they tie.
    fn faster(&self, time: impl Fn(&Side<'_>) -> f64) -> Option<usize> {
        let [a, b] = self.sides.each_ref().map(time);
        ((a - b).abs() > ROUNDING * a).then_some(usize::from(b < a))
    }

    fn verdict(&self) -> String {
        let name = |side: usize| format!("{} ({})", ["A", "B"][side], self.sides[side].name);
        let (lighter, shorter) = (self.faster(|s| s.laws.work), self.faster(|s| s.laws.span));
        match (self.crossing(), shorter.or(lighter)) {
            (_, None) => "The two have the same work and the same span.".into(),
            (Some(crossing), Some(shorter)) => format!(
                "By T₁/P + T∞ they cross at P = {crossing:.1}: {} has less work and is faster \
                 below that, and {} has the shorter span and is faster from {} on.",
                name(1 - shorter),
                name(shorter),
                text::count(crossing as usize + 1, "worker"),
            ),
            (None, Some(winner)) => format!(
                "By T₁/P + T∞ they never cross: {} is at least as fast on any number of workers.",
                name(winner)
            ),
        }
    }

    /// The bound is only a bound: real schedules can rank the two otherwise.
    fn dissent(&self) -> Option<String> {
        let rows = (0..self.workers.len()).filter(|&row| {
            self.has_schedules()
                && (self.faster(|side| makespan(side, row)))
                    .is_some_and(|faster| Some(1 - faster) == self.faster(|s| self.bound(s, row)))
        });
        let counts = text::list(rows.map(|row| self.workers[row]));
        (!counts.is_empty()).then(|| {
            format!(
                "The best schedules rank them the other way round at P = {counts}; trust those."
            )
        })
    }

    fn table(&self, name: &str, time: impl Fn(&Side<'_>, usize) -> f64) -> Table {
        let rows = || 0..self.workers.len();
        let faster = |row| {
            let Some(faster) = self.faster(|side| time(side, row)) else {
                return "neither".into();
            };
            let ratio = time(&self.sides[1 - faster], row) / time(&self.sides[faster], row);
            format!("{} by {}", ["A", "B"][faster], text::factor(ratio))
        };
        let times = |side: usize| {
            rows()
                .map(|row| cell(time(&self.sides[side], row)))
                .collect::<Vec<_>>()
        };
        Table::new(name)
            .column("Workers", self.workers.iter().map(|&p| p as usize))
            .column(heading("A", self.unit), times(0))
            .column(heading("B", self.unit), times(1))
            .column("Faster", rows().map::<String, _>(faster))
    }

    fn figure(&self) -> Figure {
        let last = self.workers.last().map_or(2.0, |&p| f64::from(p.max(2)));
        let curve = |(colour, side): (usize, &Side<'_>)| {
            let dots = smooth_counts(last).map(|p| (p, side.laws.greedy_bound(p)));
            Line::new(side.name, Style::Computed, colour, dots)
        };
        let crossing = self.crossing().filter(|&p| p <= last).map(|p| {
            let times = self.sides.map(|side| side.laws.greedy_bound(last));
            let ends = [times[0].min(times[1]), self.sides[0].laws.greedy_bound(1.0)];
            Line::new(
                format!("Crossing, P = {p:.1}"),
                Style::Ideal,
                0,
                ends.map(|time| (p, time)),
            )
        });
        let chart = Chart {
            x: Axis::workers(WorkerUnit::Workers),
            y: Axis::new(heading("Time", self.unit), Quantity::Number, Spacing::Log10),
            lines: (self.sides.iter().enumerate().map(curve))
                .chain(crossing)
                .collect(),
        };
        let caption = "T₁/P + T∞, the longest that a greedy scheduler takes.";
        Figure::new("time", "Time", caption, Graphic::Chart(chart))
    }
}

impl Serialize for Comparison<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let side = |Side {
                        name, laws, notes, ..
                    }: Side<'_>| {
            json!({
                "name": name,
                "work": laws.work,
                "span": laws.span,
                "parallelism": laws.parallelism(),
                "notes": notes,
            })
        };
        let point = |(row, &workers): (usize, &u32)| {
            let makespans = || self.sides.map(|side| makespan(&side, row));
            json!({
                "workers": workers,
                "greedy_bounds": self.sides.map(|side| self.bound(&side, row)),
                "slackness": self.sides.map(|side| side.laws.slackness(workers.into())),
                "makespans": self.has_schedules().then(makespans),
            })
        };
        let json = json!({
            "sides": self.sides.map(side),
            "unit": self.unit,
            "crossing": self.crossing(),
            "points": self.workers.iter().enumerate().map(point).collect::<Vec<_>>(),
        });
        json.serialize(serializer)
    }
}

fn makespan(side: &Side<'_>, row: usize) -> f64 {
    side.outcomes[row].best.schedule.makespan
}

/// A ratio, which has no value where there is no work.
fn known(ratio: f64) -> Option<Cell> {
    (!ratio.is_nan()).then_some(Cell::Number(ratio))
}
