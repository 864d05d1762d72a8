//! The vocabulary. Each list is words with spaces between them.

use workspan_model::WorkerUnit;

pub(super) const COUNT_FILLER: &str = "number num no nr nb n of count total used omp openmp mpi rayon per or max alloc compute physical p";
pub(super) const WORKER_LETTERS: &str = "p np nt j nthr ncpu";
pub(super) const TIME: &str =
    "time times duration elapsed wall wallclock latency makespan took secs tts";
pub(super) const TIME_FILLER: &str = "time times duration elapsed wall wallclock walltime clock runtime total overall real run execution exec in t trial rep repeat per iteration step";
pub(super) const CPU_TIME: &str = "user usr utime sys system stime cpu cputime totalcpu kernel";
pub(super) const RATE: &str = "rate throughput bandwidth bw fom fps qps tps rps iops ips mips mbps gbps kbps mlups glups gups hz mops";
pub(super) const COUNTED: &str = "ops op b kb mb gb bytes items req reqs requests msgs messages rows frames steps timesteps tokens events iter iters iterations it samples tx txn";
pub(super) const AVERAGE: &str = "mean avg average median med";
pub(super) const EXTREME: &str = "min minimum best fastest max maximum worst slowest";
/// Never the measurement, whatever else the name says.
pub(super) const NOT_MEASURED: &str = "ideal perfect expected predicted theoretical projected std stddev stdev sd sem dev deviation variance var sigma err error ci cv iqr spread efficiency eff percent pct";
/// A speedup that was not measured, or is not over a fixed baseline.
pub(super) const OTHER_SPEEDUP: &str =
    "linear amdahl gustafson model fit optimal previous prev incremental marginal";
/// A rate of something other than work.
pub(super) const OTHER_RATE: &str =
    "miss hit learning clock frequency freq loss drop failure abort sampling";
/// What may stand between "per" and its time, as in `steps per wall second`.
pub(super) const PER_FILLER: &str = "wall clock real elapsed unit of";
/// What a worker may be called, though these are as often something else.
pub(super) const SHARERS: &str = "process client connection instance copy socket device server machine host replica user stream producer consumer reader writer";
pub(super) const REFERENCE: &str = "serial sequential seq reference";
/// Not a time, even beside a word for one.
pub(super) const NOT_ELAPSED: &str = "relative ratio factor fraction normalized normalised start started finish submit timestamp stamp date datetime limit timelimit timeout queue wait memory mem rss overhead cost energy saved saving faster karp improvement gain difference cumulative log";
/// What differs between the repeats of one measurement.
pub(super) const INCIDENTAL: &str = "i replicate replica measurement run runs rep reps repeat repeats repetition trial iteration iter sample round attempt seed id jobid index idx host hostname nodelist note notes comment comments remark remarks";
pub(super) const SIZE: &str = "size n problem input array matrix grid data dataset length elements atoms particles cells points unknowns dofs";
pub(super) const SERIES: &str = "series name label program benchmark workload variant implementation impl algorithm method version config configuration case test application app command tag region";
pub(super) const STATUS: &str = "status state exit exitcode code returncode return rc outcome result success succeeded ok passed valid correct verified";
pub(super) const UNLABELLED: &str = "total overall t real run trial rep repeat values";

pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(super) fn is_time_word(word: &str) -> bool {
    is_in(TIME, word) || word.ends_with("time") || is_in("runtimes timing timings", word)
}

/// What a word such as `threads`, `nprocs` or `CPU` counts.
pub(super) fn worker_word(word: &str) -> Option<WorkerUnit> {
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
pub fn is_aggregate(cell: &str) -> bool {
    is_in(
        "mean average avg median stddev stdev std sum total totals min max",
        cell.trim_end_matches([':', '.']),
    )
}

/// Whether a cell, in place of a worker count, marks the serial program.
pub fn is_reference(cell: &str) -> bool {
    is_in(REFERENCE, cell)
}
