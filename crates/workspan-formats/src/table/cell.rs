//! The one reader of cells.

use workspan_model::Seconds;

use super::Table;
use crate::duration;

/// What a cell holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    /// Nothing, a dash or `n/a`.
    Missing,
    /// A bare number. It may be negative, infinite or NaN.
    Number(f64),
    /// A length of time that carries its unit: `73 ms`, `7m21s`, `1:02:03`. It may be negative.
    Time(Seconds),
    /// A number and some other unit: `1.65x`, `83%`, `12 MB/s`, `4 threads`.
    Quantity(f64, &'a str),
    /// A number such as `1,234`, in a column that does not show its decimal mark.
    Ambiguous,
    /// Anything else.
    Text,
}

/// The sign between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    fn sign(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

const MISSING: [&str; 8] = ["n/a", "na", "n.a.", "#n/a", "null", "none", "?", "tbd"];

impl<'a> Cell<'a> {
    /// Reads a cell. The mark of its column settles only what the cell leaves open.
    pub fn read(text: &'a str, mark: Option<DecimalMark>) -> Self {
        if mark == Some(DecimalMark::Point)
            && let Ok(number) = text.parse()
        {
            return Self::Number(number);
        }
        let Some(parts) = Parts::of(text) else {
            let dashes = text.chars().all(|c| matches!(c, '-' | '–' | '—'));
            return match text.parse() {
                Ok(not_finite) => Self::Number(not_finite),
                _ if dashes || MISSING.iter().any(|m| m.eq_ignore_ascii_case(text)) => {
                    Self::Missing
                }
                _ => Self::Text,
            };
        };
        let mark = match (marks(parts.digits), mark) {
            (Marks::None, _) => DecimalMark::Point,
            (Marks::Shown(mark), _) | (Marks::Open(_), Some(mark)) => mark,
            (Marks::Open(_), None) => return Self::Ambiguous,
        };
        let Some(number) = parts.number(mark) else {
            return Self::Text;
        };
        match (parts.unit, duration::Unit::named(parts.unit)) {
            ("", _) => Self::Number(number),
            // A capital M is a million.
            (text, Some(unit)) if text != "M" => Self::Time(unit.times(number)),
            (unit, _) if !unit.contains(|c: char| c.is_ascii_digit()) => {
                Self::Quantity(number, unit)
            }
            (rest, _) => duration::parse(&format!("{}{}", number.abs(), rest.replace(',', ".")))
                .map_or(Self::Text, |time| Self::Time(time * number.signum())),
        }
    }

    /// Whether the text is a number, a time, a ratio or a rate, and so not the name of a column.
    pub(crate) fn is_value(text: &str) -> bool {
        match Cell::read(text, Some(DecimalMark::Point)) {
            Cell::Number(_) | Cell::Time(_) => true,
            Cell::Quantity(_, unit) => matches!(unit, "x" | "×" | "%") || unit.contains('/'),
            _ => false,
        }
    }
}

/// A cell that starts with a number.
struct Parts<'a> {
    negative: bool,
    /// With their decimal mark and their separators.
    digits: &'a str,
    exponent: &'a str,
    /// All that follows, but for a spread (`± 0.1`) or a remark (`(again)`, `*`).
    unit: &'a str,
}

/// Whether a character separates thousands in every country that uses it in a number.
fn is_spacer(c: char) -> bool {
    matches!(
        c,
        ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' | '_'
    )
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let signed = text.trim_start_matches(['~', '≈', '+', '\'', ' ']);
        let unsigned = signed.strip_prefix(['-', '−']).unwrap_or(signed);
        let run =
            unsigned.trim_start_matches(|c| matches!(c, '0'..='9' | '.' | ',') || is_spacer(c));
        let digits = unsigned[..unsigned.len() - run.len()].trim_end_matches(is_spacer);
        if !digits.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let after = &unsigned[digits.len()..];
        let rest = duration::after_exponent(after);
        let spread = ["±", "+/-", "+-"]
            .iter()
            .find_map(|sign| rest.split_once(sign));
        let unit = match spread {
            // In `6.4 ± 0.1 ms` the unit comes last.
            Some((unit, spread)) if unit.trim().is_empty() && !spread.contains('%') => {
                spread.trim_start_matches(|c: char| !c.is_alphabetic())
            }
            Some((unit, _)) => unit,
            None => rest,
        };
        let (unit, remark) = unit.split_once('(').unwrap_or((unit, ""));
        let unit = unit.trim_end_matches(['*', '†']).trim();
        let bracketed = remark.trim_end_matches(')');
        Some(Self {
            negative: unsigned.len() < signed.len(),
            digits,
            exponent: &after[..after.len() - rest.len()],
            unit: match duration::Unit::named(bracketed) {
                Some(_) if unit.is_empty() => bracketed,
                _ => unit,
            },
        })
    }

    /// Its value, unless its separators are not where thousands would put them.
    fn number(&self, mark: DecimalMark) -> Option<f64> {
        let (whole, fraction) = self
            .digits
            .split_once(mark.sign())
            .unwrap_or((self.digits, ""));
        let groups = || whole.split(|c| c == mark.other().sign() || is_spacer(c));
        let first = groups().next()?;
        let grouped = (1..=3).contains(&first.len()) && groups().skip(1).all(|g| g.len() == 3);
        if first != whole && !grouped {
            return None;
        }
        let mut plain = String::with_capacity(self.digits.len() + self.exponent.len() + 1);
        plain.extend(groups().chain([".", fraction, self.exponent]));
        let number: f64 = plain.parse().ok()?;
        Some(if self.negative { -number } else { number })
    }
}

/// What a number's own digits say of its decimal mark.
enum Marks {
    None,
    Shown(DecimalMark),
    /// It has this one sign, with three digits after it: a decimal mark, or a thousands separator.
    Open(DecimalMark),
}

fn marks(digits: &str) -> Marks {
    let Some(last) = digits.rfind(['.', ',']) else {
        return Marks::None;
    };
    let (before, after) = (&digits[..last], &digits[last + 1..]);
    let mark = match digits.as_bytes()[last] {
        b'.' => DecimalMark::Point,
        _ => DecimalMark::Comma,
    };
    if before.contains(mark.sign()) {
        Marks::Shown(mark.other())
    } else if after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0') {
        Marks::Open(mark)
    } else {
        Marks::Shown(mark)
    }
}

impl Table {
    /// The decimal mark of a column, unless the table leaves it open whether `1,234` is above 1000.
    pub(crate) fn decimal_mark(&self, column: usize) -> Option<DecimalMark> {
        let (mut open, mut whole) = (None, None);
        for text in self.column(column) {
            // The common case, and the one that must be scanned to the end.
            if text.bytes().all(|byte| byte.is_ascii_digit()) {
                whole = whole.max(text.parse::<u64>().ok());
            } else if let Some(parts) = Parts::of(text) {
                match marks(parts.digits) {
                    Marks::Shown(mark) => return Some(mark),
                    // As in `0m3,2s`.
                    Marks::None
                        if parts.unit.contains(',')
                            && matches!(Cell::read(text, None), Cell::Time(_)) =>
                    {
                        return Some(DecimalMark::Comma);
                    }
                    Marks::Open(mark) if open.is_none() => open = Some((mark, parts)),
                    _ => {}
                }
            }
        }
        let Some((mark, parts)) = open else {
            return Some(DecimalMark::Point);
        };
        // Beside 640, `1,234` looks like thousands; beside 2, like a fraction. The midpoint of the
        // two readings on a log scale divides the cases.
        let midpoint = parts.number(mark).unwrap_or(0.0) * 1000_f64.sqrt();
        let thousands = parts.unit.is_empty() && whole.is_some_and(|whole| whole as f64 > midpoint);
        let cells = self.rows().take(100).flat_map(|row| row.cells());
        let mut shown = cells
            .filter_map(Parts::of)
            .filter_map(|parts| match marks(parts.digits) {
                Marks::Shown(mark) if parts.number(mark).is_some() => Some(mark),
                _ => None,
            });
        match (shown.next(), mark, thousands) {
            (Some(shown), ..) if (shown != mark) == thousands => Some(shown),
            (Some(shown), ..) if whole.is_none() => Some(shown),
            (_, DecimalMark::Point, false) => Some(DecimalMark::Point),
            (_, DecimalMark::Comma, true) => Some(DecimalMark::Point),
            _ => self.mark,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_gives_its_value_however_it_is_written() {
        for (text, cell) in [
            ("4,09", Cell::Number(4.09)),
            ("1.234,5", Cell::Number(1234.5)),
            ("1,234,567", Cell::Number(1_234_567.0)),
            ("1\u{202f}234,5", Cell::Number(1234.5)),
            ("3,9E+09", Cell::Number(3.9e9)),
            ("2 (again)", Cell::Number(2.0)),
            ("−2", Cell::Number(-2.0)),
            ("6.45 ± 0.07", Cell::Number(6.45)),
            ("73 ± 2 ms", Cell::Time(Seconds(0.073))),
            ("73 (ms)", Cell::Time(Seconds(0.073))),
            ("4,09 s", Cell::Time(Seconds(4.09))),
            ("0m3,5s", Cell::Time(Seconds(3.5))),
            ("-0:30", Cell::Time(Seconds(-30.0))),
            ("1-02:03:04", Cell::Time(Seconds(93784.0))),
            ("1.65x", Cell::Quantity(1.65, "x")),
            ("2M", Cell::Quantity(2.0, "M")),
            ("1,234", Cell::Ambiguous),
            ("--", Cell::Missing),
            ("1,2,4", Cell::Text),
            ("1 2", Cell::Text),
            ("2024-01-01", Cell::Text),
        ] {
            assert_eq!(Cell::read(text, None), cell, "{text}");
        }
    }

    #[test]
    fn the_column_settles_a_decimal_mark_or_leaves_it_open() {
        let mark = |cells: &[&str]| {
            let mut table = Table::default();
            cells.iter().for_each(|cell| table.push(1, [cell]));
            table.decimal_mark(0)
        };
        assert_eq!(mark(&["1,234", "0,6"]), Some(DecimalMark::Comma));
        assert_eq!(mark(&["1,234", "640"]), Some(DecimalMark::Point));
        assert_eq!(mark(&["100", "52.125"]), Some(DecimalMark::Point));
        assert_eq!(mark(&["2,468", "1,234"]), None);
        assert_eq!(mark(&["1.234", "640"]), None);
    }
}
