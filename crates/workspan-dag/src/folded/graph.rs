//! The folded graph: a series-parallel expression in postfix, so that nothing recurses.

use std::collections::VecDeque;

use super::{Block, Cost, Share};

/// The least that a strand weighs in the choice of what to fold, as its time can be negative.
const LIGHTEST_STRAND: f64 = 1e-9;

/// One term of a postfix expression.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// An operand.
    Block(Block),
    /// The first operand ends before the second begins.
    Then,
    /// The operands may run at once. A worker runs the first and offers the second to thieves.
    Beside,
}

/// A series-parallel graph of [`Block`]s.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Folded {
    total: Block,
    /// Empty while the graph is just `total`.
    tape: VecDeque<Op>,
}

impl From<Block> for Folded {
    #[inline]
    fn from(total: Block) -> Self {
        let tape = VecDeque::new();
        Self { total, tape }
    }
}

impl Folded {
    /// The graph that `ops` spell, or `None` unless they are one whole expression.
    pub fn from_ops(ops: Vec<Op>) -> Option<Self> {
        Some(Self {
            total: total_of(&ops)?,
            tape: ops.into(),
        })
    }

    /// Its expression.
    pub fn ops(&self) -> Vec<Op> {
        self.clone().into_tape().into()
    }

    /// The whole graph as one block.
    #[inline]
    pub fn total(&self) -> &Block {
        &self.total
    }

    /// How many terms it holds apart from its total. O(1).
    pub fn terms(&self) -> usize {
        self.tape.len()
    }

    /// How many shares its blocks hold, which is what memory and file size follow.
    pub fn weight(&self) -> usize {
        let shares = |op: &Op| match op {
            Op::Block(block) => block.share_count(),
            Op::Then | Op::Beside => 0,
        };
        self.tape.iter().map(shares).sum()
    }

    /// Appends a strand. Neighbours whose work together is under `grain` become one block.
    #[inline]
    pub fn add_strand(&mut self, context: u32, time: f64, grain: f64) {
        let strand = Cost::strand(time);
        let blank = self.total.cost().strands == 0.0 && self.total.wait == 0.0;
        if self.tape.is_empty() && (blank || fit(self.total.cost(), strand, grain)) {
            self.total.add(context, strand);
        } else {
            self.then(Block::new(context, strand).into(), grain);
        }
    }

    /// Becomes itself followed by `next`.
    #[inline]
    pub fn then(&mut self, next: Self, grain: f64) {
        if self.folds_with(&next, grain) {
            self.total.then(&next.total);
        } else {
            self.splice(next, Op::Then, grain);
        }
    }

    /// Becomes itself in parallel with `other`.
    #[inline]
    pub fn beside(&mut self, other: Self, grain: f64) {
        if self.folds_with(&other, grain) {
            self.total.beside(&other.total);
        } else {
            self.splice(other, Op::Beside, grain);
        }
    }

    /// Folds it again, to a coarser grain.
    pub fn coarsen(&mut self, grain: f64) {
        for _ in 0..self.tape.len() {
            let Some(op) = self.tape.pop_front() else {
                break;
            };
            // What has been folded queues up behind what has not.
            push_folding(&mut self.tape, op, grain);
        }
    }

    /// The same shape with each share's cost changed. The critical path may move.
    pub fn map(&self, change: impl Fn(Share) -> Cost) -> Self {
        let changed = self.ops().into_iter().map(|op| match op {
            Op::Block(block) => Op::Block(block.map(&change)),
            operator => operator,
        });
        Self::from_ops(changed.collect()).expect("the shape is unchanged")
    }

    #[inline]
    fn folds_with(&self, other: &Self, grain: f64) -> bool {
        self.tape.is_empty()
            && other.tape.is_empty()
            && fit(self.total.cost(), other.total.cost(), grain)
    }

    fn splice(&mut self, other: Self, operator: Op, grain: f64) {
        if self.tape.is_empty() {
            self.tape.push_back(Op::Block(self.total.clone()));
        }
        combine(&mut self.total, &other.total, &operator);
        if other.tape.is_empty() {
            self.tape.push_back(Op::Block(other.total));
        } else if other.tape.len() <= self.tape.len() {
            self.tape.extend(other.tape);
        } else {
            // Moving the shorter side keeps a lopsided recursion from taking quadratic time.
            let front = std::mem::replace(&mut self.tape, other.tape);
            (front.into_iter().rev()).for_each(|op| self.tape.push_front(op));
        }
        push_folding(&mut self.tape, operator, grain);
    }

    fn into_tape(mut self) -> VecDeque<Op> {
        if self.tape.is_empty() {
            self.tape.push_back(Op::Block(self.total));
        }
        self.tape
    }
}

/// The value of a postfix expression, if it has exactly one.
pub(super) fn total_of(ops: &[Op]) -> Option<Block> {
    let mut stack = Vec::new();
    for op in ops {
        if let Op::Block(block) = op {
            stack.push(block.clone());
        } else {
            let second = stack.pop()?;
            combine(stack.last_mut()?, &second, op);
        }
    }
    stack.pop().filter(|_| stack.is_empty())
}

#[inline]
fn fit(first: Cost, second: Cost, grain: f64) -> bool {
    first.work + second.work < grain && (first.strands + second.strands) * LIGHTEST_STRAND < grain
}

fn combine(first: &mut Block, second: &Block, operator: &Op) {
    match operator {
        Op::Beside => first.beside(second),
        _ => first.then(second),
    }
}

/// Appends `op`. An operator folds `a b op` into one block, and `x a op b op` into `x ab op`.
fn push_folding(tape: &mut VecDeque<Op>, op: Op, grain: f64) {
    if !matches!(op, Op::Block(_)) {
        let mut back = tape.iter_mut().rev();
        let (second, first) = match (back.next(), back.next(), back.next()) {
            (second, Some(Op::Block(first)), _) => (second, Some(first)),
            (second, Some(same), Some(Op::Block(first))) if *same == op => (second, Some(first)),
            _ => (None, None),
        };
        if let (Some(first), Some(Op::Block(second))) = (first, second)
            && fit(first.cost(), second.cost(), grain)
        {
            combine(first, second, &op);
            tape.pop_back();
            return;
        }
    }
    tape.push_back(op);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    /// A random graph of whole times, so that sums are exact, and all distinct enough not to tie.
    fn random_graph(random: &mut Random, strands: usize, grain: f64) -> Folded {
        if strands == 1 {
            let time = 1.0 + random.below(1_000_000) as f64;
            return Block::new(random.below(4) as u32, Cost::strand(time)).into();
        }
        let left = 1 + random.below(strands - 1);
        let mut graph = random_graph(random, left, grain);
        let other = random_graph(random, strands - left, grain);
        match random.below(2) {
            0 => graph.then(other, grain),
            _ => graph.beside(other, grain),
        }
        graph
    }

    fn shares(graph: &Folded) -> Vec<Share> {
        let mut shares: Vec<_> = total_of(&graph.ops()).unwrap().shares().collect();
        shares.sort_by_key(|share| share.context);
        shares
    }

    #[test]
    fn folding_keeps_every_contexts_work_and_span() {
        for seed in 0..20 {
            let exact = random_graph(&mut Random::new(seed), 500, 0.0);
            assert_eq!(exact.weight(), 500);
            let mut folded = random_graph(&mut Random::new(seed), 500, 5e6);
            assert!(folded.terms() < exact.terms() / 2);
            assert_eq!(shares(&folded), shares(&exact));
            assert_eq!(folded.total().cost(), exact.total().cost());
            folded.coarsen(f64::INFINITY);
            assert_eq!((folded.terms(), shares(&folded)), (1, shares(&exact)));
        }
    }

    #[test]
    fn a_long_series_folds_into_blocks_of_the_grain() {
        let mut graph = Folded::default();
        (0..1000).for_each(|_| graph.add_strand(0, 1.0, 100.5));
        assert_eq!((graph.weight(), graph.total().cost().span), (10, 1000.0));
    }

    #[test]
    fn only_a_whole_expression_is_a_graph() {
        let block = || Op::Block(Block::default());
        assert!(Folded::from_ops(vec![block(), block(), Op::Then]).is_some());
        for ops in [vec![], vec![block(), block()], vec![block(), Op::Beside]] {
            assert_eq!(Folded::from_ops(ops), None);
        }
    }
}
