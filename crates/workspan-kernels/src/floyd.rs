//! Shortest paths between all pairs of vertices, by Floyd and Warshall's algorithm, in tiles.
//!
//! Each round lets paths pass through 64 more vertices. It finishes the tile on the diagonal, then
//! the tiles in line with that, then all others, each by a min-plus product that stays in the cache.
//! Work: n³ relaxations. Span: four tiles a round, which is 4 · 64² · n relaxations.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use workspan::reduce::map_reduce;
use workspan::{chunks_mut, enumerate, for_each, join};

use crate::random;

const SIDE: usize = 64;
/// The rows and columns of a tile that are kept in registers at once.
const ROWS: usize = 4;
const COLUMNS: usize = 8;
/// How many sources a check solves again by Dijkstra's algorithm.
pub const CHECKED_SOURCES: usize = 4;

type Tile = [[f64; SIDE]; SIDE];

/// The length of the edge between two vertices of the complete graph that the kernel solves.
/// Lengths are whole numbers, so every order of addition gives the same distances.
fn edge(vertices: usize, from: usize, to: usize) -> f64 {
    match from == to {
        true => 0.0,
        false => (1 + random::bits(from * vertices + to) % 1_000_000) as f64,
    }
}

/// The lengths of all the edges, by rows.
pub fn edges(vertices: usize) -> Vec<f64> {
    let length = |pair| edge(vertices, pair / vertices, pair % vertices);
    (0..vertices * vertices).map(length).collect()
}

/// The best known distance from each vertex to each other.
pub struct Distances {
    vertices: usize,
    /// The tiles, by rows, padded with vertices that have no edges.
    numbers: Vec<f64>,
}

impl Distances {
    /// Those along single edges.
    pub fn new(vertices: usize) -> Self {
        let tiles = vertices.div_ceil(SIDE);
        let mut distances = Self {
            vertices,
            numbers: vec![0.0; (tiles * SIDE).pow(2)],
        };
        for_each(enumerate(distances.tiles_mut()), |(index, tile)| {
            for (from, row) in (index / tiles * SIDE..).zip(tile) {
                for (to, distance) in (index % tiles * SIDE..).zip(row) {
                    let exists = from.max(to) < vertices;
                    *distance = if exists {
                        edge(vertices, from, to)
                    } else {
                        f64::INFINITY
                    };
                }
            }
        });
        distances
    }

    /// Every distance, by rows.
    pub fn by_rows(&self) -> impl Iterator<Item = f64> {
        (0..self.vertices.pow(2)).map(|pair| self.get(pair / self.vertices, pair % self.vertices))
    }

    fn get(&self, from: usize, to: usize) -> f64 {
        let tile = from / SIDE * self.vertices.div_ceil(SIDE) + to / SIDE;
        self.numbers[(tile * SIDE + from % SIDE) * SIDE + to % SIDE]
    }

    /// Makes every distance the shortest.
    pub fn solve(&mut self) {
        let count = self.vertices.div_ceil(SIDE);
        for round in 0..count {
            let (above, rest) = self.tiles_mut().split_at_mut(round * count);
            let (pivots, below) = rest.split_at_mut(count);
            close(&mut pivots[round]);
            for_each_other(pivots, round, |_, tile, diagonal| {
                relax(tile, diagonal, &tile.clone())
            });

            let pivots = &*pivots;
            let relax_row = |row: &mut [Tile]| {
                let before = row[round];
                relax(&mut row[round], &before, &pivots[round]);
                for_each_other(row, round, |column, tile, via| {
                    relax(tile, via, &pivots[column])
                });
            };
            join(
                || for_each(chunks_mut(above, count), relax_row),
                || for_each(chunks_mut(below, count), relax_row),
            );
        }
    }

    /// Whether Dijkstra's algorithm finds the same distances from a few sources.
    pub fn check(&self) -> bool {
        let agrees = |sample: usize| {
            let from = sample * (self.vertices - 1) / (CHECKED_SOURCES - 1);
            let found = (0..self.vertices).map(|to| self.get(from, to));
            found.eq(dijkstra(self.vertices, from))
        };
        map_reduce(CHECKED_SOURCES, agrees, |a, b| a && b) == Some(true)
    }

    /// The relaxations that [`solve`](Self::solve) makes, and those on its longest path.
    pub fn work_and_span(&self) -> (f64, f64) {
        let (tiles, tile) = (self.vertices.div_ceil(SIDE) as f64, SIDE.pow(3) as f64);
        let work = tiles.powi(3) * tile;
        (work, work.min(4.0 * tiles * tile))
    }

    fn tiles_mut(&mut self) -> &mut [Tile] {
        self.numbers.as_chunks_mut().0.as_chunks_mut().0
    }
}

/// The textbook's three loops, on a matrix stored by rows.
pub fn plain(vertices: usize, distances: &mut [f64]) {
    for via in 0..vertices {
        let onward = distances[via * vertices..][..vertices].to_vec();
        for row in distances.chunks_exact_mut(vertices) {
            let first = row[via];
            for (distance, second) in row.iter_mut().zip(&onward) {
                let detour = first + second;
                *distance = if detour < *distance {
                    detour
                } else {
                    *distance
                };
            }
        }
    }
}

/// Visits each tile of a row but the one at `pivot`, with its column and that tile.
fn for_each_other(row: &mut [Tile], pivot: usize, visit: impl Fn(usize, &mut Tile, &Tile) + Sync) {
    let (left, rest) = row.split_at_mut(pivot);
    let (middle, right) = rest.split_at_mut(1);
    join(
        || for_each(enumerate(left), |(k, tile)| visit(k, tile, &middle[0])),
        || {
            for_each(enumerate(right), |(k, tile)| {
                visit(pivot + 1 + k, tile, &middle[0])
            })
        },
    );
}

/// Finds the shortest paths within one tile.
fn close(tile: &mut Tile) {
    plain(SIDE, tile.as_flattened_mut());
}

/// Shortens the paths of `tile` by those that take a leg from `first`, then one from `second`.
fn relax(tile: &mut Tile, first: &Tile, second: &Tile) {
    dispatch!(Level::new(), simd => relax_with(simd, tile, first, second));
}

#[inline(always)]
fn relax_with<S: Simd>(simd: S, tile: &mut Tile, first: &Tile, second: &Tile) {
    for column in (0..SIDE / COLUMNS).map(|group| group * COLUMNS) {
        // Packed together, these columns stay in the first-level cache for every strip of rows.
        let mut panel = [f64x8::splat(simd, 0.0); SIDE];
        for (onward, row) in panel.iter_mut().zip(second) {
            *onward = f64x8::from_slice(simd, &row[column..][..COLUMNS]);
        }
        let strips = tile.as_chunks_mut::<ROWS>().0.iter_mut();
        for (rows, firsts) in strips.zip(first.as_chunks::<ROWS>().0) {
            let mut best = [f64x8::splat(simd, 0.0); ROWS];
            for (best, row) in best.iter_mut().zip(&*rows) {
                *best = f64x8::from_slice(simd, &row[column..][..COLUMNS]);
            }
            for (via, &onward) in panel.iter().enumerate() {
                for (best, first) in best.iter_mut().zip(firsts) {
                    *best = best.min(onward + first[via]);
                }
            }
            for (best, row) in best.iter().zip(&mut *rows) {
                best.store_slice(&mut row[column..][..COLUMNS]);
            }
        }
    }
}

fn dijkstra(vertices: usize, source: usize) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; vertices];
    distances[source] = 0.0;
    let mut open: Vec<usize> = (0..vertices).collect();
    while let Some(nearest) =
        (0..open.len()).min_by(|&a, &b| distances[open[a]].total_cmp(&distances[open[b]]))
    {
        let via = open.swap_remove(nearest);
        for &to in &open {
            distances[to] = distances[to].min(distances[via] + edge(vertices, via, to));
        }
    }
    distances
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_give_the_distances_of_the_plain_loops() {
        for n in [1, 5, 64, 65, 200] {
            let mut expected = edges(n);
            plain(n, &mut expected);
            let mut distances = Distances::new(n);
            assert_eq!(distances.check(), n == 1, "unsolved, with {n} vertices");
            distances.solve();
            assert!(distances.by_rows().eq(expected));
            assert!(distances.check());
        }
    }
}
