//! The conclusions, in a few plain sentences.

use workspan_model::analysis::{Advice, Analysis, Curve, SeriesAnalysis};
use workspan_model::finding::FindingKind;
use workspan_model::study::Scaling;
use workspan_model::text::{factor, percent};

use super::{NamedCurve, measured};
use crate::document::{Block, Medium, Section};
use crate::table::{Cell, Table};

/// With more curves than this, a table says more than a verdict on each.
pub(crate) const MAX_CURVES_IN_TERMINAL: usize = 6;
pub(crate) const MAX_CURVES_ON_PAGE: usize = 50;

pub(super) fn sections(analysis: &Analysis, curves: &[NamedCurve<'_>]) -> Vec<Section> {
    let mut sections = Vec::new();
    if curves.len() > 1 {
        sections.push(Section::new("Verdict").with(overview(curves)));
    }
    for named in curves.iter().take(MAX_CURVES_ON_PAGE) {
        let NamedCurve {
            series,
            curve,
            name,
        } = named;
        let is_main = series
            .main_curve()
            .is_some_and(|main| std::ptr::eq(main, *curve));
        let cautions = series.cautions.iter().filter(|_| is_main);
        let mut findings: Vec<_> = cautions.chain(&curve.findings).cloned().collect();
        findings.sort_by_key(|finding| finding.kind);
        let section = Section::new(if name.is_empty() { "Verdict" } else { name })
            .with(Block::Headline(headline(series, curve)))
            .with_all(scaling(series, curve))
            .with_all(against_reference(series, curve))
            .with_all(findings);
        let in_terminal = is_main && analysis.series.len() <= MAX_CURVES_IN_TERMINAL;
        sections.push(if in_terminal {
            section
        } else {
            section.only_on(Medium::Page)
        });
    }
    if curves.iter().any(|named| named.curve.advice.is_some()) {
        let rule = format!(
            "The advice is the largest count, not past the fastest, with at least {} efficiency from the baseline (`--efficiency`).",
            percent(analysis.options.efficiency)
        );
        sections.push(Section::new("").with(Block::Note(rule)));
    }
    sections
}

/// How many workers to use.
pub(super) fn headline(series: &SeriesAnalysis, curve: &Curve) -> String {
    let advised = curve
        .advice
        .and_then(|advice| Some((advice, curve.at(advice.recommended)?)));
    let (
        Some((baseline, _)),
        Some((
            Advice {
                recommended,
                at_least,
                gap_until,
                fastest,
            },
            metrics,
        )),
    ) = (curve.baseline(), advised)
    else {
        let mut cautions = series.cautions.iter();
        let reason = if curve.baseline().is_none() {
            "no run succeeded"
        } else if cautions.any(|finding| finding.kind == FindingKind::StateChanged) {
            "the runs did not all do the same job"
        } else {
            "fewer than two worker counts are usable"
        };
        return format!("No advice: {reason}.");
    };
    let count = series.unit.count(recommended);
    let mut text = if recommended == baseline.workers {
        let bound = if recommended.get() > 1 {
            "at most "
        } else {
            ""
        };
        format!("Use {bound}{count}: no larger count that was measured is efficient enough.")
    } else {
        let bound = if at_least { "at least " } else { "" };
        format!(
            "Use {bound}{count}, for a {} of {} at {} efficiency.",
            super::speedup_name(series),
            factor(metrics.speedup.value),
            percent(metrics.efficiency.value)
        )
    };
    match curve.at(fastest) {
        Some(best) if fastest != recommended => {
            text += &format!(
                " The fastest count is {fastest}, with {} at {}.",
                factor(best.speedup.value),
                percent(best.efficiency.value)
            );
        }
        _ => {
            text += if at_least {
                " That is the fastest count, and the last usable one measured."
            } else {
                " That is also the fastest count."
            }
        }
    }
    if let Some(next) = gap_until {
        text += &format!(
            " No count between {recommended} and {next} was measured, and one of those may be the better choice."
        );
    }
    if curve.disturbed {
        text.insert_str(0, "The machine was busy, so do not rely on this. ");
    }
    text
}

/// How it scales, with the baseline's absolute time.
fn scaling(series: &SeriesAnalysis, curve: &Curve) -> Option<String> {
    let ((first, at_first), (last, at_last)) = (curve.baseline()?, curve.usable().skip(1).last()?);
    let (from, to) = (
        series.unit.count(first.workers),
        series.unit.count(last.workers),
    );
    let ends = measured(&series.measure, at_first.time.value)
        .zip(measured(&series.measure, at_last.time.value));
    let course = match ends {
        Some((before, after)) => {
            format!("It goes from {before} on {from}, the baseline, to {after} on {to}")
        }
        None => format!("From {from}, the baseline, to {to}"),
    };
    let (speedup, efficiency) = (
        at_last.speedup.describe(factor),
        percent(at_last.efficiency.value),
    );
    Some(match series.scaling {
        Scaling::Strong => {
            format!("{course}: a relative speedup of {speedup}, at {efficiency} efficiency.")
        }
        Scaling::Weak { .. } => format!(
            "{course}, while the problem grows: a scaled speedup of {speedup}, at {efficiency} weak efficiency."
        ),
    })
}

fn against_reference(series: &SeriesAnalysis, curve: &Curve) -> Option<String> {
    let reference = measured(&series.measure, curve.reference?.value)?;
    let fastest = curve
        .advice
        .map_or(curve.baseline()?.0.workers, |advice| advice.fastest);
    let mut text = format!(
        "Against the serial reference ({reference}), the absolute speedup on {} is {}",
        series.unit.count(fastest),
        curve.at(fastest)?.absolute_speedup?.describe(factor)
    );
    if let Some(overhead) = curve.work_overhead {
        text += &format!(
            "; one worker takes c₁ = {} as long as the reference",
            overhead.describe(factor)
        );
    }
    Some(text + ".")
}

/// A row for each curve.
fn overview(curves: &[NamedCurve<'_>]) -> Table {
    let each = |cell: fn(&Curve) -> Option<Cell>| curves.iter().map(move |named| cell(named.curve));
    Table::new("advice")
        .column("Curve", curves.iter().map(|named| named.name.as_str()))
        .column("Use", each(|curve| Some(curve.advice?.recommended.into())))
        .column("Fastest", each(|curve| Some(curve.advice?.fastest.into())))
        .column(
            "Best speedup",
            each(|curve| Some(Cell::Factor(curve.at(curve.advice?.fastest)?.speedup.value))),
        )
        .column(
            "Baseline",
            each(|curve| Some(curve.baseline()?.0.workers.into())),
        )
        .column(
            "Serial fraction",
            each(|curve| Some(Cell::Percent(curve.serial_fraction?.value))),
        )
        .column(
            "Findings",
            curves.iter().map(|named| {
                let findings = named.series.cautions.iter().chain(&named.curve.findings);
                let mut kinds: Vec<String> =
                    findings.map(|finding| finding.kind.to_string()).collect();
                kinds.dedup();
                kinds.join(", ")
            }),
        )
}
