//! A series-parallel expression in postfix, so that nothing recurses.

use std::collections::VecDeque;

use super::{Block, Cost};

/// The least that a strand weighs in the choice of what to fold, as its time can be negative.
const LIGHTEST_STRAND: f64 = 1e-9;

/// A block takes in guests up to this share of its work,
pub const GUEST_SHARE: f64 = 1.0 / 32.0;

/// and up to this much in all: about one steal, so that no schedule changes.
const GUEST_TIME: f64 = 2e-6;

/// One term of a postfix expression.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// An operand.
    Block(Box<Block>),
    /// The first operand ends before the second begins.
    Then,
    /// The operands may run at once. A worker runs the first and offers the second to thieves.
    Beside,
}

impl Op {
    pub(super) fn block(&self) -> Option<&Block> {
        match self {
            Self::Block(block) => Some(block),
            Self::Then | Self::Beside => None,
        }
    }

    fn combine(&self, first: &mut Block, second: &Block) {
        match self {
            Self::Beside => first.beside(second),
            _ => first.then(second),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Tape {
    pub ops: VecDeque<Op>,
    host: Option<Host>,
}

/// A block on the critical path.
///
/// The strands just before and after a fork are mostly a few nanoseconds long, and would be two
/// blocks in three. Put into such a block, they add the same to the work and to the span.
#[derive(Debug, Clone, Copy)]
struct Host {
    index: usize,
    /// How much more work it takes in.
    room: f64,
}

impl Host {
    fn new(index: usize, block: &Block) -> Self {
        let room = (block.cost().work * GUEST_SHARE).min(GUEST_TIME);
        Self { index, room }
    }
}

impl Tape {
    pub fn of(block: Block) -> Self {
        Self {
            host: Some(Host::new(0, &block)),
            ops: [Op::Block(Box::new(block))].into(),
        }
    }

    pub fn spelling(ops: Vec<Op>) -> Self {
        let ops = ops.into();
        Self { ops, host: None }
    }

    /// Takes in `guest`, which is in series with the whole expression, if it is short enough.
    pub fn host(&mut self, guest: &Block) -> bool {
        let work = guest.cost().work.abs();
        let Some(host) = (self.host.as_mut()).filter(|host| work < host.room && guest.wait == 0.0)
        else {
            return false;
        };
        let Some(Op::Block(block)) = self.ops.get_mut(host.index) else {
            return false;
        };
        host.room -= work;
        block.then(guest);
        true
    }

    /// The two under `operator`. The one at index `critical` is on the critical path.
    pub fn spliced(tapes: [Box<Self>; 2], operator: Op, critical: usize, grain: f64) -> Box<Self> {
        let host = tapes[critical].host.map(|host| Host {
            index: host.index + critical * tapes[0].ops.len(),
            ..host
        });
        let [mut first, mut second] = tapes;
        // Moving the shorter side keeps a lopsided recursion from taking quadratic time.
        let mut tape = if second.ops.len() <= first.ops.len() {
            first.ops.append(&mut second.ops);
            first
        } else {
            (first.ops.into_iter().rev()).for_each(|op| second.ops.push_front(op));
            second
        };
        tape.host = host;
        tape.push(operator, grain);
        tape
    }

    pub fn coarsen(&mut self, grain: f64) {
        let host = self.host.take();
        for (index, op) in std::mem::take(&mut self.ops).into_iter().enumerate() {
            if let Some(host) = host.filter(|host| host.index == index) {
                let index = self.ops.len();
                self.host = Some(Host { index, ..host });
            }
            self.push(op, grain);
        }
    }

    /// Appends `block operator` without growing, if the block folds into the last one.
    /// `is_critical` says whether the critical path then runs through it.
    pub fn absorb(&mut self, block: &Block, operator: &Op, is_critical: bool, grain: f64) -> bool {
        let folded = self.fold(block, operator, grain);
        if let Some(index) = folded.filter(|_| is_critical) {
            self.host = Some(Host::new(index, block));
        }
        folded.is_some()
    }

    fn push(&mut self, op: Op, grain: f64) {
        let has_operand = |last: &mut Op| op.block().is_none() && last.block().is_some();
        if let Some(Op::Block(last)) = self.ops.pop_back_if(has_operand) {
            let gone = self.ops.len();
            if let Some(kept) = self.fold(&last, &op, grain) {
                let host = self.host.iter_mut().filter(|host| host.index == gone);
                return host.for_each(|host| host.index = kept);
            }
            self.ops.push_back(Op::Block(last));
        }
        self.ops.push_back(op);
    }

    /// Folds `a b op` into `ab`, and `x a op b op` into `x ab op`. Returns the index of `ab`.
    fn fold(&mut self, b: &Block, op: &Op, grain: f64) -> Option<usize> {
        let index = self.ops.len() - 1 - usize::from(self.ops.back()? == op);
        match &mut self.ops[index] {
            Op::Block(a) if fit(a.cost(), b.cost(), grain) => op.combine(a, b),
            _ => return None,
        }
        Some(index)
    }
}

/// The value of a postfix expression, if it has exactly one.
pub fn total_of(ops: &[Op]) -> Option<Block> {
    let mut stack = Vec::new();
    for op in ops {
        if let Some(block) = op.block() {
            stack.push(block.clone());
        } else {
            let second = stack.pop()?;
            op.combine(stack.last_mut()?, &second);
        }
    }
    stack.pop().filter(|_| stack.is_empty())
}

/// Whether the two may be one block.
#[inline]
pub fn fit(first: Cost, second: Cost, grain: f64) -> bool {
    first.work + second.work < grain && (first.strands + second.strands) * LIGHTEST_STRAND < grain
}

/// Whether all that comes before a strand of this length, a wait too, can be its guest.
#[inline]
pub fn is_prelude(before: Cost, time: f64) -> bool {
    before.span <= time * GUEST_SHARE && before.work < GUEST_TIME
}
