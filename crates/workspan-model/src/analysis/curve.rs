//! One size of one series, over the worker counts.

use super::point::{Benchmarks, Sample};
use super::{Advice, AnalysisError, Metrics, PointAnalysis, Setting, Standing, findings};
use crate::finding::Finding;
use crate::fit::{self, Fit, Timing};
use crate::stats::Estimate;
use crate::study::{Point, Scaling};
use crate::{Workers, laws};

/// One size of one series, over the worker counts.
#[derive(Debug, Clone)]
pub struct Curve {
    /// Its size. Under weak scaling, only its points have one.
    pub size: Option<f64>,
    /// In ascending order of workers.
    pub points: Vec<PointAnalysis>,
    /// The time of the best serial program at the baseline's size.
    pub reference: Option<Estimate>,
    /// c₁: the time on one worker over the reference's.
    pub work_overhead: Option<Estimate>,
    /// The law that explains [`Self::timings`], under strong scaling.
    pub fit: Option<Fit>,
    /// The fitted law's: Amdahl's fraction, or Gustafson's under weak scaling.
    pub serial_fraction: Option<Estimate>,
    /// Absent with fewer than two usable worker counts, or where the runs did different jobs.
    pub advice: Option<Advice>,
    /// Whether other work on the machine took so much of the CPUs that the times mislead.
    pub disturbed: bool,
    /// What limits the program.
    pub findings: Vec<Finding>,
}

impl Curve {
    /// `points` are in ascending order of workers.
    pub(super) fn new(
        size: Option<f64>,
        points: &[&Point],
        setting: Setting<'_>,
    ) -> Result<Self, AnalysisError> {
        if let Some([_, repeat]) = points.array_windows().find(|[a, b]| a.workers == b.workers) {
            let series = setting.series.name.clone();
            return Err(AnalysisError::RepeatedCount {
                series,
                workers: repeat.workers,
            });
        }
        let mut curve = Self {
            size,
            points: analyze_points(points, setting)?,
            reference: None,
            work_overhead: None,
            fit: None,
            serial_fraction: None,
            advice: None,
            disturbed: false,
            findings: Vec::new(),
        };
        curve.compare_with_reference(setting)?;
        if !findings::state_changed(setting) {
            curve.add_law(setting);
            curve.advice = Advice::new(&curve, setting.options.efficiency);
        }
        curve.disturbed = findings::is_disturbed(&curve, setting);
        curve.findings = findings::about_program(&curve, setting);
        Ok(curve)
    }

    /// The points that have a time.
    pub fn timed(&self) -> impl DoubleEndedIterator<Item = (&PointAnalysis, &Metrics)> + Clone {
        self.points
            .iter()
            .filter_map(|point| Some((point, point.metrics.as_ref()?)))
    }

    /// The points that have a time and were not oversubscribed.
    pub fn usable(&self) -> impl DoubleEndedIterator<Item = (&PointAnalysis, &Metrics)> + Clone {
        self.timed()
            .filter(|(point, _)| point.standing != Standing::Oversubscribed)
    }

    /// The points that judge the code: those with a time, and a full core for each worker.
    pub fn on_full_cores(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&PointAnalysis, &Metrics)> + Clone {
        self.timed()
            .filter(|(point, _)| point.standing == Standing::FullCores)
    }

    /// The times that laws are fitted to and forecasts made from.
    pub fn timings(&self) -> Vec<Timing> {
        self.on_full_cores()
            .map(|(point, metrics)| Timing {
                workers: point.workers,
                time: metrics.time,
            })
            .collect()
    }

    /// The smallest worker count with a time, which speedups are relative to.
    pub fn baseline(&self) -> Option<(&PointAnalysis, &Metrics)> {
        self.timed().next()
    }

    /// The figures at a worker count.
    pub fn at(&self, workers: Workers) -> Option<&Metrics> {
        let index = self
            .points
            .binary_search_by_key(&workers, |point| point.workers)
            .ok()?;
        self.points[index].metrics.as_ref()
    }

    fn compare_with_reference(&mut self, setting: Setting<'_>) -> Result<(), AnalysisError> {
        let Some((baseline, _)) = self.baseline() else {
            return Ok(());
        };
        self.reference = reference_at(baseline.size, setting)?.map(|reference| reference.time);
        let alone = self
            .at(Workers::ONE)
            .filter(|_| setting.cores(Workers::ONE) == 1.0);
        self.work_overhead = alone
            .zip(self.reference)
            .map(|(alone, reference)| alone.time.over(&reference));
        Ok(())
    }

    /// Times are valid and in order by now, so a fit can fail only for lack of points.
    fn add_law(&mut self, setting: Setting<'_>) {
        if setting.series.scaling == Scaling::Strong {
            self.fit = fit::law(&self.timings()).ok();
            self.serial_fraction = self.fit.map(|fit| fit.serial_fraction);
            self.add_karp_flatt();
        } else {
            self.serial_fraction = fit::gustafson(&self.timings(), setting.work_exponent()).ok();
        }
    }

    fn add_karp_flatt(&mut self) {
        let measured = self.at(Workers::ONE).map(|alone| alone.time);
        let Some(alone) = measured.or(self.fit.map(|fit| fit.one_worker)) else {
            return;
        };
        for point in self
            .points
            .iter_mut()
            .filter(|point| point.workers > Workers::ONE)
        {
            let (workers, Some(metrics)) = (point.workers.as_f64(), &mut point.metrics) else {
                continue;
            };
            let fraction = |speedup| laws::karp_flatt(speedup, workers).unwrap_or(f64::NAN);
            metrics.karp_flatt = Some(alone.over(&metrics.time).map(fraction));
        }
    }
}

fn analyze_points(
    points: &[&Point],
    setting: Setting<'_>,
) -> Result<Vec<PointAnalysis>, AnalysisError> {
    let samples = points
        .iter()
        .map(|point| Sample::of(point))
        .collect::<Result<Vec<_>, _>>()?;
    let baseline = samples.iter().flatten().next();
    let mut previous = None;
    let mut analyses = Vec::with_capacity(points.len());
    for (point, sample) in points.iter().zip(&samples) {
        let mut metrics = None;
        if let Some((sample, baseline)) = sample.as_ref().zip(baseline) {
            // A control copy is the one-worker run, so only that baseline says what one copy takes.
            let is_control = |control: &Point| {
                (control.workers, control.size, baseline.workers)
                    == (point.workers, baseline.size, Workers::ONE)
            };
            let against = Benchmarks {
                baseline,
                previous: previous.replace(sample),
                reference: reference_at(point.size, setting)?,
                control: sample_among(&setting.series.control, is_control)?,
            };
            metrics = Some(Metrics::new(sample, &against, setting));
        }
        analyses.push(PointAnalysis {
            workers: point.workers,
            size: point.size,
            runs: match point.summary {
                Some(summary) if point.runs.is_empty() => summary.runs,
                _ => Some(point.runs.len()),
            },
            failures: point.failures.clone(),
            start_up: point.start_up,
            standing: Standing::of(point.workers, setting),
            metrics,
        });
    }
    Ok(analyses)
}

fn reference_at(size: Option<f64>, setting: Setting<'_>) -> Result<Option<Sample>, AnalysisError> {
    sample_among(&setting.series.reference, |reference| {
        reference.size == size
    })
}

fn sample_among(
    points: &[Point],
    is_wanted: impl Fn(&Point) -> bool,
) -> Result<Option<Sample>, AnalysisError> {
    points
        .iter()
        .find(|point| is_wanted(point))
        .map_or(Ok(None), Sample::of)
}
