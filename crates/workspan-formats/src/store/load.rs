//! From records to a [`Study`].

use std::collections::{HashMap, HashSet};

use workspan_model::machine::Machine;
use workspan_model::stats::median_of;
use workspan_model::study::{FailureKind, Method, Point, Run, Series, Study};
use workspan_model::{Seconds, WorkerUnit, Workers, hybrid};

use super::{
    Case, Error, History, Plan, Purpose, Record, Role, Session, Store, TimeFrom, facts,
    observations,
};

pub(super) fn reread_times(
    store: &Store,
    histories: &mut [History],
    time_from: &TimeFrom,
) -> Result<(), Error> {
    for record in histories.iter_mut().flat_map(|history| &mut history.0) {
        let Record::Run(run) = record else { continue };
        if run.failure.is_some() {
            continue;
        }
        // A cut log keeps the lines that the plan's pattern matched, but no others.
        let planned = store
            .plan
            .time_from
            .as_ref()
            .map(|planned| planned.regex().as_str());
        let output = store.log(run)?;
        let part = match run.log_cut && planned != Some(time_from.regex().as_str()) {
            true => time_from.safe_part(&output),
            false => Some(output.as_slice()),
        };
        let part = part.ok_or_else(|| Error::Pattern {
            pattern: time_from.regex().to_string(),
            problem: "only the start and end of these runs' long output were kept, so matches may be missing; use --pick first or last, or run the study again".into(),
        })?;
        time_from.apply(run, part);
    }
    Ok(())
}

pub(super) fn study(store: &Store, histories: &[History], time_from: Option<&TimeFrom>) -> Study {
    let plan = &store.plan;
    let completed: HashSet<usize> = histories
        .iter()
        .flat_map(History::completed_cases)
        .copied()
        .collect();
    let points = points(plan, histories, &completed);
    let machine = machine(plan, histories);

    let mut curves: Vec<Vec<usize>> = Vec::new();
    let mut positions = HashMap::new();
    let mut references: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, case) in plan.cases.iter().enumerate() {
        if case.role == Role::Reference {
            references.entry(&case.series).or_default().push(index);
            continue;
        }
        let position = *positions
            .entry((&case.series, case.threads))
            .or_insert(curves.len());
        curves.resize(curves.len().max(position + 1), Vec::new());
        curves[position].push(index);
    }
    let series = curves.into_iter().map(|mut cases| {
        let first = &plan.cases[cases[0]];
        cases.extend(references.get(first.series.as_str()).into_iter().flatten());
        let with_role = |role| {
            let cases = cases.iter().filter(|&&case| plan.cases[case].role == role);
            cases.map(|&case| points[case].clone()).collect()
        };
        Series {
            name: match first.threads {
                Some(threads) => hybrid::series_name(&first.series, threads),
                None => first.series.clone(),
            },
            unit: plan.unit,
            cores_per_worker: cores_per_worker(plan, first, machine.as_ref()),
            scaling: plan.scaling,
            points: with_role(Role::Program),
            reference: with_role(Role::Reference),
            control: with_role(Role::Control),
            observations: observations::of(store, histories, &cases, &points, &completed),
            ..Series::default()
        }
    });
    Study {
        title: plan.name.clone().unwrap_or_else(|| plan.command_line()),
        series: series.collect(),
        method: Method {
            facts: facts::facts(plan, histories, time_from),
            machine,
            confined: plan.confined,
            through_launcher: plan.through_launcher,
            ..Method::default()
        },
    }
}

/// A point for each of the plan's cases.
fn points(plan: &Plan, histories: &[History], completed: &HashSet<usize>) -> Vec<Point> {
    let mut points: Vec<Point> = plan
        .cases
        .iter()
        .map(|case| Point::new(case.workers, case.size))
        .collect();
    let mut start_ups = vec![Vec::new(); points.len()];
    for run in histories.iter().flat_map(History::runs) {
        let point = &mut points[run.case];
        match (run.purpose, run.outcome()) {
            (Purpose::Sample, Ok(time)) => {
                start_ups[run.case].push((run.wall - time).0);
                point.runs.push(Run {
                    time,
                    usage: run.usage.map(Box::new),
                    round: Some(run.round),
                });
            }
            // An interruption that was made up for says nothing about the program.
            (Purpose::Sample, Err(failure))
                if failure.kind == FailureKind::Cancelled && completed.contains(&run.case) => {}
            (Purpose::Sample, Err(failure)) => point.failures.push(failure.clone()),
            (Purpose::Warmup | Purpose::Recheck, _) => {}
        }
    }
    for (point, start_ups) in points.iter_mut().zip(start_ups) {
        point.start_up = median_of(start_ups).filter(|&it| it > 0.0).map(Seconds);
    }
    points
}

/// The largest machine or allocation that any writer had.
fn machine(plan: &Plan, histories: &[History]) -> Option<Machine> {
    let sessions = || histories.iter().filter_map(History::session);
    let largest = sessions()
        .map(|session| &session.machine)
        .max_by_key(|machine| machine.cpus)?;
    // A job that fills its nodes has them whole anywhere. One that does not shows the site's rule.
    let got_more_than_asked = |session: &Session| {
        let asked = session
            .cases
            .iter()
            .map(|&case| plan.cases[case].total_threads())
            .max();
        session
            .allocation
            .as_ref()
            .is_some_and(|allocation| allocation.whole_nodes && Some(allocation.cpus) > asked)
    };
    Some(Machine {
        whole_nodes: plan.has_jobs() && sessions().any(got_more_than_asked),
        ..largest.clone()
    })
}

fn cores_per_worker(plan: &Plan, case: &Case, machine: Option<&Machine>) -> Option<u32> {
    match plan.unit {
        WorkerUnit::Nodes => machine?.cores_per_node,
        _ => case
            .threads
            .map(Workers::get)
            .filter(|&threads| threads > 1),
    }
}
