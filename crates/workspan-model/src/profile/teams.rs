//! What is particular to OpenMP, whose graph holds only for the thread count that recorded it.

use workspan_dag::folded::{Profile, SiteKind};

use super::forecaster::Scaled;
use super::{Analysis, Options, SiteAnalysis};
use crate::finding::{Finding, FindingKind};
use crate::text::{self, factor};
use crate::{Seconds, WorkerUnit, Workers};

/// More work than this many times one thread's is not noise.
const NOTABLE_GROWTH: f64 = 1.25;

/// A task, chunk or region shorter than this many steals costs about as much to hand out as to run.
const FINE_GRAIN: f64 = 4.0;

/// Whether the program has OpenMP's teams.
pub(super) fn has_teams(profile: &Profile) -> bool {
    let mut sites = profile.recordings.iter().flat_map(|r| &r.sites);
    sites.any(|site| site.kind == SiteKind::Parallel)
}

/// The counts that can be forecast, ascending from 1. `None` unless the graph depends on the count,
/// as it does for OpenMP and rayon.
pub(super) fn recorded_counts(profile: &Profile) -> Option<Vec<Workers>> {
    let counted = profile.recordings.iter().filter(|r| r.workers.is_some());
    let mut sites = counted.flat_map(|r| &r.sites);
    sites.find(|site| !matches!(site.kind, SiteKind::Serial(_)))?;
    let recorded = (profile.recordings.iter()).filter_map(|r| Workers::new(r.workers?));
    let mut counts = Vec::from_iter(recorded.chain([Workers::ONE]));
    counts.sort();
    counts.dedup();
    Some(counts)
}

/// The share of the team's time in an outermost region that its threads have nothing to do.
pub(super) fn imbalance(site: &SiteAnalysis, scaled: &Scaled<'_>) -> Option<f64> {
    let mut contexts = scaled.recording.contexts.iter();
    let is_outermost = contexts.any(|c| c.site == site.id && c.parent.is_none());
    let threads = f64::from(scaled.recording.workers?);
    let idle = (1.0 - site.totals.parallelism() / threads).max(0.0);
    (site.kind == SiteKind::Parallel && is_outermost).then_some(idle)
}

pub(super) fn findings(analysis: &Analysis, scaled: &Scaled<'_>) -> Vec<Finding> {
    let fine = (analysis.sites.iter()).filter_map(|site| fine_grain(analysis, site));
    fine.chain(growth(analysis, scaled)).collect()
}

pub(super) fn not_recorded(analysis: &Analysis, options: &Options) -> Option<Finding> {
    let asked = options.predict.iter();
    let missing = Vec::from_iter(asked.filter(|&&count| analysis.forecast_at(count).is_none()));
    (!missing.is_empty()).then(|| {
        let text = format!(
            "There is no forecast for {} workers. The program divides its work by their number, so \
             each count needs a recording of its own.",
            text::list(&missing)
        );
        let next_step = "Give those counts to `workspan profile --predict`.";
        Finding::new(FindingKind::Unmeasurable, text, next_step)
    })
}

fn growth(analysis: &Analysis, scaled: &Scaled<'_>) -> Option<Finding> {
    let (alone, work) = (
        analysis.totals.work,
        Seconds(scaled.graph.total().cost().work),
    );
    (work / alone > NOTABLE_GROWTH).then(|| {
        let text = format!(
            "The work grows from {alone} on one thread to {work} on {}, {} as much. The forecast \
             includes that.",
            WorkerUnit::Threads.count(analysis.what_if.workers),
            factor(work / alone)
        );
        let next_step = "Look for what every thread does in full: clearing or summing arrays of \
            its own, or spinning on a flag. Spinning and cold caches cost more here than with a \
            CPU for each thread.";
        Finding::new(FindingKind::Overhead, text, next_step)
    })
}

fn fine_grain(analysis: &Analysis, site: &SiteAnalysis) -> Option<Finding> {
    let (work, each, next_step) = match site.kind {
        SiteKind::Spawn => (
            site.work,
            "task",
            "Run small subproblems without making tasks.",
        ),
        SiteKind::Loop => (
            site.work,
            "chunk",
            "Give its schedule a larger chunk size, or the loop more work.",
        ),
        SiteKind::Parallel => (
            site.totals.work,
            "call",
            "Move the region outwards, or give it an `if` clause for small sizes.",
        ),
        _ => return None,
    };
    let (grain, steal) = (
        work / site.visits.max(1) as f64,
        Seconds(analysis.method.costs.steal),
    );
    let is_notable = work / analysis.totals.work >= super::findings::NOTABLE_SHARE;
    (is_notable && grain / steal < FINE_GRAIN).then(|| {
        let text = format!(
            "The {} has {grain} of work for each {each}, and to hand work to another CPU takes at \
             least {steal}. Its forecast is rough, and real runs may be far slower.",
            site.label
        );
        Finding::new(FindingKind::FineGrain, text, next_step)
    })
}

/// How to shorten a site's part of the critical path, where OpenMP has a way of its own.
pub(super) fn remedy(kind: SiteKind) -> Option<&'static str> {
    match kind {
        SiteKind::Parallel | SiteKind::Loop | SiteKind::Barrier => Some(
            "Even out its threads' work: `schedule(dynamic)` or smaller chunks for uneven \
             iterations, `collapse` for too few, and less in `single` or `master`.",
        ),
        SiteKind::Spawn => {
            Some("Shorten its longest chain of tasks: fewer `depend` clauses, or smaller tasks.")
        }
        _ => None,
    }
}
