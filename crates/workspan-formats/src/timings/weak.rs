//! Whether the size grows with the workers.

use rustc_hash::FxHashSet;
use workspan_model::study::{Point, Scaling, Series};
use workspan_model::text;

use super::{Error, join};

/// How far sizes may be from proportional, as a grid's must be, and still count as such.
const TOLERANCE: f64 = 1.05;

/// Marks the series that scale weakly, and returns a clause that says so.
pub(super) fn settle(all: &mut Vec<Series>, asked: bool) -> Result<Option<String>, Error> {
    let mut clause = None;
    for mut series in std::mem::take(all) {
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
            if asked {
                "weak scaling"
            } else {
                "weak scaling, as the size is in proportion to the workers"
            }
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
