//! Each cell's halo: the atoms of the cells ahead that are within reach of it.

use workspan::ragged::Ragged;

use super::cells::{Cells, DIRECTIONS};
use crate::md::{Vector, by_axis, difference, squared_length, sum};

/// A row for each cell and direction, of indices among the atoms of the cell ahead.
#[derive(Default)]
pub(super) struct Halos(Ragged<u16>);

impl Halos {
    pub fn rebuild(&mut self, cells: &Cells, positions: &[Vector]) {
        let half_widths = cells.widths().map(|width| width / 2.0);
        let within_reach = |row: usize| {
            let cell = row / DIRECTIONS;
            let (atoms, shift) = match cells.ahead(cell, row % DIRECTIONS) {
                Some((ahead, shift)) => (cells.atoms(ahead), shift),
                None => (0..0, [0.0; 3]),
            };
            let centre = difference(cells.centre(cell), shift);
            positions[atoms].iter().map(move |position| {
                let gap = by_axis(|axis| {
                    let gap = (position[axis] - centre[axis]).abs() - half_widths[axis];
                    if gap > 0.0 { gap } else { 0.0 }
                });
                squared_length(gap) <= cells.reach * cells.reach
            })
        };
        self.0.rebuild(
            cells.count() * DIRECTIONS,
            |row| within_reach(row).map(usize::from).sum(),
            |row, part| {
                // Writing every index, and keeping only some, avoids a branch that is hard to guess.
                let mut kept = 0;
                for (atom, near) in within_reach(row).enumerate() {
                    let Some(slot) = part.get_mut(kept) else {
                        break;
                    };
                    *slot = atom as u16;
                    kept += usize::from(near);
                }
            },
        );
    }

    pub fn part(&self, cell: usize, direction: usize) -> &[u16] {
        self.0.row(cell * DIRECTIONS + direction)
    }

    /// How many atoms of a cell's halo come before those from this direction.
    pub fn offset(&self, cell: usize, direction: usize) -> usize {
        let offsets = &self.0.offsets()[cell * DIRECTIONS..];
        offsets[direction] - offsets[0]
    }

    pub fn length(&self, cell: usize) -> usize {
        self.offset(cell, DIRECTIONS)
    }

    pub fn around<'a>(
        &'a self,
        cell: usize,
        cells: &'a Cells,
        positions: &'a [Vector],
    ) -> Surroundings<'a> {
        Surroundings {
            cell,
            cells,
            halos: self,
            positions,
        }
    }
}

/// A cell's *local* atoms: its own, then those of its halo.
pub(super) struct Surroundings<'a> {
    pub cell: usize,
    pub cells: &'a Cells,
    halos: &'a Halos,
    positions: &'a [Vector],
}

impl Surroundings<'_> {
    pub fn length(&self) -> usize {
        self.cells.atoms(self.cell).len() + self.halos.length(self.cell)
    }

    /// Calls `set` on the next target with the position of each, brought beside the cell.
    #[inline(always)]
    pub fn gather<T>(&self, mut targets: &mut [T], set: impl Fn(&mut T, Vector)) {
        let mut next = |length| targets.split_off_mut(..length).expect("one for each atom");
        let own = &self.positions[self.cells.atoms(self.cell)];
        for (target, &position) in next(own.len()).iter_mut().zip(own) {
            set(target, position);
        }
        for direction in 0..DIRECTIONS {
            let Some((ahead, shift)) = self.cells.ahead(self.cell, direction) else {
                continue;
            };
            let positions = &self.positions[self.cells.atoms(ahead)];
            let part = self.halos.part(self.cell, direction);
            for (target, &atom) in next(part.len()).iter_mut().zip(part) {
                set(target, sum(positions[usize::from(atom)], shift));
            }
        }
    }
}
