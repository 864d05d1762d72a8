//! Extra-P's inputs: text, the nested and the id-based JSON, and JSON Lines.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::names::{Name, Role};
use super::sheet::Sheet;
use super::{Error, json};
use crate::quote::quoted;

/// The metric of values that name none.
const TIME: &str = "time";

/// A sheet with the columns `region`, each parameter and then each metric.
fn sheet(parameters: &[&str]) -> Sheet {
    let mut sheet = Sheet::of("Extra-P", ["region"].iter().chain(parameters).copied());
    sheet.parameters = 0..parameters.len() + 1;
    // Nothing marks the worker count, but a sole parameter has no rival.
    if matches!(parameters, [sole] if Name::new(sole).role() != Role::Size) {
        sheet.likely_workers = Some(1);
    }
    sheet
}

fn push(
    sheet: &mut Sheet,
    line: usize,
    [region, metric]: [&str; 2],
    point: &[impl AsRef<str>],
    values: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<(), Error> {
    let parameters = sheet.parameters.len() - 1;
    if point.len() != parameters {
        return Err(sheet.error(
            line,
            format!(
                "its point has {} values for {parameters} parameters",
                point.len()
            ),
        ));
    }
    let keys: Vec<&str> = [region]
        .into_iter()
        .chain(point.iter().map(AsRef::as_ref))
        .collect();
    values
        .into_iter()
        .try_for_each(|value| sheet.push_metric(line, &keys, metric, value.as_ref()))
}

/// The lines that are not blank or comments: their number, their keyword and the rest.
fn statements(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    let lines = text
        .lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(text, _)| !text.is_empty() && !text.starts_with('#'));
    lines.map(|(text, line)| {
        let (keyword, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        (line, keyword, rest.trim())
    })
}

pub(super) fn is_text(text: &str) -> bool {
    statements(text)
        .next()
        .is_some_and(|(_, keyword, _)| keyword == "PARAMETER")
        && text.contains("POINTS")
}

pub(super) fn from_text(text: &str) -> Result<Sheet, Error> {
    let declared = statements(text).filter(|(_, keyword, _)| *keyword == "PARAMETER");
    let parameters: Vec<&str> = declared
        .flat_map(|(.., names)| names.split_whitespace())
        .collect();
    let mut sheet = sheet(&parameters);
    let mut points: Vec<Vec<&str>> = Vec::new();
    let (mut region, mut metric) = ("", TIME);
    // DATA lines match the points by position, so a missing one would shift the rest.
    let (mut next, mut last_data) = (0, 0);
    for (line, keyword, rest) in statements(text).chain([(0, "REGION", "")]) {
        match keyword {
            "PARAMETER" => {}
            "POINTS" if rest.contains('(') => {
                let bracketed = rest.split(')').map(|point| {
                    point
                        .split(['(', ' ', '\t', ','])
                        .filter(|value| !value.is_empty())
                        .collect()
                });
                points.extend(bracketed.filter(|point: &Vec<&str>| !point.is_empty()));
            }
            "POINTS" => points.extend(rest.split_whitespace().map(|value| vec![value])),
            "REGION" | "METRIC" if next != 0 && next != points.len() => {
                return Err(sheet.error(
                    last_data,
                    format!(
                        "{} ends with {next} DATA lines for {} points",
                        quoted(region),
                        points.len()
                    ),
                ));
            }
            "REGION" => (region, next) = (rest, 0),
            "METRIC" => (metric, next) = (rest, 0),
            "DATA" => {
                let point = points.get(next).ok_or_else(|| {
                    sheet.error(
                        line,
                        format!("there are more DATA lines than the {} points", points.len()),
                    )
                })?;
                push(
                    &mut sheet,
                    line,
                    [region, metric],
                    point,
                    rest.split_whitespace(),
                )?;
                (next, last_data) = (next + 1, line);
            }
            _ => {
                return Err(sheet.error(
                    line,
                    format!(
                        "{} is not PARAMETER, POINTS, REGION, METRIC or DATA",
                        quoted(keyword)
                    ),
                ));
            }
        }
    }
    Ok(sheet)
}

/// A number, or each number of a list.
fn cells(value: &Value) -> Vec<String> {
    value.as_array().map_or_else(
        || vec![json::cell(value)],
        |values| values.iter().map(json::cell).collect(),
    )
}

pub(super) fn from_lines(lines: &[Value]) -> Result<Sheet, Error> {
    let parameters: Vec<&str> = lines[0]["params"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .map(String::as_str)
        .collect();
    let mut sheet = sheet(&parameters);
    sheet.listed = true;
    for (line, entry) in lines.iter().zip(1..) {
        let point: Vec<String> = parameters
            .iter()
            .filter_map(|name| line["params"].get(name))
            .map(json::cell)
            .collect();
        let names = [
            line["callpath"].as_str().unwrap_or_default(),
            line["metric"].as_str().unwrap_or(TIME),
        ];
        push(&mut sheet, entry, names, &point, cells(&line["value"]))?;
    }
    Ok(sheet)
}

pub(super) fn from_json(file: &Value) -> Result<Sheet, Error> {
    #[derive(Deserialize)]
    struct Measurement {
        point: Value,
        values: Value,
    }
    let Some(regions) = file["measurements"].as_object() else {
        return from_ids(Deserialize::deserialize(file)?);
    };
    let mut sheet = sheet(&Vec::<&str>::deserialize(&file["parameters"])?);
    sheet.listed = true;
    let mut entry = 0;
    for (region, metrics) in regions {
        for (metric, measurements) in BTreeMap::<&str, Vec<Measurement>>::deserialize(metrics)? {
            for Measurement { point, values } in measurements {
                entry += 1;
                push(
                    &mut sheet,
                    entry,
                    [region, metric],
                    &cells(&point),
                    cells(&values),
                )?;
            }
        }
    }
    Ok(sheet)
}

/// The older JSON, in which everything refers to the rest by id.
#[derive(Deserialize)]
struct ById {
    parameters: Vec<Named>,
    callpaths: Vec<Named>,
    metrics: Vec<Named>,
    coordinates: Vec<Coordinate>,
    measurements: Vec<Measured>,
}

#[derive(Deserialize)]
struct Named {
    id: u64,
    name: String,
}

#[derive(Deserialize)]
struct Coordinate {
    id: u64,
    parameter_value_pairs: Vec<Pair>,
}

#[derive(Deserialize)]
struct Pair {
    parameter_id: u64,
    parameter_value: Value,
}

#[derive(Deserialize)]
struct Measured {
    callpath_id: u64,
    coordinate_id: u64,
    metric_id: u64,
    value: Value,
}

fn from_ids(file: ById) -> Result<Sheet, Error> {
    let mut sheet = sheet(
        &file
            .parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
            .collect::<Vec<_>>(),
    );
    sheet.listed = true;
    let [regions, metrics] = [&file.callpaths, &file.metrics].map(|all| {
        all.iter()
            .map(|named| (named.id, named.name.as_str()))
            .collect::<FxHashMap<_, _>>()
    });
    let point = |coordinate: &Coordinate| {
        let pair = |parameter: &Named| {
            coordinate
                .parameter_value_pairs
                .iter()
                .find(|pair| pair.parameter_id == parameter.id)
        };
        (
            coordinate.id,
            file.parameters
                .iter()
                .filter_map(pair)
                .map(|pair| json::cell(&pair.parameter_value))
                .collect(),
        )
    };
    let points: FxHashMap<u64, Vec<String>> = file.coordinates.iter().map(point).collect();
    for (measured, entry) in file.measurements.iter().zip(1..) {
        let found = (
            regions.get(&measured.callpath_id),
            metrics.get(&measured.metric_id),
            points.get(&measured.coordinate_id),
        );
        let (Some(region), Some(metric), Some(point)) = found else {
            return Err(sheet.error(
                entry,
                "it refers to a call path, a metric or a coordinate that is not listed".into(),
            ));
        };
        push(
            &mut sheet,
            entry,
            [region, metric],
            point,
            cells(&measured.value),
        )?;
    }
    Ok(sheet)
}
