//! Fits, forecasts and comparisons, through the library.

mod comparisons;
mod forecasts;
mod grids;
mod laws;

use proptest::test_runner::{Config, RngSeed};
use workspan_model::Workers;
use workspan_model::fit::Timing;

const DOUBLINGS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];

fn workers(count: u32) -> Workers {
    Workers::new(count).unwrap()
}

fn curve(counts: &[u32], time: impl Fn(f64) -> f64) -> Vec<Timing> {
    let timing = |&count| Timing::bare(workers(count), time(f64::from(count)));
    counts.iter().map(timing).collect()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance * expected.abs(),
        "{actual} is not {expected}"
    );
}

fn seeded() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
