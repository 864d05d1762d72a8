//! Which tasks matter: their slack, and what shortening each can save.

use workspan_dag::Task;
use workspan_model::text;

use super::{GraphReport, cell};
use crate::document::{Block, Medium, Section};
use crate::spreadsheet;
use crate::table::{Cell, Table};

const TERMINAL_ROWS: usize = 20;
const PAGE_ROWS: usize = 100;

pub(super) fn sections(report: GraphReport<'_>) -> [Section; 2] {
    let ranked = ranked(report, PAGE_ROWS);
    let total = report.named.graph.task_count();
    [(Medium::Terminal, TERMINAL_ROWS), (Medium::Page, PAGE_ROWS)].map(|(medium, most)| {
        let shown = &ranked[..most.min(total)];
        let mut note = String::from(
            "\"Can save\" is how far the span falls if the task costs nothing. \
             Slack is how much longer it could take before the span grows.",
        );
        if total > most {
            let total = text::count(total, "task");
            note +=
                &format!(" These {most} of the {total} matter most; --out lists all in tasks.csv.");
        }
        let table = table(report, shown, |task| report.short_name(task));
        let section = Section::new("Tasks").with(table).with(Block::Note(note));
        section.only_on(medium)
    })
}

/// Which task to shorten.
pub(super) fn advice(report: GraphReport<'_>) -> String {
    let saving = |task: &Task| report.analysis.savings[*task as usize];
    let path = report.analysis.paths.critical_path().iter().copied();
    let Some(task) = path
        .min_by(|a, b| saving(b).total_cmp(&saving(a)))
        .filter(|task| saving(task) > 0.0)
    else {
        return "No single task shortens the span: each is bypassed by another critical path, so \
                several must shrink together."
            .into();
    };
    let (cost, saving) = (report.named.graph.cost(task), saving(&task));
    let (name, takes) = (report.short_name(task), report.amount(cost));
    let gain = if saving < cost {
        let saving = report.amount(saving);
        format!("and can save {saving} of that before another path becomes critical")
    } else {
        "and whatever it loses, the span loses too".into()
    };
    format!("To cut the span, shorten `{name}` first: it takes {takes}, {gain}.")
}

pub(super) fn csv(report: GraphReport<'_>) -> String {
    let tasks: Vec<Task> = report.named.graph.tasks().collect();
    let mut table = table(report, &tasks, |task| report.name(task).into());
    let labels = || tasks.iter().map(|&task| report.named.label(task));
    if labels().any(|label| label.is_some()) {
        table = table.column("Label", labels().map(Option::unwrap_or_default));
    }
    spreadsheet::csv(&table)
}

fn table(report: GraphReport<'_>, tasks: &[Task], name: impl Fn(Task) -> String) -> Table {
    let (graph, paths) = (&report.named.graph, &report.analysis.paths);
    let cells = |value: &dyn Fn(Task) -> f64| -> Vec<Cell> {
        tasks.iter().map(|&task| cell(value(task))).collect()
    };
    let savings = cells(&|task| report.analysis.savings[task as usize]);
    let starts = cells(&|task| paths.earliest_start(task));
    Table::new("tasks")
        .column("Task", tasks.iter().map(|&task| name(task)))
        .column(report.heading("Cost"), cells(&|task| graph.cost(task)))
        .column("Can save", savings)
        .column("Slack", cells(&|task| paths.slack(task)))
        .column("Earliest start", starts)
}

/// The `most` tasks that save most, then have least slack, then cost most. O(tasks · log most).
fn ranked(report: GraphReport<'_>, most: usize) -> Vec<Task> {
    let (graph, analysis) = (&report.named.graph, report.analysis);
    let mut kept = std::collections::BinaryHeap::new();
    for task in graph.tasks() {
        // None of these is negative, so their bits sort as they do.
        let saving = analysis.savings[task as usize].to_bits();
        let (slack, cost) = (analysis.paths.slack(task), graph.cost(task));
        let rank = (!saving, cost == 0.0, slack.to_bits(), !cost.to_bits(), task);
        if kept.len() < most {
            kept.push(rank);
        } else if let Some(mut last) = kept.peek_mut().filter(|last| rank < **last) {
            *last = rank;
        }
    }
    kept.into_sorted_vec().iter().map(|rank| rank.4).collect()
}
