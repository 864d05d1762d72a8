//! LAMMPS data files of the atomic style, as `write_data` writes them and `read_data` reads them.

use super::{Input, Line, ReadError, is_upright, quoted};
use crate::md::{System, Vector, by_axis};

const OTHER_STYLES: &str = "angle body bond charge dipole dpd edpd electron ellipsoid full hybrid \
    line mdpd molecular peri sph sphere spin template tri";

pub(super) fn read<'a>(
    title: Line<'a>,
    lines: impl Iterator<Item = Line<'a>>,
) -> Result<Input, ReadError> {
    let units = (title.text.split_once("units"))
        .and_then(|(_, rest)| rest.trim_start().strip_prefix('='))
        .and_then(|rest| {
            rest.trim_start()
                .split(|c: char| !c.is_alphanumeric())
                .next()
        });
    if let Some(units) = units.filter(|units| *units != "lj") {
        let units = quoted(units);
        return title.refuse(format!(
            "the units are {units}; only `lj` units are supported"
        ));
    }
    let mut data = Data::default();
    let mut section = Section::Header;
    let mut bare_heading = None;
    let check_not_bare = |heading: Option<Line<'_>>| {
        heading.map_or(Ok(()), |line| {
            line.refuse("the section is empty; is the file cut short?")
        })
    };
    for line in lines {
        let (text, comment) = line.text.split_once('#').unwrap_or((line.text, ""));
        let line = Line { text, ..line };
        let words = line.words();
        match words.first() {
            None => continue,
            Some(word) if word.starts_with(char::is_alphabetic) => {
                if data.count.is_none() {
                    break;
                }
                section = Section::named(line, comment.split_whitespace().next())?;
                check_not_bare(bare_heading.replace(line))?;
                continue;
            }
            Some(_) => match section {
                Section::Header => data.header(line, &words)?,
                Section::Atoms => data.atom(line, &words)?,
                Section::Velocities => data.velocity(line, &words)?,
                Section::Masses => data.masses.push(line),
                Section::Coefficients { types } => data.coefficients(line, &words, types)?,
            },
        }
        bare_heading = None;
    }
    check_not_bare(bare_heading)?;
    data.finish(title)
}

#[derive(Clone, Copy)]
enum Section {
    Header,
    Atoms,
    Velocities,
    Masses,
    /// Each line starts with this many atom types.
    Coefficients {
        types: usize,
    },
}

impl Section {
    /// `style` is the first word of the comment, where `write_data` names the style in use.
    fn named(line: Line<'_>, style: Option<&str>) -> Result<Self, ReadError> {
        let (section, supported) = match line.words()[..] {
            // Other programs put any remark here. The count of columns guards against the rest.
            ["Atoms"] if style.is_none_or(|word| !OTHER_STYLES.split(' ').any(|it| it == word)) => {
                return Ok(Self::Atoms);
            }
            ["Atoms"] => (Self::Atoms, "atomic"),
            ["Velocities"] => return Ok(Self::Velocities),
            ["Masses"] => return Ok(Self::Masses),
            ["Pair", "Coeffs"] => (Self::Coefficients { types: 1 }, "lj/cut"),
            ["PairIJ", "Coeffs"] => (Self::Coefficients { types: 2 }, "lj/cut"),
            _ => {
                return line.refuse(format!(
                    "the section {} is not supported; only Atoms, Velocities, Masses and Pair Coeffs are",
                    quoted(line.text)
                ));
            }
        };
        // An accelerator's suffix does not change the physics.
        let suffixes = ["", "/opt", "/omp", "/intel", "/gpu", "/kk"];
        match style {
            Some(style) if !suffixes.map(Some).contains(&style.strip_prefix(supported)) => line
                .refuse(format!(
                    "the style is {}; only `{supported}` is supported, without charges or bonds",
                    quoted(style)
                )),
            _ => Ok(section),
        }
    }
}

/// A position or velocity, with its atom's number and the line that gave it.
struct Entry {
    atom: u64,
    line: usize,
    vector: Vector,
}

#[derive(Default)]
struct Data<'a> {
    count: Option<(Line<'a>, u64)>,
    bounds: [Option<(f64, f64)>; 3],
    types: Option<u64>,
    atom_type: Option<u64>,
    cutoff: Option<f64>,
    masses: Vec<Line<'a>>,
    positions: Vec<Entry>,
    velocities: Vec<Entry>,
}

impl<'a> Data<'a> {
    fn header(&mut self, line: Line<'a>, words: &[&str]) -> Result<(), ReadError> {
        let bounds = |low, high| Ok::<_, ReadError>(Some((line.real(low)?, line.real(high)?)));
        match *words {
            [count, "atoms"] => self.count = Some((line, line.whole(count)?)),
            [count, "atom", "types"] => self.types = Some(line.whole(count)?),
            [low, high, "xlo", "xhi"] => self.bounds[0] = bounds(low, high)?,
            [low, high, "ylo", "yhi"] => self.bounds[1] = bounds(low, high)?,
            [low, high, "zlo", "zhi"] => self.bounds[2] = bounds(low, high)?,
            [_, _, _, "xy", "xz", "yz"] if is_upright(&line.vector(words)?) => {}
            [_, _, _, "xy", "xz", "yz"] | [_, _, _, "avec" | "bvec" | "cvec"] => {
                return line.refuse_tilt();
            }
            ["0", _] | [_, _, "types"] | [_, "extra", _, "per", "atom"] => {}
            [_, what @ ("bonds" | "angles" | "dihedrals" | "impropers")] => {
                return line.refuse(format!("{what} are not supported, only free atoms"));
            }
            _ => {
                return line.refuse(format!(
                    "{} is not a supported line of a LAMMPS data file's header \
                     (and an XYZ file starts with the number of atoms alone)",
                    quoted(line.text)
                ));
            }
        }
        Ok(())
    }

    fn atom(&mut self, line: Line<'_>, words: &[&str]) -> Result<(), ReadError> {
        // Image flags say how often an atom has crossed the box, which has no effect on it.
        let is_flag = |word: &&str| word.parse::<i64>().is_ok();
        if words.len() != 5 && !(words.len() == 8 && words[5..].iter().all(is_flag)) {
            return line.refuse(format!(
                "expected the atomic style's `ID TYPE X Y Z`, perhaps with three image flags, but \
                 found {} columns; charges and molecules are not supported",
                words.len()
            ));
        }
        line.same_for_all("atom type", &mut self.atom_type, line.whole(words[1])?)?;
        if self.types.is_some() && self.atom_type > self.types {
            return line.refuse("the atom's type is above the header's count of `atom types`");
        }
        self.positions.push(entry(line, words[0], &words[2..])?);
        Ok(())
    }

    fn velocity(&mut self, line: Line<'_>, words: &[&str]) -> Result<(), ReadError> {
        if words.len() != 4 {
            return line.refuse("expected `ID VX VY VZ`");
        }
        self.velocities.push(entry(line, words[0], &words[1..])?);
        Ok(())
    }

    fn coefficients(
        &mut self,
        line: Line<'_>,
        words: &[&str],
        types: usize,
    ) -> Result<(), ReadError> {
        let numbers = words.iter().skip(types).map(|word| line.real(word));
        match numbers.collect::<Result<Vec<_>, _>>()?[..] {
            [1.0, 1.0] => Ok(()),
            [1.0, 1.0, cutoff] => line.same_for_all("cutoff", &mut self.cutoff, cutoff),
            _ => line.refuse("epsilon and sigma must both be 1; convert the file to reduced units"),
        }
    }

    fn mass(&self) -> Result<f64, ReadError> {
        let mut mass = None;
        for line in &self.masses {
            let [atom_type, word] = line.words()[..] else {
                return line.refuse("expected `TYPE MASS`");
            };
            if Some(line.whole(atom_type)?) == self.atom_type {
                line.same_for_all("mass", &mut mass, line.real(word)?)?;
            }
        }
        match (mass, self.masses.first()) {
            (None, Some(line)) => line.refuse("there is no mass for the atoms' type"),
            _ => Ok(mass.unwrap_or(1.0)),
        }
    }

    fn finish(mut self, title: Line<'_>) -> Result<Input, ReadError> {
        let Some((count_line, count)) = self.count else {
            return title.refuse(
                "this is neither XYZ, which starts with the number of atoms alone, nor a LAMMPS \
                 data file, which has a title line and then one such as `4000 atoms`",
            );
        };
        let [Some(x), Some(y), Some(z)] = self.bounds else {
            return count_line.refuse("the header needs `xlo xhi`, `ylo yhi` and `zlo zhi` lines");
        };
        check_entries("Atoms", &mut self.positions, count_line, count)?;
        let sides = by_axis(|axis| [x, y, z][axis].1 - [x, y, z][axis].0);
        let vectors = |entries: &[Entry]| entries.iter().map(|entry| entry.vector).collect();
        let mut system = System {
            origin: [x.0, y.0, z.0],
            mass: self.mass()?,
            numbers: self.positions.iter().map(|entry| entry.atom).collect(),
            ..System::at_rest(sides, vectors(&self.positions))
        };
        if !self.velocities.is_empty() {
            check_entries("Velocities", &mut self.velocities, count_line, count)?;
            let unknown = |entry: &&Entry| system.numbers.binary_search(&entry.atom).is_err();
            if let Some(&Entry { atom, line, .. }) = self.velocities.iter().find(unknown) {
                let problem = format!("atom {atom} has a velocity but is not among the Atoms");
                return Err(ReadError { line, problem });
            }
            system.velocities = vectors(&self.velocities);
        }
        Ok(Input {
            system,
            cutoff: self.cutoff,
            frames: 1,
        })
    }
}

fn entry(line: Line<'_>, atom: &str, vector: &[&str]) -> Result<Entry, ReadError> {
    Ok(Entry {
        atom: line.whole(atom)?,
        line: line.number,
        vector: line.vector(vector)?,
    })
}

/// Sorts a section by atom, and checks that it has `count` different ones.
fn check_entries(
    section: &str,
    entries: &mut [Entry],
    count_line: Line<'_>,
    count: u64,
) -> Result<(), ReadError> {
    entries.sort_by_key(|entry| entry.atom);
    if let Some([first, second]) = entries.array_windows().find(|[a, b]| a.atom == b.atom) {
        let problem = format!(
            "atom {} was already given on line {}",
            first.atom, first.line
        );
        let line = second.line;
        return Err(ReadError { line, problem });
    }
    if entries.len() as u64 != count {
        let found = entries.len();
        return count_line.refuse(format!(
            "there should be {count} atoms, but {section} has {found}"
        ));
    }
    Ok(())
}
