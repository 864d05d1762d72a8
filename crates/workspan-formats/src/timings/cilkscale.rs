//! Cilkscale's CSV: work and span for each tag, and from its benchmarking script, times as well.

use workspan_model::{Seconds, text};

use super::Error;
use super::names::Name;
use super::sheet::Sheet;
use crate::quote::quoted;
use crate::table::{Cell, Row, Table};

/// What an empty tag stands for.
const WHOLE: &str = "whole program";

/// The text from Cilkscale's header on. Without `CILKSCALE_OUT`, the program's output precedes it.
pub(super) fn without_output(text: &str) -> &str {
    memchr::memmem::find(text.as_bytes(), b"\ntag,work (").map_or(text, |start| &text[start + 1..])
}

pub(super) fn read(table: &Table) -> Result<Option<Sheet>, Error> {
    let find = |start| table.find(start);
    let (Some(tag), Some(work), Some(span), Some(burdened)) = (
        find("tag"),
        find("work"),
        find("span"),
        find("burdened_parallelism"),
    ) else {
        return Ok(None);
    };
    let marks = [work, span, burdened].map(|column| (column, table.decimal_mark(column)));
    let figures = |row: &Row<'_>| {
        marks.map(|(column, mark)| match Cell::read(row.get(column), mark) {
            Cell::Number(number) if number > 0.0 && number.is_finite() => Some(number),
            _ => None,
        })
    };
    let whole = table
        .rows()
        .find(|row| row.get(tag).is_empty())
        .unwrap_or_else(|| table.row(0));
    let timed = table
        .header
        .iter()
        .enumerate()
        .filter_map(|(column, name)| {
            let (cores, time) = name.split_once(['c', 'C'])?;
            cores
                .parse::<u32>()
                .is_ok()
                .then(|| (column, cores, time.trim()))
        });
    let timed: Vec<_> = timed.collect();
    if timed.is_empty() {
        return Err(
            match (figures(&whole), Name::new(&table.header[work]).unit()) {
                ([Some(work), Some(span), _], Some(unit)) => Error::WorkAndSpan {
                    work: unit.times(work),
                    span: unit.times(span),
                },
                _ => Error::Unusable(format!(
                    "it has no timings, and its {} is not a time; for the bounds on the speedup, give its work and span to `workspan law work-span`",
                    quoted(&table.header[work])
                )),
            },
        );
    }

    let mut sheet = Sheet::of("Cilkscale", ["tag", "cores"]);
    (sheet.parameters, sheet.workers, sheet.table.mark) = (0..1, Some(1), table.mark);
    sheet.workers_note = Some("cores from the header".into());
    // The whole program comes first, and its parts after it.
    for row in [whole.clone()]
        .into_iter()
        .chain(table.rows().filter(|row| row.line != whole.line))
    {
        let name = Some(row.get(tag))
            .filter(|tag| !tag.is_empty())
            .unwrap_or(WHOLE);
        for &(column, cores, time) in &timed {
            sheet.push_metric(row.line, &[name, cores], time, row.get(column))?;
        }
    }
    // The work was measured under instrumentation, so only its ratio to the span carries over.
    if let [Some(work), Some(span), Some(burdened)] = figures(&whole) {
        let [parallelism, burdened] = [Seconds(work) / Seconds(span), burdened].map(text::number);
        sheet.notes.push(format!("its instrumented work is not a timing, but gives a parallelism of {parallelism} ({burdened} burdened)"));
    }
    Ok(Some(sheet))
}
