//! The laws as documents.
