//! Solves Kayles speculatively: all moves are searched at once, and the first that wins aborts the rest.
//!
//! Players take turns to knock down one pin or two neighbours. Whoever has no move loses.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use workspan::Inlet;

/// A move that wins with these pins standing. An aborted search gives `None`, which nobody folds.
fn winning_move(pins: u32, speculate: bool, searched: &AtomicU64) -> Option<u32> {
    searched.fetch_add(1, Relaxed);
    let moves = (0..u32::BITS - pins.leading_zeros()).flat_map(|pin| [1 << pin, 3 << pin]);
    let winner = Inlet::new(None);
    workspan::scope(|s| {
        for hit in moves.filter(|hit| pins & hit == *hit) {
            let reply = move |_: &_| winning_move(pins ^ hit, speculate, searched);
            s.spawn_into(&winner, reply, move |winner, reply, s| {
                if reply.is_none() {
                    *winner = Some(hit);
                    if speculate {
                        s.abort();
                    }
                }
            });
        }
    });
    winner.into_inner()
}

fn main() {
    for (name, speculate) in [("without abort", false), ("with abort", true)] {
        let searched = AtomicU64::new(0);
        let hit = winning_move(0b1_1111_1111, speculate, &searched).expect("the first player wins");
        println!(
            "{name}: knock down {hit:09b}, after {} positions",
            searched.into_inner()
        );
    }
}
