//! From text to rows of cells: delimited, Markdown, or columns set apart by whitespace.

use super::sections::Sections;
use super::{Cell, DecimalMark, Error, Table, aligned, pairs};

/// How many lines with a digit decide the layout.
const SAMPLE: usize = 200;
/// How much of a line is looked at for that.
const SAMPLE_CELLS: usize = 100;

/// The tables in a text, in their order.
pub(crate) fn parse(text: &str) -> Result<Vec<Table>, Error> {
    if text.contains('\0') {
        return Err(Error::Binary);
    }
    if pairs::is_pairs(text) {
        return Ok(vec![pairs::read(text)?]);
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
        aligned::read(text, &mut sections)?;
    }
    Ok(sections.finish())
}

pub(super) fn is_rule(line: &str) -> bool {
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
    let scores = b",|;\t".map(|delimiter| (delimiter, score(Some(delimiter))));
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
pub(super) fn bare(cell: &str) -> &str {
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
