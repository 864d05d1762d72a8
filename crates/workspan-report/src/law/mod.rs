//! The answers of the calculator, each as a document and as JSON.

mod charts;
pub mod curves;
pub mod isoefficiency;
mod json;
pub mod karp_flatt;
pub mod rate;
mod sentences;

use workspan_model::text;

/// More curves than this stay in the tables, and get no sentence and no line.
const MAX_CURVES: usize = 14;

/// Words that head a column, a fact or a line. A Greek letter is a symbol, and keeps its case.
fn heading(words: impl ToString) -> String {
    match words.to_string() {
        words if words.starts_with(|first: char| first.is_ascii()) => text::capitalised(&words),
        words => words,
    }
}

/// A count of workers in words. It may be infinite, or too large for any integer type.
fn workers(count: f64) -> String {
    match count {
        1.0 => "1 worker".into(),
        f64::INFINITY => "infinitely many workers".into(),
        count => format!("{} workers", value(count)),
    }
}

/// A number in full if it is as short as people type them, and otherwise rounded.
fn value(value: f64) -> String {
    let exact = text::exact(value);
    let whole = value.fract() == 0.0 && value < 1e12;
    if value.is_finite() && (whole || exact.len() <= 7) {
        exact
    } else {
        text::number(value)
    }
}

/// A percentage that the user gave, such as 99.5%, which must not be rounded to another.
fn exact_percent(fraction: f64) -> String {
    format!("{}%", value((fraction * 1e8).round() / 1e6))
}
