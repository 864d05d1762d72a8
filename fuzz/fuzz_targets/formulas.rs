//! One formula a line. Three of them are a work, an overhead and a memory for the solver.

#![no_main]

use workspan_model::formula::Formula;
use workspan_model::isoefficiency::{self, Goal, System};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut formulas = Vec::new();
    for line in text.lines() {
        match line.parse::<Formula>() {
            Ok(formula) => {
                let _ = (formula.at(1000.0, 8.0), formula.to_string());
                formulas.push(formula);
            }
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    if let Ok([work, overhead, memory]) = <[Formula; 3]>::try_from(formulas)
        && let Ok(system) = System::new("", work, overhead, memory)
    {
        let _ = isoefficiency::rank(vec![system], &Goal::default());
    }
});
