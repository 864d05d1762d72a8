//! From text to rows of cells: delimited, Markdown, or columns set apart by whitespace.

use std::ops::Range;

use super::sections::Sections;
use super::{Cell, DecimalMark, Error, Table};
use crate::duration::Unit;

/// How many lines with a digit decide the layout.
const SAMPLE: usize = 200;
/// How much of a line is looked at for that.
const SAMPLE_CELLS: usize = 100;

/// The tables in a text, in their order.
pub fn parse(text: &str) -> Result<Vec<Table>, Error> {
    if text.contains('\0') {
        return Err(Error::Binary);
    }
    if text.contains('\r') && !text.contains('\n') {
        return parse(&text.replace('\r', "\n"));
    }
    let mut sections = Sections::default();
    if text
        .lines()
        .take(10 * SAMPLE)
        .any(|line| is_rule(line) && line.trim().contains(['|', '+']))
    {
        markdown(text, &mut sections)?;
    } else if let Some(delimiter) = delimiter(text) {
        return delimited(text, delimiter, sections);
    } else {
        aligned(text, &mut sections)?;
    }
    Ok(sections.finish())
}

fn is_rule(line: &str) -> bool {
    line.chars().all(|c| "-=:|+ \t".contains(c))
        && (line.contains("--") || line.contains("==") || line.contains(":-"))
        && !line.contains("| |")
}

/// The delimiter under which the most cells are values, unless whitespace does better.
fn delimiter(text: &str) -> Option<u8> {
    let has_digit =
        |line: &&str| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with('#');
    let sample: Vec<&str> = text.lines().filter(has_digit).take(SAMPLE).collect();
    let score = |delimiter: Option<u8>| -> f64 {
        let share = |line: &&str| {
            let cells: Vec<&str> = match delimiter {
                Some(delimiter) => line
                    .split(char::from(delimiter))
                    .take(SAMPLE_CELLS)
                    .collect(),
                None => line.split_whitespace().take(SAMPLE_CELLS).collect(),
            };
            let filled = cells
                .iter()
                .map(|cell| bare(cell))
                .filter(|cell| !cell.is_empty());
            let values = filled.clone().filter(|cell| Cell::is_value(cell)).count();
            if cells.len() < 2 {
                0.0
            } else {
                values as f64 / filled.count().max(1) as f64
            }
        };
        sample.iter().map(share).sum()
    };
    // `max_by` keeps the last of equals.
    let scores = [b',', b'|', b';', b'\t'].map(|delimiter| (delimiter, score(Some(delimiter))));
    let (best, best_score) = scores.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let lines = sample.iter().filter(|line| line.contains(char::from(best)));
    let holds = match best {
        b'\t' if tabs_align(&sample) => false,
        b',' => {
            best_score >= score(None)
                || lines.count() == sample.len() && !commas_in_numbers(&sample)
        }
        _ => best_score >= score(None) || 2 * lines.count() > sample.len(),
    };
    (holds && best_score > 0.0).then_some(best)
}

fn commas_in_numbers(sample: &[&str]) -> bool {
    let mut words = sample.iter().flat_map(|line| line.split_whitespace());
    words.all(|word| !word.contains(',') || Cell::is_value(word))
}

/// Whether runs of tabs line the columns up, as opposed to enclosing empty cells.
fn tabs_align(sample: &[&str]) -> bool {
    let rows = sample.iter().filter(|line| line.contains('\t'));
    let tabs = |line: &&str| line.matches('\t').count();
    let filled = |line: &&str| {
        line.split('\t')
            .filter(|cell| !cell.trim().is_empty())
            .count()
    };
    let padded = rows.clone().filter(|line| line.trim().contains("\t\t"));
    padded.map(tabs).max() >= rows.clone().map(filled).max()
        && (rows.clone().map(tabs).min() != rows.map(tabs).max()
            || sample.iter().all(|line| line.contains("\t\t")))
}

/// A cell without the padding and the quotes around it.
fn bare(cell: &str) -> &str {
    let cell = cell.trim();
    let unquoted = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    unquoted.unwrap_or(cell)
}

pub(super) fn delimited(
    text: &str,
    delimiter: u8,
    mut sections: Sections,
) -> Result<Vec<Table>, Error> {
    // Spreadsheets save with semicolons where the comma is the decimal mark.
    sections.mark = (delimiter == b';').then_some(DecimalMark::Comma);
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .quoting(delimiter != b'|')
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let newlines = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count();
    // The reader skips blank lines unseen, and its own line numbers leave them out.
    let (mut line, mut start) = (1, 0);
    while reader.read_record(&mut record).map_err(|_| Error::Binary)? {
        let end = reader.position().byte() as usize;
        let raw = text[start..end].trim_start_matches(['\r', '\n']);
        line += newlines(&text[start..end - raw.len()]);
        if end == text.len() && raw.trim_end().contains('\n') && raw.matches('"').count() % 2 == 1 {
            return Err(Error::OpenQuote(line));
        }
        sections.row(line, record.iter().map(bare), None)?;
        line += newlines(raw);
        start = end;
    }
    Ok(sections.finish())
}

/// Markdown, and the boxes that databases and Org mode draw.
fn markdown(text: &str, sections: &mut Sections) -> Result<(), Error> {
    let mut lines = text.lines().zip(1..).peekable();
    let mut inside = false;
    while let Some((text, line)) = lines.next() {
        if is_rule(text) {
            continue;
        }
        if !text.contains('|') {
            inside = false;
            sections.row(line, std::iter::once(text.trim()), None)?;
            continue;
        }
        let text = text
            .trim()
            .replace("\\|", "¦")
            .replace("<br>", " ")
            .replace("**", "")
            .replace('`', "");
        let cells = text.strip_prefix('|').unwrap_or(&text).split('|');
        let cells = cells.map(|cell| cell.trim().trim_matches(['*', '_']));
        if !inside && lines.peek().is_some_and(|(next, _)| is_rule(next)) {
            sections.header(cells)?;
        } else {
            sections.row(line, cells, None)?;
        }
        inside = true;
    }
    Ok(())
}

/// Columns set apart by whitespace. A ruler of dashes, as `sacct` prints, shows the blank cells.
fn aligned(text: &str, sections: &mut Sections) -> Result<(), Error> {
    let mut ruler = Vec::new();
    let mut cells = Vec::new();
    // The last row of values that had every cell, and their number.
    let mut full = None;
    sections.blocks = true;
    for (text, line) in text.lines().zip(1..) {
        if is_rule(text) {
            ruler = spans(text).collect();
            continue;
        }
        cells.clear();
        if !cut(text, &ruler, &mut cells) {
            cells.clear();
            words(text, &mut cells);
            match full {
                _ if !cells.iter().any(|cell| Cell::is_value(cell)) => full = None,
                Some((above, width)) if cells.len() < width => align(text, &mut cells, above),
                _ => full = Some((text, cells.len())),
            }
        }
        sections.row(line, cells.iter().copied(), Some(text))?;
    }
    Ok(())
}

/// Puts the cells of a short line in the columns of the full line that they stand nearest to.
fn align<'a>(line: &'a str, cells: &mut Vec<&'a str>, full_line: &str) {
    let mut full = Vec::new();
    words(full_line, &mut full);
    if full.len() > SAMPLE_CELLS || full_line.len() > 100 * SAMPLE_CELLS {
        return;
    }
    let middle = |line: &str, cell: &str| {
        let advance = |position: usize, c| {
            if c == '\t' {
                (position / 8 + 1) * 8
            } else {
                position + 1
            }
        };
        line[..offset(line, cell)].chars().fold(0, advance) + cell.len() / 2
    };
    let columns: Vec<usize> = full.iter().map(|cell| middle(full_line, cell)).collect();
    let nearest = |cell: &&str| {
        let position = middle(line, cell);
        (0..columns.len()).min_by_key(|&column| columns[column].abs_diff(position))
    };
    let places: Vec<usize> = cells.iter().filter_map(nearest).collect();
    if places.is_sorted_by(|a, b| a < b) {
        let mut placed = vec![""; columns.len()];
        places
            .into_iter()
            .zip(&*cells)
            .for_each(|(column, cell)| placed[column] = cell);
        *cells = placed;
    }
}

/// Where a part of a line starts.
fn offset(line: &str, part: &str) -> usize {
    part.as_ptr().addr() - line.as_ptr().addr()
}

/// Where the words of a line are.
fn spans(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.split_ascii_whitespace().map(move |word| {
        let start = offset(line, word);
        start..start + word.len()
    })
}

/// Cuts a line under a ruler, unless a word lies across a gap.
fn cut<'a>(line: &'a str, ruler: &[Range<usize>], cells: &mut Vec<&'a str>) -> bool {
    if ruler.len() < 2 || line.contains('\t') {
        return false;
    }
    let mut words = spans(line).peekable();
    for column in ruler {
        let mut within = std::iter::from_fn(|| {
            words.next_if(|w| column.start <= w.start && w.end <= column.end)
        });
        let cell = within
            .next()
            .map(|first| first.start..within.last().map_or(first.end, |last| last.end));
        cells.push(cell.map_or("", |cell| &line[cell]));
    }
    words.next().is_none()
}

/// Splits a line at whitespace, but keeps a unit, a spread or a remark with the word before it.
pub(super) fn words<'a>(line: &'a str, cells: &mut Vec<&'a str>) {
    let mut cell: Option<Range<usize>> = None;
    for span in spans(line) {
        let word = &line[span.clone()];
        if word == "#" && cell.is_some() {
            break;
        }
        let joins = |cell: &Range<usize>| {
            let before = &line[cell.clone()];
            let after_number = before.ends_with(|c: char| c.is_ascii_digit());
            let is_unit = || {
                word.starts_with(char::is_alphabetic)
                    && (Unit::named(word).is_some() || word.contains("/s"))
            };
            word.starts_with(['(', '[', '±', '%'])
                || before.ends_with('±')
                || after_number && is_unit() && Cell::is_value(before)
                || before.starts_with('"') && !before.ends_with('"')
                || word.ends_with([')', ']']) && !word.contains(['(', '['])
        };
        cell = match cell {
            Some(cell) if joins(&cell) => Some(cell.start..span.end),
            done => {
                cells.extend(done.map(|cell| bare(&line[cell])));
                Some(span)
            }
        };
    }
    cells.extend(cell.map(|cell| bare(&line[cell])));
}
