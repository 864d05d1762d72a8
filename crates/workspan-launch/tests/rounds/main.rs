//! Whole studies on a fake executor, from the plan through the store to the analysis.

mod fake;
mod planning;
mod repeats;
mod verdicts;
