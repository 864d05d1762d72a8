use std::fs;
use std::path::Path;
use std::process::Command;

use workspan_kernels::md::files::{read, write_frame};
use workspan_kernels::md::{Method, Settings, System, Vector};

use crate::{after, assert_all_near, assert_near, melt};

/// NIST's Lennard-Jones reference calculations: the configuration, cutoff, energy and virial.
const NIST: [(u32, f64, &str, &str); 8] = [
    (1, 3.0, "-4351.5", "-568.67"),
    (2, 3.0, "-690.00", "-568.46"),
    (3, 3.0, "-1146.7", "-1164.9"),
    (4, 3.0, "-16.790", "-46.249"),
    (1, 4.0, "-4467.5", "-1263.9"),
    (2, 4.0, "-704.60", "-655.99"),
    (3, 4.0, "-1175.4", "-1337.1"),
    (4, 4.0, "-17.060", "-47.869"),
];

fn read_system(path: &Path) -> System {
    read(&fs::read(path).unwrap(), None).unwrap().system
}

#[test]
#[ignore = "needs ../shared/data"]
fn nist_configurations_match_to_every_published_digit() {
    let folder = Path::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../../shared/data/nist-lj"
    ));
    for (configuration, cutoff, energy, virial) in NIST {
        let system = read_system(&folder.join(format!("lj-{configuration}.xyz")));
        for method in [Method::Lists, Method::AllPairs] {
            let thermo = after(
                0,
                &system,
                Settings {
                    cutoff,
                    method,
                    ..Settings::default()
                },
            )
            .thermo();
            let found = [
                thermo.potential * system.positions.len() as f64,
                thermo.pressure * 3.0 * system.sides.iter().product::<f64>(),
            ];
            for (found, published) in found.into_iter().zip([energy, virial]) {
                let decimals = published.split_once('.').unwrap().1.len();
                assert_eq!(format!("{found:.decimals$}"), published);
            }
        }
    }
}

/// The melt with safe rebuilds. It leaves `start.data`, `melted.data`, `forces` and `thermo`.
const LAMMPS_SCRIPT: &str = r#"
units lj
lattice fcc 0.8442
region box block 0 7 0 8 0 9
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neighbor 0.3 bin
neigh_modify delay 0 every 1 check yes
fix 1 all nve
thermo 100
write_data start.data
run 100
print "$(temp:%.17g) $(pe:%.17g) $(press:%.17g) $(etotal:%.17g)" file thermo
write_data melted.data
run 0
write_dump all custom forces fx fy fz modify sort id format float %.17g
label again
variable stage loop 19
run 100
print "$(temp:%.17g) $(pe:%.17g) $(press:%.17g) $(etotal:%.17g)" append thermo
next stage
jump SELF again
"#;

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn rows<const N: usize>(text: &str) -> Vec<[f64; N]> {
    let row = |line: &str| {
        let numbers = line.split_whitespace().map(|word| word.parse().ok());
        numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()
    };
    text.lines().filter_map(row).collect()
}

#[test]
#[ignore = "needs LAMMPS (lmp)"]
fn lammps_finds_the_same_forces_trajectory_and_drift() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("in.melt"), LAMMPS_SCRIPT).unwrap();
    succeed(
        Command::new("lmp")
            .args(["-in", "in.melt", "-log", "none"])
            .current_dir(&folder),
    );

    let forces: Vec<Vector> = rows(&fs::read_to_string(path("forces")).unwrap());
    let melted = after(0, &read_system(&path("melted.data")), Settings::default());
    assert_all_near(&melted.snapshot().1, &forces, 1e-10);

    let thermo: Vec<[f64; 4]> = rows(&fs::read_to_string(path("thermo")).unwrap());
    let mut simulation = after(100, &read_system(&path("start.data")), Settings::default());
    let ours = simulation.thermo();
    let found = [
        ours.temperature,
        ours.potential,
        ours.pressure,
        ours.energy(),
    ];
    for (found, expected) in found.into_iter().zip(thermo[0]) {
        assert_near(found, expected, 1e-10);
    }

    // Chaos parts the two runs within 2,000 steps. Pairs that cross the unshifted cutoff then make
    // each energy wander by about 0.001, so that is the finest that their drifts can be compared.
    let (mut our_drift, mut their_drift) = (0.0, 0.0);
    for [.., theirs] in &thermo[1..] {
        simulation.run(100).unwrap();
        our_drift += (simulation.thermo().energy() - ours.energy()).abs() / 19.0;
        their_drift += (theirs - thermo[0][3]).abs() / 19.0;
    }
    println!("mean drift: {our_drift} against {their_drift}");
    assert!(
        our_drift <= their_drift + 3e-4,
        "{our_drift} against {their_drift}"
    );
    assert!(simulation.check().momentum_change < 1e-14);
}

#[test]
#[ignore = "needs ASE (ase)"]
fn ase_reads_a_trajectory_and_writes_one_that_we_read() {
    let folder = tempfile::tempdir().unwrap();
    let mut trajectory = Vec::new();
    let frames = [0, 10].map(|steps| after(steps, &melt(108), Settings::default()).snapshot());
    for (system, forces) in &frames {
        write_frame(&mut trajectory, system, forces, 0, 1.5).unwrap();
    }
    fs::write(folder.path().join("ours.xyz"), trajectory).unwrap();
    succeed(
        Command::new("ase")
            .args(["convert", "ours.xyz", "theirs.xyz"])
            .current_dir(&folder),
    );
    let theirs = read(&fs::read(folder.path().join("theirs.xyz")).unwrap(), None).unwrap();
    assert_eq!((theirs.frames, theirs.system.sides), (2, frames[1].0.sides));
    assert_all_near(&theirs.system.positions, &frames[1].0.positions, 1e-8);
    assert_all_near(&theirs.system.velocities, &frames[1].0.velocities, 1e-8);
}
