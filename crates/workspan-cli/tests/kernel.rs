//! `workspan kernel`.

mod common;

use common::{Scratch, assert_near, unwrapped};
use serde_json::{Value, json};

const THREE_ATOMS: &str = include_str!("../../../examples/md/three.data");

fn args(line: &str) -> Vec<&str> {
    ["kernel"].into_iter().chain(line.split(' ')).collect()
}

fn result(scratch: &Scratch, line: &str) -> Value {
    scratch.json(&args(&format!("{line} --json")))
}

#[test]
fn every_kernel_checks_its_answer_and_states_its_work_and_span() {
    let scratch = Scratch::new();
    for line in [
        "fib -n 15",
        "md -n 500 --steps 10",
        "md -n 108 --steps 10 --all-pairs",
        "md -n 500 --steps 10 --no-simd --no-unroll",
        "reduce -n 2e5 --compare --repeat 2",
        "reduce -n 1 --algorithm tree",
        "scan -n 2e5 --compare",
        "scan -n 1e4 --algorithm blelloch",
        "floyd -n 130 --compare",
        "stencil -n 130 --steps 20 --compare",
    ] {
        let result = result(&scratch, &format!("{line} -p 3"));
        assert_eq!(
            (&result["correct"], &result["workers"]),
            (&json!(true), &json!(3)),
            "{line}"
        );
        assert!(result["work"].as_f64().unwrap() >= result["span"].as_f64().unwrap());
        assert_eq!(result["speedup"].is_null(), !line.contains("--compare"));
        assert!(
            unwrapped(&scratch.text(&args(line))).contains("Check passed"),
            "{line}"
        );
    }
}

#[test]
fn workers_come_from_the_environment_unless_given() {
    let scratch = Scratch::new();
    for (line, expected) in [("fib -n 4 --json", 5.0), ("fib -n 4 --json -p 2", 2.0)] {
        let output = scratch
            .command(&args(line))
            .env("WORKSPAN_WORKERS", "5")
            .output()
            .unwrap();
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            [&result["workers"], &result["work"], &result["span"]],
            [expected, 13.0, 7.0]
        );
    }
}

#[test]
fn the_textbook_algorithms_count_what_the_theory_says() {
    let scratch = Scratch::new();
    for (algorithm, of_8, of_1024) in [("hillis-steele", 17, 9217), ("blelloch", 14, 2046)] {
        let small = result(
            &scratch,
            &format!("scan --algorithm {algorithm} --values 3,1,7,1,4,1,6,3"),
        );
        assert_eq!(small["exclusive"], json!([0, 3, 4, 11, 12, 16, 17, 23]));
        assert_eq!([&small["result"], &small["operations"]], [26, of_8]);
        let large = result(&scratch, &format!("scan --algorithm {algorithm} -n 1024"));
        assert_eq!(large["operations"], of_1024);
        assert_near(
            &large["work_efficiency"],
            1023.0 / f64::from(of_1024),
            1e-12,
        );
    }
    let tree = result(&scratch, "reduce --algorithm tree -n 1024");
    let widest = tree["counted"].as_array().unwrap().last().unwrap();
    assert_eq!(
        [&tree["operations"], &tree["steps"], &widest["workers"]],
        [1023, 10, 1024]
    );
    assert_near(&widest["speedup"], 102.3, 1e-12);
    assert_near(&widest["efficiency"], 102.3 / 1024.0, 1e-12);
}

#[test]
fn md_reports_the_first_and_last_steps_of_the_melt() {
    let result = result(&Scratch::new(), "md -n 4000 --steps 7");
    let [first, last] = &result["thermo"].as_array().unwrap()[..] else {
        panic!("{result}")
    };
    assert_eq!(
        [
            &result["atoms"],
            &result["steps"],
            &first["step"],
            &last["step"]
        ],
        [4000, 7, 0, 7]
    );
    assert!(result["loop_seconds"].as_f64().unwrap() > 0.0);
    assert_near(&first["temperature"], 1.44, 1e-12);
    assert_near(&first["potential"], -6.773368053253, 1e-11);
}

#[test]
fn md_continues_from_its_own_trajectory() {
    let scratch = Scratch::new();
    scratch.write("three.data", THREE_ATOMS);
    let whole = result(&scratch, "md --input three.data --steps 50");
    assert_near(&whole["thermo"][0]["temperature"], 2.0 * 0.625 / 6.0, 1e-15);
    result(
        &scratch,
        "md --input three.data --steps 25 --every 10 --trajectory half.xyz",
    );
    assert_eq!(scratch.read("half.xyz").matches("Lattice").count(), 4);
    let rest = result(&scratch, "md --input half.xyz --steps 25");
    assert_near(
        &rest["thermo"][1]["potential"],
        whole["thermo"][1]["potential"].as_f64().unwrap(),
        1e-12,
    );
}

#[test]
fn a_run_that_blows_up_fails_without_a_result() {
    let output = Scratch::new().exits(1, &args("md -n 256 --time-step 0.1 --json"));
    assert!(output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("blew up at step"));
}

#[test]
fn bad_input_is_named() {
    let scratch = Scratch::new();
    scratch.write("three.data", THREE_ATOMS);
    scratch.write("bonds.data", THREE_ATOMS.replace("1 atom types", "2 bonds"));
    scratch.write(
        "twins.data",
        THREE_ATOMS.replace("0.6 2.1 7.9", "1.2 1.0 9.0"),
    );
    for (line, named) in [
        ("md -n 32", "over half the box"),
        ("md --input bonds.data", "bonds.data: line 4: bonds"),
        ("md --input twins.data", "atoms 2 and 7 overlap"),
        ("md --input missing.xyz", "cannot read missing.xyz"),
        (
            "md --input three.data --trajectory ./three.data",
            "would replace the input",
        ),
        (
            "md -n 108 --trajectory no/such.xyz",
            "cannot write no/such.xyz",
        ),
        ("md --steps 1.5", "whole number"),
        ("floyd -n 1e9", "memory"),
        ("scan -n 0", "above 0"),
        ("fib -n 200", "at most 60"),
    ] {
        let message = unwrapped(&scratch.refusal(&args(line)));
        assert!(message.contains(named), "{line}: {message}");
    }
    assert_eq!(scratch.read("three.data"), THREE_ATOMS);
}

#[test]
fn a_crystal_in_angstroms_is_not_run_as_a_gas() {
    let atom = |k: usize| format!("Ar {} {} {}\n", k % 3 * 4, k / 3 % 3 * 4, k / 9 * 4);
    let scratch = Scratch::new();
    scratch.write(
        "ar.xyz",
        format!(
            "27\ncell: 12 12 12\n{}",
            String::from_iter((0..27).map(atom))
        ),
    );
    assert!(
        scratch
            .refusal(&args("md --input ar.xyz"))
            .contains("--cutoff 2.5")
    );
    scratch.text(&args("md --input ar.xyz --cutoff 2.5"));
}
