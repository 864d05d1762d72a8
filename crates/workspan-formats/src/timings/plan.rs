//! How a sheet is to be read: the options first, then what its names and cells show.

use workspan_model::{WorkerUnit, text};

use super::columns::{Columns, sample, varies};
use super::groups::Groups;
use super::measured::Values;
use super::names::Role;
use super::sheet::Sheet;
use super::status::Status;
use super::values::ValueColumn;
use super::{Error, Kind, Options, labels, weak};
use crate::duration::Unit;
use crate::table;

/// The most columns in a long table. Each is scanned a few times.
const MAX_COLUMNS: usize = 1000;

/// The part that each column plays.
pub(super) struct Plan<'a> {
    pub workers: usize,
    pub unit: WorkerUnit,
    pub size: Option<usize>,
    pub groups: Groups<'a>,
    pub kind: Kind,
    pub values: Vec<ValueColumn<'a>>,
    /// The column of the serial program's times, if there is one.
    pub reference: Option<ValueColumn<'a>>,
    /// Why it is weak scaling whatever its sizes are, as a clause.
    pub weak: Option<String>,
    pub statuses: Vec<(usize, Status)>,
    /// Columns such as `run`, in which a word such as `mean` marks a summary of other rows.
    pub markers: Vec<usize>,
    /// The columns of CPU time in user mode and in the kernel.
    pub cpu: Option<[(usize, Option<Unit>); 2]>,
    /// All this in words.
    pub clauses: Vec<String>,
}

/// Gives the sheet a column of worker counts out of its labels, if it has none.
pub(super) fn find_workers(sheet: &mut Sheet, options: &Options) -> Result<(), Error> {
    if sheet.table.header.len() > MAX_COLUMNS
        || sheet
            .table
            .rows()
            .take(100)
            .any(|row| row.width() > MAX_COLUMNS)
    {
        return Err(table::Error::TooLarge(MAX_COLUMNS, "columns").into());
    }
    if sheet.workers.is_some() {
        return Ok(());
    }
    let mut columns = Columns::new(sheet);
    columns.claim_values(options)?;
    for given in options
        .size_column
        .iter()
        .chain(&options.series_columns)
        .filter(|given| *given != "none")
    {
        columns.claim(given)?;
    }
    let column = match &options.workers_column {
        Some(given) => Some(columns.claim(given)?),
        None if options.workers_from.is_some() => None,
        None => columns.workers()?.or(sheet.likely_workers),
    };
    let has_counts = |&column: &usize| {
        sheet
            .table
            .column(column)
            .take(100)
            .any(|cell| cell.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
    };
    if let Some(column) = column
        .filter(has_counts)
        .filter(|_| options.workers_from.is_none())
    {
        sheet.workers = Some(column);
        return Ok(());
    }
    let missing = columns.no_workers();
    let labelled = column.map_or_else(
        || [columns.with(Role::Series), columns.with(Role::Unknown)].concat(),
        |column| vec![column],
    );
    for column in labelled {
        if labels::extract(sheet, column, options.workers_from.as_ref())? {
            return Ok(());
        }
    }
    Err(match &options.workers_from {
        Some(pattern) => Error::Ambiguous(format!(
            "--workers-from '{pattern}' matches no label or command"
        )),
        None => missing,
    })
}

impl<'a> Plan<'a> {
    /// `sheet` has been through [`find_workers`].
    pub fn new(sheet: &'a Sheet, options: &Options) -> Result<Self, Error> {
        let mut columns = Columns::new(sheet);
        let workers = sheet.workers.unwrap_or_default();
        columns.roles[workers] = Role::Aside;
        let unit = columns.worker_unit(workers);
        let given_values = columns.claim_values(options)?;
        let given_series = options
            .series_columns
            .iter()
            .filter(|given| *given != "none");
        let given_series: Vec<usize> = given_series
            .map(|given| columns.claim(given))
            .collect::<Result<_, _>>()?;
        let size = match options.size_column.as_deref() {
            Some("none") => None,
            Some(given) => Some(columns.claim(given)?),
            None => columns.size(),
        };
        let reference = options
            .values
            .is_none()
            .then(|| columns.claim_reference(workers))
            .flatten();
        let values = given_values.map_or_else(|| columns.values(workers, options), Ok)?;
        if options.values.is_none() {
            columns.check_for_share(&values)?;
        }
        columns.check_for_mixture(&values)?;
        let weak = weak::evidence(&columns, options);
        let mut groups = Groups::new(sheet, workers, size);
        if !options.weak && weak.is_none() && !size.is_some_and(|size| varies(&sheet.table, size)) {
            if options.values.is_none() {
                columns.check_against_rate(&values, workers)?;
            }
            if options.size_column.is_none() && values.kind == Kind::Time {
                weak::check_for_size(&columns, &groups, values.columns[0], workers)?;
            }
        }
        values
            .columns
            .iter()
            .for_each(|&column| columns.roles[column] = Role::Measured(values.kind));

        let series = split(&mut groups, &columns, &given_series, options)?;
        let readers = ValueColumn::all(&columns, &values, unit, options)?;
        let from_column = || format!("{} from {}", unit.plural(), sheet.column_name(workers));
        let mut clauses = vec![
            sheet.workers_note.clone().unwrap_or_else(from_column),
            describe(sheet, &values, &readers),
        ];
        clauses.extend(passed_over(&columns, &values).filter(|_| options.values.is_none()));
        clauses.extend(size.map(|size| format!("sizes from {}", sheet.column_name(size))));
        if !series.is_empty() {
            clauses.push(format!("series by {}", text::list(series)));
        }
        let named = |words: &str| {
            columns.with(Role::Aside).into_iter().find(|&column| {
                columns.names[column].has(words) && !columns.names[column].has("percent")
            })
        };
        let is_marker = |&column: &usize| {
            column != workers
                && columns.names[column]
                    .has("run rep repeat trial iteration stat statistic aggregate")
        };
        Ok(Self {
            workers,
            unit,
            size,
            groups,
            kind: values.kind,
            values: readers,
            reference: match reference {
                Some(reference) => ValueColumn::all(&columns, &reference, unit, options)?.pop(),
                None => None,
            },
            weak,
            statuses: columns
                .with(Role::Status)
                .into_iter()
                .filter_map(|column| {
                    Some((
                        column,
                        Status::of(&columns.names[column], sample(&sheet.table, column))?,
                    ))
                })
                .collect(),
            markers: [columns.with(Role::Aside), columns.with(Role::Unknown)]
                .concat()
                .into_iter()
                .filter(is_marker)
                .collect(),
            cpu: named("user")
                .zip(named("system sys"))
                .map(|(user, system)| {
                    [user, system].map(|column| (column, columns.names[column].unit()))
                })
                .filter(|_| values.kind == Kind::Time),
            clauses,
        })
    }
}

/// Sorts the rows into series, and returns the names of what tells them apart.
fn split(
    groups: &mut Groups<'_>,
    columns: &Columns<'_>,
    given: &[usize],
    options: &Options,
) -> Result<Vec<String>, Error> {
    let sheet = columns.sheet;
    let automatic = options.series_columns.iter().all(|given| given != "none");
    let mut used = Vec::new();
    let named = columns.with(Role::Series).into_iter().filter(|_| automatic);
    for column in given.iter().copied().chain(named) {
        // A label for each row, such as `run 7`, names no series.
        if given.contains(&column) || sheet.parameters.contains(&column) || groups.is_shared(column)
        {
            let before = groups.names.len();
            groups.split_by(column)?;
            used.extend((groups.names.len() > before).then(|| sheet.column_name(column)));
        }
    }
    if automatic {
        for column in [Role::Unknown, Role::Workers, Role::Size]
            .map(|role| columns.with(role))
            .concat()
        {
            if groups.is_setting(column) {
                groups.split_by(column)?;
                used.push(sheet.column_name(column));
            }
        }
        for column in columns.with(Role::Aside) {
            // A cluster hands out hosts at random. One that ran the whole study was chosen.
            if columns.names[column].is_only("host hostname name") && groups.is_crossed(column) {
                groups.split_by(column)?;
                used.push(sheet.column_name(column));
            }
        }
        if groups.split_blocks()? {
            used.push("block".into());
        }
        groups.check_remarks()?;
    }
    Ok(used)
}

/// A clause on further times, which may be another program's and not the phases that they seem.
fn passed_over(columns: &Columns<'_>, values: &Values) -> Option<String> {
    let mut others = columns.with(Role::Measured(Kind::Time));
    others.retain(|column| !values.columns.contains(column) && !columns.names[*column].is_whole());
    (!others.is_empty()).then(|| format!("did not use {}", columns.list(&others)))
}

fn describe(sheet: &Sheet, values: &Values, readers: &[ValueColumn<'_>]) -> String {
    let names = text::list(
        values
            .columns
            .iter()
            .map(|&column| sheet.column_name(column)),
    );
    let mut units: Vec<&str> = readers
        .iter()
        .map(|reader| reader.unit_clause.as_str())
        .collect();
    units.dedup();
    let units = units.join(" and");
    let what = values.kind.noun();
    let better = if values.kind == Kind::Time {
        "lower"
    } else {
        "higher"
    };
    let reason = if values.reason.is_empty() {
        String::new()
    } else {
        format!(", {}", values.reason)
    };
    format!("{what}s from {names}{units} ({better} is better{reason})")
}
