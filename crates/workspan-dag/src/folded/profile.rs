//! All that a profile holds, before anything is concluded from it.

use super::{Cost, Folded};

/// A program's recorded graphs, and what is needed to forecast from them on any machine.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Profile {
    /// The command that was profiled.
    pub command: String,
    /// Labelled facts about the machine and the method.
    pub facts: Vec<(String, String)>,
    /// How many CPUs the real runs could use.
    pub cpus: u32,
    /// What the scheduler costs on that machine.
    pub costs: Costs,
    /// One graph, or one for each worker count where the graph depends on that.
    pub recordings: Vec<Recording>,
    /// Real runs, without the probes.
    pub timings: Vec<Timing>,
}

/// What the scheduler's operations cost.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Costs {
    /// A `join` that nobody steals from.
    pub join: f64,
    /// A `spawn` that nobody steals.
    pub spawn: f64,
    /// From offering a task until a thief runs it.
    pub steal: f64,
}

/// One real run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// How many workers it had. Never 0.
    pub workers: u32,
    /// From the start of the program to its exit.
    pub wall: f64,
    /// How much of that its main thread was ready to run but had no CPU.
    pub preempted: f64,
}

/// One graph with the names of its parts.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recording {
    /// The worker count that the program split its work for, if the graph depends on it.
    pub workers: Option<u32>,
    /// How many runs were recorded.
    pub runs: u32,
    /// Whether each strand has its least time of those runs. Otherwise all are from one run.
    pub merged: bool,
    /// How far interruptions may still have lengthened a strand.
    pub noise: f64,
    /// What was taken from each strand for the probe that timed it.
    pub probe: f64,
    /// The call sites, named regions and serial stretches.
    pub sites: Vec<Site>,
    /// The calling contexts that the graph's shares refer to.
    pub contexts: Vec<Context>,
    /// Time held in locks, which the graph does not show.
    pub locks: Vec<Lock>,
    /// What could not be measured honestly.
    pub caveats: Vec<Caveat>,
    /// The graph.
    pub graph: Folded,
}

/// A place in the program that strands belong to.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Site {
    /// What is there.
    pub kind: SiteKind,
    /// A region's name, or the function's where there is no source line. Often empty.
    pub name: String,
    /// Where it is. A serial stretch has no place of its own.
    pub place: Place,
    /// How often it was reached.
    pub visits: u64,
    /// How many of the visits were not inside another visit.
    pub calls: u64,
    /// The sum over those calls, with all that they contain. The span is of each call by itself.
    pub total: Cost,
    /// The stealable continuations on those spans.
    pub steals: f64,
}

/// The kinds of [`Site`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum SiteKind {
    /// A fork of two closures.
    #[default]
    Join,
    /// A parallel loop, which the runtime splits.
    Loop,
    /// A scope: its own strands are those of its body.
    Scope,
    /// A spawn: its own strands are those of its tasks.
    Spawn,
    /// A region that the user named.
    Region,
    /// A lock or a critical section.
    Lock,
    /// An OpenMP parallel region: its calls' spans are for a team of the recording's workers.
    Parallel,
    /// A barrier: its own strands are those that end at it.
    Barrier,
    /// Code outside all parallel constructs.
    Serial(Stretch),
}

impl SiteKind {
    /// Its name in files, JSON and sentences.
    pub fn word(self) -> &'static str {
        match self {
            Self::Join => "join",
            Self::Loop => "loop",
            Self::Scope => "scope",
            Self::Spawn => "spawn",
            Self::Region => "region",
            Self::Lock => "lock",
            Self::Parallel => "parallel",
            Self::Barrier => "barrier",
            Self::Serial(_) => "serial",
        }
    }
}

/// The sites around a serial stretch, by their indices. None is itself a stretch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Stretch {
    /// The named region that it lies in.
    pub within: Option<u32>,
    /// What ended before it, unless it begins the program or the region.
    pub after: Option<u32>,
    /// What began after it, unless it ends the program or the region.
    pub before: Option<u32>,
}

/// A position in a source file or, without debug information, in a binary.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Place {
    /// The source file as the compiler saw it, or the binary.
    pub file: String,
    /// From 1, or 0 where it is unknown.
    pub line: u32,
    /// From 1, or 0 where it is unknown.
    pub column: u32,
    /// The offset of the code in its binary, for a site that was found from an address.
    pub address: Option<u64>,
    /// The text of the line, if the file was at hand.
    pub source: String,
}

/// A site as reached through a chain of others, in which no site occurs twice.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Context {
    /// An earlier context.
    pub parent: Option<u32>,
    /// An index into the sites.
    pub site: u32,
}

/// The time for which one lock was held. No number of workers finishes sooner.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lock {
    /// An index into the sites.
    pub site: u32,
    /// The sum over all its holders.
    pub held: f64,
}

/// A reason why the graph does not tell the whole truth.
#[derive(Debug, Clone, PartialEq)]
pub struct Caveat {
    /// The site that it is about, unless it is about the whole program.
    pub site: Option<u32>,
    /// What happened and what that means for the figures, in whole sentences.
    pub text: String,
    /// What to do about it, in whole sentences.
    pub next_step: String,
}
