//! The programs that are timed, each written once for every runtime that joins closures.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// A runtime's `join`. Some runtimes hand a context down the recursion.
pub trait Join {
    type Context<'a>;

    fn join<A: Send, B: Send>(
        context: Self::Context<'_>,
        a: impl for<'a> FnOnce(Self::Context<'a>) -> A + Send,
        b: impl for<'a> FnOnce(Self::Context<'a>) -> B + Send,
    ) -> (A, B);
}

/// One region of parallel work, with its input.
pub enum Job {
    Empty,
    Fib(u32),
    Tree(Box<Node>),
    Queens(u32),
    Search(u32),
    Sort(Vec<u64>),
    /// `count` leaves in parallel, under `pending` joins whose second halves are empty.
    Leaves {
        pending: u32,
        count: u32,
        leaf: Leaf,
    },
    Spawns(usize),
    Loop(Vec<f32>),
    Product(Matrices),
}

impl Job {
    /// Runs a job that needs only `join`, and returns its checksum.
    #[inline]
    pub fn fork<J: Join>(&mut self, context: J::Context<'_>) -> Option<u64> {
        Some(match self {
            Self::Empty => J::join(context, |_| black_box(0), |_| black_box(0)).1,
            Self::Fib(n) => fib::<J>(context, *n),
            Self::Tree(root) => sum::<J>(context, root),
            Self::Queens(n) => queens::<J>(context, Board::new(*n), (1 << *n) - 1),
            Self::Search(depth) => search::<J>(context, SEARCH_SEED, *depth),
            Self::Sort(keys) => {
                sort::<J>(context, keys);
                keys[keys.len() / 3]
            }
            Self::Leaves {
                pending,
                count,
                leaf,
            } => leaves::<J>(context, *pending, *count, *leaf),
            Self::Spawns(_) | Self::Loop(_) | Self::Product(_) => return None,
        })
    }

    /// Undoes an earlier run.
    pub fn reset(&mut self) {
        if let Self::Sort(keys) = self {
            (0..).zip(keys).for_each(|(index, key)| *key = hash(index));
        }
    }
}

/// The opaque result keeps the serial version's second call from becoming a loop.
#[inline(never)]
fn fib<J: Join>(context: J::Context<'_>, n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = J::join(
        context,
        move |c| fib::<J>(c, n - 1),
        move |c| fib::<J>(c, n - 2),
    );
    black_box(a + b)
}

pub struct Node {
    pub value: u64,
    pub left: Option<Box<Node>>,
    pub right: Option<Box<Node>>,
}

/// The order in which a tree's nodes are allocated. Out of cache, the first suits runtimes that run
/// the first half of a join first, and the second those that run the other half first.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    ParentsFirst,
    ChildrenFirst,
}

impl Node {
    pub fn tree(layers: u32, layout: Layout) -> Box<Self> {
        let early = (layout == Layout::ParentsFirst).then(|| black_box(Box::new_uninit()));
        let child = || (layers > 1).then(|| Self::tree(layers - 1, layout));
        let node = Self {
            value: 1,
            left: child(),
            right: child(),
        };
        Box::write(early.unwrap_or_else(Box::new_uninit), node)
    }
}

#[inline(never)]
fn sum<J: Join>(context: J::Context<'_>, node: &Node) -> u64 {
    let (left, right) = J::join(
        context,
        |c| node.left.as_ref().map_or(0, |node| sum::<J>(c, node)),
        |c| node.right.as_ref().map_or(0, |node| sum::<J>(c, node)),
    );
    black_box(node.value + left + right)
}

/// The columns of the next row that are empty, and that diagonals attack.
#[derive(Clone, Copy)]
pub struct Board {
    pub empty: u16,
    rising: u16,
    falling: u16,
}

impl Board {
    pub fn new(size: u32) -> Self {
        Self {
            empty: (1 << size) - 1,
            rising: 0,
            falling: 0,
        }
    }

    /// The board with a queen on the first of `choices`, and the choices in its next row.
    pub fn place(self, choices: u16) -> (Self, u16) {
        let queen = choices.isolate_lowest_one();
        let next = Self {
            empty: self.empty ^ queen,
            rising: (self.rising | queen) << 1,
            falling: (self.falling | queen) >> 1,
        };
        (next, next.empty & !(next.rising | next.falling))
    }
}

#[inline(never)]
fn queens<J: Join>(context: J::Context<'_>, board: Board, choices: u16) -> u64 {
    if choices == 0 {
        return (board.empty == 0).into();
    }
    let (next, next_choices) = board.place(choices);
    let (with, without) = J::join(
        context,
        move |c| queens::<J>(c, next, next_choices),
        move |c| queens::<J>(c, board, choices & (choices - 1)),
    );
    black_box(with + without)
}

pub const SEARCH_SEED: u64 = 1;

pub fn hash(seed: u64) -> u64 {
    let mixed = seed.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ (mixed >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

/// Counts a random tree in which a quarter of the nodes are leaves, at every depth.
#[inline(never)]
fn search<J: Join>(context: J::Context<'_>, seed: u64, depth: u32) -> u64 {
    let state = hash(seed);
    if depth == 0 || state >> 62 == 0 {
        return 1;
    }
    let (left, right) = J::join(
        context,
        move |c| search::<J>(c, state, depth - 1),
        move |c| search::<J>(c, !state, depth - 1),
    );
    black_box(1 + left + right)
}

fn sort<J: Join>(context: J::Context<'_>, keys: &mut [u64]) {
    if keys.len() <= 4096 {
        return keys.sort_unstable();
    }
    let (low, _, high) = keys.select_nth_unstable(keys.len() / 2);
    J::join(context, |c| sort::<J>(c, low), |c| sort::<J>(c, high));
}

#[derive(Clone, Copy)]
pub enum Leaf {
    Spin(Duration),
    Sleep(Duration),
}

impl Leaf {
    pub fn run(self) -> u64 {
        let start = Instant::now();
        match self {
            Self::Spin(time) => while start.elapsed() < time {},
            Self::Sleep(time) => std::thread::sleep(time),
        }
        1
    }
}

fn leaves<J: Join>(context: J::Context<'_>, pending: u32, count: u32, leaf: Leaf) -> u64 {
    let (first, second) = match (pending, count) {
        (0, 0) => return 0,
        (0, 1) => return leaf.run(),
        (0, _) => (count / 2, count - count / 2),
        _ => (count, 0),
    };
    let (a, b) = J::join(
        context,
        move |c| leaves::<J>(c, pending.saturating_sub(1), first, leaf),
        move |c| leaves::<J>(c, 0, second, leaf),
    );
    a + b
}

/// The body of the loop: as cheap as an item can be.
#[inline]
pub fn step(value: &mut f32) {
    *value = *value * 0.5 + 1.0;
}

/// A square matrix, and a place for its square.
pub struct Matrices {
    pub size: usize,
    pub input: Vec<f64>,
    pub output: Vec<f64>,
}

impl Matrices {
    pub fn new(size: usize) -> Self {
        Self {
            size,
            input: (0..size * size).map(|index| (index % 7) as f64).collect(),
            output: vec![0.0; size * size],
        }
    }
}

#[inline(never)]
pub fn product_row(input: &[f64], index: usize, row: &mut [f64]) {
    let size = row.len();
    row.fill(0.0);
    for (factor, other) in input[index * size..].iter().zip(input.chunks(size)) {
        (row.iter_mut().zip(other)).for_each(|(sum, other)| *sum += factor * other);
    }
}
