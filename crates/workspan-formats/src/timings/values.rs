//! A column of measurements: its unit, and each of its cells as a time.

use std::cell::OnceCell;

use workspan_model::study::{Failure, Measure};
use workspan_model::{Seconds, WorkerUnit, Workers};

use super::columns::{Columns, sample};
use super::measured::Values;
use super::names::{Name, Role};
use super::sheet::Sheet;
use super::{Error, Kind, Options, status};
use crate::duration::Unit;
use crate::quote::quoted;
use crate::table::{Cell, DecimalMark, Row};

/// The advice for a number that reads two ways.
pub(super) const SAY_MARK: &str = "has either decimals or thousands; say which mark is the decimal one with --decimal-mark comma or --decimal-mark point";

/// What a cell of measurements holds.
pub(super) enum Value {
    /// A time, or the reciprocal of a rate or a speedup.
    Time(Seconds),
    Failure(Failure),
    Missing,
    /// A tool's zero: shorter than it can measure.
    Zero,
}

pub(super) struct ValueColumn<'a> {
    sheet: &'a Sheet,
    pub column: usize,
    /// What it adds to the name of a series. Columns of repeats add nothing.
    pub series: String,
    /// Whether it holds means or medians.
    pub is_summary: bool,
    /// How its unit was settled, as it follows its name in a sentence.
    pub unit_clause: String,
    kind: Kind,
    pub mark: Option<DecimalMark>,
    /// The unit of bare numbers.
    unit: Unit,
    unit_column: Option<usize>,
    hours_and_minutes: bool,
    per_worker: bool,
    /// The unit of the first rate, without its prefix. The others must have the same.
    rate_unit: OnceCell<&'a str>,
}

impl<'a> ValueColumn<'a> {
    pub fn all(
        columns: &Columns<'a>,
        values: &Values,
        workers: WorkerUnit,
        options: &Options,
    ) -> Result<Vec<Self>, Error> {
        let names = &columns.names;
        let repeats = values
            .columns
            .array_windows()
            .all(|&[a, b]| names[a].repeats(&names[b]));
        let reader = |&column: &usize| {
            let (sheet, name) = (columns.sheet, &names[column]);
            let unit_column = columns.with(Role::Unit).first().copied();
            let in_cells = || {
                let first = sample(&sheet.table, unit_column.unwrap_or(column)).next()?;
                Name::new(first).per_worker()
            };
            let per_worker = name.per_worker().or_else(in_cells);
            let per_worker = per_worker.filter(|_| values.kind == Kind::Rate);
            if per_worker.is_some_and(|unit| {
                (unit == WorkerUnit::Nodes) != (workers == WorkerUnit::Nodes)
                    && ![unit, workers].contains(&WorkerUnit::Workers)
            }) {
                return Err(Error::Ambiguous(format!(
                    "{} is a rate for each {}, but the workers are {}; give the column that counts the former with --workers-column",
                    sheet.column_name(column),
                    per_worker.unwrap_or_default().singular(),
                    workers.plural()
                )));
            }
            let header = sheet.table.header.get(column).cloned();
            let mut reader = Self {
                sheet,
                column,
                series: if repeats {
                    String::new()
                } else {
                    header.unwrap_or_else(|| sheet.column_name(column))
                },
                is_summary: name.statistic() > 0,
                unit_clause: per_worker
                    .map_or_else(String::new, |_| format!(" times the {}", workers.plural())),
                kind: values.kind,
                mark: options
                    .decimal_mark
                    .or_else(|| sheet.table.decimal_mark(column)),
                unit: Unit::Seconds,
                unit_column,
                hours_and_minutes: name.is_hours_and_minutes()
                    || options.time_unit == Some(Unit::Hours),
                per_worker: per_worker.is_some(),
                rate_unit: OnceCell::new(),
            };
            if values.kind == Kind::Time {
                reader.settle_unit(name, options)?;
            }
            Ok(reader)
        };
        values.columns.iter().map(reader).collect()
    }

    fn settle_unit(&mut self, name: &Name, options: &Options) -> Result<(), Error> {
        let table = &self.sheet.table;
        // Beside `time_max`, the end of `time_min` is no unit.
        let has_maximum = || table.header.iter().any(|other| Name::new(other).has("max"));
        let unclear = name.has_strange_unit()
            || name.unit() == Some(Unit::Minutes)
                && name.has("min")
                && has_maximum()
                && !table.header[self.column].contains(['(', '[']);
        if unclear && options.time_unit.is_none() {
            let name = self.sheet.column_name(self.column);
            return Err(Error::Ambiguous(format!(
                "the unit of {name} is not clear; give it, as in --time-unit ms"
            )));
        }
        let stated = options
            .time_unit
            .or(name.unit())
            .or_else(|| Name::unit_of_caption(&table.caption));
        let cells = table
            .column(self.column)
            .filter(|text| !text.is_empty())
            .take(1000);
        let (mut bare, mut own, mut clock) = (None, None, None);
        for text in cells {
            match Cell::read(text, self.mark) {
                Cell::Number(_) => bare = bare.or(Some(text)),
                Cell::Time(_) if text.matches(':').count() == 1 => clock = clock.or(Some(text)),
                Cell::Time(_)
                    if !text.ends_with(['s', 'S'])
                        || Unit::named(text.trim_start_matches(|c: char| !c.is_alphabetic()))
                            .is_some_and(|unit| unit != Unit::Seconds) =>
                {
                    own = own.or(Some(text))
                }
                _ => {}
            }
        }
        self.unit = stated.unwrap_or(Unit::Seconds);
        self.unit_clause = match (self.unit_column, clock, bare, stated) {
            (Some(units), ..) => format!(" in the units of {}", self.sheet.column_name(units)),
            (_, Some(_), ..) if self.hours_and_minutes => " in hours:minutes".into(),
            (_, Some(_), ..) => " in minutes:seconds".into(),
            (_, _, None, _) => " in the cells' own units".into(),
            (.., Some(unit)) => format!(" in {}", unit.name()),
            (_, _, Some(bare), None) => match own {
                Some(own) => {
                    return Err(Error::Ambiguous(format!(
                        "{} has no unit, though {} has one; give it, as in --time-unit ms",
                        quoted(bare),
                        quoted(own)
                    )));
                }
                None => " in seconds, as no unit is given".into(),
            },
        };
        Ok(())
    }

    /// What the times stand for. The unit of a rate is known once its cells have been read.
    pub fn measure(&self) -> Measure {
        match self.kind {
            Kind::Time => Measure::Time,
            Kind::Speedup => Measure::Speedup,
            Kind::Rate => {
                let header = self
                    .sheet
                    .table
                    .header
                    .get(self.column)
                    .map_or("rate", String::as_str);
                let bracketed = header
                    .strip_suffix([')', ']'])
                    .and_then(|rest| rest.rsplit(['(', '[']).next());
                let unit = self
                    .rate_unit
                    .get()
                    .copied()
                    .filter(|unit| !unit.is_empty());
                let unit = unit.or(bracketed).unwrap_or(header);
                Measure::Rate {
                    unit: if self.per_worker {
                        format!("{unit}, summed")
                    } else {
                        unit.into()
                    },
                }
            }
        }
    }

    pub fn read(&self, row: &Row<'a>, workers: Workers) -> Result<Value, Error> {
        let text = row.get(self.column);
        let noun = self.kind.noun();
        let wrong = |problem: &str| {
            self.sheet
                .error(row.line, format!("the {noun} {} {problem}", quoted(text)))
        };
        let cell = match (
            Cell::read(text, self.mark),
            self.unit_column.map(|units| row.get(units)),
        ) {
            (Cell::Number(number), Some(unit)) if !unit.is_empty() => Unit::named(unit)
                .map_or(Cell::Quantity(number, unit), |unit| {
                    Cell::Time(unit.times(number))
                }),
            (cell, _) => cell,
        };
        let value = match (cell, self.kind) {
            (Cell::Missing, _) => return Ok(Value::Missing),
            (Cell::Ambiguous, _) => return Err(wrong(SAY_MARK)),
            (Cell::Text, _)
                if !text.contains(char::is_numeric)
                    || text.starts_with('>')
                    || status::kind(text).is_some() =>
            {
                return Ok(Value::Failure(status::failure(text)));
            }
            _ if text.ends_with(')') && status::is_reported(text) => {
                return Ok(Value::Failure(status::failure(text)));
            }
            (Cell::Number(number), Kind::Time) => self.unit.times(number).0,
            (Cell::Time(time), Kind::Time)
                if self.hours_and_minutes && text.matches(':').count() == 1 =>
            {
                time.0 * 60.0
            }
            (Cell::Time(time), Kind::Time) => time.0,
            (Cell::Number(number) | Cell::Quantity(number, "x" | "X" | "×"), Kind::Speedup) => {
                number
            }
            (Cell::Number(number), Kind::Rate) => self
                .rate(number, "")
                .ok_or_else(|| wrong("lacks the unit of the rates above it"))?,
            (Cell::Quantity(number, unit), Kind::Rate) if unit != "%" => self
                .rate(number, unit)
                .ok_or_else(|| wrong("has another unit than the rates above it"))?,
            // As in `3.2 ms/step`.
            (Cell::Quantity(number, unit), Kind::Time)
                if Name::new(unit).role() == Role::Measured(Kind::Time) =>
            {
                Name::new(unit)
                    .unit()
                    .ok_or_else(|| wrong("has no unit of time"))?
                    .times(number)
                    .0
            }
            _ => return Err(wrong(&format!("cannot be read as a {noun}"))),
        };
        // Real programs are far inside these bounds, which keep every square and ratio finite.
        match value {
            0.0 if self.sheet.tool.is_some() => Ok(Value::Zero),
            1e-30..1e30 => Ok(Value::Time(Seconds(match self.kind {
                Kind::Time => value,
                _ if self.per_worker => (value * workers.as_f64()).recip(),
                _ => value.recip(),
            }))),
            _ if value > 0.0 && value.is_finite() => {
                Err(wrong("is outside the range of 1e-30 to 1e30"))
            }
            _ => Err(wrong(
                "is not a number above zero; correct it, or leave the cell blank",
            )),
        }
    }

    fn rate(&self, number: f64, unit: &'a str) -> Option<f64> {
        let (factor, unit) = without_prefix(unit);
        self.rate_unit
            .get_or_init(|| unit)
            .eq_ignore_ascii_case(unit)
            .then_some(number * factor)
    }

    /// A time in another column of the row, whose unit is this one's unless it has its own.
    pub fn time_beside(
        &self,
        row: &Row<'_>,
        (column, unit): (usize, Option<Unit>),
    ) -> Option<Seconds> {
        let unit = unit.unwrap_or(self.unit);
        match Cell::read(row.get(column), self.mark) {
            Cell::Number(number) => Some(unit.times(number)),
            Cell::Time(time) => Some(time),
            _ => None,
        }
        .filter(|time| (0.0..1e30).contains(&time.0))
    }
}

/// What a prefix such as the M of `MB/s` multiplies by, and the unit without it.
pub(super) fn without_prefix(unit: &str) -> (f64, &str) {
    let power = unit
        .chars()
        .next()
        .and_then(|prefix| "KMGT".find(if prefix == 'k' { 'K' } else { prefix }));
    match power.map(|power| (power as i32 + 1, &unit[1..])) {
        Some((power, rest)) if rest.starts_with("iB") => (1024_f64.powi(power), &rest[1..]),
        Some((power, rest))
            if !rest.starts_with(char::is_lowercase)
                || ["b", "op", "flop"]
                    .iter()
                    .any(|base| rest.starts_with(base)) =>
        {
            (1000_f64.powi(power), rest.trim_start())
        }
        _ => (1.0, unit),
    }
}
