//! Jacobi's finite differences on a square grid whose edge is held at zero.
//!
//! A sweep replaces each point with the mean of its four neighbours. Swept plainly, the grid waits
//! on memory. Here a task takes one tile through many sweeps while it is in the cache, and
//! recomputes a shrinking border of the tiles around it instead of waiting for them.
//! Work: n² updates a sweep, and up to a quarter more for the borders. Span: one tile a sweep.

mod tile;

use std::f64::consts::PI;

use workspan::reduce::map_reduce;
use workspan::{chunks_mut, enumerate, for_each};

use self::tile::{DEPTH, Tile};

const TILE_ROWS: usize = 256;
const TILE_COLUMNS: usize = 512;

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
                        Tile {
                            source,
                            n,
                            corner,
                            target,
                        }
                        .sweep(depth);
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
                let [above, middle, below] =
                    [row - 1, row, row + 1].map(|row| &self.values[row * width..][..width]);
                let results = &mut self.spare[row * width..][..width];
                for k in 1..n + 1 {
                    results[k] = 0.25 * ((above[k] + below[k]) + (middle[k - 1] + middle[k + 1]));
                }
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
        for (n, sweeps) in [(1, 3), (2, 17), (30, 1), (257, 32), (200, 70), (1030, 35)] {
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
