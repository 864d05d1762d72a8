//! Splits a formula into numbers, names and signs.

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, opt};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, one_of, take_while};

use super::{FormulaError, Function, Operator, Variable};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Token {
    Number(f64),
    Variable(Variable),
    Function(Function),
    /// `min` or `max`.
    Choice(Operator),
    Sign(Operator),
    Superscript(f64),
    Open,
    Close,
    Comma,
    End,
}

/// The tokens of `text` with their byte offsets. The last is [`Token::End`].
pub(super) fn split(text: &str) -> Result<Vec<(usize, Token)>, FormulaError> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start();
        let offset = text.len() - rest.len();
        let Ok(lexeme) = lexeme(&mut rest) else {
            tokens.push((offset, Token::End));
            return Ok(tokens);
        };
        let token = meaning(lexeme).map_err(|problem| FormulaError::new(text, offset, problem))?;
        tokens.push((offset, token));
    }
}

const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// Fails only at the end of the text.
fn lexeme<'a>(rest: &mut &'a str) -> Result<&'a str, EmptyError> {
    let mantissa = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    let name = (
        one_of(char::is_alphabetic),
        take_while(0.., |c: char| c.is_ascii_alphanumeric() || c == '₂'),
    );
    alt((
        (mantissa, opt(exponent)).take(),
        name.take(),
        take_while(1.., SUPERSCRIPTS),
        "**",
        any.take(),
    ))
    .parse_next(rest)
}

fn meaning(lexeme: &str) -> Result<Token, String> {
    Ok(match lexeme.to_ascii_lowercase().as_str() {
        "n" => Token::Variable(Variable::Size),
        "p" => Token::Variable(Variable::Workers),
        "log" | "log2" | "log₂" | "lg" => Token::Function(Function::Log2),
        "ln" => Token::Function(Function::Ln),
        "log10" => Token::Function(Function::Log10),
        "sqrt" | "√" => Token::Function(Function::Sqrt),
        "cbrt" | "∛" => Token::Function(Function::Cbrt),
        "exp" => Token::Function(Function::Exp),
        "ceil" => Token::Function(Function::Ceil),
        "floor" => Token::Function(Function::Floor),
        "min" => Token::Choice(Operator::Min),
        "max" => Token::Choice(Operator::Max),
        "+" => Token::Sign(Operator::Add),
        "-" | "−" | "–" => Token::Sign(Operator::Subtract),
        "*" | "×" | "·" | "⋅" => Token::Sign(Operator::Multiply),
        "/" | "÷" => Token::Sign(Operator::Divide),
        "^" | "**" => Token::Sign(Operator::Power),
        "(" => Token::Open,
        ")" => Token::Close,
        "," => Token::Comma,
        _ if lexeme.starts_with(SUPERSCRIPTS) => Token::Superscript(superscript(lexeme)),
        _ if lexeme.starts_with(char::is_alphabetic) => {
            return Err(format!(
                "unknown name `{lexeme}` (the names are n, p, log, ln, log10, sqrt, cbrt, exp, \
                 ceil, floor, min and max, with a space or `*` between two of them)"
            ));
        }
        _ => match lexeme.parse::<f64>() {
            Ok(value) if value.is_finite() => Token::Number(value),
            Ok(_) => return Err("this number is too large".into()),
            Err(_) => return Err(format!("unexpected `{}`", lexeme.escape_debug())),
        },
    })
}

fn superscript(digits: &str) -> f64 {
    digits
        .chars()
        .filter_map(|digit| SUPERSCRIPTS.iter().position(|&known| known == digit))
        .fold(0.0, |value, digit| value * 10.0 + digit as f64)
}
