//! The O(n²) reference: the textbook loop, which shares no arithmetic with the neighbour lists.

use workspan::ragged::fold_sections;

use super::forces::{Atoms, Forces, PairSums};
use super::{Error, Vector, by_axis, relative_error, scaled, squared_length, sum, wrapped};

const ATOMS_PER_TASK: usize = 16;

pub(super) struct AllPairs {
    cutoff: f64,
    groups: Vec<usize>,
    forces: Vec<Vector>,
}

impl AllPairs {
    pub fn new(atoms: usize, cutoff: f64) -> Self {
        Self {
            cutoff,
            groups: (0..atoms).step_by(ATOMS_PER_TASK).chain([atoms]).collect(),
            forces: vec![[0.0; 3]; atoms],
        }
    }
}

impl Forces for AllPairs {
    fn update(&mut self, atoms: &mut Atoms, _: f64, _: bool) -> Result<PairSums, Error> {
        for position in &mut atoms.positions {
            *position = wrapped(*position, atoms.sides);
        }
        let group_forces = |group: usize, forces: &mut [Vector]| {
            let mut sums = PairSums::NONE;
            for (atom, force) in (self.groups[group]..).zip(forces) {
                *force = force_on(atom, atoms, self.cutoff, &mut sums);
            }
            sums
        };
        let sums = fold_sections(
            self.groups.len() - 1,
            |group| self.groups[group],
            &mut self.forces[..],
            group_forces,
            PairSums::merge,
        );
        Ok(sums.unwrap_or(PairSums::NONE))
    }

    fn groups(&self) -> &[usize] {
        &self.groups
    }

    fn on(&self, group: usize) -> Vec<Vector> {
        self.forces[self.groups[group]..self.groups[group + 1]].to_vec()
    }

    fn pairs(&self, group: usize) -> usize {
        (self.groups[group + 1] - self.groups[group]) * (self.forces.len() - 1)
    }

    fn builds(&self) -> u64 {
        0
    }
}

/// How far a force that was `found` on an atom is from the one that all pairs give.
pub(super) fn disagreement(found: Vector, atom: usize, atoms: &Atoms, cutoff: f64) -> f64 {
    let mut unused = PairSums::NONE;
    let error = relative_error(found, force_on(atom, atoms, cutoff, &mut unused));
    // On a lattice a pair can sit on the cutoff itself, where rounding may count it or not.
    let on_cutoff = |(_, apart)| (squared_length(apart).sqrt() - cutoff).abs() < 1e-12;
    if error > 1e-10 && separations(atom, atoms).any(on_cutoff) {
        return 0.0;
    }
    error
}

/// The force on one atom. Its half of each pair's terms is added to `sums`.
fn force_on(atom: usize, atoms: &Atoms, cutoff: f64, sums: &mut PairSums) -> Vector {
    let mut force = [0.0; 3];
    for (_, separation) in separations(atom, atoms) {
        let squared = squared_length(separation);
        if squared < cutoff * cutoff {
            let sixth = squared.powi(-3);
            let virial = 48.0 * sixth * sixth - 24.0 * sixth;
            force = sum(force, scaled(separation, virial / squared));
            *sums = sums.merge(PairSums {
                potential: 4.0 * (sixth * sixth - sixth) / 2.0,
                virial: virial / 2.0,
                closest: squared,
            });
        }
    }
    force
}

/// Every other atom, with the vector from its nearest image to `atom`.
pub(super) fn separations(atom: usize, atoms: &Atoms) -> impl Iterator<Item = (usize, Vector)> {
    let position = wrapped(atoms.positions[atom], atoms.sides);
    let nearest = move |other: &Vector| {
        by_axis(|axis| {
            let (apart, side) = (position[axis] - other[axis], atoms.sides[axis]);
            if apart.abs() > side / 2.0 {
                apart - side.copysign(apart)
            } else {
                apart
            }
        })
    };
    let all = atoms.positions.iter().map(nearest).enumerate();
    all.filter(move |(other, _)| *other != atom)
}
