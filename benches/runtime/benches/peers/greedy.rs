//! Random trees of leaves that sleep, which show the schedule on more workers than there are cores.

use std::time::{Duration, Instant};

use crate::workloads::hash;

const TREES: u64 = 8;

/// The work and the span of what has run, from the times that its leaves really slept.
#[derive(Clone, Copy)]
struct Cost {
    work: Duration,
    span: Duration,
}

/// Runs a random tree of `leaves`. One node in `serial_odds` runs its children in series.
fn tree(seed: u64, leaves: u64, serial_odds: u64) -> Cost {
    let random = hash(seed);
    if leaves == 1 {
        let start = Instant::now();
        std::thread::sleep(Duration::from_micros(2000 + (random >> 32) % 10_000));
        let (work, span) = (start.elapsed(), start.elapsed());
        return Cost { work, span };
    }
    let left = 1 + (random >> 32) % (leaves - 1);
    let a = || tree(random, left, serial_odds);
    let b = || tree(!random, leaves - left, serial_odds);
    let in_series = (random >> 16).is_multiple_of(serial_odds);
    let (a, b) = if in_series {
        (a(), b())
    } else {
        workspan::join(a, b)
    };
    Cost {
        work: a.work + b.work,
        span: if in_series {
            a.span + b.span
        } else {
            a.span.max(b.span)
        },
    }
}

pub fn print() {
    println!("\n| workers | median time ÷ (T₁/P + T∞) | worst of {TREES} trees |\n|---|---|---|");
    for workers in [4, 8, 16, 32, 64] {
        let pool = workspan::Pool::new(workers).unwrap();
        let ratio = |number: u64| {
            let (leaves, serial_odds) =
                (workers as u64 * (4 + 8 * (number % 4)), 4 << (number / 2));
            let start = Instant::now();
            let cost = pool.install(|| tree(100 * workers as u64 + number, leaves, serial_odds));
            (start.elapsed()).div_duration_f64(cost.work / workers as u32 + cost.span)
        };
        let mut ratios: Vec<f64> = (0..TREES).map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        let (median, worst) = (ratios[ratios.len() / 2], ratios[ratios.len() - 1]);
        println!("| {workers} | {median:.2} | {worst:.2} |");
    }
}
