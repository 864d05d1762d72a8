//! Whether the runs can be trusted: failures, noise and drift.

use super::counts;
use crate::analysis::{Curve, Setting};
use crate::finding::{Finding, FindingKind};
use crate::stats::median_of;
use crate::study::{Failure, FailureKind, Point};
use crate::text;

/// A median that is known no better than this is noisy.
const NOISY: f64 = 0.10;
/// A smaller change from the first rounds to the last is not worth a finding.
const LEAST_DRIFT: f64 = 1.05;
/// In standard deviations. Three rising rounds of three points just pass; chance does in 1 of 60.
const DRIFT_SCORE: f64 = 2.4;
const QUOTED_LINES: usize = 3;

/// One finding for each kind of failure, among the program's runs and among the reference's.
pub(super) fn failures(setting: Setting<'_>) -> Vec<Finding> {
    let series = setting.series;
    let mut findings = Vec::new();
    for (points, is_reference) in [(&series.points, false), (&series.reference, true)] {
        let mut failed: Vec<(&Point, &Failure)> = points
            .iter()
            .flat_map(|point| point.failures.iter().map(move |failure| (point, failure)))
            .collect();
        failed.sort_by_key(|(_, failure)| failure.kind);
        for alike in failed.chunk_by(|(_, a), (_, b)| a.kind == b.kind) {
            let place = match is_reference {
                true => "of the reference".into(),
                false => format!(
                    "on {}",
                    counts(
                        alike.iter().map(|(point, _)| point.workers).collect(),
                        setting
                    )
                ),
            };
            findings.push(failure(alike.len(), &place, alike[alike.len() - 1].1));
        }
    }
    findings
}

fn failure(count: usize, place: &str, last: &Failure) -> Finding {
    let mut text = format!("{} {place} {}", text::count(count, "run"), last.kind.verb());
    if !last.detail.is_empty() {
        text += &format!(" ({})", last.detail);
    }
    text += match (last.kind, count) {
        (FailureKind::TimedOut, _) => {
            ". Such runs rank as the slowest, and a count where most timed out has no time."
        }
        (_, 1) => " and is left out.",
        _ => " and are left out.",
    };
    let lines: Vec<&str> = last
        .last_output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    if !lines.is_empty() {
        text += &format!(
            " Last output: “{}”",
            lines[lines.len().saturating_sub(QUOTED_LINES)..].join(" ⏎ ")
        );
    }
    let next_step = match last.kind {
        // Such a detail ends in its own remedy.
        FailureKind::Failed if last.detail.contains("; ") => "Do that, and start the study again.",
        FailureKind::Failed => "Run the command by itself with that count to see why.",
        FailureKind::TimedOut => "Look for a hang, or raise the time limit.",
        FailureKind::OutOfMemory => "Ask for more memory, or use a smaller size.",
        FailureKind::Cancelled | FailureKind::Preempted => "Measure those points again.",
    };
    Finding::new(FindingKind::Failed, text, next_step)
}

pub(super) fn noise(curves: &[Curve], setting: Setting<'_>) -> Option<Finding> {
    let errors = curves.iter().flat_map(Curve::usable);
    let errors =
        errors.filter_map(|(point, metrics)| Some((point.workers, metrics.time.relative_error()?)));
    let (workers, errors): (Vec<_>, Vec<_>) = errors.filter(|&(_, error)| error > NOISY).unzip();
    let worst = errors.into_iter().reduce(f64::max)?;
    Some(Finding::new(
        FindingKind::Noisy,
        format!(
            "The runs are noisy: on {} the median is uncertain by up to ±{}.",
            counts(workers, setting),
            text::percent(worst)
        ),
        "Stop other work on the machine, make more runs, or use a larger problem.",
    ))
}

/// Pools, over the points, the rank correlation of each point's times with their rounds.
pub(super) fn drift(setting: Setting<'_>) -> Option<Finding> {
    let histories: Vec<Vec<f64>> = setting
        .series
        .points
        .iter()
        .map(history)
        .filter(|times| times.len() >= 3)
        .collect();
    let score = histories.iter().map(|times| rank_score(times)).sum::<f64>()
        / (histories.len() as f64).sqrt();
    let change = median_of(histories.iter().filter_map(|times| {
        let third = times.len() / 3;
        let median = |times: &[f64]| median_of(times.iter().copied());
        Some(median(&times[times.len() - third..])? / median(&times[..third])?)
    }))?;
    let (direction, size) = match change {
        LEAST_DRIFT.. if score > DRIFT_SCORE => ("longer", change - 1.0),
        _ if score < -DRIFT_SCORE && change.recip() > LEAST_DRIFT => ("shorter", 1.0 - change),
        _ => return None,
    };
    Some(Finding::new(
        FindingKind::Drift,
        format!(
            "The times drift: runs in the last rounds are {} {direction} than in the first. \
             The rounds are interleaved, so the drift falls on every worker count alike.",
            text::percent(size)
        ),
        "Look for heat, other load, or state that builds up between runs: `--prepare` resets state, \
         and `--warmup` fills caches.",
    ))
}

/// A point's times in the order of their rounds.
fn history(point: &Point) -> Vec<f64> {
    let mut runs: Vec<(u32, f64)> = point
        .runs
        .iter()
        .filter_map(|run| Some((run.round?, run.time.0)))
        .collect();
    runs.sort_by_key(|&(round, _)| round);
    runs.into_iter().map(|(_, time)| time).collect()
}

/// Spearman's correlation of `times` with their order, in standard deviations of pure chance.
fn rank_score(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    let n = times.len() as f64;
    // Equal times share the mean of their ranks, so that they show no trend.
    let rank = |time: f64| {
        (sorted.partition_point(|&t| t < time) + sorted.partition_point(|&t| t <= time)) as f64
            / 2.0
    };
    let products = times
        .iter()
        .enumerate()
        .map(|(order, &time)| (order as f64 + 0.5 - n / 2.0) * (rank(time) - n / 2.0));
    products.sum::<f64>() * 12.0 / (n * (n * n - 1.0)) * (n - 1.0).sqrt()
}
