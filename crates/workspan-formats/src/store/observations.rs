//! What a study's records show that its timings cannot.

use std::collections::{BTreeSet, HashSet};

use workspan_model::finding::{Finding, FindingKind};
use workspan_model::stats::median_of;
use workspan_model::study::{Point, Scaling};
use workspan_model::text;

use super::{History, Purpose, Record, Role, RunRecord, Store, Word};

/// A smaller speedup is what a command that only checks its outputs can get from more CPUs.
const LEAST_GAIN: f64 = 1.25;

/// The observations on the series that has these `cases`. `points` has one for every case.
pub(super) fn of(
    store: &Store,
    histories: &[History],
    cases: &[usize],
    points: &[Point],
    completed: &HashSet<usize>,
) -> Vec<Finding> {
    let is_incomplete = cases.iter().any(|case| !completed.contains(case));
    let stopped = failed_recheck(histories, cases)
        .or_else(|| done_by_warm_up(store, histories, cases))
        .or_else(|| {
            is_incomplete.then(|| incomplete(store, cases.iter().map(|&case| &points[case])))
        });
    let all = [
        stopped,
        left_processes(histories, cases).filter(|_| !store.plan().through_launcher),
        mixed_processors(histories),
    ];
    all.into_iter().flatten().collect()
}

fn left_processes(histories: &[History], cases: &[usize]) -> Option<Finding> {
    let runs = histories.iter().flat_map(History::runs);
    let left = runs.filter(|run| run.left_processes && run.failure.is_none());
    let count = left.filter(|run| cases.contains(&run.case)).count();
    (count > 0).then(|| {
        Finding::new(
            FindingKind::LeftProcesses,
            format!(
                "{} left processes behind, which were ended and are not in the times.",
                text::count(count, "run")
            ),
            "If they are part of the job, have the command `wait` for them. Start a server with --setup.",
        )
    })
}

/// After a warm-up, `make` has nothing left to do. A warm-up that only fills a cache is as slow,
/// but leaves runs that gain from more workers.
fn done_by_warm_up(store: &Store, histories: &[History], cases: &[usize]) -> Option<Finding> {
    let plan = store.plan();
    if plan.warmup == 0 || plan.scaling != Scaling::Strong {
        return None;
    }
    let good_runs = || {
        let runs = histories.iter().flat_map(History::runs);
        runs.filter(|run| run.outcome().is_ok())
    };
    let is_program = |case: usize| plan.cases[case].role == Role::Program;
    let warm_up = good_runs().find(|run| is_program(run.case) && cases.contains(&run.case))?;
    let is_on_curve = |&&case: &&usize| {
        is_program(case) && plan.cases[case].size == plan.cases[warm_up.case].size
    };
    let samples = |case: usize| {
        good_runs().filter(move |run| run.case == case && run.purpose == Purpose::Sample)
    };
    let first = samples(warm_up.case).next()?;
    if !first.is_faster(warm_up, RunRecord::ANOTHER_JOB) {
        return None;
    }
    let median = |case: usize| {
        median_of(
            samples(case)
                .flat_map(RunRecord::outcome)
                .map(|time| time.0),
        )
    };
    let times = Vec::from_iter(
        cases
            .iter()
            .filter(is_on_curve)
            .filter_map(|&case| median(case)),
    );
    let baseline = median(warm_up.case)?;
    let is_flat = times.len() > 1 && times.iter().all(|time| baseline / time < LEAST_GAIN);
    is_flat.then(|| {
        Finding::new(
            FindingKind::StateChanged,
            format!(
                "The warm-up took {} and the next run {}, and more workers gain nothing, so the warm-up seems to \
                 have left the timed runs nothing to do.",
                warm_up.wall, first.wall
            ),
            "Undo its work before each run with --prepare, as in --prepare 'make clean'. If it only filled a \
             cache, fill that with --setup instead.",
        )
    })
}

fn failed_recheck(histories: &[History], cases: &[usize]) -> Option<Finding> {
    let records = histories.iter().flat_map(|history| &history.0);
    records.rev().find_map(|record| match record {
        Record::StateChanged { case, finding } if cases.contains(case) => Some(finding.clone()),
        _ => None,
    })
}

/// Separate jobs may land on different kinds of node.
fn mixed_processors(histories: &[History]) -> Option<Finding> {
    let sessions = histories.iter().filter_map(History::session);
    let models: BTreeSet<&String> = sessions
        .filter_map(|session| session.machine.cpu_model.as_ref())
        .collect();
    (models.len() > 1).then(|| {
        Finding::new(
            FindingKind::Hardware,
            format!(
                "The jobs ran on different processors, {}, so the speedups compare those too.",
                text::list(&models)
            ),
            "Keep to one kind of node with --job-option=--constraint=FEATURE, or use --one-job.",
        )
    })
}

fn incomplete<'a>(store: &Store, points: impl Iterator<Item = &'a Point>) -> Finding {
    let lacking = match points.filter(|point| point.runs.is_empty()).count() {
        0 => "every point has a time, but from fewer runs than planned".into(),
        count => format!("there is no time yet for {}", text::count(count, "point")),
    };
    Finding::new(
        FindingKind::Incomplete,
        format!("The study has not finished: {lacking}."),
        format!(
            "Continue it with `workspan run --resume {}`.",
            Word::from(&store.folder)
        ),
    )
}
