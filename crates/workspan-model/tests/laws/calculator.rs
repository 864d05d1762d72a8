//! Solving for each quantity, limits, and what is refused.

use workspan_model::laws::Outcome::*;
use workspan_model::laws::Quantity::{self, *};
use workspan_model::laws::{Curve, Given, Law, LawError, Limit, Model, Outcome};

use crate::{AMDAHL, ask, assert_near, given};

fn outcome(law: &Law, values: &[(Quantity, f64)]) -> Outcome {
    ask(law, values).solution.unwrap().outcome
}

fn model(serial: &str, parallel: &str, overhead: &str) -> Law {
    let [serial, parallel, overhead] = [serial, parallel, overhead].map(|f| f.parse().unwrap());
    Law::Model(Box::new(Model {
        serial,
        parallel,
        overhead,
    }))
}

fn elbow(curve: &Curve) -> Option<f64> {
    match curve.limit {
        Limit::Peak(peak) => Some(peak.workers),
        _ => None,
    }
}

#[test]
fn a_worker_count_is_rounded_to_the_side_that_meets_the_target() {
    let whole = |target| ask(&AMDAHL, &[(Serial, 0.05), target]).points[0].workers;
    assert_eq!(whole((Speedup, 10.0)), 19.0);
    assert_eq!(whole((Speedup, 10.01)), 20.0);
    assert_eq!(whole((Speedup, 0.5)), 1.0);
    assert_eq!(whole((Efficiency, 0.8)), 6.0);
    assert_eq!(whole((Efficiency, 0.801)), 5.0);
    assert_eq!(whole((Efficiency, 1.0)), 1.0);
}

#[test]
fn a_limit_is_never_reached_but_the_end_of_a_range_is() {
    for serial in [0.2, 0.05, 0.01, 0.3, 1e-6] {
        let curve = ask(&AMDAHL, &[(Serial, serial), (Speedup, 1.0 / serial)]);
        assert_eq!(curve.solution.unwrap().outcome, Unreachable);
        assert_eq!(curve.points, []);
    }
    assert_eq!(
        outcome(&AMDAHL, &[(Workers, 8.0), (Speedup, 8.0)]),
        AtMost(0.0)
    );
    assert_eq!(
        outcome(&AMDAHL, &[(Workers, 8.0), (Speedup, 8.01)]),
        Unreachable
    );
    assert_eq!(
        outcome(&AMDAHL, &[(Workers, f64::INFINITY), (Speedup, 5.0)]),
        AtMost(0.2)
    );
    assert_eq!(
        outcome(&Law::Gustafson, &[(Serial, 0.1), (Efficiency, 0.9)]),
        Always
    );
}

#[test]
fn a_target_near_a_peak_is_found_on_the_rising_side() {
    let usl = |speedup| {
        ask(
            &Law::Usl,
            &[(Contention, 0.1), (Coherency, 0.001), (Speedup, speedup)],
        )
    };
    let peak = 30.0 / 4.77;
    assert_eq!(usl(peak).points[0].workers, 30.0);
    assert_eq!(usl(peak - 0.001).points[0].workers, 30.0);
    assert_eq!(usl(6.0).points[0].workers, 19.0);
    let beyond = usl(peak + 0.001).solution.unwrap();
    assert_eq!((beyond.outcome, beyond.point.workers), (Unreachable, 30.0));
}

#[test]
fn a_target_that_is_missed_by_far_still_gets_the_true_limit() {
    let curve = ask(&AMDAHL, &[(Workers, 8.0), (Speedup, 1e30)]);
    assert_near(curve.solution.unwrap().point.speedup, 8.0, 1e-9);
}

#[test]
fn amdahls_defaulted_quantities_can_be_solved_for() {
    let solve = |unknown, known| {
        let values = [(Serial, 0.01), (Workers, 10.0), (Deadline, 2.09), known];
        let curves = AMDAHL.answer(&given(&values), Some(unknown)).unwrap();
        curves[0].solution.unwrap().outcome
    };
    assert_eq!(solve(Latency, (Time, 10.0)), AtMost(1.0));
    assert_eq!(solve(Time, (Latency, 1.0)), AtMost(10.0));
    assert_eq!(solve(Overhead, (Time, 10.0)), AtMost(1.0));
}

#[test]
fn work_and_span_solve_by_the_greedy_bound() {
    let all = [
        (Work, 2048.0),
        (Span, 1.0),
        (Workers, 32.0),
        (Deadline, 65.0),
    ];
    for (index, expected) in [AtMost(2048.0), AtMost(1.0), AtLeast(32.0)]
        .into_iter()
        .enumerate()
    {
        let mut values = all.to_vec();
        values.remove(index);
        assert_eq!(outcome(&Law::WorkSpan, &values), expected);
    }
}

#[test]
fn values_combine_but_works_and_spans_pair_up() {
    let lists = |a, b| Given::default().with(a, [1.0, 0.5]).with(b, [0.5, 0.25]);
    assert_eq!(
        Law::WeakScaling
            .answer(&lists(Serial, Alpha), None)
            .unwrap()
            .len(),
        4
    );
    assert_eq!(
        Law::WorkSpan
            .answer(&lists(Work, Span), None)
            .unwrap()
            .len(),
        2
    );
    let uneven = Law::WorkSpan.answer(&lists(Work, Span).with(Work, [1.0, 2.0, 3.0]), None);
    assert_eq!(uneven, Err(LawError::Unpaired((Work, 3), (Span, 2))));
}

#[test]
fn an_overhead_makes_an_elbow_which_a_larger_problem_moves_out() {
    // n/p + p is least at √n.
    let law = model("0", "n", "p");
    let [small, large] = [1e4, 1_234_567.0_f64.powi(2)].map(|n| ask(&law, &[(Size, n)]));
    assert_eq!(
        (elbow(&small), elbow(&large)),
        (Some(100.0), Some(1_234_567.0))
    );
    assert_near(small.limit.speedup(), 50.0, 1e-9);
    assert!(large.at(64.0).unwrap().speedup > small.at(64.0).unwrap().speedup);
    assert_eq!(elbow(&ask(&model("1", "10", "0.1"), &[])), None);
}

#[test]
fn the_elbow_of_a_jagged_overhead_is_the_best_whole_count() {
    let curve = ask(
        &model("18000 + n", "n^2/100", "10000 ceil(log p) + n/10"),
        &[(Size, 1e4)],
    );
    let speedup = |workers: &f64| curve.at(*workers).unwrap().speedup;
    let best = (1..5000)
        .map(f64::from)
        .max_by(|a, b| speedup(a).total_cmp(&speedup(b)));
    assert_eq!(elbow(&curve), best);
}

#[test]
fn a_model_solves_for_its_size() {
    let values = [(Workers, 16.0), (Efficiency, 0.8)];
    assert_eq!(outcome(&model("0", "n", "log p"), &values), AtLeast(256.0));
    assert_eq!(outcome(&model("n", "n", "0"), &values), Unreachable);
}

#[test]
fn values_out_of_range_get_no_number() {
    for bad in [
        (Serial, 1.5),
        (Serial, f64::NAN),
        (Time, 0.0),
        (Time, -1.0),
        (Latency, f64::INFINITY),
        (Workers, 0.5),
    ] {
        let answer = AMDAHL.answer(&given(&[(Serial, 0.1), bad]), None);
        assert!(matches!(answer, Err(LawError::OutOfRange { quantity, .. }) if quantity == bad.0));
    }
}

#[test]
fn a_question_has_exactly_one_unknown() {
    let error = |values| AMDAHL.answer(&given(values), None).unwrap_err();
    assert_eq!(
        error(&[(Speedup, 2.0)]),
        LawError::SeveralUnknown(vec![Serial, Workers])
    );
    assert!(matches!(
        error(&[(Serial, 0.1), (Workers, 4.0), (Speedup, 2.0)]),
        LawError::NothingUnknown(_)
    ));
    assert_eq!(error(&[(Alpha, 1.0)]), LawError::Foreign(Alpha));
}

#[test]
fn a_formula_that_gives_no_time_is_refused() {
    for law in [
        model("0", "n", "1 - p"),
        model("0", "0 n", "p"),
        model("sqrt(0 - n)", "n", "p"),
        model("0", "n/0", "p"),
    ] {
        for question in [(Workers, 4.0), (Speedup, 2.0)] {
            let answer = law.answer(&given(&[(Size, 8.0), question]), None);
            assert!(
                matches!(answer, Err(LawError::Meaningless { .. })),
                "{law:?}"
            );
        }
    }
}
