//! The melt as GROMACS input. With σ = 1 nm, ε = 1 kJ/mol and a mass of 1 u, its units are ours.

use std::fmt::Write;
use std::process::Command;

use workspan_bench::{succeed, target_folder};
use workspan_kernels::md::{MELT_DENSITY, MELT_TEMPERATURE, System};

use crate::md::{Program, conda, number_after, words};

const SETTINGS: &str = "integrator = md\ndt = 0.005\nrvdw = 2.5\nrcoulomb = 2.5\n\
    vdw-modifier = none\n";
const TOPOLOGY: &str = "[ defaults ]\n1 2\n[ atomtypes ]\nAr 1.0 0.0 A 1.0 1.0\n\
    [ moleculetype ]\nAr 1\n[ atoms ]\n1 Ar 1 Ar Ar 1\n[ system ]\nmelt\n[ molecules ]\n";

pub fn melt(atoms: usize, steps: usize, threads: usize) -> Program {
    let gmx = conda("gromacs", "nompi_h*").join("gmx");
    let folder = target_folder().join("kernel-gromacs");
    std::fs::create_dir_all(&folder).expect("a writable target folder");
    for (name, contents) in [
        ("grompp.mdp", format!("{SETTINGS}nsteps = {steps}\n")),
        ("topol.top", format!("{TOPOLOGY}Ar {atoms}\n")),
        ("conf.gro", coordinates(atoms)),
    ] {
        std::fs::write(folder.join(name), contents).expect("a writable target folder");
    }
    succeed(
        Command::new(&gmx)
            .args(["-nobackup", "grompp", "-o", "melt"])
            .current_dir(&folder),
    );

    let run = format!("-nobackup mdrun -noconfout -ntmpi 1 -ntomp {threads} -deffnm");
    Program {
        name: "GROMACS, mixed precision",
        launcher: Vec::new(),
        command: [words("", [&gmx]), words(&run, [&folder.join("melt")])].concat(),
        seconds: Box::new(move |_| {
            let log = std::fs::read_to_string(folder.join("melt.log")).ok()?;
            let nanoseconds_a_day = number_after("Performance:", &log)?;
            Some(steps as f64 * 5e-6 / nanoseconds_a_day * 86_400.0)
        }),
    }
}

fn coordinates(atoms: usize) -> String {
    let mut system = System::lattice(atoms, MELT_DENSITY).expect("a lattice");
    system.heat(MELT_TEMPERATURE);
    let mut text = format!("melt\n{atoms}\n");
    for ([x, y, z], [u, v, w]) in system.positions.iter().zip(&system.velocities) {
        _ = writeln!(
            text,
            "    1Ar      Ar    1{x:8.3}{y:8.3}{z:8.3}{u:8.4}{v:8.4}{w:8.4}"
        );
    }
    let [a, b, c] = system.sides;
    text + &format!("{a} {b} {c}\n")
}
