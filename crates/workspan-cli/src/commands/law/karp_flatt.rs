//! `workspan law karp-flatt`.

use workspan_model::Workers;
use workspan_model::laws::{Given, KarpFlatt, Law, Quantity};
use workspan_report::law::karp_flatt;

use super::values::{seconds, speedup};
use super::{Answer, Question, curves};
use crate::options::{WorkerList, fraction};

#[derive(clap::Args)]
pub struct Args {
    /// The worker counts that were measured
    // Each item is parsed alone, as a whole list would be sorted away from its speedups.
    #[arg(short = 'p', long, value_name = "COUNTS", value_delimiter = ',')]
    workers: Vec<WorkerList>,

    /// The speedup on each
    #[arg(long, value_delimiter = ',', value_parser = speedup)]
    #[arg(required_unless_present_any = ["time", "serial"])]
    speedup: Vec<f64>,

    /// The time on each, in place of speedups
    #[arg(long, value_delimiter = ',', value_parser = seconds, conflicts_with = "speedup")]
    time: Vec<f64>,

    /// The serial fraction, to solve for the speedup or the workers
    #[arg(long, value_name = "FRACTION", value_delimiter = ',', value_parser = fraction)]
    #[arg(conflicts_with_all = ["time", "predict"])]
    serial: Vec<f64>,

    /// Worker counts to carry the serial fraction over to
    #[arg(long, value_name = "COUNTS")]
    predict: Option<WorkerList>,

    /// Is this speedup within reach there?
    #[arg(long, value_name = "SPEEDUP", value_parser = speedup, requires = "predict")]
    target: Option<f64>,
}

impl Question for Args {
    fn answer(self) -> Answer {
        let workers: Vec<Workers> = self.workers.into_iter().flat_map(|list| list.0).collect();
        if !self.serial.is_empty() {
            // The metric is Amdahl's law solved for the fraction, so the way back is that law.
            let given = Given::default()
                .with(Quantity::Serial, self.serial)
                .with(Quantity::Workers, workers.into_iter().map(Workers::as_f64))
                .with(Quantity::Speedup, self.speedup);
            return curves::answer(&[Law::Amdahl { overhead: None }], &given, None);
        }
        let measured = if self.time.is_empty() {
            KarpFlatt::of_speedups(&workers, &self.speedup)?
        } else {
            KarpFlatt::of_times(&workers, &self.time)?
        };
        let counts = self.predict.into_iter().flat_map(|list| list.0);
        let reaches = counts.map(|count| measured.reach(count, self.target));
        let reaches = reaches.collect::<Result<Vec<_>, _>>()?;
        Ok((
            karp_flatt::document(&measured, &reaches),
            karp_flatt::json(&measured, &reaches),
        ))
    }
}
