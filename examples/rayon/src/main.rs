//! Runs the case that is named, and prints its result and the seconds that it took.

use std::hint::black_box;
use std::time::Instant;

use rayon::prelude::*;

fn fib(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = rayon::join(|| fib(n - 1), || fib(n - 2));
    a + b
}

struct Tree(u64, Option<Box<[Tree; 2]>>);

impl Tree {
    fn new(depth: u64) -> Self {
        let children = || Box::new([Self::new(depth - 1), Self::new(depth - 1)]);
        Self(depth, (depth > 1).then(children))
    }

    fn sum(&self) -> u64 {
        let Some([left, right]) = self.1.as_deref() else {
            return self.0;
        };
        let (left, right) = rayon::join(|| left.sum(), || right.sum());
        self.0 + left + right
    }
}

fn mix(seed: u64, rounds: u64) -> u64 {
    (0..rounds).fold(seed, |x, _| {
        (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
    })
}

/// `repeats` loops over `count` items, each called from the main thread.
fn loops(count: u64, repeats: u64) -> u64 {
    let sum = || {
        (0..black_box(count))
            .into_par_iter()
            .map(|it| mix(it, 4) >> 32)
            .sum::<u64>()
    };
    (0..repeats).map(|_| sum()).sum()
}

fn main() {
    let case = std::env::args().nth(1).expect("a case");
    let tree = Tree::new(if case == "tree" { 16 } else { 1 });
    let mut keys =
        Vec::from_iter((0..if case == "sort" { 3_000_000 } else { 0 }).map(|it| mix(it, 2)));
    rayon::broadcast(|_| ());
    let start = Instant::now();
    let result = match case.as_str() {
        "fib" => fib(black_box(33)),
        "tree" => (0..100).map(|_| black_box(&tree).sum()).sum(),
        "loop-1e3" => loops(1_000, 3_000),
        "loop-1e5" => loops(100_000, 300),
        "loop-1e7" => loops(10_000_000, 4),
        "uneven" => (0..8_000)
            .into_par_iter()
            .map(|it| mix(it, 2 * it) >> 32)
            .sum(),
        "sort" => {
            keys.par_sort_unstable();
            keys[keys.len() / 2]
        }
        _ => panic!("no case {case}"),
    };
    println!("{result}");
    eprintln!("{}", start.elapsed().as_secs_f64());
}
