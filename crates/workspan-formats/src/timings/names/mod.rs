//! What the name of a column says about it.

mod units;
mod words;

use workspan_model::WorkerUnit;

use super::Kind;
use crate::duration::Unit;
use words::*;
pub(super) use words::{is_aggregate, is_in, is_reference};

/// What a column is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Workers,
    Size,
    Series,
    Status,
    /// The unit of the measurement in the same row.
    Unit,
    Measured(Kind),
    /// A measurement whose name, such as `Total` or `run 1`, does not say of what.
    Unlabelled,
    /// A spread, an ideal, a CPU time or a run's number: neither the measurement nor a setting.
    Aside,
    Unknown,
}

/// A name as lower-case words. `/` is the word "per".
#[derive(Debug, Clone, Default)]
pub(super) struct Name {
    words: Vec<String>,
    /// What stands in its last brackets.
    bracketed: String,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let text = ["s-1", "s^-1", "s⁻¹"]
            .iter()
            .fold(text.to_owned(), |text, inverse| text.replace(inverse, "/s"));
        let mut spaced = String::new();
        let mut previous = ' ';
        for c in text.chars().take(500) {
            if previous.is_lowercase() && c.is_ascii_uppercase() && previous.is_ascii()
                || previous.is_numeric() != c.is_numeric()
            {
                spaced.push(' ');
            }
            match c {
                '/' => spaced.push_str(" per "),
                '%' => spaced.push_str(" percent "),
                // A byte that was not UTF-8 may have been the µ of µs.
                _ if c.is_alphanumeric() || c == '\u{fffd}' => spaced.push(c),
                _ => spaced.push(' '),
            }
            previous = c;
        }
        let spaced = spaced
            .to_lowercase()
            .replace("speed up", "speedup")
            .replace("time step", "timestep")
            .replace("milli sec", "millisec")
            .replace("micro sec", "microsec")
            .replace("nano sec", "nanosec");
        let inside = text
            .rsplit_once(['(', '['])
            .and_then(|(_, rest)| rest.split([')', ']']).next());
        Self {
            words: spaced.split_whitespace().map(String::from).collect(),
            bracketed: inside.unwrap_or_default().trim().to_lowercase(),
        }
    }

    /// The lines above a table, of which only the nearest are about it.
    pub fn of_caption(caption: &[String]) -> Self {
        Self::new(&caption[caption.len().saturating_sub(2)..].join(" "))
    }

    pub fn has(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_in(list, word))
    }

    /// Whether every word is in one of the lists, is a number or passes the test.
    fn only(&self, lists: &[&str], test: impl Fn(&str) -> bool) -> bool {
        let passes = |word: &String| {
            lists.iter().any(|list| is_in(list, word))
                || word.starts_with(char::is_numeric)
                || test(word)
        };
        self.words
            .iter()
            .any(|word| !word.starts_with(char::is_numeric))
            && self.words.iter().all(passes)
    }

    pub fn role(&self) -> Role {
        let numbered = self
            .words
            .iter()
            .any(|word| word.starts_with(char::is_numeric));
        if self.has(NOT_MEASURED) || self.has("rate hz") && self.has(OTHER_RATE) {
            Role::Aside
        } else if self.has("speedup speedups") {
            if self.has(OTHER_SPEEDUP) {
                Role::Aside
            } else {
                Role::Measured(Kind::Speedup)
            }
        } else if self.is_rate() {
            Role::Measured(Kind::Rate)
        } else if self.has(NOT_ELAPSED) || self.has("end") && !self.has("to") {
            Role::Aside
        } else if self.has("unit units") && self.words.len() <= 2 {
            Role::Unit
        } else if self.is_time() {
            let is_cost = self.worker_unit().is_some() && !self.has_time_word();
            if is_cost || self.has(CPU_TIME) {
                Role::Aside
            } else {
                Role::Measured(Kind::Time)
            }
        } else if self.worker_unit().is_some() && !self.has(INCIDENTAL) {
            Role::Workers
        } else if self.has(SIZE)
            && !numbered
            && self.only(&[SIZE, COUNT_FILLER, "b kb mb gb bytes"], |_| false)
        {
            Role::Size
        } else if self.only(&[SERIES, "job"], |_| false) && !numbered {
            Role::Series
        } else if self.only(&[STATUS, "job"], |_| false) {
            Role::Status
        } else if self.only(&[INCIDENTAL, COUNT_FILLER, "job"], |_| false)
            && self.has(INCIDENTAL)
            && !numbered
            || self.only(&[CPU_TIME, EXTREME], |_| false)
        {
            Role::Aside
        } else if self.only(&[UNLABELLED, AVERAGE], |_| false) {
            Role::Unlabelled
        } else {
            Role::Unknown
        }
    }

    /// The kinds of measurement that a caption speaks of. `None` is one that cannot be read.
    pub fn kinds(&self) -> Vec<Option<Kind>> {
        [
            (
                self.has_time_word() || self.stated_unit().is_some(),
                Some(Kind::Time),
            ),
            (self.is_rate(), Some(Kind::Rate)),
            (self.has("speedup speedups"), Some(Kind::Speedup)),
            (self.has("efficiency memory"), None),
        ]
        .into_iter()
        .filter_map(|(spoken_of, kind)| spoken_of.then_some(kind))
        .collect()
    }

    fn has_time_word(&self) -> bool {
        self.words.iter().any(|word| is_time_word(word))
    }

    fn is_time(&self) -> bool {
        // Alone, an S is as likely a speedup.
        self.has_time_word()
            || self.words == ["real"]
            || self.unit().is_some() && self.words != ["s"] && !self.may_count_per_unit()
    }

    /// Whether things are counted just before a unit, as in `images_sec` or `runs in 10 s`.
    fn may_count_per_unit(&self) -> bool {
        let counts = |word: &str| {
            word.ends_with('s') || word.starts_with(char::is_numeric) || is_in("one a", word)
        };
        self.bracketed.is_empty()
            && !self.is_whole()
            && self
                .words
                .array_windows()
                .any(|[before, unit]| counts(before) && Unit::named(unit).is_some())
    }

    /// Whether a name that reads as a time could be nothing else, unlike `x realtime` or `inverse time`.
    pub fn is_surely_time(&self) -> bool {
        self.is_whole()
            || self.has("latency runtime walltime makespan")
            || self.has(TIME) && self.unit().is_some()
            || Unit::named(&self.bracketed).is_some()
    }

    fn is_rate(&self) -> bool {
        if self.has("higher") && self.has("better") && !self.has("speedup speedups") {
            return true;
        }
        let is_filler =
            |word: &&String| is_in(PER_FILLER, word) || word.starts_with(char::is_numeric);
        let per_time = self
            .words
            .array_windows()
            .enumerate()
            .find_map(|(index, [before, per])| {
                let mut rest = self.words[index + 2..].iter().filter(|_| per == "per");
                let unit = rest.find(|word| !is_filler(word))?;
                // `cells/wall time` is a rate, but in `execution/wall time` the stroke means "or".
                let is_counted = before.ends_with('s') || is_in(COUNTED, before);
                (Unit::named(unit).is_some() || is_counted && is_time_word(unit))
                    .then_some((before, unit))
            });
        if let Some((before, unit)) = per_time {
            // `time/s` gives a unit. `ns/day` is a rate, and `hours/ns` a time.
            return self.has("simulated sim")
                || !is_time_word(before)
                    && !is_in("t", before)
                    && !is_in(CPU_TIME, before)
                    && Unit::named(before).is_none_or(|above| Some(above) <= Unit::named(unit));
        }
        let per_something = self.has("per") && self.is_time();
        let named = self.has(RATE)
            || self
                .words
                .iter()
                .any(|word| word.ends_with("flops") || word.ends_with("flop"));
        // As in `ops_sec`.
        let counted = self
            .words
            .array_windows()
            .any(|[what, unit]| is_in(COUNTED, what) && is_in("s sec second", unit));
        !per_something
            && !self.has_time_word()
            && (named && (self.unit().is_none() || self.has(COUNTED))
                || counted && self.bracketed.is_empty())
            || self.has("throughput bandwidth") && !per_something
    }

    /// Whether it is a rate for each worker, such as `per-node FOM` or `ops/s each`.
    pub fn per_worker(&self) -> Option<WorkerUnit> {
        let is_each = self
            .words
            .last()
            .is_some_and(|last| is_in("each apiece", last));
        let named = self.sharers().find_map(|word| match word {
            "process" => Some(WorkerUnit::Workers),
            word => worker_word(word),
        });
        named.or(is_each.then_some(WorkerUnit::Workers))
    }

    /// What may be a worker among the things that it is for each of: the `client` of `ops/s per client`.
    pub fn sharer(&self) -> Option<&str> {
        self.sharers()
            .find(|word| worker_word(word).is_some() || is_in(SHARERS, word))
    }

    /// The words after `per` and `each`. In `2 threads per core`, the core shares no rate.
    fn sharers(&self) -> impl Iterator<Item = &str> {
        (1..self.words.len()).filter_map(|index| {
            let is_placement = index > 1 && worker_word(&self.words[index - 2]).is_some();
            let mut rest = self.words[index..].iter().map(String::as_str);
            let word = rest.find(|word| !is_in("mpi omp openmp", word));
            word.filter(|_| is_in("per each", &self.words[index - 1]) && !is_placement)
        })
    }

    pub fn worker_unit(&self) -> Option<WorkerUnit> {
        let letter = matches!(self.words.as_slice(), [letter] if is_in(WORKER_LETTERS, letter));
        self.words
            .iter()
            .find_map(|word| worker_word(word))
            .or(letter.then_some(WorkerUnit::Workers))
    }

    /// Whether it names workers and nothing else, unlike `ocean cores-x`.
    pub fn is_plain_count(&self) -> bool {
        self.only(&[COUNT_FILLER], |word| {
            worker_word(word).is_some() || is_in(WORKER_LETTERS, word)
        })
    }

    /// Whether it names the whole run's time, and not a phase's or one program's.
    pub fn is_whole(&self) -> bool {
        self.only(&[TIME_FILLER, UNLABELLED, AVERAGE, EXTREME], |word| {
            Unit::named(word).is_some()
        })
    }

    /// 0 for single measurements, and more for each less useful summary of them.
    pub fn statistic(&self) -> u8 {
        let minutes = self.unit() == Some(Unit::Minutes)
            && self.words.iter().filter(|word| *word == "min").count() == 1;
        match () {
            () if self.has("median med") => 1,
            () if self.has(AVERAGE) => 2,
            () if self.has("minimum best fastest") || self.has("min") && !minutes => 3,
            () if self.has("max maximum worst slowest") => 4,
            () => 0,
        }
    }

    /// Whether the two number runs, as `run 1` and `run 2` do, but not `time 1000` and `time 2000`.
    pub fn repeats(&self, other: &Self) -> bool {
        let is_text = |word: &&String| !word.starts_with(char::is_numeric);
        let number = |name: &Self| name.words.iter().find_map(|word| word.parse::<u8>().ok());
        let are_consecutive = number(self)
            .zip(number(other))
            .is_some_and(|(a, b)| a.abs_diff(b) == 1);
        self.words != other.words
            && self.is_whole()
            && (are_consecutive
                || self.has("trial rep repeat")
                || self.has("run") && !self.has_time_word())
            && self
                .words
                .iter()
                .filter(is_text)
                .eq(other.words.iter().filter(is_text))
    }

    /// Whether it is a label such as `run 2`.
    pub fn is_numbered_run(&self) -> bool {
        self.words.len() == 2
            && self.is_only("run trial rep repeat")
            && self.words[1].starts_with(char::is_numeric)
    }

    /// Whether it names the serial program or its time, as `seq.` and `Serial code (s)` do.
    pub fn is_serial_program(&self) -> bool {
        self.has(REFERENCE)
            && self.only(
                &[REFERENCE, TIME_FILLER, AVERAGE, "code version program"],
                |word| Unit::named(word).is_some(),
            )
    }

    /// Whether it speaks of weak scaling alone.
    pub fn says_weak(&self) -> bool {
        self.has("weak")
            && !self.has("strong")
            && (self.has("scaling scalability") || self.words.len() == 1)
    }

    /// Whether it is a size for each worker, such as `atoms per core`.
    pub fn is_size_per_worker(&self) -> bool {
        self.has(SIZE) && self.per_worker().is_some() && self.role() == Role::Workers
    }

    /// Whether it has no word but these.
    pub fn is_only(&self, list: &str) -> bool {
        self.only(&[list], |_| false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_roles(role: Role, names: &str) {
        for name in names.split('|') {
            assert_eq!(Name::new(name).role(), role, "{name}");
        }
    }

    #[test]
    fn a_rate_is_never_a_time() {
        assert_roles(
            Role::Measured(Kind::Rate),
            "ns/day|MB/s|ops_per_sec|ops_sec|mb_s|GFLOPS|time steps/s|Runtime throughput (ops/s)|iterations per second|per-node-FOM|Performance (ns/day)|jobs/hour|req/ms",
        );
    }

    #[test]
    fn times_and_their_units() {
        for (name, unit) in [
            ("Runtime (sec)", Some(Unit::Seconds)),
            ("time/ms", Some(Unit::Milliseconds)),
            ("elapsedMs", Some(Unit::Milliseconds)),
            ("ns/op", Some(Unit::Nanoseconds)),
            ("hours/ns", Some(Unit::Hours)),
            ("Time [min]", Some(Unit::Minutes)),
            ("time_h", Some(Unit::Hours)),
            ("min time (µs)", Some(Unit::Microseconds)),
            ("seconds per step", Some(Unit::Seconds)),
            ("WALLTIME", None),
            ("Time (h:m:s)", None),
        ] {
            assert_roles(Role::Measured(Kind::Time), name);
            assert_eq!(Name::new(name).unit(), unit, "{name}");
        }
    }

    #[test]
    fn decoys_are_set_aside() {
        assert_roles(
            Role::Aside,
            "Ideal time|stddev_s|core-hours|CPU time|start_time|Linear speedup|% time|run|user",
        );
        assert_roles(Role::Unknown, "Actual|block size|level|S");
        assert_roles(
            Role::Workers,
            "No. Cores|#threads|nprocs|OMP_NUM_THREADS|AllocCPUS|p",
        );
    }
}
