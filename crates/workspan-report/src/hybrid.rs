//! The best split into ranks and threads at each core count.

use serde_json::{Value, json};
use workspan_model::hybrid::{Contest, Split};
use workspan_model::{Seconds, WorkerUnit, text};

use crate::document::{Document, Section};
use crate::table::{Cell, Table};

/// Adds a verdict on the splits, if the study compares any.
pub(crate) fn add_to(document: &mut Document, contests: &[Contest]) {
    let contested = contests.iter().filter(|contest| contest.splits.len() > 1);
    let Some(largest) = contested.max_by_key(|contest| contest.cores) else {
        return;
    };
    let several_programs = contests
        .iter()
        .any(|contest| contest.program != largest.program);
    let each = |cell: &dyn Fn(&Contest) -> Cell| Vec::from_iter(contests.iter().map(cell));
    let table = Table::new("splits")
        .column(
            "Series",
            each(&|contest| several_programs.then(|| contest.program.clone()).into()),
        )
        .column(
            "Size",
            each(&|contest| contest.size.map(Cell::Exact).into()),
        )
        .column("Cores", each(&|contest| Cell::Exact(contest.cores as f64)))
        .column("Fastest", each(&|contest| name(&contest.splits[0]).into()))
        .column(
            "Time",
            each(&|contest| Seconds(contest.splits[0].time.value).into()),
        )
        .column(
            "Lead",
            each(&|contest| contest.lead().map(|lead| Cell::Factor(lead.value)).into()),
        )
        .column(
            "Over",
            each(&|contest| contest.splits.get(1).map(name).into()),
        )
        .column(
            "Note",
            each(&|contest| {
                (contest.is_decided() == Some(false))
                    .then_some("within the noise")
                    .into()
            }),
        );
    let section = Section::new("Ranks and threads")
        .with_all(sentence(largest, several_programs))
        .with(table);
    document.verdicts.push(section);
}

/// The value of the key `splits`.
pub(crate) fn json(contests: &[Contest]) -> Value {
    let split = |split: &Split| json!({"workers": split.workers, "threads": split.threads, "seconds": split.time.value});
    let contest = |contest: &Contest| {
        json!({
            "series": contest.program,
            "size": contest.size,
            "cores": contest.cores,
            "decided": contest.is_decided(),
            "fastest_first": Vec::from_iter(contest.splits.iter().map(split)),
        })
    };
    contests.iter().map(contest).collect()
}

fn sentence(contest: &Contest, names_program: bool) -> Option<String> {
    let (best, next) = (name(&contest.splits[0]), name(contest.splits.get(1)?));
    let mut place = format!("On {}", text::count(contest.cores as usize, "core"));
    place.extend(
        contest
            .size
            .map(|size| format!(" at n = {}", text::exact(size))),
    );
    place.extend(names_program.then(|| format!(" with {}", contest.program)));
    let lead = text::factor(contest.lead()?.value);
    Some(match contest.is_decided() {
        Some(true) => format!("{place}, use {best}: it is {lead} as fast as {next}."),
        Some(false) => format!("{place}, {best} and {next} are level within the noise."),
        None => format!(
            "{place}, {best} was {lead} as fast as {next}. Only repeats (-r) can tell that from noise."
        ),
    })
}

fn name(split: &Split) -> String {
    let (workers, threads) = (
        split.unit.count(split.workers),
        WorkerUnit::Threads.count(split.threads),
    );
    match split.unit {
        WorkerUnit::Nodes => format!("{workers} with {threads} a rank"),
        _ => format!("{workers} × {threads}"),
    }
}
