//! The laws that relate the speedup to the worker count.

use workspan_model::formula::Formula;
use workspan_model::laws::{self, Given, Law, Quantity};
use workspan_report::law::curves;

use super::values::{Counts, counts, number, seconds, speedup};
use super::{Answer, Question};
use crate::options::{SizeList, fraction};

/// The worker counts and the target, of which one may be left out.
#[derive(clap::Args)]
pub struct Scale {
    /// Worker counts: 8, 1,2,4, 1..8 or 1..1024x2
    #[arg(short = 'p', long, value_name = "COUNTS", value_delimiter = ',', value_parser = counts)]
    workers: Vec<Counts>,

    /// A speedup to reach
    #[arg(long, value_delimiter = ',', value_parser = speedup)]
    speedup: Vec<f64>,

    /// An efficiency to hold, such as 0.8 or 80%
    #[arg(long, value_name = "FRACTION", value_delimiter = ',', value_parser = fraction)]
    efficiency: Vec<f64>,
}

impl Scale {
    fn given(self) -> Given {
        let counts = self.workers.into_iter().flat_map(|counts| counts.0);
        Given::default()
            .with(Quantity::Workers, counts)
            .with(Quantity::Speedup, self.speedup)
            .with(Quantity::Efficiency, self.efficiency)
    }
}

pub fn answer(laws: &[Law], given: &Given, unknown: Option<Quantity>) -> Answer {
    let mut all = Vec::new();
    for law in laws {
        all.extend(law.answer(given, unknown)?);
    }
    Ok((curves::document(&all), curves::json(&all)))
}

#[derive(clap::Args)]
pub struct Amdahl {
    /// The fraction of the one-worker time that is serial
    #[arg(long, value_name = "FRACTION", value_delimiter = ',', value_parser = fraction)]
    serial: Vec<f64>,

    #[command(flatten)]
    scale: Scale,

    /// The time of the work on one worker, without the latency [default: 1]
    #[arg(long, value_delimiter = ',', value_parser = seconds)]
    time: Vec<f64>,

    /// A fixed time that every run pays
    #[arg(long, value_name = "TIME", value_delimiter = ',', value_parser = seconds)]
    latency: Vec<f64>,

    /// The time that two workers or more lose, such as '0.01 log p'; repeat it to compare
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, value_parser = Formula::of_workers)]
    overhead: Vec<Formula>,

    /// A time to finish within
    #[arg(long, value_name = "TIME", value_delimiter = ',', value_parser = seconds)]
    deadline: Vec<f64>,

    /// Solve for a quantity that has a default; for the overhead, a factor on its formula
    #[arg(long, value_enum)]
    solve: Option<Defaulted>,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Defaulted {
    Time,
    Latency,
    Overhead,
}

impl Question for Amdahl {
    fn answer(self) -> Answer {
        let given = (self.scale.given())
            .with(Quantity::Serial, self.serial)
            .with(Quantity::Time, self.time)
            .with(Quantity::Latency, self.latency)
            .with(Quantity::Deadline, self.deadline);
        let mut overheads = Vec::from_iter(self.overhead.into_iter().map(Some));
        if overheads.is_empty() {
            overheads.push(None);
        }
        let laws = overheads
            .into_iter()
            .map(|overhead| Law::Amdahl { overhead });
        let unknown = self.solve.map(|unknown| match unknown {
            Defaulted::Time => Quantity::Time,
            Defaulted::Latency => Quantity::Latency,
            Defaulted::Overhead => Quantity::Overhead,
        });
        answer(&Vec::from_iter(laws), &given, unknown)
    }
}

#[derive(clap::Args)]
pub struct Gustafson {
    /// The fraction of the parallel run that is serial
    #[arg(long, value_name = "FRACTION", value_delimiter = ',', value_parser = fraction)]
    serial: Vec<f64>,

    #[command(flatten)]
    scale: Scale,
}

impl Question for Gustafson {
    fn answer(self) -> Answer {
        let given = self.scale.given().with(Quantity::Serial, self.serial);
        answer(&[Law::Gustafson], &given, None)
    }
}

#[derive(clap::Args)]
pub struct WeakScaling {
    /// The fraction of the run on one worker that is serial
    #[arg(long, value_name = "FRACTION", value_delimiter = ',', value_parser = fraction)]
    serial: Vec<f64>,

    /// The parallel work grows as p^α: 0 is Amdahl's law, and 1 is Gustafson's
    #[arg(long, value_delimiter = ',', value_parser = number)]
    alpha: Vec<f64>,

    #[command(flatten)]
    scale: Scale,
}

impl Question for WeakScaling {
    fn answer(self) -> Answer {
        let given = (self.scale.given())
            .with(Quantity::Serial, self.serial)
            .with(Quantity::Alpha, self.alpha);
        answer(&[Law::WeakScaling], &given, None)
    }
}

#[derive(clap::Args)]
pub struct Usl {
    /// a: the cost of queueing for something shared, from 0 to 1
    #[arg(short = 'a', long, value_name = "A", value_delimiter = ',', value_parser = fraction)]
    contention: Vec<f64>,

    /// b: the cost of keeping each pair of workers in agreement
    #[arg(short = 'b', long, value_name = "B", value_delimiter = ',', value_parser = number)]
    coherency: Vec<f64>,

    #[command(flatten)]
    scale: Scale,
}

impl Question for Usl {
    fn answer(self) -> Answer {
        let given = (self.scale.given())
            .with(Quantity::Contention, self.contention)
            .with(Quantity::Coherency, self.coherency);
        answer(&[Law::Usl], &given, None)
    }
}

#[derive(clap::Args)]
pub struct WorkSpan {
    /// The time of all strands together, in any unit
    #[arg(long, value_delimiter = ',', value_parser = seconds)]
    work: Vec<f64>,

    /// The time of the longest path; with several works, one for each
    #[arg(long, value_delimiter = ',', value_parser = seconds)]
    span: Vec<f64>,

    #[command(flatten)]
    scale: Scale,

    /// A time for the greedy bound to stay within
    #[arg(long, value_name = "TIME", value_delimiter = ',', value_parser = seconds)]
    deadline: Vec<f64>,
}

impl Question for WorkSpan {
    fn answer(self) -> Answer {
        let given = (self.scale.given())
            .with(Quantity::Work, self.work)
            .with(Quantity::Span, self.span)
            .with(Quantity::Deadline, self.deadline);
        answer(&[Law::WorkSpan], &given, None)
    }
}

#[derive(clap::Args)]
pub struct Model {
    /// σ(n): the seconds of the serial part
    #[arg(
        long = "serial-time",
        alias = "sigma",
        value_name = "FORMULA",
        default_value = "0"
    )]
    #[arg(allow_hyphen_values = true, value_parser = Formula::of_size)]
    serial: Formula,

    /// φ(n): the seconds of the parallel part on one worker
    #[arg(long = "parallel-time", alias = "phi", value_name = "FORMULA")]
    #[arg(allow_hyphen_values = true, value_parser = Formula::of_size)]
    parallel: Formula,

    /// κ(n, p): the seconds that two workers or more lose; repeat it to compare
    #[arg(long, alias = "kappa", value_name = "FORMULA", default_value = "0")]
    #[arg(allow_hyphen_values = true)]
    overhead: Vec<Formula>,

    /// Problem sizes, each a curve
    #[arg(short = 'n', long, value_name = "SIZES")]
    size: Vec<SizeList>,

    #[command(flatten)]
    scale: Scale,

    /// A time to finish within
    #[arg(long, value_name = "TIME", value_delimiter = ',', value_parser = seconds)]
    deadline: Vec<f64>,
}

impl Question for Model {
    fn answer(self) -> Answer {
        let given = (self.scale.given())
            .with(
                Quantity::Size,
                self.size.into_iter().flat_map(|sizes| sizes.0),
            )
            .with(Quantity::Deadline, self.deadline);
        let laws = self.overhead.into_iter().map(|overhead| {
            Law::Model(Box::new(laws::Model {
                serial: self.serial.clone(),
                parallel: self.parallel.clone(),
                overhead,
            }))
        });
        answer(&Vec::from_iter(laws), &given, None)
    }
}
