//! Solves `work ≥ C · overhead` for the size, by the terms that dominate.

use std::fmt;

use super::growth::{Growth, Product};
use crate::formula::Formula;
use crate::formula::terms::{Order, Term};

/// How the size must grow with the worker count for an efficiency to hold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Relation {
    /// `n ≥ f(p)`, for large `p`.
    AtLeast(Growth),
    /// The overhead keeps pace with the work, so a larger problem does not help.
    Impossible,
    /// The formulas have no symbolic solution here.
    Numerical,
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(growth) => write!(f, "n ≥ {growth}"),
            Self::Impossible => f.write_str("no n is enough"),
            Self::Numerical => f.write_str("solved numerically"),
        }
    }
}

/// The term of a formula in `n` that grows fastest, if it is positive and grows at all.
pub(super) fn dominant(formula: &Formula) -> Option<Term> {
    let terms = formula.terms()?.into_iter();
    terms
        .max_by(|a, b| a.n.compare(b.n))
        .filter(|term| term.coefficient > 0.0 && term.n > Order::CONSTANT)
}

/// The work must keep up with each term of the overhead, so the most demanding term decides.
pub(super) fn derive(work: &Formula, overhead: &Formula) -> Option<Relation> {
    let work = dominant(work)?;
    let (costs, savings): (Vec<Term>, Vec<Term>) = overhead
        .terms()?
        .into_iter()
        .partition(|term| term.coefficient > 0.0);
    // A negative term, such as that of (p − 1)·σ, can be ignored only if a positive one outgrows it.
    let outgrown = |saving: &Term| costs.iter().any(|c| c.n >= saving.n && c.p >= saving.p);
    if !savings.iter().all(outgrown) {
        return None;
    }
    // Efficiency holds while each of these is at most 1/C.
    let shares: Vec<Term> = costs.iter().map(|cost| cost.times(work, -1.0)).collect();
    if shares
        .iter()
        .any(|s| s.n >= Order::CONSTANT && s.p > Order::CONSTANT)
    {
        return Some(Relation::Impossible);
    }
    let (growing, bounded): (Vec<Term>, Vec<Term>) =
        shares.into_iter().partition(|s| s.p > Order::CONSTANT);
    // A share that no size shrinks caps the efficiency, at a level that only numbers can tell.
    if bounded.iter().any(|share| share.n >= Order::CONSTANT) {
        return None;
    }
    let deciding = if growing.is_empty() { bounded } else { growing };
    let sizes = deciding.into_iter().map(size_against);
    let sizes: Vec<Growth> = sizes.collect::<Option<_>>()?;
    let most = sizes.into_iter().max_by(|a, b| a.compare_fully(*b))?;
    Some(Relation::AtLeast(most))
}

/// Solves `n^a · log^b n ≥ C·k·g(p)`, where `share` is `k·g(p) / (n^a · log^b n)`.
fn size_against(share: Term) -> Option<Growth> {
    let (a, b) = (-share.n.power, -share.n.log);
    let demand = Product::new(share.coefficient, 1.0, share.p);
    if share.n.log_log != 0.0 || share.p < Order::CONSTANT {
        return None;
    }
    if a == 0.0 {
        return Growth::exponential(Product::ONE.times(demand, 1.0 / b));
    }
    let mut size = Product::ONE.times(demand, 1.0 / a);
    if b != 0.0 {
        // To the leading order, the logarithm of the solution is that of this first guess.
        size = size.times(size.logarithm()?, -b / a);
    }
    Some(size.into())
}
