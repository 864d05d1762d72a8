//! Molecular dynamics of Lennard-Jones atoms in a periodic box, in reduced units (σ = ε = 1).
//!
//! With neighbour lists a step's work is O(n·r³) for n atoms and a cutoff r, and its span is that
//! of one cell of 150 to 300 atoms, plus O(log n). Over all pairs, work is O(n²) and span O(n).
//! Every sum is taken in an order that the atoms alone decide, so a trajectory is the same to the
//! last bit on any number of workers.

mod all_pairs;
mod error;
pub mod files;
mod forces;
mod lists;
mod settings;
mod simulation;
mod system;

pub use error::Error;
pub use settings::{Method, Settings};
pub use simulation::{Check, Simulation, Thermo};
pub use system::{MELT_DENSITY, MELT_TEMPERATURE, System};

/// A position, velocity or force.
pub type Vector = [f64; 3];

#[inline(always)]
fn squared_length([x, y, z]: Vector) -> f64 {
    x * x + y * y + z * z
}

/// The vector whose component along each axis is `component(axis)`.
#[inline(always)]
fn by_axis<T>(mut component: impl FnMut(usize) -> T) -> [T; 3] {
    [component(0), component(1), component(2)]
}

#[inline(always)]
fn sum(a: Vector, b: Vector) -> Vector {
    by_axis(|axis| a[axis] + b[axis])
}

#[inline(always)]
fn difference(a: Vector, b: Vector) -> Vector {
    by_axis(|axis| a[axis] - b[axis])
}

#[inline(always)]
fn scaled(vector: Vector, factor: f64) -> Vector {
    by_axis(|axis| vector[axis] * factor)
}

/// The image of `position` that lies in a box with these sides and a corner at zero.
#[inline]
fn wrapped(position: Vector, sides: Vector) -> Vector {
    by_axis(|axis| match position[axis] {
        inside if (0.0..sides[axis]).contains(&inside) => inside,
        outside => outside.rem_euclid(sides[axis]),
    })
}

/// Relative where `expected` is longer than 1. Never NaN, which a maximum would drop.
fn relative_error(found: Vector, expected: Vector) -> f64 {
    let ratio = squared_length(difference(found, expected)) / squared_length(expected).max(1.0);
    ratio.sqrt().min(f64::INFINITY)
}
