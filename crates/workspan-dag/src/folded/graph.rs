//! The folded graph, and how two of them combine.

use super::tape::{Tape, fit, is_prelude, total_of};
use super::{Block, Cost, Op, Share};

/// A series-parallel graph of [`Block`]s.
///
/// Wherever a `grain` is given, neighbours whose work together is under it become one block.
#[derive(Debug, Clone, Default)]
pub struct Folded {
    total: Block,
    /// Absent while the graph is just `total`, as nearly all that a recorder combines are.
    tape: Option<Box<Tape>>,
}

impl From<Block> for Folded {
    #[inline]
    fn from(total: Block) -> Self {
        Self { total, tape: None }
    }
}

impl PartialEq for Folded {
    fn eq(&self, other: &Self) -> bool {
        self.ops() == other.ops()
    }
}

impl Folded {
    /// The graph that `ops` spell, or `None` unless they are one whole expression.
    pub fn from_ops(ops: Vec<Op>) -> Option<Self> {
        Some(Self {
            total: total_of(&ops)?,
            tape: Some(Box::new(Tape::spelling(ops))),
        })
    }

    /// Its expression.
    pub fn ops(&self) -> Vec<Op> {
        self.clone().take_tape().ops.into()
    }

    /// The whole graph as one block.
    #[inline]
    pub fn total(&self) -> &Block {
        &self.total
    }

    /// How many terms it holds apart from its total. O(1).
    pub fn terms(&self) -> usize {
        self.tape.as_ref().map_or(0, |tape| tape.ops.len())
    }

    /// How many shares its blocks hold, which is what memory and file size follow.
    pub fn weight(&self) -> usize {
        let ops = self.tape.iter().flat_map(|tape| &tape.ops);
        ops.filter_map(Op::block).map(Block::share_count).sum()
    }

    /// Appends a strand.
    #[inline(always)]
    pub fn add_strand(&mut self, context: u32, time: f64, grain: f64) {
        let (total, strand) = (&mut self.total, Cost::strand(time));
        let so_far = total.cost();
        if self.tape.is_none() && (fit(so_far, strand, grain) || is_prelude(so_far, time)) {
            total.add(context, strand);
        } else {
            self.splice_series(&mut Block::new(context, strand).into(), grain);
        }
    }

    /// Becomes itself followed by `next`, which is used up.
    #[inline(always)]
    pub fn then(&mut self, next: &mut Self, grain: f64) {
        if self.folds_with(next, grain) {
            self.total.then(&next.total);
        } else {
            self.splice_series(next, grain);
        }
    }

    /// Becomes itself in parallel with `other`, which is used up.
    #[inline(always)]
    pub fn beside(&mut self, other: &mut Self, grain: f64) {
        if self.folds_with(other, grain) {
            self.total.beside(&other.total);
        } else {
            self.splice_parallel(other, grain);
        }
    }

    /// Folds it again, to a coarser grain.
    pub fn coarsen(&mut self, grain: f64) {
        (self.tape.iter_mut()).for_each(|tape| tape.coarsen(grain));
    }

    /// The same shape with each share's cost changed. The critical path may move.
    pub fn map(&self, change: impl Fn(Share) -> Cost) -> Self {
        let mut ops = self.ops();
        for op in &mut ops {
            if let Op::Block(block) = op {
                **block = block.map(&change);
            }
        }
        Self::from_ops(ops).expect("the shape is unchanged")
    }

    #[inline]
    fn folds_with(&self, other: &Self, grain: f64) -> bool {
        self.tape.is_none()
            && other.tape.is_none()
            && fit(self.total.cost(), other.total.cost(), grain)
    }

    #[inline(never)]
    fn splice_series(&mut self, next: &mut Self, grain: f64) {
        let is_done = match (&mut self.tape, &mut next.tape) {
            (Some(tape), None) => {
                tape.host(&next.total) || tape.absorb(&next.total, &Op::Then, true, grain)
            }
            (None, Some(tape)) => {
                let is_hosted = tape.host(&self.total);
                self.tape = next.tape.take_if(|_| is_hosted);
                is_hosted
            }
            _ => false,
        };
        if !is_done {
            self.splice(next, Op::Then, true, grain);
        }
        self.total.then(&next.total);
    }

    #[inline(never)]
    fn splice_parallel(&mut self, other: &mut Self, grain: f64) {
        let is_longer = other.total.cost().span > self.total.cost().span;
        let tape = self.tape.as_mut().filter(|_| other.tape.is_none());
        if !tape.is_some_and(|tape| tape.absorb(&other.total, &Op::Beside, is_longer, grain)) {
            self.splice(other, Op::Beside, is_longer, grain);
        }
        self.total.beside(&other.total);
    }

    fn splice(&mut self, other: &mut Self, operator: Op, is_critical: bool, grain: f64) {
        let tapes = [self.take_tape(), other.take_tape()];
        self.tape = Some(Tape::spliced(tapes, operator, is_critical.into(), grain));
    }

    fn take_tape(&mut self) -> Box<Tape> {
        (self.tape.take()).unwrap_or_else(|| Box::new(Tape::of(self.total.clone())))
    }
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
        let mut other = random_graph(random, strands - left, grain);
        match random.below(2) {
            0 => graph.then(&mut other, grain),
            _ => graph.beside(&mut other, grain),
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
    fn the_instants_between_forks_take_no_blocks_and_stay_on_the_critical_path() {
        fn tree(leaves: std::ops::Range<u32>) -> Folded {
            let middle = leaves.start.midpoint(leaves.end);
            if leaves.len() == 1 {
                return Block::new(1, Cost::strand(f64::from(1 + middle * 37 % 64))).into();
            }
            let (mut graph, mut halves) = (Folded::default(), tree(leaves.start..middle));
            halves.beside(&mut tree(middle..leaves.end), 0.0);
            graph.add_strand(0, INSTANT, 0.0);
            graph.then(&mut halves, 0.0);
            graph.add_strand(0, INSTANT, 0.0);
            graph
        }
        const INSTANT: f64 = 1.0 / (1 << 24) as f64;
        let graph = tree(0..64);
        assert_eq!(graph.terms(), 2 * 64 - 1);
        let spans = shares(&graph).into_iter().map(|share| share.cost.span);
        assert_eq!(Vec::from_iter(spans), [12.0 * INSTANT, 64.0]);
    }

    #[test]
    fn only_a_whole_expression_is_a_graph() {
        let block = || Op::Block(Box::default());
        assert!(Folded::from_ops(vec![block(), block(), Op::Then]).is_some());
        for ops in [vec![], vec![block(), block()], vec![block(), Op::Beside]] {
            assert_eq!(Folded::from_ops(ops), None);
        }
    }
}
