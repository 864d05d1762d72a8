//! A profile as a document.
