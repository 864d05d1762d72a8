//! Functions of the worker count `p` and the constant `C`, as far as their dominant term.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;

use crate::formula::terms::{Order, Term};
use crate::laws::search::tidy;
use crate::text;

/// A coefficient, times a power of `C`, times powers of `p` and its logarithms.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Product {
    coefficient: f64,
    c: f64,
    p: Order,
}

impl Product {
    pub const ONE: Self = Self::new(1.0, 0.0, Order::CONSTANT);

    pub const fn new(coefficient: f64, c: f64, p: Order) -> Self {
        Self { coefficient, c, p }
    }

    /// This times `other` to the power `exponent`.
    pub fn times(self, other: Self, exponent: f64) -> Self {
        Self::new(
            self.coefficient * other.coefficient.powf(exponent),
            self.c + other.c * exponent,
            self.p.times(other.p, exponent),
        )
    }

    /// The dominant term of its logarithm, if that grows.
    pub fn logarithm(self) -> Option<Self> {
        let (coefficient, p) = self.p.logarithm()?;
        Some(Self::new(coefficient, 0.0, p))
    }

    /// By the order in `p`, and then by the constants.
    fn compare(self, other: Self) -> Ordering {
        self.p
            .compare(other.p)
            .then(tidy(self.c).total_cmp(&tidy(other.c)))
            .then(tidy(self.coefficient).total_cmp(&tidy(other.coefficient)))
    }

    /// The factors that are not 1, as they are written.
    fn factors(self) -> Vec<String> {
        let coefficient = Some(tidy(self.coefficient)).filter(|&value| value != 1.0);
        let raised = [
            ("C", "", self.c),
            ("p", "", self.p.power),
            ("log", " p", self.p.log),
            ("(log log p)", "", self.p.log_log),
        ]
        .into_iter()
        .filter(|&(.., exponent)| exponent != 0.0)
        .map(|(base, argument, exponent)| match tidy(exponent) {
            1.0 => format!("{}{argument}", base.trim_matches(['(', ')'])),
            2.0 => format!("{base}²{argument}"),
            3.0 => format!("{base}³{argument}"),
            0.5 if base == "p" => "√p".into(),
            exponent => format!("{base}^{}{argument}", fraction(exponent)),
        });
        coefficient
            .map(constant)
            .into_iter()
            .chain(raised)
            .collect()
    }
}

/// An order of growth, such as `C² p log² p`, `p^C` or `2^(C p)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Growth {
    product: Product,
    /// The product is multiplied by 2 to this power, which grows at least like `log p`.
    exponent: Option<Product>,
}

/// A word for a scalability function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rating {
    /// The memory of a worker need not grow.
    Perfect,
    /// It must grow like a power of `log p`.
    Good,
    /// It must grow like a power of `p`, or faster.
    Poor,
    /// It must grow like a power of `p` that depends on the efficiency, and is 0 for a low one.
    DependsOnEfficiency,
}

impl From<Product> for Growth {
    fn from(product: Product) -> Self {
        Self {
            product,
            exponent: None,
        }
    }
}

impl Growth {
    /// 2 to the power `exponent`, unless that grows more slowly than every power of `p`.
    pub(super) fn exponential(exponent: Product) -> Option<Self> {
        (exponent.p >= Order::LOG).then_some(Self {
            product: Product::ONE,
            exponent: Some(exponent),
        })
    }

    /// A growing `term` in `n`, where `n` grows like this.
    pub(super) fn substituted_into(self, term: Term) -> Option<Self> {
        let Order {
            power,
            log,
            log_log,
        } = term.n;
        let scale = |factor| Product::new(factor, 0.0, Order::CONSTANT);
        let mut product = scale(term.coefficient).times(self.product, power);
        if log != 0.0 {
            product = product.times(self.exponent.or(self.product.logarithm())?, log);
        }
        let exponent = self.exponent.filter(|_| power != 0.0);
        (log_log == 0.0).then_some(Self {
            product,
            exponent: exponent.map(|exponent| exponent.times(scale(power), 1.0)),
        })
    }

    pub(super) fn per_worker(self) -> Self {
        let workers = Product::new(1.0, 0.0, Order::LINEAR);
        Self {
            product: self.product.times(workers, -1.0),
            ..self
        }
    }

    /// Which grows faster with `p`, at an efficiency near enough to 1. Constant factors aside.
    pub fn compare(self, other: Self) -> Ordering {
        let exponents = match (self.exponent, other.exponent) {
            (Some(own), Some(other)) => own.compare(other),
            (own, other) => own.is_some().cmp(&other.is_some()),
        };
        exponents.then(self.product.p.compare(other.product.p))
    }

    /// As [`Self::compare`], with ties decided by the constant factors.
    pub(super) fn compare_fully(self, other: Self) -> Ordering {
        self.compare(other)
            .then(self.product.compare(other.product))
    }

    /// What it means as a scalability function.
    pub fn rating(self) -> Rating {
        match (self.exponent, self.product.p) {
            (Some(exponent), _) if exponent.p == Order::LOG => Rating::DependsOnEfficiency,
            (None, order) if order <= Order::CONSTANT => Rating::Perfect,
            (None, order) if order.power == 0.0 => Rating::Good,
            _ => Rating::Poor,
        }
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Product {
            coefficient,
            c,
            mut p,
        } = self.product;
        let exponential = self.exponent.map(|exponent| match exponent.p {
            // 2^(k log p) is written p^k, and takes in the product's own power of p.
            order if order == Order::LOG => power_of_p(exponent, std::mem::take(&mut p.power)),
            _ => format!("2^({})", Self::from(exponent)),
        });
        let side = |sign: f64| Order {
            power: (sign * p.power).max(0.0),
            log: (sign * p.log).max(0.0),
            log_log: (sign * p.log_log).max(0.0),
        };
        let mut above = Product::new(coefficient, c, side(1.0)).factors();
        above.extend(exponential);
        if above.is_empty() {
            above.push("1".into());
        }
        f.write_str(&above.join(" "))?;
        match &Product::new(1.0, 0.0, side(-1.0)).factors()[..] {
            [] => Ok(()),
            [only] => write!(f, " / {only}"),
            below => write!(f, " / ({})", below.join(" ")),
        }
    }
}

/// `p` to the power of the constants of `exponent`, plus `offset`.
fn power_of_p(exponent: Product, offset: f64) -> String {
    let constants = Product {
        p: Order::CONSTANT,
        ..exponent
    }
    .factors()
    .join(" ");
    match offset {
        0.0 if constants == "C" => "p^C".into(),
        0.0 => format!("p^({constants})"),
        ..0.0 => format!("p^({constants} − {})", constant(-offset)),
        _ => format!("p^({constants} + {})", constant(offset)),
    }
}

/// A short number in full, and any other to three digits.
fn constant(value: f64) -> String {
    let rounded = text::number(value);
    Some(text::exact(value))
        .filter(|exact| exact.len() <= rounded.len())
        .unwrap_or(rounded)
}

/// An exponent: `4`, `(2/3)` or `1.41`.
fn fraction(value: f64) -> String {
    let whole =
        |denominator: &f64| (value * denominator - (value * denominator).round()).abs() < 1e-9;
    match (1..=12).map(f64::from).find(whole) {
        None | Some(1.0) => constant(value),
        Some(denominator) => format!("({}/{denominator})", (value * denominator).round()),
    }
}
