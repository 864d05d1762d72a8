//! From addresses in binaries to source lines or, without debug information, to functions.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use addr2line::Loader;
use object::{Object, ObjectSection, ObjectSymbol};
use workspan_dag::folded::{Recording, Site, SiteKind, Stretch};

/// An outlined body lies within this many bytes after the function that it came from.
const NEARBY: usize = 1 << 16;

/// The binaries that have been read so far.
#[derive(Default)]
pub struct Binaries(HashMap<String, Binary>);

struct Binary {
    path: PathBuf,
    debug: Option<Loader>,
    /// Read when the first address without a line is met.
    functions: Option<Functions>,
}

impl Binaries {
    /// Names the sites that have only an address, and makes one of those on the same line.
    pub fn resolve(&mut self, recording: &mut Recording, program: &Path) {
        for site in &mut recording.sites {
            if let (0, Some(address)) = (site.place.line, site.place.address) {
                let file = self.0.entry(site.place.file.clone());
                let binary = file.or_insert_with_key(|name| {
                    // A name is text, which a path need not be.
                    let is_program = *name == program.to_string_lossy();
                    let path = if is_program { program } else { name.as_ref() };
                    Binary {
                        path: path.into(),
                        debug: Loader::new(path).ok(),
                        functions: None,
                    }
                });
                binary.name(site, address);
            }
        }
        merge_copies(recording);
        tell_namesakes_apart(&mut recording.sites);
    }
}

impl Binary {
    fn name(&mut self, site: &mut Site, address: u64) {
        let place = &mut site.place;
        let location = (self.debug.as_ref()).and_then(|debug| debug.find_location(address).ok()?);
        if let Some((file, line)) = location.and_then(|at| at.file.zip(at.line)) {
            (place.file, place.line) = (file.into(), line);
            return;
        }
        let read = || Functions::read(&self.path).unwrap_or_default();
        let symbol = self.functions.get_or_insert_with(read).symbol_at(address);
        site.name = symbol.map(function_name).unwrap_or_default();
    }
}

#[derive(Default)]
struct Functions {
    symbols: Vec<(Range<u64>, String)>,
    /// The machine code and its address.
    text: (u64, Vec<u8>),
}

impl Functions {
    fn read(path: &Path) -> Option<Self> {
        let bytes = std::fs::read(path).ok()?;
        let file = object::File::parse(&*bytes).ok()?;
        let symbols = file.symbols().chain(file.dynamic_symbols());
        let code = symbols.filter(|symbol| symbol.kind() == object::SymbolKind::Text);
        let symbols = Vec::from_iter(code.filter_map(|symbol| {
            let (start, name) = (symbol.address(), symbol.name().ok()?);
            Some((start..start.checked_add(symbol.size())?, name.into()))
        }));
        let text = file.section_by_name(".text")?;
        let text = (text.address(), text.data().ok()?.into());
        Some(Self { symbols, text })
    }

    fn around(&self, address: u64) -> Option<&(Range<u64>, String)> {
        (self.symbols.iter()).find(|(code, _)| code.contains(&address))
    }

    /// clang 14 gives the body of every region or task one name, so it takes that of its user.
    fn symbol_at(&self, address: u64) -> Option<&str> {
        let (code, name) = self.around(address)?;
        match name.starts_with(".omp") {
            true => self.symbol_at(self.reference_to(code.start)?),
            false => Some(name),
        }
    }

    /// The nearest earlier x86-64 code that holds `target`, as it is or from its own end.
    fn reference_to(&self, target: u64) -> Option<u64> {
        let (start, text) = &self.text;
        let earlier = text.get(..target.checked_sub(*start)? as usize)?;
        let words = earlier.array_windows().enumerate().rev().take(NEARBY);
        let mut words = words.map(|(at, word)| (start + at as u64, i32::from_le_bytes(*word)));
        let refers = |&(at, word): &(u64, i32)| {
            let holds =
                word as u64 == target || (at + 4).wrapping_add_signed(word.into()) == target;
            // The padding before a function may end in zeros.
            holds && word != 0 && self.around(at).is_some()
        };
        words.find(refers).map(|(at, _)| at)
    }
}

/// As in the source: without parameters, or the suffix of a part that the compiler split off.
fn function_name(symbol: &str) -> String {
    let stem = symbol.split('.').find(|part| !part.is_empty());
    let name = addr2line::demangle_auto(stem.unwrap_or(symbol).into(), None);
    let name = name.replace("(anonymous namespace)::", "");
    let name = name.split('(').next().unwrap_or_default();
    match name
        .strip_prefix("__")
        .and_then(|it| it.split_once("_MOD_"))
    {
        Some((module, procedure)) => format!("{module}::{procedure}"),
        None => name.into(),
    }
}

/// Inlining, unrolling and templates give one construct several addresses.
fn merge_copies(recording: &mut Recording) {
    let (mut kept, mut new_index) = (Vec::<Site>::new(), Vec::<u32>::new());
    let mut known = HashMap::new();
    for mut site in std::mem::take(&mut recording.sites) {
        if let SiteKind::Serial(stretch) = &mut site.kind {
            let [within, after, before] = [stretch.within, stretch.after, stretch.before]
                .map(|index| index.map(|index| new_index[index as usize]));
            *stretch = Stretch {
                within,
                after,
                before,
            };
        }
        let place = &site.place;
        let address = place.address.filter(|_| place.line == 0);
        let key = (site.kind, place.file.clone(), place.line, address);
        let index = *known.entry(key).or_insert(kept.len());
        new_index.push(index as u32);
        if let Some(first) = kept.get_mut(index) {
            first.visits += site.visits;
            first.calls += site.calls;
            first.total += site.total;
            first.steals += site.steals;
        } else {
            kept.push(site);
        }
    }
    recording.sites = kept;
    let contexts = recording.contexts.iter_mut().map(|c| &mut c.site);
    let locks = recording.locks.iter_mut().map(|lock| &mut lock.site);
    let caveats = recording.caveats.iter_mut().flat_map(|c| &mut c.site);
    (contexts.chain(locks).chain(caveats)).for_each(|site| *site = new_index[*site as usize]);
}

/// Numbers the sites of one kind in one function, in the order in which they were first reached.
fn tell_namesakes_apart(sites: &mut [Site]) {
    let mut groups = HashMap::<_, Vec<&mut Site>>::new();
    for site in sites.iter_mut().filter(|site| !site.name.is_empty()) {
        let group = groups.entry((site.kind, site.name.clone()));
        group.or_default().push(site);
    }
    for group in groups.into_values().filter(|group| group.len() > 1) {
        for (site, number) in group.into_iter().zip(1..) {
            site.name += &format!(" #{number}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::function_name;

    #[test]
    fn a_function_is_named_as_in_the_source() {
        assert_eq!(function_name("main._omp_fn.0"), "main");
        assert_eq!(function_name("_ZN4grid5relaxEPdi._omp_fn.1"), "grid::relax");
        assert_eq!(function_name("_ZN12_GLOBAL__N_14stepEv"), "step");
        assert_eq!(function_name("__grid_MOD_relax._omp_fn.0"), "grid::relax");
    }
}
