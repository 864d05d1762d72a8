//! The conclusions of a profile, in sentences.

use workspan_dag::folded::SiteKind;

use super::forecaster::Scaled;
use super::{Analysis, Measured, Options, SiteAnalysis, teams};
use crate::analysis::DEFAULT_EFFICIENCY;
use crate::finding::{Finding, FindingKind};
use crate::text::{self, capitalised, factor, percent};
use crate::{Seconds, WorkerUnit, Workers};

/// A site with less of the work than this is not worth a remark on its grain.
pub(super) const NOTABLE_SHARE: f64 = 0.05;

/// Spawning dominates from this share of a site's work.
const SPAWN_SHARE: f64 = 0.2;

/// Two times disagree when one is this many times as long as the other.
const GAP: f64 = 1.1;

/// And longer by more than this, which starting the workers explains.
const START_UP: f64 = 1e-3;

const HOLD_FOR_LESS: &str =
    "Hold it for less, or give each worker data of its own and combine them later.";

pub(super) fn of(analysis: &Analysis, scaled: &Scaled<'_>, options: &Options) -> Vec<Finding> {
    let mut findings = Vec::from_iter(caveats(analysis, scaled));
    let is_parallel =
        |site: &SiteAnalysis| !matches!(site.kind, SiteKind::Serial(_) | SiteKind::Region);
    if analysis.sites.iter().any(is_parallel) {
        findings.extend(unrepeatable(analysis));
        findings.extend(noise_floor(analysis));
        findings.extend(uncertain_work(analysis));
        findings.extend(teams::not_recorded(analysis, options));
        if analysis.has_teams {
            findings.extend(teams::findings(analysis, scaled));
        } else {
            findings.extend((analysis.sites.iter()).filter_map(|site| fine_grain(analysis, site)));
        }
        findings.extend(
            analysis
                .measured
                .iter()
                .rev()
                .find_map(|at| gap(analysis, at)),
        );
        findings.extend(lock(analysis, scaled).or_else(|| limit(analysis, scaled)));
    } else {
        findings.push(Finding::new(
            FindingKind::SerialFraction,
            "This run reached no `join`, `scope`, parallel loop or OpenMP region, so all of it is serial.",
            "Check that its arguments lead to the parallel code. To measure threads that are not \
             workspan's, use `workspan run`.",
        ));
    }
    // A caveat names the cause that this would only guess at.
    if scaled.recording.caveats.is_empty() {
        findings.extend(surplus(analysis));
    }
    findings.sort_by_key(|finding| finding.kind);
    findings
}

fn exceeds(seconds: f64, other: f64) -> bool {
    seconds > (GAP * other).max(other + START_UP)
}

fn workers(count: Workers) -> String {
    WorkerUnit::Workers.count(count)
}

fn label(analysis: &Analysis, id: u32) -> &str {
    let site = analysis.sites.iter().find(|site| site.id == id);
    site.map_or("", |site| &site.label)
}

fn caveats(analysis: &Analysis, scaled: &Scaled<'_>) -> impl Iterator<Item = Finding> {
    scaled.recording.caveats.iter().map(|caveat| {
        let place = (caveat.site).map(|site| format!("{}: ", capitalised(label(analysis, site))));
        let text = place.unwrap_or_default() + &caveat.text;
        Finding::new(FindingKind::Unmeasurable, text, &caveat.next_step)
    })
}

fn unrepeatable(analysis: &Analysis) -> Option<Finding> {
    let runs = analysis.method.runs;
    (runs > 1 && !analysis.method.merged).then(|| {
        Finding::new(
            FindingKind::Noisy,
            format!(
                "The {runs} recorded runs had different graphs, or their long strands were in \
                 different places. The figures are from one run, in which an interruption may \
                 have lengthened the span."
            ),
            "Make the program repeatable (fixed seeds, no iteration in a hash map's order), or \
             profile it on a quieter machine.",
        )
    })
}

fn noise_floor(analysis: &Analysis) -> Option<Finding> {
    let (span, floor) = (analysis.totals.span, analysis.noise_floor);
    let parallelism = text::number(analysis.totals.parallelism());
    let text = if analysis.is_below_noise_floor() {
        format!(
            "The span of {span} cannot be told from timing noise, whose floor is {floor}. The \
             true span may be far shorter: read the parallelism as at least {parallelism}."
        )
    } else if span.0 < 20.0 * floor.0 {
        format!(
            "Timing noise of about {floor} is a large part of the span of {span}, so the \
             parallelism may be above {parallelism}."
        )
    } else {
        return None;
    };
    let next_step = match analysis.method.runs {
        1 => "Allow three runs, so that each strand can be given its least time.",
        _ => "Profile a larger input if you need the exact span.",
    };
    Some(Finding::new(FindingKind::NoiseFloor, text, next_step))
}

fn uncertain_work(analysis: &Analysis) -> Option<Finding> {
    let method = &analysis.method;
    let probes = method.probe * method.strands;
    let work = analysis.totals.work.0 / method.scale.unwrap_or(1.0);
    match method.scale {
        None if probes.0 > analysis.totals.work.0 / 2.0 => Some(Finding::new(
            FindingKind::Noisy,
            format!(
                "The probes took about {probes}, which was subtracted to leave {} of work. With \
                 no real run to check it against, that figure is rough.",
                analysis.totals.work
            ),
            "Allow more runs, or add `--workers 1` for one run without the probes.",
        )),
        Some(scale) if exceeds(work * scale.max(1.0), work * scale.min(1.0)) => Some(Finding::new(
            FindingKind::Noisy,
            format!(
                "A real run on one worker took {} the recorded time. All times are scaled to it, \
                 but the sites' shares may not hold for a real run.",
                factor(scale)
            ),
            "Check that every run does the same work, whatever its worker count, and that the \
             machine is quiet.",
        )),
        _ => None,
    }
}

fn fine_grain(analysis: &Analysis, site: &SiteAnalysis) -> Option<Finding> {
    let costs = analysis.method.costs;
    if site.work / analysis.totals.work < NOTABLE_SHARE {
        return None;
    }
    let spawn = Seconds(match site.kind {
        SiteKind::Join => costs.join,
        SiteKind::Spawn => costs.spawn,
        // The runtime chooses a loop's grain, and the probes choose another.
        SiteKind::Loop => 0.0,
        _ => return None,
    });
    let (label, grain) = (&site.label, site.grain());
    let call = site.totals.work / site.calls.max(1) as f64;
    let share = spawn * site.visits as f64 / site.work;
    if share > SPAWN_SHARE {
        let text = format!(
            "The {label} is reached {} times with a grain of {grain}, and an empty one takes \
             {spawn}: spawning is about {} of its work.",
            text::exact(site.visits as f64),
            percent(share.min(1.0))
        );
        let next_step = "Run small subproblems serially, so that a task has a microsecond or more.";
        return Some(Finding::new(FindingKind::FineGrain, text, next_step));
    }
    (site.kind != SiteKind::Spawn && call.0 < 4.0 * costs.steal).then(|| {
        let text = format!(
            "A whole call of the {label} has only {call} of work, and a steal takes {}: it is \
             over before other workers can help.",
            Seconds(costs.steal)
        );
        let next_step = "Put the parallelism in the code around it, or give each call more work.";
        Finding::new(FindingKind::FineGrain, text, next_step)
    })
}

pub(super) fn falls_short(analysis: &Analysis, real: &Measured) -> bool {
    let forecast = analysis.forecast_at(real.workers);
    (2..=analysis.method.cpus).contains(&real.workers.get())
        && forecast.is_some_and(|forecast| exceeds(real.time.low(), forecast.time.0))
}

fn gap(analysis: &Analysis, real: &Measured) -> Option<Finding> {
    let forecast = (analysis.forecast_at(real.workers)).filter(|_| falls_short(analysis, real))?;
    let time = Seconds(real.time.value);
    let evidence = format!(
        "Real runs on {} took {time}, {} longer than the forecast of {}.",
        workers(real.workers),
        percent(time / forecast.time - 1.0),
        forecast.time
    );
    let (cause, next_step) = if real.lacked_cpus() {
        let cause = format!(
            "They waited for a CPU {} of the time.",
            percent(real.preempted)
        );
        (
            cause,
            "Profile again when other programs leave the CPUs free.",
        )
    } else {
        (
            "The graph does not show the cause: memory bandwidth, false sharing or locks. \
             Expect more workers to fall short too."
                .into(),
            "Look for data that the tasks share, and measure the real curve with `workspan run`.",
        )
    };
    let text = format!("{evidence} {cause}");
    Some(Finding::new(FindingKind::ForecastGap, text, next_step))
}

/// No schedule of a graph beats its laws, so such runs had another graph or faster strands.
pub(super) fn beats_graph(analysis: &Analysis, real: &Measured) -> bool {
    (analysis.forecast_at(real.workers)).is_some_and(|at| exceeds(at.low.0, real.time.high()))
}

fn surplus(analysis: &Analysis) -> Option<Finding> {
    let real = analysis.surplus()?;
    analysis.forecast_at(real.workers).map(|forecast| {
        let least = forecast.low;
        let text = format!(
            "Real runs on {} took {}, but the recorded graph needs at least {least} there, so the \
             profile understates how far the program scales. It may divide its work by the worker \
             count, end a search sooner in parallel, or fit the caches of more CPUs.",
            workers(real.workers),
            Seconds(real.time.value)
        );
        let next_step = "Divide the work by its size and not by the worker count, or measure the \
            real curve with `workspan run`.";
        Finding::new(FindingKind::Superlinear, text, next_step)
    })
}

fn lock(analysis: &Analysis, scaled: &Scaled<'_>) -> Option<Finding> {
    let lock = (scaled.busiest_lock).filter(|lock| lock.held > analysis.totals.span.0 / 2.0)?;
    let text = format!(
        "The {} is held for {} in all, which limits the speedup to {}.",
        label(analysis, lock.site),
        Seconds(lock.held),
        factor(analysis.totals.work.0 / lock.held)
    );
    Some(Finding::new(FindingKind::CriticalPath, text, HOLD_FOR_LESS))
}

fn limit(analysis: &Analysis, scaled: &Scaled<'_>) -> Option<Finding> {
    let now = analysis.forecast_at(analysis.what_if.workers)?;
    let (count, shortfall) = (workers(now.workers), analysis.shortfall());
    // Where real runs stop scaling before the graph does, a shorter span would gain nothing.
    let stops_sooner = shortfall.is_some_and(|real| {
        let forecast = analysis.forecast_at(real.workers);
        real.workers > analysis.recommended_workers
            && forecast.is_some_and(|at| at.efficiency() >= DEFAULT_EFFICIENCY)
    });
    if stops_sooner || analysis.knows_only_one_worker() {
        return None;
    }
    if now.efficiency() >= DEFAULT_EFFICIENCY {
        return shortfall.is_none().then(|| Finding::new(
            FindingKind::ScalesWell,
            format!(
                "The graph has enough parallelism for {count}, with a forecast efficiency of {}.",
                percent(now.efficiency())
            ),
            "To be faster, do less work: start with the sites that have most of it.",
        ));
    }
    let of_span = |site: &SiteAnalysis| site.span / analysis.totals.span;
    // A region's gain includes that of the sites in it, which are the better pointer.
    let is_specific = |site: &SiteAnalysis| site.kind != SiteKind::Region || of_span(site) > 0.25;
    let mut ranked = analysis.ranked_by_gain().into_iter();
    let best = ranked.find(|(site, _)| is_specific(site));
    let site = best.map(|(site, _)| site).or(analysis.sites.first())?;
    let caveat = (scaled.recording.caveats.iter()).find(|it| it.site == Some(site.id));
    let change = format!(
        "If it were {}× as parallel, the speedup on {count}",
        text::exact(analysis.what_if.factor)
    );
    let speedup = factor(now.speedup);
    let effect = match best {
        Some((_, gain)) => format!("go from {speedup} to {}", factor(now.speedup * gain)),
        None => format!("stay at {speedup}: it is not the only limit"),
    };
    let text = format!(
        "The {} is {} of the critical path and {} of the work. {change} would {effect}.",
        site.label,
        percent(of_span(site)),
        percent(site.work.0 / analysis.sites.iter().map(|site| site.work.0).sum::<f64>()),
    );
    let remedy = (caveat.map(|caveat| caveat.next_step.as_str()))
        .or(teams::remedy(site.kind).filter(|_| analysis.has_teams));
    let next_step = remedy.unwrap_or(match site.kind {
        _ if best.is_none() => "Split it together with the code that runs beside it.",
        SiteKind::Serial(_) => "Run that code in parallel, or beside the parallel code next to it.",
        SiteKind::Lock => HOLD_FOR_LESS,
        SiteKind::Scope => "Spawn sooner, or replace the loop of spawns with a parallel loop.",
        SiteKind::Loop => {
            "Make the loop's longest items parallel themselves, or give it more items."
        }
        _ => "Split its longest tasks further, and run in parallel what they do between forks.",
    });
    Some(Finding::new(FindingKind::CriticalPath, text, next_step))
}
