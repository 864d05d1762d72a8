//! Values that only the calculator takes.

use workspan_formats::duration;

use crate::options::{WorkerList, positive};

/// One item of a list of worker counts: a count, a range, or `inf` for the limit.
#[derive(Clone)]
pub struct Counts(pub Vec<f64>);

pub fn counts(text: &str) -> Result<Counts, String> {
    if ["inf", "infinity", "∞"].contains(&text.trim().to_lowercase().as_str()) {
        return Ok(Counts(vec![f64::INFINITY]));
    }
    let WorkerList(counts) = text.parse()?;
    Ok(Counts(counts.iter().map(|count| count.as_f64()).collect()))
}

/// Any number. The model knows its range.
pub fn number(text: &str) -> Result<f64, String> {
    let text = text.trim();
    text.parse()
        .map_err(|_| format!("`{text}` is not a number"))
}

/// A speedup, as `5.9` or `5.9x`.
pub fn speedup(text: &str) -> Result<f64, String> {
    number(text.trim().trim_end_matches(['x', '×']))
}

/// A time in seconds, as a number or as a duration such as `7m21s`.
pub fn seconds(text: &str) -> Result<f64, String> {
    let with_units = |_| duration::parse(text).map(|time| time.0);
    number(text)
        .or_else(with_units)
        .map_err(|error| error.to_string())
}

pub fn hertz(text: &str) -> Result<f64, String> {
    prefixed(text, &["hz"]).ok_or("give a clock rate such as 2.4GHz or 2.4e9".into())
}

pub fn rate(text: &str) -> Result<f64, String> {
    prefixed(text, &["flop/s", "flops", "flop", "op/s", "ops"])
        .ok_or("give a rate such as 1.5TFLOP/s, 1.5T or 1.5e12".into())
}

pub fn bytes(text: &str) -> Result<f64, String> {
    prefixed(text, &["b"]).ok_or("give an amount such as 2GiB, 2GB or 2e9".into())
}

/// A positive number, then perhaps a decimal or binary prefix, then perhaps one of the `units`.
fn prefixed(text: &str, units: &[&str]) -> Option<f64> {
    let text = text.trim().to_ascii_lowercase();
    let bare = units.iter().find_map(|unit| text.strip_suffix(unit));
    let text = bare.unwrap_or(&text);
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let prefix = &text[digits.len()..];
    let (base, letter) = match prefix.strip_suffix('i') {
        Some(letter) if !letter.is_empty() => (1024.0_f64, letter),
        _ => (1000.0, prefix),
    };
    let power = ["", "k", "m", "g", "t", "p", "e"]
        .iter()
        .position(|known| *known == letter)?;
    Some(positive(digits).ok()? * base.powi(power as i32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_and_units_are_optional() {
        for text in ["2.5GHz", "2.5 ghz", "2.5G", "2500MHz", "2.5e9", "2.5e9Hz"] {
            assert_eq!(hertz(text), Ok(2.5e9), "{text}");
        }
        assert_eq!(bytes("2GiB"), Ok(2_147_483_648.0));
        assert_eq!(rate("2 PFLOP/s"), Ok(2e15));
        for text in ["2GB", "GHz", "-2GHz", "0", "NaN", "inf", "2iHz"] {
            assert!(hertz(text).is_err(), "{text}");
        }
    }
}
