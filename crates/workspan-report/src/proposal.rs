//! The scaling section of a proposal.
