//! The form that every source takes before its columns are given a meaning.

use std::ops::Range;

use workspan_model::text;

use super::Error;
use super::names::Name;
use crate::quote::quoted;
use crate::table::{Cell, Row, Table};

/// The most metrics that one source may spread over columns.
const MAX_COLUMNS: usize = 200;
/// A longer caption is a sentence, and names no series.
const MAX_TITLE: usize = 60;

/// A long table, and what its source knows about it.
#[derive(Default)]
pub(super) struct Sheet {
    pub table: Table,
    /// The tool that wrote it. A tool's zero is a time below its resolution, and not a slip.
    pub tool: Option<&'static str>,
    /// Whether its rows are numbered by their place in a list, and not by their line.
    pub listed: bool,
    /// The file that each entry came from, if there were several.
    pub entry_names: Vec<String>,
    /// Whether it was rearranged, so that a blank cell is not a gap in the file.
    pub reshaped: bool,
    /// Columns of settings, which are never measurements whatever they are called.
    pub parameters: Range<usize>,
    /// The column of worker counts, where the source settles it.
    pub workers: Option<usize>,
    /// The column of worker counts, unless another is named so.
    pub likely_workers: Option<usize>,
    /// Where the worker counts came from, if not from a column of the file.
    pub workers_note: Option<String>,
    /// The first row and the caption of each block after the first.
    pub blocks: Vec<(usize, Vec<String>)>,
    /// The lines of rows that summed up others, and are gone.
    pub totals: Vec<usize>,
    /// Clauses for the line on how it was read.
    pub notes: Vec<String>,
}

impl Sheet {
    /// An empty sheet for a tool's output.
    pub fn of(tool: &'static str, header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            table: Table::new(header.into_iter().map(Into::into).collect()),
            tool: Some(tool),
            reshaped: true,
            ..Self::default()
        }
    }

    /// Adds a row of `keys`, with `value` in the column called `metric`, which is made if need be.
    pub fn push_metric(
        &mut self,
        line: usize,
        keys: &[&str],
        metric: &str,
        value: &str,
    ) -> Result<(), Error> {
        let header = &mut self.table.header;
        let blanks = header
            .iter()
            .skip(keys.len())
            .take_while(|name| *name != metric)
            .count();
        if keys.len() + blanks == header.len() {
            header.push(metric.into());
        }
        if header.len() > MAX_COLUMNS {
            return Err(
                crate::table::Error::TooLarge(MAX_COLUMNS, "parameters and metrics").into(),
            );
        }
        let cells = keys
            .iter()
            .copied()
            .chain(std::iter::repeat_n("", blanks))
            .chain([value]);
        self.table.push(line, cells);
        self.table.check_size().map_err(Error::from)
    }

    /// Whether `next` is a further block of rows, and not a table of something else.
    pub fn is_continued_by(&self, next: &Self) -> bool {
        let (table, other) = (&self.table, &next.table);
        !self.reshaped
            && !next.reshaped
            && table.header == other.header
            && (!table.header.is_empty() || table.row(0).width() == other.row(0).width())
            && Name::of_caption(&other.caption).kinds().is_empty()
    }

    pub fn append(&mut self, mut next: Self) {
        self.totals.append(&mut next.totals);
        let block = &next.table;
        self.blocks
            .push((self.table.rows().len(), block.caption.clone()));
        for row in block.rows() {
            self.table.push(row.line, row.cells());
        }
    }

    /// What tells it from the other tables in its file.
    pub fn name(&self) -> String {
        self.block_name(0, &self.table.caption)
    }

    /// The last line of a block's caption if that is short, or else where the block starts.
    pub fn block_name(&self, first_row: usize, caption: &[String]) -> String {
        let title = caption
            .last()
            .map(|line| line.trim_matches(['-', '=', '*', ':', ' ']));
        match title.filter(|title| (1..MAX_TITLE).contains(&title.len()) && !title.contains("](")) {
            Some(title) => title.into(),
            None => {
                let first =
                    (first_row < self.table.rows().len()).then(|| self.table.row(first_row));
                format!(
                    "the table from {}",
                    self.places(&[first.map_or(1, |row| row.line)])
                )
            }
        }
    }

    /// Rows as a message names them: "line 3", "entries 4 and 9".
    pub fn places(&self, lines: &[usize]) -> String {
        let noun = match (self.listed, lines.len()) {
            (true, 1) => "entry",
            (true, _) => "entries",
            (false, 1) => "line",
            (false, _) => "lines",
        };
        format!("{noun} {}", text::list(lines))
    }

    /// An error in the row from `line`.
    pub fn error(&self, line: usize, problem: String) -> Error {
        let file = self.entry_names.get(line.wrapping_sub(1)).cloned();
        Error::Value {
            place: file.unwrap_or_else(|| self.places(&[line])),
            problem,
        }
    }

    /// Refuses a row with a value beyond the header, as it has been cut in the wrong places.
    pub fn check_width(&self, table: &Table, row: &Row<'_>) -> Result<(), Error> {
        let named = table.header.len();
        let extra = row.get(named);
        if named == 0 || extra.is_empty() || !Cell::is_value(extra) {
            return Ok(());
        }
        let problem = format!(
            "it has {} cells, but the header has {named}; name the column of {}, or put quotes around any cell that holds the delimiter",
            row.width(),
            quoted(extra)
        );
        Err(self.error(row.line, problem))
    }

    /// A column as a message names it.
    pub fn column_name(&self, column: usize) -> String {
        self.unique_name(column)
            .map_or_else(|| format!("column {}", column + 1), quoted)
    }

    /// A flag that gives this column, ready for a shell.
    pub fn flag(&self, flag: &str, column: usize) -> String {
        let word = self.unique_name(column).and_then(shell_word);
        format!(
            "--{flag}-column {}",
            word.unwrap_or_else(|| (column + 1).to_string())
        )
    }

    fn unique_name(&self, column: usize) -> Option<&str> {
        let name = self.table.header.get(column)?;
        let namesakes = self
            .table
            .header
            .iter()
            .filter(|other| other.eq_ignore_ascii_case(name));
        (namesakes.count() == 1 && !name.is_empty()).then_some(name)
    }
}

/// A column's name as it is typed in a shell, if that is easy.
pub(super) fn shell_word(name: &str) -> Option<String> {
    if name.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return Some(name.into());
    }
    (!name.contains(['\'', '\u{fffd}']) && !name.starts_with('-')).then(|| format!("'{name}'"))
}
