//! Tells the formats apart by how a file begins.

use super::lines::{self, is_amount};
use super::{Format, dot, edge_table, edges, lengths, stg, tasks};
use crate::table;

/// How many lines, and how many fields of each, decide.
const SAMPLE: usize = 50;

pub(super) fn format(bytes: &[u8], text: &str, cost: Option<&str>) -> Format {
    let first = lines::significant(text).next().map_or("", |line| line.1);
    if let Some(format) = dot::format(text) {
        format
    } else if first.starts_with('{') {
        Format::WfFormat
    } else if edge_table::is_plain_header(first) || edge_table::delimiter(text).is_some() {
        Format::Edges
    } else if table::is_workbook(bytes) || tasks::delimiter(text, cost).is_some() {
        Format::Tasks
    } else if lines::significant(text)
        .take(SAMPLE)
        .any(|line| edges::has_arrow(line.1))
    {
        Format::Edges
    } else if stg::is_stg(text) {
        Format::Stg
    } else {
        without_header(&sample(text))
    }
}

pub(super) fn is_unmistakable(bytes: &[u8], text: &str) -> bool {
    let rows = sample(text);
    match format(bytes, text, None) {
        Format::Dot | Format::Ninja | Format::Stg => true,
        Format::WfFormat => text.contains("\"specification\""),
        Format::Tasks => tasks::has_dependencies(bytes, text),
        Format::Lengths => rows.len() == 1 || !rows.is_empty() && rows.iter().all(|r| r.len() == 1),
        Format::Edges => {
            let says_so = |line| edge_table::is_plain_header(line) || edges::has_arrow(line);
            let is_name = |field: &&str| !is_amount(field) && !field.contains('=');
            let named = |row: &Vec<&str>| row.len() == 2 && row.iter().all(is_name);
            lines::significant(text)
                .next()
                .is_some_and(|line| says_so(line.1))
                || rows.iter().all(named)
        }
    }
}

fn sample(text: &str) -> Vec<Vec<&str>> {
    let fields = |(_, line)| {
        if lengths::has_one_length(line) {
            return vec![line];
        }
        lines::fields(line, lines::delimiter(line))
            .take(SAMPLE)
            .collect()
    };
    let rows = lines::significant(text).take(SAMPLE).map(fields);
    rows.filter(|row: &Vec<_>| !row.is_empty()).collect()
}

fn without_header(rows: &[Vec<&str>]) -> Format {
    let Some(first) = rows.first() else {
        return Format::Lengths;
    };
    // Most rows decide, so that a slip in one is reported and does not change the format.
    let mostly = |test: &dyn Fn(&[&str]) -> bool| {
        2 * rows.iter().filter(|row| test(row)).count() > rows.len()
    };
    let is_whole = |field: &&str| field.bytes().all(|byte| byte.is_ascii_digit());
    let is_list = |row: &[&str]| is_amount(row[0]) && !(2..=3).contains(&row.len());
    let one_line = rows.len() == 1 && is_amount(first[0]);
    let single = rows.iter().all(|row| row.len() == 1) && rows.iter().any(|row| is_amount(row[0]));
    if first[0].starts_with('[') || one_line || single || mostly(&is_list) {
        Format::Lengths
    } else if mostly(&|row| row.len() > 1 && is_amount(row[1]) && !is_amount(row[0]))
        || mostly(&|row| row.len() > 1 && is_amount(row[1]) && !is_whole(&row[1]))
    {
        Format::Tasks
    } else {
        Format::Edges
    }
}
