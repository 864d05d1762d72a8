//! Recorded graphs, scaled to the real one-worker time, and their times on P workers.

use workspan_dag::folded::{Cost, Folded, Lock, Profile, Recording};

use super::NoRecording;
use crate::{Seconds, Workers};

/// The time on one worker count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Forecast {
    /// The worker count.
    pub workers: Workers,
    /// By simulated work stealing.
    pub time: Seconds,
    /// The work law and the span law: no scheduler is faster.
    pub low: Seconds,
    /// The greedy bound, with a steal for every continuation on the critical path.
    pub high: Seconds,
    /// The work on one worker over `time`.
    pub speedup: f64,
}

impl Forecast {
    /// The speedup for each worker.
    pub fn efficiency(&self) -> f64 {
        self.speedup / self.workers.as_f64()
    }
}

/// From recorded times to those of a run without probes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Correction {
    /// What a probe really cost, beyond its calibration. The two differ by a few nanoseconds,
    /// which is all the work of a very short strand.
    pub per_strand: f64,
    /// What remains. Absent without a real run.
    pub scale: Option<f64>,
}

impl Correction {
    fn matching(recording: &Recording, real_time: f64) -> Self {
        let total = recording.graph.total().cost();
        let excess = (total.work - real_time) / total.strands.max(1.0);
        let mut correction = Self {
            per_strand: excess.clamp(-recording.probe, 4.0 * recording.probe),
            scale: None,
        };
        let work = correction.work_of(recording);
        correction.scale = (work > 0.0).then(|| real_time / work);
        correction
    }

    /// For a recording on more workers, whose probes and whose machine ran at a slightly other
    /// speed. It has no real run to match, but has no less work than `least`, that of one worker.
    fn carried_to(self, recording: &Recording, least: f64) -> Self {
        let total = recording.graph.total().cost();
        let scale = self.scale.unwrap_or(1.0);
        let excess = (total.work - least / scale) / total.strands.max(1.0);
        let doubt = recording.probe / 2.0;
        let mut carried = Self {
            per_strand: excess.clamp(self.per_strand - doubt, self.per_strand + doubt),
            ..self
        };
        let work = carried.work_of(recording);
        if 0.0 < work && work < least {
            carried.scale = Some(scale * least / work);
        }
        carried
    }

    fn work_of(&self, recording: &Recording) -> f64 {
        let corrected = recording.graph.map(|share| self.apply(share.cost));
        corrected.total().cost().work
    }

    pub fn apply(&self, cost: Cost) -> Cost {
        let scale = self.scale.unwrap_or(1.0);
        let time = |time: f64, strands: f64| scale * (time - self.per_strand * strands).max(0.0);
        Cost {
            work: time(cost.work, cost.strands),
            span: time(cost.span, cost.steps),
            ..cost
        }
    }
}

/// A recording with its graph corrected.
pub(super) struct Scaled<'a> {
    pub recording: &'a Recording,
    pub correction: Correction,
    pub graph: Folded,
    /// The lock that is held longest.
    pub busiest_lock: Option<Lock>,
}

pub(super) struct Forecaster<'a> {
    /// By ascending target worker count. Never empty.
    graphs: Vec<Scaled<'a>>,
    pub steal: f64,
}

impl<'a> Forecaster<'a> {
    pub fn new(profile: &'a Profile) -> Result<Self, NoRecording> {
        let mut recordings = Vec::from_iter(&profile.recordings);
        recordings.sort_by_key(|recording| recording.workers);
        let first = recordings.first().ok_or(NoRecording)?;
        let measured = super::measured(profile);
        let alone = measured.iter().find(|at| at.workers == Workers::ONE);
        let correction = alone.map(|alone| Correction::matching(first, alone.time.value));
        let correction = correction.unwrap_or_default();
        let least = correction.work_of(first);
        let graphs = recordings
            .into_iter()
            .enumerate()
            .map(|(index, recording)| {
                let correction = match index {
                    0 => correction,
                    _ => correction.carried_to(recording, least),
                };
                let locks = recording.locks.iter().map(|&lock| Lock {
                    held: lock.held * correction.scale.unwrap_or(1.0),
                    ..lock
                });
                Scaled {
                    recording,
                    correction,
                    graph: recording.graph.map(|share| correction.apply(share.cost)),
                    busiest_lock: locks.max_by(|a, b| a.held.total_cmp(&b.held)),
                }
            });
        let graphs: Vec<_> = graphs.collect();
        if (graphs.iter()).any(|scaled| scaled.graph.total().cost().work <= 0.0) {
            return Err(NoRecording);
        }
        Ok(Self {
            graphs,
            steal: profile.costs.steal,
        })
    }

    /// The work on one worker.
    pub fn work(&self) -> Seconds {
        Seconds(self.graphs[0].graph.total().cost().work)
    }

    /// What the recorded times on one worker were multiplied by, if there was a real run.
    pub fn scale(&self) -> Option<f64> {
        self.graphs[0].correction.scale
    }

    /// The graph that was split for the fewest workers that are at least these, or else the most.
    pub fn graph_for(&self, workers: Workers) -> &Scaled<'a> {
        let is_too_few = |scaled: &Scaled<'_>| scaled.recording.workers < Some(workers.get());
        let index = self.graphs.partition_point(is_too_few);
        &self.graphs[index.min(self.graphs.len() - 1)]
    }

    pub fn at(&self, workers: Workers) -> Forecast {
        let scaled = self.graph_for(workers);
        self.of(&scaled.graph, scaled.busiest_lock, workers)
    }

    /// The forecast for a graph that may have been changed.
    pub fn of(&self, graph: &Folded, lock: Option<Lock>, workers: Workers) -> Forecast {
        let (total, count) = (graph.total(), workers.as_f64());
        let work = total.cost().work;
        let laws = total.cost().work_span().lower_bound(count);
        let low = laws.max(lock.map_or(0.0, |lock| lock.held)).min(work);
        let greedy = work / count + total.burdened_span(self.steal) * (1.0 - 1.0 / count);
        let high = greedy.max(low);
        // The simulation can charge a folded block's steals twice, and so overshoot.
        let time = graph.time_on(workers.get(), self.steal).min(high).max(low);
        Forecast {
            workers,
            time: Seconds(time),
            low: Seconds(low),
            high: Seconds(high),
            speedup: self.work().0 / time,
        }
    }
}
