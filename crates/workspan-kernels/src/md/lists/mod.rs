//! Forces from Verlet lists, with no locks, atomics or colouring.
//!
//! The box is cut into cells of 150 to 300 atoms, whatever the number of workers. A cell's task
//! copies its own atoms and its *halo*, the nearby atoms of the 13 cells ahead of it, into a small
//! array, so that each pair belongs to exactly one cell and periodic images cost nothing more.
//! It finds the forces on all of those atoms and stores them in its own row. The force on an atom
//! is then its own cell's share plus those from the 13 cells behind, added in a fixed order.

mod cells;
mod halo;
mod pair_loop;
mod search;
mod sort;
mod tables;

use workspan::ragged::{Ragged, fold_sections};
use workspan::{enumerate, for_each};

use self::cells::{Cells, DIRECTIONS};
use self::halo::Halos;
use self::search::Found;
use self::tables::{MAX_LOCAL_ATOMS, Quad};
use super::forces::{Atoms, Forces, PairSums};
use super::{Error, Settings, Vector, sum};

pub(super) struct Lists {
    settings: Settings,
    cells: Cells,
    halos: Halos,
    found: Vec<Found>,
    /// A row for each cell, with a section for each of its atoms.
    neighbours: Ragged<Quad>,
    /// A row for each cell: what its pairs do to its own atoms, then to those of its halo.
    shares: Ragged<Vector>,
    builds: u64,
}

impl Lists {
    pub fn new(atoms: &Atoms, mut settings: Settings) -> Self {
        // The box is at least two cutoffs wide, so the lists then never reach past the next image.
        settings.skin = settings.skin.min(settings.cutoff / 2.0);
        Self {
            settings,
            cells: Cells::new(atoms, settings.cutoff + settings.skin),
            halos: Halos::default(),
            found: Vec::new(),
            neighbours: Ragged::default(),
            shares: Ragged::default(),
            builds: 0,
        }
    }

    fn build(&mut self, atoms: &mut Atoms) -> Result<(), Error> {
        self.builds += 1;
        self.cells.sort(atoms);
        let (cells, positions) = (&self.cells, &atoms.positions[..]);
        check_crowding(cells.fullest())?;
        self.halos.rebuild(cells, positions);
        let halos = &self.halos;
        let local_atoms = |cell| cells.atoms(cell).len() + halos.length(cell);
        check_crowding((0..cells.count()).map(local_atoms).max().unwrap_or(0))?;

        self.shares.rebuild(cells.count(), local_atoms, |_, _| ());
        self.found.resize_with(cells.count(), Found::default);
        for_each(enumerate(&mut self.found), |(cell, found)| {
            found.search(&halos.around(cell, cells, positions));
        });
        self.neighbours.rebuild(
            cells.count(),
            |cell| self.found[cell].quads(),
            |cell, row| self.found[cell].fill(row),
        );
        Ok(())
    }
}

impl Forces for Lists {
    fn update(
        &mut self,
        atoms: &mut Atoms,
        approach: f64,
        measure: bool,
    ) -> Result<PairSums, Error> {
        if approach > self.settings.skin {
            self.build(atoms)?;
        }
        let cell_forces = |cell, shares: &mut [Vector]| {
            let around = self.halos.around(cell, &self.cells, &atoms.positions);
            let quads = self.neighbours.row(cell);
            tables::with_loaded(&around, shares, |tables| {
                pair_loop::add_forces(tables, quads, &self.settings);
                if measure {
                    pair_loop::sums(tables, quads, self.settings.cutoff)
                } else {
                    PairSums::NONE
                }
            })
        };
        let (starts, shares) = self.shares.parts_mut();
        let count = self.cells.count();
        let sums = fold_sections(count, |k| starts[k], shares, cell_forces, PairSums::merge);
        Ok(sums.unwrap_or(PairSums::NONE))
    }

    fn groups(&self) -> &[usize] {
        self.cells.starts()
    }

    fn on(&self, cell: usize) -> Vec<Vector> {
        let mut forces = self.shares.row(cell)[..self.cells.atoms(cell).len()].to_vec();
        for direction in 0..DIRECTIONS {
            let Some(behind) = self.cells.behind(cell, direction) else {
                continue;
            };
            let first = self.cells.atoms(behind).len() + self.halos.offset(behind, direction);
            let shares = &self.shares.row(behind)[first..];
            for (&atom, &share) in self.halos.part(behind, direction).iter().zip(shares) {
                let force = &mut forces[usize::from(atom)];
                *force = sum(*force, share);
            }
        }
        for component in forces.as_flattened_mut() {
            *component *= pair_loop::FORCE_UNIT;
        }
        forces
    }

    fn pairs(&self, cell: usize) -> usize {
        4 * self.neighbours.row(cell).len()
    }

    fn builds(&self) -> u64 {
        self.builds
    }
}

fn check_crowding(atoms: usize) -> Result<(), Error> {
    let limit = MAX_LOCAL_ATOMS;
    if atoms > limit {
        return Err(Error::Crowded { atoms, limit });
    }
    Ok(())
}
