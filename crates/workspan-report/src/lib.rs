//! Shows results. Each kind of result becomes a [`document::Document`], which every output format
//! renders, so that no figure is computed or worded twice.

#![forbid(unsafe_code)]

// What can be shown.
pub mod chart;
pub mod document;
pub mod table;

// How it is shown.
pub mod export;
pub mod figures;
pub mod html;
pub mod markup;
pub mod spreadsheet;
pub mod svg;
pub mod terminal;

// Each kind of result.
pub mod compare;
pub mod forecast;
pub mod graph;
mod hybrid;
pub mod kernel;
pub mod law;
pub mod profile;
pub mod proposal;
pub mod study;
