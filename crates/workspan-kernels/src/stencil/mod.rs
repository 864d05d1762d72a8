//! Jacobi's finite differences on a square grid whose edge is held at zero.
//!
//! A sweep replaces each point with the mean of its four neighbours. Swept plainly, the grid waits
//! on memory. Here a task takes one tile through many sweeps while it is in the cache, and
//! recomputes a shrinking border of the tiles around it instead of waiting for them.
//! Work: n² updates a sweep, and up to 15% more for the borders. Span: one tile a sweep.

use std::f64::consts::PI;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use workspan::reduce::map_reduce;
use workspan::{chunks_mut, enumerate, for_each};

const TILE_ROWS: usize = 128;
const TILE_COLUMNS: usize = 512;
/// The sweeps for each trip through memory.
const DEPTH: usize = 16;

/// The n × n inner points of a grid, in a frame of zeros.
#[derive(Clone)]
pub struct Grid {
    n: usize,
    values: Vec<f64>,
    spare: Vec<f64>,
    sweeps: u64,
}

impl Grid {
    /// A long wave with a ripple on it.
    pub fn new(n: usize) -> Self {
        let (mut values, mut spare) = (vec![0.0; (n + 2).pow(2)], vec![0.0; (n + 2).pow(2)]);
        let waves = Waves::after(n, 0);
        // Writing the spare too keeps its page faults out of the sweeps' time.
        for grid in [&mut values, &mut spare] {
            for_each(
                enumerate(chunks_mut(&mut grid[n + 2..][..n * (n + 2)], n + 2)),
                |(row, points)| {
                    points[1..]
                        .iter_mut()
                        .zip(waves.row(row))
                        .for_each(|(point, value)| *point = value);
                },
            );
        }
        Self {
            n,
            values,
            spare,
            sweeps: 0,
        }
    }

    /// All the points, by rows, with the frame.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Sweeps in parallel tiles.
    pub fn sweep(&mut self, sweeps: u64) {
        let (n, width) = (self.n, self.n + 2);
        for done in (0..sweeps).step_by(DEPTH) {
            let depth = (sweeps - done).min(DEPTH as u64) as usize;
            let (source, inner) = (&self.values[..], &mut self.spare[width..][..n * width]);
            for_each(
                enumerate(chunks_mut(inner, TILE_ROWS * width)),
                |(band, rows)| {
                    let mut tiles: Vec<Vec<&mut [f64]>> = Vec::new();
                    tiles.resize_with(n.div_ceil(TILE_COLUMNS), Vec::new);
                    for row in rows.chunks_mut(width) {
                        for (tile, part) in
                            tiles.iter_mut().zip(row[1..=n].chunks_mut(TILE_COLUMNS))
                        {
                            tile.push(part);
                        }
                    }
                    for_each(enumerate(&mut tiles), |(strip, target)| {
                        let corner = [1 + band * TILE_ROWS, 1 + strip * TILE_COLUMNS];
                        dispatch!(Level::new(), _ => sweep_tile(source, n, corner, depth, target));
                    });
                },
            );
            std::mem::swap(&mut self.values, &mut self.spare);
        }
        self.sweeps += sweeps;
    }

    /// Sweeps with the textbook's serial loops.
    pub fn sweep_plainly(&mut self, sweeps: u64) {
        let (n, width) = (self.n, self.n + 2);
        for _ in 0..sweeps {
            for row in 1..=n {
                let around =
                    [row - 1, row, row + 1].map(|row| &self.values[row * width..][..width]);
                average(around, &mut self.spare[row * width + 1..][..n]);
            }
            std::mem::swap(&mut self.values, &mut self.spare);
        }
        self.sweeps += sweeps;
    }

    /// The largest difference from the exact solution, which is known because a sweep only shrinks
    /// each sine wave by a factor of its own.
    pub fn error(&self) -> f64 {
        let waves = Waves::after(self.n, self.sweeps);
        let in_row = |row: usize| {
            let points = &self.values[(row + 1) * (self.n + 2) + 1..];
            let errors = waves
                .row(row)
                .zip(points)
                .map(|(exact, point)| (point - exact).abs());
            // The first step turns NaN, which a maximum would drop, into infinity.
            errors
                .map(|error| error.min(f64::INFINITY))
                .fold(0.0, f64::max)
        };
        map_reduce(self.n, in_row, f64::max).unwrap_or(0.0)
    }

    /// Whether rounding can explain the [`error`](Self::error).
    pub fn check(&self) -> bool {
        self.error() <= 16.0 * f64::EPSILON * (self.sweeps + 1) as f64
    }

    /// The updates that the sweeps so far needed, and those on the longest path, without borders.
    pub fn work_and_span(&self) -> (f64, f64) {
        let tile = self.n.min(TILE_ROWS) * self.n.min(TILE_COLUMNS);
        let sweeps = self.sweeps as f64;
        (sweeps * self.n.pow(2) as f64, sweeps * tile as f64)
    }
}

/// Takes the tile at `corner` through `depth` sweeps, as a front that moves down its rows. Each
/// sweep is a row behind the one before, so three rows of each are all that need be kept.
#[inline(always)]
fn sweep_tile(
    source: &[f64],
    n: usize,
    corner: [usize; 2],
    depth: usize,
    target: &mut [&mut [f64]],
) {
    let size = [target.len(), target[0].len()];
    // The inner points that `sweep` must find along an axis, for the last sweep to have the tile.
    let needed = |sweep: usize, axis: usize| -> Range<usize> {
        let border = depth - sweep;
        corner[axis].saturating_sub(border).max(1)..(corner[axis] + size[axis] + border).min(n + 1)
    };
    let (left, width) = (needed(1, 1).start - 1, needed(1, 1).len() + 2);
    let mut kept = vec![0.0; 3 * width * depth];
    let place = |sweep: usize, row: usize| (3 * (sweep - 1) + row % 3) * width;

    for front in needed(1, 0).start..corner[0] + size[0] + depth {
        for sweep in 1..=depth.min(front) {
            let (row, columns) = (front + 1 - sweep, needed(sweep, 1));
            if !needed(sweep, 0).contains(&row) {
                continue;
            }
            let (earlier, own) = kept.split_at_mut(place(sweep, 0));
            let before = |row: usize| match sweep == 1 || row == 0 || row > n {
                true => &source[row * (n + 2) + columns.start - 1..],
                false => &earlier[place(sweep - 1, row) + columns.start - 1 - left..],
            };
            let results = match sweep == depth {
                true => &mut *target[row - corner[0]],
                false => &mut own[row % 3 * width + columns.start - left..][..columns.len()],
            };
            average([before(row - 1), before(row), before(row + 1)], results);
        }
    }
}

/// One row of a sweep. The three rows around it start one point to the left of `results`.
#[inline(always)]
fn average([above, middle, below]: [&[f64]; 3], results: &mut [f64]) {
    let vertical = above[1..].iter().zip(&below[1..]);
    let horizontal = middle.iter().zip(&middle[2..]);
    for (result, ((up, down), (left, right))) in results.iter_mut().zip(vertical.zip(horizontal)) {
        *result = 0.25 * ((up + down) + (left + right));
    }
}

/// The exact solution: two waves, each the product of one down the rows and one along them.
struct Waves([[Vec<f64>; 2]; 2]);

impl Waves {
    fn after(n: usize, sweeps: u64) -> Self {
        let angle = |half_waves: usize| PI * (half_waves % (2 * n + 2)) as f64 / (n + 1) as f64;
        let sine = |half_waves, height: f64| {
            (1..=n)
                .map(|k| height * angle(half_waves * k).sin())
                .collect()
        };
        Self(
            [[1, 1], [n.div_ceil(19), n.div_ceil(11)]].map(|[down, along]| {
                let shrinkage = (angle(down).cos() + angle(along).cos()) / 2.0;
                [sine(down, shrinkage.powf(sweeps as f64)), sine(along, 1.0)]
            }),
        )
    }

    fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        let [long, ripple] = &self.0;
        let heights = (long[0][row], ripple[0][row]);
        long[1]
            .iter()
            .zip(&ripple[1])
            .map(move |(a, b)| heights.0 * a + heights.1 * b)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_give_the_very_bits_of_the_plain_loops() {
        for (n, sweeps) in [(1, 3), (2, 17), (30, 1), (129, 16), (513, 35), (700, 18)] {
            let (mut tiled, mut plain) = (Grid::new(n), Grid::new(n));
            tiled.sweep(sweeps);
            plain.sweep_plainly(sweeps);
            assert!(
                tiled.values() == plain.values(),
                "{n} points, {sweeps} sweeps"
            );
            assert!(tiled.check(), "{n} points: off by {}", tiled.error());
        }
    }

    #[test]
    fn the_check_sees_a_missed_sweep() {
        let mut grid = Grid::new(300);
        grid.sweep(20);
        grid.sweeps += 1;
        assert!(!grid.check());
    }
}
