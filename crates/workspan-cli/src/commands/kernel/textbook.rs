//! The kernels that take little more than a size: `fib`, `floyd` and `stencil`.

use anyhow::ensure;
use serde_json::json;
use workspan_kernels::{fib, floyd, stencil};
use workspan_model::text;

use super::{Outcome, check_memory, count, timed, whole};

#[derive(clap::Args)]
pub struct Fib {
    /// Which Fibonacci number
    #[arg(short = 'n', long, default_value = "38", value_parser = whole)]
    size: u64,
}

#[derive(clap::Args)]
pub struct Floyd {
    /// How many vertices
    #[arg(short = 'n', long, default_value = "1024", value_parser = count)]
    size: usize,

    /// Also run the plain serial loops, and compare every distance and the time
    #[arg(long)]
    compare: bool,
}

#[derive(clap::Args)]
pub struct Stencil {
    /// How many points along a side
    #[arg(short = 'n', long, default_value = "2048", value_parser = count)]
    size: usize,

    /// How many sweeps
    #[arg(long, default_value = "128", value_parser = whole)]
    steps: u64,

    /// Also run the plain serial loops, and compare every point and the time
    #[arg(long)]
    compare: bool,
}

pub fn fib(args: &Fib) -> anyhow::Result<Outcome> {
    ensure!(
        args.size <= fib::MAX_N.into(),
        "F({}) would take too long by recursion; give a --size of at most {}",
        args.size,
        fib::MAX_N
    );
    let n = args.size as u32;
    let (answer, time) = timed("fib", || fib::forking(n));
    Ok(Outcome {
        kernel: "fib",
        subject: format!("F({n}) = {}", text::exact(answer as f64)),
        size: n as usize,
        time,
        work_and_span: (fib::work(n) as f64, fib::span(n) as f64),
        unit: "strands",
        correct: answer == fib::iterative(n),
        check: "against the iterative loop".into(),
        own_json: json!({ "result": answer }),
        ..Outcome::default()
    })
}

pub fn floyd(args: &Floyd) -> anyhow::Result<Outcome> {
    let n = args.size;
    check_memory((n as f64).powi(2) * if args.compare { 16.0 } else { 8.0 })?;
    let mut distances = floyd::Distances::new(n);
    let ((), time) = timed("floyd", || distances.solve());
    let mut outcome = Outcome {
        kernel: "floyd",
        subject: format!(
            "shortest paths in a complete graph of order {}",
            text::exact(n as f64)
        ),
        size: n,
        time,
        work_and_span: distances.work_and_span(),
        unit: "relaxations",
        correct: distances.check(),
        check: format!(
            "against Dijkstra's algorithm from {} sources",
            floyd::CHECKED_SOURCES
        ),
        ..Outcome::default()
    };
    if args.compare {
        let mut plain = floyd::edges(n);
        outcome.plain_time = Some(timed("plain loop", || floyd::plain(n, &mut plain)).1);
        outcome.correct &= distances.by_rows().eq(plain);
        outcome.check += ", and against the plain loops";
    }
    Ok(outcome)
}

pub fn stencil(args: &Stencil) -> anyhow::Result<Outcome> {
    let n = args.size;
    check_memory((n as f64).powi(2) * if args.compare { 32.0 } else { 16.0 })?;
    let mut grid = stencil::Grid::new(n);
    let ((), time) = timed("stencil", || grid.sweep(args.steps));
    let mut outcome = Outcome {
        kernel: "stencil",
        subject: format!(
            "{} of a {n} × {n} grid",
            text::count(args.steps as usize, "sweep")
        ),
        size: n,
        time,
        work_and_span: grid.work_and_span(),
        unit: "updates",
        correct: grid.check(),
        check: "every point against the exact solution".into(),
        own_json: json!({ "steps": args.steps }),
        ..Outcome::default()
    };
    if args.compare {
        let mut plain = stencil::Grid::new(n);
        outcome.plain_time = Some(timed("plain loop", || plain.sweep_plainly(args.steps)).1);
        outcome.correct &= grid.values() == plain.values();
        outcome.check += ", and against the plain loops";
    }
    Ok(outcome)
}
