//! The scaling section of an allocation proposal.
