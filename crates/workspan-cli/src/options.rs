//! The values that options take, which mean the same in every command.

use std::str::FromStr;

use workspan_model::Workers;

/// A longer list is a slip, such as `1..1000000` for `1..1000000*2`.
const MAX_LIST_LENGTH: usize = 10_000;

/// Worker counts, ascending and without repeats: `1,2,4`, `1..8`, `4..32+4` or `1..64*2`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WorkerList(pub Vec<Workers>);

impl FromStr for WorkerList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers(text)?
            .into_iter()
            .map(workers)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// Problem sizes, ascending and without repeats, written like a [`WorkerList`]: `1e6,2e6`.
#[derive(Debug, Clone, PartialEq)]
pub struct SizeList(pub Vec<f64>);

impl FromStr for SizeList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers(text).map(Self)
    }
}

/// One worker count.
pub fn worker_count(text: &str) -> Result<Workers, String> {
    workers(positive(text)?)
}

/// A fraction from 0 to 1, written as `0.75` or `75%`.
pub fn fraction(text: &str) -> Result<f64, String> {
    let (digits, whole) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |digits| (digits, 100.0));
    match digits.trim().parse::<f64>() {
        Ok(value) if (0.0..=whole).contains(&value) => Ok(value / whole),
        _ => Err("give a fraction from 0 to 1, such as 0.75, or a percentage, such as 75%".into()),
    }
}

/// A finite number above zero.
pub fn positive(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(value) if value > 0.0 && value.is_finite() => Ok(value),
        _ => Err(format!("`{}` is not a number above 0", text.trim())),
    }
}

fn workers(count: f64) -> Result<Workers, String> {
    Workers::from_f64(count).ok_or_else(|| {
        format!(
            "{count} is not a worker count; give a whole number from 1 to {}",
            u32::MAX
        )
    })
}

fn numbers(text: &str) -> Result<Vec<f64>, String> {
    let mut numbers = Vec::new();
    for item in text.split(',') {
        let with_forms = |problem| {
            format!(
                "{problem}; write a list (1,2,4), a range (1..8, 4..32+4) or doublings (1..64x2)"
            )
        };
        numbers.extend(expand(item).map_err(with_forms)?);
        if numbers.len() > MAX_LIST_LENGTH {
            return Err(with_forms(format!(
                "that is more than {MAX_LIST_LENGTH} values"
            )));
        }
    }
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    Ok(numbers)
}

/// The values of a number or a range, cut off just past the longest list.
fn expand(item: &str) -> Result<Vec<f64>, String> {
    let Some((first, rest)) = item.split_once("..") else {
        return Ok(vec![positive(item)?]);
    };
    // `x` stands in for `*`, which some shells would expand.
    let (last, factor, step) = match (rest.split_once(['*', 'x']), rest.split_once('+')) {
        (Some((last, factor)), _) => (last, positive(factor)?, 0.0),
        (None, Some((last, step))) if !last.ends_with(['e', 'E']) => (last, 1.0, positive(step)?),
        _ => (rest, 1.0, 1.0),
    };
    let (first, last) = (positive(first)?, positive(last.trim_start_matches('='))?);
    if last < first || factor + step <= 1.0 {
        return Err(format!("the range `{item}` does not rise"));
    }
    let values = (0..=MAX_LIST_LENGTH as i32)
        .map(|index| first * factor.powi(index) + step * f64::from(index));
    Ok(values
        .take_while(|&value| value <= last * (1.0 + 1e-12))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(text: &str) -> Result<Vec<u32>, String> {
        Ok(text
            .parse::<WorkerList>()?
            .0
            .into_iter()
            .map(Workers::get)
            .collect())
    }

    #[test]
    fn lists_ranges_and_doublings_combine() {
        assert_eq!(counts("4, 1,2,2").unwrap(), [1, 2, 4]);
        assert_eq!(counts("1..4").unwrap(), [1, 2, 3, 4]);
        assert_eq!(counts("1,4..12+4").unwrap(), [1, 4, 8, 12]);
        assert_eq!(counts("1..20*2,24").unwrap(), [1, 2, 4, 8, 16, 24]);
        assert_eq!("1e6..4e+6x2".parse(), Ok(SizeList(vec![1e6, 2e6, 4e6])));
    }

    #[test]
    fn what_is_not_a_worker_count_is_named() {
        for (text, named) in [
            ("1,0", "`0`"),
            ("1.5", "1.5"),
            ("two", "`two`"),
            ("8..2", "8..2"),
            ("1..8*1", "1..8*1"),
            ("1..1e9", "10000"),
            ("NaN", "NaN"),
            ("5e9", "5000000000"),
        ] {
            assert!(counts(text).unwrap_err().contains(named), "{text}");
        }
    }

    #[test]
    fn a_fraction_may_be_a_percentage_but_not_over_one() {
        assert_eq!((fraction("0.75"), fraction("75%")), (Ok(0.75), Ok(0.75)));
        assert!(
            ["75", "-0.1", "NaN", "101%"]
                .iter()
                .all(|text| fraction(text).is_err())
        );
    }
}
