use super::system::{MAX_ATOMS, MAX_SIDE};

/// Why a system cannot be simulated, or can be no further.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// There are too few atoms for a temperature, or too many to number.
    #[error("a system needs from 2 to {MAX_ATOMS} atoms, not {0}")]
    AtomCount(usize),
    /// A setting or a property of the system is out of range.
    #[error("the {name} is {value}, but must be a finite number above 0")]
    NotPositive {
        /// What it is.
        name: &'static str,
        /// Its value.
        value: f64,
    },
    /// An atom would meet two images of another.
    #[error(
        "the cutoff {cutoff:?} is over half the box's shortest side, {side:.4}; \
         use a shorter cutoff or a larger system"
    )]
    CutoffTooLong {
        /// The cutoff.
        cutoff: f64,
        /// The shortest side.
        side: f64,
    },
    /// Positions far from the box's corner would lose digits that the forces need.
    #[error("the box has a side of {0:?}, and at most {MAX_SIDE} is supported; check the units")]
    BoxTooLarge(f64),
    /// An atom's place in the box cannot be worked out, or its energy overflows.
    #[error("the {quantity} of atom {atom} is too large to be real; check the units")]
    OutOfRange {
        /// Its position or its velocity.
        quantity: &'static str,
        /// Its number.
        atom: u64,
    },
    /// Two atoms start so close that they would be flung apart.
    #[error(
        "atoms {first} and {second} overlap: they are {distance:.3} apart, counting periodic \
         images, and an atom is 1 across; remove one, or check the box and the units"
    )]
    Overlap {
        /// One atom's number.
        first: u64,
        /// The other's.
        second: u64,
        /// How far apart they are.
        distance: f64,
    },
    /// A cell and its surroundings hold more atoms than a list can number.
    #[error(
        "{atoms} atoms are within reach of one cell, and neighbour lists allow {limit}; \
         look for overlapping atoms, shorten the cutoff or use all pairs"
    )]
    Crowded {
        /// How many there are.
        atoms: usize,
        /// How many there may be.
        limit: usize,
    },
    /// The integration has become unstable.
    #[error(
        "the run blew up at step {step}: {symptom}; \
         use a time step below {time_step}, or a cooler or less crowded start"
    )]
    BlewUp {
        /// The step at which that showed.
        step: u64,
        /// How it showed.
        symptom: &'static str,
        /// The time step that was too long.
        time_step: f64,
    },
}
