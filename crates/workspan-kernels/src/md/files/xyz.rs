//! XYZ, and the extended XYZ of ASE and OVITO, whose comment line has the box and names the columns.

use std::io::{self, Write};

use super::{Input, Line, ReadError, quoted};
use crate::md::{System, Vector, scaled};

/// Appends a frame of extended XYZ, with every digit, so that a run can continue from it.
pub fn write_frame(
    out: &mut impl Write,
    system: &System,
    forces: &[Vector],
    step: u64,
) -> io::Result<()> {
    let ([a, b, c], [x, y, z]) = (system.sides, system.origin);
    writeln!(
        out,
        "{}\nLattice=\"{a:?} 0 0 0 {b:?} 0 0 0 {c:?}\" Origin=\"{x:?} {y:?} {z:?}\" \
         Properties=species:S:1:pos:R:3:velo:R:3:forces:R:3:masses:R:1 pbc=\"T T T\" Timestep={step}",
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
                "the frame should have a comment line and {atoms} atoms, but the file ends after {}",
                last.len().saturating_sub(1)
            ));
        }
        frames += 1;
    }
    Ok(Input {
        system: frame(last[0], &last[1..], sides)?,
        cutoff: None,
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
    let (mut species, mut mass) = (None, None);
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
        for &(column, width) in &columns {
            match column {
                Column::Species => line.same_for_all("species", &mut species, words[0])?,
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
    if value(comment, "pbc").is_some_and(|pbc| !pbc.words().iter().all(is_true)) {
        return comment
            .refuse("pbc is not \"T T T\"; only a box periodic on all axes is supported");
    }
    let numbers = |line: Line<'_>| -> Result<Vec<f64>, ReadError> {
        line.words().iter().map(|word| line.real(word)).collect()
    };
    if let Some(lattice) = value(comment, "lattice") {
        return match numbers(lattice)?[..] {
            [a, 0.0, 0.0, 0.0, b, 0.0, 0.0, 0.0, c] => Ok(Some([a, b, c])),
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
            ("species" | "element" | "type", Some(1)) => Column::Species,
            ("pos", Some(3)) => Column::Position,
            ("velo" | "vel" | "velocity" | "velocities", Some(3)) => Column::Velocity,
            ("momenta", Some(3)) => Column::Momentum,
            ("mass" | "masses", Some(1)) => Column::Mass,
            ("q" | "charge" | "charges" | "initial_charges", Some(1)) => Column::Charge,
            ("move_mask", _) => return comment.refuse("fixed atoms (move_mask) are not supported"),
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

/// The value of `key=value` or `key="several words"`, whatever the case of the key.
fn value<'a>(comment: Line<'a>, key: &str) -> Option<Line<'a>> {
    let mut rest = comment.text;
    loop {
        let (before, after) = rest.split_once('=')?;
        let after = after.trim_start();
        let text;
        (text, rest) = match after.strip_prefix('"') {
            Some(inside) => inside.split_once('"').unwrap_or((inside, "")),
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
