//! The summary of a subgraph, and how two summaries combine.

use std::ops::{AddAssign, SubAssign};

use crate::WorkSpan;

/// Work and span, and how many strands each is the sum of.
///
/// A time can be slightly negative: the probe's mean cost is taken from every strand, and to
/// clamp each one would add the clock's jitter up instead of averaging it out.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cost {
    /// The time of all strands.
    pub work: f64,
    /// The time on the longest path.
    pub span: f64,
    /// How many strands there are.
    pub strands: f64,
    /// How many of them are on that path.
    pub steps: f64,
}

impl Cost {
    /// One strand.
    #[inline]
    pub fn strand(time: f64) -> Self {
        Self {
            work: time,
            span: time,
            strands: 1.0,
            steps: 1.0,
        }
    }

    /// The two times.
    pub fn work_span(self) -> WorkSpan {
        WorkSpan {
            work: self.work,
            span: self.span,
        }
    }

    #[inline]
    fn off_the_path(self) -> Self {
        Self {
            span: 0.0,
            steps: 0.0,
            ..self
        }
    }

    fn path_only(self) -> Self {
        Self {
            work: 0.0,
            strands: 0.0,
            ..self
        }
    }
}

impl AddAssign for Cost {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.work += other.work;
        self.span += other.span;
        self.strands += other.strands;
        self.steps += other.steps;
    }
}

impl SubAssign for Cost {
    fn sub_assign(&mut self, other: Self) {
        self.work -= other.work;
        self.span -= other.span;
        self.strands -= other.strands;
        self.steps -= other.steps;
    }
}

/// What one calling context contributes to a [`Block`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Share {
    /// An index into the recording's contexts.
    pub context: u32,
    /// Its strands, and their part of the block's longest path.
    pub cost: Cost,
}

/// A subgraph without its shape.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Block {
    cost: Cost,
    /// The most stealable continuations on any path through it.
    pub steals: f64,
    /// The first part of the span, during which it only waits to be spawned.
    pub wait: f64,
    /// Owns all that `others` does not, so that a block of one context allocates nothing.
    context: u32,
    others: Vec<Share>,
}

impl Block {
    /// A block that belongs to one context.
    #[inline]
    pub fn new(context: u32, cost: Cost) -> Self {
        Self {
            cost,
            context,
            ..Self::default()
        }
    }

    /// Its work and span.
    #[inline]
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// Its span if every continuation is stolen at this cost.
    pub fn burdened_span(&self, steal: f64) -> f64 {
        self.cost.span + self.steals * steal
    }

    /// The contexts that its cost is divided among. There is at least one.
    pub fn shares(&self) -> impl Iterator<Item = Share> + '_ {
        let mut first = Share {
            context: self.context,
            cost: self.cost,
        };
        (self.others.iter()).for_each(|other| first.cost -= other.cost);
        [first].into_iter().chain(self.others.iter().copied())
    }

    /// Adds a cost in series.
    #[inline]
    pub fn add(&mut self, context: u32, cost: Cost) {
        if context != self.context {
            self.credit(context, cost);
        }
        self.cost += cost;
    }

    /// Becomes itself followed by `next`.
    #[inline]
    pub fn then(&mut self, next: &Self) {
        self.absorb(next, |cost| cost);
        self.steals += next.steals;
        self.wait += next.wait;
    }

    /// Becomes itself in parallel with `other`.
    #[inline(always)]
    pub fn beside(&mut self, other: &Self) {
        let both_wait = self.wait > 0.0 && other.wait > 0.0;
        if other.cost.span > self.cost.span {
            self.cost = self.cost.off_the_path();
            for share in &mut self.others {
                share.cost = share.cost.off_the_path();
            }
            self.absorb(other, |cost| cost);
            self.wait = other.wait;
        } else {
            self.absorb(other, Cost::off_the_path);
        }
        self.steals = self.steals.max(other.steals);
        if !both_wait {
            self.wait = 0.0;
        }
    }

    /// Lengthens a wait by the longest path through `earlier`, whose work is counted elsewhere.
    #[inline]
    pub fn wait_for(&mut self, earlier: &Self) {
        self.absorb(earlier, Cost::path_only);
        self.steals += earlier.steals;
        self.wait += earlier.cost.span;
    }

    /// The same block with each share's cost changed. A wait keeps its proportion of the span.
    pub fn map(&self, change: impl Fn(Share) -> Cost) -> Self {
        let mut block = Self::new(self.context, Cost::default());
        for share in self.shares() {
            block.add(share.context, change(share));
        }
        block.steals = self.steals;
        if self.wait > 0.0 && self.cost.span > 0.0 {
            block.wait = block.cost.span * (self.wait / self.cost.span).min(1.0);
        }
        block
    }

    pub(super) fn share_count(&self) -> usize {
        1 + self.others.len()
    }

    #[inline(always)]
    fn absorb(&mut self, other: &Self, part: impl Fn(Cost) -> Cost) {
        if other.others.is_empty() {
            self.add(other.context, part(other.cost));
        } else {
            self.absorb_shares(other, part);
        }
    }

    fn absorb_shares(&mut self, other: &Self, part: impl Fn(Cost) -> Cost) {
        for share in other.shares() {
            self.add(share.context, part(share.cost));
        }
    }

    #[inline]
    fn credit(&mut self, context: u32, cost: Cost) {
        if self.cost == Cost::default() && self.others.is_empty() {
            self.context = context;
        } else if let Some(share) = self.others.iter_mut().find(|s| s.context == context) {
            share.cost += cost;
        } else if cost != Cost::default() {
            self.others.push(Share { context, cost });
        }
    }
}
