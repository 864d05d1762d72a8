//! Profiling a command.
