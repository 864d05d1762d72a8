//! Whether a command uses OpenMP, and the libomp that can run it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use workspan_launch::{Invocation, process};
use workspan_model::text;

use super::symbols::Binary;

/// The variable that names the libomp to use.
const CHOSEN: &str = "WORKSPAN_LIBOMP";

/// A longer file is not a script that somebody wrote.
const LONGEST_SCRIPT: u64 = 1 << 16;

/// Why an OpenMP program cannot be profiled here.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    /// There is no libomp.
    #[error(
        "profiling OpenMP needs LLVM's libomp, whichever compiler built the program, and none was \
         found; install it (Debian and Ubuntu: `apt install libomp-dev`; Fedora: `dnf install \
         libomp`; conda: `llvm-openmp`), or give its path in {CHOSEN}"
    )]
    NoLibomp,
    /// The chosen file is something else.
    #[error("{CHOSEN} names {0}, which is not LLVM's libomp; give the path of libomp.so")]
    NotLibomp(PathBuf),
    /// Those calls would go to GNU's runtime, which knows nothing of libomp's threads.
    #[error(
        "{user} needs {}, which {libomp} lacks, and gcc's own runtime reports nothing to a \
         profiler; give a newer libomp in {CHOSEN}, build the program with clang, or measure it \
         with `workspan run`", text::list(.symbols)
    )]
    Missing {
        /// The program or library that calls them.
        user: PathBuf,
        /// The functions.
        symbols: Vec<String>,
        /// The runtime.
        libomp: PathBuf,
    },
    /// Its dynamic loops would look serial.
    #[error(
        "{0} is linked so that the chunks of gcc's dynamic loops cannot be seen; give another \
         libomp, such as Debian's, in {CHOSEN}"
    )]
    HiddenChunks(PathBuf),
    /// libomp 14 crashes on such a loop of gcc's, and the graph would not show its order.
    #[error(
        "{0} has a loop with `ordered depend`, whose iterations' order the profiler cannot follow; \
         measure it with `workspan run`"
    )]
    Doacross(PathBuf),
    /// No library can take the runtime's place.
    #[error(
        "{0} has its OpenMP runtime linked in statically, so the profiler cannot be loaded into \
         it; link it without `-static`, or measure it with `workspan run`"
    )]
    Static(PathBuf),
    /// The loader splits its list at these characters.
    #[error("cannot preload {0}, whose path holds a space or a colon; see TMPDIR and {CHOSEN}")]
    Unloadable(PathBuf),
    /// The tool is built only there.
    #[error("OpenMP programs can be profiled only on Linux; use `workspan run`")]
    NotLinux,
}

/// The OpenMP program that a command starts, followed by its libraries.
///
/// It may stand behind `env` or `sh -c`, or by its path in a script. A program of the command that
/// uses the `workspan` crate comes first.
pub fn program_of(invocation: &Invocation) -> Option<Vec<Binary>> {
    let programs = mentioned_programs(invocation);
    if programs.first()?.ends_with("cargo") {
        return None;
    }
    let uses_openmp = |binaries: &Vec<Binary>| {
        binaries[0].holds_runtime || binaries.iter().any(|binary| !binary.imports.is_empty())
    };
    let mut linked = programs.iter().filter_map(|path| with_libraries(path));
    let found = linked.find(uses_openmp)?;
    (!programs.iter().any(|path| links_workspan(path))).then_some(found)
}

fn mentioned_programs(invocation: &Invocation) -> Vec<PathBuf> {
    let locate = |word: OsString| {
        let words = vec![word];
        process::locate(&Invocation {
            words,
            ..invocation.clone()
        })
        .ok()
    };
    let mut words = invocation.words.clone();
    for word in &invocation.words {
        let line = word.to_string_lossy();
        words.extend(words_in(&line).map(OsString::from));
        let script = script(&locate(word.clone()).unwrap_or_else(|| word.into()));
        let paths = script.iter().flat_map(|text| words_in(text));
        words.extend(paths.filter(|word| word.contains('/')).map(OsString::from));
    }
    let mut programs = Vec::new();
    for path in words.into_iter().filter_map(locate) {
        if !programs.contains(&path) {
            programs.push(path);
        }
    }
    programs
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"';&|<>()".contains(c))
}

fn script(path: &Path) -> Option<String> {
    let is_small = |file: fs::Metadata| file.is_file() && file.len() < LONGEST_SCRIPT;
    let text = path
        .metadata()
        .is_ok_and(is_small)
        .then(|| fs::read_to_string(path))?;
    let is_shell = path.extension().is_some_and(|end| end == "sh");
    text.ok().filter(|text| is_shell || text.starts_with("#!"))
}

fn links_workspan(program: &Path) -> bool {
    let mark = workspan_trace::process::RECORD_INTO.as_bytes();
    fs::read(program).is_ok_and(|bytes| bytes.windows(mark.len()).any(|window| window == mark))
}

fn with_libraries(program: &Path) -> Option<Vec<Binary>> {
    let mut binaries = vec![Binary::read(program)?];
    let listing = Command::new("ldd").arg(program).output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    // Each line is `NAME => PATH (ADDRESS)` or `PATH (ADDRESS)`.
    for line in String::from_utf8_lossy(&listing).lines() {
        let path = line
            .rsplit(" => ")
            .next()
            .and_then(|end| end.rsplit_once(" ("));
        binaries.extend(path.and_then(|(path, _)| Binary::read(path.trim().as_ref())));
    }
    Some(binaries)
}

/// The user's choice, or else the one that the program links, or else the system's.
pub fn libomp_for(program: &[Binary]) -> Result<Binary, Obstacle> {
    if let Some(own) = program.first().filter(|own| own.holds_runtime) {
        return Err(Obstacle::Static(own.path.clone()));
    }
    if let Some(path) = (env::var_os(CHOSEN).filter(|it| !it.is_empty())).map(PathBuf::from) {
        let chosen = Binary::read(&path).filter(Binary::is_libomp);
        return chosen.ok_or(Obstacle::NotLibomp(path));
    }
    let installed = usual_paths().filter_map(|path| Binary::read(&path));
    let mut all = program.iter().cloned().chain(installed);
    all.find(Binary::is_libomp).ok_or(Obstacle::NoLibomp)
}

fn usual_paths() -> impl Iterator<Item = PathBuf> {
    let search = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let mut folders = Vec::from_iter(env::split_paths(&search).filter(|path| path.is_absolute()));
    let debian = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    folders.extend([&debian, "/usr/lib64", "/usr/lib", "/usr/local/lib"].map(PathBuf::from));
    folders.extend(env::var_os("CONDA_PREFIX").map(|prefix| Path::new(&prefix).join("lib")));
    let names = ["libomp.so.5", "libomp.so"];
    (folders.into_iter()).flat_map(move |folder| names.map(|name| folder.join(name)))
}

/// Whether `libomp` can do all that `binaries` ask of a runtime.
pub fn check(binaries: &[Binary], libomp: &Binary) -> Result<(), Obstacle> {
    let (runtimes, users): (Vec<_>, Vec<_>) = binaries.iter().partition(|b| b.is_runtime());
    for user in &users {
        let missing = user.imports.iter().filter(|symbol| !libomp.offers(symbol));
        // A name that only looks like the runtime's may be another library's.
        let missing = missing.filter(|symbol| runtimes.iter().any(|own| own.offers(symbol)));
        let symbols = Vec::from_iter(missing.map(ToString::to_string));
        if !symbols.is_empty() {
            return Err(Obstacle::Missing {
                user: user.path.clone(),
                symbols,
                libomp: libomp.path.clone(),
            });
        }
        let calls = |prefix| (user.imports.iter()).any(|symbol| symbol.name.starts_with(prefix));
        if calls("GOMP_doacross") {
            return Err(Obstacle::Doacross(user.path.clone()));
        }
        if calls("GOMP_loop") && !libomp.shows_chunks {
            return Err(Obstacle::HiddenChunks(libomp.path.clone()));
        }
    }
    Ok(())
}
