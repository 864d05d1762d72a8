//! The demo, end to end.

mod common;

use common::Scratch;

#[test]
fn the_demo_measures_profiles_and_forecasts_in_one_report() {
    let scratch = Scratch::new();
    let result = scratch.json(&["demo", "--json"]);
    let baseline = &result["series"][0]["points"][0];
    assert_eq!([&baseline["workers"], &baseline["failed"]], [1, 0]);
    assert!(baseline["seconds"].as_f64().unwrap() > 0.0);
    assert!(result["profile"]["parallelism"].as_f64().unwrap() > 1.0);

    let page = scratch.read("workspan-results/demo-1/report.html");
    assert!(page.contains("Measurements") && page.contains("Flame graph"));
    let reopened = scratch.json(&["analyze", "workspan-results/demo-1", "--json"]);
    assert_eq!(reopened["series"], result["series"]);
}
