//! Where a task keeps its cell's local atoms: small enough for the first-level cache, and laid out
//! so that the pair loop needs neither index arithmetic nor bounds checks.

use std::cell::RefCell;

use super::halo::Surroundings;
use crate::md::Vector;

/// An atom takes four numbers, `[x, y, z, 0]`, from its *slot* on. Any `u16` is a slot in bounds.
pub(super) type Table = [f64; TABLE_LENGTH];
const TABLE_LENGTH: usize = (1 << 16) + 4;

/// The slots of distant atoms that fill up a section's last quad. There are several, so that
/// their updates do not wait for each other.
pub(super) const PADDING: [u16; 3] = [0, 4, 8];
const FAR_AWAY: [f64; 4] = [-1e100, 0.0, 0.0, 0.0];

pub(super) const MAX_LOCAL_ATOMS: usize = 16_000;

/// Keeps the tables half a page out of step. A core compares only the low bits of addresses at
/// first, and would make the load of an atom's position wait for a store to its force.
const GAP: usize = 252;
const CACHE_LINE: usize = 64;

thread_local! {
    /// Room for both tables, of which only the first few pages are ever touched.
    static ROOM: RefCell<Vec<f64>> = RefCell::new(vec![0.0; 2 * TABLE_LENGTH + GAP + CACHE_LINE]);
}

/// The slots of an atom and four of its neighbours.
///
/// Naming the atom every time lets one loop run through a whole cell, and stay unrolled from each
/// atom's section into the next.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Quad {
    pub atom: u16,
    pub neighbours: [u16; 4],
}

pub(super) struct Tables<'a> {
    pub positions: &'a Table,
    pub forces: &'a mut Table,
}

#[inline(always)]
pub(super) fn slot(local_atom: usize) -> usize {
    4 * (PADDING.len() + local_atom)
}

/// Runs `work` on a cell's local atoms with no force on them, then copies their forces to `shares`.
pub(super) fn with_loaded<R>(
    around: &Surroundings<'_>,
    shares: &mut [Vector],
    work: impl FnOnce(&mut Tables<'_>) -> R,
) -> R {
    ROOM.with_borrow_mut(|room| {
        let aligned = room.as_ptr().align_offset(CACHE_LINE);
        let (positions, rest) = room[aligned..].split_first_chunk_mut().expect("room");
        let forces: &mut Table = rest[GAP..].first_chunk_mut().expect("room");
        let used = slot(0)..slot(shares.len());

        let (padding, rows) = positions.as_chunks_mut().0.split_at_mut(PADDING.len());
        padding.fill(FAR_AWAY);
        // The fourth number of a row starts as zero and is never written.
        around.gather(rows, |row, position| row[..3].copy_from_slice(&position));
        forces[..used.end].fill(0.0);

        let result = work(&mut Tables { positions, forces });
        for (share, &[x, y, z, _]) in shares.iter_mut().zip(forces[used].as_chunks().0) {
            *share = [x, y, z];
        }
        result
    })
}
