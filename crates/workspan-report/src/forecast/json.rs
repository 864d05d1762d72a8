//! Fits and forecasts as JSON keys of a series.

use serde_json::{Value, json};
use workspan_model::analysis::SeriesAnalysis;
use workspan_model::analysis::outlook::{CurveOutlook, GridOutlook};
use workspan_model::fit::{Fit, Growth, Law, Term};
use workspan_model::forecast::{NextCount, Prediction, Reach};
use workspan_model::stats::Estimate;
use workspan_model::study::Measure;

use super::grid::size_and_basis;
use crate::proposal;

/// The keys that join those of a series. All but `forecast` and `grid` are of its main curve.
pub(crate) fn json(series: &SeriesAnalysis) -> Value {
    let curve = series.main_curve();
    let main = curve.and_then(|curve| series.outlook.of(curve));
    let of_curve = |outlook: &CurveOutlook| {
        Vec::from_iter(
            outlook
                .predictions
                .iter()
                .map(|at| prediction(series, outlook.size, at)),
        )
    };
    let at = |at: &Prediction| prediction(series, main.and_then(|main| main.size), at);
    let strong = curve
        .and_then(|curve| curve.fit)
        .map(|fit| law(series, &fit));
    let weak = || {
        Some(json!({ "name": "gustafson", "serial_fraction": estimate(curve?.serial_fraction?) }))
    };
    object([
        ("law", strong.or_else(weak).into()),
        (
            "forecast",
            series.outlook.curves().flat_map(of_curve).collect(),
        ),
        (
            "peak",
            main.and_then(|main| main.peak.as_ref()).map(at).into(),
        ),
        (
            "reach",
            main.and_then(|main| main.reach)
                .map(|(verdict, forecast)| reach(verdict, at(&forecast)))
                .into(),
        ),
        (
            "next_workers",
            json!(main.and_then(|main| main.next).map(NextCount::workers)),
        ),
        (
            "grid",
            series
                .outlook
                .grid
                .as_ref()
                .map(|grid| self::grid(series, grid))
                .into(),
        ),
        (
            "proposal",
            series
                .outlook
                .proposal
                .as_ref()
                .map(|answer| proposal::json(series, answer, at(&answer.run)))
                .into(),
        ),
    ])
}

/// A value with the ends of its interval, which are `null` where it has none.
pub(crate) fn estimate(estimate: Estimate) -> Value {
    let (low, high) = ends(Some(estimate));
    json!({ "value": estimate.value, "low": low, "high": high })
}

/// The figures at one count. `low` and `high` are those of `seconds`.
pub(crate) fn prediction(series: &SeriesAnalysis, size: Option<f64>, at: &Prediction) -> Value {
    let seconds = (series.measure == Measure::Time).then_some(at.time);
    let rate = matches!(series.measure, Measure::Rate { .. }).then(|| at.time.map(f64::recip));
    let [
        (low, high),
        (rate_low, rate_high),
        (speedup_low, speedup_high),
    ] = [seconds, rate, Some(at.speedup)].map(ends);
    json!({
        "workers": at.workers,
        "size": size,
        "basis": at.basis,
        "seconds": seconds.map(|seconds| seconds.value),
        "low": low,
        "high": high,
        "rate": rate.map(|rate| rate.value),
        "rate_low": rate_low,
        "rate_high": rate_high,
        "speedup": at.speedup.value,
        "speedup_low": speedup_low,
        "speedup_high": speedup_high,
        "efficiency": at.efficiency.value,
    })
}

/// Unlike `json!`, this does not copy the values.
fn object<const N: usize>(entries: [(&str, Value); N]) -> Value {
    entries.into_iter().collect()
}

fn ends(estimate: Option<Estimate>) -> (Option<f64>, Option<f64>) {
    let interval = estimate.and_then(|estimate| estimate.interval);
    interval
        .map(|interval| (interval.low, interval.high))
        .unzip()
}

fn law(series: &SeriesAnalysis, fit: &Fit) -> Value {
    let seconds = |time: Estimate| (series.measure == Measure::Time).then(|| estimate(time));
    let (name, overhead, floor) = match fit.law {
        Law::Amdahl => ("amdahl", None, None),
        Law::Overhead {
            growth,
            coefficient,
        } => {
            let name = match growth {
                Growth::Log => "amdahl-log",
                Growth::Sqrt => "amdahl-sqrt",
                Growth::Linear => "usl",
            };
            (name, Some(coefficient), None)
        }
        Law::Knee { floor } => ("knee", None, Some(floor)),
    };
    let share = |time: Estimate| time.value / fit.one_worker.value;
    json!({
        "name": name,
        "serial_fraction": estimate(fit.serial_fraction),
        "overhead_fraction": overhead.map(share),
        "floor_fraction": floor.map(share),
        "serial_seconds": seconds(fit.serial),
        "parallel_seconds": seconds(fit.parallel),
        "overhead_seconds": overhead.and_then(seconds),
        "floor_seconds": floor.and_then(seconds),
        "one_worker_seconds": seconds(fit.one_worker),
        "one_worker_is_extrapolated": series.main_curve().is_some_and(|curve| curve.at(workspan_model::Workers::ONE).is_none()),
        "elbow": fit.elbow(),
        "misfit": fit.misfit,
    })
}

fn reach(verdict: Reach, forecast: Value) -> Value {
    let (word, within_reach) = match verdict {
        Reach::Yes => ("yes", true),
        Reach::Likely => ("likely", true),
        Reach::Unlikely => ("unlikely", false),
        Reach::No => ("no", false),
    };
    json!({ "within_reach": within_reach, "verdict": word, "forecast": forecast })
}

fn grid(series: &SeriesAnalysis, grid: &GridOutlook) -> Value {
    let surface = &grid.surface;
    let term = |term: Term| {
        let seconds = (series.measure == Measure::Time).then_some(term.coefficient);
        (term.coefficient > 0.0).then(|| json!({ "seconds": seconds, "exponent": term.exponent }))
    };
    let isoefficiency = grid.isoefficiency.iter().flat_map(|(efficiency, answers)| {
        grid.counts.iter().zip(answers).map(move |(workers, &answer)| {
            let (size, basis) = size_and_basis(answer);
            json!({ "efficiency": efficiency, "workers": workers, "size": size, "basis": basis.replace(' ', "-") })
        })
    });
    let growth = match surface.growth {
        Growth::Log => "log",
        Growth::Sqrt => "sqrt",
        Growth::Linear => "linear",
    };
    json!({
        "reference_size": surface.reference_size,
        "serial": term(surface.serial),
        "parallel": term(surface.parallel),
        "overhead": term(surface.overhead),
        "growth": (surface.overhead.coefficient > 0.0).then_some(growth),
        "misfit": surface.misfit,
        "isoefficiency": Vec::from_iter(isoefficiency),
    })
}
