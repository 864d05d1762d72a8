//! Isoefficiency.
