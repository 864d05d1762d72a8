//! A task graph's work, span, critical path and schedules.

pub mod comparison;
mod figures;
mod gantt;
mod json;
mod labels;
mod layout;
mod schedules;
mod tasks;

use workspan_dag::{GraphAnalysis, NamedGraph, Saturation, Task};
use workspan_model::text;

use crate::document::{Block, Document, Medium, Section, shortened};
use crate::table::Cell;

/// A graph and its analysis, ready to be shown. It serializes as the JSON of `workspan graph`.
#[derive(Clone, Copy)]
pub struct GraphReport<'a> {
    /// The graph.
    pub named: &'a NamedGraph,
    /// Its analysis.
    pub analysis: &'a GraphAnalysis<'a>,
}

impl<'a> GraphReport<'a> {
    /// The report. Its size has a limit, however large the graph is.
    pub fn document(self, subject: &str) -> Document {
        let mut document = Document::new("Task graph", subject);
        let notes = self.named.notes.iter().cloned().map(Block::Note);
        let overview = Section::new("").with(self.facts()).with_all(notes);
        document.sections.push(overview);
        if self.analysis.paths.work_span().work == 0.0 {
            let headline = Block::Headline("Work 0: there is nothing to run.".into());
            document.verdicts.push(Section::new("").with(headline));
            return document;
        }
        document.verdicts.push(self.verdict());
        let figures = Section::new("Figures")
            .with_all(figures::speedup(self))
            .with(figures::occupancy(self))
            .with_all(gantt::figure(self))
            .with_all(figures::diagram(self));
        document.sections.push(figures.only_on(Medium::Page));
        document.sections.extend(schedules::sections(self));
        document.sections.extend(tasks::sections(self));
        document
    }

    /// The files that list every task, as names and contents. They grow with the graph.
    pub fn attachments(self) -> Vec<(String, String)> {
        let mut files = vec![("tasks.csv".into(), tasks::csv(self))];
        if !self.analysis.outcomes.is_empty() {
            files.push(("schedule.csv".into(), schedules::csv(self)));
        }
        files
    }

    fn facts(self) -> Block {
        let (graph, laws) = (&self.named.graph, self.analysis.paths.work_span());
        let count = |count: usize| text::exact(count as f64);
        let mut facts = vec![
            ("Tasks".into(), count(graph.task_count())),
            ("Dependencies".into(), count(graph.edge_count())),
            ("Work".into(), self.amount(laws.work)),
            ("Span".into(), self.amount(laws.span)),
        ];
        if laws.work > 0.0 {
            facts.push(("Parallelism".into(), text::number(laws.parallelism())));
            facts.push(("Critical path".into(), self.critical_path()));
        }
        Block::Facts(facts)
    }

    fn critical_path(self) -> String {
        let names = |tasks: &[Task]| {
            let names: Vec<_> = tasks.iter().map(|&task| self.short_name(task)).collect();
            names.join(" → ")
        };
        match self.analysis.paths.critical_path() {
            path if path.len() <= 20 => names(path),
            path => format!(
                "{} → … → {} ({})",
                names(&path[..8]),
                names(&path[path.len() - 4..]),
                text::count(path.len(), "task")
            ),
        }
    }

    fn verdict(self) -> Section {
        let laws = self.analysis.paths.work_span();
        let Saturation { at_least, enough } = self.analysis.saturation;
        let workers = |count: u32| text::count(count as usize, "worker");
        let headline = format!(
            "Nothing improves past {}: the graph then takes its span, {}, a speedup of {}.",
            workers(enough),
            self.amount(laws.span),
            text::factor(laws.parallelism()),
        );
        let doubt = format!(
            "Fewer may do as well, but not fewer than {}.",
            workers(at_least)
        );
        Section::new("")
            .with(Block::Headline(headline))
            .with_all((at_least < enough).then_some(doubt))
            .with(tasks::advice(self))
    }

    fn name(self, task: Task) -> &'a str {
        self.named.names.get(task)
    }

    fn short_name(self, task: Task) -> String {
        let name = self.name(task);
        match self.named.label(task) {
            Some(label) => format!("{} ({})", shortened(label, 40), shortened(name, 20)),
            None => shortened(name, 60),
        }
    }

    fn amount(self, value: f64) -> String {
        let words = [Some(cell(value).text()), self.named.unit.clone()];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn heading(self, quantity: &str) -> String {
        heading(quantity, self.named.unit.as_deref())
    }
}

/// Costs are exact, so their sums are shown in full unless that takes many digits.
fn cell(value: f64) -> Cell {
    if value.fract() == 0.0 || (value * 1e3).round() / 1e3 == value && value.to_string().len() <= 5
    {
        Cell::Exact(value)
    } else {
        Cell::Number(value)
    }
}

fn heading(quantity: &str, unit: Option<&str>) -> String {
    unit.map_or(quantity.into(), |unit| format!("{quantity} ({unit})"))
}
