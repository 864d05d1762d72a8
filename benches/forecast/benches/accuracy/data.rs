//! Published measurements, and the ways in which they are split into known and held-out points.

use std::collections::BTreeMap;

use workspan_model::fit::{Row, Timing};
use workspan_model::{Workers, stats};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/curves");

/// One program on one machine. A curve without sizes has a single row.
pub struct Program {
    pub source: String,
    pub name: String,
    pub rows: Vec<Row>,
}

/// Points to forecast from, and points to check the forecast against.
#[derive(Clone)]
pub struct Case<'a> {
    pub source: &'a str,
    pub known: Vec<Timing>,
    pub held_out: Vec<Timing>,
}

/// A way to split a curve, given its largest count.
pub struct Split {
    pub name: &'static str,
    known_up_to: fn(f64) -> f64,
    held_out_up_to: f64,
    least_known: usize,
}

const fn split(
    name: &'static str,
    known_up_to: fn(f64) -> f64,
    held_out_up_to: f64,
    least_known: usize,
) -> Split {
    Split {
        name,
        known_up_to,
        held_out_up_to,
        least_known,
    }
}

/// How many of [`SPLITS`] look at most two doublings ahead. The central forecast is tuned on these,
/// as the large errors of the others would drown them. Ranges are calibrated on all.
pub const NEAR_SPLITS: usize = 3;

pub const SPLITS: [Split; 6] = [
    split("up to max/4 → the rest", |max| max / 4.0, f64::INFINITY, 4),
    split("up to max/2 → the rest", |max| max / 2.0, f64::INFINITY, 4),
    split("up to 4 → up to 16", |_| 4.0, 16.0, 3),
    split("up to max/8 → the rest", |max| max / 8.0, f64::INFINITY, 3),
    split("1 and 2 → up to 16", |_| 2.0, 16.0, 2),
    split("1 and 2 → the rest", |_| 2.0, f64::INFINITY, 2),
];

impl Split {
    pub fn case<'a>(&self, source: &'a str, timings: &[Timing]) -> Option<Case<'a>> {
        let limit = (self.known_up_to)(timings.last()?.workers.as_f64());
        let in_range = timings
            .iter()
            .filter(|timing| timing.workers.as_f64() <= self.held_out_up_to);
        let (known, held_out): (Vec<_>, Vec<_>) =
            in_range.partition(|timing| timing.workers.as_f64() <= limit);
        (known.len() >= self.least_known && !held_out.is_empty()).then_some(Case {
            source,
            known,
            held_out,
        })
    }
}

/// Every second inner point, held out from between its neighbours.
pub fn interpolation<'a>(source: &'a str, timings: &[Timing]) -> Case<'a> {
    let is_held_out = |index: usize| index % 2 == 1 && index + 1 < timings.len();
    let pick = |held_out| {
        (0..timings.len())
            .filter(|&index| is_held_out(index) == held_out)
            .map(|index| timings[index])
            .collect()
    };
    Case {
        source,
        known: pick(false),
        held_out: pick(true),
    }
}

/// The rows of a file, each as its fields by heading.
pub fn records(file: &str) -> Vec<BTreeMap<String, String>> {
    let path = format!("{FOLDER}/{file}");
    let mut reader =
        csv::Reader::from_path(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    reader
        .deserialize()
        .map(|record| record.expect("a valid row"))
        .collect()
}

/// The median of each point of each program. Intervals are dropped, so that ranges get no help.
pub fn programs(file: &str) -> Vec<Program> {
    type Runs = BTreeMap<u64, BTreeMap<Workers, Vec<f64>>>;
    let mut programs: BTreeMap<(String, String), Runs> = BTreeMap::new();
    for record in records(file) {
        let number = |heading| {
            record
                .get(heading)
                .map_or(1.0, |field: &String| field.parse().expect("a number"))
        };
        let workers = Workers::new(number("workers") as u32).expect("a worker count");
        let program = programs
            .entry((record["source"].clone(), record["curve"].clone()))
            .or_default();
        let point = program
            .entry(number("size") as u64)
            .or_default()
            .entry(workers);
        point.or_default().push(number("seconds"));
    }
    let timing = |(workers, runs)| Timing::bare(workers, stats::median_of(runs).expect("a run"));
    let row = |(size, points): (u64, BTreeMap<_, _>)| Row {
        size: size as f64,
        timings: points.into_iter().map(timing).collect(),
    };
    let program = |((source, name), runs): (_, Runs)| Program {
        source,
        name,
        rows: runs.into_iter().map(row).collect(),
    };
    programs.into_iter().map(program).collect()
}
