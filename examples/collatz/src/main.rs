//! Prints percentiles of the highest values that the Collatz sequences of 1 to a million reach.

use rayon::prelude::*;

fn peak(start: u64) -> u64 {
    let next = |&n: &u64| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    std::iter::successors(Some(start), next).fold(0, u64::max)
}

fn main() {
    let starts = Vec::from_iter(1..=1_000_000);
    let mut peaks: Vec<u64> = starts.into_par_iter().map(peak).collect();
    peaks.sort_unstable();
    for percent in [50, 90, 99] {
        println!("{percent}%: {}", peaks[peaks.len() * percent / 100]);
    }
}
