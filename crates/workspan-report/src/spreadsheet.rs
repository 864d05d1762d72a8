//! A table as CSV, with exact values, that a spreadsheet can open safely.

use crate::table::{Cell, Column, Table};

/// The table as CSV. Times are in seconds, and percentages are fractions.
pub fn csv(table: &Table) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let headings = table.columns.iter().flat_map(headings).collect::<Vec<_>>();
    let rows = table.rows().map(|row| {
        row.flat_map(|(column, cell)| fields(column, cell))
            .collect()
    });
    for record in std::iter::once(headings).chain(rows) {
        writer
            .write_record(record)
            .expect("records of one length, written to memory");
    }
    let bytes = writer.into_inner().expect("written to memory");
    String::from_utf8(bytes).expect("written from strings")
}

fn headings(column: &Column) -> Vec<String> {
    let heading = |end, cell: &Cell| {
        let unit = if matches!(cell, Cell::Time(_)) {
            " (s)"
        } else {
            ""
        };
        inert(&format!("{}{end}{unit}", column.heading))
    };
    match column.sample() {
        Cell::Range(ends) => vec![heading(" low", &ends[0]), heading(" high", &ends[1])],
        cell => vec![heading("", cell)],
    }
}

fn fields(column: &Column, cell: &Cell) -> Vec<String> {
    match (column.sample(), cell) {
        (Cell::Range(_), Cell::Range(ends)) => ends.iter().map(field).collect(),
        (Cell::Range(_), cell) => vec![field(cell); 2],
        (_, cell) => vec![field(cell)],
    }
}

fn field(cell: &Cell) -> String {
    match cell {
        Cell::Exact(value)
        | Cell::Number(value)
        | Cell::Precise(value)
        | Cell::Factor(value)
        | Cell::Percent(value) => value.to_string(),
        Cell::Time(time) => time.0.to_string(),
        Cell::Empty | Cell::Text(_) | Cell::Range(_) => inert(&cell.text()),
    }
}

/// `words` with a leading apostrophe where a spreadsheet would run them as a formula.
pub(crate) fn inert(words: &str) -> String {
    let is_formula = words.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{words}", if is_formula { "'" } else { "" })
}

#[cfg(test)]
mod tests {
    use workspan_model::Seconds;

    use super::*;

    #[test]
    fn values_are_exact_and_words_are_never_formulas() {
        let table = Table::new("points")
            .column("Series", ["=1+1", "\t@a,b"])
            .column("Time", [Seconds(0.012_345_6), Seconds(7200.0)])
            .column(
                "Interval",
                [Cell::Empty, Cell::range(Seconds(1.0), Seconds(2.5))],
            )
            .column("Karp-Flatt", [Cell::Empty, Cell::Number(-0.25)]);
        assert_eq!(
            csv(&table),
            "Series,Time (s),Interval low (s),Interval high (s),Karp-Flatt\n\
             '=1+1,0.0123456,,,\n\
             \"' @a,b\",7200,1,2.5,-0.25\n"
        );
    }
}
