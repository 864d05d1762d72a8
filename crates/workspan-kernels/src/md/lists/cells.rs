//! The cell lists: atoms sorted by cell. Only cells with atoms exist, so empty space costs nothing.

use std::ops::Range;

use workspan::ragged::Ragged;
use workspan::{enumerate, for_each, zip};

use super::sort::sort;
use crate::md::forces::Atoms;
use crate::md::system::MAX_ATOMS;
use crate::md::{Vector, by_axis, wrapped};

/// Half of the 26 ways to an adjacent cell. The other half are their opposites.
pub(super) const DIRECTIONS: usize = 13;

/// Smaller cells spend more on halos, and larger ones are fewer. Between these bounds they grow
/// with the fourth root of the system, so that the parallelism grows too.
const ATOMS_PER_CELL: (f64, f64) = (150.0, 300.0);
const ATOMS_PER_TASK: usize = 512;

// A sort key is a cell's three coordinates, the octant within that cell, and the atom's index.
const AXIS_BITS: u32 = 11;
const OCTANT_SHIFT: u32 = MAX_ATOMS.ilog2();
const CELL_SHIFT: u32 = OCTANT_SHIFT + 3;

pub(super) struct Cells {
    sides: Vector,
    /// The cutoff plus the skin. No cell is narrower.
    pub reach: f64,
    /// How many cells there are along each axis.
    grid: [u64; 3],
    keys: Vec<u64>,
    spare: Vec<u64>,
    starts: Vec<usize>,
    adjacent: Vec<[Adjacent; DIRECTIONS]>,
}

/// The cells on either side of one along a direction, if they have atoms.
#[derive(Clone, Copy, Default)]
struct Adjacent {
    ahead: Option<u32>,
    behind: Option<u32>,
    /// Which image of the box the cell ahead is in.
    image: [i8; 3],
}

impl Cells {
    pub fn new(atoms: &Atoms, reach: f64) -> Self {
        let count = atoms.positions.len();
        let volume_per_atom = atoms.sides.iter().product::<f64>() / count as f64;
        let per_cell = (11.0 * (count as f64).powf(0.25)).clamp(ATOMS_PER_CELL.0, ATOMS_PER_CELL.1);
        let width = (per_cell * volume_per_atom).cbrt();
        Self {
            sides: atoms.sides,
            reach,
            grid: grid(atoms.sides, reach, atoms.sides.map(|side| side / width)),
            keys: vec![0; count],
            spare: vec![0; count],
            starts: Vec::new(),
            adjacent: Vec::new(),
        }
    }

    /// Wraps the atoms into the box, puts them in the order of their cells and anchors them there.
    pub fn sort(&mut self, atoms: &mut Atoms) {
        self.sort_keys(&mut atoms.positions);
        // The mean density says little of a droplet in a vacuum, which needs a finer grid.
        while self.fullest() as f64 > 2.0 * ATOMS_PER_CELL.1 {
            let finer = grid(self.sides, self.reach, self.grid.map(|n| 1.5 * n as f64));
            if std::mem::replace(&mut self.grid, finer) == finer {
                break;
            }
            self.sort_keys(&mut atoms.positions);
        }
        self.reorder(atoms);

        let mut adjacent = std::mem::take(&mut self.adjacent);
        adjacent.resize(self.count(), Default::default());
        for_each(enumerate(&mut adjacent), |(cell, adjacent)| {
            *adjacent = std::array::from_fn(|direction| self.find_adjacent(cell, direction));
        });
        self.adjacent = adjacent;
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The first atom of each cell, and last of all the number of atoms.
    pub fn starts(&self) -> &[usize] {
        &self.starts
    }

    pub fn atoms(&self, cell: usize) -> Range<usize> {
        self.starts[cell]..self.starts[cell + 1]
    }

    /// The most atoms in a cell.
    pub fn fullest(&self) -> usize {
        let lengths = (0..self.count()).map(|cell| self.atoms(cell).len());
        lengths.max().unwrap_or(0)
    }

    /// How many atoms are in each of a cell's occupied octants, in order.
    pub fn octants(&self, cell: usize) -> impl Iterator<Item = usize> {
        let keys = &self.keys[self.atoms(cell)];
        keys.chunk_by(|a, b| a >> OCTANT_SHIFT == b >> OCTANT_SHIFT)
            .map(<[u64]>::len)
    }

    pub fn widths(&self) -> Vector {
        by_axis(|axis| self.sides[axis] / self.grid[axis] as f64)
    }

    pub fn centre(&self, cell: usize) -> Vector {
        let (coordinates, widths) = (self.coordinates(cell), self.widths());
        by_axis(|axis| (coordinates[axis] as f64 + 0.5) * widths[axis])
    }

    /// The cell ahead, and what to add to its atoms' positions to bring them beside this cell.
    #[inline]
    pub fn ahead(&self, cell: usize, direction: usize) -> Option<(usize, Vector)> {
        let Adjacent { ahead, image, .. } = self.adjacent[cell][direction];
        let shift = by_axis(|axis| f64::from(image[axis]) * self.sides[axis]);
        Some((ahead? as usize, shift))
    }

    pub fn behind(&self, cell: usize, direction: usize) -> Option<usize> {
        self.adjacent[cell][direction]
            .behind
            .map(|cell| cell as usize)
    }

    fn coordinates(&self, cell: usize) -> [i64; 3] {
        let code = self.keys[self.starts[cell]] >> CELL_SHIFT;
        by_axis(|axis| (code >> (axis as u32 * AXIS_BITS)) as i64 % (1 << AXIS_BITS))
    }

    fn find_adjacent(&self, cell: usize, direction: usize) -> Adjacent {
        let (here, step) = (self.coordinates(cell), step(direction));
        let grid = self.grid.map(|cells| cells as i64);
        let find = |sign: i64| {
            let there = by_axis(|axis| (here[axis] + sign * step[axis]).rem_euclid(grid[axis]));
            let wanted = code(there.map(|coordinate| coordinate as u64));
            self.starts[..self.count()]
                .binary_search_by_key(&wanted, |&atom| self.keys[atom] >> CELL_SHIFT)
                .ok()
                .map(|cell| cell as u32)
        };
        Adjacent {
            ahead: find(1),
            behind: find(-1),
            image: by_axis(|axis| (here[axis] + step[axis]).div_euclid(grid[axis]) as i8),
        }
    }

    fn sort_keys(&mut self, positions: &mut [Vector]) {
        let (sides, grid, count) = (self.sides, self.grid, positions.len());
        let halves_per_length = by_axis(|axis| 2.0 * grid[axis] as f64 / sides[axis]);
        for_each(
            enumerate(zip(positions, &mut self.keys)),
            |(atom, (position, key))| {
                *position = wrapped(*position, sides);
                let halves = by_axis(|axis| {
                    let half = (position[axis] * halves_per_length[axis]) as u32;
                    u64::from(half).min(2 * grid[axis] - 1)
                });
                let octant = halves[0] % 2 + halves[1] % 2 * 2 + halves[2] % 2 * 4;
                let cell = code(by_axis(|axis| halves[axis] / 2));
                *key = cell << CELL_SHIFT | octant << OCTANT_SHIFT | atom as u64;
            },
        );
        sort(&mut self.keys, &mut self.spare);

        let keys = &self.keys;
        let firsts = |batch: usize| {
            let new_cell = |&k: &usize| k == 0 || (keys[k] ^ keys[k - 1]) >> CELL_SHIFT != 0;
            (batch * ATOMS_PER_TASK..count)
                .take(ATOMS_PER_TASK)
                .filter(new_cell)
        };
        self.starts = Ragged::build(
            count.div_ceil(ATOMS_PER_TASK),
            |batch| firsts(batch).count(),
            |batch, row| {
                row.iter_mut()
                    .zip(firsts(batch))
                    .for_each(|(slot, k)| *slot = k)
            },
        )
        .into_items();
        self.starts.push(count);
    }

    /// The old anchors are of no more use, so they are the room that the other arrays move through.
    fn reorder(&mut self, atoms: &mut Atoms) {
        let origin = |key: &u64| *key as usize % MAX_ATOMS;
        let room = zip(&mut atoms.anchors, &mut self.spare);
        for_each(zip(&self.keys, room), |(key, (velocity, place))| {
            *velocity = atoms.velocities[origin(key)];
            *place = u64::from(atoms.places[origin(key)]);
        });
        std::mem::swap(&mut atoms.velocities, &mut atoms.anchors);
        for_each(zip(&self.keys, &mut atoms.anchors), |(key, anchor)| {
            *anchor = atoms.positions[origin(key)];
        });
        let targets = zip(&mut atoms.positions, &mut atoms.places);
        for_each(
            zip(targets, zip(&atoms.anchors, &self.spare)),
            |(to, from)| {
                (*to.0, *to.1) = (*from.0, *from.1 as u32);
            },
        );
    }
}

/// The grid nearest to `wanted` whose cells are at least `reach` wide and can be numbered.
fn grid(sides: Vector, reach: f64, wanted: Vector) -> [u64; 3] {
    by_axis(|axis| {
        let cells = wanted[axis].round().min(sides[axis] / reach);
        (cells as u64).clamp(1, 1 << AXIS_BITS)
    })
}

fn code([x, y, z]: [u64; 3]) -> u64 {
    (z << AXIS_BITS | y) << AXIS_BITS | x
}

/// The directions are those that follow the centre when a 3 × 3 × 3 block is read in order.
fn step(direction: usize) -> [i64; 3] {
    let place = (DIRECTIONS + 1 + direction) as i64;
    [place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1]
}
