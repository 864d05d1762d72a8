//! Lengths of time as people and programs write them.

use workspan_model::Seconds;

/// Text that is not a length of time.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a length of time; write it like 90s, 73ms, 7m21s or 1:02:03")]
pub struct Error(String);

/// A unit of time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Unit {
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Seconds,
    Minutes,
    Hours,
    Days,
}

/// Each unit, in the order of its declaration, with its spellings. The first is its name.
#[rustfmt::skip]
const SPELLINGS: [(Unit, &[&str]); 7] = [
    (Unit::Nanoseconds, &["nanoseconds", "ns", "nanosecond", "nsec", "nsecs", "nanos", "nanosec", "nanosecs"]),
    (Unit::Microseconds, &["microseconds", "us", "µs", "μs", "microsecond", "usec", "usecs", "µsec", "μsec", "micros", "microsec", "microsecs"]),
    (Unit::Milliseconds, &["milliseconds", "ms", "millisecond", "msec", "msecs", "millis", "millisec", "millisecs"]),
    (Unit::Seconds, &["seconds", "s", "second", "sec", "secs"]),
    (Unit::Minutes, &["minutes", "m", "minute", "min", "mins"]),
    (Unit::Hours, &["hours", "h", "hour", "hr", "hrs"]),
    (Unit::Days, &["days", "d", "day"]),
];

impl Unit {
    /// The unit that a word such as `ms` or `Seconds` stands for.
    pub fn named(word: &str) -> Option<Self> {
        let spells = |spellings: &[&str]| spellings.iter().any(|s| s.eq_ignore_ascii_case(word));
        let (unit, _) = SPELLINGS.iter().find(|(_, spellings)| spells(spellings))?;
        Some(*unit)
    }

    /// Its name, in the plural.
    pub fn name(self) -> &'static str {
        SPELLINGS[self as usize].1[0]
    }

    /// So many of this unit.
    pub fn times(self, count: f64) -> Seconds {
        // Division rounds once, so that 73 ms is exactly the number 0.073.
        Seconds(match self {
            Self::Nanoseconds => count / 1e9,
            Self::Microseconds => count / 1e6,
            Self::Milliseconds => count / 1e3,
            Self::Seconds => count,
            Self::Minutes => count * 60.0,
            Self::Hours => count * 3600.0,
            Self::Days => count * 86400.0,
        })
    }
}

/// Reads `90` (seconds), `1e-3s`, `73 ms`, `7m21s`, `0:03.21` (minutes and seconds), `1:02:03` and
/// Slurm's `1-02:03:04`. The result is finite and not negative, but may be zero.
pub fn parse(text: &str) -> Result<Seconds, Error> {
    let text = text.trim();
    let time = match split_number(text) {
        Some((count, "")) => Some(Seconds(count)),
        _ if text.contains(':') => clock(text),
        _ => with_units(text),
    };
    time.filter(|time| time.0.is_finite())
        .ok_or_else(|| Error(text.into()))
}

/// The unsigned number at the start of the text, and the rest.
fn split_number(text: &str) -> Option<(f64, &str)> {
    let mantissa = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let rest = after_exponent(mantissa);
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// The text without the exponent, such as `e-3`, that it may start with.
pub(crate) fn after_exponent(text: &str) -> &str {
    text.strip_prefix(['e', 'E'])
        .map(|signed| signed.strip_prefix(['+', '-']).unwrap_or(signed))
        .filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(text, |digits| {
            digits.trim_start_matches(|c: char| c.is_ascii_digit())
        })
}

/// Counts with their units, from the largest unit down.
fn with_units(mut text: &str) -> Option<Seconds> {
    let mut total = Seconds(0.0);
    let mut previous = None;
    loop {
        let (count, rest) = split_number(text)?;
        let rest = rest.trim_start();
        let after = rest.trim_start_matches(char::is_alphabetic);
        let unit = Unit::named(&rest[..rest.len() - after.len()])?;
        if previous.replace(unit).is_some_and(|larger| larger <= unit) {
            return None;
        }
        total = total + unit.times(count);
        text = after.trim_start();
        if text.is_empty() {
            return Some(total);
        }
    }
}

/// `M:S`, `H:M:S`, `D-H:M` or `D-H:M:S`.
fn clock(text: &str) -> Option<Seconds> {
    use Unit::{Days, Hours, Minutes};
    let days = text.contains('-');
    let units: &[Unit] = match (days, text.matches(':').count()) {
        (false, 1) => &[Minutes, Unit::Seconds],
        (false, 2) => &[Hours, Minutes, Unit::Seconds],
        (true, 1) => &[Days, Hours, Minutes],
        (true, 2) => &[Days, Hours, Minutes, Unit::Seconds],
        _ => return None,
    };
    let mut rest = text;
    let mut total = Seconds(0.0);
    for (position, &unit) in units.iter().enumerate() {
        let (count, after) = split_number(rest)?;
        if position > 0 && count >= 60.0 {
            return None;
        }
        total = total + unit.times(count);
        rest = match unit {
            _ if position + 1 == units.len() => after,
            Days => after.strip_prefix('-')?,
            _ => after.strip_prefix(':')?,
        };
    }
    rest.is_empty().then_some(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_its_seconds() {
        for (text, seconds) in [
            ("90", 90.0),
            (" 90s ", 90.0),
            ("1e-3s", 0.001),
            ("73 ms", 0.073),
            ("5µs", 5e-6),
            ("7m21s", 441.0),
            ("0m3.210s", 3.21),
            ("1 Hour 30 min", 5400.0),
            ("0:03.21", 3.21),
            ("1:02:03", 3723.0),
            ("12:51.334", 771.334),
            ("1-02:03:04", 93784.0),
            ("1-12:00", 129_600.0),
        ] {
            let ratio = parse(text).unwrap().0 / seconds;
            assert!((ratio - 1.0).abs() < 1e-15, "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "",
            "s",
            "-1",
            "nan",
            "inf",
            "1e999",
            "1.2.3",
            "5 parsecs",
            "3s2m",
            "7m21",
            "1:75",
            "1:2:3:4",
            "1:-2",
            "2024-01-01",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
