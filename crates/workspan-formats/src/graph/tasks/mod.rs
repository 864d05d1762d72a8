//! A table with a row for each task: its name, its duration and the tasks that it waits for.

mod columns;
mod list;

use workspan_dag::NamedGraph;
use workspan_model::text;

use self::columns::{Columns, Role};
use self::list::listed;
use super::builder::Builder;
use super::costs::{Cost, unit_of_heading};
use super::error::Error;
use super::index::BATCH;
use super::lines::{self, HEADER_CELLS, HEADER_ROWS};
use crate::quote::quoted;
use crate::table::{self, Cell, Row, Table};

/// The delimiter of the header, if `text` has one.
pub(super) fn delimiter(text: &str, cost: Option<&str>) -> Option<u8> {
    let head = || text.lines().take(HEADER_ROWS).map(uncommented);
    let columns =
        |line, delimiter| Columns::of(lines::fields(line, delimiter).take(HEADER_CELLS), cost);
    let delimited = head().find_map(|line| {
        let width = |&delimiter: &u8| Some((columns(line, delimiter)?.0.len(), delimiter));
        b",;\t|".iter().filter_map(width).max()
    });
    // A title is words between spaces too, but not all of them name a column.
    let spaced = || {
        let mut headers = head().filter_map(|line| columns(line, b' '));
        headers.any(|columns| columns.with(Role::Other).next().is_none())
    };
    (delimited.map(|(_, delimiter)| delimiter)).or_else(|| spaced().then_some(b' '))
}

fn uncommented(text: &str) -> &str {
    text.trim_start_matches(['#', ' '])
}

pub(super) fn has_dependencies(bytes: &[u8], text: &str) -> bool {
    let has_links = |columns: Columns<'_>| columns.links().next().is_some();
    if table::is_workbook(bytes) {
        let found = |table: Table| header(&table, None).is_some_and(|h| has_links(h.1));
        return rows(bytes, text, None).is_ok_and(found);
    }
    // The header is enough, and the file may be large.
    delimiter(text, None).is_some_and(|delimiter| {
        let head = text.lines().take(HEADER_ROWS).map(uncommented);
        let mut headers = head.filter_map(|line| {
            Columns::of(lines::fields(line, delimiter).take(HEADER_CELLS), None)
        });
        headers.next().is_some_and(has_links)
    })
}

pub(super) fn read(bytes: &[u8], text: &str, cost: Option<&str>) -> Result<NamedGraph, Error> {
    let table = rows(bytes, text, cost)?;
    let (first, columns) = header(&table, cost).unwrap_or((0, Columns::usual()));
    if let Some(cost) = cost.filter(|_| first == 0 || columns.with(Role::Cost).next().is_none()) {
        return Err(Error::new(format!("there is no column {}", quoted(cost))));
    }
    let cost = columns.cost()?;
    let below = cost
        .zip(table.rows().nth(first))
        .and_then(|(cost, row)| sole_unit(&row, cost));
    let heading = cost.map_or("", |column| columns.0[column].0);
    let sheet = Sheet {
        cost,
        unit: unit_of_heading(below.unwrap_or(heading)),
        table: &table,
        first: first + usize::from(below.is_some()),
        columns,
    };
    // With both an id and a name, the right one is that which the dependencies use.
    let mut failure = Error::new("no column names the tasks; call one `task`");
    for names in sheet.columns.names() {
        match sheet.build(names, text.len()) {
            Ok(builder) => return builder.finish("No column holds durations."),
            Err(error) if error.line >= failure.line => failure = error,
            Err(_) => {}
        }
    }
    Err(failure)
}

fn rows(bytes: &[u8], text: &str, cost: Option<&str>) -> Result<Table, Error> {
    if table::is_workbook(bytes) {
        return Ok(table::rows(bytes, b',')?);
    }
    let first_line = || lines::significant(text).next().map_or("", |line| line.1);
    match delimiter(text, cost).unwrap_or_else(|| lines::delimiter(first_line())) {
        b' ' => {
            let mut table = Table::default();
            for (number, line) in (1..).zip(text.lines()) {
                let is_header =
                    || Columns::of(lines::fields(uncommented(line), b' '), cost).is_some();
                let line = if number <= HEADER_ROWS && is_header() {
                    uncommented(line)
                } else {
                    line
                };
                table.push(number, lines::fields(line, b' '));
            }
            Ok(table)
        }
        delimiter => Ok(table::rows(text.as_bytes(), delimiter)?),
    }
}

/// The first row below the header, and its columns.
fn header<'a>(table: &'a Table, cost: Option<&str>) -> Option<(usize, Columns<'a>)> {
    let mut rows = (1..).zip(table.rows().take(HEADER_ROWS));
    rows.find_map(|(below, row)| Some((below, Columns::of(row.cells().map(uncommented), cost)?)))
}

/// The cell of costs in a row that only gives their unit.
fn sole_unit<'a>(row: &Row<'a>, cost: usize) -> Option<&'a str> {
    let (unit, others) = (
        row.get(cost),
        (0..row.width()).filter(|&other| other != cost),
    );
    let is_unit = !unit.contains(char::is_numeric) && !unit_of_heading(unit).is_empty();
    (is_unit && lines::is_rule(others.map(|other| row.get(other)))).then_some(unit)
}

struct Sheet<'a> {
    table: &'a Table,
    /// The first row below the header.
    first: usize,
    columns: Columns<'a>,
    cost: Option<usize>,
    /// That of the costs, or "".
    unit: &'a str,
}

impl<'a> Sheet<'a> {
    /// Its rows, without comments, rules, or the header over again.
    fn rows(&self) -> impl Iterator<Item = Row<'a>> + Clone {
        self.table.rows().skip(self.first).filter(|row| {
            let is_rule = lines::is_rule(row.cells());
            let is_header = row.cells().eq(self.columns.0.iter().map(|column| column.0));
            // `#12` with a duration beside it is a ticket's number.
            let has_cost = || {
                self.cost
                    .is_some_and(|column| lines::is_amount(row.get(column)))
            };
            let is_ticket =
                || row.get(0).trim_start_matches('#').parse::<u64>().is_ok() && has_cost();
            !(is_rule || is_header || lines::is_comment(row.get(0)) && !is_ticket())
        })
    }

    fn build(&self, names: usize, size: usize) -> Result<Builder, Error> {
        let mut builder = Builder::new(size);
        let mark = self.cost.and_then(|column| self.table.decimal_mark(column));
        let cost = |row: &Row<'a>| Some(Cost::read(row.get(self.cost?), mark));
        let total = self.total_line(names, |row| Some(cost(row)?.ok()?.value));
        let rows = || self.rows().filter(|row| Some(row.line) != total);
        for (index, row) in rows().enumerate() {
            self.prefetch(&builder, index, names);
            let cost = cost(&row).map(|cost| cost.map(|cost| cost.or_in(self.unit)));
            (self.declare(&mut builder, &row, names, cost)).map_err(|error| error.on(row.line))?;
        }
        for (index, row) in rows().enumerate() {
            self.prefetch(&builder, index, names);
            (self.link(&mut builder, &row, names)).map_err(|error| error.on(row.line))?;
        }
        self.check_other_columns(&mut builder, names)?;
        (builder.notes).extend(total.map(|line| format!("Line {line} is the total, not a task.")));
        Ok(builder)
    }

    /// Before each batch of rows, speeds up the look-ups of their names.
    fn prefetch(&self, builder: &Builder, index: usize, names: usize) {
        if index.is_multiple_of(BATCH) {
            let rows = (self.first + index..self.table.rows().len()).take(BATCH);
            builder.prefetch(rows.map(|row| self.table.row(row).get(names)));
        }
    }

    /// A second column of names, such as `name` beside `id`.
    fn labels(&self, names: usize) -> Option<usize> {
        self.columns.with(Role::Name).find(|&other| other != names)
    }

    /// The line of a last row that only sums up the others.
    fn total_line(&self, names: usize, cost: impl Fn(&Row<'a>) -> Option<f64>) -> Option<usize> {
        let last = self.rows().last()?;
        let name = [last.get(names), last.get(0)].map(|n| n.trim_end_matches(':').to_lowercase());
        if !name
            .iter()
            .any(|name| ["total", "sum", "grand total"].contains(&&**name))
        {
            return None;
        }
        let (total, all) = (
            cost(&last)?,
            self.rows().filter_map(|row| cost(&row)).sum::<f64>(),
        );
        let unlinked = self
            .columns
            .links()
            .all(|column| last.get(column).is_empty());
        (unlinked && (all - 2.0 * total).abs() <= 1e-3 * total).then_some(last.line)
    }

    /// A task may take several rows, one for each dependency, but it has one cost.
    fn declare(
        &self,
        builder: &mut Builder,
        row: &Row<'a>,
        names: usize,
        cost: Option<Result<Cost<'_>, Error>>,
    ) -> Result<(), Error> {
        let name = row.get(names);
        if name.is_empty() {
            return Err(Error::new("the task has no name"));
        }
        if row.width() > self.columns.0.len()
            && !self.columns.0.last().is_some_and(|c| c.1.is_link())
        {
            return Err(Error::new(
                "the row has more cells than the header; put a list in quotes",
            ));
        }
        let repeated = builder.find(name).is_some();
        let linked = self
            .columns
            .links()
            .any(|column| !row.get(column).is_empty());
        if repeated && !linked {
            return builder.new_task(name).map(drop);
        }
        let task = builder.task(name);
        if let Some(column) = self.labels(names).filter(|_| !repeated) {
            builder.label(task, |_| row.get(column).into());
        }
        let left_blank = self.cost.is_some_and(|column| row.get(column).is_empty());
        let Some(cost) = cost.filter(|_| !(repeated && left_blank)).transpose()? else {
            return Ok(());
        };
        if builder.costs.contradict(task, cost)? {
            let message = format!(
                "task {} is listed twice, with different costs",
                quoted(name)
            );
            return Err(Error::new(message));
        }
        builder.costs.set(task, cost)
    }

    fn link(&self, builder: &mut Builder, row: &Row<'a>, names: usize) -> Result<(), Error> {
        let task = builder.task(row.get(names));
        let mut others = Vec::new();
        for column in self.columns.links() {
            // A list in the last column may have lost its quotes.
            let spills = column + 1 == self.columns.0.len();
            for cell in row
                .cells()
                .skip(column)
                .take(if spills { usize::MAX } else { 1 })
            {
                listed(builder, task, cell, &mut others)?;
            }
            for other in others.drain(..) {
                match self.columns.0[column].1 {
                    Role::Earlier => builder.edge(other, task),
                    _ => builder.edge(task, other),
                }
            }
        }
        Ok(())
    }

    /// Says which columns went unused, and refuses to go without one that plainly holds the costs
    /// or the dependencies.
    fn check_other_columns(&self, builder: &mut Builder, names: usize) -> Result<(), Error> {
        let mut unused = Vec::new();
        for (column, &(heading, role)) in self.columns.0.iter().enumerate() {
            let cells = || self.rows().map(move |row| row.get(column));
            let filled = || cells().filter(|cell| Cell::read(cell, None) != Cell::Missing);
            if role.is_link()
                || column == names
                || [self.cost, self.labels(names)].contains(&Some(column))
                || filled().next().is_none()
            {
                continue;
            }
            let heading = quoted(heading);
            let could_be = |kind_is_missing: bool| kind_is_missing && role == Role::Other;
            if could_be(self.cost.is_none()) && cells().all(lines::is_amount) {
                let message =
                    format!("if {heading} holds the costs, name it with --cost; if not, remove it");
                return Err(Error::new(message));
            }
            if could_be(self.columns.links().next().is_none())
                && filled().count() < cells().count()
                && filled().all(|cell| listed(builder, 0, cell, &mut Vec::new()).is_ok())
            {
                let message =
                    format!("{heading} lists tasks; call it `dependencies` or `successors`");
                return Err(Error::new(message));
            }
            unused.push(heading);
        }
        if self.columns.links().next().is_none() {
            builder
                .notes
                .push("No column lists dependencies: the tasks are independent.".into());
        }
        if !unused.is_empty() {
            builder
                .notes
                .push(format!("Columns left out: {}.", text::list(unused)));
        }
        Ok(())
    }
}
