//! From the locations that probes report to sites and calling contexts.

use std::collections::HashMap;
use std::panic::Location;

use workspan_dag::folded::{Block, Context, Site, SiteKind, Stretch};

/// Sites that call each other in every order have too many contexts. Past this many, a new one
/// forgets its callers.
const MAX_CONTEXTS: usize = 2000;

/// Where a probe was called from.
pub type Caller = &'static Location<'static>;

/// A line of a source file.
#[derive(Debug, PartialEq, Eq)]
pub struct Line {
    /// From the root of the workspace.
    pub file: String,
    /// From 1.
    pub number: u32,
}

/// What a site is known by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    pub(crate) kind: SiteKind,
    pub(crate) caller: Option<Caller>,
    pub(crate) name: &'static str,
    /// Where there is no caller: an address in the code, or 0. With a name, that is a file, and
    /// this is a line of it.
    pub(crate) address: usize,
}

impl Origin {
    #[inline]
    pub(crate) fn call(kind: SiteKind, caller: Caller) -> Self {
        Self {
            caller: Some(caller),
            ..Self::code(kind, 0)
        }
    }

    /// The construct at this address, which becomes that of the site's place.
    #[inline]
    pub fn code(kind: SiteKind, address: usize) -> Self {
        Self {
            kind,
            caller: None,
            name: "",
            address,
        }
    }

    /// The loop on this line.
    #[inline]
    pub(crate) fn line(line: &'static Line) -> Self {
        Self {
            name: &line.file,
            ..Self::code(SiteKind::Loop, line.number as usize)
        }
    }

    fn site(self) -> Site {
        let mut site = Site {
            kind: self.kind,
            ..Site::default()
        };
        let place = &mut site.place;
        match self.caller {
            Some(caller) => {
                (place.file, place.line) = (caller.file().into(), caller.line());
                (place.column, site.name) = (caller.column(), self.name.into());
            }
            None if self.name.is_empty() => {
                place.address = (self.address != 0).then_some(self.address as u64);
            }
            None => (place.file, place.line) = (self.name.into(), self.address as u32),
        }
        site
    }

    /// A serial stretch.
    pub fn serial(stretch: Stretch) -> Self {
        Self::code(SiteKind::Serial(stretch), 0)
    }

    /// Equality by address, which is quick, and misses only a location that was duplicated.
    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        self.caller.map(std::ptr::from_ref) == other.caller.map(std::ptr::from_ref)
            && self.kind == other.kind
            && (other.caller.is_some() || self.address == other.address)
            && (other.name.is_empty() && self.name.is_empty() || self.name == other.name)
    }
}

/// A context with its site.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    /// An index into the contexts.
    pub context: u32,
    /// An index into the sites.
    pub site: u32,
}

impl Position {
    /// Outside every site.
    pub const ROOT: Self = Self {
        context: u32::MAX,
        site: u32::MAX,
    };
}

/// The sites and contexts that have been seen.
pub struct Sites {
    /// In the order in which they were first reached.
    pub sites: Vec<Site>,
    /// Each after its parent.
    pub contexts: Vec<Context>,
    by_origin: HashMap<Origin, u32>,
    /// For each site, how many of its visits are open.
    depths: Vec<u32>,
    /// For the root and then each context, where each origin has led from it, the latest first.
    links: Vec<Vec<(Origin, Position)>>,
}

impl Default for Sites {
    fn default() -> Self {
        Self {
            sites: Vec::new(),
            contexts: Vec::new(),
            by_origin: HashMap::new(),
            depths: Vec::new(),
            links: vec![Vec::new()],
        }
    }
}

impl Sites {
    /// Where a visit to `origin` leads from `from`. Recursion leads back to the earlier visit.
    #[inline(always)]
    pub fn visit(&mut self, from: Position, origin: Origin) -> Position {
        let links = &self.links[from.context.wrapping_add(1) as usize];
        let position = match links.first() {
            Some(&(latest, position)) if latest.is(&origin) => position,
            _ => self.search(from, origin),
        };
        self.sites[position.site as usize].visits += 1;
        position
    }

    /// A visit begins to run.
    #[inline]
    pub fn enter(&mut self, site: u32) {
        self.depths[site as usize] += 1;
    }

    /// A visit ends. Only the outermost counts as a call, as it contains the recursive ones.
    #[inline]
    pub fn leave(&mut self, site: u32, call: &Block) {
        self.depths[site as usize] -= 1;
        if self.depths[site as usize] == 0 {
            let site = &mut self.sites[site as usize];
            site.calls += 1;
            site.total += call.cost();
            site.total.span -= call.wait;
            site.steals += call.steals;
        }
    }

    fn search(&mut self, from: Position, origin: Origin) -> Position {
        let links = &mut self.links[from.context.wrapping_add(1) as usize];
        let Some(index) = links.iter().position(|(known, _)| known.is(&origin)) else {
            return self.link(from, origin);
        };
        links.swap(0, index);
        links[0].1
    }

    #[cold]
    fn link(&mut self, from: Position, origin: Origin) -> Position {
        let site = self.site(origin);
        let parent = (from.context != Position::ROOT.context).then_some(from.context);
        let context = |index: u32| self.contexts[index as usize];
        let mut callers = std::iter::successors(parent, |&index| context(index).parent);
        let recursion = callers.find(|&index| context(index).site == site);
        let parent = parent.filter(|_| self.contexts.len() < MAX_CONTEXTS);
        let context = recursion.unwrap_or_else(|| self.context(Context { parent, site }));
        let position = Position { context, site };
        self.links[from.context.wrapping_add(1) as usize].push((origin, position));
        position
    }

    fn context(&mut self, context: Context) -> u32 {
        let known = self.contexts.iter().position(|known| *known == context);
        known.unwrap_or_else(|| {
            self.contexts.push(context);
            self.links.push(Vec::new());
            self.contexts.len() - 1
        }) as u32
    }

    pub(crate) fn site(&mut self, origin: Origin) -> u32 {
        *self.by_origin.entry(origin).or_insert_with(|| {
            self.sites.push(origin.site());
            self.depths.push(0);
            self.sites.len() as u32 - 1
        })
    }
}
