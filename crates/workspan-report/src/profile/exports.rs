//! A profile in the formats that other tools read.

use workspan_dag::WorkSpan;
use workspan_model::profile::{Analysis, Totals};

use super::tables::named_totals;
use crate::document::printable;
use crate::spreadsheet;
use crate::table::{Cell, Table};

pub fn files(analysis: &Analysis) -> Vec<(String, String)> {
    vec![
        ("cilkscale.csv".into(), cilkscale(analysis)),
        ("work.folded".into(), folded_stacks(analysis, |t| t.work)),
        ("span.folded".into(), folded_stacks(analysis, |t| t.span)),
    ]
}

/// As Cilkscale prints it: a row for each tagged region, and last the whole program without a tag.
fn cilkscale(analysis: &Analysis) -> String {
    let mut rows: Vec<_> = named_totals(analysis).collect();
    rows.rotate_left(1);
    let tags = rows.iter().map(|row| row.0.map_or("", |site| &site.name));
    let column = |value: fn(&Totals) -> f64| rows.iter().map(move |r| Cell::Number(value(&r.1)));
    let table = Table::new("cilkscale")
        .column("tag", tags)
        .column("work (seconds)", column(|t| t.work.0))
        .column("span (seconds)", column(|t| t.span.0))
        .column("parallelism", column(Totals::parallelism))
        .column("burdened_span (seconds)", column(|t| t.burdened_span.0))
        .column("burdened_parallelism", column(Totals::burdened_parallelism));
    spreadsheet::csv(&table)
}

/// The input of flame graph tools: `outer;inner nanoseconds`, a line for each calling context.
fn folded_stacks(analysis: &Analysis, time: fn(WorkSpan) -> f64) -> String {
    let (mut stacks, mut text) = (Vec::<String>::new(), String::new());
    for frame in &analysis.frames {
        let name = printable(&analysis.sites[frame.site].label).replace(';', ",");
        let stack = match frame.parent {
            Some(parent) => format!("{};{name}", stacks[parent]),
            None => name,
        };
        let nanoseconds = (time(frame.own) * 1e9).round();
        if nanoseconds > 0.0 {
            text += &format!("{stack} {nanoseconds}\n");
        }
        stacks.push(stack);
    }
    text
}
