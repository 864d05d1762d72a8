//! A study on disk.
