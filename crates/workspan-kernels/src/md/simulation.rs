//! Velocity Verlet integration, and what can be observed between steps.

use fearless_simd::{Level, dispatch};
use workspan::ragged::fold_sections;
use workspan::reduce::map_reduce;

use super::all_pairs::{self, AllPairs};
use super::forces::{Atoms, Forces, PairSums};
use super::lists::Lists;
use super::system::{MAX_SIDE, check_count, degrees_of_freedom};
use super::{
    Error, Method, Settings, System, Vector, difference, relative_error, scaled, squared_length,
    sum, wrapped,
};

/// A pair this close has 16,000 times the energy of the potential's well.
const OVERLAP: f64 = 0.5;
/// How many atoms' forces a check finds again from all pairs.
const CHECKED_ATOMS: usize = 16;

/// The state of a system at one step.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Thermo {
    /// The steps taken so far.
    pub step: u64,
    /// With 3n − 3 degrees of freedom.
    pub temperature: f64,
    /// Potential energy per atom.
    pub potential: f64,
    /// Kinetic energy per atom.
    pub kinetic: f64,
    /// With no correction for the cutoff.
    pub pressure: f64,
    /// Momentum per atom.
    pub momentum: Vector,
}

impl Thermo {
    /// Total energy per atom.
    pub fn energy(&self) -> f64 {
        self.potential + self.kinetic
    }
}

/// How far a simulation is from what must hold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Check {
    /// How many atoms had their force found again from all pairs.
    pub atoms: usize,
    /// The largest difference between the two forces, relative to the force where that is over 1.
    pub force_error: f64,
    /// The change in momentum per atom since the start, relative to it where it is over 1.
    pub momentum_change: f64,
    /// The change in total energy per atom since the start.
    pub energy_change: f64,
}

impl Check {
    /// Whether rounding can explain the errors. A missed pair at the usual cutoff is 0.04.
    pub fn passed(&self) -> bool {
        self.force_error < 1e-7 && self.momentum_change < 1e-9
    }
}

/// A system in motion.
pub struct Simulation {
    settings: Settings,
    /// The system without its positions and velocities, which have moved to `atoms`.
    description: System,
    atoms: Atoms,
    forces: Box<dyn Forces>,
    /// How far the velocities lag the positions in time. A step's closing half kick waits for the
    /// next step's opening one, which saves a pass over the atoms.
    lag: f64,
    first: Thermo,
    latest: Thermo,
}

impl Simulation {
    /// Checks the system and finds its forces.
    ///
    /// # Panics
    /// If the system does not have one velocity for each position.
    pub fn new(mut system: System, settings: Settings) -> Result<Self, Error> {
        validate(&system, &settings)?;
        let mut positions = std::mem::take(&mut system.positions);
        for position in &mut positions {
            *position = wrapped(difference(*position, system.origin), system.sides);
        }
        let count = positions.len();
        let atoms = Atoms {
            sides: system.sides,
            positions,
            velocities: std::mem::take(&mut system.velocities),
            anchors: vec![[0.0; 3]; count],
            places: (0..count as u32).collect(),
        };
        let mut simulation = Self {
            forces: match settings.method {
                Method::Lists => Box::new(Lists::new(&atoms, settings)),
                Method::AllPairs => Box::new(AllPairs::new(count, settings.cutoff)),
            },
            settings,
            description: system,
            atoms,
            lag: 0.0,
            first: Thermo::default(),
            latest: Thermo::default(),
        };
        let sums = (simulation.forces).update(&mut simulation.atoms, f64::INFINITY, true)?;
        if sums.closest < OVERLAP * OVERLAP {
            return Err(simulation.overlap());
        }
        simulation.first = simulation.measure(0, sums);
        simulation.latest = simulation.first;
        Ok(simulation)
    }

    /// Takes `steps` steps. After an error, the state means nothing.
    pub fn run(&mut self, steps: u64) -> Result<(), Error> {
        let last = self.latest.step.saturating_add(steps);
        for step in self.latest.step + 1..=last {
            let motion = self.advance();
            if motion.too_fast {
                return Err(self.blew_up(step, "an atom moved more than its own width"));
            }
            let approach = motion.farthest.map(f64::sqrt).iter().sum();
            let sums = self
                .forces
                .update(&mut self.atoms, approach, step == last)?;
            if step == last {
                self.latest = self.measure(step, sums);
            }
        }
        self.check_energy()
    }

    /// The state now.
    pub fn thermo(&self) -> Thermo {
        self.latest
    }

    /// Where the potential ends.
    pub fn cutoff(&self) -> f64 {
        self.settings.cutoff
    }

    /// How many atoms there are.
    pub fn atoms(&self) -> usize {
        self.atoms.positions.len()
    }

    /// How often the neighbour lists have been built, counting the first time.
    pub fn list_builds(&self) -> u64 {
        self.forces.builds()
    }

    /// The pairs that the latest step looked at, and the most that one task did.
    pub fn work_and_span(&self) -> (f64, f64) {
        let pairs = (0..self.group_count()).map(|group| self.forces.pairs(group) as f64);
        (pairs.clone().sum(), pairs.fold(0.0, f64::max))
    }

    /// The system now, with its atoms inside the box and in their first order, and their forces.
    pub fn snapshot(&self) -> (System, Vec<Vector>) {
        let mut system = self.description.clone();
        let mut forces = vec![[0.0; 3]; self.atoms()];
        (system.positions, system.velocities) = (forces.clone(), forces.clone());
        for group in 0..self.group_count() {
            for (atom, force) in self.forces_in(group) {
                let place = self.atoms.places[atom] as usize;
                let inside = wrapped(self.atoms.positions[atom], system.sides);
                system.positions[place] = sum(system.origin, inside);
                system.velocities[place] = self.velocity(atom, force);
                forces[place] = force;
            }
        }
        (system, forces)
    }

    /// Compares some atoms' forces with the all-pairs loop, and what is conserved with the start.
    pub fn check(&self) -> Check {
        let samples = CHECKED_ATOMS.min(self.atoms());
        let groups = self.forces.groups();
        let error = |sample| {
            let atom = (2 * sample + 1) * self.atoms() / (2 * samples);
            let group = groups.partition_point(|&first| first <= atom) - 1;
            let found = self.forces.on(group)[atom - groups[group]];
            all_pairs::disagreement(found, atom, &self.atoms, self.settings.cutoff)
        };
        Check {
            atoms: samples,
            force_error: map_reduce(samples, error, f64::max).unwrap_or(0.0),
            momentum_change: relative_error(self.latest.momentum, self.first.momentum),
            energy_change: self.latest.energy() - self.first.energy(),
        }
    }

    fn advance(&mut self) -> Motion {
        let time_step = self.settings.time_step;
        let kick = (self.lag + time_step / 2.0) / self.description.mass;
        self.lag = time_step / 2.0;
        let (groups, anchors) = (self.forces.groups(), &self.atoms.anchors);
        let advance = |group: usize, (positions, velocities): (&mut [Vector], &mut [Vector])| {
            let (forces, anchors) = (self.forces.on(group), &anchors[groups[group]..]);
            dispatch!(Level::new(), _ => {
                let too_fast = kick_and_drift(positions, velocities, &forces, kick, time_step);
                let mut motion = Motion { too_fast, ..Motion::default() };
                for (position, anchor) in positions.iter().zip(anchors) {
                    motion.note(squared_length(difference(*position, *anchor)));
                }
                motion
            })
        };
        let moving = (
            &mut self.atoms.positions[..],
            &mut self.atoms.velocities[..],
        );
        fold_sections(
            groups.len() - 1,
            |k| groups[k],
            moving,
            advance,
            Motion::merge,
        )
        .unwrap_or_default()
    }

    fn measure(&self, step: u64, sums: PairSums) -> Thermo {
        let merge = |a: (f64, Vector), b: (f64, Vector)| (a.0 + b.0, sum(a.1, b.1));
        let moments = |group| {
            self.forces_in(group)
                .map(|(atom, force)| self.velocity(atom, force))
                .map(|velocity| (squared_length(velocity), velocity))
                .fold(Default::default(), merge)
        };
        let (squares, velocity) =
            map_reduce(self.group_count(), moments, merge).unwrap_or_default();
        let (mass, atoms) = (self.description.mass, self.atoms() as f64);
        let volume: f64 = self.atoms.sides.iter().product();
        Thermo {
            step,
            temperature: mass * squares / degrees_of_freedom(self.atoms()),
            potential: sums.potential / atoms,
            kinetic: mass * squares / 2.0 / atoms,
            pressure: (mass * squares + sums.virial) / (3.0 * volume),
            momentum: scaled(velocity, mass / atoms),
        }
    }

    fn group_count(&self) -> usize {
        self.forces.groups().len() - 1
    }

    fn forces_in(&self, group: usize) -> impl Iterator<Item = (usize, Vector)> {
        (self.forces.groups()[group]..).zip(self.forces.on(group))
    }

    fn velocity(&self, atom: usize, force: Vector) -> Vector {
        let owed = scaled(force, self.lag / self.description.mass);
        sum(self.atoms.velocities[atom], owed)
    }

    /// Catches a run that has gone wrong before any atom is fast enough to show it.
    fn check_energy(&self) -> Result<(), Error> {
        let scale = 1.0 + self.first.kinetic + self.first.potential.abs();
        if (self.latest.energy() - self.first.energy()).abs() < scale / 2.0 {
            return Ok(());
        }
        Err(self.blew_up(self.latest.step, "the energy is far from conserved"))
    }

    fn blew_up(&self, step: u64, symptom: &'static str) -> Error {
        Error::BlewUp {
            step,
            symptom,
            time_step: self.settings.time_step,
        }
    }

    /// Names the atom under the greatest force, and its nearest neighbour.
    fn overlap(&self) -> Error {
        let (atom, _) = (0..self.group_count())
            .flat_map(|group| self.forces_in(group))
            .map(|(atom, force)| (atom, squared_length(force).abs()))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .expect("a system has atoms");
        let (other, squared) = all_pairs::separations(atom, &self.atoms)
            .map(|(other, separation)| (other, squared_length(separation)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .expect("a system has two atoms");
        let [first, second] =
            [atom, other].map(|atom| self.description.number(self.atoms.places[atom] as usize));
        Error::Overlap {
            first: first.min(second),
            second: first.max(second),
            distance: squared.sqrt(),
        }
    }
}

/// Returns whether an atom moved more than its own width along an axis, or to NaN.
#[inline(always)]
fn kick_and_drift(
    positions: &mut [Vector],
    velocities: &mut [Vector],
    forces: &[Vector],
    kick: f64,
    time_step: f64,
) -> bool {
    let mut sane = true;
    let moving = positions
        .as_flattened_mut()
        .iter_mut()
        .zip(velocities.as_flattened_mut());
    for ((position, velocity), force) in moving.zip(forces.as_flattened()) {
        *velocity += force * kick;
        let stride = *velocity * time_step;
        *position += stride;
        sane &= stride.abs() <= 1.0;
    }
    !sane
}

fn validate(system: &System, settings: &Settings) -> Result<(), Error> {
    assert_eq!(system.positions.len(), system.velocities.len());
    check_count(system.positions.len())?;
    let side = system.sides.into_iter().fold(f64::INFINITY, f64::min);
    let cutoff = settings.cutoff;
    for (name, value) in [
        ("box's shortest side", side),
        ("box's volume", system.sides.iter().product()),
        ("mass", system.mass),
        ("cutoff", cutoff),
        ("skin", settings.skin),
        ("time step", settings.time_step),
    ] {
        if !(value > 0.0 && value.is_finite()) {
            return Err(Error::NotPositive { name, value });
        }
    }
    if let Some(&side) = system.sides.iter().find(|&&side| side > MAX_SIDE) {
        return Err(Error::BoxTooLarge(side));
    }
    for (quantity, vectors, zero, limit) in [
        (
            "position",
            &system.positions,
            system.origin,
            10.0 * MAX_SIDE,
        ),
        ("velocity", &system.velocities, [0.0; 3], 1e50),
    ] {
        let is_real = |&vector: &Vector| squared_length(difference(vector, zero)) < limit * limit;
        if let Some(place) = vectors.iter().position(|vector| !is_real(vector)) {
            let atom = system.number(place);
            return Err(Error::OutOfRange { quantity, atom });
        }
    }
    if cutoff > side / 2.0 {
        return Err(Error::CutoffTooLong { cutoff, side });
    }
    Ok(())
}

/// What a step did to some of the atoms.
#[derive(Clone, Copy, Default)]
struct Motion {
    /// The two largest squared distances from an anchor. Their roots bound any pair's approach.
    farthest: [f64; 2],
    too_fast: bool,
}

impl Motion {
    #[inline]
    fn note(&mut self, squared: f64) {
        let [first, second] = self.farthest;
        if squared > second {
            self.farthest = [first.max(squared), first.min(squared)];
        }
    }

    fn merge(mut self, other: Self) -> Self {
        other.farthest.into_iter().for_each(|far| self.note(far));
        self.too_fast |= other.too_fast;
        self
    }
}
