//! Atoms in a box, as files describe them, and the lattice to start from without a file.

use super::{Error, Vector, by_axis, difference, scaled, squared_length, sum};
use crate::random;

/// The most atoms in a system.
pub(super) const MAX_ATOMS: usize = 1 << 28;
pub(super) const MAX_SIDE: f64 = 1e6;
/// Atoms per unit volume in the LAMMPS melt benchmark.
pub const MELT_DENSITY: f64 = 0.8442;
/// The starting temperature of the LAMMPS melt benchmark.
pub const MELT_TEMPERATURE: f64 = 1.44;

/// The atoms of a face-centred cubic cell.
const FCC_BASIS: [Vector; 4] = [
    [0.0, 0.0, 0.0],
    [0.5, 0.5, 0.0],
    [0.5, 0.0, 0.5],
    [0.0, 0.5, 0.5],
];

/// Atoms of one kind in a periodic orthogonal box.
#[derive(Debug, Clone, PartialEq)]
pub struct System {
    /// The box's lowest corner.
    pub origin: Vector,
    /// The lengths of the box's sides.
    pub sides: Vector,
    /// What a trajectory calls the atoms. It has no effect on the physics.
    pub species: String,
    /// The mass of an atom.
    pub mass: f64,
    /// One for each atom, inside the box or out.
    pub positions: Vec<Vector>,
    /// One for each atom.
    pub velocities: Vec<Vector>,
    /// The number by which a file knows each atom. If empty, they count from 1.
    pub numbers: Vec<u64>,
}

impl System {
    /// Atoms of unit mass at rest, in a box with a corner at zero.
    pub fn at_rest(sides: Vector, positions: Vec<Vector>) -> Self {
        Self {
            origin: [0.0; 3],
            sides,
            species: "Ar".into(),
            mass: 1.0,
            velocities: vec![[0.0; 3]; positions.len()],
            positions,
            numbers: Vec::new(),
        }
    }

    /// A face-centred cubic crystal at rest, of as nearly `atoms` atoms as whole cells allow.
    pub fn lattice(atoms: usize, density: f64) -> Result<Self, Error> {
        check_count(atoms)?;
        let cells = lattice_cells(atoms);
        let spacing = (4.0 / density).cbrt();
        let position = |atom: usize| {
            let cell = atom / 4;
            let corner = [cell, cell / cells[0], cell / (cells[0] * cells[1])];
            let basis = FCC_BASIS[atom % 4];
            by_axis(|axis| ((corner[axis] % cells[axis]) as f64 + basis[axis]) * spacing)
        };
        let count = 4 * cells.iter().product::<usize>();
        let sides = cells.map(|cells| cells as f64 * spacing);
        Ok(Self::at_rest(sides, (0..count).map(position).collect()))
    }

    /// The number by which a user knows the atom at this place.
    pub(super) fn number(&self, place: usize) -> u64 {
        self.numbers.get(place).copied().unwrap_or(place as u64 + 1)
    }

    /// Replaces the velocities with random ones of exactly this temperature and no net momentum.
    pub fn heat(&mut self, temperature: f64) {
        let atoms = self.velocities.len();
        for (atom, velocity) in self.velocities.iter_mut().enumerate() {
            *velocity = by_axis(|axis| random::uniform(3 * atom + axis) - 0.5);
        }
        let total = self.velocities.iter().copied().fold([0.0; 3], sum);
        let mean = scaled(total, 1.0 / atoms as f64);
        let relative = |velocity: &Vector| difference(*velocity, mean);
        let squares: f64 = self
            .velocities
            .iter()
            .map(relative)
            .map(squared_length)
            .sum();
        let factor = (temperature * degrees_of_freedom(atoms) / (self.mass * squares)).sqrt();
        for velocity in &mut self.velocities {
            *velocity = scaled(relative(velocity), factor);
        }
    }
}

pub(super) fn check_count(atoms: usize) -> Result<(), Error> {
    if (2..=MAX_ATOMS).contains(&atoms) {
        Ok(())
    } else {
        Err(Error::AtomCount(atoms))
    }
}

/// Three for each atom, less the three that conserved momentum fixes.
pub(super) fn degrees_of_freedom(atoms: usize) -> f64 {
    3.0 * atoms as f64 - 3.0
}

/// The cells along each axis that come nearest to `atoms`, in a box at most twice as long as wide.
fn lattice_cells(atoms: usize) -> [usize; 3] {
    let cells = atoms as f64 / 4.0;
    let cube = cells.cbrt().round() as usize;
    // Under three cells, a side would be too short for the usual cutoff.
    let narrowest = (cube * 3 / 4).max(cube.min(3));
    let shapes = (narrowest..=cube).flat_map(|x| {
        (x..=2 * x).map(move |y| {
            let z = (cells / (x * y) as f64).round() as usize;
            [x, y, z.clamp(y, 2 * x)]
        })
    });
    shapes
        .min_by_key(|[x, y, z]| (atoms.abs_diff(4 * x * y * z), z - x))
        .unwrap_or([1; 3])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lattice_is_a_cube_where_it_can_be_and_otherwise_close_to_the_count() {
        let shapes = [2, 108, 4000, 8000, 32_000, 500_000].map(lattice_cells);
        let expected = [[1; 3], [3; 3], [10; 3], [10, 10, 20], [20; 3], [50; 3]];
        assert_eq!(shapes, expected);
        for atoms in (1000..100_000).step_by(997) {
            let made = 4 * lattice_cells(atoms).iter().product::<usize>();
            assert!(atoms.abs_diff(made) * 50 <= atoms, "{made} for {atoms}");
        }
    }
}
