//! Which column holds the workers, which the sizes, and which the measurements.

use workspan_model::{WorkerUnit, text};

use super::names::{self, Name, Role};
use super::sheet::{Sheet, quoted};
use super::{Error, Kind, Options};
use crate::table::{Cell, DecimalMark, Table};

/// How many filled cells of a column show what it holds.
const SAMPLE: usize = 100;
/// By how much unnamed values must fall or rise with the workers for that to be evidence.
const CLEAR_TREND: f64 = 1.3;

/// The name and the role of each column, as far as they are settled.
pub(super) struct Columns<'a> {
    pub sheet: &'a Sheet,
    pub names: Vec<Name>,
    pub roles: Vec<Role>,
}

/// The columns of measurements.
pub(super) struct Values {
    pub kind: Kind,
    pub columns: Vec<usize>,
    /// Why they are taken for that kind, if their names do not say.
    pub reason: &'static str,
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

    fn listing(&self) -> String {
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

    fn list(&self, columns: &[usize]) -> String {
        text::list(columns.iter().map(|&column| self.sheet.column_name(column)))
    }

    fn choice(&self, flag: &str, columns: &[usize], cause: &str) -> Error {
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

    /// The best columns of measurements: times before rates, and rates before speedups.
    pub fn values(&self, workers: usize) -> Result<Values, Error> {
        let unlabelled = self.with(Role::Unlabelled);
        for kind in [Kind::Time, Kind::Rate, Kind::Speedup] {
            let mut columns = self.with(Role::Measured(kind));
            if columns.is_empty() {
                continue;
            }
            match kind {
                Kind::Time => {
                    // Beside `solve time`, a `Total` is a time too.
                    columns.extend(
                        unlabelled
                            .iter()
                            .filter(|&&column| self.names[column].has("total overall")),
                    );
                    prefer(&mut columns, |column| self.names[column].is_whole());
                    prefer(&mut columns, |column| {
                        self.roles[column] != Role::Unlabelled
                    });
                }
                Kind::Rate => {
                    prefer(&mut columns, |column| {
                        self.names[column].per_worker().is_none()
                    });
                    let all: Vec<usize> = columns.iter().copied().take(10).collect();
                    prefer(&mut columns, |column| {
                        !all.iter()
                            .any(|&total| self.is_share(column, total, workers))
                    });
                }
                Kind::Speedup => {}
            }
            return self.best_of(kind, columns, "");
        }
        self.unnamed_values(workers, unlabelled)
    }

    fn best_of(
        &self,
        kind: Kind,
        mut columns: Vec<usize>,
        reason: &'static str,
    ) -> Result<Values, Error> {
        let best = columns
            .iter()
            .map(|&column| self.names[column].statistic())
            .min();
        columns.retain(|&column| Some(self.names[column].statistic()) == best);
        let header = &self.sheet.table.header;
        if columns.array_windows().any(|&[a, b]| {
            header
                .get(a)
                .is_some_and(|name| header.get(b) == Some(name))
        }) {
            let flag = ["time", "rate", "speedup"][kind as usize];
            return Err(self.choice(flag, &columns, "share a name"));
        }
        Ok(Values {
            kind,
            columns,
            reason,
        })
    }

    /// Columns whose names do not say what they hold. It takes a caption, or for a name that hides
    /// nothing (`Total`, none at all) a clear fall, for them to be read without a flag.
    fn unnamed_values(&self, workers: usize, mut columns: Vec<usize>) -> Result<Values, Error> {
        let table = &self.sheet.table;
        let mut neutral = !columns.is_empty();
        if !neutral {
            columns = self.with(Role::Unknown);
            columns.retain(|&column| is_numeric(table, column));
            neutral = table.header.is_empty() && columns.len() == 1;
        }
        let Some(&last) = columns.last() else {
            return Err(Error::Ambiguous(format!(
                "no column is known to hold times, rates or speedups ({}); name one with --time-column, --rate-column or --speedup-column",
                self.listing()
            )));
        };
        let caption = Name::of_caption(&table.caption);
        let trends = || {
            columns
                .iter()
                .take(SAMPLE)
                .map(|&column| self.trend(column, workers))
        };
        // Values that start at exactly 1 are ratios.
        let fall = trends().all(|(first, last)| first > last * CLEAR_TREND && first != 1.0);
        let rise = trends().all(|(first, last)| first * CLEAR_TREND < last);
        let distinct = !table.header.is_empty() || columns.len() == 1;
        let (kind, reason) = match *caption.kinds().as_slice() {
            [Some(Kind::Time)] if distinct && (fall || caption.stated_unit().is_some()) => {
                (Kind::Time, "as the caption says")
            }
            [Some(kind)] if distinct && kind != Kind::Time && rise => (kind, "as the caption says"),
            [] if neutral && fall => (Kind::Time, "as they fall with more workers"),
            _ => {
                let example = if table.header.is_empty() {
                    last
                } else {
                    columns[0]
                };
                let [time, rate, speedup] =
                    ["time", "rate", "speedup"].map(|flag| self.sheet.flag(flag, example));
                let (hold, several) = if columns.len() > 1 {
                    ("hold", "; repeat the flag for several columns")
                } else {
                    ("holds", "")
                };
                return Err(Error::Ambiguous(format!(
                    "nothing says whether {} {hold} times or rates; give {time} if lower is better, {rate} if higher is better, or {speedup}{several}",
                    self.list(&columns)
                )));
            }
        };
        self.best_of(kind, columns, reason)
    }

    /// Refuses times that a rate beside them contradicts, as it does when each run has a fixed
    /// duration, or when the time is one request's.
    pub fn check_against_rate(&self, values: &Values, workers: usize) -> Result<(), Error> {
        let rate = self
            .with(Role::Measured(Kind::Rate))
            .into_iter()
            .find(|&rate| self.names[rate].per_worker().is_none());
        let (Kind::Time, Some(rate), time) = (values.kind, rate, values.columns[0]) else {
            return Ok(());
        };
        let [times, rates] = [time, rate].map(|column| self.trend(column, workers));
        let work_ratio = (times.1 * rates.1) / (times.0 * rates.0);
        if work_ratio.max(work_ratio.recip()) > CLEAR_TREND {
            return Err(Error::Ambiguous(format!(
                "{} give different speedups; choose with {} or {}",
                self.list(&[time, rate]),
                self.sheet.flag("time", time),
                self.sheet.flag("rate", rate)
            )));
        }
        Ok(())
    }

    /// A column's numbers with their worker counts.
    fn pairs(&self, column: usize, workers: usize) -> impl Iterator<Item = (f64, f64)> + Clone {
        let table = &self.sheet.table;
        let marks = [workers, column].map(|column| table.decimal_mark(column));
        table.rows().filter_map(move |row| {
            Some((
                number(row.get(workers), marks[0])?,
                number(row.get(column), marks[1])?,
            ))
        })
    }

    /// The geometric mean of a column at the fewest workers, and at the most.
    fn trend(&self, column: usize, workers: usize) -> (f64, f64) {
        let pairs = self
            .pairs(column, workers)
            .filter(|&(_, value)| value > 0.0);
        let mean_at = |pick: fn(f64, f64) -> f64| {
            let count = pairs.clone().map(|(count, _)| count).reduce(pick);
            let logs = pairs
                .clone()
                .filter(|pair| Some(pair.0) == count)
                .map(|(_, value)| value.ln());
            let (sum, terms) = logs.fold((0.0, 0.0), |(sum, terms), log| (sum + log, terms + 1.0));
            f64::exp(sum / terms)
        };
        (mean_at(f64::min), mean_at(f64::max))
    }

    /// Whether one column is another divided among the workers, to three printed digits.
    fn is_share(&self, share: usize, total: usize, workers: usize) -> bool {
        let mut rows = self
            .pairs(share, workers)
            .zip(self.pairs(total, workers))
            .take(SAMPLE)
            .peekable();
        share != total
            && rows.peek().is_some()
            && rows.all(|((count, share), (_, total))| (share * count / total - 1.0).abs() < 0.02)
    }

    /// Takes the columns that the options give out of the running.
    pub fn claim_values(&mut self, options: &Options) -> Result<Option<Values>, Error> {
        let Some((kind, given)) = &options.values else {
            return Ok(None);
        };
        let columns = given
            .iter()
            .map(|name| self.claim(name))
            .collect::<Result<_, _>>()?;
        Ok(Some(Values {
            kind: *kind,
            columns,
            reason: "",
        }))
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
        Role::Status
            if sample(table, column)
                .any(|text| succeeded(name, text) || names::failure(text).is_some()) =>
        {
            role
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

/// Whether a cell in a column of this name says that its run succeeded.
pub(super) fn succeeded(name: &Name, cell: &str) -> bool {
    let number = || {
        if name.has("success succeeded ok passed valid") {
            "1"
        } else {
            "0"
        }
    };
    names::is_in(
        "ok completed complete success succeeded successful done finished pass passed true yes 0:0",
        cell,
    ) || matches!(cell, "0" | "1") && cell == number()
}

fn sample(table: &Table, column: usize) -> impl Iterator<Item = &str> + Clone {
    table
        .column(column)
        .filter(|cell| !cell.is_empty())
        .take(SAMPLE)
}

fn starts_with_number(text: &str) -> bool {
    number(text, Some(DecimalMark::Point)).is_some()
}

fn is_numeric(table: &Table, column: usize) -> bool {
    let cells = sample(table, column).filter(|text| Cell::read(text, None) != Cell::Missing);
    2 * cells
        .clone()
        .filter(|text| starts_with_number(text))
        .count()
        > cells.count()
}

fn number(text: &str, mark: Option<DecimalMark>) -> Option<f64> {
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
