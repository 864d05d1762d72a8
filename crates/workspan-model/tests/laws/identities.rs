//! What holds for every input.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use workspan_model::formula::Formula;
use workspan_model::isoefficiency::{Goal, Relation, System, rank};
use workspan_model::laws::Quantity::*;
use workspan_model::laws::{Law, amdahl, gustafson, karp_flatt, usl, weak_scaling};

use crate::isoefficiency::system;
use crate::{AMDAHL, ask, assert_near};

fn close(actual: f64, expected: f64) {
    assert_near(actual, expected, 1e-6 * expected.abs());
}

fn formula() -> impl Strategy<Value = String> {
    let leaf =
        prop::sample::select(vec!["n", "p", "0", "2", "0.5", "1e300"]).prop_map(String::from);
    leaf.prop_recursive(4, 16, 2, |inner| {
        let operator = prop::sample::select(vec!["+", "-", "*", "/", "^"]);
        let function = prop::sample::select(vec!["log", "sqrt", "exp", "ceil"]);
        prop_oneof![
            3 => (inner.clone(), operator, inner.clone()).prop_map(|(a, sign, b)| format!("({a} {sign} {b})")),
            1 => (function, inner).prop_map(|(name, a)| format!("{name}({a})")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1967),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_laws_are_special_cases_of_each_other(f in 0.001..1.0, p in 2.0..1e6) {
        close(weak_scaling(f, 0.0, p), amdahl(f, p));
        close(weak_scaling(f, 1.0, p), gustafson(f, p));
        close(usl(f, 0.0, p), amdahl(f, p));
        close(karp_flatt(amdahl(f, p), p).unwrap(), f);
        // Gustafson's fraction is Amdahl's, as it shows in the parallel run.
        close(gustafson(f * amdahl(f, p), p), amdahl(f, p));
        prop_assert!((1.0..=p.min(1.0 / f)).contains(&amdahl(f, p)));
    }

    #[test]
    fn solving_gives_back_what_was_left_out(f in 0.01..0.9, x in 0.05..1.0, p in 2.0..100.0) {
        for (law, mut all) in [
            (AMDAHL, vec![(Serial, f)]),
            (Law::Gustafson, vec![(Serial, f)]),
            (Law::WeakScaling, vec![(Serial, f), (Alpha, x)]),
            (Law::Usl, vec![(Contention, f), (Coherency, x * 5e-6)]),
            (Law::WorkSpan, vec![(Work, 100.0 * x), (Span, f)]),
        ] {
            all.push((Workers, p));
            let point = ask(&law, &all).points[0];
            for target in [(Speedup, point.speedup), (Efficiency, point.efficiency)] {
                for index in 0..all.len() {
                    let mut values = all.clone();
                    let (_, expected) = std::mem::replace(&mut values[index], target);
                    close(ask(&law, &values).solution.unwrap().outcome.value().unwrap(), expected);
                }
            }
        }
    }

    #[test]
    fn a_speedup_does_not_depend_on_the_unit_of_time(
        f in 0.0..1.0, latency in 0.01..10.0, p in 1.0..1e4, unit in -9..9,
    ) {
        let speedup = |scale: f64| {
            let overhead = Some(format!("{scale:e} * 0.01 log p").parse().unwrap());
            let values = [(Serial, f), (Time, 10.0 * scale), (Latency, latency * scale), (Workers, p)];
            let curve = ask(&Law::Amdahl { overhead }, &values);
            (curve.points[0].speedup, curve.limit.speedup())
        };
        let (seconds, other) = (speedup(1.0), speedup(10_f64.powi(unit)));
        close(other.0, seconds.0);
        close(other.1, seconds.1);
    }

    #[test]
    fn the_symbolic_relation_is_the_numerical_one(
        gap in 1..4, shared in 0..3, halves in 1..5, logs in 0..3, k in 1..100, efficiency in 0.5..0.95,
    ) {
        let overhead = format!("{k} n^{shared} p^({halves}/2) log^{logs} p");
        let system = system(&format!("n^{}", shared + gap), &overhead, "n^2");
        let Relation::AtLeast(size) = system.relation() else { panic!("{system:?}") };
        let at = system.requirement(4096.0, efficiency).unwrap();
        // What is printed is itself a formula, once n stands in for C.
        let value = |text: String| {
            let formula: Formula = text.replace('C', "n").replace(',', "").parse().unwrap();
            formula.at(efficiency / (1.0 - efficiency), 4096.0)
        };
        // Coefficients are printed to three digits.
        assert_near(value(size.to_string()) / at.size.unwrap(), 1.0, 0.005);
        let memory = value(system.scalability().unwrap().to_string());
        assert_near(memory / at.memory_per_worker.unwrap(), 1.0, 0.005);
    }

    #[test]
    fn any_text_parses_or_is_pointed_into(text in "[np0-9e.()^*/+, ²√é-]{0,12}(log|min)?[np(), ]{0,5}") {
        if let Err(error) = text.parse::<Formula>() {
            prop_assert!((1..=text.chars().count() + 1).contains(&error.position));
        }
    }

    #[test]
    fn any_size_that_is_found_holds_the_efficiency(overhead in formula()) {
        let [work, overhead, memory] = ["n^2", &overhead, "n"].map(|text| text.parse().unwrap());
        let goal = Goal { efficiency: 0.5, workers: vec![64.0], memory: None };
        let ranking = System::new("", work, overhead, memory).and_then(|one| rank(vec![one], &goal));
        for one in ranking.iter().flatten() {
            prop_assert!(!one.relation.to_string().contains("NaN"));
            if let Some(size) = one.requirements[0].size {
                let holds = |n: f64| n * n * (1.0 + 1e-6) >= one.system.overhead.at(n, 64.0);
                prop_assert!(holds(size) || holds(size * (1.0 + 1e-11)));
            }
        }
    }
}
