//! The textbook reduction and scans, which count the additions and steps that they perform.
//!
//! | algorithm | work, in additions | span, in steps |
//! |---|---|---|
//! | tree reduction | n − 1 | log n |
//! | Hillis-Steele scan | n log n − (n − 1) | log n |
//! | Blelloch scan | 2(n − 1) | 2 log n |
//!
//! A scan of n values gives n + 1 totals, from 0 to the sum: the first n are the exclusive scan and
//! the last n the inclusive one. Additions wrap.

use workspan::ragged::fold_sections;
use workspan::reduce::{block_length, map_reduce};
use workspan::{chunks_mut, enumerate, for_each};

use crate::random;

const VALUES_PER_TASK: usize = 4096;

/// The additions of each step. Those of one step are independent of each other.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Steps(Vec<u64>);

impl Steps {
    /// All the additions: the work.
    pub fn operations(&self) -> u64 {
        self.0.iter().sum()
    }

    /// The steps: the span.
    pub fn count(&self) -> u64 {
        self.0.len() as u64
    }

    /// The n − 1 additions of the serial loop over `values` values, over these, if there are any.
    pub fn work_efficiency(&self, values: u64) -> Option<f64> {
        Some(self.on(1, values)?.speedup)
    }

    /// How these steps fare against that loop if each of `workers` workers does one addition at a
    /// time, and all wait for a step to end.
    pub fn on(&self, workers: u64, values: u64) -> Option<Scaling> {
        let time: u64 = self.0.iter().map(|step| step.div_ceil(workers)).sum();
        let speedup = (values as f64 - 1.0) / time as f64;
        (time > 0).then_some(Scaling {
            workers,
            time,
            speedup,
            efficiency: speedup / workers as f64,
        })
    }

    /// One parallel step, which sets each of `results` to `result(index, adder)`.
    fn step(&mut self, results: &mut [u64], result: impl Fn(usize, &mut Adder) -> u64 + Sync) {
        let length = results.len();
        let start = |task: usize| (task * VALUES_PER_TASK).min(length);
        let task = |task, results: &mut [u64]| {
            let mut adder = Adder(0);
            for (index, slot) in (start(task)..).zip(results) {
                *slot = result(index, &mut adder);
            }
            adder.0
        };
        let tasks = length.div_ceil(VALUES_PER_TASK);
        self.0
            .extend(fold_sections(tasks, start, results, task, |a, b| a + b));
    }

    /// The next level of a tree of sums. An odd value out moves up as it is.
    fn sum_pairs(&mut self, level: &[u64]) -> Vec<u64> {
        let mut sums = vec![0; level.len().div_ceil(2)];
        self.step(&mut sums, |pair, adder| match level.get(2 * pair + 1) {
            Some(&right) => adder.add(level[2 * pair], right),
            None => level[2 * pair],
        });
        sums
    }
}

/// What counted steps say of a run on some number of workers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scaling {
    /// How many workers.
    pub workers: u64,
    /// In units of one addition.
    pub time: u64,
    /// Over the serial loop.
    pub speedup: f64,
    /// The speedup per worker.
    pub efficiency: f64,
}

/// Adds, and counts that it did.
struct Adder(u64);

impl Adder {
    fn add(&mut self, a: u64, b: u64) -> u64 {
        self.0 += 1;
        a.wrapping_add(b)
    }
}

/// Sums pairs, then pairs of those, until one value is left.
pub fn tree_reduce(values: &[u64]) -> (u64, Steps) {
    let mut steps = Steps::default();
    let mut level = std::borrow::Cow::Borrowed(values);
    while level.len() > 1 {
        level = steps.sum_pairs(&level).into();
    }
    (level.first().copied().unwrap_or(0), steps)
}

/// Adds to every value the one 1 place before it, then 2, 4 and so on.
pub fn hillis_steele(values: &[u64]) -> (Vec<u64>, Steps) {
    let mut steps = Steps::default();
    let mut totals = [&[0], values].concat();
    let mut next = vec![0; totals.len()];
    let mut distance = 1;
    while distance < values.len() {
        let earlier = &totals[1..];
        steps.step(&mut next[1..], |index, adder| {
            match index.checked_sub(distance) {
                Some(before) => adder.add(earlier[before], earlier[index]),
                None => earlier[index],
            }
        });
        std::mem::swap(&mut totals, &mut next);
        distance *= 2;
    }
    (totals, steps)
}

/// Sweeps up a tree of sums, then down it with the total of all that is to each node's left.
pub fn blelloch(values: &[u64]) -> (Vec<u64>, Steps) {
    fn sweep(level: &[u64], steps: &mut Steps) -> Vec<u64> {
        if level.len() <= 1 {
            return [&[0], level].concat();
        }
        let above = sweep(&steps.sum_pairs(level), steps);
        let mut totals = vec![0; level.len() + 1];
        totals[level.len()] = above[above.len() - 1];
        steps.step(&mut totals[..level.len()], |node, adder| match node % 2 {
            0 => above[node / 2],
            _ => adder.add(above[node / 2], level[node - 1]),
        });
        totals
    }
    let mut steps = Steps::default();
    (sweep(values, &mut steps), steps)
}

/// The serial loop.
pub fn plain_scan(values: &[u64], totals: &mut [u64]) {
    let mut sum = 0;
    for (total, value) in totals.iter_mut().zip(values) {
        *total = sum;
        sum = sum.wrapping_add(*value);
    }
    totals[values.len()] = sum;
}

/// The additions of [`workspan::reduce`] on `values` values, and those on its longest path.
pub fn library_reduce_cost(values: usize) -> (f64, f64) {
    let block = values.min(block_length::<u64>()) as f64;
    let levels = (values as f64 / block).log2().ceil();
    (values as f64 - 1.0, block - 1.0 + levels)
}

/// The same for [`workspan::scan`], which visits each value twice.
pub fn library_scan_cost(values: usize) -> (f64, f64) {
    let blocks = values.div_ceil(block_length::<u64>());
    match blocks {
        ..=1 => (values as f64, values as f64),
        _ => (
            (2 * values + blocks) as f64,
            (2 * block_length::<u64>() + blocks) as f64,
        ),
    }
}

/// Values that look random, and their sum. They are the steps of a walk, so the sum is known
/// without adding them: it is where the walk ends.
pub fn input(length: usize) -> (Vec<u64>, u64) {
    let total = |index: usize| match index {
        0 => 0,
        _ => 100 * index as u64 + random::bits(index) % 100,
    };
    let mut values = vec![0; length];
    for_each(
        enumerate(chunks_mut(&mut values, VALUES_PER_TASK)),
        |(task, values)| {
            for (index, value) in (task * VALUES_PER_TASK..).zip(values) {
                *value = total(index + 1) - total(index);
            }
        },
    );
    (values, total(length))
}

/// Whether `totals` start at 0 and rise by each of `values` in turn.
pub fn is_scan(values: &[u64], totals: &[u64]) -> bool {
    let holds = |task: usize| {
        let first = task * VALUES_PER_TASK;
        let steps = totals[first..].array_windows().zip(&values[first..]);
        steps
            .take(VALUES_PER_TASK)
            .all(|([before, after], &value)| before.wrapping_add(value) == *after)
    };
    let tasks = values.len().div_ceil(VALUES_PER_TASK);
    totals.len() == values.len() + 1
        && totals[0] == 0
        && map_reduce(tasks, holds, |a, b| a && b) != Some(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worked_example_gives_its_totals_and_counts() {
        let values = [3, 1, 7, 1, 4, 1, 6, 3];
        let totals = vec![0, 3, 4, 11, 12, 16, 17, 23, 26];
        assert_eq!(tree_reduce(&values), (26, Steps(vec![4, 2, 1])));
        assert_eq!(
            hillis_steele(&values),
            (totals.clone(), Steps(vec![7, 6, 4]))
        );
        assert_eq!(blelloch(&values), (totals, Steps(vec![4, 2, 1, 1, 2, 4])));
    }

    #[test]
    fn counts_for_1024_values_follow_the_formulas() {
        let (values, _) = input(1024);
        assert_eq!(hillis_steele(&values).1.operations(), 9217);
        assert_eq!(blelloch(&values).1.operations(), 2046);
        let tree = tree_reduce(&values).1;
        let wide = tree.on(1024, 1024).unwrap();
        assert_eq!(
            (wide.speedup, tree.work_efficiency(1024)),
            (102.3, Some(1.0))
        );
        assert_eq!(wide.efficiency, 102.3 / 1024.0);
        assert!(tree.on(16, 1024).unwrap().efficiency > 0.9);
    }

    #[test]
    fn any_length_is_summed_and_scanned() {
        for length in (0..20).chain([4097, 10_000]) {
            let (values, sum) = input(length);
            assert_eq!((tree_reduce(&values).0, values.iter().sum()), (sum, sum));
            assert!(is_scan(&values, &hillis_steele(&values).0));
            assert!(is_scan(&values, &blelloch(&values).0));
        }
    }

    #[test]
    fn the_check_sees_one_wrong_total() {
        let (values, _) = input(10_000);
        for wrong in [0, 4096, 10_000] {
            let mut totals = blelloch(&values).0;
            totals[wrong] += 1;
            assert!(!is_scan(&values, &totals));
        }
    }
}
