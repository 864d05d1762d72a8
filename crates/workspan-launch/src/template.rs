//! Filling `{name}` placeholders in, such that a value never becomes shell syntax.

use std::collections::BTreeMap;

use workspan_formats::store::Word;

/// What each placeholder stands for. Braces around any other name are left alone.
pub(crate) struct Values(pub BTreeMap<String, Word>);

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    Single,
    Double,
}

impl Values {
    /// One argument, with the values as they are.
    pub fn in_word(&self, template: &Word) -> Word {
        self.fill(template, |value, _| value.0.clone())
    }

    /// A line for the shell, with each value quoted to suit the quotes that it stands in.
    pub fn in_line(&self, template: &Word) -> Word {
        self.fill(template, |value, quoting| {
            let quoted = value.quoted();
            match quoting {
                _ if quoted == value.0 => quoted,
                Quoting::None => quoted,
                Quoting::Single => [b"'", quoted.as_slice(), b"'"].concat(),
                Quoting::Double => [b"\"", quoted.as_slice(), b"\""].concat(),
            }
        })
    }

    fn fill(&self, template: &Word, render: impl Fn(&Word, Quoting) -> Vec<u8>) -> Word {
        let mut filled = Vec::new();
        let mut quoting = Quoting::None;
        // Quotes start afresh inside `$(`, and those around it return at its `)`.
        let mut outer = Vec::new();
        let mut escaped = false;
        let mut position = 0;
        while let Some(&byte) = template.0.get(position) {
            if let Some(braced) = Braced::at(&template.0, position)
                && let Some(text) = self.text_of(braced, |value| render(value, quoting))
            {
                filled.extend(text);
                position += braced.len();
                escaped = false;
                continue;
            }
            quoting = match (quoting, byte) {
                _ if escaped => quoting,
                (Quoting::None, b'\'') => Quoting::Single,
                (Quoting::None, b'"') => Quoting::Double,
                (_, b'(')
                    if quoting == Quoting::None
                        || (quoting == Quoting::Double && opens_command(&filled)) =>
                {
                    outer.push(quoting);
                    Quoting::None
                }
                (Quoting::None, b')') => outer.pop().unwrap_or(Quoting::None),
                (Quoting::Single, b'\'') | (Quoting::Double, b'"') => Quoting::None,
                _ => quoting,
            };
            escaped = byte == b'\\' && !escaped && quoting != Quoting::Single;
            filled.push(byte);
            position += 1;
        }
        Word(filled)
    }

    fn text_of(&self, braced: Braced, render: impl Fn(&Word) -> Vec<u8>) -> Option<Vec<u8>> {
        let value = self.0.get(braced.name);
        let inner = if braced.is_placeholder() {
            render(value?)
        } else if value.is_some() || braced.name == "n" {
            // A plain `{n}` is refused where there are no sizes, so it needs its escape there too.
            braced.name.into()
        } else {
            return None;
        };
        Some(match braced.depth {
            1 => inner,
            _ => [b"{", inner.as_slice(), b"}"].concat(),
        })
    }
}

/// Whether a `(` after `line` starts a command substitution.
fn opens_command(line: &[u8]) -> bool {
    line.ends_with(b"$") && !line.ends_with(b"\\$")
}

/// Whether `template` has the placeholder `name`.
pub(crate) fn mentions(template: &Word, name: &str) -> bool {
    let mut position = 0;
    while position < template.0.len() {
        match Braced::at(&template.0, position) {
            Some(braced) if braced.name == name && braced.is_placeholder() => return true,
            Some(braced) => position += braced.len(),
            None => position += 1,
        }
    }
    false
}

/// Whether `text` can name a placeholder or a variable.
pub(crate) fn is_name(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit()) && text.iter().all(is_name_byte)
}

fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// A name in braces. As in Rust's and Python's formats, doubled braces stand for themselves:
/// `{p}` gives `4`, `{{p}}` gives `{p}`, and `{{{p}}}` gives `{4}`.
#[derive(Clone, Copy)]
struct Braced<'a> {
    name: &'a str,
    /// The pairs of braces, from 1 to 3.
    depth: usize,
}

impl<'a> Braced<'a> {
    /// The one that opens at `position`. `${p}` is the shell's own.
    fn at(template: &'a [u8], position: usize) -> Option<Self> {
        let (before, rest) = template.split_at(position);
        let depth = rest
            .iter()
            .take(3)
            .take_while(|&&byte| byte == b'{')
            .count();
        if depth == 0 || before.ends_with(b"$") {
            return None;
        }
        let rest = &rest[depth..];
        let (name, after) = rest.split_at(rest.iter().position(|byte| !is_name_byte(byte))?);
        let name = str::from_utf8(name).ok()?;
        after
            .starts_with(&b"}}}"[..depth])
            .then_some(Self { name, depth })
    }

    fn is_placeholder(self) -> bool {
        self.depth != 2
    }

    fn len(self) -> usize {
        self.name.len() + 2 * self.depth
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(value: &str) -> Values {
        Values([("p".into(), Word::from(value))].into())
    }

    #[test]
    fn other_braces_are_left_alone() {
        let filled = values("4").in_word(&Word::from("-j{p} {} {print} ${p} {{x}} {a:{p}}"));
        assert_eq!(filled.text(), "-j4 {} {print} ${p} {{x}} {a:4}");
    }

    #[test]
    fn doubled_braces_stand_for_themselves() {
        let filled = values("4").in_word(&Word::from("{{p}} {{n}} {{{p}}} {{p}"));
        assert_eq!(filled.text(), "{p} {n} {4} {4");
        let mentioned =
            ["{{p}}", "{{{p}}}", "{{p}}{p}"].map(|text| mentions(&Word::from(text), "p"));
        assert_eq!(mentioned, [false, true, true]);
    }

    #[test]
    fn a_value_stays_text_in_every_kind_of_quotes() {
        let value = "a b'c\"$(echo no);\n`x` \\ {p}";
        let line = values(value).in_line(&Word::from(
            r#"printf '%s|' {p} '<{p}>' "<{p}>" \'{p} "$(printf %s {p})({p})""#,
        ));
        let output = std::process::Command::new("sh")
            .arg("-c")
            .arg(line.as_os_str())
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            format!("{value}|<{value}>|<{value}>|'{value}|{value}({value})|")
        );
    }
}
