//! Speedup with its bounds, parallelism over time, and a small graph itself.

use workspan_dag::{Outcome, Task};
use workspan_model::{WorkerUnit, text};

use super::{GraphReport, labels, layout};
use crate::chart::{
    Arrow, Axis, Chart, Diagram, Dot, Figure, Graphic, Line, Node, Quantity, Spacing, Style,
};

/// Past these, a drawing of the graph cannot be read.
const MAX_DRAWN_TASKS: usize = 64;
const MAX_DRAWN_EDGES: usize = 160;

const OCCUPANCY_PIECES: usize = 400;

/// Past this many worker counts, markers would hide the lines.
const MAX_MARKED_COUNTS: usize = 32;

pub(super) fn speedup(report: GraphReport<'_>) -> Option<Figure> {
    let (outcomes, laws) = (&report.analysis.outcomes, report.analysis.paths.work_span());
    let last = f64::from(outcomes.last()?.workers).max(2.0);
    let bound = |name, style, time: &dyn Fn(f64) -> f64| {
        let mut counts: Vec<f64> = smooth_counts(last).collect();
        counts.push(laws.parallelism().min(last));
        counts.sort_by(f64::total_cmp);
        Line::new(
            name,
            style,
            2,
            counts.into_iter().map(|p| (p, laws.work / time(p))),
        )
    };
    let scheduled = |name: &str, colour, makespan: fn(&Outcome) -> f64| {
        let dots = outcomes.iter().map(|outcome| {
            let (time, workers) = (makespan(outcome), outcome.workers as usize);
            let (takes, speedup) = (report.amount(time), laws.work / time);
            let on = text::count(workers, "worker");
            let marked = colour == 0 && outcomes.len() <= MAX_MARKED_COUNTS;
            Dot {
                tooltip: format!("{name} on {on}\n{takes}, {}", text::factor(speedup)),
                label: if marked { " ".into() } else { String::new() },
                ..(workers as f64, speedup).into()
            }
        });
        Line::new(name, Style::Computed, colour, dots)
    };
    let chart = Chart {
        x: Axis::workers(WorkerUnit::Workers),
        y: Axis::speedup(),
        lines: vec![
            bound("Work and span laws", Style::Ideal, &|p| laws.lower_bound(p)),
            bound("Greedy bound", Style::Bound, &|p| laws.greedy_bound(p)),
            scheduled("Work stealing", 1, |outcome| outcome.stealing_makespan),
            scheduled("Best schedule", 0, |outcome| outcome.best.schedule.makespan),
        ],
    };
    let caption = format!(
        "Computed from the tasks' costs, against the work, {}. No schedule rises above the laws, \
         and no greedy one falls below its bound.",
        report.amount(laws.work)
    );
    Some(Figure::new(
        "speedup",
        "Speedup",
        caption,
        Graphic::Chart(chart),
    ))
}

/// Enough worker counts from 1 to `last` for a curve to look smooth.
pub(super) fn smooth_counts(last: f64) -> impl Iterator<Item = f64> {
    (0..=64).map(move |step| last.powf(f64::from(step) / 64.0))
}

pub(super) fn time_axis(report: GraphReport<'_>) -> Axis {
    Axis::new(report.heading("Time"), Quantity::Number, Spacing::Linear)
}

pub(super) fn occupancy(report: GraphReport<'_>) -> Figure {
    let laws = report.analysis.paths.work_span();
    let pieces = report.analysis.occupancy.pieces(OCCUPANCY_PIECES);
    let steps = pieces.iter().map(|&(from, _, tasks)| (from, tasks));
    let average = [0.0, laws.span].map(|time| (time, laws.parallelism()));
    let chart = Chart {
        x: time_axis(report),
        y: Axis::new("Tasks running", Quantity::Count, Spacing::Linear),
        lines: vec![
            Line::new(
                "Tasks running",
                Style::Steps,
                0,
                steps.chain([(laws.span, 0.0)]),
            ),
            Line::new("Parallelism", Style::Bound, 1, average),
        ],
    };
    let mut caption = String::from(
        "With unlimited workers, each task starting as early as it can. The area is the work.",
    );
    if pieces.len() == OCCUPANCY_PIECES {
        caption += " Each step is the mean over a slice of time.";
    }
    let title = "Parallelism over time";
    Figure::new("parallelism", title, caption, Graphic::Chart(chart))
}

pub(super) fn diagram(report: GraphReport<'_>) -> Option<Figure> {
    let (graph, paths) = (&report.named.graph, &report.analysis.paths);
    if graph.task_count() > MAX_DRAWN_TASKS || graph.edge_count() > MAX_DRAWN_EDGES {
        return None;
    }
    let path = paths.critical_path();
    let (layout, labels) = (layout::layered(graph), labels::of(report.named));
    let node = |(task, cell): (Task, _)| Node {
        cell,
        label: labels[task as usize].clone(),
        detail: report.amount(graph.cost(task)),
        highlighted: path.contains(&task),
        tooltip: tooltip(report, task),
    };
    let arrow = |((from, to), via)| Arrow {
        from: from as usize,
        to: to as usize,
        via,
        highlighted: path.windows(2).any(|pair| pair == [from, to]),
    };
    let diagram = Diagram {
        nodes: graph.tasks().zip(layout.tasks).map(node).collect(),
        arrows: graph.edges().zip(layout.edges).map(arrow).collect(),
    };
    let caption = "Each task with its cost. The critical path stands out.";
    Some(Figure::new(
        "graph",
        "The graph",
        caption,
        Graphic::Diagram(diagram),
    ))
}

pub(super) fn tooltip(report: GraphReport<'_>, task: Task) -> String {
    let cost = report.amount(report.named.graph.cost(task));
    let slack = report.amount(report.analysis.paths.slack(task));
    format!("{}\ncost {cost}, slack {slack}", report.short_name(task))
}
