//! The lines and fields of the plain formats.

/// How far down, and how far along a line, a header is looked for.
pub(super) const HEADER_ROWS: usize = 20;
pub(super) const HEADER_CELLS: usize = 200;

/// The lines that are neither blank nor comments, trimmed, each with its number.
pub(super) fn significant(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    let lines = ends.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim_ascii());
    (1..)
        .zip(lines)
        .filter(|(_, line)| !line.is_empty() && !is_comment(line))
}

pub(super) fn is_comment(line: &str) -> bool {
    matches!(line.as_bytes(), [b'#' | b'%', ..] | [b'/', b'/', ..]) || line.starts_with("```")
}

/// Whether a row only draws a line, as under a Markdown header.
pub(super) fn is_rule<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    cells.all(|cell| cell.bytes().all(|byte| b"-=:+".contains(&byte)))
}

/// What sets apart the fields of `line`. A space stands for any run of white space.
pub(super) fn delimiter(line: &str) -> u8 {
    let outside_quotes = || line.split('"').step_by(2).flat_map(str::bytes);
    let present = |&delimiter: &u8| {
        outside_quotes()
            .take_while(|&b| b != b'#')
            .any(|b| b == delimiter)
    };
    (*b"\t;,|").into_iter().find(present).unwrap_or(b' ')
}

/// The fields of a line that are not empty, without padding or quotes, up to a `#` comment.
pub(super) fn fields(line: &str, delimiter: u8) -> Fields<'_> {
    Fields {
        rest: line,
        delimiter,
    }
}

#[derive(Clone)]
pub(super) struct Fields<'a> {
    rest: &'a str,
    delimiter: u8,
}

impl<'a> Iterator for Fields<'a> {
    type Item = &'a str;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a str> {
        let delimiter = self.delimiter;
        let start = (self.rest.bytes()).position(|byte| byte != delimiter && byte > b' ')?;
        let rest = &self.rest[start..];
        let until = |end: Option<usize>| rest.split_at(end.unwrap_or(rest.len()));
        let field;
        (field, self.rest) = match rest.as_bytes()[0] {
            b'#' if !self.rest[..start].ends_with([',', ';', '|']) => return None,
            b'"' => rest[1..].split_once('"').unwrap_or((rest, "")),
            _ if delimiter == b' ' => until(rest.bytes().position(|byte| byte <= b' ')),
            _ => until(rest.bytes().position(|byte| byte == delimiter)),
        };
        Some(field.trim_ascii_end())
    }
}

/// Whether `field` starts as a number does and reads as a cost, even a negative one.
pub(super) fn is_amount(field: &str) -> bool {
    use crate::table::Cell;
    !field.starts_with(char::is_alphabetic)
        && matches!(
            Cell::read(field, None),
            Cell::Number(_) | Cell::Time(_) | Cell::Ambiguous
        )
}
