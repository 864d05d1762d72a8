//! The tokens of DOT.

use std::borrow::Cow;

use crate::graph::error::Error;
use crate::quote::quoted;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token<'a> {
    /// A name, a numeral, or a quoted or HTML string without its delimiters.
    Id(Cow<'a, str>),
    /// One of [`KEYWORDS`], in lower case.
    Keyword(&'static str),
    /// One of `{ } [ ] ; , = :`.
    Sign(u8),
    /// `->`
    Arrow,
    /// `--`
    Dashes,
    End,
}

const KEYWORDS: [&str; 6] = ["node", "edge", "graph", "digraph", "subgraph", "strict"];

pub(super) struct Lexer<'a> {
    text: &'a str,
    /// Where the latest token starts.
    pub(super) start: usize,
    position: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let (start, position) = (0, 0);
        Self {
            text,
            start,
            position,
        }
    }

    /// An error at the latest token.
    fn error(&self, message: impl Into<String>) -> Error {
        self.locate(Error::new(message), self.start)
    }

    pub(super) fn locate(&self, error: Error, offset: usize) -> Error {
        error.at(self.text, offset.min(self.text.trim_end().len()))
    }

    #[inline]
    pub(super) fn token(&mut self) -> Result<Token<'a>, Error> {
        self.skip_blanks()?;
        self.start = self.position;
        Ok(match self.rest() {
            [] => Token::End,
            [b'-', second @ (b'>' | b'-'), ..] => {
                self.position += 2;
                if *second == b'>' {
                    Token::Arrow
                } else {
                    Token::Dashes
                }
            }
            [
                sign @ (b'{' | b'}' | b'[' | b']' | b';' | b',' | b'=' | b':'),
                ..,
            ] => {
                self.position += 1;
                Token::Sign(*sign)
            }
            [b'"', ..] => Token::Id(self.strings()?),
            [b'<', ..] => Token::Id(self.html()?.into()),
            [b'0'..=b'9', ..] | [b'-' | b'.', b'0'..=b'9', ..] | [b'-', b'.', b'0'..=b'9', ..] => {
                Token::Id(self.numeral().into())
            }
            rest @ [first, ..] if in_name(*first) => {
                let word = self.take(rest.iter().take_while(|&&byte| in_name(byte)).count());
                let keyword = KEYWORDS.iter().find(|k| k.eq_ignore_ascii_case(word));
                keyword.map_or(Token::Id(word.into()), |keyword| Token::Keyword(keyword))
            }
            _ => {
                let sign = quoted(self.take(1));
                return Err(self.error(format!(
                    "unexpected {sign}; a name that holds it needs quotes"
                )));
            }
        })
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.position += length;
        &self.text[self.position - length..self.position]
    }

    #[inline]
    fn skip_blanks(&mut self) -> Result<(), Error> {
        loop {
            let rest = self.rest();
            self.position += match rest {
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                [b'#', ..] | [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', inside @ ..] => {
                    let open = || self.locate(Error::new("this comment never ends"), self.position);
                    memchr::memmem::find(inside, b"*/").ok_or_else(open)? + 4
                }
                _ => return Ok(()),
            };
        }
    }

    /// Graphviz would cut `1e-3` or `5ms` in two and warn. They are kept whole, as they were meant.
    fn numeral(&mut self) -> &'a str {
        let rest = self.rest();
        let continues = |&at: &usize| match rest[at - 1..] {
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => true,
            _ => in_name(rest[at]) || rest[at] == b'.',
        };
        self.take(1 + (1..rest.len()).take_while(continues).count())
    }

    /// A quoted string, with any that `+` joins to it.
    fn strings(&mut self) -> Result<Cow<'a, str>, Error> {
        let mut joined = self.string()?;
        loop {
            self.skip_blanks()?;
            if !self.rest().starts_with(b"+") {
                return Ok(joined);
            }
            self.position += 1;
            self.skip_blanks()?;
            if !self.rest().starts_with(b"\"") {
                return Err(self.error("`+` joins only quoted strings"));
            }
            joined.to_mut().push_str(&self.string()?);
        }
    }

    fn string(&mut self) -> Result<Cow<'a, str>, Error> {
        let mut string = Cow::Borrowed("");
        self.position += 1;
        while let Some(length) = memchr::memchr2(b'"', b'\\', self.rest()) {
            string += self.take(length);
            let (dropped, kept) = match self.rest() {
                [b'"', ..] => {
                    self.position += 1;
                    return Ok(string);
                }
                [_, b'"', ..] => (1, 1),
                [_, b'\n', ..] => (2, 0),
                [_, b'\r', b'\n', ..] => (3, 0),
                [_, b'\\', ..] => (0, 2),
                _ => (0, 1),
            };
            self.position += dropped;
            string += self.take(kept);
        }
        Err(self.error("this quoted string never ends"))
    }

    fn html(&mut self) -> Result<&'a str, Error> {
        let (rest, mut depth) = (self.rest(), 0_isize);
        let end = memchr::memchr2_iter(b'<', b'>', rest).find(|&at| {
            depth += if rest[at] == b'<' { 1 } else { -1 };
            depth == 0
        });
        let end = end.ok_or_else(|| self.error("this HTML string never ends"))?;
        Ok(&self.take(end + 1)[1..end])
    }
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
