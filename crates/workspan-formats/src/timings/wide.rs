//! Tables with a column for each worker count.

use workspan_model::text;

use super::columns::{SAMPLE, number};
use super::headers::{self, is_mistyped_count, whole};
use super::names::{self, Name, Role};
use super::sheet::{Sheet, shell_word};
use super::{Error, Options, join, labels};
use crate::duration::Unit;
use crate::quote::quoted;
use crate::table::{Cell, DecimalMark, Row, Table};

/// What `--workers-column` takes to say that the numbers in the header are the worker counts.
const HEADER: &str = "header";
/// The name of the measurements, if nothing in the table names them.
const VALUES: &str = "values";

/// A column that is headed by a worker count.
struct Counted {
    column: usize,
    workers: String,
    /// The word for the workers, if there is one.
    key: String,
    /// The rest of its name, such as `time (s)`.
    metric: String,
}

impl Counted {
    /// Whether its heading has the count in digits, unlike `serial`.
    fn is_numbered(&self, header: &[String]) -> bool {
        header[self.column].contains(char::is_numeric)
    }
}

/// The table with one measurement a row.
pub(super) fn lengthen(table: Table, options: &Options) -> Result<Sheet, Error> {
    let table = headers::recover(table);
    let mut counted: Vec<Counted> = table
        .header
        .iter()
        .enumerate()
        .filter_map(|(column, name)| counted(column, name))
        .collect();
    let keys: Vec<usize> = (0..counted.first().map_or(0, |first| first.column)).collect();
    if !is_wide(&table, &keys, &counted, options) {
        return Ok(Sheet {
            table,
            ..Sheet::default()
        });
    }
    check_counts(&table.header)?;
    check_first_count(&table, &counted[0], options)?;
    let is_measure = |text: &str| matches!(Name::new(text).role(), Role::Measured(_));
    // Rows may be quantities (`time`, `speedup`) and not programs.
    let quantities = keys
        .iter()
        .copied()
        .find(|&key| table.column(key).take(100).any(is_measure));
    let corner = keys.iter().map(|&key| table.header[key].as_str());
    let measure = corner
        .clone()
        .find(|name| is_measure(name))
        .unwrap_or_default();
    share_metric(&mut counted, &table.header, measure)?;
    let words = counted
        .iter()
        .map(|counted| counted.key.as_str())
        .chain(corner)
        .chain(table.caption.last().map(String::as_str));
    let unit = words
        .filter_map(|word| Name::new(word).worker_unit())
        .next()
        .unwrap_or_default();

    // To the right of the counts are further labels, and figures that were worked out.
    let is_counted = |column: &usize| {
        counted
            .binary_search_by_key(column, |counted| counted.column)
            .is_ok()
    };
    let is_label = |&column: &usize| {
        column < keys.len()
            || !Cell::is_value(table.row(0).get(column))
            || matches!(
                Name::new(&table.header[column]).role(),
                Role::Size | Role::Series
            )
    };
    let others =
        (0..table.header.len()).filter(|column| Some(*column) != quantities && !is_counted(column));
    let (keys, unread): (Vec<usize>, Vec<usize>) = others.partition(is_label);
    let key_name = |&key: &usize| match Name::new(&table.header[key]).role() {
        Role::Workers | Role::Measured(_) => "series",
        _ => &table.header[key],
    };
    let header = keys
        .iter()
        .map(key_name)
        .chain([unit.plural()])
        .map(String::from)
        .collect();
    let mut sheet = Sheet {
        table: Table::new(header),
        reshaped: true,
        workers: Some(keys.len()),
        ..Sheet::default()
    };
    (sheet.table.caption, sheet.table.mark) = (table.caption.clone(), table.mark);
    sheet.workers_note = Some(format!("{} from the header", unit.plural()));
    let unread = text::list(unread.iter().map(|&column| quoted(&table.header[column])));
    sheet
        .notes
        .extend((!unread.is_empty()).then(|| format!("left out {unread} (no worker count)")));
    for row in table.rows().filter(|row| !row.cells().eq(&table.header)) {
        if table.rows().len() > 1 && keys.iter().any(|&key| is_derived(row.get(key))) {
            sheet.totals.push(row.line);
            continue;
        }
        sheet.check_width(&table, &row)?;
        let mut cells: Vec<&str> = keys.iter().map(|&key| row.get(key)).chain([""]).collect();
        for counted in &counted {
            cells[keys.len()] = &counted.workers;
            let metric = join([
                quantities.map_or(measure, |key| row.get(key)),
                &counted.metric,
            ]);
            sheet.push_metric(
                row.line,
                &cells,
                if metric.is_empty() { VALUES } else { &metric },
                row.get(counted.column),
            )?;
        }
    }
    Ok(sheet)
}

/// Refuses a mistyped count, which would lose its column.
fn check_counts(header: &[String]) -> Result<(), Error> {
    let is_slip = |name: &&String| is_mistyped_count(name) && labels::counts(name).is_empty();
    if let Some(name) = header.iter().find(is_slip) {
        return Err(Error::Value {
            place: "the header".into(),
            problem: format!(
                "the worker count {} is not a whole number in the digits 0 to 9",
                quoted(name)
            ),
        });
    }
    Ok(())
}

/// Refuses to take for a label a column such as `baseline`, which stands just before the counts
/// and whose values would continue theirs.
fn check_first_count(table: &Table, first: &Counted, options: &Options) -> Result<(), Error> {
    let Some((column, count)) = first.column.checked_sub(1).zip(whole(&first.workers)) else {
        return Ok(());
    };
    let name = &table.header[column];
    let mut given = options.series_columns.iter().chain(&options.size_column);
    let is_label = name.is_empty()
        || matches!(Name::new(name).role(), Role::Size | Role::Series)
        || given.any(|given| given.eq_ignore_ascii_case(name));
    let continues = |row: Row<'_>| {
        let [value, next] =
            [column, first.column].map(|column| number(row.get(column), table.mark));
        let ratio = value.zip(next).map(|(value, next)| value / next);
        ratio.is_some_and(|ratio| ratio.max(ratio.recip()) <= 2.0 * count as f64)
    };
    if is_label || !table.rows().take(SAMPLE).all(continues) {
        return Ok(());
    }
    Err(Error::Ambiguous(format!(
        "{} has values like the columns after it, but no worker count; head it `1` or `serial` if it was measured, or give --series-column {} if it tells the rows apart",
        quoted(name),
        shell_word(name).unwrap_or_else(|| "with its name".into())
    )))
}

/// A column that is headed in words measures what the numbered ones do, in their unit.
fn share_metric(counted: &mut [Counted], header: &[String], measure: &str) -> Result<(), Error> {
    let numbered = counted.iter().find(|counted| counted.is_numbered(header));
    let metric = numbered.map_or_else(String::new, |numbered| numbered.metric.clone());
    let unit = Name::new(&join([measure, &metric])).unit();
    for counted in counted
        .iter_mut()
        .filter(|counted| !counted.is_numbered(header))
    {
        let name = &header[counted.column];
        if Name::new(name)
            .unit()
            .is_some_and(|own| own != unit.unwrap_or(Unit::Seconds))
        {
            return Err(Error::Value {
                place: "the header".into(),
                problem: format!(
                    "{} has a unit that the worker counts beside it lack; give all the same one",
                    quoted(name)
                ),
            });
        }
        counted.metric.clone_from(&metric);
    }
    Ok(())
}

/// Whether a row's label says that it was worked out from the other rows.
fn is_derived(label: &str) -> bool {
    names::is_aggregate(label) || Name::new(label).has("efficiency ideal")
}

fn counted(column: usize, name: &str) -> Option<Counted> {
    let words = Name::new(name);
    let is_one = words.has("single one")
        && words.is_only("single one thread threaded core process rank node worker");
    let workers = match whole(name) {
        Some(_) => Some(name),
        None if words.is_serial_program() => Some("serial"),
        None => is_one.then_some("1"),
    };
    if let Some(workers) = workers {
        return Some(Counted {
            column,
            workers: workers.into(),
            key: String::new(),
            metric: String::new(),
        });
    }
    let [count] = labels::counts(name)[..] else {
        return None;
    };
    Some(Counted {
        column,
        workers: count.digits.into(),
        key: count.key.into(),
        metric: count.remainder(name),
    })
}

fn is_wide(table: &Table, keys: &[usize], counted: &[Counted], options: &Options) -> bool {
    let is_counts = |&column: &usize| {
        Name::new(&table.header[column]).role() == Role::Workers
            && table
                .column(column)
                .take(100)
                .any(|cell| matches!(Cell::read(cell, Some(DecimalMark::Point)), Cell::Number(_)))
    };
    let numbered = counted
        .iter()
        .find(|counted| counted.is_numbered(&table.header));
    let mut uncounted =
        (0..numbered.map_or(keys.len(), |numbered| numbered.column)).filter(|&column| {
            counted
                .binary_search_by_key(&column, |counted| counted.column)
                .is_err()
        });
    let spoken_of = |text: &String| Name::new(text).worker_unit().is_some();
    // Bare numbers may be sizes, unless they start as small as worker counts do.
    let are_workers = counted
        .iter()
        .any(|counted| !counted.key.is_empty() || matches!(whole(&counted.workers), Some(1 | 2)))
        || table.header[..keys.len()]
            .iter()
            .chain(table.caption.last())
            .any(spoken_of);
    match options.workers_column.as_deref() {
        Some(given) => given == HEADER && !counted.is_empty(),
        None => {
            are_workers
                && counted.array_windows().any(|[a, b]| a.workers != b.workers)
                && !uncounted.any(|column| is_counts(&column))
        }
    }
}
