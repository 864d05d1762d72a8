//! From rows to tables: which rows are titles, which are headers, and where a table ends.

use std::collections::VecDeque;
use std::mem;

use super::{Cell, DecimalMark, Error, MAX_COLUMNS, MAX_TABLES, Table, aligned};
use crate::duration::Unit;

/// How many lines of text above a table are kept.
const MAX_CAPTION: usize = 20;

/// A row without values: a title, a comment or a header.
struct Words {
    cells: Vec<String>,
    /// The whole line, without a comment's `#`.
    text: String,
    comment: bool,
    /// Whether whitespace is all that sets its cells apart.
    aligned: bool,
}

impl Words {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// Its cells as the header of rows that are `width` wide.
    fn header(&self, width: usize) -> Option<Vec<String>> {
        let delimited = !self.aligned && self.filled().count() >= 2;
        if delimited && (!self.comment || self.cells.len() == width) {
            return Some(self.cells.clone());
        }

        let mut words = Vec::new();
        aligned::words(&self.text, &mut words);
        [aligned::spaced(&self.text).collect(), words]
            .into_iter()
            .find(|names| names.len() == width && !names.iter().any(|name| Cell::is_value(name)))
            .map(|names| names.into_iter().map(String::from).collect())
    }

    /// Whether it only gives the units of a header above it.
    fn is_units(&self) -> bool {
        let is_unit = |cell: &String| {
            cell.starts_with(['(', '[', '-']) || cell.len() <= 3 && Unit::named(cell).is_some()
        };
        !self.aligned && self.cells.len() >= 2 && self.filled().all(is_unit)
    }
}

/// Takes the rows of a file one at a time.
#[derive(Default)]
pub(super) struct Sections {
    /// The decimal mark that the layout implies.
    pub mark: Option<DecimalMark>,
    /// Whether two blank lines end a block of rows, as they do for gnuplot.
    pub blocks: bool,
    /// Whether every row is data.
    verbatim: bool,
    done: Vec<Table>,
    table: Table,
    /// The rows without values since the last row with some.
    pending: VecDeque<Words>,
    last_line: usize,
}

impl Sections {
    pub fn verbatim() -> Self {
        Self {
            verbatim: true,
            ..Self::default()
        }
    }

    /// Takes a row. `aligned` is the whole line, if whitespace is all that sets its cells apart.
    pub fn row<'a>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = &'a str> + Clone,
        aligned: Option<&str>,
    ) -> Result<(), Error> {
        let mut filled = cells.clone().filter(|cell| !cell.is_empty());
        let Some(first) = filled.next() else {
            return Ok(());
        };
        if cells.clone().nth(MAX_COLUMNS).is_some() {
            return Err(Error::TooLarge(MAX_COLUMNS, "columns"));
        }
        let blank_lines = line.saturating_sub(mem::replace(&mut self.last_line, line) + 1);
        let continues = self.pending.is_empty() && !self.table.header.is_empty();
        // A spreadsheet's errors, such as `#REF!`, are cells.
        let is_error = first.ends_with(['!', '?']) && !first.contains(' ') || first == "#N/A";
        let comment = first.starts_with('#') && !is_error || first.starts_with("//");
        let follows_header = self
            .pending
            .back()
            .is_some_and(|words| !words.aligned && words.filled().count() >= 2);
        let is_data = if self.verbatim {
            true
        } else if Cell::is_value(first) {
            continues || follows_header || filled.next().is_some()
        } else {
            // A sentence has a number too, and a row of failures has none.
            let values = filled.clone().filter(|cell| Cell::is_value(cell));
            !comment && values.take(2).count() > usize::from(aligned.is_some())
                || !comment
                    && continues
                    && blank_lines == 0
                    && aligned.is_none()
                    && self.fits(cells.clone())
        };
        if !is_data {
            self.words(cells, comment, aligned);
            return Ok(());
        }
        if !self.pending.is_empty() || self.blocks && blank_lines >= 2 {
            let header = self.take_header(cells.clone().count());
            self.begin(header)?;
        }
        self.table.push(line, cells);
        Ok(())
    }

    /// Takes a row that the layout marks as a header.
    pub fn header<'a>(&mut self, cells: impl Iterator<Item = &'a str>) -> Result<(), Error> {
        self.begin(cells.take(MAX_COLUMNS).map(String::from).collect())
    }

    /// Ends the table and starts a sheet, which inherits nothing.
    pub fn sheet(&mut self, name: &str) -> Result<(), Error> {
        self.pending.clear();
        self.begin(Vec::new())?;
        self.table.caption = vec![name.into()];
        Ok(())
    }

    pub fn finish(mut self) -> Vec<Table> {
        self.table.mark = self.mark;
        // Under a sole table, a note such as `All times in ms` is the far end of its caption.
        if self.done.is_empty() {
            let notes = self.pending.into_iter().map(|words| words.text);
            let gives_unit = |note: &String| {
                let last = note
                    .trim_end_matches(['.', ')', '*'])
                    .rsplit([' ', '('])
                    .next();
                note.to_lowercase().contains("time") && last.and_then(Unit::named).is_some()
            };
            self.table.caption.splice(..0, notes.filter(gives_unit));
        }
        self.done.push(self.table);
        self.done.retain(|table| table.rows().len() > 0);
        self.done
    }

    /// Whether a row without values belongs under the current header, and is not another one.
    fn fits<'a>(&self, cells: impl Iterator<Item = &'a str> + Clone) -> bool {
        let filled = cells.enumerate().filter(|(_, cell)| !cell.is_empty());
        let mut named = filled
            .clone()
            .map(|(column, cell)| (self.table.header.get(column), cell));
        self.table.rows().len() > 0
            && filled.count() >= 2
            && named.all(|(name, cell)| name.is_some_and(|name| !name.eq_ignore_ascii_case(cell)))
    }

    fn words<'a>(
        &mut self,
        cells: impl Iterator<Item = &'a str>,
        comment: bool,
        aligned: Option<&str>,
    ) {
        let uncommented = |text: &str| text.trim().trim_start_matches(['#', '/']).trim().to_owned();
        let mut cells: Vec<String> = cells.map(String::from).collect();
        cells[0] = uncommented(&cells[0]);
        let text = aligned.map_or_else(|| cells.join(" ").trim().to_owned(), uncommented);
        // A row of values that was commented out is no title.
        if text.is_empty() || comment && text.split([' ', '\t']).take(2).all(Cell::is_value) {
            return;
        }
        let words = Words {
            cells,
            text,
            comment,
            aligned: aligned.is_some(),
        };
        match self.pending.back_mut() {
            Some(header) if words.is_units() && header.filled().count() >= 2 => {
                for (name, unit) in header.cells.iter_mut().zip(&words.cells) {
                    if unit.contains(char::is_alphabetic) {
                        *name = format!("{name} ({})", unit.trim_matches(['(', ')', '[', ']']));
                    }
                }
            }
            _ => self.pending.push_back(words),
        }
        if self.pending.len() > MAX_CAPTION {
            self.pending.pop_front();
        }
    }

    /// The header for a row of `width` cells: the nearest line that can be one, else the last header.
    fn take_header(&mut self, width: usize) -> Vec<String> {
        let current = &self.table.header;
        let candidates = self
            .pending
            .iter()
            .enumerate()
            .filter_map(|(index, words)| {
                let header = words.header(width)?;
                // Between two blocks, a line of as many words as there are columns may be a title.
                let doubtful = (words.comment || words.aligned) && current.len() == width;
                (!doubtful || header.iter().any(|name| current.contains(name))).then_some((
                    !words.comment,
                    index,
                    header,
                ))
            });
        match candidates.max() {
            Some((_, index, header)) => {
                self.pending.remove(index);
                header
            }
            None => current.clone(),
        }
    }

    fn begin(&mut self, mut header: Vec<String>) -> Result<(), Error> {
        while header.pop_if(|name| name.is_empty()).is_some() {}
        let mut ended = mem::replace(&mut self.table, Table::new(header));
        if ended.rows().len() == 0 {
            self.table.caption = ended.caption;
        } else {
            ended.mark = self.mark;
            self.done.push(ended);
        }
        self.table
            .caption
            .extend(self.pending.drain(..).map(|words| words.text));
        if self.done.len() >= MAX_TABLES {
            return Err(Error::TooLarge(MAX_TABLES, "tables"));
        }
        Ok(())
    }
}
