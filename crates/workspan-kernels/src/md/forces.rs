//! What the integrator and a method of finding forces know of each other.

use super::{Error, Vector};

/// The atoms of a running simulation, in whatever order the method keeps them.
pub(super) struct Atoms {
    pub sides: Vector,
    /// Measured from the box's lowest corner. They may stray a little outside the box.
    pub positions: Vec<Vector>,
    pub velocities: Vec<Vector>,
    /// Where each atom was when the method last looked for its neighbours.
    pub anchors: Vec<Vector>,
    /// Each atom's place in the system that it came from.
    pub places: Vec<u32>,
}

/// Sums over the pairs within the cutoff.
#[derive(Debug, Clone, Copy)]
pub(super) struct PairSums {
    pub potential: f64,
    /// The sum of separation · force.
    pub virial: f64,
    /// The square of the shortest separation.
    pub closest: f64,
}

impl PairSums {
    pub const NONE: Self = Self {
        potential: 0.0,
        virial: 0.0,
        closest: f64::INFINITY,
    };

    pub fn merge(self, other: Self) -> Self {
        Self {
            potential: self.potential + other.potential,
            virial: self.virial + other.virial,
            closest: self.closest.min(other.closest),
        }
    }
}

/// A way to find the forces.
pub(super) trait Forces: Send + Sync {
    /// Finds the forces at the present positions, and the sums too if asked to `measure`.
    /// No two atoms have come closer by more than `approach` since they were at their anchors.
    fn update(
        &mut self,
        atoms: &mut Atoms,
        approach: f64,
        measure: bool,
    ) -> Result<PairSums, Error>;

    /// The first atom of each group that makes one task, and last of all the number of atoms.
    fn groups(&self) -> &[usize];

    /// The force on each atom of a group.
    fn on(&self, group: usize) -> Vec<Vector>;

    /// How many pairs a group's task looks at in a step.
    fn pairs(&self, group: usize) -> usize;

    /// How often the neighbour lists have been built.
    fn builds(&self) -> u64;
}
