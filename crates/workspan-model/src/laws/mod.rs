//! The classic laws.
