//! Lines that are only small whole numbers, as those of nearly every large edge list are. Reading
//! them eight bytes at a time takes a quarter as long as splitting them into fields.

/// A number in its usual spelling: its text and its value.
pub(super) type Number<'a> = (&'a str, usize);

/// The two numbers and any third on the first line of `text`, and the text after that line.
/// Any line that is written otherwise is left to the general reader.
#[inline]
pub(super) fn line(text: &str, delimiter: u8) -> Option<([Number<'_>; 2], Option<&str>, &str)> {
    let (first, rest) = number(text)?;
    let (second, rest) = number(after(rest, delimiter)?)?;
    let (third, rest) = match after(rest, delimiter) {
        Some(rest) => number(rest).map(|(third, rest)| (Some(third.0), rest))?,
        None => (None, rest),
    };
    let rest = after(after(rest, b'\r').unwrap_or(rest), b'\n')?;
    Some(([first, second], third, rest))
}

#[inline]
fn after(text: &str, byte: u8) -> Option<&str> {
    (text.as_bytes().first() == Some(&byte)).then(|| &text[1..])
}

/// Up to seven digits without a leading zero, and the text after them.
#[inline]
fn number(text: &str) -> Option<(Number<'_>, &str)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*text.as_bytes().first_chunk()?) ^ (EACH * u64::from(b'0'));
    // Adding 118 sets the top bit of a byte above 9. A carry can only spoil later bytes.
    let others = (digits.wrapping_add(EACH * 118) | digits) & (EACH * 128);
    let length = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) || length > 1 && digits as u8 == 0 {
        return None;
    }
    // Neighbours combine into numbers of two digits, then four, then eight.
    let mut value = digits << (64 - 8 * length);
    value = (value.wrapping_mul(10) + (value >> 8)) & 0x00ff_00ff_00ff_00ff;
    value = (value.wrapping_mul(100) + (value >> 16)) & 0x0000_ffff_0000_ffff;
    value = (value.wrapping_mul(10_000) + (value >> 32)) & 0xffff_ffff;
    let (spelling, rest) = text.split_at(length);
    Some(((spelling, value as usize), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_have_their_value() {
        for value in [0, 7, 10, 999, 4096, 90_817, 123_456, 9_999_999] {
            let text = format!("{value}é-------");
            assert_eq!(
                number(&text),
                Some(((&*value.to_string(), value), "é-------"))
            );
        }
    }

    #[test]
    fn other_lines_are_left_alone() {
        for text in [
            "01 2",
            "1 2x",
            "1  2",
            "1 2 3.5",
            "1 2 3 4",
            "12345678 1",
            "1: 2",
            "/ 2",
        ] {
            assert_eq!(line(&format!("{text}\n--------"), b' '), None, "{text}");
        }
        let expected = ([("1", 1), ("20", 20)], Some("3"), "--------");
        assert_eq!(line("1,20,3\r\n--------", b','), Some(expected));
    }
}
