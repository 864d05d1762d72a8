//! Reading a system from an XYZ or LAMMPS data file, and writing a trajectory.
//!
//! A reader refuses whatever would make the system differ from the one that the file describes.

mod lammps;
mod xyz;

pub use xyz::write_frame;

use super::{System, Vector};

/// What a file says. Where it is silent, the user may have the answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    /// The atoms, at rest if the file has no velocities.
    pub system: System,
    /// The cutoff, if the file states one.
    pub cutoff: Option<f64>,
    /// How many frames the file has. The system is the last of them.
    pub frames: usize,
}

/// Why a file does not describe a system that can be simulated.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct ReadError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there, and how to mend it.
    pub problem: String,
}

/// Reads XYZ if the first line is a count of atoms, and otherwise a LAMMPS data file.
///
/// `sides` gives the box of an XYZ file that has none. A file with its own box must agree with it.
pub fn read(bytes: &[u8], sides: Option<Vector>) -> Result<Input, ReadError> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let lines = || {
        (1..)
            .zip(text.lines())
            .map(|(number, text)| Line { number, text })
    };
    let Some(first) = lines().find(|line| !line.is_blank()) else {
        let (line, problem) = (1, "the file is empty".into());
        return Err(ReadError { line, problem });
    };
    let input = match first.text.trim().parse::<u64>() {
        Ok(_) => xyz::read(lines(), sides)?,
        Err(_) => lammps::read(first, lines().skip(1))?,
    };
    if sides.is_some_and(|sides| sides != input.system.sides) {
        let own = input.system.sides;
        return first.refuse(format!(
            "the file has its own box, {own:?}; leave out --box"
        ));
    }
    Ok(input)
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl<'a> Line<'a> {
    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    fn words(&self) -> Vec<&'a str> {
        self.text.split_whitespace().collect()
    }

    fn refuse<T>(&self, problem: impl Into<String>) -> Result<T, ReadError> {
        Err(ReadError {
            line: self.number,
            problem: problem.into(),
        })
    }

    fn real(&self, word: &str) -> Result<f64, ReadError> {
        match word.parse::<f64>() {
            Ok(value) if value.is_finite() => Ok(value),
            _ => self.refuse(format!(
                "{} is not a finite number such as -1.5e-3",
                quoted(word)
            )),
        }
    }

    fn whole(&self, word: &str) -> Result<u64, ReadError> {
        word.parse()
            .or_else(|_| self.refuse(format!("{} is not a whole number", quoted(word))))
    }

    /// The first three of `words`.
    fn vector(&self, words: &[&str]) -> Result<Vector, ReadError> {
        let [x, y, z, ..] = words else {
            return self.refuse("expected three numbers");
        };
        Ok([self.real(x)?, self.real(y)?, self.real(z)?])
    }

    fn refuse_tilt<T>(&self) -> Result<T, ReadError> {
        self.refuse("the box is tilted; only orthogonal boxes are supported")
    }

    /// Takes the first atom's `value` as that of `all`, and holds every later atom to it.
    fn same_for_all<T: PartialEq + ToString>(
        &self,
        name: &str,
        all: &mut Option<T>,
        value: T,
    ) -> Result<(), ReadError> {
        match all {
            Some(first) if *first != value => self.refuse(format!(
                "{name} {} differs from the earlier {}; only one kind of atom is supported",
                quoted(&value.to_string()),
                quoted(&first.to_string())
            )),
            _ => {
                *all = Some(value);
                Ok(())
            }
        }
    }
}

/// Whether a box's tilts are no more than the rounding of cos 90°.
fn is_upright(tilts: &[f64]) -> bool {
    tilts.iter().all(|tilt| tilt.abs() < 1e-12)
}

/// Text from the file, made short and safe to show.
fn quoted(text: &str) -> String {
    let start: String = text.trim().chars().take(40).collect();
    format!("`{}`", start.escape_debug())
}
