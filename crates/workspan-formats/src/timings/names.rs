//! What the name of a column says about it. All of the vocabulary is here.

use workspan_model::WorkerUnit;
use workspan_model::study::FailureKind;

use super::Kind;
use crate::duration::Unit;

// Each list is words with spaces between them.
const COUNT_FILLER: &str = "number num no nr nb n of count total used omp openmp mpi rayon per or max alloc compute physical p";
const WORKER_LETTERS: &str = "p np nt j nthr ncpu";
const TIME: &str = "time times duration elapsed wall wallclock latency makespan took secs tts";
const TIME_FILLER: &str = "time times duration elapsed wall wallclock walltime clock runtime total overall real run execution exec in t trial rep repeat per iteration step";
const CPU_TIME: &str = "user usr utime sys system stime cpu cputime totalcpu kernel";
const RATE: &str = "rate throughput bandwidth bw fom fps qps tps rps iops ips mips mbps gbps kbps mlups glups gups hz mops";
const COUNTED: &str = "ops op b kb mb gb bytes items req reqs requests msgs messages rows frames steps timesteps tokens events iter iters iterations it samples tx txn";
const AVERAGE: &str = "mean avg average median med";
const EXTREME: &str = "min minimum best fastest max maximum worst slowest";
/// Never the measurement, whatever else the name says.
const NOT_MEASURED: &str = "ideal perfect expected predicted theoretical projected std stddev stdev sd sem dev deviation variance var sigma err error ci cv iqr spread efficiency eff percent pct";
const MODELS: &str = "linear amdahl gustafson model fit optimal";
/// Not a time, even beside a word for one.
const NOT_ELAPSED: &str = "relative ratio factor fraction normalized normalised start started finish submit timestamp stamp date datetime limit timelimit timeout queue wait memory mem rss overhead cost energy saved saving faster karp";
/// What differs between the repeats of one measurement.
const INCIDENTAL: &str = "i replicate replica measurement run runs rep reps repeat repeats repetition trial iteration iter sample round attempt seed id jobid index idx host hostname nodelist note notes comment comments remark remarks";
const SIZE: &str = "size n problem input array matrix grid data dataset length elements atoms particles cells points unknowns dofs";
const SERIES: &str = "series name label program benchmark workload variant implementation impl algorithm method version config configuration case test application app command tag region";
const STATUS: &str = "status state exit exitcode code returncode return rc outcome result success succeeded ok passed valid";
const UNLABELLED: &str = "total overall t real run trial rep repeat values";

pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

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
            .replace("time step", "timestep");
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
        if self.has(NOT_MEASURED) {
            Role::Aside
        } else if self.has("speedup speedups") {
            if self.has(MODELS) {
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

    /// Whether a name that reads as a time could be nothing else, unlike `x realtime`.
    pub fn is_surely_time(&self) -> bool {
        self.is_whole()
            || self.has(TIME)
            || self.has("runtime walltime")
            || !self.bracketed.is_empty() && self.unit().is_some()
    }

    fn is_rate(&self) -> bool {
        let per_time = self
            .words
            .array_windows()
            .find(|[_, per, unit]| per == "per" && Unit::named(unit).is_some());
        if let Some([before, _, unit]) = per_time {
            // `time/s` gives a unit. `ns/day` is a rate, and `hours/ns` a time.
            return self.has("simulated sim")
                || !is_time_word(before)
                    && !is_in("t", before)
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

    /// Whether it is a rate for each worker, such as `per-node FOM`.
    pub fn per_worker(&self) -> Option<WorkerUnit> {
        self.words
            .array_windows()
            .find_map(|[per, unit]| worker_word(unit).filter(|_| per == "per"))
    }

    /// The unit of time in a column's name. Outside brackets, `min` is read as a minimum.
    pub fn unit(&self) -> Option<Unit> {
        if self.bracketed.contains(':') {
            return None;
        }
        let plain = |word: &&String| !is_in("m h d min day", word);
        let first = self
            .bracketed
            .split(['/', ' ', ',', '.'])
            .find_map(Unit::named);
        let spelled = || {
            self.words
                .iter()
                .filter(plain)
                .find_map(|word| Unit::named(word))
        };
        // After a word for time, even a letter is a unit: `time_h`.
        let last = || match self.words.as_slice() {
            [.., before, last] if is_time_word(before) || is_in("in per", before) => {
                Unit::named(last)
            }
            _ => None,
        };
        first.or_else(spelled).or_else(last)
    }

    /// The unit that a caption states, as opposed to one that it happens to mention.
    pub fn stated_unit(&self) -> Option<Unit> {
        let after_in = self
            .words
            .array_windows()
            .find_map(|[before, unit]| Unit::named(unit).filter(|_| before == "in"));
        after_in.or_else(|| Unit::named(&self.bracketed).filter(|&unit| unit != Unit::Days))
    }

    /// Whether it gives a unit that is not known, as `(10^-3 s)` and `(cycles)` do.
    pub fn has_strange_unit(&self) -> bool {
        let scaled = self.bracketed.contains("10") || self.bracketed.contains("1e");
        scaled && self.unit().is_some() || self.has("cycles ticks gcycles ps \u{fffd}s \u{fffd}sec")
    }

    /// Whether `14:10` under this name is hours and minutes.
    pub fn is_hours_and_minutes(&self) -> bool {
        self.has("h hh hr hrs hours") && !self.has("s ss sec seconds")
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

    /// Whether the two differ only in their numbers, as `run 1` and `run 2` do.
    pub fn repeats(&self, other: &Self) -> bool {
        let is_text = |word: &&String| !word.starts_with(char::is_numeric);
        self.words != other.words
            && self.is_whole()
            && self
                .words
                .iter()
                .filter(is_text)
                .eq(other.words.iter().filter(is_text))
    }
}

fn is_time_word(word: &str) -> bool {
    is_in(TIME, word) || word.ends_with("time") || is_in("runtimes timing timings", word)
}

/// What a word such as `threads`, `nprocs` or `CPU` counts.
fn worker_word(word: &str) -> Option<WorkerUnit> {
    let singular = word.strip_suffix('s').unwrap_or(word);
    let stems = [
        Some(singular),
        singular.strip_prefix("num"),
        singular.strip_prefix(['n', 'v']),
    ];
    stems.into_iter().flatten().find_map(|stem| match stem {
        "thread" | "thr" => Some(WorkerUnit::Threads),
        "core" | "cpu" | "processor" => Some(WorkerUnit::Cores),
        "rank" | "task" | "pe" => Some(WorkerUnit::Ranks),
        "node" => Some(WorkerUnit::Nodes),
        "job" if word == "job" => None,
        "worker" | "proc" | "processe" | "job" | "gpu" | "concurrency" | "parallelism" => {
            Some(WorkerUnit::Workers)
        }
        _ => None,
    })
}

/// Whether a cell marks its row as a summary of other rows.
pub(super) fn is_aggregate(cell: &str) -> bool {
    is_in(
        "mean average avg median stddev stdev std sum total totals min max",
        cell.trim_end_matches([':', '.']),
    )
}

/// Whether a cell, in place of a worker count, marks the serial program.
pub(super) fn is_reference(cell: &str) -> bool {
    is_in("serial sequential seq reference", cell)
}

/// The failure that a word such as `TIMEOUT` or `CANCELLED by 1000` stands for.
pub(super) fn failure(cell: &str) -> Option<FailureKind> {
    let name = Name::new(cell);
    [
        ("timeout timed deadline", FailureKind::TimedOut),
        ("cancelled canceled aborted", FailureKind::Cancelled),
        ("oom memory", FailureKind::OutOfMemory),
        ("preempted", FailureKind::Preempted),
        (
            "fail failed failure error crash crashed killed segfault false",
            FailureKind::Failed,
        ),
    ]
    .into_iter()
    .find_map(|(words, kind)| name.has(words).then_some(kind))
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
