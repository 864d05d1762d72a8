//! How a study was measured, in words, for the report's method section.

use workspan_model::study::Scaling;
use workspan_model::{Seconds, text};

use super::{History, Launcher, Plan, Repeats, TimeFrom, Word};

const WALL_CLOCK: &str = "wall clock, from start to exit";

/// A fact as it may be shared. Those listed here are made of our own words and numbers alone.
pub(super) fn shareable((label, value): &(String, String)) -> Option<(String, String)> {
    let value = match label.as_str() {
        "Time" if value != WALL_CLOCK => "as the program reported it",
        "Time" | "Allocations" | "Workers" | "Sizes" | "Repeats" | "Warm-up" | "Time limit" => {
            value
        }
        _ => return None,
    };
    Some((label.clone(), value.into()))
}

pub(super) fn facts(
    plan: &Plan,
    histories: &[History],
    time_from: Option<&TimeFrom>,
) -> Vec<(String, String)> {
    let line = |word: &Option<Word>| word.as_ref().map(|word| word.text().into_owned());
    let started = histories
        .iter()
        .find_map(History::session)
        .map(|session| session.started);
    let facts = [
        ("Command", Some(plan.command_line())),
        (
            "Started",
            started.map(|time| time.strftime("%Y-%m-%d %H:%M UTC").to_string()),
        ),
        ("Launcher", launcher(&plan.launcher)),
        ("Allocations", allocations(histories)),
        ("Workers", Some(workers(plan))),
        (
            "Sizes",
            match plan.scaling {
                Scaling::Weak { alpha } => Some(format!("n grows as p^{}", text::exact(alpha))),
                Scaling::Strong => None,
            },
        ),
        (
            "Time",
            Some(match time_from {
                Some(time_from) => format!("{time_from} in the output"),
                None => WALL_CLOCK.into(),
            }),
        ),
        ("Repeats", Some(repeats(plan, histories))),
        (
            "Warm-up",
            (plan.warmup > 0)
                .then(|| format!("{} a point", text::count(plan.warmup as usize, "run"))),
        ),
        (
            "Time limit",
            plan.timeout.map(|limit| format!("{limit} a run")),
        ),
        ("Reference", line(&plan.reference)),
        ("Input", line(&plan.input)),
        ("Set-up", line(&plan.setup)),
        ("Before each run", line(&plan.prepare)),
        ("Clean-up", line(&plan.cleanup)),
    ];
    facts
        .into_iter()
        .filter_map(|(label, value)| Some((label.to_owned(), value?)))
        .collect()
}

fn launcher(launcher: &Launcher) -> Option<String> {
    let (program, options) = match launcher {
        Launcher::Local => return None,
        Launcher::Mpi(mpi) => (mpi.program.clone(), &mpi.options),
        Launcher::Slurm(slurm) => (Word::from("srun"), &slurm.options),
    };
    Some(Word::line(&[&[program], options.as_slice()].concat()))
}

fn allocations(histories: &[History]) -> Option<String> {
    let mut jobs = Vec::new();
    let mut charged = Seconds(0.0);
    for history in histories {
        let Some(allocation) = history
            .session()
            .and_then(|session| session.allocation.as_ref())
        else {
            continue;
        };
        charged = charged
            + history.runs().map(|run| run.wall).sum::<Seconds>() * f64::from(allocation.cpus);
        let node = if allocation.whole_nodes {
            "whole node"
        } else {
            "shared node"
        };
        let cpus = text::count(allocation.cpus as usize, "CPU");
        jobs.push(format!(
            "{cpus} on {}",
            text::count(allocation.nodes as usize, node)
        ));
    }
    jobs.dedup();
    let core_hours = text::number(charged.0 / 3600.0);
    (!jobs.is_empty()).then(|| {
        format!(
            "{}; the runs held {core_hours} core-hours of them",
            jobs.join("; ")
        )
    })
}

fn workers(plan: &Plan) -> String {
    let passed = match (&plan.launcher, plan.thread_variables) {
        (Launcher::Local, false) => "passed as {p}",
        (Launcher::Local, true) => "passed in the usual thread-count variables",
        _ => "passed to the launcher",
    };
    let placed = match (plan.confined, plan.through_launcher) {
        (true, _) => "each run confined to that many CPUs",
        (false, true) => "bound to CPUs by the launcher",
        (false, false) => "free to use every CPU",
    };
    format!("{passed}; {placed}")
}

fn repeats(plan: &Plan, histories: &[History]) -> String {
    match plan.repeats {
        Repeats::Exactly(1) => "1 run a point".into(),
        Repeats::Exactly(runs) => format!("{runs} runs a point, in rounds"),
        Repeats::UntilTight { budget } => {
            let stop = histories.iter().rev().find_map(History::stop);
            let stopped = stop.map(|stop| format!("; stopped because {}", stop.because()));
            format!(
                "interleaved rounds, until each median is within {} or {budget} are spent{}",
                text::percent(Repeats::TIGHT),
                stopped.unwrap_or_default()
            )
        }
    }
}
