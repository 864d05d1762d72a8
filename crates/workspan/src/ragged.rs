//! Ragged arrays.
