//! Gantt charts of the best schedules, in a bounded number of boxes.

use workspan_dag::{Outcome, Schedule, TaskGraph};
use workspan_model::text;

use super::figures::{time_axis, tooltip};
use super::{GraphReport, labels};
use crate::chart::{Boxes, Extent, Figure, Graphic, View};

const MAX_VIEWS: usize = 4;
const MAX_ROWS: usize = 64;
/// In one view. With more tasks than this, it shows only when each worker is busy.
const MAX_BOXES: usize = 800;

pub(super) fn figure(report: GraphReport<'_>) -> Option<Figure> {
    let outcomes = &report.analysis.outcomes;
    let enough = report.analysis.saturation.enough;
    // One worker shows nothing, and every count past the first that is enough shows the same.
    let useful = outcomes.iter().take_while(|o| o.workers < enough).count() + 1;
    let mut chosen: Vec<&Outcome> = (outcomes.iter().take(useful))
        .filter(|outcome| (2..=MAX_ROWS).contains(&(outcome.workers as usize)))
        .collect();
    if chosen.is_empty() {
        chosen.push(
            outcomes
                .iter()
                .find(|o| o.workers > 1)
                .or(outcomes.first())?,
        );
    }
    let stride = chosen.len().div_ceil(MAX_VIEWS);
    let views = chosen
        .iter()
        .skip((chosen.len() - 1) % stride)
        .step_by(stride);
    let mut caption = String::from("The best static schedule, a row for each worker.");
    if report.named.graph.task_count() > MAX_BOXES {
        caption += " Each slice of time is filled as far as the worker is busy in it.";
    }
    if chosen[0].workers as usize > MAX_ROWS {
        caption += &format!(" Only the first {MAX_ROWS} workers are drawn.");
    }
    Some(Figure {
        name: "gantt".into(),
        title: "Schedule".into(),
        caption,
        views: views.map(|outcome| view(report, outcome)).collect(),
    })
}

fn view(report: GraphReport<'_>, outcome: &Outcome) -> View {
    let (graph, schedule) = (&report.named.graph, &outcome.best.schedule);
    let rows = MAX_ROWS.min(outcome.workers as usize);
    let (legend, boxes) = if graph.task_count() <= MAX_BOXES {
        let legend = vec!["Other tasks".into(), "Critical path".into()];
        (legend, task_boxes(report, schedule))
    } else {
        (Vec::new(), busy_boxes(graph, schedule, rows))
    };
    View {
        label: text::count(outcome.workers as usize, "worker"),
        graphic: Graphic::Boxes(Boxes {
            x: time_axis(report),
            rows: (1..=rows).map(|worker| worker.to_string()).collect(),
            legend,
            boxes,
        }),
    }
}

fn task_boxes(report: GraphReport<'_>, schedule: &Schedule) -> Vec<Extent> {
    let (graph, paths) = (&report.named.graph, &report.analysis.paths);
    let labels = labels::of(report.named);
    (graph.tasks().zip(&schedule.placements))
        .filter(|&(task, placed)| graph.cost(task) > 0.0 && (placed.worker as usize) < MAX_ROWS)
        .map(|(task, placed)| Extent {
            row: placed.worker as usize,
            start: placed.start,
            end: paths.finish(task, placed.start),
            colour: paths.critical_path().contains(&task).into(),
            label: labels[task as usize].clone(),
            tooltip: format!(
                "{}\nstarts at {}",
                tooltip(report, task),
                report.amount(placed.start)
            ),
        })
        .collect()
}

fn busy_boxes(graph: &TaskGraph, schedule: &Schedule, rows: usize) -> Vec<Extent> {
    let slices = (MAX_BOXES / rows).min(200);
    let width = schedule.makespan / slices as f64;
    let mut busy = vec![vec![0.0; slices]; rows];
    for (task, placed) in graph.tasks().zip(&schedule.placements) {
        let Some(row) = busy.get_mut(placed.worker as usize) else {
            continue;
        };
        let (from, to) = (
            placed.start / width,
            (placed.start + graph.cost(task)) / width,
        );
        let touched = row.iter_mut().enumerate().take(to as usize + 1);
        for (slice, share) in touched.skip(from as usize) {
            *share += to.min(slice as f64 + 1.0) - from.max(slice as f64);
        }
    }
    let mut boxes = Vec::new();
    for (row, shares) in busy.iter().enumerate() {
        let mut slice = 0.0;
        // Full slices join the one after them in a single box.
        for run in shares.split_inclusive(|&share| share < 0.995) {
            let length: f64 = run.iter().sum();
            boxes.extend((length > 0.0).then(|| Extent {
                row,
                start: slice * width,
                end: (slice + length) * width,
                colour: 0,
                label: String::new(),
                tooltip: String::new(),
            }));
            slice += run.len() as f64;
        }
    }
    boxes
}
