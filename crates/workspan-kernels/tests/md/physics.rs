use workspan::Pool;
use workspan_kernels::md::{Error, Method, Settings, Simulation, System};

use crate::{after, assert_all_near, assert_near, melt};

/// The lists must give the forces that all pairs give in the same places, at every step.
fn assert_no_pair_is_missed(system: &System, settings: Settings, steps: u64) {
    let reference = Settings {
        method: Method::AllPairs,
        ..settings
    };
    let mut simulation = after(0, system, settings);
    for _ in 0..steps {
        simulation.run(1).unwrap();
        let (now, forces) = simulation.snapshot();
        let expected = after(0, &now, reference);
        assert_all_near(&forces, &expected.snapshot().1, 1e-9);
        assert_near(
            simulation.thermo().potential,
            expected.thermo().potential,
            1e-11,
        );
        assert_near(
            simulation.thermo().pressure,
            expected.thermo().pressure,
            1e-11,
        );
    }
    assert!(simulation.check().passed());
}

#[test]
fn the_melt_starts_with_the_energy_and_pressure_that_lammps_reports() {
    let start = after(0, &melt(32_000), Settings::default()).thermo();
    assert_near(start.temperature, 1.44, 1e-12);
    assert_near(start.potential, -6.773368053253, 1e-11);
    assert_near(start.pressure, -5.019707259086, 1e-11);
}

#[test]
fn no_pair_is_missed_in_a_hot_fluid() {
    let mut system = melt(1372);
    system.heat(8.0);
    assert_no_pair_is_missed(&system, Settings::default(), 25);
}

#[test]
fn no_pair_is_missed_in_small_and_long_boxes_or_with_other_cutoffs() {
    for (atoms, cutoff, skin) in [
        (108, 2.5, 0.3),
        (108, 2.5, 50.0),
        (288, 1.0, 0.01),
        (864, 5.0, 0.3),
        (3000, 2.5, 0.5),
    ] {
        let settings = Settings {
            cutoff,
            skin,
            ..Settings::default()
        };
        assert_no_pair_is_missed(&melt(atoms), settings, if atoms < 500 { 40 } else { 3 });
    }
}

#[test]
fn a_droplet_across_the_corner_of_a_vast_box_is_still_cut_into_cells() {
    let mut droplet = melt(2048);
    droplet.origin = [5.0; 3];
    droplet.sides = [3000.0, 2000.0, 1000.0];
    assert_no_pair_is_missed(&droplet, Settings::default(), 3);
    let (work, span) = after(0, &droplet, Settings::default()).work_and_span();
    assert!(work / span > 3.0);
}

#[test]
fn a_gas_without_pairs_flies_freely() {
    let mut gas = System::lattice(500, 1e-4).unwrap();
    gas.heat(1.0);
    let simulation = after(50, &gas, Settings::default());
    assert_eq!(simulation.snapshot().0.velocities, gas.velocities);
    assert_eq!(simulation.thermo().potential, 0.0);
}

#[test]
fn every_method_and_switch_follows_the_same_trajectory() {
    let (system, fastest) = (melt(500), Settings::default());
    let expected = after(
        40,
        &system,
        Settings {
            method: Method::AllPairs,
            ..fastest
        },
    );
    for (simd, unroll) in [(true, true), (true, false), (false, true), (false, false)] {
        let found = after(
            40,
            &system,
            Settings {
                simd,
                unroll,
                ..fastest
            },
        );
        assert_all_near(&found.snapshot().1, &expected.snapshot().1, 1e-9);
    }
}

#[test]
fn neither_the_workers_nor_the_reports_change_a_bit() {
    let system = melt(4000);
    let run = |workers, stages: &[u64]| {
        Pool::new(workers).unwrap().install(|| {
            let mut simulation = after(0, &system, Settings::default());
            stages
                .iter()
                .for_each(|&steps| simulation.run(steps).unwrap());
            (simulation.thermo(), simulation.snapshot())
        })
    };
    let expected = run(1, &[40]);
    assert!(run(2, &[40]) == expected && run(5, &[1, 0, 22, 17]) == expected);
}

#[test]
fn a_heavier_atom_takes_the_same_path_more_slowly() {
    let (light, mut heavy) = (melt(256), melt(256));
    heavy.mass = 4.0;
    heavy.heat(1.44);
    let slow = Settings {
        time_step: 0.01,
        ..Settings::default()
    };
    let (light, heavy) = (
        after(30, &light, Settings::default()),
        after(30, &heavy, slow),
    );
    assert_near(
        heavy.thermo().temperature,
        light.thermo().temperature,
        1e-12,
    );
    assert_near(heavy.thermo().pressure, light.thermo().pressure, 1e-12);
}

#[test]
fn a_cutoff_over_half_the_box_is_refused() {
    let refusal = Simulation::new(melt(32), Settings::default()).err();
    assert!(matches!(refusal, Some(Error::CutoffTooLong { .. })));
}

#[test]
fn overlapping_atoms_are_named() {
    for method in [Method::Lists, Method::AllPairs] {
        for offset in [0.0, 1e-200, 0.2] {
            let mut system = melt(500);
            system.positions[77] = [system.sides[0] + offset, 0.0, 0.0];
            let refusal = Simulation::new(
                system,
                Settings {
                    method,
                    ..Settings::default()
                },
            )
            .err();
            assert!(
                matches!(
                    refusal,
                    Some(Error::Overlap {
                        first: 1,
                        second: 78,
                        ..
                    })
                ),
                "{refusal:?}"
            );
        }
    }
}

#[test]
fn a_heap_of_atoms_in_one_place_is_refused() {
    let heap = System::at_rest([100.0; 3], vec![[1.0; 3]; 70_000]);
    let refusal = Simulation::new(heap, Settings::default()).err();
    assert!(matches!(refusal, Some(Error::Crowded { .. })));
}

#[test]
fn a_run_that_blows_up_stops_with_an_error() {
    for method in [Method::Lists, Method::AllPairs] {
        for time_step in [0.04, 0.1, 1e300] {
            let settings = Settings {
                method,
                time_step,
                ..Settings::default()
            };
            let result = after(0, &melt(256), settings).run(500);
            assert!(
                matches!(result, Err(Error::BlewUp { .. })),
                "{time_step}: {result:?}"
            );
        }
    }
}

#[test]
fn pairs_on_the_cutoff_itself_do_not_fail_the_check() {
    let crystal = System::lattice(864, 0.9).unwrap();
    let cutoff = crystal.sides[0] / 3.0;
    assert!(
        after(
            0,
            &crystal,
            Settings {
                cutoff,
                ..Settings::default()
            }
        )
        .check()
        .passed()
    );
}

#[test]
fn a_box_that_would_swallow_digits_is_refused() {
    let system = System::at_rest([1e30; 3], vec![[-1.0; 3], [0.0; 3]]);
    let refusal = Simulation::new(system, Settings::default()).err();
    assert_eq!(refusal, Some(Error::BoxTooLarge(1e30)));
}

#[test]
fn an_unreal_position_or_velocity_is_refused() {
    let (mut far, mut fast) = (melt(108), melt(108));
    (far.positions[4][0], fast.velocities[4][0]) = (1e20, 1e200);
    for system in [far, fast] {
        let refusal = Simulation::new(system, Settings::default()).err();
        assert!(matches!(refusal, Some(Error::OutOfRange { atom: 5, .. })));
    }
}
