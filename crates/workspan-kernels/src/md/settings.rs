/// How to simulate a system. The default is the LAMMPS melt benchmark's, at full speed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    /// Atoms this far apart do not interact. The potential is not shifted.
    pub cutoff: f64,
    /// The length of a step.
    pub time_step: f64,
    /// How to find the forces.
    pub method: Method,
    /// How far neighbour lists reach past the cutoff. It changes the speed, not the forces.
    pub skin: f64,
    /// Whether the loop over the lists computes four pairs with each instruction.
    pub simd: bool,
    /// Whether that loop is unrolled, with the instructions of several iterations interleaved.
    pub unroll: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cutoff: 2.5,
            time_step: 0.005,
            method: Method::Lists,
            skin: 0.3,
            simd: true,
            unroll: true,
        }
    }
}

/// How to find the pairs of atoms that interact.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Verlet lists, found through cells.
    Lists,
    /// Every pair, in a plain loop: the O(n²) reference.
    AllPairs,
}
