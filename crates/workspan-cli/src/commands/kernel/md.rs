//! `kernel md`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use workspan_kernels::md::files::{self, Input};
use workspan_kernels::md::{self, Method, Settings, Simulation, System, Thermo, Vector};
use workspan_model::{Seconds, text};
use workspan_report::document::Block;
use workspan_report::table::{Cell, Table};

use super::{Outcome, check_memory, count, timed, whole};
use crate::options::positive;
use crate::output::tell;

/// So few may have been set far apart on purpose, to collide.
const FEW_ATOMS: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// How many atoms in the lattice, rounded to whole cells
    #[arg(short = 'n', long, default_value = "32000", value_parser = count, conflicts_with = "input")]
    size: usize,

    /// The lattice's atoms per unit volume
    #[arg(long, default_value_t = md::MELT_DENSITY, value_parser = positive, conflicts_with = "input")]
    density: f64,

    /// Start from an XYZ file or a LAMMPS data file of atomic style, not from a lattice
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// The box of an XYZ file that has none: one side, or three
    #[arg(long = "box", value_name = "SIDES", value_parser = sides, requires = "input")]
    sides: Option<Vector>,

    /// Start with random velocities of this temperature [default: 1.44, or the input's velocities]
    #[arg(long, value_parser = temperature)]
    temperature: Option<f64>,

    /// How many time steps
    #[arg(long, default_value = "100", value_parser = whole)]
    steps: u64,

    /// The length of a step
    #[arg(long, default_value_t = Settings::default().time_step, value_parser = positive)]
    time_step: f64,

    /// Where the potential ends, unshifted [default: the input's, or 2.5]
    #[arg(long, value_parser = positive)]
    cutoff: Option<f64>,

    /// How far neighbour lists reach past the cutoff
    #[arg(long, default_value_t = Settings::default().skin, value_parser = positive)]
    skin: f64,

    /// Report every this many steps, besides the first and the last
    #[arg(long, value_name = "STEPS", value_parser = count)]
    every: Option<usize>,

    /// Write the atoms at each reported step to this extended XYZ file
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,

    /// Look at all pairs instead of neighbour lists: the O(n²) reference
    #[arg(long, conflicts_with_all = ["no_simd", "no_unroll", "skin"])]
    all_pairs: bool,

    /// Compute one pair with each instruction, not four
    #[arg(long)]
    no_simd: bool,

    /// Do not unroll the loop over pairs
    #[arg(long)]
    no_unroll: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mut simulation = args.start()?;
    let mut trajectory = args
        .trajectory
        .as_deref()
        .map(|path| Trajectory::create(path, args))
        .transpose()?;
    let (mut thermo, mut time) = (Vec::new(), Seconds(0.0));
    loop {
        thermo.push(simulation.thermo());
        if let Some(trajectory) = &mut trajectory {
            trajectory.append(&simulation)?;
        }
        let remaining = args.steps - simulation.thermo().step;
        if remaining == 0 {
            return Ok(outcome(&simulation, &thermo, time));
        }
        let steps = args
            .every
            .map_or(remaining, |every| remaining.min(every as u64));
        let (result, taken) = timed("step loop", || simulation.run(steps));
        result?;
        time = time + taken;
    }
}

/// Whether the run failed under way, rather than being refused.
pub fn blew_up(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(md::Error::BlewUp { .. }))
}

impl Args {
    fn start(&self) -> anyhow::Result<Simulation> {
        let (mut system, cutoff) = match &self.input {
            Some(path) => read(path, self.sides).map(|input| (input.system, input.cutoff))?,
            None => {
                // An atom's own data, then its list, which grows with the atoms within reach.
                let reach = self.cutoff.unwrap_or(Settings::default().cutoff) + self.skin;
                let neighbours = (2.0 * self.density * reach.powi(3)).min(8000.0);
                check_memory(self.size as f64 * (200.0 + 4.0 * neighbours))?;
                (System::lattice(self.size, self.density)?, None)
            }
        };
        let melt = self.input.is_none().then_some(md::MELT_TEMPERATURE);
        if let Some(temperature) = self.temperature.or(melt) {
            system.heat(temperature);
        }
        let settings = Settings {
            cutoff: self.cutoff.or(cutoff).unwrap_or(Settings::default().cutoff),
            time_step: self.time_step,
            method: if self.all_pairs {
                Method::AllPairs
            } else {
                Method::Lists
            },
            skin: self.skin,
            simd: !self.no_simd,
            unroll: !self.no_unroll,
        };
        let simulation = Simulation::new(system, settings);
        let Some(name) = self.input.as_deref().map(Path::display) else {
            return Ok(simulation?);
        };
        let simulation = simulation.with_context(|| name.to_string())?;
        let is_inert = simulation.atoms() > FEW_ATOMS && simulation.thermo().potential == 0.0;
        ensure!(
            !is_inert || self.cutoff.or(cutoff).is_some(),
            "{name}: no two atoms are within the cutoff, so its lengths seem to be in ångströms; \
             divide them by σ (3.405 for argon), or give --cutoff {} if it is a thin gas",
            settings.cutoff
        );
        Ok(simulation)
    }
}

fn read(path: &Path, sides: Option<Vector>) -> anyhow::Result<Input> {
    let name = path.display();
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let input = files::read(&bytes, sides).with_context(|| name.to_string())?;
    if input.frames > 1 {
        tell(&format!(
            "Starting from the last of the {} frames in {name}.",
            input.frames
        ));
    }
    Ok(input)
}

struct Trajectory<'a> {
    path: &'a Path,
    file: BufWriter<File>,
}

impl<'a> Trajectory<'a> {
    fn create(path: &'a Path, args: &Args) -> anyhow::Result<Self> {
        let input = args
            .input
            .as_deref()
            .and_then(|input| input.canonicalize().ok());
        ensure!(
            input.is_none() || input != path.canonicalize().ok(),
            "the trajectory would replace the input, {}; give --trajectory another name",
            path.display()
        );
        let file =
            File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        let file = BufWriter::new(file);
        Ok(Self { path, file })
    }

    /// Each frame is flushed, so that a run that blows up leaves those that led to it.
    fn append(&mut self, simulation: &Simulation) -> anyhow::Result<()> {
        let (system, forces) = simulation.snapshot();
        files::write_frame(
            &mut self.file,
            &system,
            &forces,
            simulation.thermo().step,
            simulation.cutoff(),
        )
        .and_then(|()| self.file.flush())
        .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn outcome(simulation: &Simulation, thermo: &[Thermo], time: Seconds) -> Outcome {
    let (atoms, steps, check) = (
        simulation.atoms(),
        simulation.thermo().step,
        simulation.check(),
    );
    let mut details = vec![thermo_table(thermo).into()];
    if steps > 0 {
        details.push(Block::Note(format!(
            "Energies are per atom. {} million atom-steps a second, with {}.",
            text::number(atoms as f64 * steps as f64 / time.0 / 1e6),
            text::count(simulation.list_builds() as usize, "list build"),
        )));
    }
    Outcome {
        kernel: "md",
        subject: format!(
            "{}, {}",
            text::count(atoms, "Lennard-Jones atom"),
            text::count(steps as usize, "step")
        ),
        size: atoms,
        time,
        plain_time: None,
        work_and_span: simulation.work_and_span(),
        unit: "pairs a step",
        correct: check.passed(),
        check: format!(
            "the forces on {} atoms are within {:.0e} of all pairs, and momentum is conserved to {:.0e}",
            check.atoms, check.force_error, check.momentum_change
        ),
        details,
        own_json: json!({
            "atoms": atoms,
            "steps": steps,
            "loop_seconds": time,
            "list_builds": simulation.list_builds(),
            "force_error": check.force_error,
            "momentum_change": check.momentum_change,
            "thermo": thermo.iter().map(thermo_json).collect::<Value>(),
        }),
    }
}

fn thermo_table(thermo: &[Thermo]) -> Table {
    // Three significant digits would hide the drift of the energy.
    let cells = |value: fn(&Thermo) -> f64| thermo.iter().map(move |row| Cell::Precise(value(row)));
    Table::new("thermo")
        .column(
            "Step",
            thermo.iter().map(|row| Cell::Exact(row.step as f64)),
        )
        .column("Temperature", cells(|row| row.temperature))
        .column("Potential", cells(|row| row.potential))
        .column("Energy", cells(Thermo::energy))
        .column("Pressure", cells(|row| row.pressure))
}

fn thermo_json(row: &Thermo) -> Value {
    json!({
        "step": row.step,
        "temperature": row.temperature,
        "potential": row.potential,
        "kinetic": row.kinetic,
        "energy": row.energy(),
        "pressure": row.pressure,
    })
}

fn sides(text: &str) -> Result<Vector, String> {
    match text
        .split(',')
        .map(positive)
        .collect::<Result<Vec<_>, _>>()?[..]
    {
        [side] => Ok([side; 3]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("give one side, such as 10, or three, such as 10,10,20".into()),
    }
}

fn temperature(text: &str) -> Result<f64, String> {
    if text.trim().parse() == Ok(0.0) {
        Ok(0.0)
    } else {
        positive(text)
    }
}
