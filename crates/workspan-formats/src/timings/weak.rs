//! Whether the size grows with the workers.

use rustc_hash::FxHashSet;
use workspan_model::study::{Measure, Point, Scaling, Series};
use workspan_model::text;

use super::columns::{Columns, is_numeric, varies};
use super::groups::Groups;
use super::names::{Name, Role};
use super::{Error, Options, join, points, trend};

/// How far sizes may be from proportional, as a grid's must be, and still count as such.
const TOLERANCE: f64 = 1.05;

/// A clause that says why the whole sheet is weak scaling, if a name or the caption does.
pub(super) fn evidence(columns: &Columns<'_>, options: &Options) -> Option<String> {
    let sheet = columns.sheet;
    let says_so = |&column: &usize| {
        let name = &columns.names[column];
        name.says_weak() && !columns.names.iter().any(|name| name.has("strong"))
            || name.is_size_per_worker() && !varies(&sheet.table, column)
    };
    if options.size_column.as_deref() == Some("none") {
        None
    } else if sheet.blocks.is_empty() && Name::of_caption(&sheet.table.caption).says_weak() {
        Some("weak scaling, as the caption says".into())
    } else {
        let column = (0..columns.names.len()).find(says_so)?;
        Some(format!(
            "weak scaling, as {} says",
            sheet.column_name(column)
        ))
    }
}

/// Refuses times that do not fall beside a column that may be a growing size.
pub(super) fn check_for_size(
    columns: &Columns<'_>,
    groups: &Groups<'_>,
    time: usize,
    workers: usize,
) -> Result<(), Error> {
    let sheet = columns.sheet;
    let may_be_size = |&column: &usize| match columns.roles[column] {
        Role::Unknown => {
            column != time
                && is_numeric(&sheet.table, column)
                && columns.trend(column, workers).is_proportional()
        }
        // A size in words, such as `64x128`.
        Role::Series => columns.names[column].role() == Role::Size && !groups.is_shared(column),
        _ => false,
    };
    match (0..columns.roles.len()).find(may_be_size) {
        Some(size) if !columns.trend(time, workers).falls() => Err(Error::Ambiguous(format!(
            "{} changes with the workers, and the times do not fall; give --weak if the work of each worker stays the same, or --size-column none if that column is not the problem's size",
            sheet.column_name(size)
        ))),
        _ => Ok(()),
    }
}

/// Marks the series that scale weakly, and returns a clause that says so.
pub(super) fn settle(
    all: &mut Vec<Series>,
    flagged: bool,
    evidence: Option<&str>,
) -> Result<Option<String>, Error> {
    let mut clause = None;
    for mut series in std::mem::take(all) {
        let named = Name::new(&series.name).says_weak();
        let said = evidence.or(named.then_some("weak scaling where a series is named so"));
        let said = if flagged {
            Some("weak scaling")
        } else {
            said.filter(|_| !times_fall(&series))
        };
        let asked = said.is_some();
        let sizes: FxHashSet<_> = series
            .points
            .iter()
            .map(|point| point.size.map(f64::to_bits))
            .collect();
        let counts: FxHashSet<_> = series.points.iter().map(|point| point.workers).collect();
        let one_curve = counts.len() == series.points.len();
        let grows = one_curve && counts.len() > 1 && sizes.len() == counts.len();
        if !asked && !grows {
            all.push(series);
            continue;
        }
        let shares = series.points.iter().map(share);
        let proportional =
            shares.clone().fold(0.0, f64::max) <= shares.fold(f64::INFINITY, f64::min) * TOLERANCE;
        if !asked && !proportional {
            return Err(Error::Ambiguous(
                "each worker count has a size of its own, but not in proportion to it; give --weak if the work of each worker stays the same, or --size-column none if that column is not the problem's size".into(),
            ));
        }
        clause = Some(
            said.unwrap_or("weak scaling, as the size is in proportion to the workers")
                .into(),
        );
        series.scaling = Scaling::Weak { alpha: 1.0 };
        if one_curve {
            all.push(series);
        } else {
            // In a full grid, the sizes must be those of one worker.
            let grid = sizes.len() * counts.len() == series.points.len();
            all.extend(curves(series, |point| {
                if grid {
                    point.size.unwrap_or(1.0)
                } else {
                    share(point)
                }
            }));
        }
    }
    Ok(clause)
}

/// Whether the most workers are clearly faster than the fewest, which belies a word such as `weak`.
fn times_fall(series: &Series) -> bool {
    let timed = series
        .points
        .iter()
        .filter_map(|point| Some((point.workers, points::first_time(point)?)));
    let ends = timed
        .clone()
        .min_by_key(|end| end.0)
        .zip(timed.max_by_key(|end| end.0));
    series.measure == Measure::Time
        && ends.is_some_and(|((_, first), (_, last))| first.0 > last.0 * trend::CLEAR)
}

fn share(point: &Point) -> f64 {
    point.size.unwrap_or(1.0) / point.workers.as_f64()
}

/// One series for each size that a worker has.
fn curves(mut series: Series, share: impl Fn(&Point) -> f64) -> Vec<Series> {
    let mut points = std::mem::take(&mut series.points);
    points.sort_by(|a, b| share(a).total_cmp(&share(b)));
    let curve = |points: &[Point]| {
        let share = format!(
            "size {} for each {}",
            text::exact(share(&points[0])),
            series.unit.singular()
        );
        Series {
            name: join([series.name.as_str(), &share]),
            points: points.to_vec(),
            ..series.clone()
        }
    };
    points
        .chunk_by(|a, b| share(a) == share(b))
        .map(curve)
        .collect()
}
