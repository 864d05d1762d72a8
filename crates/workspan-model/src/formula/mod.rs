//! Formulas in the problem size `n` and the worker count `p`, as people write them on a board.
//!
//! ```
//! use workspan_model::formula::Formula;
//!
//! let overhead: Formula = "p n² log p".parse()?;
//! assert_eq!(overhead.at(10.0, 8.0), 2400.0);
//! # Ok::<(), workspan_model::formula::FormulaError>(())
//! ```
//!
//! Factors side by side multiply, `log` is base 2, and `-2^2` is −4. What reads in two ways, such
//! as `n/2p` or `log 2p`, is refused.

mod parser;
pub(crate) mod terms;
mod token;

use std::fmt;
use std::str::FromStr;

/// The most characters in a formula. It also bounds the depth of every walk over one.
const MAX_LENGTH: usize = 1000;

/// A parsed formula. It displays as it was written.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula {
    text: String,
    tree: Tree,
}

impl Formula {
    /// Parses a formula that may use `n` but not `p`, such as the work or the memory of a problem.
    pub fn of_size(text: &str) -> Result<Self, FormulaError> {
        Self::parse(text, &[Variable::Size])
    }

    /// Parses a formula that may use `p` but not `n`.
    pub fn of_workers(text: &str) -> Result<Self, FormulaError> {
        Self::parse(text, &[Variable::Workers])
    }

    fn parse(text: &str, variables: &[Variable]) -> Result<Self, FormulaError> {
        let text = text.trim();
        if let Some((offset, _)) = text.char_indices().nth(MAX_LENGTH) {
            let problem = format!("a formula may have at most {MAX_LENGTH} characters");
            return Err(FormulaError::new(text, offset, problem));
        }
        Ok(Self {
            tree: parser::parse(text, variables)?,
            text: text.into(),
        })
    }

    /// The value at size `n` on `p` workers. Where there is none, it is NaN or infinite.
    pub fn at(&self, n: f64, p: f64) -> f64 {
        self.tree.at(n, p)
    }

    /// Whether `variable` occurs in it.
    pub fn uses(&self, variable: Variable) -> bool {
        self.tree.uses(variable)
    }
}

impl FromStr for Formula {
    type Err = FormulaError;

    fn from_str(text: &str) -> Result<Self, FormulaError> {
        Self::parse(text, &[Variable::Size, Variable::Workers])
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// What a formula is a function of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Variable {
    /// `n`.
    Size,
    /// `p`.
    Workers,
}

/// Why a text is not a formula. It displays the text, with a caret under the character at fault.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}, at character {position}\n{excerpt}")]
pub struct FormulaError {
    /// The character at fault, counted from 1. It is one past the end where something is missing.
    pub position: usize,
    /// What is wrong there.
    pub problem: String,
    excerpt: String,
}

impl FormulaError {
    fn new(text: &str, offset: usize, problem: impl Into<String>) -> Self {
        const CONTEXT: usize = 36;
        let before = text[..offset].chars().count();
        let skipped = before.saturating_sub(CONTEXT);
        let shown = text.chars().skip(skipped).take(2 * CONTEXT);
        let line: String = shown
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        Self {
            position: before + 1,
            problem: problem.into(),
            excerpt: format!("    {line}\n    {}^", " ".repeat(before - skipped)),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
enum Tree {
    Number(f64),
    Variable(Variable),
    Call(Function, Box<Tree>),
    Binary(Operator, Box<Tree>, Box<Tree>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Function {
    Log2,
    Ln,
    Log10,
    Sqrt,
    Cbrt,
    Exp,
    Ceil,
    Floor,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

impl Tree {
    fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    fn at(&self, n: f64, p: f64) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Variable(Variable::Size) => n,
            Self::Variable(Variable::Workers) => p,
            Self::Call(function, argument) => function.apply(argument.at(n, p)),
            Self::Binary(operator, left, right) => operator.apply(left.at(n, p), right.at(n, p)),
        }
    }

    fn uses(&self, variable: Variable) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Variable(own) => *own == variable,
            Self::Call(_, argument) => argument.uses(variable),
            Self::Binary(_, left, right) => left.uses(variable) || right.uses(variable),
        }
    }
}

impl Function {
    fn apply(self, x: f64) -> f64 {
        match self {
            Self::Log2 => x.log2(),
            Self::Ln => x.ln(),
            Self::Log10 => x.log10(),
            Self::Sqrt => x.sqrt(),
            Self::Cbrt => x.cbrt(),
            Self::Exp => x.exp(),
            Self::Ceil => x.ceil(),
            Self::Floor => x.floor(),
        }
    }
}

impl Operator {
    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            // `min`, `max` and `powf` can turn a value that does not exist into a number.
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => a.powf(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}
