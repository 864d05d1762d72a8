//! Shows results. Each kind of result becomes a [`document::Document`], which every output format
//! renders, so that no figure is computed or worded twice.

#![forbid(unsafe_code)]

pub mod compare;
pub mod figures;
pub mod forecast;
pub mod graph;
pub mod law;
pub mod proposal;
