//! Tables with a column for each worker count.

use workspan_model::text;

use super::names::{self, Name, Role};
use super::sheet::{Sheet, quoted};
use super::{Error, Options, join, labels};
use crate::table::{Cell, DecimalMark, Table};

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

/// The table with one measurement a row.
pub(super) fn lengthen(table: Table, options: &Options) -> Result<Sheet, Error> {
    let mut table = with_numbers_as_header(table);
    if table.header.is_empty() {
        table.header = labels_as_header(&table).unwrap_or_default();
    }
    let counted: Vec<Counted> = table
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
        if table.rows().len() > 1 && keys.iter().any(|&key| names::is_aggregate(row.get(key))) {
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

fn whole(text: &str) -> Option<u64> {
    match Cell::read(text, Some(DecimalMark::Point)) {
        Cell::Number(number) if number as u64 as f64 == number => Some(number as u64),
        _ => None,
    }
}

fn counted(column: usize, name: &str) -> Option<Counted> {
    let number = whole(name).map(|count| count.to_string());
    if let Some(workers) = number.or_else(|| names::is_reference(name).then(|| name.into())) {
        return Some(Counted {
            column,
            workers,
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
    let spoken_of = |text: &String| Name::new(text).worker_unit().is_some();
    // Bare numbers may be sizes, unless they start as small as worker counts do.
    let are_workers = counted
        .iter()
        .any(|counted| !counted.key.is_empty() || ["1", "2"].contains(&counted.workers.as_str()))
        || table.header[..keys.len()]
            .iter()
            .chain(table.caption.last())
            .any(spoken_of);
    match options.workers_column.as_deref() {
        Some(given) => given == HEADER && !counted.is_empty(),
        None => {
            are_workers
                && counted.array_windows().any(|[a, b]| a.workers != b.workers)
                && !keys.iter().any(is_counts)
        }
    }
}

/// The header of rows such as `threads: 4 time: 2.5 s`, in which words precede each value.
fn labels_as_header(table: &Table) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let name = |(column, cell): (usize, &str)| {
        if Cell::is_value(cell) {
            return Some(std::mem::take(&mut words).join(" ")).filter(|name| !name.is_empty());
        }
        words.push(cell.trim_end_matches([':', '=']).to_owned());
        table
            .column(column)
            .all(|other| other == cell)
            .then(String::new)
    };
    table.row(0).cells().enumerate().map(name).collect()
}

/// Takes a first row such as `program,1,2,4` for the header, which its numbers hid.
fn with_numbers_as_header(table: Table) -> Table {
    let first: Vec<&str> = table.row(0).cells().collect();
    let labels = first
        .iter()
        .take_while(|cell| !Cell::is_value(cell))
        .count();
    let numbers: Option<Vec<u64>> = first[labels..].iter().map(|cell| whole(cell)).collect();
    let named = first[..labels]
        .iter()
        .any(|label| Name::new(label).role() != Role::Unknown || label.is_empty());
    let is_header = labels > 0
        && table.rows().len() > 1
        && table.header.iter().filter(|name| !name.is_empty()).count() + 1 < first.len().max(2)
        && table.row(1).get(labels - 1) != first[labels - 1]
        && numbers.is_some_and(|numbers| {
            numbers.len() >= if named { 2 } else { 3 }
                && (numbers.is_sorted_by(|a, b| a < b)
                    || named && numbers.is_sorted_by(|a, b| a > b))
        });
    if !is_header {
        return table;
    }
    let mut promoted = Table::new(first.iter().map(ToString::to_string).collect());
    (promoted.caption, promoted.mark) = (table.caption.clone(), table.mark);
    promoted
        .caption
        .extend((!table.header.is_empty()).then(|| table.header.join(" ")));
    table
        .rows()
        .skip(1)
        .for_each(|row| promoted.push(row.line, row.cells()));
    promoted
}
