//! JSON and JSON Lines: which tool wrote it, or else a list of records.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::sheet::Sheet;
use super::{Error, Options, extrap, gbench, hyperfine};
use crate::table::{self, DecimalMark, Table};

/// A tree of values takes many times the memory of its text.
const MAX_MIB: usize = 128;
const MAX_KEYS: usize = 200;

/// Google Benchmark and Python write these, though they are not JSON.
static NOT_FINITE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"":\s*(-?(?:NaN|Infinity))\b"#).expect("a valid pattern"));

pub(super) fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with('{')
        || text
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim_start().starts_with(['{', '[', ']']))
}

pub(super) fn read(text: &str, options: &Options) -> Result<Sheet, Error> {
    if text.len() > MAX_MIB << 20 {
        return Err(table::Error::TooLarge(MAX_MIB, "MiB of JSON").into());
    }
    let text = NOT_FINITE.replace_all(text, r#"":"$1""#);
    let values: Vec<Value> = serde_json::Deserializer::from_str(&text)
        .into_iter()
        .collect::<Result<_, _>>()?;
    let has = |key: &str| values[0].get(key).is_some();
    let mut sheet = match values.as_slice() {
        _ if values[0]["results"][0].get("command").is_some() => hyperfine::from_json(&values)?,
        [file] if has("benchmarks") && has("context") => {
            gbench::read(Deserialize::deserialize(file)?, options)?
        }
        [file] if has("measurements") && has("parameters") => extrap::from_json(file)?,
        lines if has("params") && has("value") => extrap::from_lines(lines)?,
        [Value::Array(records)] => from_records(records)?,
        records => from_records(records)?,
    };
    sheet.listed = true;
    sheet.table.mark = Some(DecimalMark::Point);
    Ok(sheet)
}

/// A value as a table's cell.
pub(super) fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn from_records(records: &[Value]) -> Result<Sheet, Error> {
    let mut table = Table::default();
    for (record, entry) in records.iter().zip(1..) {
        let is_flat = |record: &&serde_json::Map<_, Value>| {
            record
                .values()
                .any(|value| value.is_number() || value.is_string())
        };
        let fields = record.as_object().filter(is_flat).ok_or_else(|| {
            Error::Unusable("it is JSON, but neither a list of records nor the output of hyperfine, Google Benchmark or Extra-P".into())
        })?;
        for key in fields.keys() {
            if table.header.len() > MAX_KEYS {
                return Err(table::Error::TooLarge(MAX_KEYS, "keys").into());
            }
            if !table.header.contains(key) {
                table.header.push(key.clone());
            }
        }
        let cells: Vec<String> = table.header.iter().map(|key| cell(&record[key])).collect();
        table.push(entry, cells);
    }
    Ok(Sheet {
        table,
        ..Sheet::default()
    })
}
