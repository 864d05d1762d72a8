//! Fits and forecasts as parts of a study's document.

pub(crate) mod charts;
mod grid;
pub(crate) mod json;
mod law;
mod sentences;

pub(crate) use json::json;

use workspan_model::Seconds;
use workspan_model::analysis::outlook::CurveOutlook;
use workspan_model::analysis::{Analysis, Curve, SeriesAnalysis};
use workspan_model::forecast::{Basis, COVERAGE, Prediction};
use workspan_model::stats::Estimate;
use workspan_model::study::Measure;
use workspan_model::text::{self, capitalised, percent};

use crate::document::{Block, Document, Medium, Section};
use crate::proposal;
use crate::study::{MAX_CURVES_IN_TERMINAL, MAX_CURVES_ON_PAGE, named_curves};
use crate::table::{Cell, Table};

/// The outlook of one size, measured or not.
struct Subject<'a> {
    series: &'a SeriesAnalysis,
    /// Absent for a size that was not measured.
    curve: Option<&'a Curve>,
    outlook: &'a CurveOutlook,
    /// Empty if it is the only one.
    name: String,
}

impl Subject<'_> {
    /// Whether the terminal has room for it: a main curve or a size that was asked about, of few.
    fn is_prominent(&self, analysis: &Analysis) -> bool {
        let is_main = |curve: &Curve| {
            self.series
                .main_curve()
                .is_some_and(|main| main.size == curve.size)
        };
        has_few_series(analysis) && self.curve.is_none_or(is_main)
    }
}

pub(crate) fn add_to(document: &mut Document, analysis: &Analysis) {
    let subjects = subjects(analysis);
    let forecasting = analysis.options.questions.need_forecast();
    for subject in subjects.iter().take(MAX_CURVES_ON_PAGE) {
        let brief = law::brief(subject).filter(|_| subject.is_prominent(analysis));
        let full = Section::new(titled("Law", &subject.name))
            .with_all(law::sentences(subject))
            .with_all(sentences::next_count(subject).filter(|_| !forecasting));
        document.sections.extend([
            Section::new("").with_all(brief).only_on(Medium::Terminal),
            full.only_on(Medium::Page),
        ]);
    }
    for series in analysis.series.iter().take(MAX_CURVES_ON_PAGE) {
        let sections = grid::sections(series, series_name(analysis, series)).into_iter();
        document
            .sections
            .extend(sections.map(|section| in_terminal_if(has_few_series(analysis), section)));
    }
    if forecasting {
        document.verdicts.extend(answers(analysis, &subjects));
    }
    proposal::add_to(document, analysis);
}

fn answers(analysis: &Analysis, subjects: &[Subject<'_>]) -> Vec<Section> {
    let mut sections = vec![
        Section::new("Forecast")
            .with_all(table(subjects))
            .with_all(unanswered(analysis)),
        Section::new("")
            .with_all(charts::figures(subjects))
            .only_on(Medium::Page),
    ];
    sections.extend(subjects.iter().take(MAX_CURVES_ON_PAGE).map(|subject| {
        let blocks = sentences::answers(subject, &analysis.options.questions);
        in_terminal_if(
            subject.is_prominent(analysis),
            Section::new(&subject.name).with_all(blocks),
        )
    }));
    let assumptions = format!(
        "A forecast assumes a full core of the same kind for each worker. Its range is calibrated to hold {} of real programs' times.",
        percent(COVERAGE)
    );
    sections.push(Section::new("").with(Block::Note(assumptions)));
    sections
}

fn has_few_series(analysis: &Analysis) -> bool {
    analysis.series.len() <= MAX_CURVES_IN_TERMINAL
}

/// Keeps a section to the page, unless the terminal has room for it.
pub(crate) fn in_terminal_if(has_room: bool, section: Section) -> Section {
    if has_room {
        section
    } else {
        section.only_on(Medium::Page)
    }
}

/// Empty if it is the only one.
pub(crate) fn series_name<'a>(analysis: &Analysis, series: &'a SeriesAnalysis) -> &'a str {
    if analysis.series.len() > 1 {
        &series.name
    } else {
        ""
    }
}

/// A heading, with the name of what it is about if there is one.
pub(crate) fn titled(heading: &str, name: &str) -> String {
    if name.is_empty() {
        heading.into()
    } else {
        format!("{heading}: {name}")
    }
}

/// A basis as a table shows it.
pub(crate) fn basis_word(basis: Basis) -> &'static str {
    match basis {
        Basis::Measured => "measured",
        Basis::Interpolated => "interpolated",
        Basis::Extrapolated => "forecast",
    }
}

/// What a series measured, as a cell, from the time that stands for it.
pub(crate) fn measured_cell(measure: &Measure, time: f64) -> Cell {
    match measure {
        Measure::Time => Seconds(time).into(),
        Measure::Rate { .. } => Cell::Number(time.recip()),
        Measure::Speedup => Cell::Empty,
    }
}

/// The heading of such cells.
pub(crate) fn measured_heading(measure: &Measure) -> &str {
    match measure {
        Measure::Rate { unit } => unit,
        Measure::Time | Measure::Speedup => "Time",
    }
}

/// An estimate's interval as a cell, if it has one.
pub(crate) fn range_cell(estimate: Estimate, cell: impl Fn(f64) -> Cell) -> Option<Cell> {
    estimate
        .interval
        .map(|interval| Cell::range(cell(interval.low), cell(interval.high)))
}

fn subjects(analysis: &Analysis) -> Vec<Subject<'_>> {
    let mut subjects = Vec::new();
    for named in named_curves(analysis) {
        let (series, curve) = (named.series, Some(named.curve));
        subjects.extend(series.outlook.of(named.curve).map(|outlook| Subject {
            series,
            curve,
            outlook,
            name: named.name,
        }));
    }
    for series in &analysis.series {
        let prefix = if analysis.series.len() > 1 {
            format!("{}, ", series.name)
        } else {
            String::new()
        };
        subjects.extend(series.outlook.unmeasured.iter().map(|outlook| Subject {
            series,
            curve: None,
            outlook,
            name: format!(
                "{prefix}n = {}",
                outlook.size.map(text::exact).unwrap_or_default()
            ),
        }));
    }
    subjects
}

/// Every prediction of every curve.
fn table(subjects: &[Subject<'_>]) -> Option<Table> {
    let rows: Vec<(&Subject<'_>, &Prediction)> = (subjects.iter())
        .flat_map(|subject| {
            subject
                .outlook
                .predictions
                .iter()
                .map(move |prediction| (subject, prediction))
        })
        .collect();
    let first = rows.first()?.0.series;
    let one_series = rows
        .iter()
        .all(|(subject, _)| std::ptr::eq(subject.series, first));
    let one_unit = rows
        .iter()
        .all(|(subject, _)| subject.series.unit == first.unit);
    let unit = if one_unit {
        first.unit
    } else {
        Default::default()
    };
    let each = |cell: &dyn Fn(&Subject<'_>, &Prediction) -> Option<Cell>| {
        Vec::from_iter(rows.iter().map(|(subject, row)| cell(subject, row)))
    };
    let time = |subject: &Subject<'_>, row: &Prediction| {
        (subject.series.measure == Measure::Time).then_some(row.time)
    };
    let rate = |subject: &Subject<'_>, row: &Prediction| {
        matches!(subject.series.measure, Measure::Rate { .. }).then(|| row.time.map(f64::recip))
    };
    let seconds = |time| Cell::Time(Seconds(time));
    let table = Table::new("forecast")
        .column(
            "Series",
            each(&|subject, _| (!one_series).then(|| subject.series.name.as_str().into())),
        )
        .column(
            "Size",
            each(&|subject, _| subject.outlook.size.map(Cell::Exact)),
        )
        .column(
            capitalised(unit.plural()),
            each(&|_, row| Some(row.workers.into())),
        )
        .column(
            "Time",
            each(&|subject, row| Some(seconds(time(subject, row)?.value))),
        )
        .column(
            "Time range",
            each(&|subject, row| range_cell(time(subject, row)?, seconds)),
        )
        .column(
            "Rate",
            each(&|subject, row| Some(Cell::Number(rate(subject, row)?.value))),
        )
        .column(
            "Rate range",
            each(&|subject, row| range_cell(rate(subject, row)?, Cell::Number)),
        )
        .column("Basis", each(&|_, row| Some(basis_word(row.basis).into())))
        .column(
            "Speedup",
            each(&|_, row| Some(Cell::Factor(row.speedup.value))),
        )
        .column(
            "Speedup range",
            each(&|_, row| range_cell(row.speedup, Cell::Factor)),
        )
        .column(
            "Efficiency",
            each(&|_, row| Some(Cell::Percent(row.efficiency.value))),
        );
    Some(table)
}

/// Names what has no forecast, and says why.
fn unanswered(analysis: &Analysis) -> Vec<String> {
    let curves = named_curves(analysis).into_iter();
    let short = curves.filter(|named| named.series.outlook.of(named.curve).is_none());
    let wants_sizes = !analysis.options.questions.sizes.is_empty();
    let flat = analysis
        .series
        .iter()
        .filter(|series| wants_sizes && series.outlook.grid.is_none());
    let sentence = |names: Vec<String>, what: &str, reason: &str| {
        let any = !names.is_empty();
        let names = text::list(names);
        let subject = if names.is_empty() {
            names
        } else {
            format!(" for {names}")
        };
        any.then(|| format!("There is no {what}{subject}: {reason}."))
    };
    let sentences = [
        sentence(
            short.map(|named| named.name).collect(),
            "forecast",
            "it takes times at two worker counts or more, with a full core for each worker",
        ),
        sentence(
            flat.map(|series| series.name.clone()).collect(),
            "forecast of other sizes",
            "it takes two sizes or more, each timed at two worker counts or more",
        ),
    ];
    sentences.into_iter().flatten().collect()
}
