//! The chess story: an optimisation that wins on a small machine and loses on a large one.
//!
//! Two searches find the same value for a game, which here is Connect Four, as its rules are short.
//! `original` tries all moves at once. `optimised` tries the opening moves one after another, and
//! skips those that cannot matter: less work, but a longer span.
//!
//!     cargo build --release -p workspan --example chess
//!     workspan profile --out original -- target/release/examples/chess original
//!     workspan profile --out optimised -- target/release/examples/chess optimised
//!     workspan compare original optimised

use std::process::ExitCode;

/// Columns from the centre outwards, which is from the likeliest move to the least.
const COLUMNS: [u32; 7] = [3, 2, 4, 1, 5, 0, 6];
const PARALLEL_PLIES: u32 = 5;
const PRUNED_PLIES: u32 = 2;
const SERIAL_PLIES: u32 = 5;
const WIN: i32 = 1000;

/// One bit a cell, and seven bits a column, of which the top one stays empty.
#[derive(Clone, Copy, Default)]
struct Board {
    mover: u64,
    opponent: u64,
}

impl Board {
    fn moves(self) -> impl Iterator<Item = Self> {
        COLUMNS.into_iter().filter_map(move |column| {
            let cells = 0b11_1111 << (7 * column);
            let stone = ((self.mover | self.opponent) + (1 << (7 * column))) & cells;
            (stone != 0).then_some(Self {
                mover: self.opponent,
                opponent: self.mover | stone,
            })
        })
    }

    fn is_lost(self) -> bool {
        lines(self.opponent, 4) > 0
    }

    fn estimate(self) -> i32 {
        let score = |stones| lines(stones, 2) + 4 * lines(stones, 3);
        score(self.mover) - score(self.opponent)
    }
}

/// How many straight lines of this length the stones make.
fn lines(stones: u64, length: u32) -> i32 {
    let along = |step| (0..length).fold(stones, |ends, cell| ends & (stones >> (cell * step)));
    [1, 6, 7, 8]
        .map(along)
        .iter()
        .map(|ends| ends.count_ones() as i32)
        .sum()
}

/// The board's value for the mover, exact only within `window`. Each move's value prunes the
/// later ones, so they are searched one after another. `leaf` takes over after `plies`.
fn alpha_beta(board: Board, plies: u32, window: [i32; 2], leaf: &impl Fn(Board) -> i32) -> i32 {
    if board.is_lost() {
        return -WIN;
    }
    if plies == 0 {
        return leaf(board);
    }
    let [mut alpha, beta] = window;
    for next in board.moves() {
        alpha = alpha.max(-alpha_beta(next, plies - 1, [-beta, -alpha], leaf));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

/// The best value of these moves, all tried in parallel.
fn best(moves: &[Board], value: &(impl Fn(Board) -> i32 + Sync)) -> i32 {
    match moves {
        [] => -WIN,
        [only] => value(*only),
        _ => {
            let (left, right) = moves.split_at(moves.len() / 2);
            let (left, right) = workspan::join(|| best(left, value), || best(right, value));
            left.max(right)
        }
    }
}

fn original(board: Board, plies: u32) -> i32 {
    if plies == 0 {
        return alpha_beta(board, SERIAL_PLIES, [-WIN, WIN], &Board::estimate);
    }
    let moves: Vec<_> = board.moves().collect();
    best(&moves, &|next| -original(next, plies - 1))
}

fn optimised(board: Board, plies: u32) -> i32 {
    let rest = |board| original(board, plies - PRUNED_PLIES);
    alpha_beta(board, PRUNED_PLIES, [-WIN, WIN], &rest)
}

fn main() -> ExitCode {
    let value = match std::env::args().nth(1).as_deref() {
        Some("original") => original(Board::default(), PARALLEL_PLIES),
        Some("optimised") => optimised(Board::default(), PARALLEL_PLIES),
        _ => {
            eprintln!("usage: chess original|optimised");
            return ExitCode::from(2);
        }
    };
    println!("The first player's value is {value}.");
    ExitCode::SUCCESS
}
