//! `workspan-rayon`, under the name that rayon asks for.

pub use workspan_rayon::*;
