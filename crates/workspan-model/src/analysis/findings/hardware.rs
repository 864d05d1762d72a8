//! Losses that are the machine's, and not the code's.

use super::{counts, stands_out};
use crate::analysis::{Curve, Setting, Standing};
use crate::finding::{Finding, FindingKind};
use crate::text;

/// A step that is less efficient than the one before by this factor is a break in the curve.
const BREAK: f64 = 1.15;

pub(super) fn oversubscribed(curves: &[Curve], setting: Setting<'_>) -> Option<Finding> {
    let machine = setting.method.machine.as_ref()?;
    let points = curves
        .iter()
        .flat_map(Curve::timed)
        .filter(|(point, _)| point.standing == Standing::Oversubscribed);
    let workers: Vec<_> = points.map(|(point, _)| point.workers).collect();
    let limit = match machine.cpu_quota {
        Some(quota) if quota < f64::from(machine.cpus) => format!(
            "a cgroup quota allows only {} CPUs' time",
            text::exact(quota)
        ),
        _ => format!(
            "the study had only {}",
            text::count(machine.cpus as usize, "CPU")
        ),
    };
    (!workers.is_empty()).then(|| {
        Finding::new(
            FindingKind::Oversubscribed,
            format!("The runs on {} are oversubscribed, as {limit}. They stay out of the fit and the advice.", counts(workers, setting)),
            "Measure those counts where there is a core for each worker.",
        )
    })
}

pub(super) fn lesser_cores(curve: &Curve, setting: Setting<'_>) -> Option<Finding> {
    let lesser = curve
        .usable()
        .filter(|(point, _)| point.standing != Standing::FullCores);
    let (first, last) = (lesser.clone().next()?.0, lesser.clone().next_back()?.0);
    let cause = match (first.standing, last.standing) {
        (_, Standing::SlowCores) => "run on slower cores",
        (Standing::SharedCores, _) => "share a physical core through SMT",
        _ => "run on slower cores or share a core through SMT",
    };
    Some(Finding::new(
        FindingKind::Hardware,
        format!(
            "On {}, some workers {cause}. Even perfect code loses efficiency there, so those counts stay out of the fit \
             and the verdict on the code.",
            counts(lesser.map(|(point, _)| point.workers).collect(), setting)
        ),
        "Add `--control` to measure what the machine itself can give.",
    ))
}

pub(super) fn control(curve: &Curve, setting: Setting<'_>) -> Option<Finding> {
    let controlled = curve
        .usable()
        .filter_map(|(point, metrics)| Some((point, metrics, metrics.control_slowdown?)));
    let (point, metrics, slowdown) = controlled
        .rev()
        .find(|(.., slowdown)| stands_out(slowdown))?;
    Some(Finding::new(
        FindingKind::Hardware,
        format!(
            "The machine itself gives a speedup of only {} on {}: that many independent copies take {} as long as one. \
             The program reaches {} of that, and the verdict on the code allows for it.",
            text::factor(point.workers.as_f64() / slowdown.value),
            setting.count(point.workers),
            slowdown.describe(text::factor),
            text::percent(metrics.efficiency.value * slowdown.value)
        ),
        "A falling clock, shared cores or shared memory bandwidth does this. Only the last can be eased in the code.",
    ))
}

pub(super) fn node_boundary(curve: &Curve, setting: Setting<'_>) -> Option<Finding> {
    let per_node = f64::from(setting.method.machine.as_ref()?.cores_per_node?);
    let (within, before) = curve
        .usable()
        .rfind(|(point, _)| setting.cores(point.workers) <= per_node)?;
    let (across, after) = curve
        .usable()
        .find(|(point, _)| point.workers > within.workers)?;
    let step = after.doubling_efficiency?;
    // With a single node as the baseline, the step after is the only one to compare with.
    let next = || {
        curve
            .usable()
            .find(|(point, _)| point.workers > across.workers)?
            .1
            .doubling_efficiency
    };
    let usual = before.doubling_efficiency.or_else(next)?;
    let drop = usual.over(&step);
    (drop.value > BREAK && stands_out(&drop)).then(|| {
        Finding::new(
            FindingKind::NodeBoundary,
            format!(
                "There is a step at the node boundary: from {} on one node to {} on several, the efficiency per doubling \
                 is {}, against {} next to it.",
                setting.count(within.workers),
                across.workers,
                text::percent(step.value),
                text::percent(usual.value)
            ),
            "Messages cross the network from here on. Fill whole nodes, or try fewer ranks with more threads each.",
        )
    })
}
