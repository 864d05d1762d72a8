//! Files in and out: timings and task graphs from other tools, and workspan's own study store.

#![forbid(unsafe_code)]

pub mod duration;
pub mod graph;
pub mod input;
mod quote;
pub mod store;
pub mod table;
pub mod timings;
