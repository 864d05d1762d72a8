//! A document as text, with ANSI styles that the caller strips where they are not wanted.

mod plot;

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use crate::chart::Graphic;
use crate::document::{Block, Document, printable, shortened};
use crate::table::{Column, Table};

/// Longer lines of prose are hard to read, however wide the terminal is.
const MAX_PROSE_WIDTH: usize = 100;
const COLUMN_GAP: &str = "  ";
const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// The document for a terminal that is `width` characters wide.
pub fn render(document: &Document, width: usize) -> String {
    let title = match document.subject.as_str() {
        "" => document.title.clone(),
        subject => format!("{}: {subject}", document.title),
    };
    let mut parts = vec![wrapped(&title, BOLD, "", width)];
    for section in document.terminal_sections() {
        if !section.heading.is_empty() {
            parts.push(wrapped(&section.heading, BOLD.underline(), "", width));
        }
        parts.extend(
            section
                .blocks
                .iter()
                .filter_map(|block| render_block(block, width)),
        );
    }
    parts.join("\n")
}

fn render_block(block: &Block, width: usize) -> Option<String> {
    Some(match block {
        Block::Headline(text) => wrapped(text, BOLD, "", width),
        Block::Paragraph(text) => wrapped(text, PLAIN, "", width),
        Block::Note(text) => wrapped(text, DIM, "", width),
        Block::Finding(finding) => {
            wrapped(&finding.text, PLAIN, "• ", width)
                + &wrapped(
                    &finding.next_step,
                    AnsiColor::Cyan.on_default(),
                    "  → ",
                    width,
                )
        }
        Block::Facts(facts) => {
            let indent = facts.iter().map(|(label, _)| display_width(label)).max()?;
            let lead = |label: &str| padded(&printable(label), indent, true) + COLUMN_GAP;
            facts
                .iter()
                .map(|(label, value)| wrapped(value, PLAIN, &lead(label), width))
                .collect()
        }
        Block::Table(table) => render_table(table, width),
        Block::Figure(figure) => match &figure.views.first()?.graphic {
            Graphic::Chart(chart) => plot::render(chart, width),
            _ => return None,
        },
    })
}

/// `text` in lines that hang from `lead`.
fn wrapped(text: &str, style: Style, lead: &str, width: usize) -> String {
    if text.is_empty() {
        return String::new();
    }
    let indent = " ".repeat(display_width(lead));
    // Whole words only, so that a flag or a path can be copied.
    let options = textwrap::Options::new(width.min(MAX_PROSE_WIDTH))
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::wrap(&printable(text), options)
        .iter()
        .map(|line| format!("{style}{line}{style:#}\n"))
        .collect()
}

fn render_table(table: &Table, width: usize) -> String {
    let mut columns: Vec<Vec<String>> = Vec::new();
    let mut used = 0;
    for column in &table.columns {
        let lines = column_lines(column, width / 2);
        used += display_width(&lines[0]) + COLUMN_GAP.len();
        if used > width + COLUMN_GAP.len() && columns.len() >= 2 {
            break;
        }
        columns.push(lines);
    }
    let height = columns.iter().map(Vec::len).min().unwrap_or(0);
    let line = |row: usize| {
        let cells: Vec<&str> = columns.iter().map(|lines| lines[row].as_str()).collect();
        let style = if row == 0 { BOLD } else { PLAIN };
        format!("{style}{}{style:#}\n", cells.join(COLUMN_GAP).trim_end())
    };
    let mut text: String = (0..height).map(line).collect();
    let dropped: Vec<&str> = table.columns[columns.len()..]
        .iter()
        .map(|column| column.heading.as_str())
        .collect();
    if !dropped.is_empty() {
        text += &wrapped(
            &format!("(No room for: {}.)", dropped.join(", ")),
            DIM,
            "",
            width,
        );
    }
    text
}

/// The heading and the cells, padded to one width.
fn column_lines(column: &Column, widest: usize) -> Vec<String> {
    let texts = std::iter::once(printable(&column.heading))
        .chain(column.cells.iter().map(|cell| cell.text()));
    let texts: Vec<String> = texts.map(|text| shortened(&text, widest.max(24))).collect();
    let width = texts
        .iter()
        .map(|text| display_width(text))
        .max()
        .unwrap_or(0);
    texts
        .iter()
        .map(|text| padded(text, width, column.holds_words()))
        .collect()
}

fn padded(text: &str, width: usize, align_left: bool) -> String {
    let padding = " ".repeat(width.saturating_sub(display_width(text)));
    if align_left {
        format!("{text}{padding}")
    } else {
        format!("{padding}{text}")
    }
}
