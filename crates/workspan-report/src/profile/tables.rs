//! The tables of a profile.

use workspan_dag::folded::SiteKind;
use workspan_model::Seconds;
use workspan_model::profile::{Analysis, Forecast, SiteAnalysis, Totals};

use crate::table::{Cell, Table};

/// How to read the table of sites.
pub const SITES_NOTE: &str = "Span and work are those of a site's own strands, so each column adds \
    up to the whole. The grain is that work for each task. The last columns are for the site's \
    calls with all that they contain, where recursion counts once.";

/// The whole program and each named region, with their names.
pub fn named_totals(analysis: &Analysis) -> impl Iterator<Item = (Option<&SiteAnalysis>, Totals)> {
    let regions = analysis.sites.iter().filter(|s| s.kind == SiteKind::Region);
    let mut regions: Vec<_> = regions.collect();
    regions.sort_by_key(|region| (&region.place.file, region.place.line));
    let regions = regions.into_iter().map(|site| (Some(site), site.totals));
    [(None, analysis.totals)].into_iter().chain(regions)
}

/// The sites that own strands. A region outside all parallel code leaves them to its stretches.
pub fn own_sites(analysis: &Analysis) -> impl Iterator<Item = &SiteAnalysis> {
    (analysis.sites.iter()).filter(|site| site.kind != SiteKind::Region || site.work.0 > 0.0)
}

pub fn totals(analysis: &Analysis) -> Table {
    let (regions, totals): (Vec<_>, Vec<_>) = named_totals(analysis).unzip();
    let names = (regions.iter()).map(|region| region.map_or("whole program", |site| &site.label));
    let calls = regions.iter().map(|&r| Some(Cell::Exact(r?.calls as f64)));
    with_totals(Table::new("work-span").column("Part", names), &totals).column("Calls", calls)
}

/// Adds the columns of `totals`.
pub fn with_totals(table: Table, totals: &[Totals]) -> Table {
    let ratio = |ratio: fn(&Totals) -> f64| totals.iter().map(move |t| Cell::Number(ratio(t)));
    table
        .column("Work", totals.iter().map(|t| t.work))
        .column("Span", totals.iter().map(|t| t.span))
        .column("Parallelism", ratio(Totals::parallelism))
        .column("Burdened span", totals.iter().map(|t| t.burdened_span))
        .column("Burdened parallelism", ratio(Totals::burdened_parallelism))
}

/// How many rows of the forecast it takes until the time stops changing and nothing is measured.
pub fn telling_rows(analysis: &Analysis) -> usize {
    let last = analysis.forecast.last().map_or(1.0, |at| at.speedup);
    let tells = |at: &Forecast| {
        (at.speedup / last - 1.0).abs() > 0.01
            || analysis.measured_at(at.workers).is_some()
            || !at.workers.get().is_power_of_two()
    };
    analysis
        .forecast
        .iter()
        .rposition(tells)
        .map_or(1, |row| row + 2)
}

pub fn forecast(analysis: &Analysis, rows: usize) -> Table {
    let rows = || analysis.forecast.iter().take(rows);
    let measured = rows().map(|at| Some(Seconds(analysis.measured_at(at.workers)?.time.value)));
    Table::new("profile-forecast")
        .column("Workers", rows().map(|at| at.workers))
        .column("Forecast", rows().map(|at| at.time))
        .column("Measured", measured)
        .column("Speedup", rows().map(|at| Cell::Factor(at.speedup)))
        .column(
            "Efficiency",
            rows().map(|at| Cell::Percent(at.efficiency())),
        )
        .column("Bounds", rows().map(|at| Cell::range(at.low, at.high)))
}

/// The sites with most of the span or of the work.
pub fn sites(analysis: &Analysis, most: usize) -> Table {
    let totals = analysis.totals;
    let share = |site: &SiteAnalysis| (site.span / totals.span).max(site.work / totals.work);
    let mut sites: Vec<_> = own_sites(analysis).filter(|s| share(s) >= 0.001).collect();
    sites.sort_by(|a, b| share(b).total_cmp(&share(a)));
    sites.truncate(most);
    sites.sort_by(|a, b| b.span.0.total_cmp(&a.span.0));
    shares(analysis, &sites)
}

pub fn sites_in_full(analysis: &Analysis) -> Table {
    let sites: Vec<_> = own_sites(analysis).collect();
    let calls = || (sites.iter()).map(|site| Some(site).filter(|site| site.calls > 0));
    let source = calls().map(|site| Some(site?.place.source.as_str()).filter(|s| !s.is_empty()));
    let parallelism = calls().map(|site| Some(Cell::Number(site?.totals.parallelism())));
    shares(analysis, &sites)
        .column("Work of calls", calls().map(|site| Some(site?.totals.work)))
        .column("Parallelism of calls", parallelism)
        .column("Source", source)
}

fn shares(analysis: &Analysis, sites: &[&SiteAnalysis]) -> Table {
    let (totals, sites) = (analysis.totals, || sites.iter());
    Table::new("sites")
        .column("Site", sites().map(|site| site.label.as_str()))
        .column(
            "Of span",
            sites().map(|s| Cell::Percent(s.span / totals.span)),
        )
        .column("Span", sites().map(|site| site.span))
        .column("Work", sites().map(|site| site.work))
        .column("Grain", sites().map(|site| site.grain()))
        .column(
            "Tasks",
            sites().map(|site| Cell::Exact(site.tasks() as f64)),
        )
}

/// The OpenMP regions in which threads wait longest.
pub fn imbalance(analysis: &Analysis, most: usize) -> Option<Table> {
    let regions = analysis
        .sites
        .iter()
        .filter_map(|s| Some((s, s.imbalance?)));
    let mut regions = Some(Vec::from_iter(regions)).filter(|regions| !regions.is_empty())?;
    let lost = |&(site, share): &(&SiteAnalysis, f64)| site.totals.span * share;
    regions.sort_by(|a, b| lost(b).0.total_cmp(&lost(a).0));
    let rows = || regions.iter().take(most);
    let table = Table::new("imbalance")
        .column("Region", rows().map(|(site, _)| site.label.as_str()))
        .column("Calls", rows().map(|(s, _)| Cell::Exact(s.calls as f64)))
        .column("Work", rows().map(|(site, _)| site.totals.work))
        .column("Span", rows().map(|(site, _)| site.totals.span))
        .column("Imbalance", rows().map(|&(_, share)| Cell::Percent(share)))
        .column("Time lost", rows().map(lost));
    Some(table)
}

pub fn what_if(analysis: &Analysis) -> Option<Table> {
    let ranked = Some(analysis.ranked_by_gain()).filter(|ranked| !ranked.is_empty())?;
    let now = analysis.forecast_at(analysis.what_if.workers)?;
    let gains = || ranked.iter().map(|&(_, gain)| gain);
    let table = Table::new("what-if")
        .column("Site", ranked.iter().map(|(site, _)| site.label.as_str()))
        .column("Gain", gains().map(Cell::Factor))
        .column(
            "Speedup",
            gains().map(|gain| Cell::Factor(now.speedup * gain)),
        )
        .column("Time", gains().map(|gain| now.time / gain));
    Some(table)
}
