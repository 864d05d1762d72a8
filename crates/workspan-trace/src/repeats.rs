//! Taking timing noise out of the span by running a program again.
//!
//! A raw span is the worst interruption of the run. Interruptions fall on other strands in each
//! run, so each strand's least time is free of them. Only long strands matter, and they are few:
//! every run lists its own, and the last run folds its graph under the earlier runs' minimum.

use std::io;
use std::path::Path;

use workspan_dag::folded::Recording;

/// The most strands that a run lists, in 16 bytes each.
const MAX_LISTED: usize = 1 << 18;

/// No shorter strand is listed.
const LEAST_THRESHOLD: f64 = 2e-6;

/// How far an interruption that the system does not account for lengthens a strand.
pub const NOISE_OF_ONE_RUN: f64 = 250e-6;

/// What one recorded run leaves.
#[derive(Debug)]
pub struct Run {
    /// Its graph, under the ceiling that it was given.
    pub recording: Recording,
    /// Its own times, whatever the ceiling.
    pub strands: LongStrands,
}

/// An upper bound on the time of every strand of a run.
#[derive(Debug, Clone, PartialEq)]
pub struct LongStrands {
    /// Equal for runs with the same graph.
    shape: u64,
    /// No strand that is not listed took longer.
    threshold: f64,
    /// Each strand's number and time, in order.
    listed: Vec<(u64, f64)>,
}

impl LongStrands {
    /// Writes a file that only [`Self::load`] reads.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let pairs = [(self.shape, self.threshold)].into_iter();
        let pairs = pairs.chain(self.listed.iter().copied());
        let words = pairs.flat_map(|(number, time)| [number, time.to_bits()]);
        std::fs::write(path, Vec::from_iter(words.flat_map(u64::to_le_bytes)))
    }

    /// Reads what [`Self::save`] wrote.
    pub fn load(path: &Path) -> io::Result<Self> {
        let bytes = std::fs::read(path)?;
        let pairs = bytes.as_chunks::<8>().0.as_chunks::<2>().0.iter();
        let mut pairs = pairs.map(|&[a, b]| (u64::from_le_bytes(a), f64::from_le_bytes(b)));
        let (shape, threshold) = pairs.next().ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(Self {
            shape,
            threshold,
            listed: pairs.collect(),
        })
    }

    /// The bound on strand `number`. Calls that share `cursor` must ask in ascending order.
    fn bound(&self, number: u64, cursor: &mut usize) -> f64 {
        let rest = &self.listed[*cursor..];
        *cursor += rest.iter().take_while(|entry| entry.0 < number).count();
        match self.listed.get(*cursor) {
            Some(&(listed, time)) if listed == number => time,
            _ => self.threshold,
        }
    }

    /// Each strand's least time in `runs`, if they all have one graph.
    fn least(runs: &[Run]) -> Option<Self> {
        let lists = runs.iter().map(|run| &run.strands);
        let finest = (lists.clone()).min_by(|a, b| a.threshold.total_cmp(&b.threshold))?;
        let mut least = finest.clone();
        for other in lists {
            if other.shape != least.shape {
                return None;
            }
            let mut cursor = 0;
            for (number, time) in &mut least.listed {
                *time = time.min(other.bound(*number, &mut cursor));
            }
        }
        Some(least)
    }

    /// The largest excess over `least` and their sum, of strands that took over twice as long.
    fn excess_over(&self, least: &Self) -> (f64, f64) {
        let mut cursor = 0;
        let excesses = self.listed.iter().filter_map(|&(number, time)| {
            let bound = least.bound(number, &mut cursor);
            (time > 2.0 * bound).then_some(time - bound)
        });
        excesses.fold((0.0, 0.0), |(largest, sum), excess| {
            (excess.max(largest), sum + excess)
        })
    }
}

/// Records `count` runs, or one if that is 0, and makes one recording of them.
///
/// `record` makes a run under the ceiling that it is given. Where the runs cannot be merged,
/// the result is the single run with the shortest span.
pub fn repeat<E>(
    count: u32,
    mut record: impl FnMut(Option<LongStrands>) -> Result<Run, E>,
) -> Result<Recording, E> {
    let mut runs = Vec::new();
    for _ in 1..count {
        runs.push(record(None)?);
    }
    let ceiling = LongStrands::least(&runs);
    let capped = ceiling.is_some();
    runs.push(record(ceiling)?);
    let least = LongStrands::least(&runs).filter(|least| capped && !work_moves(&runs, least));
    let mut recordings: Vec<_> = runs.into_iter().map(|run| run.recording).collect();
    let count = recordings.len() as u32;
    let last = recordings.pop_if(|_| capped);
    let mut recording = match least.zip(last) {
        Some((least, last)) => Recording {
            merged: true,
            // Strands too short to be listed keep their noise, which adds up along the path.
            noise: least.threshold + LEAST_THRESHOLD * last.graph.total().cost().steps.sqrt(),
            ..last
        },
        None => {
            let span = |recording: &Recording| recording.graph.total().cost().span;
            let recordings = recordings.into_iter();
            (recordings.min_by(|a, b| span(a).total_cmp(&span(b)))).expect("an uncapped run")
        }
    };
    recording.runs = count;
    Ok(recording)
}

/// Whether every run has long strands of its own, as when work is dealt out in a hash map's order.
/// The minimum would erase them. Unlike interruptions, they are large, or alike in every run.
fn work_moves(runs: &[Run], least: &LongStrands) -> bool {
    let (mut smallest, mut largest, mut least_share) = (f64::INFINITY, 0.0_f64, f64::INFINITY);
    for run in runs {
        let (excess, sum) = run.strands.excess_over(least);
        smallest = smallest.min(excess);
        largest = largest.max(excess);
        let total = run.recording.graph.total().cost();
        let elapsed = total.work + total.strands * run.recording.probe;
        least_share = least_share.min(sum / elapsed);
    }
    smallest > 5e-3 || (smallest > 250e-6 && largest < 1.2 * smallest) || least_share > 0.1
}

/// Lists a run's long strands as they pass, and holds each to its ceiling.
pub struct Sieve {
    own: LongStrands,
    passed: u64,
    ceiling: Option<LongStrands>,
    cursor: usize,
}

impl Sieve {
    /// Without a ceiling, it only lists.
    pub fn new(ceiling: Option<LongStrands>) -> Self {
        let own = LongStrands {
            shape: 0,
            threshold: LEAST_THRESHOLD,
            listed: Vec::new(),
        };
        Self {
            own,
            passed: 0,
            ceiling,
            cursor: 0,
        }
    }

    /// The time that the next strand counts with.
    #[inline]
    pub fn pass(&mut self, time: f64) -> f64 {
        self.passed += 1;
        if time <= LEAST_THRESHOLD {
            return time;
        }
        let own = &mut self.own;
        if time > own.threshold {
            own.listed.push((self.passed, time));
        }
        while own.listed.len() >= MAX_LISTED {
            own.threshold *= 1.5;
            own.listed.retain(|&(_, time)| time > own.threshold);
        }
        match &self.ceiling {
            Some(ceiling) => time.min(ceiling.bound(self.passed, &mut self.cursor)),
            None => time,
        }
    }

    /// The list, for a run whose graph has this hash.
    pub fn finish(self, shape: u64) -> LongStrands {
        LongStrands { shape, ..self.own }
    }
}
