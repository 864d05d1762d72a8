//! The workloads again for lace-ws, which joins calls of named functions, not closures.

use std::hint::black_box;

use lace_ws::{Lace, Worker, lace_run, lace_task};

use crate::runtimes::Runtime;
use crate::workloads::{Board, Job, Leaf, Node, SEARCH_SEED, hash};

impl Runtime for Lace {
    fn start(workers: usize) -> Self {
        Self::init(workers)
    }

    fn run(&mut self, job: &mut Job) -> Option<u64> {
        Some(match job {
            Job::Empty => lace_run!(self, leaves(1, 0, Leaf::Spin(Default::default()))),
            Job::Fib(n) => lace_run!(self, fib(*n)),
            Job::Tree(root) => lace_run!(self, sum(Some(&**root))),
            Job::Queens(n) => lace_run!(self, queens(Board::new(*n), (1 << *n) - 1)),
            Job::Search(depth) => lace_run!(self, search(SEARCH_SEED, *depth)),
            Job::Leaves {
                pending,
                count,
                leaf,
            } => lace_run!(self, leaves(*pending, *count, *leaf)),
            _ => return None,
        })
    }
}

#[lace_task]
fn fib(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = join!(fib(n - 1), fib(n - 2));
    black_box(a + b)
}

#[lace_task]
fn sum(node: Option<&Node>) -> u64 {
    let Some(node) = node else { return 0 };
    let (left, right) = join!(sum(node.left.as_deref()), sum(node.right.as_deref()));
    black_box(node.value + left + right)
}

#[lace_task]
fn queens(board: Board, choices: u16) -> u64 {
    if choices == 0 {
        return (board.empty == 0).into();
    }
    let (next, next_choices) = board.place(choices);
    let (with, without) = join!(
        queens(next, next_choices),
        queens(board, choices & (choices - 1))
    );
    black_box(with + without)
}

#[lace_task]
fn search(seed: u64, depth: u32) -> u64 {
    let state = hash(seed);
    if depth == 0 || state >> 62 == 0 {
        return 1;
    }
    let (left, right) = join!(search(state, depth - 1), search(!state, depth - 1));
    black_box(1 + left + right)
}

#[lace_task]
fn leaves(pending: u32, count: u32, leaf: Leaf) -> u64 {
    let (first, second) = match (pending, count) {
        (0, 0) => return 0,
        (0, 1) => return leaf.run(),
        (0, _) => (count / 2, count - count / 2),
        _ => (count, 0),
    };
    let (a, b) = join!(
        leaves(pending.saturating_sub(1), first, leaf),
        leaves(0, second, leaf)
    );
    a + b
}
