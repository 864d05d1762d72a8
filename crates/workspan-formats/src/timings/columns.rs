//! The role of each column, and which holds the workers and which the sizes.

use workspan_model::{WorkerUnit, text};

use super::names::{Name, Role};
use super::sheet::Sheet;
use super::status::Status;
use super::{Error, Kind};
use crate::quote::quoted;
use crate::table::{Cell, DecimalMark, Table};

/// How many filled cells of a column show what it holds.
pub(super) const SAMPLE: usize = 100;

/// The name and the role of each column, as far as they are settled.
pub(super) struct Columns<'a> {
    pub sheet: &'a Sheet,
    pub names: Vec<Name>,
    pub roles: Vec<Role>,
}

impl<'a> Columns<'a> {
    pub fn new(sheet: &'a Sheet) -> Self {
        let table = &sheet.table;
        let width = table
            .rows()
            .take(SAMPLE)
            .map(|row| row.width())
            .max()
            .unwrap_or(0)
            .max(table.header.len());
        let names: Vec<Name> = (0..width)
            .map(|column| {
                table
                    .header
                    .get(column)
                    .map_or_else(Name::default, |name| Name::new(name))
            })
            .collect();
        let roles = names
            .iter()
            .enumerate()
            .map(|(column, name)| role(sheet, column, name))
            .collect();
        Self {
            sheet,
            names,
            roles,
        }
    }

    pub fn with(&self, role: Role) -> Vec<usize> {
        (0..self.roles.len())
            .filter(|&column| self.roles[column] == role)
            .collect()
    }

    /// The column that a flag gives by name or number. It has no other role from now on.
    pub fn claim(&mut self, given: &str) -> Result<usize, Error> {
        let header = &self.sheet.table.header;
        let named: Vec<usize> = (0..header.len())
            .filter(|&column| header[column].eq_ignore_ascii_case(given.trim()))
            .collect();
        let column = match (named.as_slice(), given.parse::<usize>()) {
            (&[column], _) => column,
            (_, Ok(number)) if (1..=self.roles.len()).contains(&number) => number - 1,
            ([], _) => {
                return Err(Error::Ambiguous(format!(
                    "no column is called {}; {}",
                    quoted(given),
                    self.listing()
                )));
            }
            _ => {
                return Err(self.choice(
                    "time",
                    &named,
                    &format!("are all called {}", quoted(given)),
                ));
            }
        };
        self.roles[column] = Role::Aside;
        Ok(column)
    }

    pub fn listing(&self) -> String {
        match self.sheet.table.header.as_slice() {
            [] => format!(
                "it has no header, so give a number from 1 to {}",
                self.roles.len()
            ),
            header => {
                let names: Vec<String> = header.iter().take(30).map(|name| quoted(name)).collect();
                format!("the columns are {}", names.join(", "))
            }
        }
    }

    pub fn list(&self, columns: &[usize]) -> String {
        text::list(columns.iter().map(|&column| self.sheet.column_name(column)))
    }

    pub fn choice(&self, flag: &str, columns: &[usize], cause: &str) -> Error {
        let flags: Vec<String> = columns
            .iter()
            .take(4)
            .map(|&column| self.sheet.flag(flag, column))
            .collect();
        Error::Ambiguous(format!(
            "{} {cause}; choose with {}",
            self.list(columns),
            flags.join(" or ")
        ))
    }

    /// The column of worker counts, if any column's name says so.
    pub fn workers(&mut self) -> Result<Option<usize>, Error> {
        let table = &self.sheet.table;
        let mut candidates = self.with(Role::Workers);
        if table.header.is_empty() {
            candidates.extend(
                self.with(Role::Unknown)
                    .into_iter()
                    .find(|&column| is_numeric(table, column)),
            );
        }
        prefer(&mut candidates, |column| varies(table, column));
        prefer(&mut candidates, |column| {
            self.names[column].is_plain_count()
        });
        match *candidates.as_slice() {
            [] => Ok(None),
            [column] => {
                self.roles[column] = Role::Aside;
                Ok(Some(column))
            }
            _ => Err(self.choice("workers", &candidates, "could each be the worker count")),
        }
    }

    pub fn no_workers(&self) -> Error {
        let table = &self.sheet.table;
        let mut candidates = [Role::Size, Role::Unknown, Role::Series, Role::Unlabelled]
            .map(|role| self.with(role))
            .concat();
        candidates.retain(|&column| is_numeric(table, column) && varies(table, column));
        prefer(&mut candidates, |column| {
            self.sheet.parameters.contains(&column)
        });
        let flags: Vec<String> = candidates
            .iter()
            .take(3)
            .map(|&column| self.sheet.flag("workers", column))
            .collect();
        let by_column = if flags.is_empty() {
            "--workers-column COLUMN".into()
        } else {
            flags.join(" or ")
        };
        Error::Ambiguous(format!(
            "no column is known to hold the worker count ({}); give {by_column}, or take the count out of a label, as in --workers-from 'threads=(\\d+)'",
            self.listing()
        ))
    }

    pub fn worker_unit(&self, column: usize) -> WorkerUnit {
        self.names[column].worker_unit().unwrap_or_default()
    }

    /// The column of sizes: one named so, or without a header, one given only where it changes.
    pub fn size(&mut self) -> Option<usize> {
        let table = &self.sheet.table;
        let is_sparse = |&column: &usize| {
            table.header.is_empty()
                && column + 1 < self.roles.len()
                && table.column(column).nth(1) == Some("")
                && is_numeric(table, column)
        };
        let mut candidates = self.with(Role::Size);
        candidates.extend(self.with(Role::Unknown).into_iter().filter(is_sparse));
        prefer(&mut candidates, |column| varies(table, column));
        let column = *candidates.first()?;
        self.roles[column] = Role::Aside;
        Some(column)
    }
}

/// A column's role by its name, as far as its cells bear that out.
fn role(sheet: &Sheet, column: usize, name: &Name) -> Role {
    let table = &sheet.table;
    let numeric = is_numeric(table, column);
    let role = name.role();
    if sheet.parameters.contains(&column) {
        return if numeric && matches!(role, Role::Workers | Role::Size) {
            role
        } else {
            Role::Series
        };
    }
    let by_cells =
        sample(table, column).find_map(|text| match Cell::read(text, Some(DecimalMark::Point)) {
            Cell::Time(_) => Some(Role::Measured(Kind::Time)),
            Cell::Quantity(_, "x" | "X" | "×") => Some(Role::Measured(Kind::Speedup)),
            Cell::Quantity(_, "%") => Some(Role::Aside),
            Cell::Quantity(_, unit) => Some(Name::new(unit).role())
                .filter(|role| matches!(role, Role::Measured(Kind::Rate) | Role::Workers)),
            _ => None,
        });
    match role {
        _ if Status::of(name, sample(table, column)).is_some() => Role::Status,
        Role::Measured(Kind::Time) if name.unit().is_none() && are_timestamps(table, column) => {
            Role::Aside
        }
        Role::Series | Role::Unknown
            if sample(table, column).all(|text| Name::new(text).is_numbered_run()) =>
        {
            Role::Aside
        }
        Role::Series if by_cells == Some(Role::Workers) => Role::Workers,
        Role::Series | Role::Unit | Role::Aside => role,
        // The index of a data frame.
        Role::Unknown
            if column == 0 && numeric && table.header.first().is_some_and(String::is_empty) =>
        {
            Role::Aside
        }
        // One bad cell must not hide a column, nor hand its place to another.
        Role::Workers | Role::Measured(_) if sample(table, column).any(starts_with_number) => role,
        Role::Size if numeric => role,
        Role::Size => Role::Series,
        Role::Measured(_) => Role::Aside,
        Role::Unlabelled if numeric => by_cells.unwrap_or(role),
        _ => by_cells.filter(|_| numeric).unwrap_or(Role::Unknown),
    }
}

/// Whether a column counts the seconds since 1970, as `time` does in many logs.
fn are_timestamps(table: &Table, column: usize) -> bool {
    let mut numbers = sample(table, column).map(|text| text.parse().unwrap_or(0.0));
    numbers.next().is_some_and(|first: f64| {
        (1e9..3e9).contains(&first) && numbers.all(|number| (number / first - 1.0).abs() < 0.01)
    })
}

pub(super) fn sample(table: &Table, column: usize) -> impl Iterator<Item = &str> + Clone {
    table
        .column(column)
        .filter(|cell| !cell.is_empty())
        .take(SAMPLE)
}

fn starts_with_number(text: &str) -> bool {
    number(text, Some(DecimalMark::Point)).is_some()
}

pub(super) fn is_numeric(table: &Table, column: usize) -> bool {
    let cells = sample(table, column).filter(|text| Cell::read(text, None) != Cell::Missing);
    2 * cells
        .clone()
        .filter(|text| starts_with_number(text))
        .count()
        > cells.count()
}

pub(super) fn number(text: &str, mark: Option<DecimalMark>) -> Option<f64> {
    match Cell::read(text, mark.or(Some(DecimalMark::Point))) {
        Cell::Number(number) | Cell::Quantity(number, _) => Some(number),
        Cell::Time(time) => Some(time.0),
        _ => None,
    }
}

pub(super) fn varies(table: &Table, column: usize) -> bool {
    let mut cells = table.column(column).filter(|cell| !cell.is_empty());
    cells
        .next()
        .is_some_and(|first| cells.any(|cell| cell != first))
}

/// Keeps the candidates that pass a test, if any does.
pub(super) fn prefer<T: Copy>(candidates: &mut Vec<T>, test: impl Fn(T) -> bool) {
    if candidates.len() > 1 && candidates.iter().any(|&candidate| test(candidate)) {
        candidates.retain(|&candidate| test(candidate));
    }
}
