//! Floyd's algorithm and Jacobi sweeps, against OpenMP loops.

use std::time::Duration;

use workspan::Pool;
use workspan_bench::{selected, side_by_side, time};
use workspan_kernels::{floyd::Distances, stencil::Grid};

use crate::{WORKERS, cpp_peer, heading};

pub fn floyd() {
    compare("floyd", 2048, 1, || {
        let mut distances = Distances::new(2048);
        let taken = time(|| distances.solve());
        assert!(distances.check());
        taken
    });
}

pub fn stencil() {
    compare("stencil", 4096, 64, || {
        let mut grid = Grid::new(4096);
        let taken = time(|| grid.sweep(64));
        assert!(grid.check());
        taken
    });
}

fn compare(name: &str, size: usize, repeats: usize, ours: fn() -> Duration) {
    if !selected(name) {
        return;
    }
    heading(&format!(
        "{name}, workers | workspan, s | OpenMP, s | ratio"
    ));
    for workers in WORKERS {
        let pool = Pool::new(workers).expect("a pool");
        let times = side_by_side(
            3,
            &mut [
                Box::new(|| pool.install(ours)),
                Box::new(|| cpp_peer(name, size, workers, repeats)),
            ],
        );
        let (ours, theirs) = (times[0].as_secs_f64(), times[1].as_secs_f64());
        println!(
            "| {workers} | {ours:.3} | {theirs:.3} | {:.1}× |",
            theirs / ours
        );
    }
}
