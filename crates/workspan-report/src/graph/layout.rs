//! Lays out a small graph in columns, from left to right, after Sugiyama, Tagawa and Toda (1981).

use workspan_dag::TaskGraph;

type Cell = (f64, f64);

const SWEEPS: usize = 8;

/// An edge that passes through a column needs less room there than a task.
const EDGE_HEIGHT: f64 = 0.2;

pub(super) struct Layout {
    /// The cell of each task.
    pub(super) tasks: Vec<Cell>,
    /// For each of the graph's edges, its cells in the columns between its ends.
    pub(super) edges: Vec<Vec<Cell>>,
}

/// A task, or a place where an edge passes through a column.
#[derive(Clone, Default)]
struct Spot {
    column: usize,
    row: f64,
    height: f64,
    /// Its neighbours to the left, and to the right.
    neighbours: [Vec<usize>; 2],
}

pub(super) fn layered(graph: &TaskGraph) -> Layout {
    let mut spots = task_spots(graph);
    let routes: Vec<_> = (graph.edges())
        .map(|(from, to)| route(&mut spots, from as usize, to as usize))
        .collect();
    let width = spots.iter().map(|spot| spot.column + 1).max().unwrap_or(0);
    let mut columns = vec![Vec::new(); width];
    for (index, spot) in spots.iter().enumerate() {
        columns[spot.column].push(index);
    }
    for sweep in 0..=SWEEPS {
        for column in &mut columns {
            arrange(&mut spots, column, sweep % 2);
        }
        columns.reverse();
    }
    let top = spots.iter().map(|spot| spot.row).fold(f64::MAX, f64::min);
    let cell = |spot: &Spot| (spot.column as f64, spot.row - top);
    Layout {
        tasks: spots[..graph.task_count()].iter().map(cell).collect(),
        edges: (routes.into_iter())
            .map(|route| spots[route].iter().map(cell).collect())
            .collect(),
    }
}

/// Each task stands to the right of all that it waits for.
fn task_spots(graph: &TaskGraph) -> Vec<Spot> {
    let task = Spot {
        height: 1.0,
        ..Spot::default()
    };
    let mut spots = vec![task; graph.task_count()];
    for &task in graph.order() {
        let next = spots[task as usize].column + 1;
        for &successor in graph.successors(task) {
            let column = &mut spots[successor as usize].column;
            *column = next.max(*column);
        }
    }
    spots
}

/// Joins two tasks through a new spot in each column between them, and returns those spots.
fn route(spots: &mut Vec<Spot>, from: usize, to: usize) -> std::ops::Range<usize> {
    let first = spots.len();
    let between = (spots[from].column + 1..spots[to].column).map(|column| Spot {
        column,
        height: EDGE_HEIGHT,
        ..Spot::default()
    });
    spots.extend(between);
    let mut left = from;
    for right in (first..spots.len()).chain([to]) {
        spots[left].neighbours[1].push(right);
        spots[right].neighbours[0].push(left);
        left = right;
    }
    first..spots.len()
}

/// Puts each spot of a column as near as there is room to the mean row of its neighbours on one side.
fn arrange(spots: &mut [Spot], column: &mut [usize], side: usize) {
    for &index in &*column {
        let neighbours = &spots[index].neighbours[side];
        if !neighbours.is_empty() {
            let rows = neighbours.iter().map(|&neighbour| spots[neighbour].row);
            spots[index].row = rows.sum::<f64>() / neighbours.len() as f64;
        }
    }
    column.sort_by(|&a, &b| spots[a].row.total_cmp(&spots[b].row));
    let (mut taken, mut pushed) = (f64::MIN, 0.0);
    for &index in &*column {
        let spot = &mut spots[index];
        let row = spot.row.max(taken + spot.height / 2.0);
        pushed += row - spot.row;
        (spot.row, taken) = (row, row + spot.height / 2.0);
    }
    for &index in &*column {
        spots[index].row -= pushed / column.len() as f64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_untangle_and_pass_beside_tasks() {
        let edges = vec![(0, 3), (1, 2), (2, 4), (1, 4)];
        let layout = layered(&TaskGraph::new(vec![1.0; 5], edges).unwrap());
        let (columns, rows): (Vec<f64>, Vec<f64>) = layout.tasks.into_iter().unzip();
        assert_eq!(columns, [0.0, 0.0, 1.0, 1.0, 2.0]);
        assert_eq!(rows[0] < rows[1], rows[3] < rows[2]);
        let [(1.0, passing)] = layout.edges[2][..] else {
            panic!("{:?}", layout.edges);
        };
        assert!(
            [2, 3]
                .iter()
                .all(|&task| (rows[task] - passing).abs() > 0.5)
        );
    }
}
