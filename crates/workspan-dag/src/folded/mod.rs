//! Graphs that are folded while a program runs, so that 10⁹ strands fit in a few megabytes.
//!
//! A [`Folded`] graph is series-parallel. Its leaves are [`Block`]s, each of which sums up a
//! subgraph whose work is under a grain. Folding loses the shape inside a block, but never work,
//! span, or the [`Share`] that each calling context has of them.
//!
//! A spawn or a dependence that is not series-parallel becomes a *wait*: the task runs beside its
//! whole scope, after a delay as long as the path that led to it. The span stays exact.
//!
//! All times are seconds.

mod block;
mod forecast;
mod graph;
mod profile;
mod tape;

pub use block::{Block, Cost, Share};
pub use graph::Folded;
pub use profile::{
    Caveat, Context, Costs, Lock, Place, Profile, Recording, Site, SiteKind, Stretch, Timing,
};
pub use tape::Op;
