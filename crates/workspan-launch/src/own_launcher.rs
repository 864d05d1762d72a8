//! A launcher that the user wrote into the command, as in `-- mpirun -np {p} ./solver`.

use std::path::Path;

use workspan_formats::store::Word;

use crate::mpi;

/// Programs that start ranks, and place them themselves.
const MPI_LAUNCHERS: [&str; 4] = ["mpirun", "mpiexec", "orterun", "prterun"];
/// Those whose ranks are children of a scheduler's daemon, and not of ours.
const SCHEDULER_STEPS: [&str; 4] = ["srun", "aprun", "jsrun", "ibrun"];
/// Programs, and words of the shell, that run the command which follows them.
const WRAPPERS: [&str; 21] = [
    "env", "exec", "command", "time", "timeout", "nice", "nohup", "stdbuf", "taskset", "numactl",
    "sudo", "salloc", "sh", "bash", "zsh", "if", "then", "else", "do", "{", "!",
];
/// The options by which launchers take their number of ranks or nodes.
const COUNT_OPTIONS: [&str; 5] = ["n", "np", "ntasks", "N", "nodes"];

/// The words of a command from its launcher on.
pub(crate) struct OwnLauncher(Vec<Word>);

impl OwnLauncher {
    /// A launcher's name is a mere argument in `grep mpirun log`. It counts where a program can
    /// stand or, since any script may wrap it, where a count of ranks follows.
    pub fn find(command: &[Word]) -> Option<Self> {
        let line = Vec::from_iter(command.iter().map(|word| word.0.as_slice())).join(&b' ');
        let mut commands = line.split(|byte| b";&|(\n".contains(byte)).map(words);
        let first = commands.find_map(|words| {
            let at = words.iter().position(is_launcher)?;
            let (before, from) = words.split_at(at);
            let runs = before.iter().all(leads_to_a_program) || has_count(from);
            runs.then(|| from.to_vec())
        })?;
        Some(Self(first.into_iter().chain(commands.flatten()).collect()))
    }

    /// Whether it takes `{p}` as its number of ranks.
    pub fn counts_ranks(&self) -> bool {
        let line = Word::line(&self.0);
        ["-np {p}", "-n {p}", "-n{p}", "-ntasks={p}", "-ntasks {p}"]
            .iter()
            .any(|spelling| line.contains(spelling))
    }

    /// Whether its ranks may run outside our process tree.
    pub fn is_remote(&self) -> bool {
        mpi::names_hosts(&self.0) || self.0.iter().any(|word| is_one_of(word, &SCHEDULER_STEPS))
    }
}

/// The words of a line that has no quotes.
pub(crate) fn words(line: &[u8]) -> Vec<Word> {
    let pieces = line.split(u8::is_ascii_whitespace);
    let pieces = pieces.filter(|piece| !piece.is_empty());
    pieces.map(|piece| Word(piece.to_vec())).collect()
}

pub(crate) fn is_launcher(word: &Word) -> bool {
    is_one_of(word, &MPI_LAUNCHERS) || is_one_of(word, &SCHEDULER_STEPS)
}

fn has_count(words: &[Word]) -> bool {
    mpi::has_option(words, &COUNT_OPTIONS) || words.iter().any(|word| word.0 == b"-n{p}")
}

/// Whether `word` is a variable's setting, a wrapper, or a wrapper's option or number.
fn leads_to_a_program(word: &Word) -> bool {
    let is_option_or_number = |first: &u8| *first == b'-' || first.is_ascii_digit();
    word.0.contains(&b'=')
        || word.0.first().is_some_and(is_option_or_number)
        || is_one_of(word, &WRAPPERS)
}

/// Distributions add a suffix, as in `mpirun.openmpi`.
fn is_one_of(word: &Word, names: &[&str]) -> bool {
    let path = Path::new(word.as_os_str());
    let suffix_fits = path.extension().is_none_or(|suffix| {
        ["openmpi", "mpich", "hydra"]
            .iter()
            .any(|known| suffix == *known)
    });
    suffix_fits
        && path
            .file_stem()
            .is_some_and(|stem| names.iter().any(|name| stem == *name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_launcher(line: &str) -> bool {
        OwnLauncher::find(&[Word::from(line)]).is_some()
    }

    #[test]
    fn a_launcher_is_found_behind_wrappers_and_in_any_command_of_a_line() {
        for line in [
            "A=1 /usr/bin/time -v timeout 90s mpirun ./solver",
            "sh -c cd work && srun ./solver",
            "for i in 1 2; do mpiexec.hydra ./solver; done",
            "apptainer exec image.sif mpirun --bind-to core -np {p} ./solver",
        ] {
            assert!(has_launcher(line), "{line}");
        }
    }

    #[test]
    fn its_name_as_an_argument_is_no_launcher() {
        for line in [
            "rg -j {p} mpirun logs",
            "make -j{p} bin/srun",
            "sh -c grep srun log | head -n 1",
        ] {
            assert!(!has_launcher(line), "{line}");
        }
    }
}
