//! The grammar, by recursive descent:
//!
//! ```text
//! sum     = product {("+" | "-") product}
//! product = signed {("*" | "/" | nothing) signed}
//! signed  = ("+" | "-") signed | atom [exponent]
//! atom    = number | "n" | "p" | "(" sum ")" | choice "(" sum "," sum {"," sum} ")"
//!         | function [exponent] ("(" sum ")" | signed)
//! ```

use super::token::{self, Token};
use super::{FormulaError, Function, Operator, Tree, Variable};

const MAX_DEPTH: usize = 32;

type Parsed<T = Tree> = Result<T, FormulaError>;

pub(super) fn parse(text: &str, variables: &[Variable]) -> Parsed {
    let mut parser = Parser {
        text,
        variables,
        tokens: token::split(text)?,
        next: 0,
        depth: 0,
        bare_argument_end: None,
    };
    let tree = parser.sum()?;
    match parser.peek() {
        Token::End => Ok(tree),
        Token::Close => parser.fail("this `)` closes nothing"),
        Token::Comma => {
            parser.fail("unexpected `,` (numbers take a decimal point and no separators)")
        }
        _ => parser.fail("expected an operator"),
    }
}

struct Parser<'a> {
    text: &'a str,
    variables: &'a [Variable],
    tokens: Vec<(usize, Token)>,
    next: usize,
    depth: usize,
    /// The token after the latest argument that had no parentheses.
    bare_argument_end: Option<usize>,
}

impl Parser<'_> {
    fn peek(&self) -> Token {
        self.tokens[self.next].1
    }

    fn take(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, token: Token, problem: &str) -> Parsed<()> {
        if self.take(token) {
            Ok(())
        } else {
            self.fail(problem)
        }
    }

    fn fail<T>(&self, problem: &str) -> Parsed<T> {
        let (offset, _) = self.tokens[self.next];
        Err(FormulaError::new(self.text, offset, problem))
    }

    fn sum(&mut self) -> Parsed {
        let mut tree = self.product()?;
        while let Token::Sign(sign @ (Operator::Add | Operator::Subtract)) = self.peek() {
            self.next += 1;
            tree = Tree::binary(sign, tree, self.product()?);
        }
        Ok(tree)
    }

    fn product(&mut self) -> Parsed {
        let mut tree = self.signed()?;
        let mut operator = Operator::Multiply;
        loop {
            match self.peek() {
                Token::Sign(sign @ (Operator::Multiply | Operator::Divide)) => {
                    self.next += 1;
                    operator = sign;
                }
                Token::Number(_) => return self.fail("expected an operator before this number"),
                Token::Variable(_) | Token::Function(_) | Token::Choice(_) | Token::Open
                    if operator == Operator::Divide =>
                {
                    return self.fail("this could be above or below the `/`: add parentheses");
                }
                Token::Variable(_) | Token::Open if self.bare_argument_end == Some(self.next) => {
                    return self
                        .fail("this could be inside or outside the function: add parentheses");
                }
                Token::Variable(_) | Token::Function(_) | Token::Choice(_) | Token::Open => {}
                _ => return Ok(tree),
            }
            tree = Tree::binary(operator, tree, self.signed()?);
        }
    }

    /// Every recursion passes through here, so this is where depth is counted.
    fn signed(&mut self) -> Parsed {
        if self.depth == MAX_DEPTH {
            return self.fail(&format!("a formula may nest at most {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let tree = if self.take(Token::Sign(Operator::Subtract)) {
            Tree::binary(Operator::Subtract, Tree::Number(0.0), self.signed()?)
        } else if self.take(Token::Sign(Operator::Add)) {
            self.signed()?
        } else {
            raise(self.atom()?, self.exponent()?)
        };
        self.depth -= 1;
        Ok(tree)
    }

    fn exponent(&mut self) -> Parsed<Option<Tree>> {
        if let Token::Superscript(value) = self.peek() {
            self.next += 1;
            return Ok(Some(Tree::Number(value)));
        }
        let raised = self.take(Token::Sign(Operator::Power));
        raised.then(|| self.signed()).transpose()
    }

    fn atom(&mut self) -> Parsed {
        let leaf = match self.peek() {
            Token::Number(value) => Tree::Number(value),
            Token::Variable(variable) if self.variables.contains(&variable) => {
                Tree::Variable(variable)
            }
            Token::Variable(Variable::Size) => {
                return self.fail("this formula may depend on p, but not on n");
            }
            Token::Variable(Variable::Workers) => {
                return self.fail("this formula may depend on n, but not on p");
            }
            Token::Function(function) => return self.call(function),
            Token::Choice(operator) => return self.choice(operator),
            Token::Open => return self.group(),
            _ => return self.fail("expected a number, n, p, a function or `(`"),
        };
        self.next += 1;
        Ok(leaf)
    }

    fn group(&mut self) -> Parsed {
        self.next += 1;
        let tree = self.sum()?;
        self.expect(Token::Close, "expected `)`")?;
        Ok(tree)
    }

    /// `log² p` and `log(p)²` square the logarithm; `log p²` squares `p`.
    fn call(&mut self, function: Function) -> Parsed {
        self.next += 1;
        let exponent = self.exponent()?;
        let argument = if self.peek() == Token::Open {
            self.group()?
        } else {
            let argument = self.signed()?;
            self.bare_argument_end = Some(self.next);
            argument
        };
        Ok(raise(Tree::Call(function, Box::new(argument)), exponent))
    }

    fn choice(&mut self, operator: Operator) -> Parsed {
        self.next += 1;
        self.expect(Token::Open, "expected `(`")?;
        let mut tree = self.sum()?;
        self.expect(Token::Comma, "expected `,` and a second value")?;
        loop {
            tree = Tree::binary(operator, tree, self.sum()?);
            if !self.take(Token::Comma) {
                self.expect(Token::Close, "expected `)`")?;
                return Ok(tree);
            }
        }
    }
}

fn raise(base: Tree, exponent: Option<Tree>) -> Tree {
    match exponent {
        Some(exponent) => Tree::binary(Operator::Power, base, exponent),
        None => base,
    }
}
