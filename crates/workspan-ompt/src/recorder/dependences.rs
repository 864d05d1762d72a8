//! The order that `depend` clauses put on sibling tasks.
//!
//! It is rebuilt from the addresses, because the runtime reports no edge from a task that has
//! already ended.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use workspan_dag::folded::Block;

/// How a task uses an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// `in`.
    Read,
    /// `out` and `inout`.
    Write,
    /// `inoutset`.
    Set,
    /// `mutexinoutset`: in any order, but one at a time.
    Exclusive,
}

/// The longest path to the end of any of a set of tasks, of those that have ended.
#[derive(Clone, Default)]
struct Finish(Arc<Mutex<Block>>);

impl Finish {
    fn path(&self) -> MutexGuard<'_, Block> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The latest tasks that use an address in one way, and those that they wait for.
struct Users {
    access: Access,
    latest: Finish,
    earlier: Finish,
}

/// The users of each address, among one task's children.
#[derive(Default)]
pub struct Table(HashMap<usize, Users>);

/// One task's dependences.
#[derive(Default)]
pub struct Edges {
    waits_for: Vec<Finish>,
    belongs_to: Vec<Finish>,
}

impl Table {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Enters a new task.
    pub fn add(&mut self, accesses: &[(usize, Access)]) -> Edges {
        let mut edges = Edges::default();
        for &(address, access) in accesses {
            let users = self.0.entry(address).or_insert_with(|| Users {
                access,
                latest: Finish::default(),
                earlier: Finish::default(),
            });
            if access != users.access || access == Access::Write {
                users.earlier = std::mem::take(&mut users.latest);
                users.access = access;
            }
            edges.waits_for.push(users.earlier.clone());
            if access == Access::Exclusive {
                edges.waits_for.push(users.latest.clone());
            }
            edges.belongs_to.push(users.latest.clone());
        }
        edges
    }
}

impl Edges {
    /// Lengthens `path` to the end of the last task that this one waits for.
    pub fn wait(&self, path: &mut Block) {
        (self.waits_for.iter()).for_each(|finish| lengthen(path, &finish.path()));
    }

    /// The task has ended, at the end of `path`.
    pub fn finish(&self, path: &Block) {
        (self.belongs_to.iter()).for_each(|finish| lengthen(&mut finish.path(), path));
    }
}

fn lengthen(path: &mut Block, other: &Block) {
    if other.cost().span > path.cost().span {
        *path = Block::default();
        path.wait_for(other);
    }
}
