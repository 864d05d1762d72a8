//! Columns that only whitespace sets apart.

use std::ops::Range;

use super::layout::{bare, is_rule};
use super::sections::Sections;
use super::{Cell, Error};
use crate::duration::Unit;

/// Lines longer than this were not lined up by eye.
const MAX_ALIGNED_BYTES: usize = 2000;

pub(super) fn read(text: &str, sections: &mut Sections) -> Result<(), Error> {
    sections.blocks = true;
    // A ruler of dashes, as `sacct` prints, shows where the columns are.
    let mut ruler = Vec::new();
    // Failing that, the header does, or the last row that had every cell.
    let (mut full_line, mut full) = ("", Vec::new());
    let mut cells = Vec::new();
    for (text, line) in text
        .lines()
        .zip(1..)
        .filter(|(text, _)| !text.trim().is_empty())
    {
        if is_rule(text) {
            ruler = spans(text).collect();
            continue;
        }
        cells.clear();
        if !cut(text, &ruler, &mut cells) {
            cells.clear();
            words(text, &mut cells);
            let has_values = |cells: &[&str]| cells.iter().any(|cell| Cell::is_value(cell));
            let is_text = text.trim_start().starts_with('#') || !has_values(&cells);
            // Names with spaces, such as `quick sort` or `2 threads`, stand further apart.
            if is_text || cells.len() != full.len() {
                let spaced: Vec<&str> = spaced(text).collect();
                let is_whole =
                    |cell: &&str| !cell.contains(' ') || cell.contains(char::is_alphabetic);
                let is_header = spaced.len() > 1 && !has_values(&spaced);
                if spaced.iter().all(is_whole) && (is_header || spaced.len() == full.len()) {
                    cells = spaced;
                } else if is_text {
                    full.clear();
                    sections.row(line, cells.iter().copied(), Some(text))?;
                    continue;
                }
            }
            if cells.len() < full.len() && has_values(&cells) {
                align(text, &mut cells, full_line, &full);
            } else {
                full_line = text;
                full.clone_from(&cells);
            }
        }
        sections.row(line, cells.iter().copied(), Some(text))?;
    }
    Ok(())
}

/// The parts of a line between tabs, or between two spaces or more.
pub(super) fn spaced(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split('\t').flat_map(|part| part.split("  "));
    parts.map(bare).filter(|part| !part.is_empty())
}

/// Puts the cells of a short line in the columns of the full line that they stand nearest to.
fn align<'a>(line: &'a str, cells: &mut Vec<&'a str>, full_line: &str, full: &[&str]) {
    if line.len().max(full_line.len()) > MAX_ALIGNED_BYTES {
        return;
    }
    let ends = |line: &str, cell: &str| {
        let advance = |position: usize, c| {
            if c == '\t' {
                (position / 8 + 1) * 8
            } else {
                position + 1
            }
        };
        let start = line[..offset(line, cell)].chars().fold(0, advance);
        (start, start + cell.chars().count())
    };
    let columns: Vec<_> = full.iter().map(|cell| ends(full_line, cell)).collect();
    let nearest = |cell: &&str| {
        // A column is flush left or flush right.
        let (start, end) = ends(line, cell);
        (0..columns.len()).min_by_key(|&column| {
            columns[column]
                .0
                .abs_diff(start)
                .min(columns[column].1.abs_diff(end))
        })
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
