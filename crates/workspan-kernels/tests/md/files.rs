use workspan_kernels::md::files::{Input, read, write_frame};
use workspan_kernels::md::{Settings, System};

use crate::{after, melt};

const DATA: &str = include_str!("../../../../examples/md/three.data");
const XYZ: &str = include_str!("../../../../examples/md/three.xyz");

fn input(text: &str) -> Input {
    read(text.as_bytes(), None).unwrap()
}

/// Each edit of `text` must be refused, at that line and in those words.
fn assert_refused(text: &str, cases: &[(&str, &str, usize, &str)]) {
    for &(old, new, line, words) in cases {
        assert!(text.contains(old), "{old}");
        let error = read(text.replacen(old, new, 1).as_bytes(), None).unwrap_err();
        assert!(
            error.line == line && error.problem.contains(words),
            "{new}: {error}"
        );
    }
}

#[test]
fn both_formats_give_the_same_system() {
    let expected = System {
        origin: [-3.0, 0.0, 0.0],
        mass: 2.0,
        velocities: vec![[0.5, 0.0, 0.0], [-0.5, 0.25, 0.0], [0.0, -0.25, 0.0]],
        ..System::at_rest(
            [6.0, 7.0, 8.0],
            vec![[0.0, 1.0, 1.0], [1.2, 1.0, 1.0], [0.6, 2.1, 7.9]],
        )
    };
    assert_eq!(input(XYZ).system, expected);
    let numbers = vec![1, 2, 7];
    assert_eq!(
        input(DATA).system,
        System {
            numbers,
            ..expected
        }
    );
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    for text in [DATA, XYZ] {
        let windows = format!(
            "\u{feff}{}\r\n\r\n",
            text.replace('\n', " \r\n").replace("  ", "\t")
        );
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(input(&windows), input(text));
        assert_eq!(read(&wide, None).unwrap(), input(text));
    }
}

#[test]
fn a_file_cut_short_at_any_line_is_not_taken_for_a_smaller_system() {
    for text in [DATA, XYZ] {
        for (end, _) in text.char_indices() {
            if let Ok(input) = read(&text.as_bytes()[..end], None) {
                assert_eq!(input.system.positions.len(), 3);
                assert_eq!(input.system.velocities.len(), 3);
            }
        }
    }
}

#[test]
fn a_data_file_with_what_is_not_supported_is_refused() {
    assert_refused(
        DATA,
        &[
            ("units = lj", "units = real", 1, "`real`"),
            ("3 atoms", "4 atoms", 3, "Atoms has 3"),
            ("1 atom types", "2 bonds", 4, "bonds are not"),
            ("1 atom types", "0.5 0 0 xy xz yz", 4, "tilted"),
            ("0 8 zlo zhi", "", 3, "zlo zhi"),
            ("1 2.0", "2 2.0", 12, "no mass"),
            ("# lj/cut", "# lj/cut/coul/long", 14, "`lj/cut/coul/long`"),
            ("1 1.0 1.0", "1 0.238 3.4", 16, "reduced units"),
            ("# atomic", "# charge", 18, "`charge`"),
            ("2 1 1.2", "2 1 -1.0 1.2", 20, "charges"),
            ("2 1 1.2", "2 1 nan", 20, "`nan`"),
            ("1 1 0.0", "1 2 0.0", 21, "one kind"),
            ("2 1 1.2", "2 2 1.2", 20, "above the header"),
            ("units = lj", "units=real,", 1, "`real`"),
            ("1 2.0", "", 10, "empty"),
            ("1 2.0", "1 2.0\n1 5", 13, "mass `5`"),
            ("2 1 1.2", "1 1 1.2", 21, "already given on line 20"),
            ("Velocities", "Bonds", 24, "`Bonds`"),
            ("7 0.0 -0.25", "8 0.0 -0.25", 28, "atom 8"),
            ("7 0.0 -0.25 0.0", "", 3, "Velocities has 2"),
        ],
    );
}

#[test]
fn an_xyz_file_with_what_is_not_supported_is_refused() {
    assert_refused(
        XYZ,
        &[
            ("3\n", "4\n", 1, "ends after 3"),
            ("3\n", "2\n", 5, "too low"),
            ("3\n", "three\n", 1, "neither XYZ"),
            ("6 0 0 0 7", "6 0 0 1 7", 2, "tilted"),
            ("Lattice", "Cell", 2, "no box"),
            ("Origin", "pbc=\"T T F\" Origin", 2, "periodic"),
            ("Properties", "Columns", 3, "found 8"),
            ("masses", "initial_charges", 3, "charge"),
            ("velo:R:3:masses", "momenta:R:3:weight", 2, "masses"),
            ("Ar  1.2", "Kr  1.2", 4, "one kind"),
            ("1.2", "1,2", 4, "`1,2`"),
            ("velo:R:3", "vx:R:1:vy:R:1:vz:R:1", 2, "velo:R:3"),
            ("velo:R:3", "Z:I:1:other:R:2", 4, "one kind"),
        ],
    );
}

#[test]
fn a_file_may_state_its_cutoff() {
    let pairs = DATA
        .replace("Pair C", "PairIJ C")
        .replace("1 1.0 1.0", "1 1 1 1 3");
    assert_eq!(
        (input(DATA).cutoff, input(&pairs).cutoff),
        (None, Some(3.0))
    );
}

#[test]
fn momenta_become_velocities() {
    let system = input(&XYZ.replace("velo", "momenta")).system;
    assert_eq!(system.velocities[0], [0.25, 0.0, 0.0]);
}

#[test]
fn a_given_box_serves_only_a_file_without_one() {
    let plain = b"2\n\nAr 0 0 0\nAr 1 0 0\n";
    assert_eq!(read(plain, Some([9.0; 3])).unwrap().system.sides, [9.0; 3]);
    assert!(read(XYZ.as_bytes(), Some([9.0; 3])).is_err());
}

#[test]
fn a_trajectory_reads_back_as_its_last_frame() {
    let mut trajectory = Vec::new();
    let frames = [0, 20].map(|steps| after(steps, &melt(108), Settings::default()).snapshot());
    for (system, forces) in &frames {
        write_frame(&mut trajectory, system, forces, 0, 1.5).unwrap();
    }
    let input = read(&trajectory, None).unwrap();
    assert_eq!(input.cutoff, Some(1.5));
    assert_eq!((input.frames, &input.system), (2, &frames[1].0));
}

#[test]
fn other_programs_spellings_give_the_same_system() {
    for (text, old, new) in [
        (XYZ, "6 0 0 0 7", "6 0 0 3.67e-16 7"),
        (XYZ, "Origin", "pbc=[T, T, T] Origin"),
        (DATA, "# atomic", "# 3 argon atoms"),
        (DATA, "units = lj", "units = lj, timestep = 0"),
    ] {
        assert_eq!(input(&text.replace(old, new)), input(text), "{new}");
    }
}
