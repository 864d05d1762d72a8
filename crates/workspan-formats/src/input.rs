//! A file as text, within a size limit.
