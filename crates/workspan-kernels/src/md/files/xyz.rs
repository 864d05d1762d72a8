//! XYZ, and the extended XYZ of ASE and OVITO, whose comment line has the box and names the columns.

use std::io::{self, Write};

use super::{Input, Line, ReadError, is_upright, quoted};
use crate::md::{System, Vector, scaled};

/// Appends a frame of extended XYZ, with every digit, so that a run can continue from it.
pub fn write_frame(
    out: &mut impl Write,
    system: &System,
    forces: &[Vector],
    step: u64,
    cutoff: f64,
) -> io::Result<()> {
    let ([a, b, c], [x, y, z]) = (system.sides, system.origin);
    writeln!(
        out,
        "{}\nLattice=\"{a:?} 0 0 0 {b:?} 0 0 0 {c:?}\" Origin=\"{x:?} {y:?} {z:?}\" \
         Properties=species:S:1:pos:R:3:velo:R:3:forces:R:3:masses:R:1 pbc=\"T T T\" \
         Cutoff={cutoff:?} Timestep={step}",
        forces.len()
    )?;
    for ((position, velocity), force) in system.positions.iter().zip(&system.velocities).zip(forces)
    {
        write!(out, "{}", system.species)?;
        for value in [position, velocity, force].into_iter().flatten() {
            write!(out, " {value:?}")?;
        }
        writeln!(out, " {:?}", system.mass)?;
    }
    Ok(())
}

pub(super) fn read<'a>(
    mut lines: impl Iterator<Item = Line<'a>>,
    sides: Option<Vector>,
) -> Result<Input, ReadError> {
    let (mut frames, mut last) = (0, Vec::new());
    while let Some(header) = lines.find(|line| !line.is_blank()) {
        let Ok(atoms) = header.text.trim().parse::<u32>() else {
            return header.refuse(format!(
                "expected the number of atoms in a frame, not {}; is the count above too low?",
                quoted(header.text)
            ));
        };
        last.clear();
        last.extend(lines.next());
        last.extend(
            lines
                .by_ref()
                .filter(|line| !line.is_blank())
                .take(atoms as usize),
        );
        if last.len() <= atoms as usize {
            return header.refuse(format!(
                "the frame should have a comment line and {atoms} atoms, but the file ends after {} \
                 (if this is a LAMMPS data file, its title must not be a bare number)",
                last.len().saturating_sub(1)
            ));
        }
        frames += 1;
    }
    Ok(Input {
        system: frame(last[0], &last[1..], sides)?,
        cutoff: value(last[0], "cutoff")
            .map(|it| it.real(it.text))
            .transpose()?,
        frames,
    })
}

fn frame(
    comment: Line<'_>,
    atoms: &[Line<'_>],
    sides: Option<Vector>,
) -> Result<System, ReadError> {
    let Some(sides) = box_sides(comment)?.or(sides) else {
        return comment.refuse(
            "the file has no box; give --box, or add Lattice=\"A 0 0 0 B 0 0 0 C\" to this line",
        );
    };
    let mut system = System::at_rest(sides, Vec::new());
    if let Some(origin) = value(comment, "origin") {
        system.origin = comment.vector(&origin.words())?;
    }
    let columns = columns(comment)?;
    let width: usize = columns.iter().map(|column| column.1).sum();
    let (mut species, mut mass, mut kinds) = (None, None, vec![None; columns.len()]);
    for line in atoms {
        let words = line.words();
        if words.len() != width {
            return line.refuse(format!(
                "expected {width} columns, found {}; columns besides the species and position \
                 need names in the comment line, as in Properties=species:S:1:pos:R:3:velo:R:3",
                words.len()
            ));
        }
        let (mut words, mut velocity, mut momentum) = (&words[..], [0.0; 3], None);
        for (&(column, width), kind) in columns.iter().zip(&mut kinds) {
            match column {
                Column::Species => line.same_for_all("species", &mut species, words[0])?,
                Column::Kind => line.same_for_all("type", kind, words[0])?,
                Column::Position => system.positions.push(line.vector(words)?),
                Column::Velocity => velocity = line.vector(words)?,
                Column::Momentum => momentum = Some(line.vector(words)?),
                Column::Mass => line.same_for_all("mass", &mut mass, line.real(words[0])?)?,
                Column::Charge if line.real(words[0])? != 0.0 => {
                    return line.refuse("the atom has a charge; charges are not supported");
                }
                Column::Charge | Column::Other => {}
            }
            words = &words[width..];
        }
        system.velocities.push(match (momentum, mass) {
            (None, _) => velocity,
            (Some(momentum), Some(mass)) => scaled(momentum, 1.0 / mass),
            (Some(_), None) => return comment.refuse("momenta need a column of masses"),
        });
    }
    system.mass = mass.unwrap_or(system.mass);
    system.species = species.map_or(system.species, String::from);
    Ok(system)
}

/// The box from `Lattice="…"`, or from lumol's `cell: A B C`.
fn box_sides(comment: Line<'_>) -> Result<Option<Vector>, ReadError> {
    let is_true = |word: &&str| ["t", "true", "1"].contains(&&*word.to_ascii_lowercase());
    let is_periodic = |pbc: Line<'_>| {
        let mut words = pbc
            .text
            .split([' ', '\t', ','])
            .filter(|word| !word.is_empty());
        words.all(|word| is_true(&word))
    };
    if !value(comment, "pbc").is_none_or(is_periodic) {
        return comment
            .refuse("pbc is not \"T T T\"; only a box periodic on all axes is supported");
    }
    let numbers = |line: Line<'_>| -> Result<Vec<f64>, ReadError> {
        line.words().iter().map(|word| line.real(word)).collect()
    };
    if let Some(lattice) = value(comment, "lattice") {
        return match numbers(lattice)?[..] {
            [a, ab, ac, ba, b, bc, ca, cb, c] if is_upright(&[ab, ac, ba, bc, ca, cb]) => {
                Ok(Some([a, b, c]))
            }
            [_, _, _, _, _, _, _, _, _] => comment.refuse_tilt(),
            _ => comment.refuse("Lattice needs nine numbers between double quotes"),
        };
    }
    let Some(text) = comment.text.trim_start().strip_prefix("cell:") else {
        return Ok(None);
    };
    match numbers(Line { text, ..comment })?[..] {
        [a, b, c] | [a, b, c, 90.0, 90.0, 90.0] => Ok(Some([a, b, c])),
        [_, _, _, _, _, _] => comment.refuse_tilt(),
        _ => comment.refuse("`cell:` needs the lengths of three sides"),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Species,
    /// Any other way to tell kinds of atom apart.
    Kind,
    Position,
    Velocity,
    Momentum,
    Mass,
    Charge,
    Other,
}

/// What each group of columns holds, and how wide it is.
fn columns(comment: Line<'_>) -> Result<Vec<(Column, usize)>, ReadError> {
    let properties = value(comment, "properties").map_or("species:S:1:pos:R:3", |line| line.text);
    let malformed = || {
        comment.refuse(format!(
            "cannot read the Properties {}; they should start like species:S:1:pos:R:3",
            quoted(properties)
        ))
    };
    let fields: Vec<&str> = properties.split(':').collect();
    let mut columns = Vec::new();
    for group in fields.chunks(3) {
        let width = group.get(2).and_then(|width| width.parse::<u16>().ok());
        let column = match (&*group[0].to_ascii_lowercase(), width) {
            ("species" | "element", Some(1)) => Column::Species,
            ("type" | "z" | "numbers" | "atom_types", Some(1)) => Column::Kind,
            ("pos", Some(3)) => Column::Position,
            ("velo" | "vel" | "velocity" | "velocities", Some(3)) => Column::Velocity,
            ("momenta", Some(3)) => Column::Momentum,
            ("mass" | "masses", Some(1)) => Column::Mass,
            ("q" | "charge" | "charges" | "initial_charges", Some(1)) => Column::Charge,
            ("move_mask", _) => return comment.refuse("fixed atoms (move_mask) are not supported"),
            (
                "vx" | "vy" | "vz" | "velo" | "vel" | "velocity" | "velocities" | "momenta"
                | "mass" | "masses",
                _,
            ) => {
                return comment.refuse("write velocities as velo:R:3, and masses as masses:R:1");
            }
            (_, Some(_)) => Column::Other,
            (_, None) => return malformed(),
        };
        columns.push((column, width.map_or(0, usize::from)));
    }
    if columns
        .iter()
        .filter(|(column, _)| *column == Column::Position)
        .count()
        != 1
    {
        return malformed();
    }
    Ok(columns)
}

/// The value of `key=value`, `key="a b"` or `key=[a, b]`, whatever the case of the key.
fn value<'a>(comment: Line<'a>, key: &str) -> Option<Line<'a>> {
    let mut rest = comment.text;
    loop {
        let (before, after) = rest.split_once('=')?;
        let after = after.trim_start();
        let text;
        (text, rest) = match after.strip_prefix(['"', '[']) {
            Some(inside) => {
                let end = if after.starts_with('[') { ']' } else { '"' };
                inside.split_once(end).unwrap_or((inside, ""))
            }
            None => after.split_once(char::is_whitespace).unwrap_or((after, "")),
        };
        if before
            .split_whitespace()
            .next_back()?
            .eq_ignore_ascii_case(key)
        {
            return Some(Line { text, ..comment });
        }
    }
}
