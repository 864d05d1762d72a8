//! Standard Task Graph files: the task count, then `id cost count predecessors…` for each task and
//! for an entry and an exit that cost nothing. Some copies lack the first line and the entry.

use workspan_dag::NamedGraph;

use super::builder::Builder;
use super::costs::Cost;
use super::error::Error;
use super::lines;

const ENTRY: &str = "0";

struct Row<'a, P> {
    id: &'a str,
    cost: &'a str,
    predecessors: P,
}

fn row(line: &str) -> Result<Row<'_, impl Iterator<Item = &str>>, Error> {
    let mut fields = lines::fields(line, b' ');
    let (id, cost) = (fields.next(), fields.next());
    let count = fields.next().and_then(|count| count.parse::<usize>().ok());
    match (id, cost, count) {
        (Some(id), Some(cost), Some(count)) if count == fields.clone().count() => Ok(Row {
            id,
            cost,
            predecessors: fields,
        }),
        _ => Err(Error::new(
            "a row is an id, a cost, the number of predecessors, and that many ids",
        )),
    }
}

pub(super) fn is_stg(text: &str) -> bool {
    let mut lines = lines::significant(text).map(|line| line.1).peekable();
    if lines
        .next_if(|line| line.parse::<usize>().is_ok())
        .is_some()
    {
        return lines.next().is_some_and(|line| row(line).is_ok());
    }
    // Three numbers could be a weighted edge, so some row must have a predecessor.
    let rows: Result<Vec<_>, _> = lines.take(20).map(row).collect();
    rows.is_ok_and(|mut rows| {
        let ids: Vec<_> = rows.iter().map(|row| row.id.parse::<u32>().ok()).collect();
        matches!(ids[..], [Some(0 | 1), _, ..])
            && ids.windows(2).all(|pair| pair[0] < pair[1])
            && rows.iter_mut().any(|row| row.predecessors.next().is_some())
    })
}

pub(super) fn read(text: &str) -> Result<NamedGraph, Error> {
    let mut lines = lines::significant(text).peekable();
    let declared = lines
        .peek()
        .and_then(|(number, line)| Some((*number, line.parse::<usize>().ok()?)));
    lines.next_if(|_| declared.is_some());
    let mut builder = Builder::new(text.len());
    for (number, line) in lines.clone() {
        let mut declare = || {
            let row = row(line)?;
            let task = builder.new_task(row.id)?;
            builder.costs.set(task, Cost::plain(row.cost)?)
        };
        declare().map_err(|error| error.on(number))?;
    }
    let rows = builder.names.count();
    if let Some((number, count)) = declared
        && rows != count
        && rows != count.saturating_add(2)
    {
        let message = format!(
            "this promises {count} tasks with an entry and an exit, but {rows} rows follow"
        );
        return Err(Error::new(message).on(number));
    }
    let has_entry = builder.find(ENTRY).is_some();
    for (task, (number, line)) in (0..).zip(lines) {
        for id in row(line)?
            .predecessors
            .filter(|&id| has_entry || id != ENTRY)
        {
            let earlier = builder.dependency(task, id);
            builder.edge(earlier.map_err(|error| error.on(number))?, task);
        }
    }
    builder.finish("")
}
