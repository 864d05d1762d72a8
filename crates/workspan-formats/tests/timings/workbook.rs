//! Workbooks, written by hand in their smallest valid form.

use std::io::{Cursor, Write};

use workspan_formats::timings::{self, Options};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::outline;

pub fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// An xlsx file of one sheet, in which style 1 is `[h]:mm:ss`.
fn xlsx_of(rows: &str) -> Vec<u8> {
    let relationship = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    archive(&[
        (
            "_rels/.rels",
            &relationship("officeDocument", "xl/workbook.xml"),
        ),
        (
            "xl/workbook.xml",
            r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="Sheet1" r:id="r1"/></sheets></workbook>"#,
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &relationship("worksheet", "worksheets/sheet1.xml"),
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="46"/></cellXfs></styleSheet>"#,
        ),
        (
            "xl/worksheets/sheet1.xml",
            &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ])
}

fn ods_of(rows: &str) -> Vec<u8> {
    archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        (
            "content.xml",
            &format!(
                r#"<office:spreadsheet><table:table table:name="Sheet1">{rows}</table:table></office:spreadsheet>"#
            ),
        ),
    ])
}

fn markup(rows: &[Vec<String>], tag: &str, cell: impl Fn(&str, bool) -> String) -> String {
    let cells = |row: &Vec<String>| {
        row.iter()
            .map(|text| cell(text, text.parse::<f64>().is_ok()))
            .collect::<String>()
    };
    rows.iter()
        .map(|row| format!("<{tag}>{}</{tag}>", cells(row)))
        .collect()
}

pub fn xlsx(rows: &[Vec<String>]) -> Vec<u8> {
    xlsx_of(&markup(rows, "row", |text, is_number| match is_number {
        true => format!("<c><v>{text}</v></c>"),
        false => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    }))
}

pub fn ods(rows: &[Vec<String>]) -> Vec<u8> {
    ods_of(&markup(
        rows,
        "table:table-row",
        |text, is_number| match is_number {
            true => {
                format!(r#"<table:table-cell office:value-type="float" office:value="{text}"/>"#)
            }
            false => format!(
                r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
            ),
        },
    ))
}

fn read(bytes: &[u8]) -> String {
    timings::read("t", bytes, &Options::default())
        .map_or_else(|error| error.to_string(), |study| outline(&study))
}

#[test]
fn a_cell_formatted_as_a_time_is_not_a_count_of_days() {
    let header = r#"<row><c t="str"><v>p</v></c><c t="str"><v>time (h)</v></c></row>"#;
    let rows = r#"<row><c><v>1</v></c><c s="1"><v>1.5</v></c></row><row><c><v>2</v></c><c s="1"><v>0.0625</v></c></row>"#;
    assert_eq!(
        read(&xlsx_of(&format!("{header}{rows}"))),
        "1=129600 2=5400"
    );

    let row = |count: u32, time: &str| {
        format!(
            r#"<table:table-row><table:table-cell office:value-type="float" office:value="{count}"/><table:table-cell office:value-type="time" office:time-value="{time}"/></table:table-row>"#
        )
    };
    assert_eq!(
        read(&ods_of(&(row(1, "PT00H07M21S") + &row(2, "PT00H03M00.5S")))),
        "1=441 2=180.5"
    );
}

#[test]
fn a_stray_cell_in_the_far_corner_costs_nothing() {
    let rows = r#"<row><c t="str"><v>p</v></c><c t="str"><v>time</v></c></row><row><c><v>1</v></c><c><v>8</v></c></row><row><c><v>2</v></c><c><v>4</v></c></row><row><c><v>4</v></c><c><v>2</v></c></row><row r="1048576"><c r="XFD1048576" t="str"><v>x</v></c></row>"#;
    assert_eq!(read(&xlsx_of(rows)), "1=8 2=4 4=2");
}

#[test]
fn repeated_cells_count_towards_the_limit() {
    let cell = format!(
        r#"<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>"#,
        "x".repeat(1000)
    );
    let rows = format!(
        r#"<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>"#
    );
    assert_eq!(
        read(&ods_of(&rows)),
        "it has more than the limit of 256 MiB of cells"
    );
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused() {
    let mut bytes = archive(&[("content.xml", "x")]);
    let directory = bytes
        .windows(4)
        .position(|signature| signature == b"PK\x01\x02")
        .unwrap();
    // The entry's uncompressed size.
    bytes[directory + 24..directory + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_eq!(
        read(&bytes),
        "it has more than the limit of 256 MiB when unpacked"
    );
    assert!(read(&bytes[..40]).starts_with("the workbook cannot be read"));
}
