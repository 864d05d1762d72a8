//! An edge list with a header, whose columns may be in any order and among others.

use workspan_dag::NamedGraph;

use super::Options;
use super::builder::Builder;
use super::error::Error;
use super::lines::{self, HEADER_CELLS, HEADER_ROWS};
use crate::table;

const ENDS: [[&str; 2]; 8] = [
    ["source", "target"],
    ["source", "destination"],
    ["src", "dst"],
    ["src", "dest"],
    ["from", "to"],
    ["parent", "child"],
    ["predecessor", "successor"],
    ["before", "after"],
];
const WEIGHTS: [&str; 5] = ["weight", "cost", "duration", "size", "time"];
/// A table that has such a column has a row for each task, not for each edge.
const TASKS: [&str; 3] = ["task", "activity", "job"];

struct Columns {
    ends: [usize; 2],
    weight: Option<usize>,
    count: usize,
}

impl Columns {
    fn of<'a>(headings: impl Iterator<Item = &'a str>) -> Option<Self> {
        let headings: Vec<_> = headings.take(HEADER_CELLS).collect();
        let find = |name: &str| headings.iter().position(|h| h.eq_ignore_ascii_case(name));
        let columns = Self {
            ends: ENDS.iter().find_map(|[a, b]| Some([find(a)?, find(b)?]))?,
            weight: WEIGHTS.into_iter().find_map(find),
            count: headings.len(),
        };
        TASKS
            .into_iter()
            .all(|name| find(name).is_none())
            .then_some(columns)
    }

    fn of_line(line: &str) -> Option<Self> {
        Self::of(lines::fields(line, lines::delimiter(line)))
    }
}

/// Whether `line` names just the columns of a plain edge list, in their order.
pub(super) fn is_plain_header(line: &str) -> bool {
    Columns::of_line(line).is_some_and(|columns| {
        columns.ends == [0, 1] && columns.count == 2 + usize::from(columns.weight.is_some())
    })
}

/// The delimiter of a header that the plain reader cannot follow.
pub(super) fn delimiter(text: &str) -> Option<u8> {
    let mut head = lines::significant(text)
        .take(HEADER_ROWS)
        .map(|line| line.1);
    if head.clone().next().is_some_and(is_plain_header) {
        return None;
    }
    // Between spaces, `from` and `to` could be words of a title.
    let is_header =
        |line: &&str| lines::delimiter(line) != b' ' && Columns::of_line(line).is_some();
    head.find(is_header).map(lines::delimiter)
}

pub(super) fn read(text: &str, delimiter: u8, options: &Options<'_>) -> Result<NamedGraph, Error> {
    let table = table::rows(text.as_bytes(), delimiter)?;
    let mut rows = table.rows().filter(|row| !lines::is_comment(row.get(0)));
    let columns = (rows.find_map(|row| Columns::of(row.cells())))
        .ok_or_else(|| Error::new("the header's quotation marks do not pair up"))?;
    let mut builder = Builder::of_edges(text.len(), options);
    for row in rows.filter(|row| !lines::is_rule(row.cells())) {
        let filled = |column| Some(row.get(column)).filter(|cell| !cell.is_empty());
        let ends = columns
            .ends
            .map(|column| Some(builder.task(filled(column)?)));
        match (ends, columns.weight.and_then(filled)) {
            ([Some(earlier), Some(later)], Some(weight)) => (builder
                .weighted_edge((earlier, later), weight))
            .map_err(|error| error.on(row.line))?,
            ([Some(earlier), Some(later)], None) => builder.edge(earlier, later),
            // One name is a task without this edge.
            _ => {}
        }
    }
    builder.finish(super::edges::NO_COSTS)
}
