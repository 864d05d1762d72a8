//! A task graph's analysis as a document.
