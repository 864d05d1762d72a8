//! Timings from other tools and from tables, as a [`Study`].
//!
//! Each source is first made into a `Sheet`: a long table with one measurement a row. From there
//! all take the same path. A `plan` says what each column is (`names`, `columns`, `measured`) and
//! sorts the rows into series (`groups`). Then `samples` reads the rows, and `values` their cells.

mod cilkscale;
mod columns;
mod combine;
mod extrap;
mod gbench;
mod groups;
mod headers;
mod hyperfine;
mod json;
mod labels;
mod logs;
mod measured;
mod names;
mod plan;
mod points;
mod sacct;
mod samples;
mod sheet;
mod status;
mod trend;
mod values;
mod weak;
mod wide;

use regex::Regex;
use workspan_model::study::{Series, Study};
use workspan_model::{Seconds, text};

use crate::duration::Unit;
use crate::input;
use crate::table::{self, DecimalMark, Table};
pub use combine::{combine, has_two_counts};
pub use logs::Logs;
use sheet::Sheet;

/// What settles a file that is ambiguous. A column is given by its name, or its number from 1.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The column of worker counts.
    pub workers_column: Option<String>,
    /// A pattern whose first group is the worker count, in a label or a command.
    pub workers_from: Option<Regex>,
    /// The column of problem sizes, or `none`.
    pub size_column: Option<String>,
    /// The columns that tell series apart, or `none`.
    pub series_columns: Vec<String>,
    /// The columns of measurements, and what they hold.
    pub values: Option<(Kind, Vec<String>)>,
    /// The unit of times that carry none.
    pub time_unit: Option<Unit>,
    /// The decimal mark.
    pub decimal_mark: Option<DecimalMark>,
    /// Whether the size grows with the workers.
    pub weak: bool,
}

/// What a column of measurements holds, from the most telling down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Times: lower is better.
    Time,
    /// Rates: higher is better.
    Rate,
    /// Speedups.
    Speedup,
}

impl Kind {
    /// What one value is called, in a message and in its flag.
    fn noun(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Rate => "rate",
            Self::Speedup => "speedup",
        }
    }
}

/// Why no study was read. No message names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No table could be read.
    #[error(transparent)]
    Table(#[from] table::Error),
    /// It is broken JSON, or lacks what its tool always writes.
    #[error("its JSON cannot be read")]
    Json(#[from] serde_json::Error),
    /// A value is wrong.
    #[error("{place}: {problem}")]
    Value {
        /// Such as "line 3".
        place: String,
        /// The value, and what is wrong with it.
        problem: String,
    },
    /// It can be read in several ways. The message names the flag that settles it.
    #[error("{0}")]
    Ambiguous(String),
    /// It holds no study.
    #[error("{0}")]
    Unusable(String),
    /// It holds a program's work and span, but no timings.
    #[error("it has a work of {work} and a span of {span}, but no timings")]
    WorkAndSpan {
        /// The time of all strands together.
        work: Seconds,
        /// The time of the longest chain of strands.
        span: Seconds,
    },
}

/// Reads a file, whose format is told from its content. `name` is for the title and the reading.
pub fn read(name: &str, bytes: &[u8], options: &Options) -> Result<Study, Error> {
    let sheets = if table::is_workbook(bytes) {
        from_tables(table::from_workbook(bytes)?, options)?
    } else {
        from_text(&input::lines(bytes), options)?
    };
    study(name, sheets, options)
}

fn from_text(text: &str, options: &Options) -> Result<Vec<Sheet>, Error> {
    if json::is_json(text) {
        Ok(vec![json::read(text, options)?])
    } else if extrap::is_text(text) {
        Ok(vec![extrap::from_text(text)?])
    } else {
        from_tables(table::parse(cilkscale::without_output(text))?, options)
    }
}

fn from_tables(tables: Vec<Table>, options: &Options) -> Result<Vec<Sheet>, Error> {
    let mut sheets: Vec<Sheet> = Vec::new();
    for mut table in tables {
        gbench::refuse_csv(&table)?;
        let totals = without_totals(&mut table);
        let mut sheet = if let Some(sheet) = hyperfine::from_table(&table)? {
            sheet
        } else if let Some(sheet) = cilkscale::read(&table)? {
            sheet
        } else if let Some(sheet) = sacct::read(&table, options)? {
            sheet
        } else {
            wide::lengthen(table, options)?
        };
        sheet.totals.extend(totals);
        match sheets.last_mut() {
            Some(last) if last.is_continued_by(&sheet) => last.append(sheet),
            _ => sheets.push(sheet),
        }
    }
    Ok(sheets)
}

/// Removes the rows such as `Total` from the foot of a table, and returns their lines.
fn without_totals(table: &mut Table) -> Vec<usize> {
    let mut lines = Vec::new();
    let rows = table.rows().len();
    for last in (2..rows).rev().take(8) {
        let row = table.row(last);
        let label = row.cells().enumerate().find(|(_, cell)| !cell.is_empty());
        // A label that recurs is a series, such as the total of some phases.
        if !label.is_some_and(|(column, label)| {
            names::is_aggregate(label) && table.column(column).take(last).all(|cell| cell != label)
        }) {
            break;
        }
        lines.insert(0, row.line);
        table.pop();
    }
    lines
}

/// The series of one sheet, and how they were read.
struct Part {
    /// What tells the sheet from the others in its file.
    name: String,
    kind: Kind,
    series: Vec<Series>,
    reading: String,
}

fn study(name: &str, mut sheets: Vec<Sheet>, options: &Options) -> Result<Study, Error> {
    let (mut parts, mut unread) = (Vec::new(), Vec::new());
    for sheet in &mut sheets {
        match samples::read(sheet, options) {
            Ok(part) => parts.push(part),
            Err(error @ Error::Value { .. }) => return Err(error),
            Err(error) => unread.push((sheet.table.rows().len(), sheet.name(), error)),
        }
    }
    let Some(kind) = parts.iter().map(|part| part.kind).min() else {
        let largest = unread.into_iter().max_by_key(|(rows, ..)| *rows);
        let nothing = "it has no timings; a table needs a column of worker counts and one of times, such as `workers,seconds`";
        return Err(largest.map_or(Error::Unusable(nothing.into()), |(.., error)| error));
    };
    // Speedups beside times were worked out from them.
    let derived = parts.extract_if(.., |part| {
        part.kind == Kind::Speedup && kind != Kind::Speedup
    });
    let mut left_out: Vec<String> = derived.map(|part| part.name).collect();
    left_out.extend(unread.into_iter().map(|(_, name, _)| name));

    let mut study = Study {
        title: name.into(),
        ..Study::default()
    };
    let mut readings = Vec::new();
    let several = parts.len() > 1;
    for mut part in parts {
        if several {
            qualify(&mut part.series, &part.name);
            part.reading = format!("in “{}”, {}", part.name, part.reading);
        }
        study.series.append(&mut part.series);
        readings.push(part.reading);
    }
    if !left_out.is_empty() {
        let names = left_out.iter().map(|name| format!("“{name}”"));
        readings.push(format!("not read: {}", text::list(names)));
    }
    study.method.readings = vec![format!("{name}: {}.", readings.join("; "))];
    Ok(study)
}

/// Puts what tells these series from others in front of their names.
fn qualify(series: &mut [Series], qualifier: &str) {
    for series in series {
        series.name = join([qualifier, &series.name]);
    }
}

/// The parts of a name that are not empty.
fn join<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join(", ")
}
