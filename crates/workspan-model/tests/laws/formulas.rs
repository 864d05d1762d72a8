//! How formulas are read.

use workspan_model::formula::Formula;

use crate::assert_near;

#[test]
fn formulas_read_as_on_a_board() {
    for (text, value) in [
        ("p n² log p", 6144.0),
        ("P * N**2 * log2(P)", 6144.0),
        ("2n + 1e-1p", 32.8),
        ("p√n", 32.0),
        ("n log n log p", 192.0),
        ("log² p", 9.0),
        ("log^2 p", 9.0),
        ("log(p)^2", 9.0),
        ("log p^2", 6.0),
        ("log n / p", 0.5),
        ("log log n", 2.0),
        ("-2^2", -4.0),
        ("2^3^2", 512.0),
        ("n^-1", 0.0625),
        ("n − p - 1", 7.0),
        ("n/p/2", 1.0),
        ("(p − 1)(n + 1)", 119.0),
        ("max(n, p, 20) + min(n, p)", 28.0),
        ("ceil(log 5) × floor(.5 + ln exp 2)", 6.0),
        ("\u{a0}cbrt p · log10(100)\n", 4.0),
    ] {
        assert_near(text.parse::<Formula>().unwrap().at(16.0, 8.0), value, 1e-12);
    }
}

#[test]
fn an_error_points_at_its_character() {
    for (text, position, problem) in [
        ("n² lgo p", 4, "unknown name `lgo`"),
        ("nlogn", 1, "unknown name"),
        ("n + * p", 5, "expected a number"),
        ("n +", 4, "expected a number"),
        ("", 1, "expected a number"),
        ("(n + p", 7, "expected `)`"),
        ("n + p)", 6, "closes nothing"),
        ("n $ p", 3, "unexpected `$`"),
        ("0,5 n", 2, "decimal point"),
        ("1 000 n", 3, "expected an operator"),
        ("1e999", 1, "too large"),
        ("NaN", 1, "unknown name"),
        ("max(n)", 6, "second value"),
        ("n/2p", 4, "add parentheses"),
        ("n/p log p", 5, "add parentheses"),
        ("log 2p", 6, "add parentheses"),
    ] {
        let error = text.parse::<Formula>().unwrap_err();
        assert_eq!(error.position, position, "{text}");
        assert!(error.problem.contains(problem), "{text}: {error}");
    }
    let error = Formula::of_size("n² + p").unwrap_err().to_string();
    assert!(error.ends_with("\n    n² + p\n         ^"), "{error}");
}

#[test]
fn absurd_formulas_are_refused_in_a_short_message() {
    for (piece, count, problem) in [
        ("(", 500, "nest"),
        ("-", 500, "nest"),
        ("2^", 400, "nest"),
        ("log ", 200, "nest"),
        ("n+", 100_000, "characters"),
    ] {
        let error = (piece.repeat(count) + "n").parse::<Formula>().unwrap_err();
        assert!(error.problem.contains(problem), "{piece}: {error}");
        assert!(error.to_string().len() < 250);
    }
    let longest: Formula = ("n+".repeat(499) + "n").parse().unwrap();
    assert_eq!(longest.at(1.0, 1.0), 500.0);
}
