//! Who wins where.
