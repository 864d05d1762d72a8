//! Headers that only their meaning gives away.

use super::names::{self, Name, Role};
use crate::table::{Cell, DecimalMark, Table};

/// The table with the header that its layout hid.
pub(super) fn recover(table: Table) -> Table {
    let mut table = with_numbers_as_header(table);
    if table.header.is_empty() {
        table.header = labels_as_header(&table)
            .or_else(|| header_beside_index(&table))
            .unwrap_or_default();
    }
    table
}

pub(super) fn whole(text: &str) -> Option<u64> {
    match Cell::read(text, Some(DecimalMark::Point)) {
        Cell::Number(number) if number as u64 as f64 == number => Some(number as u64),
        _ => None,
    }
}

/// Whether a name looks like a count but is none, such as `4x`, `2.5` or a full-width digit.
pub(super) fn is_mistyped_count(name: &str) -> bool {
    name.starts_with(char::is_numeric)
        && whole(name).is_none()
        && name.matches(char::is_alphabetic).count() <= 1
}

/// The header that pandas and R print, which has no name for the row numbers.
fn header_beside_index(table: &Table) -> Option<Vec<String>> {
    let names = table
        .caption
        .last()?
        .split_whitespace()
        .map(|name| name.trim_matches('"'));
    let header: Vec<String> = std::iter::once("").chain(names).map(String::from).collect();
    let roles = || header.iter().map(|name| Name::new(name).role());
    let numbers = || table.column(0).map(|cell| cell.parse::<u32>().ok());
    let is_index = numbers()
        .zip(numbers().skip(1))
        .all(|(a, b)| a.is_some() && a.and_then(|a| a.checked_add(1)) == b);
    (header.len() == table.row(0).width() && is_index && roles().any(|role| role == Role::Workers))
        .then_some(header)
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
    // After a name such as `threads`, one mistyped count must not turn the header into data.
    let is_surely_name = |label: &&str| {
        matches!(
            Name::new(label).role(),
            Role::Workers | Role::Series | Role::Measured(_)
        )
    };
    let lenient = first[..labels].iter().any(is_surely_name);
    // Nor must further names after the counts, such as `notes`.
    let is_name = |cell: &&&str| lenient && !cell.contains(char::is_numeric);
    let names = first[labels..].iter().rev().take_while(is_name).count();
    let counts = first[labels..first.len() - names]
        .iter()
        .filter(|cell| !(lenient && is_mistyped_count(cell)));
    let mut numbers: Option<Vec<u64>> = counts.map(|cell| whole(cell)).collect();
    // As in `4,4 (HT)`.
    if lenient && first[labels..].iter().any(|cell| cell.ends_with(')')) {
        numbers.iter_mut().for_each(Vec::dedup);
    }
    let named = first[..labels].iter().any(|label| {
        Name::new(label).role() != Role::Unknown || label.is_empty() || names::is_reference(label)
    });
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
