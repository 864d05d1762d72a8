//! What shows in a curve's shape alone: flat, falling back, or better than ideal.

use super::{counts, stands_out};
use crate::analysis::{Curve, Metrics, Setting};
use crate::finding::{Finding, FindingKind};
use crate::study::Scaling;
use crate::text;

/// A speedup within this factor of 1 is no speedup.
const FLAT: f64 = 1.1;
/// Workers must grow by this factor before a flat curve means anything.
const LEAST_GROWTH: f64 = 1.5;

pub(super) fn no_effect(curve: &Curve, setting: Setting<'_>) -> Option<Finding> {
    let ((first, _), (last, at_last)) = (curve.baseline()?, curve.usable().next_back()?);
    let growth = last.workers.as_f64() / first.workers.as_f64();
    let is_flat = |Metrics { speedup, .. }: &Metrics| {
        // A wide interval holds 1 too, but does not rule out a real gain.
        let lost_in_noise = speedup.low() <= 1.0 && (1.0..LEAST_GROWTH).contains(&speedup.high());
        (FLAT.recip()..FLAT).contains(&speedup.value) && speedup.high() < growth.max(2.0)
            || lost_in_noise
    };
    if growth < LEAST_GROWTH || !curve.usable().all(|(_, metrics)| is_flat(metrics)) {
        return None;
    }
    let mut text = format!(
        "The worker count has no effect: the speedup on {} is {}.",
        setting.count(last.workers),
        at_last.speedup.describe(text::factor)
    );
    if let Some(usage) = at_last.usage {
        text += &format!(" It kept {:.1} cores busy.", usage.cpu() / usage.wall);
    }
    let next_step = if curve.disturbed {
        "The other work on the machine may be the whole cause."
    } else if first.workers.get() > 1 {
        "Measure smaller counts, down to 1: it may have stopped scaling before the first one here."
    } else {
        "Check that the count reaches the program, through `{p}` or a variable that it reads. \
         If it does, the input is too small to be split, or the program is serial or waits for something else."
    };
    Some(Finding::new(FindingKind::NoEffect, text, next_step))
}

pub(super) fn slowdown(curve: &Curve, setting: Setting<'_>) -> Option<Finding> {
    let fastest = curve.advice?.fastest;
    let best = curve.at(fastest)?;
    let later = curve.usable().filter(|(point, _)| point.workers > fastest);
    let losses = later.map(|(point, metrics)| {
        let work = (point.workers.as_f64() / fastest.as_f64()).powf(setting.work_exponent());
        (
            point.workers,
            metrics.time.over(&best.time).map(|ratio| ratio / work),
        )
    });
    let (worst, loss) = losses
        .filter(|(_, loss)| stands_out(loss))
        .max_by(|(_, a), (_, b)| a.value.total_cmp(&b.value))?;
    Some(Finding::new(
        FindingKind::Slowdown,
        format!(
            "Past {} it slows down: the same work takes {} as long on {worst}.",
            setting.count(fastest),
            loss.describe(text::factor)
        ),
        format!(
            "Use no more than {}, or solve a larger problem.",
            setting.count(fastest)
        ),
    ))
}

pub(super) fn superlinear(curve: &Curve, setting: Setting<'_>) -> Option<Finding> {
    let above = curve
        .usable()
        .filter(|(_, metrics)| stands_out(&metrics.efficiency));
    let peak = above
        .clone()
        .map(|(_, metrics)| metrics.efficiency)
        .max_by(|a, b| a.value.total_cmp(&b.value))?;
    let cause = match setting.series.scaling {
        Scaling::Strong => {
            "Usually each worker's share has begun to fit in cache or memory, or the parallel run does less work."
        }
        Scaling::Weak { .. } => "Usually the work grows more slowly than the size.",
    };
    Some(Finding::new(
        FindingKind::Superlinear,
        format!(
            "The speedup is superlinear on {}: efficiency reaches {}. {cause}",
            counts(above.map(|(point, _)| point.workers).collect(), setting),
            peak.describe(text::percent)
        ),
        "Check that every count computes the same result. A slow baseline flatters all later points, \
         so judge them by the efficiency per doubling too.",
    ))
}
