//! How far forecasts are from published measurements that they were not tuned on.

mod calibrate;
mod data;

use std::collections::BTreeMap;

use workspan_model::Workers;
use workspan_model::fit::{Row, Timing};
use workspan_model::forecast::{Grid, Tuning};
use workspan_model::stats::median_of;
use workspan_model::study::{Measure, Scaling};

use calibrate::{Centres, Outcome, Side, mean, mean_error, outcomes, spread};
use data::{Case, NEAR_SPLITS, Program, SPLITS, Split};

fn main() {
    let curves = data::programs("curves.csv");
    let others = data::programs("grids.csv");
    let (weak, grids): (Vec<_>, Vec<_>) = others
        .iter()
        .partition(|program| program.name.starts_with("weak"));
    let cases = |split: &Split| -> Vec<Case> {
        curves
            .iter()
            .filter_map(|curve| split.case(&curve.source, &curve.rows[0].timings))
            .collect()
    };
    let between: Vec<Case> = curves
        .iter()
        .map(|curve| data::interpolation(&curve.source, &curve.rows[0].timings))
        .collect();
    let beyond: Vec<Case> = SPLITS.iter().flat_map(cases).collect();
    let centres = Centres::new(SPLITS[..NEAR_SPLITS].iter().flat_map(cases).collect());
    let tuning_without = |source: &str| {
        with_ranges(
            centres.best_without(source),
            source,
            &beyond,
            &between,
            &grids,
        )
    };
    let mut tunings = BTreeMap::new();
    for program in curves.iter().chain(&others) {
        tunings
            .entry(&*program.source)
            .or_insert_with(|| tuning_without(&program.source));
    }

    println!(
        "| known → held out | curves | mean | median | 90th percentile | covered, by curve | covered, by point | high/low |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let score = |name: &str, cases: &[Case], scaling| {
        print_row(
            name,
            &Vec::from_iter(
                cases
                    .iter()
                    .map(|case| outcomes(case, scaling, tunings[case.source])),
            ),
        );
    };
    for split in &SPLITS {
        score(split.name, &cases(split), Scaling::Strong);
    }
    score(
        "every second count → those between",
        &between,
        Scaling::Strong,
    );
    let weak: Vec<Case> = weak.into_iter().map(first_half).collect();
    score(
        "weak scaling: first half of the counts → the rest",
        &weak,
        Scaling::Weak { alpha: 1.0 },
    );
    let (sizes, (counts, corners)): (Vec<_>, (Vec<_>, Vec<_>)) = grids
        .iter()
        .map(|grid| held_out_of_grid(grid, tunings[&*grid.source]))
        .unzip();
    print_row("grid → the largest size", &sizes);
    print_row("grid → the largest count", &counts);
    print_row("grid → both at once", &corners);
    let from_two = grids
        .iter()
        .map(|grid| from_two_sizes(grid, tunings[&*grid.source]));
    print_row(
        "grid: the two smallest sizes → the rest",
        &Vec::from_iter(from_two),
    );
    print_peers();

    let chosen = tuning_without("");
    println!("\nChosen on all sources: {chosen:?}");
    assert_eq!(
        chosen,
        Tuning::CALIBRATED,
        "the shipped constants are not the chosen ones"
    );
}

/// `centre` with ranges that are calibrated on all sources but one.
fn with_ranges(
    centre: Tuning,
    left_out: &str,
    beyond: &[Case],
    between: &[Case],
    grids: &[&Program],
) -> Tuning {
    let run = |cases: &[Case], tuning| {
        let kept = cases.iter().filter(|case| case.source != left_out);
        kept.map(|case| outcomes(case, Scaling::Strong, tuning))
            .collect()
    };
    let run_grids = |tuning| {
        let kept = grids.iter().filter(|grid| grid.source != left_out);
        kept.flat_map(|grid| {
            [
                held_out_of_grid(grid, tuning).0,
                from_two_sizes(grid, tuning),
            ]
        })
        .collect()
    };
    Tuning {
        slow: spread(Side::Slow, |slow| run(beyond, Tuning { slow, ..centre })),
        fast: spread(Side::Fast, |slow| run(beyond, Tuning { slow, ..centre })),
        between_counts: spread(Side::Both, |between_counts| {
            run(
                between,
                Tuning {
                    between_counts,
                    ..centre
                },
            )
        }),
        between_sizes: spread(Side::Both, |between_sizes| {
            run_grids(Tuning {
                between_sizes,
                ..centre
            })
        }),
        ..centre
    }
}

fn first_half(weak: &Program) -> Case<'_> {
    let mut known: Vec<Timing> = weak.rows.iter().map(|row| row.timings[0]).collect();
    let held_out = known.split_off(known.len().div_ceil(2));
    Case {
        source: &weak.source,
        known,
        held_out,
    }
}

type Outcomes = Vec<Outcome>;

/// Holds out the largest size and the largest count: the outcomes at that size, at that count, and
/// at both. A grid of two sizes has none.
fn held_out_of_grid(program: &Program, tuning: Tuning) -> (Outcomes, (Outcomes, Outcomes)) {
    let (largest, smaller) = program.rows.split_last().expect("a size");
    let most = largest.timings.last().expect("a timing").workers;
    let known = smaller.iter().map(|row| Row {
        size: row.size,
        timings: row
            .timings
            .iter()
            .copied()
            .filter(|timing| timing.workers < most)
            .collect(),
    });
    let Ok(grid) = Grid::new(known.collect(), &Measure::Time) else {
        return Default::default();
    };
    let check = |rows: &[Row], at_most| {
        grid_outcomes(&grid, rows, tuning, |workers| (workers == most) == at_most)
    };
    let largest = std::slice::from_ref(largest);
    (
        check(largest, false),
        (check(smaller, true), check(largest, true)),
    )
}

fn from_two_sizes(program: &Program, tuning: Tuning) -> Outcomes {
    let (known, held_out) = program.rows.split_at(2);
    let grid = Grid::new(known.into(), &Measure::Time).expect("two sizes");
    grid_outcomes(&grid, held_out, tuning, |_| true)
}

fn grid_outcomes(
    grid: &Grid,
    rows: &[Row],
    tuning: Tuning,
    wanted: impl Fn(Workers) -> bool,
) -> Outcomes {
    let of_row = |row: &Row| {
        let forecaster = grid.forecaster(row.size, tuning).expect("a valid size");
        let timings = row.timings.iter().filter(|timing| wanted(timing.workers));
        Vec::from_iter(timings.map(|timing| Outcome::new(&forecaster, timing)))
    };
    rows.iter().flat_map(of_row).collect()
}

fn print_row(name: &str, cases: &[Outcomes]) {
    let cases: Vec<&Outcomes> = cases.iter().filter(|case| !case.is_empty()).collect();
    let points: Vec<&Outcome> = cases.iter().copied().flatten().collect();
    let covered = |outcome: &Outcome| {
        f64::from((outcome.forecast.low()..=outcome.forecast.high()).contains(&outcome.measured))
    };
    let width = |outcome: &Outcome| outcome.forecast.high() / outcome.forecast.low();
    let widths = cases
        .iter()
        .filter_map(|case| median_of(case.iter().map(width)));
    println!(
        "| {name} | {} | {:.1}% | {:.1}% | {:.2} |",
        summary(cases.iter().map(|case| mean_error(case)).collect()),
        100.0 * mean(cases.iter().map(|case| mean(case.iter().map(covered)))),
        100.0 * mean(points.into_iter().map(covered)),
        median_of(widths).expect("a case"),
    );
}

fn print_peers() {
    let mut errors: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for record in data::records("peer-errors.csv") {
        errors
            .entry(record["method"].clone())
            .or_default()
            .push(record["error"].parse().expect("a number"));
    }
    println!(
        "\n| peer, up to max/4 → the rest | curves | mean | median | 90th percentile |\n|---|--:|--:|--:|--:|"
    );
    for (method, errors) in errors {
        println!("| {method} | {} |", summary(errors));
    }
}

/// The count, mean, median and 90th percentile, as cells of a table.
fn summary(mut errors: Vec<f64>) -> String {
    errors.sort_by(f64::total_cmp);
    let count = errors.len();
    let median = median_of(errors.iter().copied()).expect("an error");
    format!(
        "{count} | {:.3} | {median:.3} | {:.2}",
        mean(errors.iter().copied()),
        errors[count * 9 / 10]
    )
}
