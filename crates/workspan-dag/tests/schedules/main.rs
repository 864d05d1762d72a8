//! Paths and schedules, against worked examples, brute force and published optima.

mod check;
mod examples;
mod properties;
mod published;
