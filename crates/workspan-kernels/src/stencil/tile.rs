//! Taking one tile through many sweeps while it is in the cache.
//!
//! A front moves down the tile, with each sweep a row behind the one before. A new row replaces the
//! old one above it, which has just been used for the last time, so a short ring holds all the rows
//! that are still needed. Each SIMD lane has a quarter of a row, so that a point's neighbours to the
//! left and right are whole, aligned vectors.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

/// The most sweeps for one trip through memory.
pub(super) const DEPTH: usize = 32;
/// The rows that a sweep advances in its turn. With the two around them, they fit in 32 KiB.
const STRIDE: usize = 3;
const RING_ROWS: usize = 2 * DEPTH + STRIDE;

pub(super) struct Tile<'a, 'b> {
    /// The whole grid, with its frame.
    pub source: &'a [f64],
    pub n: usize,
    /// The row and column of the tile's first point.
    pub corner: [usize; 2],
    /// Where its rows go.
    pub target: &'a mut [&'b mut [f64]],
}

impl Tile<'_, '_> {
    pub fn sweep(mut self, depth: usize) {
        dispatch!(Level::new(), simd => self.sweep_with(simd, depth));
    }

    /// The points along an axis, frame included, that the tile depends on `sweeps` sweeps earlier.
    #[inline(always)]
    fn needed(&self, axis: usize, sweeps: usize) -> Range<usize> {
        let end = self.corner[axis] + [self.target.len(), self.target[0].len()][axis];
        self.corner[axis].saturating_sub(sweeps)..(end + sweeps).min(self.n + 2)
    }

    #[inline(always)]
    fn sweep_with<S: Simd>(&mut self, simd: S, depth: usize) {
        // Every sweep holds the ends of these columns at zero. That is right for the frame, and
        // elsewhere the errors that creep in from the ends stop short of the tile.
        let columns = self.needed(1, depth);
        let (quarter, last) = (columns.len().div_ceil(4), columns.len() - 1);
        let (last_vector, last_lane) = (last % quarter, last / quarter);
        let zero = f64x4::splat(simd, 0.0);
        let mut room = vec![zero; RING_ROWS * quarter];
        let mut ring: Vec<_> = room.chunks_exact_mut(quarter).collect();
        let place = |sweep: usize, row: usize| (RING_ROWS + row - sweep) % RING_ROWS;
        let mut line = vec![0.0; 4 * quarter];

        let fronts = self.needed(0, depth).start..self.needed(0, 0).end + depth;
        for front in fronts.step_by(STRIDE) {
            let rows = |sweep: usize| {
                let needed = self.needed(0, depth - sweep);
                let [start, end] = [front, front + STRIDE].map(|row| row.saturating_sub(sweep));
                start.max(needed.start)..end.min(needed.end)
            };
            for row in rows(0) {
                line[..=last].copy_from_slice(&self.source[row * (self.n + 2)..][columns.clone()]);
                into_lanes(simd, &line, ring[place(0, row)]);
            }
            for sweep in 1..=depth {
                for row in rows(sweep) {
                    if row == 0 || row > self.n {
                        ring[place(sweep, row)].fill(zero);
                        continue;
                    }
                    let places = [row - 1, row, row + 1].map(|row| place(sweep - 1, row));
                    let [above, middle, below] = ring.get_disjoint_mut(places).expect("three rows");
                    average(above, middle, below);
                    (above[0][0], above[last_vector][last_lane]) = (0.0, 0.0);
                }
            }
            for row in rows(depth) {
                out_of_lanes(ring[place(depth, row)], &mut line);
                let target = &mut *self.target[row - self.corner[0]];
                target.copy_from_slice(&line[self.corner[1] - columns.start..][..target.len()]);
            }
        }
    }
}

/// Replaces `above` with the sweep of the row below it.
#[inline(always)]
fn average<S: Simd>(above: &mut [f64x4<S>], middle: &[f64x4<S>], below: &[f64x4<S>]) {
    let last = middle.len() - 1;
    // Past its ends, a quarter goes on in the next lane.
    let (mut left, mut centre) = (middle[last].shift_elements_right::<1>(0.0), middle[0]);
    let beyond = middle[0].shift_elements_left::<1>(0.0);
    for ((up, &down), &right) in above.iter_mut().zip(below).zip(&middle[1..]) {
        *up = ((*up + down) + (left + right)) * 0.25;
        (left, centre) = (centre, right);
    }
    above[last] = ((above[last] + below[last]) + (left + beyond)) * 0.25;
}

#[inline(always)]
fn into_lanes<S: Simd>(simd: S, line: &[f64], row: &mut [f64x4<S>]) {
    let [a, b, c, d] = [0, 1, 2, 3].map(|lane| &line[lane * row.len()..][..row.len()]);
    for (k, vector) in row.iter_mut().enumerate() {
        *vector = f64x4::load_array(simd, [a[k], b[k], c[k], d[k]]);
    }
}

#[inline(always)]
fn out_of_lanes<S: Simd>(row: &[f64x4<S>], line: &mut [f64]) {
    let (first, second) = line.split_at_mut(2 * row.len());
    let ((a, b), (c, d)) = (
        first.split_at_mut(row.len()),
        second.split_at_mut(row.len()),
    );
    for ((((vector, a), b), c), d) in row.iter().zip(a).zip(b).zip(c).zip(d) {
        [*a, *b, *c, *d] = vector.to_array();
    }
}
