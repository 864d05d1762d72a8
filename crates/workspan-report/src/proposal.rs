//! The scaling section of an allocation proposal.

use serde_json::{Value, json};
use workspan_model::Seconds;
use workspan_model::analysis::{Analysis, Curve, Metrics, PointAnalysis, SeriesAnalysis};
use workspan_model::forecast::Basis;
use workspan_model::proposal::{HOUR, Proposal};
use workspan_model::study::{Measure, Scaling};
use workspan_model::text::{self, capitalised, factor, number, percent};

use crate::chart::{Axis, Chart, Figure, Graphic, Line, Style};
use crate::document::{Block, Document, Medium, Section};
use crate::forecast::charts::measured_line;
use crate::forecast::json::estimate;
use crate::forecast::{
    basis_word, measured_cell, measured_heading, range_cell, series_name, titled,
};
use crate::markup::Markup;
use crate::study::{cost_unit, measured, speedup_name};
use crate::table::{Cell, Table};

/// Reviewers ask for at least this many counts.
const EXPECTED_COUNTS: usize = 3;

/// Adds a section for each series, and the same text as `proposal.md` and `proposal.tex`.
pub(crate) fn add_to(document: &mut Document, analysis: &Analysis) {
    if analysis.options.questions.proposal.is_none() {
        return;
    }
    let mut written = Vec::new();
    for series in &analysis.series {
        let name = series_name(analysis, series);
        let section = Section::new(titled("Scaling and requested resources", name));
        let Some((proposal, curve)) = series.outlook.proposal.as_ref().zip(series.main_curve())
        else {
            document.verdicts.push(
                section.with(
                    "There is no proposal: it takes usable times at two worker counts or more.",
                ),
            );
            continue;
        };
        let section = section
            .with(setting(analysis, series, curve))
            .with(table(series, curve))
            .with(Block::Headline(job_size(series, proposal)))
            .with_all(amounts(series, proposal));
        written.push(section.clone());
        document
            .verdicts
            .push(section.with_all(remarks(curve, proposal).map(Block::Note)));
        document.verdicts.push(
            Section::new("")
                .with(figure(series, curve))
                .only_on(Medium::Page),
        );
    }
    for markup in Markup::ALL.into_iter().filter(|_| !written.is_empty()) {
        let sections: Vec<String> = written
            .iter()
            .map(|section| markup.section(section))
            .collect();
        document.attachments.push((
            format!("proposal.{}", markup.extension()),
            sections.join("\n"),
        ));
    }
}

pub(crate) fn json(series: &SeriesAnalysis, proposal: &Proposal, run: Value) -> Value {
    let hours = |unit| {
        proposal
            .hours
            .filter(|_| cost_unit(series) == unit)
            .map(estimate)
    };
    json!({
        "runs": proposal.request.runs,
        "length": proposal.request.length,
        "workers": proposal.run.workers,
        "run": run,
        "core_hours": hours("core"),
        "node_hours": hours("node"),
        "money": proposal.money.map(estimate),
        "kilowatt_hours": proposal.kilowatt_hours.map(estimate),
    })
}

/// What was run, on what, and against which baseline.
fn setting(analysis: &Analysis, series: &SeriesAnalysis, curve: &Curve) -> String {
    let kind = if series.scaling == Scaling::Strong {
        "strong"
    } else {
        "weak"
    };
    let size = curve
        .size
        .map(|size| format!(" at a problem size of {}", text::exact(size)));
    let machine = analysis.method.machine.as_ref().map(|machine| {
        let cpus = text::count(machine.cpus as usize, "CPU");
        let hardware = match &machine.cpu_model {
            Some(model) => format!("{model}, {cpus}"),
            None => cpus,
        };
        match machine.host.as_str() {
            "" => format!(" on {hardware}"),
            host => format!(" on {host} ({hardware})"),
        }
    });
    let baseline = curve.baseline().map(|(point, metrics)| {
        let time = measured(&series.measure, metrics.time.value).map(|time| format!(" ({time})"));
        format!(
            " Speedup and efficiency are relative to the same program on {}{}.",
            series.unit.count(point.workers),
            time.unwrap_or_default()
        )
    });
    let repeated = curve
        .usable()
        .any(|(_, metrics)| metrics.time.interval.is_some());
    format!(
        "We measured {kind} scaling{}{}.{}{}",
        size.unwrap_or_default(),
        machine.unwrap_or_default(),
        baseline.unwrap_or_default(),
        if repeated {
            " Figures are medians, with distribution-free confidence intervals."
        } else {
            ""
        },
    )
}

fn table(series: &SeriesAnalysis, curve: &Curve) -> Table {
    let each = |cell: &dyn Fn(&PointAnalysis, &Metrics) -> Option<Cell>| {
        Vec::from_iter(curve.usable().map(|(point, metrics)| cell(point, metrics)))
    };
    let cores = |point: &PointAnalysis| {
        series
            .cores_per_worker
            .map(|cores| Cell::Exact(point.workers.as_f64() * f64::from(cores)))
    };
    let interval = |metrics: &Metrics| match series.measure {
        Measure::Time => range_cell(metrics.time, |time| Seconds(time).into()),
        Measure::Rate { .. } => range_cell(metrics.time.map(f64::recip), Cell::Number),
        Measure::Speedup => None,
    };
    Table::new("proposal")
        .column(
            capitalised(series.unit.plural()),
            each(&|point, _| Some(point.workers.into())),
        )
        .column("Cores", each(&|point, _| cores(point)))
        .column(
            "Size",
            each(&|point, _| point.size.filter(|_| curve.size.is_none()).map(Cell::Exact)),
        )
        .column(
            measured_heading(&series.measure),
            each(&|_, metrics| Some(measured_cell(&series.measure, metrics.time.value))),
        )
        .column("Interval", each(&|_, metrics| interval(metrics)))
        .column(
            capitalised(speedup_name(series)),
            each(&|_, metrics| Some(Cell::Factor(metrics.speedup.value))),
        )
        .column(
            "Efficiency",
            each(&|_, metrics| Some(Cell::Percent(metrics.efficiency.value))),
        )
        .column(
            "Per doubling",
            each(&|_, metrics| Some(Cell::Percent(metrics.doubling_efficiency?.value))),
        )
        .column(
            format!("{}-hours", capitalised(cost_unit(series))),
            each(&|_, metrics| Some(Cell::Number(metrics.cost?.value / HOUR))),
        )
        .column("Runs", each(&|point, _| point.runs.map(Cell::from)))
}

fn job_size(series: &SeriesAnalysis, proposal: &Proposal) -> String {
    let (run, speedup) = (&proposal.run, speedup_name(series));
    let time = measured(&series.measure, run.time.value).map(|time| format!("{time}, "));
    format!(
        "We will run on {}, where the {} figures are {}a {speedup} of {} and {} efficiency.",
        series.unit.count(run.workers),
        basis_word(run.basis),
        time.unwrap_or_default(),
        factor(run.speedup.value),
        percent(run.efficiency.value),
    )
}

fn amounts(series: &SeriesAnalysis, proposal: &Proposal) -> Option<Block> {
    let (request, unit) = (proposal.request, cost_unit(series));
    let mut facts = vec![("Runs".into(), text::exact(request.runs as f64))];
    if request.length != 1.0 {
        let time = Seconds(proposal.run.time.value * request.length);
        let length = text::exact(request.length);
        facts.push((
            "Each run".into(),
            format!("{time}, or {length} times the benchmark"),
        ));
    }
    if proposal.start_up.0 > 0.0 {
        facts.push(("Start-up of each".into(), proposal.start_up.to_string()));
    }
    facts.push((
        format!("{}-hours", capitalised(unit)),
        proposal.hours?.describe(number),
    ));
    facts.extend(proposal.money.zip(request.price).map(|(money, price)| {
        (
            format!("Cost at {price} a {unit}-hour"),
            money.describe(number),
        )
    }));
    facts.extend(
        proposal
            .kilowatt_hours
            .zip(request.watts)
            .map(|(energy, watts)| {
                (
                    format!("kWh at {watts} W a {unit}"),
                    energy.describe(number),
                )
            }),
    );
    Some(Block::Facts(facts))
}

/// What the applicant should know, and the reviewer need not read.
fn remarks(curve: &Curve, proposal: &Proposal) -> impl Iterator<Item = String> {
    let is_as_measured = proposal.hours.is_some() && proposal.request.length == 1.0;
    let remarks = [
        (
            curve.disturbed,
            "Do not submit these figures: the machine was busy while they were measured.",
        ),
        (
            is_as_measured,
            "Each run is taken to last as long as the measured one; `--proposal-length` scales that.",
        ),
        (
            proposal.hours.is_none(),
            "Hours need the time of a run, and this study has none.",
        ),
        (
            curve.usable().count() < EXPECTED_COUNTS,
            "Reviewers expect three counts or more; measure another.",
        ),
        (
            proposal.run.basis != Basis::Measured,
            "Reviewers expect a measurement at the requested count.",
        ),
        (
            true,
            "The report's folder (`--out`) has this section as proposal.md and proposal.tex.",
        ),
    ];
    remarks
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, remark)| remark.into())
}

/// Reviewers ask for linear axes and for the upper bound.
fn figure(series: &SeriesAnalysis, curve: &Curve) -> Figure {
    let line = measured_line("Measured", 0, series, curve, &|at| at.speedup);
    let ideal = Line::new(
        "Ideal",
        Style::Ideal,
        0,
        line.dots.iter().map(|dot| (dot.x, dot.x / line.dots[0].x)),
    );
    let mut chart = Chart {
        x: Axis::workers(series.unit),
        y: Axis {
            label: capitalised(speedup_name(series)),
            ..Axis::speedup()
        },
        lines: vec![ideal, line],
    };
    chart.use_linear_axes();
    Figure::new(
        "proposal",
        capitalised(speedup_name(series)),
        "On linear axes, as reviewers ask.",
        Graphic::Chart(chart),
    )
}
