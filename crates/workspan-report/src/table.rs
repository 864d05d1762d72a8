//! Tables whose cells keep their exact values, so that an export loses nothing to rounding.

use workspan_model::{Seconds, Workers, text};

/// Rows under named columns.
#[derive(Debug, Clone)]
pub struct Table {
    /// The stem of its exported files' names.
    pub name: String,
    /// Its columns. A narrow terminal drops them from the right, so put the essential ones first.
    pub columns: Vec<Column>,
}

/// A heading and a cell for each row.
#[derive(Debug, Clone)]
pub struct Column {
    /// Its heading.
    pub heading: String,
    /// Its cells, from the top.
    pub cells: Vec<Cell>,
}

/// One entry of a table.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    /// Unknown, or without meaning in this row.
    Empty,
    /// Words.
    Text(String),
    /// A number that is shown in full, such as a count or a size.
    Exact(f64),
    /// A number that is shown to three significant digits.
    Number(f64),
    /// A number that is shown to seven decimals, so that small changes line up.
    Precise(f64),
    /// A speedup or another ratio.
    Factor(f64),
    /// A fraction that is shown as a percentage.
    Percent(f64),
    /// A time, which is exported in seconds.
    Time(Seconds),
    /// The ends of an interval, which are exported as two columns.
    Range(Box<[Cell; 2]>),
}

impl Table {
    /// A table without columns.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            columns: Vec::new(),
        }
    }

    /// Adds a column, unless all its cells are empty.
    #[must_use]
    pub fn column(
        mut self,
        heading: impl Into<String>,
        cells: impl IntoIterator<Item = impl Into<Cell>>,
    ) -> Self {
        let cells: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        if cells.iter().any(|cell| *cell != Cell::Empty) {
            self.columns.push(Column {
                heading: heading.into(),
                cells,
            });
        }
        self
    }

    /// Each row, as its cells beside their columns.
    pub(crate) fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (&Column, &Cell)>> {
        let height = self
            .columns
            .iter()
            .map(|column| column.cells.len())
            .max()
            .unwrap_or(0);
        (0..height).map(move |row| {
            self.columns
                .iter()
                .map(move |column| (column, column.cell(row)))
        })
    }
}

impl Column {
    /// The first cell that says what the column holds.
    pub(crate) fn sample(&self) -> &Cell {
        self.cells
            .iter()
            .find(|cell| **cell != Cell::Empty)
            .unwrap_or(&Cell::Empty)
    }

    /// Words align to the left, and numbers to the right.
    pub(crate) fn holds_words(&self) -> bool {
        matches!(self.sample(), Cell::Text(_))
    }

    fn cell(&self, row: usize) -> &Cell {
        self.cells.get(row).unwrap_or(&Cell::Empty)
    }
}

impl Cell {
    /// An interval from `low` to `high`.
    pub fn range(low: impl Into<Self>, high: impl Into<Self>) -> Self {
        Self::Range(Box::new([low.into(), high.into()]))
    }

    /// As a reader sees it.
    pub fn text(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(words) => crate::document::printable(words),
            Self::Exact(value) => text::exact(*value),
            Self::Number(value) => text::number(*value),
            Self::Precise(value) => format!("{value:.7}"),
            Self::Factor(ratio) => text::factor(*ratio),
            Self::Percent(fraction) => text::percent(*fraction),
            Self::Time(time) => time.to_string(),
            Self::Range(ends) => format!("{} – {}", ends[0].text(), ends[1].text()),
        }
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl From<String> for Cell {
    fn from(words: String) -> Self {
        Self::Text(words)
    }
}

impl From<&str> for Cell {
    fn from(words: &str) -> Self {
        Self::Text(words.into())
    }
}

impl From<Seconds> for Cell {
    fn from(time: Seconds) -> Self {
        Self::Time(time)
    }
}

impl From<Workers> for Cell {
    fn from(workers: Workers) -> Self {
        Self::Exact(workers.as_f64())
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Exact(count as f64)
    }
}
