//! What ends a strand.

use super::{Access, Id};

/// An address is that of the construct in the program's code, or 0 where it is unknown.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// Nothing but the end of the strand.
    Lap,
    /// The runtime has started. The strand was its own, and a real run may have another runtime.
    Ready,
    /// There can be no honest profile, for this reason.
    Unsupported(&'static str),

    /// A parallel region begins, and makes a team. The runtime knows it by the address `call`.
    Fork { address: usize, call: usize },
    /// The thread begins its part of a region.
    Enter { team: Id, index: u32, size: u32 },
    /// The thread ends its part. A worker may report that long after the region has ended.
    Leave,
    /// The region that the thread began last has ended.
    Join,

    /// The thread begins its part of the loop or the sections at this address.
    Loop(usize),
    /// The thread has asked for a chunk of the loop. Chunks are handed out by ascending key.
    Chunk(i128),
    /// The thread reaches a `single`, and runs it or not.
    Single(bool),
    /// The loop or the `single` has no more for this thread.
    WorkDone,
    /// An iteration has waited for another.
    Doacross,
    /// The thread arrives at the barrier at this address.
    Barrier(usize),
    /// The strand was a step of a reduction, which counts even inside a barrier.
    Combined,
    /// The barrier lets the thread go.
    BarrierDone,

    /// Makes a task. One that is not deferred runs before its parent goes on.
    Spawn { address: usize, deferred: bool },
    /// The task loop at this address begins.
    Taskloop(usize),
    /// The addresses that a new task depends on. With 0, the current task itself waits for them.
    Depend(Id, &'a [(usize, Access)]),
    /// The thread goes on with `next`, or with its implicit task if that is 0.
    Switch { ended: Option<Id>, next: Id },
    /// A task group begins.
    Group,
    /// The task waits, until one of the next three.
    Wait,
    /// Its children have ended.
    ChildrenDone,
    /// Those that it depends on have ended.
    DependencesDone,
    /// All descendants in its innermost group have ended.
    GroupDone,

    /// The thread has got a lock. The strand was its wait.
    Acquired { lock: u64, address: usize },
    /// The thread has released this lock.
    Released(u64),
}
