//! `workspan law peak-rate`.

use workspan_model::laws::{Given, Quantity, peak_rate};
use workspan_report::law::rate;

use super::{Answer, Question, values};
use crate::options::WorkerList;

#[derive(clap::Args)]
pub struct Args {
    /// The clock rate, such as 2.4GHz
    #[arg(long, value_delimiter = ',', value_parser = values::hertz)]
    clock: Vec<f64>,

    /// The operations that a core does in a cycle
    #[arg(long, value_name = "OPERATIONS", value_delimiter = ',', value_parser = values::number)]
    per_cycle: Vec<f64>,

    /// The cores of a processor
    #[arg(short = 'p', long, alias = "workers", value_name = "COUNTS")]
    cores: Option<WorkerList>,

    /// The rate that a processor keeps up in practice, in place of its peak
    #[arg(long, value_name = "RATE", value_delimiter = ',', value_parser = values::rate)]
    sustained: Vec<f64>,

    /// The number of processors
    #[arg(long, value_name = "COUNTS")]
    processors: Option<WorkerList>,

    /// The rate of all processors together, such as 288TFLOP/s
    #[arg(long, value_delimiter = ',', value_parser = values::rate)]
    rate: Vec<f64>,
}

impl Question for Args {
    fn answer(self) -> Answer {
        let counts = |list: Option<WorkerList>| {
            let counts = list.into_iter().flat_map(|list| list.0);
            counts.map(|count| count.as_f64())
        };
        let given = Given::default()
            .with(Quantity::Clock, self.clock)
            .with(Quantity::PerCycle, self.per_cycle)
            .with(Quantity::Cores, counts(self.cores))
            .with(Quantity::Sustained, self.sustained)
            .with(Quantity::Processors, counts(self.processors))
            .with(Quantity::Rate, self.rate);
        let rates = peak_rate(&given)?;
        Ok((rate::document(&rates), rate::json(&rates)))
    }
}
