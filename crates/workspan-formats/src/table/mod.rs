//! Tables as people type and save them.
//!
//! Every layout becomes the same `Table` of text cells, and [`Cell`] is the one reader of a cell.
//! What the columns mean is for the caller to say.

mod aligned;
mod cell;
mod layout;
mod pairs;
mod sections;
mod workbook;

use std::ops::Range;

pub use cell::{Cell, DecimalMark};
pub(crate) use layout::parse;
pub(crate) use workbook::is_workbook;

use crate::input;
use sections::Sections;

/// The most cells in one row.
const MAX_COLUMNS: usize = 16_384;
/// The most tables in one file.
const MAX_TABLES: usize = 10_000;

/// Why a file holds no readable table.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is not text.
    #[error(
        "it is not text in UTF-8, or in UTF-16 with a byte-order mark, nor an xlsx or ods workbook"
    )]
    Binary,
    /// A quoted cell runs to the end of the file.
    #[error("line {0}: a quotation mark is never closed")]
    OpenQuote(usize),
    /// It is past a limit.
    #[error("it has more than the limit of {0} {1}")]
    TooLarge(usize, &'static str),
    /// The workbook is damaged.
    #[error("the workbook cannot be read: {0}")]
    Workbook(String),
}

/// The tables of a workbook, in their order.
pub(crate) fn from_workbook(bytes: &[u8]) -> Result<Vec<Table>, Error> {
    workbook::read(bytes, Sections::default())
}

/// Every row that is not blank, for a caller that finds its own header and may lose no row to a
/// guess. Of a workbook, this is the first sheet with rows, and `delimiter` does not matter.
pub(crate) fn rows(bytes: &[u8], delimiter: u8) -> Result<Table, Error> {
    let sections = Sections::verbatim();
    let tables = if is_workbook(bytes) {
        workbook::read(bytes, sections)?
    } else {
        layout::delimited(&input::lines(bytes), delimiter, sections)?
    };
    Ok(tables.into_iter().next().unwrap_or_default())
}

/// Rows of text cells. Titles, comments, rules and blank rows are not among them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Table {
    /// The lines of text above it, and the name of its sheet.
    pub caption: Vec<String>,
    /// The names of its columns. Empty if it has no header.
    pub header: Vec<String>,
    /// The decimal mark that its layout implies.
    pub(crate) mark: Option<DecimalMark>,
    /// All cells, end to end: millions of rows cost three allocations.
    text: String,
    /// Where each cell ends in `text`.
    cell_ends: Vec<u32>,
    /// Each row's line, and where it ends in `cell_ends`.
    row_ends: Vec<(u32, u32)>,
}

impl Table {
    /// A table with no rows yet.
    pub(crate) fn new(header: Vec<String>) -> Self {
        Self {
            header,
            ..Self::default()
        }
    }

    /// Adds a row, which came from `line` of its file.
    pub(crate) fn push(&mut self, line: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        for cell in cells {
            self.text.push_str(cell.as_ref());
            self.cell_ends.push(self.text.len() as u32);
        }
        self.row_ends
            .push((line as u32, self.cell_ends.len() as u32));
    }

    /// Removes the last row.
    pub(crate) fn pop(&mut self) {
        self.row_ends.pop();
        self.cell_ends
            .truncate(self.row_ends.last().map_or(0, |&(_, end)| end as usize));
        self.text
            .truncate(self.cell_ends.last().map_or(0, |&end| end as usize));
    }

    /// Refuses a table that has grown, by being rearranged, past what a file could hold.
    pub(crate) fn check_size(&self) -> Result<(), Error> {
        match (self.text.len() + self.cell_ends.len()) as u64 {
            ..=input::MAX_BYTES => Ok(()),
            _ => Err(Error::TooLarge(
                (input::MAX_BYTES >> 20) as usize,
                "MiB of cells",
            )),
        }
    }

    /// Its rows, without the header.
    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.row_ends.len()).map(|index| self.row(index))
    }

    /// One of its rows, which must exist.
    pub(crate) fn row(&self, index: usize) -> Row<'_> {
        let first = index
            .checked_sub(1)
            .map_or(0, |above| self.row_ends[above].1);
        let (line, end) = self.row_ends[index];
        Row {
            table: self,
            line: line as usize,
            cells: first as usize..end as usize,
        }
    }

    /// The first column whose name starts with this lower-case text.
    pub(crate) fn find(&self, start: &str) -> Option<usize> {
        (self.header.iter()).position(|name| name.to_lowercase().starts_with(start))
    }

    /// The cells of a column, from the top.
    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows().map(move |row| row.get(column))
    }
}

/// A row of a [`Table`].
#[derive(Debug, Clone)]
pub(crate) struct Row<'a> {
    table: &'a Table,
    /// Its line in the file, or its row in the sheet, from 1.
    pub line: usize,
    cells: Range<usize>,
}

impl<'a> Row<'a> {
    /// A cell without its padding, quotes or Markdown emphasis. Empty past the row's end.
    pub(crate) fn get(&self, column: usize) -> &'a str {
        let Some(cell) = self.cells.clone().nth(column) else {
            return "";
        };
        let ends = &self.table.cell_ends;
        let start = cell.checked_sub(1).map_or(0, |left| ends[left]);
        &self.table.text[start as usize..ends[cell] as usize]
    }

    /// Its cells, up to the last that is not empty.
    pub(crate) fn cells(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let row = self.clone();
        (0..self.width()).map(move |column| row.get(column))
    }

    /// How many cells it has, up to the last that is not empty.
    pub(crate) fn width(&self) -> usize {
        let last = (0..self.cells.len()).rfind(|&column| !self.get(column).is_empty());
        last.map_or(0, |column| column + 1)
    }
}
