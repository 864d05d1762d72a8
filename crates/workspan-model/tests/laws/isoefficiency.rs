//! Relations, scalability functions, rankings and sizes.

use workspan_model::isoefficiency::{Capacity, Goal, Rating, Relation, System, rank};

use crate::assert_near;

pub fn system(work: &str, overhead: &str, memory: &str) -> System {
    let name = format!("{overhead}; {memory}");
    let [work, overhead, memory] = [work, overhead, memory].map(|text| text.parse().unwrap());
    System::new(name, work, overhead, memory).unwrap()
}

fn derived(system: &System) -> [String; 2] {
    [
        system.relation().to_string(),
        system.scalability().unwrap().to_string(),
    ]
}

#[test]
fn the_presets_come_out_as_in_the_textbook() {
    for (name, relation, scalability, rating) in [
        ("reduction", "n ≥ C p log p", "C log p", Rating::Good),
        ("floyd", "n ≥ C p log p", "C² p log² p", Rating::Poor),
        ("finite-difference", "n ≥ C √p", "C²", Rating::Perfect),
    ] {
        let system = System::preset(name).unwrap();
        assert_eq!(derived(&system), [relation, scalability]);
        assert_eq!(system.scalability().unwrap().rating(), rating);
    }
}

#[test]
fn the_dominant_term_decides() {
    for [work, overhead, memory, relation, scalability] in [
        [
            "n + 100",
            "2 p log p + 50 p",
            "8n",
            "n ≥ 2 C p log p",
            "16 C log p",
        ],
        ["n^3", "p^1.5 + n^2 √p", "n^2 + n", "n ≥ C √p", "C²"],
        [
            "n^3",
            "p^2 + n^2 √p",
            "n^2",
            "n ≥ C^(1/3) p^(2/3)",
            "C^(2/3) p^(1/3)",
        ],
        ["n", "(p - 1) log n + p", "n", "n ≥ C p log p", "C log p"],
        ["n log n", "p log p", "n", "n ≥ C p", "C"],
        ["n log n", "p^2", "n log n", "n ≥ 0.5 C p² / log p", "C p"],
        ["n log n", "n log p", "n", "n ≥ p^C", "p^(C − 1)"],
        ["n log n", "n p", "n", "n ≥ 2^(C p)", "2^(C p) / p"],
        [
            "(n + 1)^2",
            "n log(p^3)",
            "n^2",
            "n ≥ 3 C log p",
            "9 C² log² p / p",
        ],
        ["n", "p + p^2 - p^2", "n", "n ≥ C p", "C"],
    ] {
        assert_eq!(
            derived(&system(work, overhead, memory)),
            [relation, scalability]
        );
    }
}

#[test]
fn an_overhead_that_keeps_pace_with_the_work_cannot_be_outgrown() {
    for overhead in ["0.1 (p - 1) n", "p n log n", "n² log p"] {
        let system = system("n", overhead, "n");
        assert_eq!(system.relation(), Relation::Impossible);
        assert_eq!(
            system.requirement(64.0, 0.8).unwrap().size,
            None,
            "{overhead}"
        );
    }
    // Amdahl's law: a serial tenth holds 50% up to 11 workers, at any size.
    let amdahl = system("n", "0.1 (p - 1) n", "n");
    assert_eq!(amdahl.capacity(0.5, 1e9), Ok(Capacity::NoSize(12)));
}

#[test]
fn systems_rank_by_the_memory_of_a_worker() {
    let [a, b, c, d] = [("p", "n"), ("p", "n²"), ("p log p", "n"), ("p log p", "n²")]
        .map(|(relation, memory)| system("n", relation, memory));
    let (hopeless, twin) = (system("n", "n p", "n"), system("n", "3p", "n"));
    let systems = [&hopeless, &a, &b, &c, &d, &twin].map(System::clone);
    let ranking = rank(systems.into(), &Goal::default()).unwrap();
    let places = Vec::from_iter(ranking.iter().map(|one| (one.rank, &one.system)));
    assert_eq!(
        places,
        [
            (1, &a),
            (1, &twin),
            (3, &c),
            (4, &b),
            (5, &d),
            (6, &hopeless)
        ]
    );
    let functions = [a, b, c, d].map(|system| system.scalability().unwrap().to_string());
    assert_eq!(functions, ["C", "C² p", "C log p", "C² p log² p"]);
}

#[test]
fn other_formulas_are_solved_and_ranked_numerically() {
    for overhead in ["p ceil(log p)", "max(p, p^2)", "p log(n/p)", "p/(1 + n)"] {
        assert_eq!(
            system("n", overhead, "n").relation(),
            Relation::Numerical,
            "{overhead}"
        );
    }
    let systems = vec![system("n", "max(p, p^2)", "n"), system("n", "p^1.5", "n")];
    let ranking = rank(systems, &Goal::default()).unwrap();
    assert_near(ranking[0].trend.unwrap().size, 1.5, 1e-9);
    assert_near(ranking[1].trend.unwrap().size, 2.0, 1e-9);
    assert_near(ranking[1].trend.unwrap().memory_per_worker, 1.0, 1e-9);
}

#[test]
fn constants_give_sizes_and_the_count_where_memory_runs_out() {
    let reduction = System::preset("reduction").unwrap();
    let at = reduction.requirement(1024.0, 0.8).unwrap();
    assert_eq!(
        (at.size, at.memory_per_worker),
        (Some(40_960.0), Some(40.0))
    );
    assert_eq!(
        reduction.capacity(0.8, 40.0),
        Ok(Capacity::MemoryRunsOut(1025))
    );
    assert_eq!(reduction.capacity(0.8, 3.0), Ok(Capacity::Never));
    let stencil = System::preset("finite-difference").unwrap();
    assert_eq!(stencil.capacity(0.8, 16.0), Ok(Capacity::Lasts(u32::MAX)));
}

#[test]
fn a_logarithm_that_vanishes_at_size_one_is_no_solution() {
    let size = system("n^2", "p n log n", "n")
        .requirement(16.0, 0.8)
        .unwrap()
        .size
        .unwrap();
    assert!(size > 100.0);
    assert_near(size, 64.0 * size.log2(), 1e-6);
}

#[test]
fn nonsense_is_refused() {
    for formulas in [
        ["5", "p", "n"],
        ["n p", "p", "n"],
        ["n", "-p", "n"],
        ["n", "p", "1 - n"],
    ] {
        let [work, overhead, memory] = formulas.map(|text| text.parse().unwrap());
        assert!(
            System::new("", work, overhead, memory).is_err(),
            "{formulas:?}"
        );
    }
    for efficiency in [0.0, 1.0, 1.5, f64::NAN] {
        assert!(system("n", "p", "n").requirement(4.0, efficiency).is_err());
    }
}
