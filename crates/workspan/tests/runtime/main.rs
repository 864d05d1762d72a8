//! The runtime through its public interface. Schedules are forced, never hoped for.

mod elision;
mod hazards;
mod join;
mod loops;
mod pool;
mod process;
mod profile;
mod reducer;
mod scope;
mod stress;
mod support;
mod waiting;
