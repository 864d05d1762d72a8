//! Large graphs, written once under the target folder.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use workspan_dag::Random;

/// How a graph is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `17 4`: edges between random tasks, in no order.
    Numbered,
    /// `17 4 9`: the same with a weight.
    Weighted,
    /// `task17 task4`: the same with names.
    Named,
    /// `task17 -> task4;` in DOT.
    Dot,
    /// `17 4`, where each task waits for some of the thousand before it, task by task.
    Local,
    /// The same as a CSV of tasks with durations.
    Table,
    /// Each task waits for the one before.
    Chain,
}

const EDGES_A_TASK: usize = 4;

pub fn file(shape: Shape, tasks: usize) -> PathBuf {
    let folder = workspan_bench::target_folder().join("graphs");
    let path = folder.join(format!("{shape:?}-{tasks}.txt"));
    let create = || {
        std::fs::create_dir_all(&folder)?;
        let partial = path.with_extension("partial");
        let mut out = BufWriter::new(File::create(&partial)?);
        write(&mut out, shape, tasks)?;
        out.flush()?;
        std::fs::rename(partial, &path)
    };
    if !path.exists() {
        create().expect("room in the target folder");
    }
    path
}

fn write(out: &mut impl Write, shape: Shape, tasks: usize) -> io::Result<()> {
    let mut random = Random::new(1);
    let (opening, closing) = match shape {
        Shape::Dot => ("digraph {\n", "}\n"),
        Shape::Table => ("task,duration,dependencies\ntask0,1,\n", ""),
        _ => ("", ""),
    };
    write!(out, "{opening}")?;
    for task in 1..tasks {
        let mut near = || task - 1 - random.below(task.min(1000));
        match shape {
            Shape::Chain => writeln!(out, "{} {task}", task - 1)?,
            Shape::Local => {
                (0..EDGES_A_TASK).try_for_each(|_| writeln!(out, "{} {task}", near()))?
            }
            Shape::Table => {
                let earlier = [(); EDGES_A_TASK].map(|()| format!("task{}", near()));
                writeln!(
                    out,
                    "task{task},{},{}",
                    1 + random.below(99),
                    earlier.join(" ")
                )?;
            }
            _ => (0..EDGES_A_TASK).try_for_each(|_| random_edge(out, shape, tasks, &mut random))?,
        }
    }
    write!(out, "{closing}")
}

fn random_edge(
    out: &mut impl Write,
    shape: Shape,
    tasks: usize,
    random: &mut Random,
) -> io::Result<()> {
    let one = random.below(tasks);
    let other = (one + 1 + random.below(tasks - 1)) % tasks;
    // A prime stride hides the topological order.
    let [a, b] = [one.min(other), one.max(other)].map(|rank| rank * 2_654_435_761 % tasks);
    match shape {
        Shape::Weighted => writeln!(out, "{a} {b} {}", 1 + random.below(99)),
        Shape::Named => writeln!(out, "task{a} task{b}"),
        Shape::Dot => writeln!(out, "task{a} -> task{b};"),
        _ => writeln!(out, "{a} {b}"),
    }
}
