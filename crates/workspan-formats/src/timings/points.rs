//! What is done to points once their rows are read.

use rustc_hash::FxHashMap;
use workspan_model::study::{Point, Run, Series, Summary};
use workspan_model::{Seconds, Workers};

use super::names;

/// A lone mean is not a run, and gives no interval.
pub(super) fn summarise(point: &mut Point) {
    if let [run] = point.runs.as_slice() {
        let usage = run.usage.as_deref().copied();
        point.summary = Some(Summary {
            time: run.time,
            runs: None,
            usage,
        });
        point.runs.clear();
    }
}

/// The time of a point's first run, or else its summary.
pub(super) fn first_time(point: &Point) -> Option<Seconds> {
    let run = point.runs.first().map(|run| run.time);
    run.or(point.summary.map(|summary| summary.time))
}

/// Speedups are over one worker, unless the first is 1, or one worker's is not.
pub(super) fn add_baselines(series: &mut Series) {
    let mut firsts: FxHashMap<Option<u64>, (Workers, Seconds)> = FxHashMap::default();
    for point in &series.points {
        if let Some(time) = first_time(point) {
            let first = firsts
                .entry(point.size.map(f64::to_bits))
                .or_insert((point.workers, time));
            if point.workers < first.0 {
                *first = (point.workers, time);
            }
        }
    }
    for (size, (workers, _)) in firsts.into_iter().filter(|(_, (_, time))| time.0 != 1.0) {
        let mut baseline = Point::new(Workers::ONE, size.map(f64::from_bits));
        baseline.summary = Some(Summary {
            time: Seconds(1.0),
            runs: None,
            usage: None,
        });
        let points = if workers == Workers::ONE {
            &mut series.reference
        } else {
            &mut series.points
        };
        merge(points, vec![baseline]);
    }
}

/// Makes a serial program under a name of its own the reference of all the others, and drops the
/// series without points. Of several serial programs, none is known to fit a given series.
pub(super) fn share_reference(all: &mut Vec<Series>) {
    let has_others = all.len() > 1;
    for series in all
        .iter_mut()
        .filter(|series| has_others && names::is_reference(&series.name))
    {
        if series
            .points
            .iter()
            .all(|point| point.workers == Workers::ONE)
        {
            series.reference.append(&mut series.points);
        }
    }
    let mut alone: Vec<Series> = all
        .extract_if(.., |series| series.points.is_empty())
        .collect();
    alone.retain(|series| !series.reference.is_empty());
    if let [serial] = alone.as_slice() {
        for series in all.iter_mut().filter(|series| series.reference.is_empty()) {
            series.reference.clone_from(&serial.reference);
        }
    }
}

/// Adds points, pooling those of one worker count and size.
pub(super) fn merge(points: &mut Vec<Point>, more: Vec<Point>) {
    for mut point in more {
        match points
            .iter_mut()
            .find(|known| (known.workers, known.size) == (point.workers, point.size))
        {
            Some(known) => {
                // Several means are as good as so many runs.
                let summaries = known.summary.take().into_iter().chain(point.summary);
                known
                    .runs
                    .extend(summaries.map(|summary| Run::timed(summary.time)));
                known.runs.append(&mut point.runs);
                known.failures.append(&mut point.failures);
            }
            None => points.push(point),
        }
    }
}
