//! Readers of task graphs.
