//! A Cilk-style work-stealing runtime.
