//! Everything that is said about a graph, computed once.

use crate::{Best, Occupancy, Paths, Scheduler, Stealing, TaskGraph};

/// A graph with more tasks than this is scheduled only on the worker counts that are asked for.
pub const LARGE_GRAPH: usize = 100_000;

/// A graph's paths and schedules.
#[derive(Debug, Clone)]
pub struct GraphAnalysis<'a> {
    /// Work, span, the critical path and slack.
    pub paths: Paths<'a>,
    /// The [`Paths::savings`].
    pub savings: Vec<f64>,
    /// Parallelism over time.
    pub occupancy: Occupancy,
    /// The worker count past which nothing improves.
    pub saturation: Saturation,
    /// The work-stealing scheduler that was simulated.
    pub stealing: Stealing,
    /// One for each worker count, in ascending order.
    pub outcomes: Vec<Outcome>,
}

/// The fewest workers that finish in the span lie in this range.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Saturation {
    /// It is proved that fewer take longer.
    pub at_least: u32,
    /// This many have a schedule that takes the span.
    pub enough: u32,
}

/// How the graph runs on one number of workers.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The number of workers.
    pub workers: u32,
    /// The best static schedule.
    pub best: Best,
    /// The time that its workers spend without a task, all together.
    pub idle: f64,
    /// The work divided by its makespan. Not a number when there is no work, as are other ratios.
    pub speedup: f64,
    /// The speedup for each worker.
    pub efficiency: f64,
    /// The makespan under work stealing.
    pub stealing_makespan: f64,
    /// The c∞ of that makespan.
    pub span_overhead: f64,
    /// The steals that it took.
    pub steals: usize,
}

impl<'a> GraphAnalysis<'a> {
    /// Analyzes `graph` on each count in `workers`. If there is none, and the graph is not
    /// [large](LARGE_GRAPH), the counts double up to the one past which nothing improves.
    pub fn new(graph: &'a TaskGraph, workers: &[u32], stealing: Stealing) -> Self {
        let paths = Paths::new(graph);
        let occupancy = paths.occupancy();
        let savings = paths.savings();
        let enough = occupancy.peak().max(1);
        let mut saturation = Saturation {
            at_least: ((paths.work_span().parallelism() - 1e-6).ceil() as u32).clamp(1, enough),
            enough,
        };
        let mut counts = workers.to_vec();
        let mut outcomes = Vec::new();
        let small = graph.task_count() <= LARGE_GRAPH;
        if small || !counts.is_empty() {
            let scheduler = Scheduler::new(&paths, &occupancy);
            let mut saturated = None;
            if small {
                saturated = saturation.narrow(&paths, &scheduler);
            }
            if counts.is_empty() {
                let doublings = (0..u32::BITS).map(|power| 1 << power);
                counts.extend(doublings.take_while(|&count| count < saturation.enough));
                counts.push(saturation.enough);
            }
            counts.sort_unstable();
            counts.dedup();
            for workers in counts {
                let best = match &saturated {
                    Some(best) if workers >= saturation.enough => best.clone(),
                    _ => no_worse_than(outcomes.last(), scheduler.best(workers)),
                };
                saturation.learn(&paths, workers, &best);
                outcomes.push(Outcome::new(&paths, workers, best, stealing));
            }
        }
        Self {
            paths,
            savings,
            occupancy,
            saturation,
            stealing,
            outcomes,
        }
    }
}

/// A heuristic can do worse with more workers, but they may always leave some unused.
fn no_worse_than(fewer: Option<&Outcome>, mut best: Best) -> Best {
    if let Some(fewer) = fewer
        && fewer.best.schedule.makespan < best.schedule.makespan
    {
        best.schedule.clone_from(&fewer.best.schedule);
    }
    best
}

impl Outcome {
    fn new(paths: &Paths<'_>, workers: u32, best: Best, stealing: Stealing) -> Self {
        let simulation = stealing.simulate(paths.graph, workers);
        let mut stealing_makespan = simulation.schedule.makespan;
        // Only with free steals is it a sum of costs.
        if stealing.steal_cost == 0.0 {
            stealing_makespan = paths.grid.clean(stealing_makespan);
        }
        let (laws, count) = (paths.work_span(), f64::from(workers));
        let makespan = best.schedule.makespan;
        Self {
            workers,
            best,
            idle: paths.grid.excess(count * makespan, laws.work),
            speedup: laws.work / makespan,
            efficiency: (laws.work / makespan / count).clamp(0.0, 1.0),
            stealing_makespan,
            span_overhead: laws.span_overhead(count, stealing_makespan),
            steals: simulation.steals,
        }
    }
}

impl Saturation {
    /// Searches first on the lower bounds and then on real schedules. Returns the schedule for
    /// `enough` workers, if that count fell.
    fn narrow(&mut self, paths: &Paths<'_>, scheduler: &Scheduler<'_>) -> Option<Best> {
        let span = paths.work_span().span;
        self.at_least = first(self.at_least, self.enough, |workers| {
            !paths.grid.shorter(span, scheduler.floor(workers))
        });
        let mut saturated = None;
        let (mut low, mut high) = (self.at_least, self.enough);
        let mut reaches = |workers| {
            let best = scheduler.best(workers);
            let reached = self.learn(paths, workers, &best);
            if reached {
                saturated = Some(best);
            }
            reached
        };
        // The bound is mostly tight, or nearly, and each try is a whole search.
        for guess in [low, low + 8] {
            if guess < high && reaches(guess) {
                high = guess;
            } else if guess < high {
                low = guess + 1;
            }
        }
        first(low, high, reaches);
        saturated
    }

    /// Takes in what a schedule proves, and returns whether it takes just the span.
    fn learn(&mut self, paths: &Paths<'_>, workers: u32, best: &Best) -> bool {
        let exceeds = |time| paths.grid.shorter(paths.work_span().span, time);
        if exceeds(best.floor) {
            self.at_least = self.at_least.max(workers.saturating_add(1));
        }
        let reached = !exceeds(best.schedule.makespan);
        if reached {
            self.enough = self.enough.min(workers);
        }
        reached
    }
}

/// The first count from `low` that `passes`, as `high` is known to.
fn first(mut low: u32, mut high: u32, mut passes: impl FnMut(u32) -> bool) -> u32 {
    while low < high {
        let middle = low.midpoint(high);
        if passes(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    high
}
