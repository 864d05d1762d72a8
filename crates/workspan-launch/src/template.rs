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
            let known = name_at(&template.0, position).and_then(|name| self.0.get_key_value(name));
            if let Some((name, value)) = known {
                filled.extend(render(value, quoting));
                position += name.len() + 2;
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
}

/// Whether a `(` after `line` starts a command substitution.
fn opens_command(line: &[u8]) -> bool {
    line.ends_with(b"$") && !line.ends_with(b"\\$")
}

/// Whether `template` has the placeholder `name`.
pub(crate) fn mentions(template: &Word, name: &str) -> bool {
    (0..template.0.len()).any(|position| name_at(&template.0, position) == Some(name))
}

/// Whether `text` can name a placeholder or a variable.
pub(crate) fn is_name(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit()) && text.iter().all(is_name_byte)
}

fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// The name in the braces that open at `position`. `${p}` is the shell's own.
fn name_at(template: &[u8], position: usize) -> Option<&str> {
    let rest = template[position..]
        .strip_prefix(b"{")
        .filter(|_| !template[..position].ends_with(b"$"))?;
    let length = rest
        .iter()
        .position(|byte| !is_name_byte(byte))
        .filter(|&end| rest[end] == b'}')?;
    str::from_utf8(&rest[..length]).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(value: &str) -> Values {
        Values([("p".into(), Word::from(value))].into())
    }

    #[test]
    fn other_braces_are_left_alone() {
        let filled = values("4").in_word(&Word::from("-j{p} {} {print} ${p} {{p}}"));
        assert_eq!(filled.text(), "-j4 {} {print} ${p} {4}");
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
