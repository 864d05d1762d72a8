//! Each site's share of the work and the span, and what changing it would gain.

use std::path::{Path, PathBuf};

use workspan_dag::WorkSpan;
use workspan_dag::folded::{Cost, Folded, Place, Recording, Site, SiteKind, Stretch};

use super::forecaster::{Forecaster, Scaled};
use super::{WhatIf, teams};
use crate::Seconds;

/// How many sites get a what-if simulation each.
const MOST_WHAT_IFS: usize = 12;

/// A site with less of the span than this has nothing to gain.
const LEAST_SHARE: f64 = 0.01;

/// The figures of a whole program or of a part by itself.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Totals {
    /// The time on one worker.
    pub work: Seconds,
    /// The time on unlimited workers.
    pub span: Seconds,
    /// The span if every continuation is stolen.
    pub burdened_span: Seconds,
}

impl Totals {
    pub(super) fn new(bounds: WorkSpan, burden: f64) -> Self {
        // The clock cannot tell less than a nanosecond, and nothing may divide by zero.
        let span = bounds.span.min(bounds.work).max(1e-9);
        Self {
            work: Seconds(bounds.work.max(span)),
            span: Seconds(span),
            burdened_span: Seconds(span + burden),
        }
    }

    /// The most speedup that there can be.
    pub fn parallelism(&self) -> f64 {
        self.work / self.span
    }

    /// The parallelism that is left if every continuation is stolen.
    pub fn burdened_parallelism(&self) -> f64 {
        self.work / self.burdened_span
    }
}

/// A call site, a named region or a serial stretch.
#[derive(Debug, Clone)]
pub struct SiteAnalysis {
    /// Its index in the recording.
    pub(super) id: u32,
    /// What it is.
    pub kind: SiteKind,
    /// Its name in sentences and figures, such as `join at sort.rs:14`.
    pub label: String,
    /// A region's own name.
    pub name: String,
    /// Where it is. For a serial stretch, where the nearest site is.
    pub place: Place,
    /// The work of its own strands: those that are in no site within it.
    pub work: Seconds,
    /// Their time on the program's critical path. The sites' spans add up to the program's.
    pub span: Seconds,
    /// Its calls by themselves, with all that they contain. Recursive calls count once.
    pub totals: Totals,
    /// How often it was reached.
    pub visits: u64,
    /// How many of the visits were not inside another.
    pub calls: u64,
    /// How many times as fast the program would be after the what-if change, where that was tried.
    pub gain: Option<f64>,
    /// For an OpenMP region: the share of its threads' time in which they have nothing to do.
    pub imbalance: Option<f64>,
}

impl SiteAnalysis {
    /// How many pieces its own work is in. A tree of n forks has n + 1.
    pub fn tasks(&self) -> u64 {
        match self.kind {
            SiteKind::Join | SiteKind::Loop => self.visits.saturating_add(self.calls),
            _ => self.visits,
        }
    }

    /// Its own work for each task.
    pub fn grain(&self) -> Seconds {
        self.work / self.tasks().max(1) as f64
    }
}

/// A site as reached through a chain of others: one box of a flame graph.
#[derive(Debug, Clone)]
pub struct Frame {
    /// An earlier frame.
    pub parent: Option<usize>,
    /// An index into the analysis's sites.
    pub site: usize,
    /// The work of its own strands, and their time on the critical path.
    pub own: WorkSpan,
    /// The same with all the frames under it.
    pub total: WorkSpan,
}

pub(super) fn analyze(
    forecaster: &Forecaster<'_>,
    scaled: &Scaled<'_>,
    what_if: WhatIf,
) -> (Vec<SiteAnalysis>, Vec<Frame>) {
    let mut frames = frames(scaled);
    let mut own = vec![WorkSpan::default(); scaled.recording.sites.len()];
    (frames.iter()).for_each(|frame| add(&mut own[frame.site], frame.own));
    let names = Names(scaled.recording);
    let recorded = scaled.recording.sites.iter().zip(own).enumerate();
    let sites = recorded.map(|(id, (site, own))| {
        let total = match site.kind {
            SiteKind::Serial(_) => own,
            _ => scaled.correction.apply(site.total).work_span(),
        };
        SiteAnalysis {
            id: id as u32,
            kind: site.kind,
            label: names.label(site),
            name: site.name.clone(),
            place: names.nearest(site).place.clone(),
            work: Seconds(own.work),
            span: Seconds(own.span),
            totals: Totals::new(total, site.steals * forecaster.steal),
            visits: site.visits,
            calls: site.calls,
            gain: None,
            imbalance: None,
        }
    });
    let mut sites: Vec<_> = sites.collect();
    for site in &mut sites {
        site.imbalance = teams::imbalance(site, scaled);
    }
    add_gains(&mut sites, &frames, forecaster, scaled, what_if);
    put_in_running_order(&mut frames, &sites);
    sites.sort_by(|a, b| (b.span.0.total_cmp(&a.span.0)).then(b.work.0.total_cmp(&a.work.0)));
    let mut ranks = vec![0; sites.len()];
    for (rank, site) in sites.iter().enumerate() {
        ranks[site.id as usize] = rank;
    }
    (frames.iter_mut()).for_each(|frame| frame.site = ranks[frame.site]);
    (sites, frames)
}

fn add(sum: &mut WorkSpan, part: WorkSpan) {
    sum.work += part.work.max(0.0);
    sum.span += part.span.max(0.0);
}

fn frames(scaled: &Scaled<'_>) -> Vec<Frame> {
    let frames = scaled.recording.contexts.iter().map(|context| Frame {
        parent: context.parent.map(|parent| parent as usize),
        site: context.site as usize,
        own: WorkSpan::default(),
        total: WorkSpan::default(),
    });
    let mut frames: Vec<_> = frames.collect();
    for share in scaled.graph.total().shares() {
        let frame = &mut frames[share.context as usize];
        add(&mut frame.own, share.cost.work_span());
        frame.total = frame.own;
    }
    for index in (0..frames.len()).rev() {
        if let Frame {
            parent: Some(parent),
            total,
            ..
        } = frames[index]
        {
            add(&mut frames[parent].total, total);
        }
    }
    frames
}

/// A serial stretch is named after the site that it leads to, and so is recorded just behind it.
fn put_in_running_order(frames: &mut [Frame], sites: &[SiteAnalysis]) {
    let mut moved_to = Vec::from_iter(0..frames.len());
    for index in 1..frames.len() {
        let frame = &mut frames[index];
        frame.parent = frame.parent.map(|parent| moved_to[parent]);
        let (earlier, frame) = (&frames[index - 1], &frames[index]);
        if let SiteKind::Serial(stretch) = sites[frame.site].kind
            && stretch.before == Some(earlier.site as u32)
            && frame.parent == earlier.parent
            && moved_to[index - 1] == index - 1
        {
            frames.swap(index - 1, index);
            moved_to.swap(index - 1, index);
        }
    }
}

/// Simulates the change for the sites with most of the span. In a region, all of it changes.
fn add_gains(
    sites: &mut [SiteAnalysis],
    frames: &[Frame],
    forecaster: &Forecaster<'_>,
    scaled: &Scaled<'_>,
    what_if: WhatIf,
) {
    let is_region = |site: usize| scaled.recording.sites[site].kind == SiteKind::Region;
    let mut at_stake = vec![0.0; sites.len()];
    for frame in frames {
        let part = if is_region(frame.site) {
            frame.total
        } else {
            frame.own
        };
        at_stake[frame.site] += part.span;
    }
    let least = LEAST_SHARE * scaled.graph.total().cost().span;
    let mut candidates = Vec::from_iter((0..sites.len()).filter(|&site| at_stake[site] > least));
    candidates.sort_by(|&a, &b| at_stake[b].total_cmp(&at_stake[a]));
    let time = |graph: &Folded| (forecaster.of(graph, scaled.busiest_lock, what_if.workers)).time;
    let before = time(&scaled.graph);
    for site in candidates.into_iter().take(MOST_WHAT_IFS) {
        let mut changes = Vec::with_capacity(frames.len());
        for frame in frames {
            let inherits = is_region(site) && frame.parent.is_some_and(|parent| changes[parent]);
            changes.push(frame.site == site || inherits);
        }
        let changed = scaled
            .graph
            .map(|share| match changes[share.context as usize] {
                true => Cost {
                    span: share.cost.span / what_if.factor,
                    ..share.cost
                },
                false => share.cost,
            });
        sites[site].gain = Some((before / time(&changed)).max(1.0));
    }
}

/// Puts a recording's sites into words.
struct Names<'a>(&'a Recording);

impl<'a> Names<'a> {
    fn site(&self, index: Option<u32>) -> Option<&'a Site> {
        index.map(|index| &self.0.sites[index as usize])
    }

    fn nearest(&self, site: &'a Site) -> &'a Site {
        let SiteKind::Serial(stretch) = site.kind else {
            return site;
        };
        (self.site(stretch.before.or(stretch.after).or(stretch.within))).unwrap_or(site)
    }

    fn label(&self, site: &Site) -> String {
        match site.kind {
            SiteKind::Serial(stretch) => self.stretch(stretch),
            SiteKind::Region => format!("region {}", self.landmark(site)),
            SiteKind::Parallel => format!("parallel region at {}", self.landmark(site)),
            SiteKind::Barrier => format!("code before the barrier at {}", self.landmark(site)),
            kind => format!("{} at {}", kind.word(), self.landmark(site)),
        }
    }

    fn stretch(&self, stretch: Stretch) -> String {
        let landmark = |index| self.site(index).map(|site| self.landmark(site));
        let within = landmark(stretch.within).map(|region| format!(" in {region}"));
        let within = within.unwrap_or_default();
        match (landmark(stretch.after), landmark(stretch.before)) {
            (Some(after), Some(before)) if after == before => {
                format!("serial code between calls of {after}")
            }
            (Some(after), Some(before)) => {
                let file = self.site(stretch.after).map_or("", |site| &site.place.file);
                let file = self.short_path(file) + ":";
                let is_one_line = |rest: &&str| after.starts_with(&file) && !rest.contains(':');
                let before = (before.strip_prefix(&file).filter(is_one_line)).unwrap_or(&before);
                format!("serial code between {after} and {before}")
            }
            (Some(after), None) => format!("serial code{within} after {after}"),
            (None, Some(before)) => format!("serial code{within} before {before}"),
            (None, None) => format!("serial code{within}"),
        }
    }

    /// As much of a site's name and place as tells it from the others of its kind.
    fn landmark(&self, site: &Site) -> String {
        let place = &site.place;
        let mut peers = (self.0.sites.iter())
            .filter(|other| other.kind == site.kind && other.name == site.name)
            .map(|other| &other.place)
            .filter(|other| *other != place);
        let shares_line = peers.clone().any(|other| {
            other.line == place.line && other.column != place.column && other.file == place.file
        });
        let line = || match (self.short_path(&place.file), shares_line) {
            (file, true) => format!("{file}:{}:{}", place.line, place.column),
            (file, false) => format!("{file}:{}", place.line),
        };
        match (place.line, place.address) {
            _ if site.kind == SiteKind::Region => match peers.next() {
                Some(_) => format!("\"{}\" at {}", site.name, line()),
                None => format!("\"{}\"", site.name),
            },
            (0, _) if !site.name.is_empty() => site.name.clone(),
            (0, Some(address)) => format!("{}+{address:#x}", self.short_path(&place.file)),
            (0, None) => "an unknown place".into(),
            _ => line(),
        }
    }

    /// The shortest end of the path that no other site's file shares.
    fn short_path(&self, file: &str) -> String {
        let parts: Vec<_> = Path::new(file).components().collect();
        // These names say nothing without their folder, and `src` says nothing either.
        let least = match Path::new(file).file_name().and_then(|name| name.to_str()) {
            Some("mod.rs") => 2,
            Some("lib.rs") => 3,
            _ => 1,
        };
        let mut ends = (0..parts.len())
            .rev()
            .skip(least - 1)
            .map(|from| PathBuf::from_iter(&parts[from..]));
        let files = self.0.sites.iter().map(|site| &site.place.file);
        let others = files.filter(|other| *other != file);
        let unique = ends.find(|end| !others.clone().any(|other| Path::new(other).ends_with(end)));
        unique.map_or_else(|| file.into(), |end| end.display().to_string())
    }
}
