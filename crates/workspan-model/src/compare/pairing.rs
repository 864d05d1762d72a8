//! Which curve of A belongs with which of B.

use std::collections::HashMap;

use super::{CompareError, Side};
use crate::analysis::{Analysis, Curve, SeriesAnalysis};
use crate::forecast::Forecaster;
use crate::study::{Run, Study};
use crate::{WorkerUnit, Workers, text};

/// One curve, with all that is known of it.
pub(super) struct Entrant<'a> {
    /// The indices of its series and of itself in that.
    pub place: (usize, usize),
    pub name: String,
    pub series: &'a SeriesAnalysis,
    pub curve: &'a Curve,
    pub fitted_points: usize,
    pub forecaster: Option<&'a Forecaster>,
    pub runs: HashMap<Workers, &'a [Run]>,
}

pub(super) struct Pairing<'a> {
    pub couples: Vec<[Entrant<'a>; 2]>,
    pub unpaired: Vec<(Side, String)>,
}

pub(super) fn pair_up<'a>(
    studies: [&'a Study; 2],
    analyses: &'a [Analysis; 2],
) -> Result<Pairing<'a>, CompareError> {
    let by_name = analyses.iter().any(|analysis| analysis.series.len() > 1);
    // A study that names no size may be of any.
    let by_size = analyses
        .iter()
        .all(|analysis| analysis.curves().any(|(_, curve)| curve.size.is_some()));
    let several_sizes = analyses
        .iter()
        .flat_map(|analysis| &analysis.series)
        .any(|series| series.curves.len() > 1);
    let [a, b] = [0, 1].map(|side| {
        entrants(
            studies[side],
            &analyses[side],
            by_name,
            by_size || several_sizes,
        )
    });
    let nothing = CompareError::NothingInCommon {
        a: names(&a),
        b: names(&b),
    };

    let index: HashMap<String, usize> = b
        .iter()
        .map(|entrant| entrant.name.clone())
        .zip(0..)
        .collect();
    let mut b: Vec<Option<Entrant<'_>>> = b.into_iter().map(Some).collect();
    let (mut couples, mut unpaired) = (Vec::new(), Vec::new());
    for a in a {
        match index.get(&a.name).and_then(|&index| b[index].take()) {
            Some(b) => {
                difference(&a, &b).map_or(Ok(()), |reason| Err(CompareError::Unlike(reason)))?;
                couples.push([a, b]);
            }
            None => unpaired.push((Side::A, a.name)),
        }
    }
    unpaired.extend(b.into_iter().flatten().map(|b| (Side::B, b.name)));
    if couples.is_empty() {
        return Err(nothing);
    }
    Ok(Pairing { couples, unpaired })
}

fn entrants<'a>(
    study: &'a Study,
    analysis: &'a Analysis,
    by_name: bool,
    by_size: bool,
) -> Vec<Entrant<'a>> {
    let mut entrants = Vec::new();
    for (series_index, (raw, series)) in study.series.iter().zip(&analysis.series).enumerate() {
        let key = |workers, size: Option<f64>| (workers, size.map(f64::to_bits));
        let runs: HashMap<_, _> = raw
            .points
            .iter()
            .map(|point| (key(point.workers, point.size), &point.runs[..]))
            .collect();
        for (curve_index, curve) in series.curves.iter().enumerate() {
            let size = curve
                .size
                .filter(|_| by_size)
                .map(|size| format!("n = {}", text::exact(size)));
            let name = by_name.then(|| series.name.clone()).into_iter().chain(size);
            entrants.push(Entrant {
                place: (series_index, curve_index),
                name: Vec::from_iter(name).join(", "),
                series,
                curve,
                fitted_points: curve.on_full_cores().count(),
                forecaster: series.outlook.of(curve).map(|outlook| &outlook.forecaster),
                runs: curve
                    .points
                    .iter()
                    .map(|point| (point.workers, runs[&key(point.workers, point.size)]))
                    .collect(),
            });
        }
    }
    entrants
}

fn names(entrants: &[Entrant<'_>]) -> String {
    text::list(entrants.iter().map(|entrant| match entrant.name.as_str() {
        "" => "one curve without a size".into(),
        name => format!("`{name}`"),
    }))
}

/// What keeps the same count from meaning the same on both sides.
fn difference(a: &Entrant<'_>, b: &Entrant<'_>) -> Option<String> {
    let units = [a.series.unit, b.series.unit];
    if units[0] != units[1]
        && units.contains(&WorkerUnit::Nodes)
        && !units.contains(&WorkerUnit::Workers)
    {
        return Some(format!(
            "A counts {} and B counts {}",
            units[0].plural(),
            units[1].plural()
        ));
    }
    if a.series.scaling != b.series.scaling {
        return Some(
            "their work grows differently with the workers (strong or weak scaling)".into(),
        );
    }
    let size_in_b = |workers| {
        let index = b
            .curve
            .points
            .binary_search_by_key(&workers, |point| point.workers);
        b.curve.points[index.ok()?].size
    };
    a.curve.points.iter().find_map(|point| {
        let (in_a, in_b) = point
            .size
            .zip(size_in_b(point.workers))
            .filter(|(a, b)| a != b)?;
        Some(format!(
            "at p = {} the size is {} in A and {} in B",
            point.workers,
            text::exact(in_a),
            text::exact(in_b)
        ))
    })
}
