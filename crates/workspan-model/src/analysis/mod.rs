//! From a study to a verdict.
