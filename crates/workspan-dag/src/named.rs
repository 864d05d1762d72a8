//! A graph as its owner knows it: with names and a unit.

use std::hint::black_box;

use crate::{Task, TaskGraph};

/// A graph that came from a file.
#[derive(Debug, Clone)]
pub struct NamedGraph {
    /// The tasks and their dependencies.
    pub graph: TaskGraph,
    /// What each task is called.
    pub names: Names,
    /// What the file shows beside each name. It is empty for none, and may end before the last task.
    pub labels: Vec<String>,
    /// The unit of the costs, such as "ms", where the file has one.
    pub unit: Option<String>,
    /// What was assumed or left out in reading it, in whole sentences.
    pub notes: Vec<String>,
}

impl NamedGraph {
    /// What the file shows for `task`, if that is not its name.
    pub fn label(&self, task: Task) -> Option<&str> {
        let label = self.labels.get(task as usize)?;
        (!label.is_empty()).then_some(label)
    }
}

/// The name of each task, all in one allocation.
#[derive(Debug, Clone, Default)]
pub struct Names {
    text: String,
    ends: Vec<u32>,
}

impl Names {
    /// Names the next task, and returns it.
    ///
    /// # Panics
    /// If the names together outgrow 4 GiB.
    pub fn push(&mut self, name: &str) -> Task {
        self.text.push_str(name);
        (self.ends).push(u32::try_from(self.text.len()).expect("names within 4 GiB"));
        (self.ends.len() - 1) as Task
    }

    /// The name of `task`.
    #[inline]
    pub fn get(&self, task: Task) -> &str {
        let start = task.checked_sub(1).map_or(0, |t| self.ends[t as usize]);
        &self.text[start as usize..self.ends[task as usize] as usize]
    }

    /// Loads the names of `tasks` into the cache, with the misses overlapping.
    pub fn prefetch(&self, tasks: &[Task]) {
        for &task in tasks {
            black_box(self.ends[task as usize]);
        }
        for &task in tasks {
            let last = self.ends[task as usize].wrapping_sub(1) as usize;
            black_box(self.text.as_bytes().get(last).copied());
        }
    }

    /// How many tasks have a name.
    pub fn count(&self) -> usize {
        self.ends.len()
    }
}
