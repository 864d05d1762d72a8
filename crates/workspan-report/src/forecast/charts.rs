//! Measurements that go on as a forecast.

use workspan_model::Workers;
use workspan_model::analysis::{Curve, SeriesAnalysis};
use workspan_model::forecast::{Forecaster, Prediction};
use workspan_model::stats::Estimate;
use workspan_model::text::factor;

use super::{Subject, basis_word};
use crate::chart::{Axis, Chart, Dot, Figure, Graphic, Line, Style, View};
use crate::study::{MAX_CURVES_ON_PAGE, dot, measured, measured_axis};

/// Enough for a forecast to look smooth.
const STEPS: u32 = 32;

/// What a chart shows of a prediction.
pub(crate) type Height<'a> = &'a dyn Fn(&Prediction) -> Estimate;

/// The time and the speedup, each with a view for every curve.
pub(super) fn figures(subjects: &[Subject<'_>]) -> Vec<Figure> {
    let subjects = || subjects.iter().take(MAX_CURVES_ON_PAGE);
    let times = subjects().filter_map(|subject| {
        let (_, axis, shown) = measured_axis(&subject.series.measure)?;
        Some(view(subject, axis, &|at| at.time.map(shown)))
    });
    let speedups = subjects().map(|subject| view(subject, Axis::speedup(), &|at| at.speedup));
    let figure = |name: &str, title: &str, views| Figure {
        name: name.into(),
        title: title.into(),
        caption: "The band is the forecast's range.".into(),
        views,
    };
    let figures = [
        figure("forecast", "Forecast", times.collect()),
        figure("forecast speedup", "Forecast speedup", speedups.collect()),
    ];
    figures
        .into_iter()
        .filter(|figure| !figure.views.is_empty())
        .collect()
}

fn view(subject: &Subject<'_>, y: Axis, height: Height<'_>) -> View {
    let Subject {
        series,
        curve,
        outlook,
        ..
    } = *subject;
    let forecaster = &outlook.forecaster;
    let asked = outlook
        .predictions
        .iter()
        .chain(outlook.reach.iter().map(|(_, at)| at));
    let to = asked
        .map(|at| at.workers)
        .fold(forecaster.last(), Workers::max);
    let from = if curve.is_some() {
        forecaster.last()
    } else {
        forecaster.first()
    };
    let mut lines = vec![forecast_line(
        "Forecast",
        1,
        series,
        forecaster,
        [from, to],
        height,
    )];
    lines.extend(curve.map(|curve| measured_line("Measured", 0, series, curve, height)));
    lines.retain(|line| line.dots.len() > 1);
    View {
        label: subject.name.clone(),
        graphic: Graphic::Chart(Chart {
            x: Axis::workers(series.unit),
            y,
            lines,
        }),
    }
}

/// The points of a curve that had a CPU for each worker.
pub(crate) fn measured_line(
    name: &str,
    colour: usize,
    series: &SeriesAnalysis,
    curve: &Curve,
    height: Height<'_>,
) -> Line {
    let points = curve
        .usable()
        .filter_map(|(point, _)| Prediction::measured(curve, point.workers));
    Line::new(
        name,
        Style::Measured,
        colour,
        points.map(|at| place(series, &at, height)),
    )
}

/// A forecast between two counts.
pub(crate) fn forecast_line(
    name: &str,
    colour: usize,
    series: &SeriesAnalysis,
    forecaster: &Forecaster,
    [from, to]: [Workers; 2],
    height: Height<'_>,
) -> Line {
    let count = |step| {
        let growth = (to.as_f64() / from.as_f64()).powf(f64::from(step) / f64::from(STEPS));
        Workers::new((from.as_f64() * growth).round() as u32)
    };
    let mut counts: Vec<Workers> = (0..=STEPS).filter_map(count).collect();
    counts.dedup();
    let dots = counts
        .into_iter()
        .map(|workers| place(series, &forecaster.predict(workers), height));
    Line::new(name, Style::Forecast, colour, dots)
}

fn place(series: &SeriesAnalysis, at: &Prediction, height: Height<'_>) -> Dot {
    let tooltip = [
        Some(format!(
            "{}, {}",
            series.unit.count(at.workers),
            basis_word(at.basis)
        )),
        measured(&series.measure, at.time.value),
        Some(format!("Speedup {}", at.speedup.describe(factor))),
    ];
    Dot {
        x: at.workers.as_f64(),
        tooltip: Vec::from_iter(tooltip.into_iter().flatten()).join("\n"),
        ..dot(height(at))
    }
}
