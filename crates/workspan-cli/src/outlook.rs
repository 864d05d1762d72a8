//! The options that ask about worker counts and sizes that were not measured.

use workspan_model::Workers;
use workspan_model::analysis::outlook::{Goal, Questions};
use workspan_model::proposal::Request;

use crate::options::{self, SizeList, WorkerList};

#[derive(clap::Args, Clone, Default)]
pub struct OutlookArgs {
    /// Worker counts to forecast, such as 64,512 or 32..512x2
    #[arg(long, value_name = "COUNTS")]
    predict: Option<WorkerList>,

    /// Problem sizes to forecast, from a study of several sizes
    #[arg(long, value_name = "SIZES")]
    predict_size: Option<SizeList>,

    /// Ask whether a speedup is within reach of a worker count, such as 10@12
    #[arg(long, value_name = "SPEEDUP@COUNT", value_parser = goal)]
    reach: Option<Goal>,

    /// Write the scaling section of an allocation proposal for this many runs
    #[arg(long, value_name = "RUNS", value_parser = clap::value_parser!(u64).range(1..))]
    proposal: Option<u64>,

    /// The proposal's worker count [default: the recommended one]
    #[arg(long, value_name = "COUNT", value_parser = options::worker_count, requires = "proposal")]
    proposal_workers: Option<Workers>,

    /// How many times as long as a measured run each run of the proposal is [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = options::positive, requires = "proposal")]
    proposal_length: Option<f64>,

    /// The price of a core-hour, or of a node-hour if the cores of a node are unknown
    #[arg(long, value_parser = options::positive, requires = "proposal")]
    price: Option<f64>,

    /// The power of a core, or of a node if the cores of a node are unknown
    #[arg(long, value_parser = options::positive, requires = "proposal")]
    watts: Option<f64>,
}

impl OutlookArgs {
    pub fn questions(&self) -> Questions {
        Questions {
            workers: self.predict.clone().map(|list| list.0).unwrap_or_default(),
            sizes: self
                .predict_size
                .clone()
                .map(|list| list.0)
                .unwrap_or_default(),
            goal: self.reach,
            proposal: self.proposal.map(|runs| Request {
                runs,
                length: self.proposal_length.unwrap_or(1.0),
                workers: self.proposal_workers,
                price: self.price,
                watts: self.watts,
            }),
        }
    }
}

fn goal(text: &str) -> Result<Goal, String> {
    let (speedup, workers) = text
        .split_once('@')
        .ok_or("give a speedup and a worker count, such as 10@12")?;
    Ok(Goal {
        speedup: options::positive(speedup.trim_end_matches(['x', '×']))?,
        workers: options::worker_count(workers)?,
    })
}
