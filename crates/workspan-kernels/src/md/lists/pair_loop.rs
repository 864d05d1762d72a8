//! The loop over a cell's pairs, where nearly all the time goes: with and without SIMD, and with
//! and without unrolling.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4, i64x4};

use super::tables::{Quad, Table, Tables};
use crate::md::forces::PairSums;
use crate::md::{Settings, by_axis, difference, squared_length};

/// The loops sum forces in this unit, which saves them a multiplication.
pub(super) const FORCE_UNIT: f64 = 48.0;

/// How many quads make one iteration of the unrolled loop.
const UNROLL: usize = 4;
/// How many quads are inside a [`Pipeline`].
const STAGES: usize = 2;
/// How many quads lie between the first stage of the unrolled loop and the last.
const LEAD: usize = UNROLL + STAGES;

/// Adds the forces between the pairs in `quads` to the table of forces.
pub(super) fn add_forces(tables: &mut Tables<'_>, quads: &[Quad], settings: &Settings) {
    let cutoff = settings.cutoff;
    match (settings.simd, settings.unroll) {
        (true, true) => dispatch!(Level::new(), simd => unrolled(simd, tables, quads, cutoff)),
        (true, false) => dispatch!(Level::new(), simd => plain(simd, tables, quads, cutoff)),
        (false, true) => scalar::<4>(tables, quads, cutoff),
        (false, false) => scalar::<1>(tables, quads, cutoff),
    }
}

/// The energy and virial of the pairs. Few steps need them, so they have a loop of their own.
pub(super) fn sums(tables: &Tables<'_>, quads: &[Quad], cutoff: f64) -> PairSums {
    dispatch!(Level::new(), simd => {
        let zero = f64x4::splat(simd, 0.0);
        let (mut sixths, mut twelfths, mut closest) = (zero, zero, zero + f64::INFINITY);
        for quad in quads {
            let squares = squares(simd, tables.positions, quad);
            let inverse = inverses(squares, cutoff);
            let sixth = inverse * inverse * inverse;
            sixths += sixth;
            twelfths += sixth * sixth;
            closest = closest.min(squares);
        }
        let (sixths, twelfths) = (sixths.reduce_sum(), twelfths.reduce_sum());
        PairSums {
            potential: 4.0 * (twelfths - sixths),
            virial: 48.0 * twelfths - 24.0 * sixths,
            closest: closest.reduce_min(),
        }
    })
}

/// `N` pairs at a time, one to an instruction.
fn scalar<const N: usize>(tables: &mut Tables<'_>, quads: &[Quad], cutoff: f64) {
    let (positions, forces) = (tables.positions, &mut *tables.forces);
    let position = |slot: u16| by_axis(|axis| positions[usize::from(slot) + axis]);
    for section in quads.chunk_by(|a, b| a.atom == b.atom) {
        let (atom, mut on_atom) = (position(section[0].atom), [0.0; 3]);
        for quad in section {
            // The two black boxes keep the compiler from unrolling and vectorising by itself.
            for neighbours in black_box(quad.neighbours.as_chunks::<N>().0) {
                let mut pairs = [([0.0; 3], 0.0); N];
                for ((apart, squared), &neighbour) in pairs.iter_mut().zip(neighbours) {
                    *apart = difference(atom, position(neighbour));
                    *squared = black_box(squared_length(*apart));
                }
                for (_, value) in &mut pairs {
                    let inverse = f64::from(*value < cutoff * cutoff) / *value;
                    let fourth = inverse * inverse;
                    *value = fourth * fourth * (fourth * inverse - 0.5);
                }
                for (&(apart, strength), &neighbour) in pairs.iter().zip(neighbours) {
                    for axis in 0..3 {
                        on_atom[axis] += strength * apart[axis];
                        forces[usize::from(neighbour) + axis] -= strength * apart[axis];
                    }
                }
            }
        }
        for axis in 0..3 {
            forces[usize::from(section[0].atom) + axis] += on_atom[axis];
        }
    }
}

/// Four pairs to an instruction, one quad after another.
#[inline(always)]
fn plain<S: Simd>(simd: S, tables: &mut Tables<'_>, quads: &[Quad], cutoff: f64) {
    let mut totals = Totals::new(simd, tables);
    totals.add_each(quads, cutoff);
    totals.finish_atom();
}

/// A quad is a chain of some 70 cycles of dependent instructions, too long for a core to overlap
/// many by itself. Here each stage of the chain is a quad behind the last, so that none waits.
#[inline(always)]
fn unrolled<S: Simd>(simd: S, tables: &mut Tables<'_>, quads: &[Quad], cutoff: f64) {
    let mut totals = Totals::new(simd, tables);
    let mut pipeline = Pipeline::new(simd, totals.positions, cutoff);
    // Kept in memory, from where a load spreads each strength over a vector for nothing.
    let mut ready = [[0.0; 4]; UNROLL];
    let ready = black_box(&mut ready);
    let (first, ahead) = quads.split_at(LEAD.min(quads.len()));
    for (index, quad) in first.iter().enumerate() {
        ready[index.saturating_sub(STAGES)] = pipeline.advance(quad);
    }
    let (ahead, _) = ahead.as_chunks::<UNROLL>();
    for (batch, ahead) in quads.as_chunks::<UNROLL>().0.iter().zip(ahead) {
        macro_rules! unroll {
            ($($k:literal)*) => {$(
                totals.add(batch[$k], &ready[$k]);
                ready[$k] = pipeline.advance(&ahead[$k]);
            )*};
        }
        unroll!(0 1 2 3);
    }
    totals.add_each(&quads[ahead.len() * UNROLL..], cutoff);
    totals.finish_atom();
}

/// Two quads on their way from positions to strengths.
struct Pipeline<'a, S: Simd> {
    positions: &'a Table,
    cutoff: f64,
    squares: f64x4<S>,
    inverses: f64x4<S>,
}

impl<'a, S: Simd> Pipeline<'a, S> {
    #[inline(always)]
    fn new(simd: S, positions: &'a Table, cutoff: f64) -> Self {
        let one = f64x4::splat(simd, 1.0);
        Self {
            positions,
            cutoff,
            squares: one,
            inverses: one,
        }
    }

    /// Takes in a quad, and returns the strengths of the one that comes out.
    #[inline(always)]
    fn advance(&mut self, quad: &Quad) -> [f64; 4] {
        let strengths = strengths(self.inverses);
        self.inverses = inverses(self.squares, self.cutoff);
        self.squares = squares(self.squares.simd, self.positions, quad);
        strengths
    }
}

/// The last stage, which adds forces to both atoms of each pair.
struct Totals<'a, S: Simd> {
    positions: &'a Table,
    forces: &'a mut Table,
    /// The atom whose section is under way, and the force on it so far.
    atom: u16,
    on_atom: f64x4<S>,
}

impl<'a, S: Simd> Totals<'a, S> {
    #[inline(always)]
    fn new(simd: S, tables: &'a mut Tables<'_>) -> Self {
        Self {
            positions: tables.positions,
            forces: tables.forces,
            atom: 0,
            on_atom: f64x4::splat(simd, 0.0),
        }
    }

    #[inline(always)]
    fn add_each(&mut self, quads: &[Quad], cutoff: f64) {
        for quad in quads {
            let squares = squares(self.on_atom.simd, self.positions, quad);
            self.add(*quad, &strengths(inverses(squares, cutoff)));
        }
    }

    #[inline(always)]
    fn add(&mut self, quad: Quad, strengths: &[f64; 4]) {
        let simd = self.on_atom.simd;
        if quad.atom != self.atom {
            self.finish_atom();
            self.atom = quad.atom;
        }
        let apart = separations(simd, self.positions, &quad);
        // Summed apart first, so that one quad's additions need not wait for the last one's.
        let mut on_atom = f64x4::splat(simd, 0.0);
        for lane in 0..4 {
            let (neighbour, strength) = (quad.neighbours[lane], strengths[lane]);
            on_atom = apart[lane].mul_add(strength, on_atom);
            let force = (-apart[lane]).mul_add(strength, row(simd, self.forces, neighbour));
            force.store_slice(&mut self.forces[usize::from(neighbour)..][..4]);
        }
        self.on_atom += on_atom;
    }

    #[inline(always)]
    fn finish_atom(&mut self) {
        let simd = self.on_atom.simd;
        let force = row(simd, self.forces, self.atom) + self.on_atom;
        force.store_slice(&mut self.forces[usize::from(self.atom)..][..4]);
        self.on_atom = f64x4::splat(simd, 0.0);
    }
}

/// 1/r² within the cutoff, and 0 beyond it.
#[inline(always)]
fn inverses<S: Simd>(squares: f64x4<S>, cutoff: f64) -> f64x4<S> {
    let within = squares.simd_lt(cutoff * cutoff).to_vector();
    (squares.recip().bitcast::<i64x4<S>>() & within).bitcast()
}

/// The force over the distance: r⁻¹⁴ − r⁻⁸/2.
#[inline(always)]
fn strengths<S: Simd>(inverses: f64x4<S>) -> [f64; 4] {
    let fourth = inverses * inverses;
    (fourth * fourth * fourth.mul_sub(inverses, 0.5)).to_array()
}

#[inline(always)]
fn row<S: Simd>(simd: S, table: &Table, slot: u16) -> f64x4<S> {
    f64x4::from_slice(simd, &table[usize::from(slot)..][..4])
}

/// The vectors from each of the four neighbours to the atom.
#[inline(always)]
fn separations<S: Simd>(simd: S, positions: &Table, quad: &Quad) -> [f64x4<S>; 4] {
    let atom = row(simd, positions, quad.atom);
    let [a, b, c, d] = quad.neighbours;
    [
        atom - row(simd, positions, a),
        atom - row(simd, positions, b),
        atom - row(simd, positions, c),
        atom - row(simd, positions, d),
    ]
}

/// The four squared distances. Transposing whole atoms is faster than gathering each coordinate.
#[inline(always)]
fn squares<S: Simd>(simd: S, positions: &Table, quad: &Quad) -> f64x4<S> {
    let [a, b, c, d] = separations(simd, positions, quad);
    let (first, last) = (partial_squares(a, b), partial_squares(c, d));
    f64x4::load_array(simd, [first[0], first[1], last[2], last[3]])
        + f64x4::load_array(simd, [first[2], first[3], last[0], last[1]])
}

/// x² + y² of `a` and of `b`, then z² of each.
#[inline(always)]
fn partial_squares<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> f64x4<S> {
    let xz = f64x4::load_array(a.simd, [a[0], b[0], a[2], b[2]]);
    let y = f64x4::load_array(a.simd, [a[1], b[1], a[3], b[3]]);
    y.mul_add(y, xz * xz)
}
