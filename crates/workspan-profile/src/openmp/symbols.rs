//! What an ELF file needs of an OpenMP runtime, and what it offers as one.

use std::fmt;
use std::path::{Path, PathBuf};

use object::read::elf::NativeElfFile;
use object::{Object, ObjectSymbol, ObjectSymbolTable, RelocationTarget};

/// How the names of the runtimes' functions begin.
const PREFIXES: [&str; 3] = ["GOMP_", "omp_", "__kmpc_"];

/// What starts a parallel region in LLVM's runtime, and in GNU's.
const FORKS: [&str; 2] = ["__kmpc_fork_call", "GOMP_parallel"];

/// The function through which libomp hands out the chunks of gcc's loops.
const NEXT_CHUNK: &str = "__kmpc_dispatch_next_8";

/// A function of an OpenMP runtime.
#[derive(Debug, Clone, PartialEq)]
pub struct Symbol {
    pub name: String,
    version: Option<String>,
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        (self.version.iter()).try_for_each(|version| write!(f, "@{version}"))
    }
}

/// A program or a library.
#[derive(Debug, Clone)]
pub struct Binary {
    pub path: PathBuf,
    pub imports: Vec<Symbol>,
    exports: Vec<Symbol>,
    /// Whether a runtime is linked into it, as far as its symbols tell.
    pub holds_runtime: bool,
    /// Whether a preloaded library can see it hand out chunks.
    pub shows_chunks: bool,
}

impl Binary {
    /// `None` unless it is an ELF file for this machine.
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = std::fs::read(path).ok()?;
        let file = NativeElfFile::parse(&*bytes).ok()?;
        let versions = file.elf_section_table().versions(file.endian(), &bytes[..]);
        let versions = versions.ok()?.unwrap_or_default();
        let (mut imports, mut exports) = (Vec::new(), Vec::new());
        for symbol in file.dynamic_symbols() {
            let name = symbol.name().unwrap_or_default();
            if PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
                let index = versions.version_index(file.endian(), symbol.index());
                let version = versions.version(index.index()).ok()?;
                let entry = Symbol {
                    name: name.into(),
                    version: version.map(|v| String::from_utf8_lossy(v.name()).into()),
                };
                match (symbol.is_undefined(), symbol.is_weak()) {
                    (false, _) => exports.push(entry),
                    (true, false) => imports.push(entry),
                    (true, true) => {}
                }
            }
        }
        let mut defined = file.symbols().filter(|symbol| !symbol.is_undefined());
        Some(Self {
            path: path.into(),
            imports,
            exports,
            holds_runtime: defined.any(|s| s.name().is_ok_and(|name| FORKS.contains(&name))),
            shows_chunks: is_bound_late(&file, NEXT_CHUNK),
        })
    }

    /// Whether it is LLVM's libomp, or Intel's build of it, under any name.
    pub fn is_libomp(&self) -> bool {
        self.exports.iter().any(|symbol| symbol.name == FORKS[0])
    }

    /// Whether the loader would bind `wanted` to it.
    pub fn offers(&self, wanted: &Symbol) -> bool {
        let fits = |own: &Symbol| {
            own.version.is_none() || wanted.version.is_none() || own.version == wanted.version
        };
        (self.exports.iter()).any(|own| own.name == wanted.name && fits(own))
    }

    /// Whether it is GNU's or LLVM's runtime.
    pub fn is_runtime(&self) -> bool {
        (self.exports.iter()).any(|symbol| FORKS.contains(&symbol.name.as_str()))
    }
}

/// Whether the file's own calls of `name` go through the loader.
fn is_bound_late(file: &NativeElfFile<'_>, name: &str) -> bool {
    let table = file.dynamic_symbol_table();
    let mut relocations = file.dynamic_relocations().into_iter().flatten();
    relocations.any(|(_, relocation)| match (relocation.target(), &table) {
        (RelocationTarget::Symbol(index), Some(table)) => {
            (table.symbol_by_index(index)).is_ok_and(|symbol| symbol.name() == Ok(name))
        }
        _ => false,
    })
}
