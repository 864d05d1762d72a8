//! A formula multiplied out into a sum of products of powers and logarithms.

use std::cmp::Ordering;
use std::f64::consts::{LN_2, LOG10_2};

use super::{Formula, Function, Operator, Tree, Variable};

/// A sum with more terms is left to the numerical methods.
const MAX_TERMS: usize = 64;

/// Numbers this close are equal: thirds do not add up exactly.
const ROUNDING: f64 = 1e-9;

/// How `x^power · log^log x · (log log x)^log_log` grows with `x`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Order {
    pub power: f64,
    pub log: f64,
    pub log_log: f64,
}

impl Order {
    pub const CONSTANT: Self = Self::new(0.0, 0.0, 0.0);
    pub const LOG_LOG: Self = Self::new(0.0, 0.0, 1.0);
    pub const LOG: Self = Self::new(0.0, 1.0, 0.0);
    pub const LINEAR: Self = Self::new(1.0, 0.0, 0.0);

    const fn new(power: f64, log: f64, log_log: f64) -> Self {
        Self {
            power,
            log,
            log_log,
        }
    }

    /// The order of this times `other` to the power `exponent`.
    pub fn times(self, other: Self, exponent: f64) -> Self {
        let add = |own: f64, other: f64| match own + other * exponent {
            sum if (sum - sum.round()).abs() < ROUNDING => sum.round(),
            sum => sum,
        };
        Self::new(
            add(self.power, other.power),
            add(self.log, other.log),
            add(self.log_log, other.log_log),
        )
    }

    /// The dominant term of the logarithm, as its coefficient and order.
    pub fn logarithm(self) -> Option<(f64, Self)> {
        if self.power == 0.0 {
            (self.log > 0.0).then_some((self.log, Self::LOG_LOG))
        } else {
            (self.power > 0.0).then_some((self.power, Self::LOG))
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        let ratio = self.times(other, -1.0);
        [ratio.power, ratio.log, ratio.log_log]
            .into_iter()
            .find(|exponent| *exponent != 0.0)
            .map_or(Ordering::Equal, |exponent| exponent.total_cmp(&0.0))
    }
}

impl PartialEq for Order {
    fn eq(&self, other: &Self) -> bool {
        self.compare(*other).is_eq()
    }
}

impl PartialOrd for Order {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.compare(*other))
    }
}

/// A coefficient, times powers of `n` and `p` and of their logarithms.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Term {
    pub coefficient: f64,
    pub n: Order,
    pub p: Order,
}

impl Term {
    fn new(coefficient: f64, n: Order, p: Order) -> Self {
        Self { coefficient, n, p }
    }

    fn constant(value: f64) -> Self {
        Self::new(value, Order::CONSTANT, Order::CONSTANT)
    }

    /// This times `other` to the power `exponent`.
    pub fn times(self, other: Self, exponent: f64) -> Self {
        Self::new(
            self.coefficient * other.coefficient.powf(exponent),
            self.n.times(other.n, exponent),
            self.p.times(other.p, exponent),
        )
    }
}

impl Formula {
    /// The terms, no two alike and none zero, unless the formula has no such form.
    pub(crate) fn terms(&self) -> Option<Vec<Term>> {
        expand(&self.tree)
    }
}

fn expand(tree: &Tree) -> Option<Vec<Term>> {
    if let Some(value) = constant(tree) {
        return collect([Term::constant(value)]);
    }
    match tree {
        Tree::Number(_) => None,
        Tree::Variable(Variable::Size) => collect([Term::new(1.0, Order::LINEAR, Order::CONSTANT)]),
        Tree::Variable(Variable::Workers) => {
            collect([Term::new(1.0, Order::CONSTANT, Order::LINEAR)])
        }
        Tree::Call(function, argument) => {
            let argument = expand(argument)?;
            match function {
                Function::Log2 => logarithm(&argument, 1.0),
                Function::Ln => logarithm(&argument, LN_2),
                Function::Log10 => logarithm(&argument, LOG10_2),
                Function::Sqrt => power(&argument, 0.5),
                Function::Cbrt => power(&argument, 1.0 / 3.0),
                Function::Exp | Function::Ceil | Function::Floor => None,
            }
        }
        Tree::Binary(operator, left, right) => {
            let left = expand(left)?;
            match operator {
                Operator::Add => collect([left, expand(right)?].concat()),
                Operator::Subtract => {
                    collect([left, product(&expand(right)?, &[Term::constant(-1.0)])?].concat())
                }
                Operator::Multiply => product(&left, &expand(right)?),
                Operator::Divide => product(&left, &power(&expand(right)?, -1.0)?),
                Operator::Power => power(&left, constant(right)?),
                Operator::Min | Operator::Max => None,
            }
        }
    }
}

fn constant(tree: &Tree) -> Option<f64> {
    let varies = tree.uses(Variable::Size) || tree.uses(Variable::Workers);
    (!varies).then(|| tree.at(0.0, 0.0))
}

/// Adds up like terms, and drops those that cancel.
fn collect(terms: impl IntoIterator<Item = Term>) -> Option<Vec<Term>> {
    let mut sum: Vec<Term> = Vec::new();
    for term in terms {
        let like = |other: &&mut Term| other.n == term.n && other.p == term.p;
        match sum.iter_mut().find(like) {
            Some(like) if (like.coefficient / term.coefficient + 1.0).abs() < ROUNDING => {
                like.coefficient = 0.0;
            }
            Some(like) => like.coefficient += term.coefficient,
            None => sum.push(term),
        }
        if sum.len() > MAX_TERMS {
            return None;
        }
    }
    sum.retain(|term| term.coefficient != 0.0);
    let finite = |term: &Term| {
        (term.coefficient + term.n.power + term.n.log + term.p.power + term.p.log).is_finite()
    };
    sum.iter().all(finite).then_some(sum)
}

fn product(left: &[Term], right: &[Term]) -> Option<Vec<Term>> {
    collect(
        left.iter()
            .flat_map(|a| right.iter().map(|b| a.times(*b, 1.0))),
    )
}

fn power(base: &[Term], exponent: f64) -> Option<Vec<Term>> {
    if let [term] = base {
        return collect([Term::constant(1.0).times(*term, exponent)]);
    }
    if exponent.fract() != 0.0 || !(0.0..MAX_TERMS as f64).contains(&exponent) {
        return None;
    }
    (0..exponent as usize).try_fold(vec![Term::constant(1.0)], |sum, _| product(&sum, base))
}

/// `scale` times the base-2 logarithm of a single term.
fn logarithm(argument: &[Term], scale: f64) -> Option<Vec<Term>> {
    let [Term { coefficient, n, p }] = *argument else {
        return None;
    };
    if n.log_log != 0.0 || p.log_log != 0.0 {
        return None;
    }
    collect([
        Term::constant(scale * coefficient.log2()),
        Term::new(scale * n.power, Order::LOG, Order::CONSTANT),
        Term::new(scale * n.log, Order::LOG_LOG, Order::CONSTANT),
        Term::new(scale * p.power, Order::CONSTANT, Order::LOG),
        Term::new(scale * p.log, Order::CONSTANT, Order::LOG_LOG),
    ])
}
