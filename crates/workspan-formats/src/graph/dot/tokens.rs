//! The parser's view of the tokens. They are read in batches, so that the names among them can be
//! prefetched.

use std::borrow::Cow;

use super::lexer::{Lexer, Token};
use crate::graph::builder::Builder;
use crate::graph::error::Error;
use crate::graph::index::BATCH;
use crate::quote::quoted;

pub(super) struct Tokens<'a> {
    lexer: Lexer<'a>,
    /// Each with its offset in the text.
    batch: Vec<(Token<'a>, usize)>,
    next: usize,
    /// What ended the batch. It waits its turn, as the parser may find an earlier fault.
    fault: Option<Error>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, builder: &Builder) -> Result<Self, Error> {
        let mut tokens = Self {
            lexer: Lexer::new(text),
            batch: Vec::new(),
            next: 0,
            fault: None,
        };
        tokens.refill(builder).map(|()| tokens)
    }

    pub(super) fn next(&self) -> &Token<'a> {
        &self.batch[self.next].0
    }

    /// Where the next token starts.
    pub(super) fn offset(&self) -> usize {
        self.batch[self.next].1
    }

    /// The text of the next token, if it is an id. It must then be passed.
    pub(super) fn take_id(&mut self) -> Option<Cow<'a, str>> {
        match &mut self.batch[self.next].0 {
            Token::Id(id) => Some(std::mem::take(id)),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn advance(&mut self, builder: &Builder) -> Result<(), Error> {
        self.next += 1;
        if self.next == self.batch.len() {
            self.refill(builder)?;
        }
        Ok(())
    }

    pub(super) fn locate(&self, error: Error, offset: usize) -> Error {
        self.lexer.locate(error, offset)
    }

    /// An error at the next token.
    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        self.locate(Error::new(message), self.offset())
    }

    pub(super) fn unexpected(&self, expected: &str) -> Error {
        let found = match self.next() {
            Token::Id(text) => quoted(text),
            Token::Keyword(text) => quoted(text),
            Token::Sign(sign) => format!("`{}`", char::from(*sign)),
            Token::Arrow => "`->`".into(),
            Token::Dashes => "`--`".into(),
            Token::End => "the end of the file".into(),
        };
        self.error(format!("expected {expected}, but found {found}"))
    }

    fn refill(&mut self, builder: &Builder) -> Result<(), Error> {
        self.batch.clear();
        self.next = 0;
        while self.batch.len() < 2 * BATCH && self.fault.is_none() {
            match self.lexer.token() {
                Ok(token) => self.batch.push((token, self.lexer.start)),
                Err(fault) => self.fault = Some(fault),
            }
        }
        builder.prefetch(self.batch.iter().filter_map(|(token, _)| match token {
            Token::Id(name) => Some(&**name),
            _ => None,
        }));
        self.fault
            .take_if(|_| self.batch.is_empty())
            .map_or(Ok(()), Err)
    }
}
