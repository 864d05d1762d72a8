//! The runtime through its public interface. Schedules are forced, never hoped for.

mod stress;
mod support;
