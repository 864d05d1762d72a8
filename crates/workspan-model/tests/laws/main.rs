//! The laws, formulas and isoefficiency: textbook examples, bad input and identities.

mod calculator;
mod formulas;
mod identities;
mod isoefficiency;
mod textbook;

use workspan_model::laws::{Curve, Given, Law, Quantity};

const AMDAHL: Law = Law::Amdahl { overhead: None };

fn given(values: &[(Quantity, f64)]) -> Given {
    let add = |given: Given, &(quantity, value): &(Quantity, f64)| given.with(quantity, [value]);
    values.iter().fold(Given::default(), add)
}

/// The curve for one value of each quantity.
#[track_caller]
fn ask(law: &Law, values: &[(Quantity, f64)]) -> Curve {
    law.answer(&given(values), None).unwrap().remove(0)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    let near = (actual - expected).abs() <= tolerance;
    assert!(near, "{actual} is not {expected} ± {tolerance}");
}
