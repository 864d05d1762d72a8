//! Numbers as they appear in sentences and tables, so that a figure reads the same everywhere.

/// Three significant digits, without dropping whole digits: `0.0123`, `5.93`, `12,346`, `1.23e12`.
pub fn number(value: f64) -> String {
    if value == 0.0 {
        return "0".into();
    }
    if value.is_infinite() {
        return if value > 0.0 { "∞" } else { "-∞" }.into();
    }
    if !(1e-4..1e9).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    // The factor moves 9.996 to the next decade, where rounding is about to put it.
    let decade = (value.abs() / 0.9995).log10().floor() as i32;
    match usize::try_from(2 - decade) {
        Ok(decimals) => format!("{value:.decimals$}"),
        Err(_) => exact(value.round()),
    }
}

/// Every digit, with thousands separators in a whole number: `1,048,576`, `2.5`.
pub fn exact(value: f64) -> String {
    if value.fract() != 0.0 || value.abs() >= 1e15 {
        return format!("{value:?}");
    }
    let digits = value.abs().to_string();
    let mut grouped = String::from(if value < 0.0 { "-" } else { "" });
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A fraction as a percentage: whole from 10% up, and with two significant digits below that.
pub fn percent(fraction: f64) -> String {
    let value = fraction * 100.0;
    match value.abs() {
        ..0.0005 => "0%".into(),
        ..0.0995 => format!("{value:.3}%"),
        ..0.995 => format!("{value:.2}%"),
        ..9.95 => format!("{value:.1}%"),
        _ => format!("{value:.0}%"),
    }
}

/// A speedup or another ratio: `1.93×`.
pub fn factor(ratio: f64) -> String {
    format!("{}×", number(ratio))
}

/// A count with its noun, which must form its plural with an "s": `1 run`, `1,200 runs`.
pub fn count(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", exact(count as f64))
}

/// Items as they are listed in a sentence: `4, 8 and 16`. A long list loses its middle.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        [first, second, .., last] if items.len() > 8 => format!("{first}, {second}, … {last}"),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// `words` with a capital first letter, to open a sentence or head a column.
pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// A program's output, to follow a message: each line on a line of its own, behind a bar.
pub fn quoted_output(output: &str) -> String {
    output.lines().flat_map(|line| ["\n  | ", line]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits_and_every_whole_one() {
        let shown = [0.012345, -5.926, 9.996, 999.6, 12345.6, 1.234e12].map(number);
        assert_eq!(
            shown,
            ["0.0123", "-5.93", "10.0", "1,000", "12,346", "1.23e12"]
        );
    }

    #[test]
    fn small_percentages_keep_two_digits() {
        let shown = [0.0, 0.00012, 0.0085, 0.053, 0.0999, 0.75].map(percent);
        assert_eq!(shown, ["0%", "0.012%", "0.85%", "5.3%", "10%", "75%"]);
    }

    #[test]
    fn lists_read_as_in_a_sentence() {
        assert_eq!(list([4]), "4");
        assert_eq!(list([4, 8, 16]), "4, 8 and 16");
        assert_eq!(list(1..=20), "1, 2, … 20");
    }
}
