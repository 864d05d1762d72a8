//! The time on each number of workers: by the laws, by the best schedule and by work stealing.

use workspan_dag::{LARGE_GRAPH, Outcome, Task};
use workspan_model::text;

use super::{GraphReport, cell};
use crate::document::{Block, Section};
use crate::spreadsheet;
use crate::table::{Cell, Table};

pub(super) fn sections(report: GraphReport<'_>) -> Vec<Section> {
    if report.analysis.outcomes.is_empty() {
        let limit = text::count(LARGE_GRAPH, "task");
        return vec![Section::new("Schedules").with(format!(
            "A graph of more than {limit} is scheduled on request: give worker counts with -p."
        ))];
    }
    vec![laws(report), best(report), stealing(report)]
}

/// A table with a row for each worker count.
struct ByWorkers<'a>(Table, &'a [Outcome]);

impl<'a> ByWorkers<'a> {
    fn new(name: &str, report: GraphReport<'a>) -> Self {
        Self(Table::new(name), &report.analysis.outcomes)
            .column("Workers", |outcome| Cell::Exact(outcome.workers.into()))
    }

    fn column(self, heading: impl Into<String>, cell: impl Fn(&Outcome) -> Cell) -> Self {
        Self(self.0.column(heading, self.1.iter().map(cell)), self.1)
    }
}

fn laws(report: GraphReport<'_>) -> Section {
    let laws = report.analysis.paths.work_span();
    let count = |outcome: &Outcome| f64::from(outcome.workers);
    let table = ByWorkers::new("bounds", report)
        .column(report.heading("Work law"), |o| cell(laws.work / count(o)))
        .column("Span law", |_| cell(laws.span))
        .column("Greedy bound", |o| cell(laws.greedy_bound(count(o))))
        .column("Slackness", |o| Cell::Number(laws.slackness(count(o))));
    let note = "No schedule beats either law, T₁/P or T∞, and no greedy one exceeds their sum.";
    (Section::new("Bounds").with(table.0)).with(Block::Note(note.into()))
}

fn best(report: GraphReport<'_>) -> Section {
    let proof = |outcome: &Outcome| {
        let (makespan, floor) = (outcome.best.schedule.makespan, outcome.best.floor);
        if outcome.best.is_optimal() {
            "proved".into()
        } else {
            // Never 0%, which would read as a proof.
            let gap = (makespan / floor - 1.0).max(1e-5);
            format!("within {}", text::percent(gap))
        }
    };
    let table = ByWorkers::new("schedules", report)
        .column(report.heading("Makespan"), |o| {
            cell(o.best.schedule.makespan)
        })
        .column("Speedup", |o| Cell::Factor(o.speedup))
        .column("Efficiency", |o| Cell::Percent(o.efficiency))
        .column("Idle", |o| cell(o.idle))
        .column("Optimal", |o| Cell::Text(proof(o)));
    let note = "Speedup is against the work. Idle time is summed over the workers.";
    (Section::new("Best static schedules").with(table.0)).with(Block::Note(note.into()))
}

fn stealing(report: GraphReport<'_>) -> Section {
    let (work, stealing) = (
        report.analysis.paths.work_span().work,
        report.analysis.stealing,
    );
    let table = ByWorkers::new("work-stealing", report)
        .column(report.heading("Makespan"), |o| cell(o.stealing_makespan))
        .column("Speedup", |o| Cell::Factor(work / o.stealing_makespan))
        .column("Steals", |o| o.steals.into())
        .column("c∞", |o| Cell::Number(o.span_overhead));
    let note = format!(
        "Simulated with --steal-cost {} and --seed {}. The makespan is T₁/P + c∞·T∞.",
        stealing.steal_cost, stealing.seed
    );
    (Section::new("Work stealing").with(table.0)).with(Block::Note(note))
}

/// The best schedule for each worker count, a row a task, in order of starting.
pub(super) fn csv(report: GraphReport<'_>) -> String {
    let mut csv = String::new();
    for Outcome { workers, best, .. } in &report.analysis.outcomes {
        let placed = |task: &Task| best.schedule.placements[*task as usize];
        let mut tasks = report.named.graph.order().to_vec();
        tasks.sort_by(|a, b| placed(a).start.total_cmp(&placed(b).start));
        let end = |task: &Task| report.analysis.paths.finish(*task, placed(task).start);
        let rows = || tasks.iter();
        let table = Table::new("schedule")
            .column("workers", rows().map(|_| *workers as usize))
            .column("task", rows().map(|&task| report.name(task)))
            .column("worker", rows().map(|t| placed(t).worker as usize + 1))
            .column("start", rows().map(|t| Cell::Exact(placed(t).start)))
            .column("end", rows().map(|t| Cell::Exact(end(t))));
        let part = spreadsheet::csv(&table);
        let has_header = !csv.is_empty();
        csv.extend(part.split_inclusive('\n').skip(usize::from(has_header)));
    }
    csv
}
