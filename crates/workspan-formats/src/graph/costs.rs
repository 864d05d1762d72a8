//! The tasks' costs, brought to one unit.

use workspan_dag::Task;

use super::error::Error;
use crate::duration::Unit;
use crate::quote::quoted;
use crate::table::{Cell, DecimalMark};

/// A cost as it was written: not negative, and with an empty unit if it is a bare number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Cost<'a> {
    pub(super) value: f64,
    pub(super) unit: &'a str,
}

impl<'a> Cost<'a> {
    /// Reads `4`, `1e12`, `73 ms`, `1:30` or `2 weeks`.
    pub(super) fn read(text: &'a str, mark: Option<DecimalMark>) -> Result<Self, Error> {
        let refuse = |why| Err(Error::new(format!("the cost {} {why}", quoted(text))));
        let (value, unit) = match Cell::read(text, mark) {
            Cell::Number(value) => (value, ""),
            Cell::Quantity(value, unit) if unit.chars().all(char::is_alphabetic) => (value, unit),
            Cell::Time(time) => in_own_unit(text, mark).unwrap_or((time.0, "s")),
            Cell::Missing => return Err(Error::new("the cost is missing; write 0 for none")),
            Cell::Ambiguous => return refuse("could have a decimal mark or a thousands separator"),
            Cell::Quantity(..) | Cell::Text => return refuse("is not a number or a duration"),
        };
        if value < 0.0 {
            refuse("is negative")
        } else if !value.is_finite() {
            refuse("is not finite")
        } else {
            Ok(Self { value, unit })
        }
    }

    /// Reads a cost in a format whose numbers have a decimal point.
    pub(super) fn plain(text: &'a str) -> Result<Self, Error> {
        Self::read(text.trim(), Some(DecimalMark::Point))
    }

    /// With the unit of its column, if it has none of its own.
    pub(super) fn or_in(self, unit: &'a str) -> Self {
        if self.unit.is_empty() {
            Self { unit, ..self }
        } else {
            self
        }
    }
}

/// A time that is one number and one unit, so that a plan in days is answered in days.
fn in_own_unit(text: &str, mark: Option<DecimalMark>) -> Option<(f64, &'static str)> {
    let number = text.trim_end_matches(char::is_alphabetic);
    match Cell::read(number.trim_end(), mark) {
        Cell::Number(value) => Some((value, symbol(Unit::named(&text[number.len()..])?))),
        _ => None,
    }
}

/// The unit that a heading such as `duration_ms` or `Time (weeks)` gives, or "".
pub(super) fn unit_of_heading(heading: &str) -> &str {
    let mut words = heading.split(|c: char| !c.is_alphabetic());
    let bracketed = || {
        Some(
            heading
                .split_once(['(', '['])?
                .1
                .trim_end_matches([')', ']']),
        )
    };
    (words.find_map(Unit::named).map(symbol))
        .or_else(bracketed)
        .unwrap_or("")
}

fn symbol(unit: Unit) -> &'static str {
    let mut short = ["s", "ms", "µs", "ns", "min", "h"].into_iter();
    (short.find(|&symbol| Unit::named(symbol) == Some(unit))).unwrap_or(unit.name())
}

/// The costs that a file has given so far. They keep its unit, or become seconds if it has several.
#[derive(Default)]
pub(super) struct Costs {
    /// Not a number where none was given. It may end before the last task.
    values: Vec<f64>,
    unit: Option<String>,
}

impl Costs {
    pub(super) fn set(&mut self, task: Task, cost: Cost<'_>) -> Result<(), Error> {
        let value = self.in_common_unit(cost)?;
        if self.values.len() <= task as usize {
            self.values.resize(task as usize + 1, f64::NAN);
        }
        self.values[task as usize] = value;
        Ok(())
    }

    pub(super) fn clear(&mut self, task: Task) {
        if let Some(value) = self.values.get_mut(task as usize) {
            *value = f64::NAN;
        }
    }

    /// Whether `task` already has a cost, and it is not this one.
    pub(super) fn contradict(&mut self, task: Task, cost: Cost<'_>) -> Result<bool, Error> {
        let value = self.in_common_unit(cost)?;
        let known = self.values.get(task as usize).filter(|v| !v.is_nan());
        Ok(known.is_some_and(|&known| known != value))
    }

    /// The cost of each of `tasks`, not a number where none was given, and their unit.
    pub(super) fn finish(mut self, tasks: usize) -> (Vec<f64>, Option<String>) {
        self.values.resize(tasks, f64::NAN);
        (self.values, self.unit.filter(|unit| !unit.is_empty()))
    }

    fn in_common_unit(&mut self, cost: Cost<'_>) -> Result<f64, Error> {
        if cost.value == 0.0 {
            return Ok(0.0);
        }
        let common = self.unit.get_or_insert_with(|| cost.unit.into());
        // `1 week` goes with `2 weeks`.
        if common == cost.unit || singular(common) == singular(cost.unit) {
            return Ok(cost.value);
        }
        let (Some(before), Some(now)) = (Unit::named(common), Unit::named(cost.unit)) else {
            let words = |unit: &str| match unit {
                "" => "no unit".into(),
                unit => format!("the unit {}", quoted(unit)),
            };
            let (now, before) = (words(cost.unit), words(common));
            let message = format!("this cost has {now}, but earlier ones have {before}");
            return Err(Error::new(message));
        };
        if common != "s" {
            (self.values.iter_mut()).for_each(|value| *value = before.times(*value).0);
            *common = "s".into();
        }
        Ok(now.times(cost.value).0)
    }
}

fn singular(unit: &str) -> &str {
    let stem = unit.strip_suffix('s').filter(|stem| stem.len() > 2);
    stem.unwrap_or(unit)
}
