//! What the figures say. Each finding carries its evidence and a next step.

mod cpu_time;
mod hardware;
mod limit;
mod measurement;
mod shape;
mod trend;

pub(super) use cpu_time::is_disturbed;
pub(super) use limit::asks_for_a_doubling;

use super::{Curve, Setting};
use crate::finding::{Finding, FindingKind};
use crate::stats::Estimate;
use crate::text;

/// A smaller ratio is not worth a finding, however certain it is.
const LEAST_EFFECT: f64 = 1.03;

/// The same for a ratio of single runs or summaries, whose noise is unknown.
const LEAST_UNREPEATED_EFFECT: f64 = 1.05;

/// What concerns the measurement of a series, as against its program.
pub(super) fn about_measurement(curves: &[Curve], setting: Setting<'_>) -> Vec<Finding> {
    let mut findings = setting.series.observations.clone();
    // Failures that follow from a changed state would only distract from it.
    if !state_changed(setting) {
        findings.extend(measurement::failures(setting));
    }
    findings.extend(measurement::drift(setting));
    findings.extend(cpu_time::busy_machine(curves).or_else(|| measurement::noise(curves, setting)));
    findings.extend(cpu_time::unconfined(curves, setting));
    findings.extend(hardware::oversubscribed(curves, setting));
    findings.sort_by_key(|finding| finding.kind);
    findings
}

/// What limits the program on one curve.
pub(super) fn about_program(curve: &Curve, setting: Setting<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if state_changed(setting) {
        return findings;
    }
    if let Some(no_effect) = shape::no_effect(curve, setting) {
        // A flat curve also fits a serial fraction of 100%, which would blame the wrong thing.
        findings.push(no_effect);
        findings.extend(cpu_time::binding(curve, setting));
    } else {
        if !curve.disturbed {
            findings.extend(shape::slowdown(curve, setting));
            findings.extend(shape::superlinear(curve, setting));
            findings.extend(limit::diagnose(curve, !findings.is_empty(), setting));
        }
        findings.extend(cpu_time::cpus_only(curve, setting));
        findings.extend(hardware::node_boundary(curve, setting));
        findings.extend(hardware::lesser_cores(curve, setting));
        findings.extend(hardware::control(curve, setting));
    }
    findings.extend(cpu_time::extra(curve, setting).filter(|_| !curve.disturbed));
    findings.sort_by_key(|finding| finding.kind);
    findings
}

/// Whether later runs did another job than the first, so that their times say nothing.
pub(super) fn state_changed(setting: Setting<'_>) -> bool {
    setting
        .series
        .observations
        .iter()
        .any(|finding| finding.kind == FindingKind::StateChanged)
}

/// Whether a ratio is above 1 by enough to matter, and by more than its noise.
fn stands_out(ratio: &Estimate) -> bool {
    match ratio.interval {
        Some(interval) => ratio.value > LEAST_EFFECT && interval.low > 1.0,
        None => ratio.value > LEAST_UNREPEATED_EFFECT,
    }
}

/// Several counts in words: `4, 8 and 16 threads`.
fn counts(mut workers: Vec<crate::Workers>, setting: Setting<'_>) -> String {
    workers.sort();
    workers.dedup();
    match workers[..] {
        [only] => setting.count(only),
        _ => format!("{} {}", text::list(workers), setting.series.unit.plural()),
    }
}
