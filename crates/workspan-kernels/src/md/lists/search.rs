//! Finding a cell's neighbours. Counting them marks them, so that filling the lists is quick.
//!
//! The search runs in single precision, eight atoms at a time, and reaches a little further to make
//! up for that. It only proposes pairs: the force loop applies the cutoff in double precision.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, mask32x8, u8x16, u16x8, u32x8};

use super::halo::Surroundings;
use super::tables::{PADDING, Quad, slot};
use crate::md::{by_axis, difference};

const LANES: usize = 8;

/// For each set of marks, the bytes that bring the marked `u16` lanes to the front.
static MARKED_FIRST: [[u8; 16]; 256] = {
    let mut table = [[0; 16]; 256];
    let mut entry = 0;
    while entry < 256 * LANES {
        let (marks, lane) = (entry / LANES, entry % LANES);
        let place = (marks & ((1 << lane) - 1)).count_ones() as usize;
        table[marks][2 * place] = 2 * lane as u8;
        table[marks][2 * place + 1] = 2 * lane as u8 + 1;
        entry += 1;
    }
    table
};

/// The neighbours of a cell's atoms, as marks against the candidates of each octant.
#[derive(Default)]
pub(super) struct Found {
    /// The atoms in each octant, and its vectors of candidates.
    octants: Vec<(usize, usize)>,
    /// The slots of each octant's candidates, which start with its own atoms.
    candidates: Vec<[u16; LANES]>,
    /// For each atom, a bit for each of its octant's candidates.
    marks: Vec<u8>,
    quads: usize,
}

impl Found {
    pub fn search(&mut self, around: &Surroundings<'_>) {
        self.octants.clear();
        self.candidates.clear();
        self.marks.clear();
        self.quads = 0;
        dispatch!(Level::new(), simd => self.search_with(simd, around));
    }

    /// The length of the row that the lists need.
    pub fn quads(&self) -> usize {
        self.quads
    }

    pub fn fill(&self, row: &mut [Quad]) {
        dispatch!(Level::new(), simd => self.fill_with(simd, row));
    }

    #[inline(always)]
    fn search_with<S: Simd>(&mut self, simd: S, around: &Surroundings<'_>) {
        let mut search = Search::new(around);
        for atoms in around.cells.octants(around.cell) {
            search.next_octant(simd, atoms);
            let candidates = &search.candidates;
            let vectors = candidates.length.div_ceil(LANES);
            self.octants.push((atoms, vectors));
            self.candidates.reserve_exact(vectors);
            let slots = candidates
                .vectors(0)
                .map(|(_, slots)| slots.map(|slot| slot as u16));
            self.candidates.extend(slots);

            let first = self.marks.len();
            self.marks.reserve_exact(atoms * vectors);
            self.marks.resize(first + atoms * vectors, 0);
            for (atom, marks) in self.marks[first..].chunks_exact_mut(vectors).enumerate() {
                let centre = candidates.splat(simd, atom);
                // A pair within an octant belongs to its earlier atom.
                let marks = &mut marks[atom / LANES..];
                let mut later = 0xfe << (atom % LANES);
                let mut count = 0;
                let vectors = candidates.vectors(atom - atom % LANES);
                for (marks, (positions, _)) in marks.iter_mut().zip(vectors) {
                    *marks = search.near(simd, positions, centre).to_bitmask() as u8 & later;
                    count += marks.count_ones() as usize;
                    later = 0xff;
                }
                self.quads += count.div_ceil(4);
            }
        }
    }

    #[inline(always)]
    fn fill_with<S: Simd>(&self, simd: S, row: &mut [Quad]) {
        let mut neighbours = vec![0; (self.candidates.len() + 1) * LANES];
        let (mut candidates, mut marks) = (&self.candidates[..], &self.marks[..]);
        let mut quads = row.iter_mut();
        for &(atoms, vectors) in &self.octants {
            let candidates = candidates.split_off(..vectors).expect("one set an octant");
            for &atom in &candidates.as_flattened()[..atoms] {
                let mut count = 0;
                let marks = marks.split_off(..vectors).expect("one set an atom");
                for (&marks, slots) in marks.iter().zip(candidates) {
                    let order = u8x16::load_array_ref(simd, &MARKED_FIRST[usize::from(marks)]);
                    let kept = u16x8::load_array_ref(simd, slots).swizzle_dyn_within_blocks(order);
                    kept.store_slice(&mut neighbours[count..count + LANES]);
                    count += marks.count_ones() as usize;
                }
                neighbours[count..][..PADDING.len()].copy_from_slice(&PADDING);
                let (fours, _) = neighbours[..count + 3].as_chunks();
                for (&neighbours, quad) in fours.iter().zip(&mut quads) {
                    *quad = Quad { atom, neighbours };
                }
            }
        }
    }
}

struct Search {
    reach_squared: f32,
    local: Points,
    /// The first local atom of the next octant.
    next: usize,
    /// The present octant's atoms, then the later local atoms that are within reach of it.
    candidates: Points,
}

impl Search {
    #[inline(always)]
    fn new(around: &Surroundings<'_>) -> Self {
        let centre = around.cells.centre(around.cell);
        let mut positions = vec![[0.0; 3]; around.length()];
        around.gather(&mut positions, |relative, position| {
            *relative = difference(position, centre).map(|value| value as f32);
        });
        let mut local = Points::new(positions.len());
        for (axis, coordinates) in local.coordinates.iter_mut().enumerate() {
            for (coordinate, position) in coordinates.iter_mut().zip(&positions) {
                *coordinate = position[axis];
            }
        }
        for (atom, place) in local.slots.iter_mut().enumerate() {
            *place = slot(atom) as u32;
        }
        let extent: f64 = around.cells.widths().iter().sum();
        let reach = around.cells.reach + 4.0 * f64::from(f32::EPSILON) * extent;
        Self {
            reach_squared: (reach * reach) as f32,
            candidates: Points::new(local.length),
            local,
            next: 0,
        }
    }

    /// Keeps as candidates the atoms within reach of the box around the next `atoms` atoms.
    #[inline(always)]
    fn next_octant<S: Simd>(&mut self, simd: S, atoms: usize) {
        let bounds = by_axis(|axis| {
            let own = self.local.coordinates[axis][self.next..][..atoms].iter();
            own.fold((f32::MAX, f32::MIN), |(low, high), &x| {
                (low.min(x), high.max(x))
            })
        });
        let mut kept = 0;
        for (positions, slots) in self.local.vectors(self.next) {
            let mut nearest = [f32x8::splat(simd, 0.0); 3];
            for axis in 0..3 {
                let (low, high) = bounds[axis];
                nearest[axis] = f32x8::load_array_ref(simd, positions[axis])
                    .max(low)
                    .min(high);
            }
            let near = self.near(simd, positions, nearest);
            for (from, to) in positions.into_iter().zip(&mut self.candidates.coordinates) {
                let values = f32x8::load_array_ref(simd, from).compress(near);
                values.store_slice(&mut to[kept..][..LANES]);
            }
            let slots = u32x8::load_array_ref(simd, slots).compress(near);
            slots.store_slice(&mut self.candidates.slots[kept..][..LANES]);
            kept += near.to_bitmask().count_ones() as usize;
        }
        self.candidates.length = kept;
        self.candidates.coordinates[0][kept..][..LANES].fill(f32::INFINITY);
        self.next += atoms;
    }

    #[inline(always)]
    fn near<S: Simd>(
        &self,
        simd: S,
        positions: [&[f32; LANES]; 3],
        centre: [f32x8<S>; 3],
    ) -> mask32x8<S> {
        let x = centre[0] - f32x8::load_array_ref(simd, positions[0]);
        let y = centre[1] - f32x8::load_array_ref(simd, positions[1]);
        let z = centre[2] - f32x8::load_array_ref(simd, positions[2]);
        z.mul_add(z, y.mul_add(y, x * x))
            .simd_lt(self.reach_squared)
    }
}

/// Atoms with an array for each coordinate, followed by a vector of atoms that are near nothing.
struct Points {
    length: usize,
    coordinates: [Vec<f32>; 3],
    slots: Vec<u32>,
}

impl Points {
    #[inline(always)]
    fn new(length: usize) -> Self {
        Self {
            length,
            coordinates: by_axis(|_| vec![f32::INFINITY; length + LANES]),
            slots: vec![0; length + LANES],
        }
    }

    #[inline(always)]
    fn splat<S: Simd>(&self, simd: S, atom: usize) -> [f32x8<S>; 3] {
        let [x, y, z] = &self.coordinates;
        let splat = f32x8::splat;
        [
            splat(simd, x[atom]),
            splat(simd, y[atom]),
            splat(simd, z[atom]),
        ]
    }

    /// The coordinates and slots of the atoms from `first` on, eight at a time.
    #[inline(always)]
    fn vectors(&self, first: usize) -> impl Iterator<Item = ([&[f32; LANES]; 3], &[u32; LANES])> {
        let atoms = first..self.length + LANES - 1;
        let [x, y, z] = by_axis(|axis| self.coordinates[axis][atoms.clone()].as_chunks().0);
        let slots = self.slots[atoms].as_chunks().0;
        let zipped = x.iter().zip(y).zip(z).zip(slots);
        zipped.map(|(((x, y), z), slots)| ([x, y, z], slots))
    }
}
