//! Which rows are repeats of one another, and which belong to different series.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Name;
use super::sheet::Sheet;
use super::{Error, join, names};
use crate::quote::quoted;
use crate::table::{self, Cell, DecimalMark, Table};

/// The most series in one table.
pub(super) const MAX_SERIES: usize = 10_000;

/// More machines than this are a cluster's nodes, and not a comparison.
const FEW: usize = 4;

/// The rows of a sheet, sorted into series.
pub(super) struct Groups<'a> {
    sheet: &'a Sheet,
    workers: usize,
    size: Option<usize>,
    /// For each row, its index in `names`.
    pub of_row: Vec<u32>,
    pub names: Vec<String>,
}

impl<'a> Groups<'a> {
    /// All rows in one series.
    pub fn new(sheet: &'a Sheet, workers: usize, size: Option<usize>) -> Self {
        let of_row = vec![0; sheet.table.rows().len()];
        Self {
            sheet,
            workers,
            size,
            of_row,
            names: vec![String::new()],
        }
    }

    /// Splits the series by the values of a column.
    pub fn split_by(&mut self, column: usize) -> Result<(), Error> {
        let table = &self.sheet.table;
        let name = table
            .header
            .get(column)
            .filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("series"));
        // Typed names differ in case by accident, but commands and single letters on purpose.
        let is_typed = !self.sheet.parameters.contains(&column);
        let (mut spellings, mut firsts) = (FxHashMap::default(), FxHashMap::default());
        let values = filled_down(table, column).map(|value| match value.len() {
            3.. if is_typed => *spellings
                .entry(value)
                .or_insert_with(|| *firsts.entry(value.to_lowercase()).or_insert(value)),
            _ => value,
        });
        self.split(values, |value| {
            match (name, Cell::read(value, Some(DecimalMark::Point))) {
                (Some(name), Cell::Number(_)) => format!("{name}={value}"),
                _ => value.into(),
            }
        })
    }

    /// Whether a column of labels names series, as opposed to naming each worker count in words.
    pub fn is_shared(&self, column: usize) -> bool {
        let mut seen = FxHashMap::default();
        let mut rows = filled_down(&self.sheet.table, column).zip(self.workers());
        let first = self.workers().next();
        rows.any(|(value, workers)| *seen.entry(value).or_insert(workers) != workers)
            || self.workers().all(|workers| Some(workers) == first)
            || self.tells_apart(filled_down(&self.sheet.table, column))
    }

    /// Whether a column is a setting that was tried at several worker counts, such as a level of
    /// compression. To take its rows for repeats would average different things.
    pub fn is_setting(&self, column: usize) -> bool {
        let table = &self.sheet.table;
        let mut counts = FxHashMap::default();
        for (value, workers) in filled_down(table, column).zip(self.workers()) {
            let (first, several) = counts.entry(value).or_insert((workers, false));
            *several |= *first != workers;
            if counts.len() > MAX_SERIES {
                return false;
            }
        }
        let recurring = counts.values().filter(|(_, several)| *several).count();
        // Numbers may follow from the worker count, as that of the nodes does. Words do not.
        let are_curves = recurring == counts.len()
            && counts
                .keys()
                .all(|value| !value.is_empty() && !Cell::is_value(value));
        counts.len() > 1
            && 2 * recurring >= counts.len()
            && (are_curves || self.tells_apart(filled_down(table, column)))
    }

    /// Whether a column has a few values, and each was tried at every worker count.
    pub fn is_crossed(&self, column: usize) -> bool {
        let mut counts: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
        for (value, workers) in filled_down(&self.sheet.table, column).zip(self.workers()) {
            counts.entry(value).or_default().insert(workers);
            if counts.len() > FEW {
                return false;
            }
        }
        let sets: Vec<_> = counts.into_values().collect();
        sets.len() > 1 && sets[0].len() > 1 && sets.array_windows().all(|[a, b]| a == b)
    }

    /// Splits the series by block, if the blocks time the same points or each has a title.
    pub fn split_blocks(&mut self) -> Result<bool, Error> {
        let sheet = self.sheet;
        let first = (0, sheet.table.caption.clone());
        let blocks: Vec<_> = std::iter::once(&first).chain(&sheet.blocks).collect();
        let of_row =
            (0..self.of_row.len()).map(|row| blocks.partition_point(|block| block.0 <= row) - 1);
        let titled = || {
            blocks.iter().all(|(_, caption)| !caption.is_empty())
                && self.size.is_none()
                && self.each_varies(of_row.clone())
        };
        let splits = blocks.len() > 1 && (self.tells_apart(of_row.clone()) || titled());
        if splits {
            self.split(of_row, |block| {
                sheet.block_name(blocks[block].0, &blocks[block].1)
            })?;
        }
        Ok(splits)
    }

    /// Refuses to take `4` and `4 (HT)` for repeats. `4 (again)` is one.
    pub fn check_remarks(&self) -> Result<(), Error> {
        let is_setting = |cell: &str| {
            cell.ends_with(')') && !Name::new(cell).has("again rerun repeat run trial")
        };
        if !self.workers().any(is_setting) {
            return Ok(());
        }
        let mut seen = FxHashMap::default();
        for (cell, group) in self.workers().zip(&self.of_row) {
            let count = cell.split('(').next().unwrap_or_default().trim();
            let cell = if is_setting(cell) { cell } else { count };
            let first = *seen.entry((group, count)).or_insert(cell);
            if first != cell {
                return Err(Error::Ambiguous(format!(
                    "{} and {} are one worker count; give --series-column none if they are repeats, or put the remark in a `series` column",
                    quoted(first),
                    quoted(cell)
                )));
            }
        }
        Ok(())
    }

    fn workers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.sheet.table.column(self.workers)
    }

    /// Whether every block has two worker counts, and so is not the repeats of one point.
    fn each_varies(&self, blocks: impl Iterator<Item = usize>) -> bool {
        let points: FxHashSet<_> = blocks.zip(self.workers()).collect();
        points.len() >= 2 * (self.sheet.blocks.len() + 1)
    }

    /// Whether two rows of one point have different values.
    fn tells_apart<T: PartialEq + Copy>(&self, values: impl Iterator<Item = T>) -> bool {
        let mut sizes = self.size.map(|size| filled_down(&self.sheet.table, size));
        let mut seen = FxHashMap::default();
        values
            .zip(self.workers())
            .zip(&self.of_row)
            .any(|((value, workers), group)| {
                let size = sizes.as_mut().and_then(Iterator::next);
                *seen.entry((group, workers, size)).or_insert(value) != value
            })
    }

    fn split<T: std::hash::Hash + Eq + Copy>(
        &mut self,
        values: impl Iterator<Item = T>,
        name: impl Fn(T) -> String,
    ) -> Result<(), Error> {
        let mut groups = FxHashMap::default();
        let mut names = Vec::new();
        for (group, value) in self.of_row.iter_mut().zip(values) {
            *group = *groups.entry((*group, value)).or_insert_with(|| {
                names.push(join([self.names[*group as usize].as_str(), &name(value)]));
                names.len() as u32 - 1
            });
            if names.len() > MAX_SERIES {
                return Err(table::Error::TooLarge(MAX_SERIES, "series").into());
            }
        }
        self.names = names;
        Ok(())
    }
}

/// The cells of a column. Where each value is given once for a block of rows, as merged cells are
/// saved, the blanks below it repeat it.
pub(super) fn filled_down(table: &Table, column: usize) -> impl Iterator<Item = &str> {
    let cells = table.column(column);
    let mut pairs = cells.clone().zip(cells.clone().skip(1));
    let merged = pairs.all(|(above, cell)| cell.is_empty() || cell != above)
        && cells.clone().nth(1) == Some("")
        && !cells.clone().any(names::is_aggregate);
    cells.scan("", move |above, cell| {
        if !(merged && cell.is_empty()) {
            *above = cell;
        }
        Some(*above)
    })
}
