//! Lines that name each of their values: `threads=4 time=2.5 s`.

use std::sync::LazyLock;

use regex::Regex;

use super::layout::bare;
use super::{Cell, Error, Table};

/// How many lines decide that a text is in this form.
const SAMPLE: usize = 20;
/// The most names in one text. Each row is as wide as all of them.
const MAX_NAMES: usize = 200;
const SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:^|[ \t,;])[A-Za-z_][^ \t,;=]* *=").expect("a valid pattern"));

/// Whether the text is mostly such lines, and not a table whose labels have names in them.
pub(super) fn is_pairs(text: &str) -> bool {
    let sample = lines(text).filter(|(text, _)| !text.starts_with('#'));
    let (pairs, others): (Vec<&str>, Vec<&str>) = sample
        .take(SAMPLE)
        .map(|(text, _)| text)
        .partition(|text| has_pairs(text));
    let ends_with_its_value = |line: &&str| {
        let last = line
            .rsplit('=')
            .next()
            .unwrap_or_default()
            .trim_matches(SEPARATORS);
        Cell::is_value(last) || !last.contains(SEPARATORS)
    };
    pairs.len() >= others.len().max(1)
        && pairs.iter().all(ends_with_its_value)
        && !others
            .iter()
            .any(|line| line.contains([',', ';', '\t', '|']))
}

fn has_pairs(line: &str) -> bool {
    !line.starts_with('#') && NAME.find_iter(line).nth(1).is_some()
}

/// A column for each name, after two that may tell series apart: the nearest line of other text
/// above, and what precedes the first name.
pub(super) fn read(text: &str) -> Result<Table, Error> {
    let mut table = Table::new(vec!["heading".into(), "prefix".into()]);
    let mut heading = "";
    for (text, line) in lines(text) {
        if !has_pairs(text) {
            heading = text.trim_start_matches(['#', ' ']);
            if table.rows().len() == 0 && table.caption.len() < SAMPLE {
                table.caption.push(heading.into());
            }
            continue;
        }
        let mut cells = vec![""; table.header.len()];
        cells[0] = heading;
        let (mut column, mut start) = (1, 0);
        for found in NAME.find_iter(text) {
            cells[column] = &text[start..found.start()];
            let name = found
                .as_str()
                .trim_end_matches('=')
                .trim_matches(SEPARATORS);
            // A name that is repeated within a line has a column for each time.
            let free = (2..cells.len())
                .find(|&known| table.header[known] == name && cells[known].is_empty());
            (column, start) = (free.unwrap_or(cells.len()), found.end());
            if column > MAX_NAMES {
                return Err(Error::TooLarge(MAX_NAMES, "names"));
            } else if free.is_none() {
                table.header.push(name.into());
                cells.push("");
            }
        }
        cells[column] = &text[start..];
        table.push(
            line,
            cells.iter().map(|cell| bare(cell.trim_matches(SEPARATORS))),
        );
        table.check_size()?;
    }
    Ok(table)
}

/// The lines that are not blank, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let lines = text.lines().map(str::trim).zip(1..);
    lines.filter(|(text, _)| !text.is_empty())
}
