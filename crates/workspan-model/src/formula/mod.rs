//! Formulas in n and p.
