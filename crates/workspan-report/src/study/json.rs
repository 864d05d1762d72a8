//! A study's analysis as JSON. These keys are a promise to scripts.

use serde::Serialize;
use workspan_model::analysis::{Analysis, Curve, PointAnalysis, SeriesAnalysis, Standing};
use workspan_model::finding::Finding;
use workspan_model::machine::Machine;
use workspan_model::stats::Estimate;
use workspan_model::study::{Measure, Scaling, Usage};
use workspan_model::{Seconds, WorkerUnit, Workers, text};

use super::verdict;
use crate::forecast;

/// Times are seconds, fractions run from 0 to 1, and what is unknown is `null`.
pub fn json(analysis: &Analysis) -> impl Serialize {
    StudyJson {
        title: &analysis.title,
        readings: &analysis.method.readings,
        machine: analysis.method.machine.as_ref(),
        efficiency_threshold: analysis.options.efficiency,
        series: analysis.series.iter().map(SeriesJson::new).collect(),
        splits: crate::hybrid::json(&analysis.splits),
    }
}

#[derive(Serialize)]
struct StudyJson<'a> {
    title: &'a str,
    readings: &'a [String],
    machine: Option<&'a Machine>,
    efficiency_threshold: f64,
    series: Vec<SeriesJson<'a>>,
    splits: serde_json::Value,
}

#[derive(Serialize)]
struct SeriesJson<'a> {
    name: &'a str,
    unit: WorkerUnit,
    cores_per_worker: Option<u32>,
    measure: &'static str,
    weak_alpha: Option<f64>,
    #[serde(flatten)]
    main_curve: CurveJson,
    sizes: Vec<CurveJson>,
    points: Vec<PointJson>,
    #[serde(flatten)]
    outlook: serde_json::Value,
    findings: Vec<Finding>,
}

#[derive(Serialize, Default)]
struct CurveJson {
    size: Option<f64>,
    verdict: String,
    serial_fraction: Option<f64>,
    recommended_workers: Option<Workers>,
    recommended_is_lower_bound: Option<bool>,
    fastest_workers: Option<Workers>,
    baseline_workers: Option<Workers>,
    reference_seconds: Option<f64>,
    work_overhead: Option<f64>,
}

#[derive(Serialize)]
struct PointJson {
    workers: Workers,
    size: Option<f64>,
    seconds: Option<f64>,
    seconds_low: Option<f64>,
    seconds_high: Option<f64>,
    confidence: Option<f64>,
    speedup: Option<f64>,
    speedup_low: Option<f64>,
    speedup_high: Option<f64>,
    absolute_speedup: Option<f64>,
    efficiency: Option<f64>,
    doubling_efficiency: Option<f64>,
    karp_flatt: Option<f64>,
    cost: Option<f64>,
    throughput: Option<f64>,
    runs: Option<usize>,
    failed: usize,
    oversubscribed: bool,
    usage: Option<Usage>,
    work_seconds: Option<Seconds>,
    extra_cpu_seconds: Option<Seconds>,
    idle_seconds: Option<Seconds>,
    control_slowdown: Option<f64>,
}

impl<'a> SeriesJson<'a> {
    fn new(series: &'a SeriesAnalysis) -> Self {
        let several = series.curves.len() > 1;
        let mut findings = series.cautions.clone();
        for curve in &series.curves {
            let place = curve
                .size
                .filter(|_| several)
                .map(|size| format!("At n = {}: ", text::exact(size)))
                .unwrap_or_default();
            findings.extend(curve.findings.iter().map(|finding| Finding {
                text: format!("{place}{}", finding.text),
                ..finding.clone()
            }));
        }
        let points = series.curves.iter().flat_map(|curve| &curve.points);
        Self {
            name: &series.name,
            unit: series.unit,
            cores_per_worker: series.cores_per_worker,
            measure: match series.measure {
                Measure::Time => "time",
                Measure::Rate { .. } => "rate",
                Measure::Speedup => "speedup",
            },
            weak_alpha: match series.scaling {
                Scaling::Strong => None,
                Scaling::Weak { alpha } => Some(alpha),
            },
            main_curve: series
                .main_curve()
                .map(|curve| CurveJson::new(series, curve))
                .unwrap_or_default(),
            sizes: series
                .curves
                .iter()
                .filter(|_| several)
                .map(|curve| CurveJson::new(series, curve))
                .collect(),
            points: points.map(|point| PointJson::new(series, point)).collect(),
            outlook: forecast::json(series),
            findings,
        }
    }
}

impl CurveJson {
    fn new(series: &SeriesAnalysis, curve: &Curve) -> Self {
        Self {
            size: curve.size,
            verdict: verdict::headline(series, curve),
            serial_fraction: value(curve.serial_fraction),
            recommended_workers: curve.advice.map(|advice| advice.recommended),
            recommended_is_lower_bound: curve.advice.map(|advice| advice.at_least),
            fastest_workers: curve.advice.map(|advice| advice.fastest),
            baseline_workers: curve.baseline().map(|(point, _)| point.workers),
            reference_seconds: value(curve.reference.filter(|_| series.measure == Measure::Time)),
            work_overhead: value(curve.work_overhead),
        }
    }
}

impl PointJson {
    fn new(series: &SeriesAnalysis, point: &PointAnalysis) -> Self {
        let metrics = point.metrics.as_ref();
        let seconds = metrics
            .map(|metrics| metrics.time)
            .filter(|_| series.measure == Measure::Time);
        let speedup = metrics.map(|metrics| metrics.speedup);
        let [seconds_interval, speedup_interval] =
            [seconds, speedup].map(|estimate| estimate?.interval);
        let core_time = metrics.and_then(|metrics| metrics.core_time);
        Self {
            workers: point.workers,
            size: point.size,
            seconds: value(seconds),
            seconds_low: seconds_interval.map(|interval| interval.low),
            seconds_high: seconds_interval.map(|interval| interval.high),
            confidence: metrics.and_then(|metrics| Some(metrics.time.interval?.confidence)),
            speedup: value(speedup),
            speedup_low: speedup_interval.map(|interval| interval.low),
            speedup_high: speedup_interval.map(|interval| interval.high),
            absolute_speedup: metrics.and_then(|metrics| value(metrics.absolute_speedup)),
            efficiency: metrics.map(|metrics| metrics.efficiency.value),
            doubling_efficiency: metrics.and_then(|metrics| value(metrics.doubling_efficiency)),
            karp_flatt: metrics.and_then(|metrics| value(metrics.karp_flatt)),
            cost: metrics.and_then(|metrics| value(metrics.cost)),
            throughput: metrics.and_then(|metrics| value(metrics.throughput)),
            runs: point.runs,
            failed: point.failures.len(),
            oversubscribed: point.standing == Standing::Oversubscribed,
            usage: metrics.and_then(|metrics| metrics.usage),
            work_seconds: core_time.map(|time| time.work),
            extra_cpu_seconds: core_time.map(|time| time.extra),
            idle_seconds: core_time.map(|time| time.idle),
            control_slowdown: metrics.and_then(|metrics| value(metrics.control_slowdown)),
        }
    }
}

fn value(estimate: Option<Estimate>) -> Option<f64> {
    estimate.map(|estimate| estimate.value)
}
