//! A bare list of lengths: independent tasks, which are named by their place in it.

use workspan_dag::NamedGraph;

use super::builder::Builder;
use super::costs::{Cost, unit_of_heading};
use super::error::Error;
use super::lines::{self, is_amount};
use crate::duration::Unit;
use crate::table::Table;

pub(super) fn read(text: &str) -> Result<NamedGraph, Error> {
    let mut lines = lines::significant(text).peekable();
    let heading =
        lines.next_if(|(_, line)| !line.contains(|c: char| c.is_ascii_digit() || c == '['));
    let unit = heading.map_or("", |(_, heading)| unit_of_heading(heading));
    let mut lengths = Table::default();
    for (number, line) in lines {
        let line = line.trim_matches(['[', ']']);
        let delimiter = match lines::delimiter(line) {
            b' ' if has_one_length(line) => b',',
            delimiter => delimiter,
        };
        lines::fields(line, delimiter).for_each(|length| lengths.push(number, [length]));
    }
    let mark = lengths.decimal_mark(0);
    let mut builder = Builder::new(0);
    for (place, row) in (1..).zip(lengths.rows()) {
        let task = builder.names.push(&usize::to_string(&place));
        Cost::read(row.get(0), mark)
            .and_then(|cost| builder.costs.set(task, cost.or_in(unit)))
            .map_err(|error| error.on(row.line))?;
    }
    builder.finish("")
}

/// Whether a line is such as `73 ms`.
pub(super) fn has_one_length(line: &str) -> bool {
    line.split_once(' ')
        .is_some_and(|(number, unit)| is_amount(number) && Unit::named(unit).is_some())
}
