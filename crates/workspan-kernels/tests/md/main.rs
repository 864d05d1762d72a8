//! Molecular dynamics against published values, LAMMPS and the all-pairs loop.

mod files;
mod peers;
mod physics;

use workspan_kernels::md::{MELT_DENSITY, MELT_TEMPERATURE, Settings, Simulation, System, Vector};

fn melt(atoms: usize) -> System {
    let mut system = System::lattice(atoms, MELT_DENSITY).unwrap();
    system.heat(MELT_TEMPERATURE);
    system
}

fn after(steps: u64, system: &System, settings: Settings) -> Simulation {
    let mut simulation = Simulation::new(system.clone(), settings).unwrap();
    simulation.run(steps).unwrap();
    simulation
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected} ± {tolerance}"
    );
}

#[track_caller]
fn assert_all_near(found: &[Vector], expected: &[Vector], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.as_flattened().iter().zip(expected.as_flattened()) {
        assert_near(*found, *expected, tolerance);
    }
}
