//! Edge lists: `earlier later [weight]` on each line, or arrows such as `1 -> 2, 3 -> 4`.

use workspan_dag::NamedGraph;

use super::builder::Builder;
use super::error::Error;
use super::index::{BATCH, Key};
use super::{Options, digits, edge_table, lines};
use crate::quote::quoted;

pub(super) const NO_COSTS: &str = "An edge list has no task costs.";

pub(super) fn has_arrow(line: &str) -> bool {
    line.contains("->") || line.contains('→')
}

pub(super) fn read(text: &str, options: &Options<'_>) -> Result<NamedGraph, Error> {
    if let Some(delimiter) = edge_table::delimiter(text) {
        return edge_table::read(text, delimiter, options);
    }
    let mut list = EdgeList::new(text, text.len(), options);
    list.read(text)?;
    list.finish()
}

/// Reads an edge list, a few whole lines or all of them at a time.
pub(super) struct EdgeList {
    builder: Builder,
    /// There is none between arrows.
    delimiter: Option<u8>,
    lines_read: usize,
}

/// Lines whose tasks are still to be looked up, which is faster for many at once.
#[derive(Default)]
struct Batch<'a> {
    /// Two for each line.
    ends: Vec<Key<'a>>,
    /// Each line's number and weight.
    lines: Vec<(usize, Option<&'a str>)>,
}

impl<'a> Batch<'a> {
    #[inline(always)]
    fn push(&mut self, [earlier, later]: [Key<'a>; 2], line: usize, weight: Option<&'a str>) {
        self.ends.push(earlier);
        self.ends.push(later);
        self.lines.push((line, weight));
    }
}

impl EdgeList {
    /// A reader for a file of `size` bytes that begins with `head`.
    pub(super) fn new(head: &str, size: usize, options: &Options<'_>) -> Self {
        let head = || lines::significant(head).take(1000).map(|line| line.1);
        let delimiter = head().map(lines::delimiter).find(|&d| d != b' ');
        // Tabs stand in for spaces, unless every line has one: then names may hold spaces.
        let tabs_pad = delimiter == Some(b'\t') && !head().all(|line| line.contains('\t'));
        let delimiter = delimiter.filter(|_| !tabs_pad).unwrap_or(b' ');
        Self {
            builder: Builder::of_edges(size, options),
            delimiter: (!head().any(has_arrow)).then_some(delimiter),
            lines_read: 0,
        }
    }

    pub(super) fn read(&mut self, text: &str) -> Result<(), Error> {
        let skipped = self.lines_read;
        (self.read_lines(text)).map_err(|error| error.with_excerpt(text, skipped))
    }

    pub(super) fn finish(self) -> Result<NamedGraph, Error> {
        self.builder.finish(NO_COSTS)
    }

    fn read_lines(&mut self, mut text: &str) -> Result<(), Error> {
        let mut batch = Batch::default();
        while !text.is_empty() {
            self.lines_read += 1;
            if let Some((ends, weight, rest)) = self.delimiter.and_then(|d| digits::line(text, d)) {
                let key = |(name, number)| self.builder.index.numbered_key(name, number);
                batch.push([key(ends[0]), key(ends[1])], self.lines_read, weight);
                text = rest;
            } else {
                let end = memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |end| end + 1);
                self.read_line(text[..end].trim_ascii(), &mut batch)?;
                text = &text[end..];
            }
            if batch.ends.len() >= BATCH {
                self.add(&mut batch)?;
            }
        }
        self.add(&mut batch)
    }

    fn read_line<'a>(&mut self, line: &'a str, batch: &mut Batch<'a>) -> Result<(), Error> {
        let number = self.lines_read;
        let locate = |error: Error| error.on(number);
        let is_first = batch.ends.is_empty() && self.builder.names.count() == 0;
        if lines::is_comment(line) || is_first && edge_table::is_plain_header(line) {
            return Ok(());
        }
        let Some(delimiter) = self.delimiter else {
            return read_arrows(&mut self.builder, line).map_err(locate);
        };
        let mut fields = lines::fields(line, delimiter);
        match (fields.next(), fields.next()) {
            (Some(_), Some(_)) if has_gap(line, delimiter) => {
                return Err(locate(Error::new("a task's name is missing")));
            }
            (Some(earlier), Some(later)) => {
                let ends = [
                    self.builder.index.key(earlier),
                    self.builder.index.key(later),
                ];
                batch.push(ends, number, weight(line, fields).map_err(locate)?);
            }
            // A rule, or a row that only gives the unit of the weights.
            (Some(name), None)
                if lines::is_rule([name].into_iter())
                    || line.as_bytes().starts_with(&[delimiter; 2]) => {}
            (Some(name), None) => {
                self.add(batch)?;
                lone_task(&mut self.builder, name).map_err(locate)?;
            }
            (None, _) => {}
        }
        Ok(())
    }

    fn add(&mut self, batch: &mut Batch<'_>) -> Result<(), Error> {
        let builder = &mut self.builder;
        builder.index.prefetch(&builder.names, &batch.ends);
        let (pairs, _) = batch.ends.as_chunks();
        for (&[from, to], (number, weight)) in pairs.iter().zip(batch.lines.drain(..)) {
            let ends = (builder.task_by_key(from), builder.task_by_key(to));
            match weight {
                Some(weight) => (builder.weighted_edge(ends, weight)).map_err(|e| e.on(number))?,
                None => builder.edge(ends.0, ends.1),
            }
        }
        batch.ends.clear();
        Ok(())
    }
}

/// Whether one of the first two cells is empty, so that a weight would be taken for a task.
#[inline]
fn has_gap(line: &str, delimiter: u8) -> bool {
    let mut cells = line.as_bytes().split(|&byte| byte == delimiter).take(2);
    delimiter > b' ' && cells.any(|cell| cell.trim_ascii().is_empty())
}

/// The weight on `line`, given its fields after the two tasks.
#[inline]
fn weight<'a>(
    line: &'a str,
    mut rest: impl Iterator<Item = &'a str>,
) -> Result<Option<&'a str>, Error> {
    match rest.next() {
        Some(third) if third.starts_with('{') => Ok(networkx_weight(line)),
        Some(third) if !is_weight(third) || rest.next().is_some() => Err(Error::new(
            "an edge is two tasks and at most a weight; if this is a table of tasks, give it the \
             header `task,duration,dependencies`",
        )),
        weight => Ok(weight),
    }
}

/// A line with one name is a task without edges, unless it looks like an edge or a title.
fn lone_task(builder: &mut Builder, name: &str) -> Result<(), Error> {
    if builder.find(name).is_none() && name.contains([' ', '\t', ',', ';']) {
        return Err(Error::new(format!(
            "{} is not an edge as the other lines write them; a comment starts with `#`",
            quoted(name)
        )));
    }
    builder.task(name);
    Ok(())
}

fn is_weight(field: &str) -> bool {
    field.bytes().all(|b| b.is_ascii_digit())
        || field.parse::<f64>().is_ok()
        || lines::is_amount(field)
}

/// NetworkX ends each line with a dictionary: `{}` or `{'weight': 3}`.
fn networkx_weight(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("'weight':")?;
    rest.split([',', '}']).next()
}

/// `a -> b, c -> d; e -> f`: each group of tasks waits for the whole group before it.
fn read_arrows(builder: &mut Builder, line: &str) -> Result<(), Error> {
    let line = line.split_once(" #").map_or(line, |(line, _)| line);
    for chain in line.split(';').filter(|chain| !chain.trim().is_empty()) {
        if !has_arrow(chain) {
            lone_task(builder, chain.trim())?;
            continue;
        }
        let mut before = Vec::new();
        for group in chain.split("->").flat_map(|part| part.split('→')) {
            let names = lines::fields(group, b',');
            if names.clone().next().is_none() || group.contains(['[', '{']) {
                return Err(Error::new(
                    "an arrow needs plain names on both sides; DOT goes inside `digraph { }`",
                ));
            }
            let group: Vec<_> = names.map(|name| builder.task(name)).collect();
            builder.allow_edges(before.len() * group.len())?;
            for &earlier in &before {
                group.iter().for_each(|&later| builder.edge(earlier, later));
            }
            before = group;
        }
    }
    Ok(())
}
