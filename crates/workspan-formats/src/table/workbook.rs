//! Spreadsheets: xlsx and ods.

use std::io::{self, Cursor, Read};

use calamine::{Data, Ods, Reader, SheetType, Xlsx};

use super::sections::Sections;
use super::{DecimalMark, Error, MAX_COLUMNS, Table};
use crate::input;

/// The most that a workbook may unpack to.
const MAX_UNPACKED_MIB: usize = 256;
/// The most text in its cells, where one shared string may fill any number of them.
const MAX_TEXT_MIB: usize = 256;

/// Whether the bytes are a zip archive, as xlsx and ods files are.
pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

fn damaged(error: impl ToString) -> Error {
    Error::Workbook(error.to_string())
}

pub(super) fn read(bytes: &[u8], sections: Sections) -> Result<Vec<Table>, Error> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    check_size(&mut archive)?;
    let mut rows = Rows {
        sections,
        ..Rows::default()
    };
    rows.sections.mark = Some(DecimalMark::Point);
    if archive.index_for_name("content.xml").is_some() {
        let mut content = Vec::new();
        archive
            .by_name("content.xml")
            .map_err(damaged)?
            .read_to_end(&mut content)
            .map_err(damaged)?;
        check_repeats(&input::decode(&content))?;
        let mut workbook = Ods::new(Cursor::new(bytes)).map_err(damaged)?;
        for name in workbook.sheet_names() {
            let range = workbook.worksheet_range(&name).map_err(damaged)?;
            let top = range.start().map_or(0, |(row, _)| row as usize);
            rows.sheet(&name)?;
            for (row, column, data) in range.used_cells() {
                rows.cell(top + row, column, data)?;
            }
        }
    } else {
        let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut sheets = workbook.sheets_metadata().to_vec();
        sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
        for sheet in sheets {
            // Cell by cell, as one stray cell far away would make a dense range enormous.
            let mut cells = workbook
                .worksheet_cells_reader(&sheet.name)
                .map_err(damaged)?;
            rows.sheet(&sheet.name)?;
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                let (row, column) = cell.get_position();
                rows.cell(
                    row as usize,
                    column as usize,
                    &cell.get_value().clone().into(),
                )?;
            }
        }
    }
    rows.flush()?;
    Ok(rows.sections.finish())
}

fn check_size(archive: &mut zip::ZipArchive<Cursor<&[u8]>>) -> Result<(), Error> {
    let mut left = (MAX_UNPACKED_MIB as u64) << 20;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let mut size = entry.size();
        // The declared size may be a lie.
        if size <= left {
            size = io::copy(&mut entry.take(left + 1), &mut io::sink()).map_err(damaged)?;
        }
        left = left
            .checked_sub(size)
            .ok_or(Error::TooLarge(MAX_UNPACKED_MIB, "MiB when unpacked"))?;
    }
    Ok(())
}

/// An ods file may repeat a row or a cell any number of times, and calamine spells each sheet out
/// as a full rectangle.
fn check_repeats(content: &str) -> Result<(), Error> {
    let repeats = |element: &str| {
        let count = || {
            element
                .split_once('>')?
                .0
                .split_once("-repeated")?
                .1
                .split(['"', '\''])
                .nth(1)?
                .parse::<u64>()
                .ok()
        };
        count().unwrap_or(1) as f64
    };
    let mut bytes = 0.0;
    for sheet in content.split("</table:table>") {
        let (mut rows, mut height, mut width) = (0.0, 0.0, 0.0_f64);
        for row in sheet.split("<table:table-row").skip(1) {
            let (copies, mut columns) = (repeats(row), 0.0);
            rows += copies;
            for cell in row.split("<table:").skip(1) {
                columns += repeats(cell);
                if cell.contains("value") {
                    bytes += cell.len() as f64 * (repeats(cell) * copies - 1.0).max(0.0);
                    (height, width) = (rows, width.max(columns));
                }
            }
        }
        bytes += height * width * size_of::<Data>() as f64;
    }
    if bytes > (MAX_TEXT_MIB << 20) as f64 {
        return Err(Error::TooLarge(MAX_TEXT_MIB, "MiB of cells"));
    }
    Ok(())
}

/// Gathers cells into rows.
#[derive(Default)]
struct Rows {
    sections: Sections,
    row: usize,
    cells: Vec<String>,
    bytes: usize,
}

impl Rows {
    fn sheet(&mut self, name: &str) -> Result<(), Error> {
        self.flush()?;
        self.sections.sheet(name)
    }

    fn cell(&mut self, row: usize, column: usize, data: &Data) -> Result<(), Error> {
        let text = match data {
            Data::Empty => return Ok(()),
            // A cell formatted as a time holds days.
            Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
                format!("{:.6} s", time.as_f64() * 86400.0)
            }
            Data::DateTime(date) => format!("day {}", date.as_f64()),
            Data::DurationIso(time) => time.replace(['P', 'T'], ""),
            other => other.to_string().trim().to_owned(),
        };
        if row != self.row {
            self.flush()?;
            self.row = row;
        }
        if column >= MAX_COLUMNS {
            return Err(Error::TooLarge(MAX_COLUMNS, "columns"));
        }
        self.bytes += text.len() + size_of::<u32>() * (column + 1).saturating_sub(self.cells.len());
        if self.bytes > MAX_TEXT_MIB << 20 {
            return Err(Error::TooLarge(MAX_TEXT_MIB, "MiB of cells"));
        }
        self.cells
            .resize(self.cells.len().max(column + 1), String::new());
        self.cells[column] = text;
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.sections
            .row(self.row + 1, self.cells.iter().map(String::as_str), None)?;
        self.cells.clear();
        Ok(())
    }
}
