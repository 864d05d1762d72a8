//! The figures of one worker count and size.

use super::{AnalysisError, Setting};
use crate::stats::{self, Estimate};
use crate::study::{Failure, FailureKind, Measure, Point, Usage};
use crate::{Seconds, WorkerUnit, Workers};

/// One worker count and size.
#[derive(Debug, Clone)]
pub struct PointAnalysis {
    /// The worker count.
    pub workers: Workers,
    /// The problem size.
    pub size: Option<f64>,
    /// How many runs succeeded. Another tool's summary may not say.
    pub runs: Option<usize>,
    /// The runs that did not.
    pub failures: Vec<Failure>,
    /// How much longer a run typically took than the time that it reported.
    pub start_up: Option<Seconds>,
    /// What the machine could give its workers.
    pub standing: Standing,
    /// Absent where no run succeeded, or most timed out.
    pub metrics: Option<Metrics>,
}

/// What the machine could give a point's workers, from the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// A whole core of the fastest kind each, as far as is known. Only these points judge the code.
    FullCores,
    /// Some ran on cores of a slower class.
    SlowCores,
    /// Some shared a physical core through SMT.
    SharedCores,
    /// There were more workers than CPUs. Such a point stays out of the advice too.
    Oversubscribed,
}

/// What follows from a point's time.
#[derive(Debug, Clone)]
pub struct Metrics {
    /// The median, in seconds if the series measures [`Measure::Time`].
    pub time: Estimate,
    /// Relative to the baseline. Under weak scaling, the gain in work done per second.
    pub speedup: Estimate,
    /// Against the best serial program.
    pub absolute_speedup: Option<Estimate>,
    /// The speedup over the growth in workers since the baseline.
    pub efficiency: Estimate,
    /// The efficiency of the step from the count before, scaled to one doubling.
    pub doubling_efficiency: Option<Estimate>,
    /// The serial fraction as measured. Without a time on one worker, it rests on a fitted one.
    pub karp_flatt: Option<Estimate>,
    /// Cores (or workers, where their cores are unknown) times time.
    pub cost: Option<Estimate>,
    /// The size, or else one run, per second; or the rate that was measured.
    pub throughput: Option<Estimate>,
    /// The median use of each resource, and the most threads.
    pub usage: Option<Usage>,
    /// Where the cores went.
    pub core_time: Option<CoreTime>,
    /// How many times as long as one copy it takes to run one independent copy on each worker.
    pub control_slowdown: Option<Estimate>,
}

/// A run's cores × wall time, split by its CPU time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CoreTime {
    /// CPU time that the baseline needs for the same work.
    pub work: Seconds,
    /// CPU time beyond that: contention or spin-waiting.
    pub extra: Seconds,
    /// Time in which a core had nothing to run.
    pub idle: Seconds,
}

impl CoreTime {
    /// The three parts together.
    pub fn total(&self) -> Seconds {
        self.work + self.extra + self.idle
    }
}

/// A point that has a time.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub workers: Workers,
    pub size: Option<f64>,
    pub time: Estimate,
    pub usage: Option<Usage>,
}

impl Sample {
    pub fn of(point: &Point) -> Result<Option<Self>, AnalysisError> {
        let times: Vec<f64> = point.runs.iter().map(|run| run.time.0).collect();
        let summary = point.summary.map(|summary| summary.time.0);
        let is_time = |time: &f64| *time > 0.0 && time.is_finite();
        if let Some(&time) = times.iter().chain(&summary).find(|time| !is_time(time)) {
            return Err(AnalysisError::BadTime {
                workers: point.workers,
                time,
            });
        }
        let timed_out = (point.failures.iter()).filter(|it| it.kind == FailureKind::TimedOut);
        let time = censored_median(times, timed_out.count()).or(summary.map(Estimate::bare));
        let usage = typical_usage(point).or(point.summary.and_then(|summary| summary.usage));
        Ok(time.map(|time| Self {
            workers: point.workers,
            size: point.size,
            time,
            usage,
        }))
    }

    /// The speedup over `earlier`, and the growth in workers that bought it.
    fn gain_over(&self, earlier: &Self, setting: Setting<'_>) -> (Estimate, f64) {
        let growth = self.workers.as_f64() / earlier.workers.as_f64();
        if self.workers == earlier.workers {
            return (Estimate::bare(1.0), growth);
        }
        let work = growth.powf(setting.work_exponent());
        (
            earlier.time.over(&self.time).map(|ratio| ratio * work),
            growth,
        )
    }
}

/// Runs that timed out rank as the slowest. Without them, the median would be that of the lucky ones.
fn censored_median(mut times: Vec<f64>, timed_out: usize) -> Option<Estimate> {
    if timed_out == 0 {
        return stats::median(&mut times);
    }
    // An interval could end among the runs whose time is unknown.
    times.sort_by(f64::total_cmp);
    let middle = (times.len() + timed_out).checked_sub(1)? / 2;
    times.get(middle).copied().map(Estimate::bare)
}

/// The samples that a point's figures are taken against.
pub(super) struct Benchmarks<'a> {
    pub baseline: &'a Sample,
    pub previous: Option<&'a Sample>,
    pub reference: Option<Sample>,
    pub control: Option<Sample>,
}

impl Metrics {
    /// The factor of its time that a control run puts down to the machine. It is 1 without one.
    pub(super) fn machine_allowance(&self) -> f64 {
        self.control_slowdown
            .map_or(1.0, |slowdown| slowdown.value.max(1.0))
    }

    /// All but `karp_flatt`, which may need the curve's fit.
    pub(super) fn new(sample: &Sample, against: &Benchmarks<'_>, setting: Setting<'_>) -> Self {
        let Sample {
            workers,
            size,
            time,
            usage,
        } = *sample;
        let (speedup, growth) = sample.gain_over(against.baseline, setting);
        let cores = setting.cores(workers);
        let measure = &setting.series.measure;
        let throughput = match measure {
            Measure::Time => Some(time.map(|time| size.unwrap_or(1.0) / time)),
            Measure::Rate { .. } => Some(time.map(f64::recip)),
            Measure::Speedup => None,
        };
        let cores_known =
            setting.series.unit != WorkerUnit::Nodes || setting.series.cores_per_worker.is_some();
        let core_time = usage
            .zip(against.baseline.usage)
            .filter(|_| cores_known)
            .map(|(usage, baseline)| {
                let work = Seconds(
                    (baseline.cpu().0 * growth.powf(setting.work_exponent())).min(usage.cpu().0),
                );
                let idle = Seconds((cores * usage.wall.0 - usage.cpu().0).max(0.0));
                CoreTime {
                    work,
                    extra: usage.cpu() - work,
                    idle,
                }
            });
        Self {
            time,
            speedup,
            absolute_speedup: against
                .reference
                .map(|reference| reference.time.over(&time)),
            efficiency: speedup.map(|speedup| speedup / growth),
            doubling_efficiency: against.previous.map(|previous| {
                let (step, growth) = sample.gain_over(previous, setting);
                step.map(|step| (step / growth).powf(growth.log2().recip()))
            }),
            karp_flatt: None,
            cost: (*measure == Measure::Time)
                .then(|| time.map(|time| time * setting.method.charged_cores(cores))),
            throughput,
            usage,
            core_time,
            control_slowdown: against
                .control
                .map(|control| control.time.over(&against.baseline.time)),
        }
    }
}

impl Standing {
    pub(super) fn of(workers: Workers, setting: Setting<'_>) -> Self {
        let Some(machine) = &setting.method.machine else {
            return Self::FullCores;
        };
        let cores = setting.cores(workers);
        let exceeds = |limit: Option<u32>| limit.is_some_and(|limit| cores > f64::from(limit));
        if cores > machine.capacity() {
            Self::Oversubscribed
        } else if exceeds(machine.physical_cores) {
            Self::SharedCores
        } else if exceeds(machine.fast_cores) {
            Self::SlowCores
        } else {
            Self::FullCores
        }
    }
}

fn typical_usage(point: &Point) -> Option<Usage> {
    let usages: Vec<&Usage> = point
        .runs
        .iter()
        .filter_map(|run| run.usage.as_deref())
        .collect();
    let time = |field: fn(&Usage) -> Seconds| {
        stats::median_of(usages.iter().map(|usage| field(usage).0)).map(Seconds)
    };
    let count = |field: fn(&Usage) -> Option<u64>| {
        let counts = usages.iter().filter_map(|usage| field(usage));
        stats::median_of(counts.map(|count| count as f64)).map(|median| median.round() as u64)
    };
    Some(Usage {
        wall: time(|usage| usage.wall)?,
        user: time(|usage| usage.user)?,
        system: time(|usage| usage.system)?,
        other_cpu: stats::median_of(usages.iter().filter_map(|usage| Some(usage.other_cpu?.0)))
            .map(Seconds),
        peak_memory_bytes: count(|usage| usage.peak_memory_bytes),
        voluntary_switches: count(|usage| usage.voluntary_switches),
        involuntary_switches: count(|usage| usage.involuntary_switches),
        threads: usages.iter().filter_map(|usage| usage.threads).max(),
    })
}
