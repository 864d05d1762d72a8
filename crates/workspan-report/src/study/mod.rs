//! A study's analysis as a document and as JSON.

mod charts;
mod json;
mod method;
mod points;
mod verdict;

pub(crate) use charts::{dot, measured_axis};
pub use json::json;
pub(crate) use verdict::{MAX_CURVES_IN_TERMINAL, MAX_CURVES_ON_PAGE};

use workspan_model::analysis::{Analysis, Curve, SeriesAnalysis};
use workspan_model::study::{Measure, Scaling};
use workspan_model::{Seconds, text};

use crate::document::{Document, Medium, Section};
use crate::forecast;

/// The verdict, then the figures, the tables, the method and the machine.
pub fn document(analysis: &Analysis) -> Document {
    let curves = named_curves(analysis);
    let mut document = Document::new("Scaling study", &analysis.title);
    document.verdicts = verdict::sections(analysis, &curves);
    document.sections.push(method::readings(&analysis.method));
    document.sections.extend(points::brief(&curves));
    document
        .sections
        .extend(charts::sections(analysis, &curves));
    document.sections.push(points::full(&curves));
    crate::hybrid::add_to(&mut document, &analysis.splits);
    forecast::add_to(&mut document, analysis);
    document
        .sections
        .extend(method::sections(analysis).map(|section: Section| section.only_on(Medium::Page)));
    document
}

/// A curve with what tells it from the others.
#[derive(Debug, Clone)]
pub(crate) struct NamedCurve<'a> {
    pub series: &'a SeriesAnalysis,
    pub curve: &'a Curve,
    /// Empty if it is the only one.
    pub name: String,
}

pub(crate) fn named_curves(analysis: &Analysis) -> Vec<NamedCurve<'_>> {
    let named = |(series, curve): (&'_ SeriesAnalysis, &'_ Curve)| {
        let series_name = (analysis.series.len() > 1).then(|| series.name.clone());
        let size = curve
            .size
            .filter(|_| series.curves.len() > 1)
            .map(|size| format!("n = {}", text::exact(size)));
        Vec::from_iter(series_name.into_iter().chain(size)).join(", ")
    };
    analysis
        .curves()
        .map(|(series, curve)| NamedCurve {
            series,
            curve,
            name: named((series, curve)),
        })
        .collect()
}

/// What a series measured, from the time that stands for it: "1.20 s" or "83.3 ns/day".
pub(crate) fn measured(measure: &Measure, time: f64) -> Option<String> {
    match measure {
        Measure::Time => Some(Seconds(time).to_string()),
        Measure::Rate { unit } => Some(format!("{} {unit}", text::number(time.recip()))),
        Measure::Speedup => None,
    }
}

/// The unit of a series' cost, as it precedes "-seconds": "core", or "node" where cores are unknown.
pub(crate) fn cost_unit(series: &SeriesAnalysis) -> &'static str {
    match (series.unit, series.cores_per_worker) {
        (workspan_model::WorkerUnit::Nodes, None) => "node",
        _ => "core",
    }
}

pub(crate) fn speedup_name(series: &SeriesAnalysis) -> &'static str {
    match series.scaling {
        Scaling::Strong => "speedup",
        Scaling::Weak { .. } => "scaled speedup",
    }
}
