//! The fitted law, in words.

use workspan_model::Seconds;
use workspan_model::finding::FindingKind;
use workspan_model::fit::{Fit, Growth, Law};
use workspan_model::stats::Estimate;
use workspan_model::study::Measure;
use workspan_model::text::{self, percent};

use super::Subject;
use crate::document::Block;

/// A law that misses by more than this does not explain the data.
const POOR_MISFIT: f64 = 0.1;

/// The law in one sentence, where the data can bear one.
pub(super) fn brief(subject: &Subject<'_>) -> Option<String> {
    let curve = subject
        .curve
        .filter(|curve| curve.on_full_cores().count() > 2)?;
    if curve
        .findings
        .iter()
        .any(|finding| finding.kind == FindingKind::NoEffect)
    {
        return None;
    }
    let fraction = curve.serial_fraction?.describe(percent);
    let (law, verb) = match curve.fit {
        Some(fit) if fit.misfit > POOR_MISFIT => (title(fit.law), "fits best, though poorly"),
        Some(fit) => (title(fit.law), "fits"),
        None => ("Gustafson's law", "fits"),
    };
    let name = if subject.name.is_empty() {
        String::new()
    } else {
        format!("{}: ", subject.name)
    };
    Some(format!(
        "{name}{law} {verb}, with a serial fraction of {fraction}."
    ))
}

pub(super) fn sentences(subject: &Subject<'_>) -> Vec<Block> {
    let Some(curve) = subject.curve else {
        return Vec::new();
    };
    let Some(fit) = curve.fit else {
        let gustafson = |fraction: Estimate| {
            format!(
                "Gustafson's law fits with a serial fraction of {}.",
                fraction.describe(percent)
            )
        };
        return Vec::from_iter(curve.serial_fraction.map(gustafson).map(Block::from));
    };
    // Without an absolute time, coefficients are shares of the time on one worker.
    let is_timed = subject.series.measure == Measure::Time;
    let show = |time: f64| {
        if is_timed {
            Seconds(time).to_string()
        } else {
            text::number(time / fit.one_worker.value)
        }
    };
    let terms = [(fit.serial.value, ""), (fit.parallel.value, " / p")]
        .into_iter()
        .filter(|&(time, _)| time > 0.0);
    let amdahl = Vec::from_iter(terms.map(|(time, divisor)| show(time) + divisor)).join(" + ");
    let mut facts = vec![("Serial fraction", fit.serial_fraction.describe(percent))];
    let formula = match fit.law {
        Law::Amdahl => amdahl,
        Law::Overhead {
            growth,
            coefficient,
        } => {
            facts.push((
                "Overhead",
                format!(
                    "{} · {}",
                    coefficient.describe(show),
                    growth_formula(growth)
                ),
            ));
            format!(
                "{amdahl} + {} · {}",
                show(coefficient.value),
                growth_formula(growth)
            )
        }
        Law::Knee { floor } => {
            facts.push(("Floor", floor.describe(show)));
            format!("max({amdahl}, {})", show(floor.value))
        }
    };
    let unit = subject.series.unit;
    facts.extend(fit.elbow().map(|elbow| {
        (
            "Stops gaining at",
            format!("{} {}", text::exact(elbow.round()), unit.plural()),
        )
    }));
    if is_timed && subject.outlook.forecaster.first().get() > 1 {
        facts.push(("T(1), extrapolated", fit.one_worker.describe(show)));
    }
    let left = if is_timed { "T(p)" } else { "T(p) / T(1)" };
    vec![
        format!("{}: {left} = {formula}. {}", title(fit.law), quality(&fit)).into(),
        Block::Facts(
            facts
                .into_iter()
                .map(|(label, value)| (label.into(), value))
                .collect(),
        ),
    ]
}

pub(super) fn growth_formula(growth: Growth) -> &'static str {
    match growth {
        Growth::Log => "log₂ p",
        Growth::Sqrt => "(√p − 1)",
        Growth::Linear => "(p − 1)",
    }
}

fn title(law: Law) -> &'static str {
    match law {
        Law::Amdahl => "Amdahl's law",
        Law::Overhead {
            growth: Growth::Linear,
            ..
        } => "The Universal Scalability Law",
        Law::Overhead { .. } => "Amdahl's law with overhead",
        Law::Knee { .. } => "A saturation knee",
    }
}

fn quality(fit: &Fit) -> String {
    if fit.misfit > POOR_MISFIT {
        format!(
            "It explains the times poorly: they are typically {} off.",
            percent(fit.misfit)
        )
    } else if fit.spare_points == 0 {
        "It has as many coefficients as there are counts, so other laws would fit as well.".into()
    } else {
        format!("The times are typically {} off it.", percent(fit.misfit))
    }
}
