use workspan_model::fit::{FitError, Growth, Row};
use workspan_model::forecast::{Grid, Isoefficient, Tuning};
use workspan_model::study::Measure;

use crate::{DOUBLINGS, assert_close, curve, workers};

fn rows(sizes: &[f64], time: impl Fn(f64, f64) -> f64) -> Vec<Row> {
    let row = |&size| Row {
        size,
        timings: curve(&DOUBLINGS[..5], |p| time(size, p)),
    };
    sizes.iter().map(row).collect()
}

fn grid(sizes: &[f64], time: impl Fn(f64, f64) -> f64) -> Grid {
    Grid::new(rows(sizes, time), &Measure::Time).unwrap()
}

fn floyd(n: f64, p: f64) -> f64 {
    n.powi(3) / p + n * n * p.log2()
}

#[test]
fn floyds_algorithm_gives_back_its_exponents_and_larger_sizes() {
    let grid = grid(&[32.0, 64.0, 128.0, 256.0], floyd);
    let surface = grid.surface();
    assert_eq!(surface.growth, Growth::Log);
    assert_close(surface.parallel.exponent, 3.0, 1e-6);
    assert_close(surface.overhead.exponent, 2.0, 1e-6);
    let time = grid
        .forecaster(2048.0, Tuning::CALIBRATED)
        .unwrap()
        .time(workers(16));
    assert_close(time.value, floyd(2048.0, 16.0), 1e-6);
    assert!(time.high() > 1.02 * time.value);
}

#[test]
fn exponents_need_not_be_round() {
    let time =
        |n: f64, p: f64| 3.0 * n.powf(0.3) + n.powf(1.37) / p + 0.1 * n.powf(0.8) * (p - 1.0);
    let grid = grid(&[10.0, 100.0, 1000.0], time);
    assert_close(grid.surface().time(1e4, 64.0), time(1e4, 64.0), 0.01);
}

#[test]
fn isoefficiency_is_measured_where_it_can_be_and_fitted_beyond() {
    // Half of the time is overhead at n = p log p.
    let grid = grid(&[4.0, 8.0, 16.0, 32.0], floyd);
    let size = |count| grid.isoefficient(workers(count), 0.5);
    assert_eq!(size(2), Isoefficient::AtMost(4.0));
    let Isoefficient::Measured(at_8) = size(8) else {
        panic!()
    };
    assert_close(at_8, 24.0, 0.01);
    for (count, expected) in [(16, 64.0), (64, 384.0)] {
        let Isoefficient::Fitted(size) = size(count) else {
            panic!()
        };
        assert_close(size, expected, 0.001);
    }
}

#[test]
fn no_size_helps_a_fixed_serial_fraction() {
    let grid = grid(&[1.0, 10.0], |n, p| n * (0.1 + 0.9 / p));
    assert_eq!(
        grid.isoefficient(workers(16), 0.75),
        Isoefficient::OutOfReach
    );
}

#[test]
fn bad_sizes_are_refused() {
    let error = |sizes| Grid::new(rows(sizes, |_, p| 1.0 / p), &Measure::Time).unwrap_err();
    assert_eq!(error(&[8.0]), FitError::TooFewSizes);
    assert_eq!(error(&[0.0, 8.0]), FitError::BadSize(0.0));
    let far = grid(&[8.0, 16.0], floyd).forecaster(1e6, Tuning::CALIBRATED);
    assert_eq!(far, Err(FitError::SizeTooFar(1e6)));
}
