//! How a column changes with the workers, which bears out or contradicts its name.

use std::collections::BTreeMap;

use super::columns::{SAMPLE, number};
use crate::table::Table;

/// By how much values must fall or rise for that to be evidence.
pub(super) const CLEAR: f64 = 1.3;

/// The worker counts in order, each with the geometric mean of a column there.
pub(super) struct Trend(Vec<(f64, f64)>);

impl Trend {
    pub fn of(table: &Table, column: usize, workers: usize) -> Self {
        let mut logs: BTreeMap<u64, (f64, f64)> = BTreeMap::new();
        for (count, value) in pairs(table, column, workers).filter(|&(_, value)| value > 0.0) {
            let (sum, terms) = logs.entry(count as u64).or_default();
            *sum += value.ln();
            *terms += 1.0;
        }
        let mean = |(count, (sum, terms)): (u64, (f64, f64))| (count as f64, (sum / terms).exp());
        Self(logs.into_iter().map(mean).collect())
    }

    /// The value at the fewest workers, or NaN.
    pub fn first(&self) -> f64 {
        self.0.first().map_or(f64::NAN, |&(_, value)| value)
    }

    /// The value at the most workers over that at the fewest, or NaN.
    pub fn growth(&self) -> f64 {
        self.0
            .last()
            .map_or(f64::NAN, |&(_, value)| value / self.first())
    }

    pub fn rises(&self) -> bool {
        self.growth() > CLEAR
    }

    /// Values that start at exactly 1 are ratios, and do not count.
    pub fn falls(&self) -> bool {
        self.growth() * CLEAR < 1.0 && self.first() != 1.0
    }

    /// Whether it falls as the time of shared work does: almost in inverse proportion to the
    /// workers over the first two steps. A rate that suffers from contention falls too, but it
    /// sags, or drops at once and then levels off.
    pub fn falls_like_a_time(&self) -> bool {
        let is_near_ideal = |&[(few, before), (many, after)]: &[(f64, f64); 2]| {
            (0.7..1.2).contains(&(before / after).log(many / few))
        };
        self.0.len() >= 3 && self.falls() && self.0[..3].array_windows().all(is_near_ideal)
    }

    /// Whether it is in proportion to the workers.
    pub fn is_proportional(&self) -> bool {
        let is_in_step =
            |&[(few, before), (many, after)]: &[(f64, f64); 2]| is_near(after / before, many / few);
        self.0.len() >= 2 && self.0.array_windows().all(is_in_step)
    }
}

/// Whether one column is another divided among the workers.
pub(super) fn is_share(table: &Table, share: usize, total: usize, workers: usize) -> bool {
    let mut rows = pairs(table, share, workers)
        .zip(pairs(table, total, workers))
        .take(SAMPLE)
        .peekable();
    share != total
        && rows.peek().is_some()
        && rows.all(|((count, share), (_, total))| is_near(share * count, total))
}

/// Whether two numbers agree to three printed digits.
fn is_near(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() < 0.02
}

/// A column's numbers with their worker counts.
fn pairs(table: &Table, column: usize, workers: usize) -> impl Iterator<Item = (f64, f64)> {
    let marks = [workers, column].map(|column| table.decimal_mark(column));
    table.rows().filter_map(move |row| {
        Some((
            number(row.get(workers), marks[0])?,
            number(row.get(column), marks[1])?,
        ))
    })
}
