//! Task graphs: work, span, the critical path, schedules and a work-stealing simulator.
//! No I/O, no clock and no dependencies.
//!
//! ```
//! use workspan_dag::{Stealing, TaskGraph};
//!
//! // Tasks 0 and 1 take 4 and 3; task 2 takes 1 and waits for both.
//! let graph = TaskGraph::new(vec![4.0, 3.0, 1.0], vec![(0, 2), (1, 2)])?;
//! assert_eq!(graph.work_span().parallelism(), 1.6);
//!
//! let stealing = Stealing { steal_cost: 0.5, seed: 1 };
//! assert_eq!(stealing.simulate(&graph, 2).schedule.makespan, 5.0);
//! # Ok::<(), workspan_dag::GraphError>(())
//! ```

#![forbid(unsafe_code)]

mod analysis;
pub mod folded;
mod graph;
mod grid;
mod named;
mod occupancy;
mod paths;
mod random;
mod schedule;
mod stealing;
mod work_span;

pub use analysis::{GraphAnalysis, LARGE_GRAPH, Outcome, Saturation};
pub use graph::{GraphError, Task, TaskGraph};
pub use named::{NamedGraph, Names};
pub use occupancy::Occupancy;
pub use paths::Paths;
pub use random::Random;
pub use schedule::{Best, Placement, Schedule, Scheduler};
pub use stealing::{Simulation, Stealing};
pub use work_span::WorkSpan;
