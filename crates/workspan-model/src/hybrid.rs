//! Ranks × threads: which split of a number of cores is the fastest.
//!
//! A hybrid study has a series for each count of threads a rank, told apart by its name.

use std::collections::BTreeMap;

use crate::analysis::SeriesAnalysis;
use crate::stats::Estimate;
use crate::{WorkerUnit, Workers};

const PER_RANK: &str = " a rank";

/// The splits of one number of cores, for one program and size.
#[derive(Debug, Clone, PartialEq)]
pub struct Contest {
    /// The name that its series share.
    pub program: String,
    /// The problem size.
    pub size: Option<f64>,
    /// The cores that each split uses.
    pub cores: u64,
    /// The splits, fastest first. There is at least one.
    pub splits: Vec<Split>,
}

/// One way to use some cores.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Split {
    /// Its ranks, or its nodes.
    pub workers: Workers,
    /// Which of those `workers` counts.
    pub unit: WorkerUnit,
    /// The threads of each rank.
    pub threads: Workers,
    /// Its time.
    pub time: Estimate,
}

impl Contest {
    /// How many times faster the best split is than the next, if there is another.
    pub fn lead(&self) -> Option<Estimate> {
        Some(self.splits.get(1)?.time.over(&self.splits[0].time))
    }

    /// Whether the lead stands out from the noise. Unknown without repeats.
    pub fn is_decided(&self) -> Option<bool> {
        Some(self.lead()?.interval?.low > 1.0)
    }
}

/// The name of `program`'s series with this many threads a rank.
pub fn series_name(program: &str, threads: Workers) -> String {
    format!(
        "{program}, {}{PER_RANK}",
        WorkerUnit::Threads.count(threads)
    )
}

/// What [`series_name`] made this name from, if it did.
pub fn program_and_threads(name: &str) -> Option<(&str, Workers)> {
    let (program, threads) = name.strip_suffix(PER_RANK)?.rsplit_once(", ")?;
    let count = threads.split_once(" thread")?.0.replace(',', "");
    Some((program, Workers::new(count.parse().ok()?)?))
}

/// A contest for each program, size and core count. There are none unless one has two splits.
pub fn contests(series: &[SeriesAnalysis]) -> Vec<Contest> {
    let mut entries: BTreeMap<_, Vec<Split>> = BTreeMap::new();
    for series in series {
        let Some((program, threads)) = program_and_threads(&series.name) else {
            continue;
        };
        for (point, metrics) in series.curves.iter().flat_map(|curve| curve.usable()) {
            let cores =
                u64::from(point.workers.get()) * u64::from(series.cores_per_worker.unwrap_or(1));
            let split = Split {
                workers: point.workers,
                unit: series.unit,
                threads,
                time: metrics.time,
            };
            // Positive floats order as their bits do.
            entries
                .entry((program, point.size.map(f64::to_bits), cores))
                .or_default()
                .push(split);
        }
    }
    if entries.values().all(|splits| splits.len() < 2) {
        return Vec::new();
    }
    let contests = entries
        .into_iter()
        .map(|((program, size, cores), mut splits)| {
            splits.sort_by(|a, b| a.time.value.total_cmp(&b.time.value));
            Contest {
                program: program.into(),
                size: size.map(f64::from_bits),
                cores,
                splits,
            }
        });
    contests.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seconds;
    use crate::analysis::{Options, analyze};
    use crate::machine::Machine;
    use crate::study::{Method, Point, Run, Series, Study};

    fn series(program: &str, threads: u32, points: &[(u32, &[f64])]) -> Series {
        let point = |&(ranks, times): &(u32, &[f64])| Point {
            runs: times
                .iter()
                .map(|&time| Run::timed(Seconds(time)))
                .collect(),
            ..Point::new(Workers::new(ranks).unwrap(), None)
        };
        Series {
            name: series_name(program, Workers::new(threads).unwrap()),
            unit: WorkerUnit::Ranks,
            cores_per_worker: Some(threads).filter(|&threads| threads > 1),
            points: points.iter().map(point).collect(),
            ..Series::default()
        }
    }

    fn contests_on_8_cpus(series: Vec<Series>) -> Vec<Contest> {
        let method = Method {
            machine: Some(Machine {
                cpus: 8,
                ..Machine::default()
            }),
            ..Method::default()
        };
        contests(
            &analyze(
                &Study {
                    series,
                    method,
                    ..Study::default()
                },
                &Options::default(),
            )
            .unwrap()
            .series,
        )
    }

    #[test]
    fn a_winner_is_claimed_only_beyond_the_noise_and_within_the_cores() {
        let contests = contests_on_8_cpus(vec![
            series(
                "lmp",
                1,
                &[
                    (2, &[50.0, 51.0]),
                    (4, &[29.0, 33.0]),
                    (8, &[20.0]),
                    (16, &[9.0]),
                ],
            ),
            series(
                "lmp",
                2,
                &[
                    (1, &[60.0, 61.0]),
                    (2, &[28.0, 32.0]),
                    (4, &[16.0]),
                    (8, &[8.0]),
                ],
            ),
        ]);
        let summary = Vec::from_iter(contests.iter().map(|contest| {
            (
                contest.cores,
                contest.splits[0].threads.get(),
                contest.is_decided(),
            )
        }));
        assert_eq!(
            summary,
            [(2, 1, Some(true)), (4, 2, Some(false)), (8, 2, None)]
        );
        assert_eq!(contests[2].lead(), Some(Estimate::bare(1.25)));
    }

    #[test]
    fn series_with_other_parameters_do_not_compete() {
        let apart = vec![
            series("a=1, b=2", 1, &[(2, &[5.0])]),
            series("a=1, b=3", 2, &[(1, &[6.0])]),
        ];
        assert_eq!(contests_on_8_cpus(apart), []);
    }
}
