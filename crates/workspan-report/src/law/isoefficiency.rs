//! How problems must grow to hold an efficiency, and where memory runs out.

use serde_json::{Value, json};
use workspan_model::isoefficiency::{
    Assessment, Capacity, Goal, Rating, Relation, Requirement, TREND_WORKERS,
};
use workspan_model::laws::Quantity;
use workspan_model::text::{self, number};

use super::charts::against_workers;
use super::json::count;
use super::{MAX_CURVES, exact_percent, heading, value, workers};
use crate::chart::{self, Axis, Figure, Line, Spacing, Style};
use crate::document::{Block, Document, Medium, Section};
use crate::table::{Cell, Table};

/// The ranking, and the sizes for the `goal`. A terminal shows those only if they were `asked` for.
pub fn document(ranking: &[Assessment], goal: &Goal, asked: bool) -> Document {
    let mut document = Document::new(
        "Isoefficiency",
        "work ≥ C · overhead, where C = efficiency / (1 − efficiency)",
    );
    let efficiency = exact_percent(goal.efficiency);
    let [few, many] = TREND_WORKERS.map(text::exact);
    let numerical = ranking.iter().any(|one| one.trend.is_some()).then(|| {
        Block::Note(format!(
            "A power after ~ is solved numerically: it is the growth from {few} to {many} workers \
             at {efficiency} efficiency. The ranking goes by it."
        ))
    });
    let mut sizes = Section::new(format!("To hold {efficiency} efficiency"))
        .with(requirements(ranking))
        .with(Block::Note(
            "Sizes take the constants in the formulas as they stand. Memory is in its formula's \
             unit. An empty row has no size up to 1e60."
                .into(),
        ));
    let [size_figure, memory_figure] = figures(ranking, goal);
    sizes = sizes.with_all(memory_figure);
    if !asked {
        sizes = sizes.only_on(Medium::Page);
    }
    document.sections = vec![
        Section::new("").with(overview(ranking)).with_all(numerical),
        sizes,
        Section::new("").with_all(size_figure).only_on(Medium::Page),
    ];
    let shown = ranking.iter().take(MAX_CURVES);
    let capacities = shown.clone().filter_map(|one| capacity(one, goal));
    document.verdicts = vec![
        Section::new("")
            .with_all(shown.map(verdict).map(Block::Headline))
            .with_all(capacities),
    ];
    document
}

/// `efficiency`, `worker_memory` and `systems`, from the best to the worst.
pub fn json(ranking: &[Assessment], goal: &Goal) -> Value {
    let systems = ranking.iter().map(|one| {
        let points = one.requirements.iter().map(|at| {
            json!({"workers": count(at.workers), "size": at.size, "memory_per_worker": at.memory_per_worker})
        });
        json!({
            "name": one.system.name,
            "rank": one.rank,
            "work": one.system.work.to_string(),
            "overhead": one.system.overhead.to_string(),
            "memory": one.system.memory.to_string(),
            "symbolic": one.scalability.is_some() || one.relation == Relation::Impossible,
            "relation": one.relation.to_string(),
            "scalability": one.scalability.map(|growth| growth.to_string()),
            "rating": one.scalability.map(|growth| growth.rating()),
            "trend": one.trend,
            "points": Vec::from_iter(points),
            "capacity": one.capacity,
        })
    });
    json!({"efficiency": goal.efficiency, "worker_memory": goal.memory, "systems": Vec::from_iter(systems)})
}

fn overview(ranking: &[Assessment]) -> Table {
    let rows = ranking.iter();
    let relation = |one: &Assessment| match (one.relation, one.trend) {
        (Relation::Numerical, Some(trend)) => format!("n ~ {}", power_of_p(trend.size)),
        (relation, _) => relation.to_string(),
    };
    let scalability = |one: &Assessment| {
        let symbolic = one.scalability.map(|growth| growth.to_string());
        let numerical = one
            .trend
            .map(|trend| format!("~ {}", power_of_p(trend.memory_per_worker)));
        Vec::from_iter(symbolic.into_iter().chain(numerical)).join(" ")
    };
    Table::new("isoefficiency")
        .column(
            "Rank",
            rows.clone()
                .map(|one| (ranking.len() > 1).then_some(one.rank)),
        )
        .column("System", rows.clone().map(|one| one.system.name.as_str()))
        .column("Relation", rows.clone().map(relation))
        .column("Scalability", rows.clone().map(scalability))
        .column("Work", rows.clone().map(|one| one.system.work.to_string()))
        .column(
            "Overhead",
            rows.clone().map(|one| one.system.overhead.to_string()),
        )
        .column("Memory", rows.map(|one| one.system.memory.to_string()))
}

fn power_of_p(power: f64) -> String {
    // Adding zero turns −0 into 0.
    format!("p^{:.2}", (power * 100.0).round() / 100.0 + 0.0)
}

fn requirements(ranking: &[Assessment]) -> Table {
    let rows = ranking
        .iter()
        .flat_map(|one| one.requirements.iter().map(move |at| (one, at)));
    let names = rows.clone().map(|(one, _)| one.system.name.as_str());
    let memory = rows
        .clone()
        .map(|(_, at)| at.memory_per_worker.map(Cell::Number));
    Table::new("sizes")
        .column(
            "System",
            names.map(|name| (ranking.len() > 1).then_some(name)),
        )
        .column(
            "Workers",
            rows.clone().map(|(_, at)| Cell::Exact(at.workers)),
        )
        .column("Least size", rows.map(|(_, at)| at.size.map(Cell::Number)))
        .column("Memory per worker", memory)
}

/// The size, and the memory of a worker.
fn figures(ranking: &[Assessment], goal: &Goal) -> [Option<Figure>; 2] {
    let figure = |title: &str, caption, of: fn(&Requirement) -> Option<f64>, level: Option<f64>| {
        let mut lines = Vec::new();
        for (colour, one) in ranking.iter().take(MAX_CURVES).enumerate() {
            let dots = one
                .requirements
                .iter()
                .filter_map(|at| Some((at.workers, of(at)?)));
            lines.push(Line::new(&one.system.name, Style::Computed, colour, dots));
        }
        lines.retain(|line| line.dots.len() > 1);
        let drawn = !lines.is_empty();
        lines.extend(level.map(|level| {
            let dots = goal.workers.iter().map(|&count| (count, level));
            Line::new(heading(Quantity::Memory), Style::Ideal, 0, dots)
        }));
        let axis = Axis::new(title, chart::Quantity::Number, Spacing::Log10);
        drawn.then(|| against_workers(title, caption, axis, lines))
    };
    [
        figure(
            "Size",
            "The smallest problem that holds the efficiency.",
            |at| at.size,
            None,
        ),
        figure(
            "Memory per worker",
            "The scalability function: the flatter, the better.",
            |at| at.memory_per_worker,
            goal.memory,
        ),
    ]
}

fn verdict(one: &Assessment) -> String {
    let name = &one.system.name;
    if one.relation == Relation::Impossible {
        return format!(
            "{name} does not scale: its overhead grows with the workers and keeps pace with the \
             work, so a larger problem does not help."
        );
    }
    let Some(growth) = one.scalability else {
        return match one.trend {
            Some(trend) => format!(
                "{name} has no symbolic solution. Solved numerically, the memory of a worker \
                 grows about like {}.",
                power_of_p(trend.memory_per_worker)
            ),
            None => format!(
                "{name} has no symbolic solution. Solved numerically, no size up to 1e60 holds \
                 the efficiency on {}.",
                workers(TREND_WORKERS[1])
            ),
        };
    };
    let (rating, grows) = match growth.rating() {
        Rating::Perfect => ("perfectly", "need not grow: it is"),
        Rating::Good => ("well", "must grow only like"),
        Rating::Poor => ("poorly", "must grow like"),
        Rating::DependsOnEfficiency => ("only at a low efficiency", "must grow like"),
    };
    format!("{name} scales {rating}. The memory of a worker {grows} {growth}.")
}

fn capacity(one: &Assessment, goal: &Goal) -> Option<String> {
    let holds = format!(
        "With a memory of {} a worker, {} holds {} efficiency",
        goal.memory.map(number)?,
        one.system.name,
        exact_percent(goal.efficiency)
    );
    Some(match one.capacity? {
        Capacity::Never => format!("{holds} on no count of workers above 1."),
        Capacity::MemoryRunsOut(count) => format!(
            "{holds} up to {}. Memory runs out at {}.",
            workers(f64::from(count - 1)),
            value(count.into())
        ),
        Capacity::NoSize(count) => format!(
            "{holds} up to {}. From {} on, no size is enough.",
            workers(f64::from(count - 1)),
            value(count.into())
        ),
        Capacity::Lasts(count) => {
            format!(
                "{holds} up to {}, the most that was tried.",
                workers(count.into())
            )
        }
    })
}
