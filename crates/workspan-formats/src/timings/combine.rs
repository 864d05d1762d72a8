//! Several studies as one.

use workspan_model::study::{Measure, Series, Study};
use workspan_model::text;

use super::{points, qualify};

/// The studies of several files as one. Their series stay apart, unless each file holds just one
/// worker count: then the files are the points.
pub fn combine(mut studies: Vec<Study>) -> Study {
    if studies.len() == 1 {
        return studies.remove(0);
    }
    let are_points = !studies.iter().any(has_two_counts);
    let mut all = Study {
        title: text::list(studies.iter().map(|study| &study.title)),
        ..Study::default()
    };
    // What holds of one machine or command need not hold of the others.
    let same_machine = studies
        .array_windows()
        .all(|[a, b]| a.method.machine == b.method.machine);
    all.method.machine = studies
        .first()
        .filter(|_| same_machine)
        .and_then(|study| study.method.machine.clone());
    all.method.confined = studies.iter().all(|study| study.method.confined);
    all.method.through_launcher = studies.iter().all(|study| study.method.through_launcher);
    for mut study in studies {
        all.method.readings.append(&mut study.method.readings);
        if !are_points {
            qualify(&mut study.series, &study.title);
        }
        for series in study.series {
            let is_same = |other: &&mut Series| {
                (&other.name, other.unit, &other.measure)
                    == (&series.name, series.unit, &series.measure)
            };
            match all
                .series
                .iter_mut()
                .filter(|_| are_points && series.measure != Measure::Speedup)
                .find(is_same)
            {
                Some(same) => points::merge(&mut same.points, series.points),
                None => all.series.push(series),
            }
        }
    }
    all
}

/// Whether some series has two worker counts, without which nothing can be said of scaling.
pub fn has_two_counts(study: &Study) -> bool {
    let varies = |series: &Series| {
        series
            .points
            .array_windows()
            .any(|[a, b]| a.workers != b.workers)
    };
    study.series.iter().any(varies)
}
