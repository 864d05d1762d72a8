//! What a [`Profile`] says: how far the program can scale, and which lines stop it.

mod comparison;
mod findings;
mod forecaster;
mod sites;
mod teams;

use workspan_dag::WorkSpan;
use workspan_dag::folded::{Costs, Profile};

use crate::analysis::DEFAULT_EFFICIENCY;
use crate::finding::Finding;
use crate::stats::{self, Estimate};
use crate::{Seconds, Workers};

pub use comparison::{Comparison, Lead, compare};
pub use forecaster::Forecast;
use forecaster::Forecaster;
pub use sites::{Frame, SiteAnalysis, Totals};

/// Forecasts are for every doubling up to this many workers.
const MOST_WORKERS: u32 = 4096;

/// How many slices of the span the parallelism is given for.
const SLICES: usize = 240;

/// What is asked of a profile.
#[derive(Debug, Clone)]
pub struct Options {
    /// Worker counts to forecast, apart from the doublings.
    pub predict: Vec<Workers>,
    /// The change that each site is ranked by.
    pub what_if: WhatIf,
}

/// What if a site were `factor` times as parallel, on this many workers?
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WhatIf {
    /// What its span is divided by. Its work stays.
    pub factor: f64,
    /// The worker count.
    pub workers: Workers,
}

impl Default for Options {
    fn default() -> Self {
        let what_if = WhatIf {
            factor: 4.0,
            workers: Workers::new(512).expect("not zero"),
        };
        Self {
            predict: Vec::new(),
            what_if,
        }
    }
}

/// A profile of timed runs only, or of no time at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the profile holds no recorded graph; profile the program again")]
pub struct NoRecording;

/// All that is concluded from one profile.
#[derive(Debug, Clone)]
pub struct Analysis {
    /// The command that was profiled.
    pub command: String,
    /// The work on one worker, and the spans for the largest count that is forecast.
    pub totals: Totals,
    /// How much of the span may be timing noise.
    pub noise_floor: Seconds,
    /// By ascending worker count.
    pub forecast: Vec<Forecast>,
    /// The real runs, by ascending worker count.
    pub measured: Vec<Measured>,
    /// The largest forecast count up to which the efficiency stays at [`DEFAULT_EFFICIENCY`].
    /// Real runs that fell short cap the speedup down to the next count that was timed.
    pub recommended_workers: Workers,
    /// Whether the program runs in OpenMP's teams, and so has forecasts only where it was recorded.
    pub has_teams: bool,
    /// The change that the sites' gains are for.
    pub what_if: WhatIf,
    /// Call sites, regions and serial stretches, the largest share of the span first.
    pub sites: Vec<SiteAnalysis>,
    /// The calling contexts, each after its parent.
    pub frames: Vec<Frame>,
    /// The mean number of running strands in equal slices of the span, on unlimited workers.
    pub parallelism_over_time: Vec<f64>,
    /// How the figures were obtained.
    pub method: Method,
    /// In the order in which they are shown.
    pub findings: Vec<Finding>,
}

/// The real runs at one worker count.
#[derive(Debug, Clone, Copy)]
pub struct Measured {
    /// The worker count.
    pub workers: Workers,
    /// Their median time in seconds. On one worker, that is without preemption.
    pub time: Estimate,
    /// How many there were.
    pub runs: usize,
    /// The median share of a run in which its threads waited for a CPU.
    pub preempted: f64,
}

impl Measured {
    fn lacked_cpus(&self) -> bool {
        self.preempted > 0.1
    }
}

/// How a profile's figures were obtained.
#[derive(Debug, Clone)]
pub struct Method {
    /// Labelled facts about the machine.
    pub facts: Vec<(String, String)>,
    /// How many workers of a real run could have a full core each.
    pub cpus: u32,
    /// What the scheduler costs there.
    pub costs: Costs,
    /// How many runs were recorded.
    pub runs: u32,
    /// Whether each strand has its least time of those runs.
    pub merged: bool,
    /// How many strands a run had.
    pub strands: f64,
    /// What was taken from each strand for its probe.
    pub probe: Seconds,
    /// What the recorded times were then multiplied by, to match a real run on one worker.
    pub scale: Option<f64>,
}

impl Analysis {
    /// The forecast for one of the counts that it has.
    pub fn forecast_at(&self, workers: Workers) -> Option<&Forecast> {
        (self.forecast.iter()).find(|forecast| forecast.workers == workers)
    }

    /// The real runs at this count.
    pub fn measured_at(&self, workers: Workers) -> Option<&Measured> {
        (self.measured.iter()).find(|measured| measured.workers == workers)
    }

    /// The most workers whose real runs fell short of the forecast, though they had the CPUs.
    pub fn shortfall(&self) -> Option<&Measured> {
        let mut short = (self.measured.iter()).filter(|real| findings::falls_short(self, real));
        short.rfind(|real| !real.lacked_cpus())
    }

    /// The most workers whose real runs were faster than the recorded graph allows.
    pub fn surplus(&self) -> Option<&Measured> {
        (self.measured.iter()).rfind(|real| findings::beats_graph(self, real))
    }

    /// The speedup of real runs.
    pub fn real_speedup(&self, real: &Measured) -> f64 {
        self.totals.work.0 / real.time.value
    }

    /// Whether the graph depends on the worker count, and only that of one worker was recorded.
    pub fn knows_only_one_worker(&self) -> bool {
        self.forecast.len() == 1
    }

    /// Whether the span cannot be told from timing noise, so that the parallelism is a lower bound.
    pub fn is_below_noise_floor(&self) -> bool {
        self.totals.span.0 < 2.0 * self.noise_floor.0
    }

    /// The sites that would gain from the what-if change, the largest gain first.
    pub fn ranked_by_gain(&self) -> Vec<(&SiteAnalysis, f64)> {
        let gains = self.sites.iter().filter_map(|s| Some((s, s.gain?)));
        let mut ranked: Vec<_> = gains.filter(|&(_, gain)| gain >= 1.01).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}

/// Analyzes a profile, whose indices must be in range, as those of a file that was read are.
pub fn analyze(profile: &Profile, options: &Options) -> Result<Analysis, NoRecording> {
    let forecaster = Forecaster::new(profile)?;
    let only = teams::recorded_counts(profile);
    Ok(analyze_with(profile, &forecaster, options, only.as_deref()))
}

/// `only` has the counts to forecast, where there can be no forecast for others.
fn analyze_with(
    profile: &Profile,
    forecaster: &Forecaster<'_>,
    options: &Options,
    only: Option<&[Workers]>,
) -> Analysis {
    let measured = measured(profile);
    let counts = only.map_or_else(|| worker_counts(options, &measured), Vec::from);
    let what_if = WhatIf {
        workers: *(only.and_then(<[_]>::last)).unwrap_or(&options.what_if.workers),
        ..options.what_if
    };
    let forecast: Vec<_> = counts.iter().map(|&count| forecaster.at(count)).collect();
    let widest = forecaster.graph_for(counts[counts.len() - 1]);
    let (recording, total) = (widest.recording, widest.graph.total());
    let (sites, frames) = sites::analyze(forecaster, widest, what_if);
    let bounds = WorkSpan {
        work: forecaster.work().0,
        span: total.cost().span,
    };
    let mut analysis = Analysis {
        command: profile.command.clone(),
        totals: Totals::new(bounds, total.steals * profile.costs.steal),
        noise_floor: Seconds(recording.noise + total.cost().steps * recording.probe),
        recommended_workers: Workers::ONE,
        forecast,
        measured,
        has_teams: teams::has_teams(profile),
        what_if,
        sites,
        frames,
        parallelism_over_time: widest.graph.parallelism_over_time(SLICES),
        method: Method {
            facts: profile.facts.clone(),
            cpus: profile.cpus,
            costs: profile.costs,
            runs: recording.runs,
            merged: recording.merged,
            strands: total.cost().strands,
            probe: Seconds(recording.probe),
            scale: forecaster.scale(),
        },
        findings: Vec::new(),
    };
    analysis.recommended_workers = recommended(&analysis);
    analysis.findings = findings::of(&analysis, widest, options);
    analysis
}

fn recommended(analysis: &Analysis) -> Workers {
    let is_efficient =
        |speedup: f64, workers: Workers| speedup / workers.as_f64() >= DEFAULT_EFFICIENCY;
    let proved = (analysis.surplus())
        .filter(|real| is_efficient(analysis.real_speedup(real), real.workers))
        .map(|real| real.workers);
    let speedup = |at: &Forecast| {
        let mut real = analysis.measured.iter().filter(|it| !it.lacked_cpus());
        let short = (real.find(|it| it.workers >= at.workers))
            .filter(|real| findings::falls_short(analysis, real));
        short.map_or(at.speedup, |real| {
            at.speedup.min(analysis.real_speedup(real))
        })
    };
    let efficient = (analysis.forecast.iter())
        .take_while(|at| Some(at.workers) <= proved || is_efficient(speedup(at), at.workers));
    efficient.last().map_or(Workers::ONE, |at| at.workers)
}

fn worker_counts(options: &Options, measured: &[Measured]) -> Vec<Workers> {
    let mut counts: Vec<_> = Workers::doublings(MOST_WORKERS)
        .chain(options.predict.iter().copied())
        .chain([options.what_if.workers])
        .chain(measured.iter().map(|measured| measured.workers))
        .collect();
    counts.sort();
    counts.dedup();
    counts
}

fn measured(profile: &Profile) -> Vec<Measured> {
    let mut timings = profile.timings.clone();
    timings.retain(|timing| timing.wall > timing.preempted);
    timings.sort_by_key(|timing| timing.workers);
    let groups = timings.chunk_by(|a, b| a.workers == b.workers);
    let points = groups.filter_map(|runs| {
        let workers = Workers::new(runs[0].workers)?;
        // With several workers, the others went on while the main thread waited.
        let lost = f64::from(workers == Workers::ONE);
        let times = runs.iter().map(|run| run.wall - lost * run.preempted);
        Some(Measured {
            workers,
            time: stats::median(&mut Vec::from_iter(times))?,
            runs: runs.len(),
            preempted: stats::median_of(runs.iter().map(|run| run.preempted / run.wall))?,
        })
    });
    points.collect()
}
