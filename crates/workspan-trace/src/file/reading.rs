//! Text as a profile. Every index in the result is in range, and every number is finite.

use std::str::{FromStr, Split};

use workspan_dag::folded::{
    Block, Caveat, Context, Cost, Costs, Folded, Lock, Op, Place, Profile, Recording, Site,
    SiteKind, Stretch, Timing,
};

use super::{Error, MAGIC, VERSION, checksum, is_profile};

/// The profile in a file's text.
pub fn read(text: &str) -> Result<Profile, Error> {
    if !is_profile(text) {
        return Err(Error::NotAProfile);
    }
    let mut lines = text.trim().lines().map(str::trim_end);
    let header = lines.clone().next().and_then(|l| l.strip_prefix(MAGIC));
    match header.and_then(|version| version.trim().parse().ok()) {
        Some(VERSION) => {}
        Some(version) if version > VERSION => return Err(Error::Newer(version)),
        _ => return Err(Error::Invalid(1)),
    }
    if lines.next_back() != Some(&checksum(lines.clone())) {
        return Err(Error::Damaged);
    }
    let mut reader = Reader::default();
    for (index, line) in lines.clone().enumerate().skip(1) {
        let mut fields = Fields(line.split('\t'));
        (reader.record(&mut fields).filter(|()| fields.is_empty()))
            .ok_or(Error::Invalid(index + 1))?;
    }
    match reader.open {
        Some(_) => Err(Error::Invalid(lines.count() + 1)),
        None => Ok(reader.profile),
    }
}

#[derive(Default)]
struct Reader {
    profile: Profile,
    /// The recording whose `graph` line has not come yet.
    open: Option<Recording>,
    ops: Vec<Op>,
}

impl Reader {
    fn record(&mut self, fields: &mut Fields<'_>) -> Option<()> {
        let profile = &mut self.profile;
        match (fields.0.next()?, &mut self.open) {
            ("command", None) => profile.command = fields.text()?,
            ("fact", None) => profile.facts.push((fields.text()?, fields.text()?)),
            ("machine", None) => {
                profile.cpus = fields.value()?;
                profile.costs = Costs {
                    join: fields.length()?,
                    spawn: fields.length()?,
                    steal: fields.length()?,
                };
            }
            ("timing", None) => profile.timings.push(Timing {
                workers: fields.value().filter(|&workers| workers > 0)?,
                wall: fields.length()?,
                preempted: fields.length()?,
            }),
            ("recording", None) => {
                self.open = Some(Recording {
                    workers: fields.maybe()?,
                    runs: fields.value()?,
                    merged: fields.value()?,
                    noise: fields.length()?,
                    probe: fields.length()?,
                    ..Recording::default()
                });
            }
            ("b", Some(open)) => self.ops.push(Op::Block(fields.block(open.contexts.len())?)),
            (";", Some(_)) => self.ops.push(Op::Then),
            ("|", Some(_)) => self.ops.push(Op::Beside),
            ("graph", Some(open)) => {
                open.graph = Folded::from_ops(std::mem::take(&mut self.ops))?;
                profile.recordings.extend(self.open.take());
            }
            (kind, Some(open)) => describe(open, kind, fields)?,
            _ => return None,
        }
        Some(())
    }
}

/// Reads a record that names the parts of a graph. It may refer only to earlier records.
fn describe(recording: &mut Recording, kind: &str, fields: &mut Fields<'_>) -> Option<()> {
    let sites = recording.sites.len();
    match kind {
        "site" => recording.sites.push(fields.site()?),
        "serial" => {
            let mut neighbour = || {
                let index = fields.maybe_index(sites)?;
                let kind = index.map(|index| recording.sites[index as usize].kind);
                (!matches!(kind, Some(SiteKind::Serial(_)))).then_some(index)
            };
            let stretch = Stretch {
                within: neighbour()?,
                after: neighbour()?,
                before: neighbour()?,
            };
            recording.sites.push(Site {
                kind: SiteKind::Serial(stretch),
                visits: fields.value()?,
                ..Site::default()
            });
        }
        "context" => recording.contexts.push(Context {
            parent: fields.maybe_index(recording.contexts.len())?,
            site: fields.maybe_index(sites)??,
        }),
        "lock" => recording.locks.push(Lock {
            site: fields.maybe_index(sites)??,
            held: fields.length()?,
        }),
        "caveat" => recording.caveats.push(Caveat {
            site: fields.maybe_index(sites)?,
            text: fields.text()?,
            next_step: fields.text()?,
        }),
        _ => return None,
    }
    Some(())
}

/// The rest of a line. Each method gives `None` unless the next fields are what it reads.
struct Fields<'a>(Split<'a, char>);

impl Fields<'_> {
    fn is_empty(&self) -> bool {
        self.0.clone().next().is_none()
    }

    fn value<T: FromStr>(&mut self) -> Option<T> {
        self.0.next()?.parse().ok()
    }

    fn maybe<T: FromStr>(&mut self) -> Option<Option<T>> {
        match self.0.next()? {
            "-" => Some(None),
            field => field.parse().ok().map(Some),
        }
    }

    fn maybe_index(&mut self, count: usize) -> Option<Option<u32>> {
        (self.maybe()?).map_or(Some(None), |index: u32| {
            ((index as usize) < count).then_some(Some(index))
        })
    }

    fn count(&mut self) -> Option<f64> {
        self.value().map(|count: u64| count as f64)
    }

    fn time(&mut self) -> Option<f64> {
        self.value()
            .map(|picoseconds: i64| picoseconds as f64 / 1e12)
    }

    fn length(&mut self) -> Option<f64> {
        self.time().filter(|&time| time >= 0.0)
    }

    fn text(&mut self) -> Option<String> {
        let quoted = self.0.next()?.strip_prefix('"')?.strip_suffix('"')?;
        let unescape =
            |part: &str| (part.replace(r"\t", "\t").replace(r"\n", "\n")).replace(r"\r", "\r");
        Some(Vec::from_iter(quoted.split(r"\\").map(unescape)).join(r"\"))
    }

    fn cost(&mut self) -> Option<Cost> {
        Some(Cost {
            work: self.time()?,
            span: self.time()?,
            strands: self.count()?,
            steps: self.count()?,
        })
    }

    fn block(&mut self, contexts: usize) -> Option<Box<Block>> {
        let (steals, wait) = (self.count()?, self.time()?);
        let mut block = Block::new(self.maybe_index(contexts)??, self.cost()?);
        while !self.is_empty() {
            block.add(self.maybe_index(contexts)??, self.cost()?);
        }
        (block.steals, block.wait) = (steals, wait);
        Some(Box::new(block))
    }

    fn site(&mut self) -> Option<Site> {
        use SiteKind::{Barrier, Join, Lock, Loop, Parallel, Region, Scope, Spawn};
        let word = self.0.next()?;
        let mut kinds = [Join, Loop, Scope, Spawn, Region, Lock, Parallel, Barrier].into_iter();
        Some(Site {
            kind: kinds.find(|kind| kind.word() == word)?,
            name: self.text()?,
            place: Place {
                file: self.text()?,
                line: self.value()?,
                column: self.value()?,
                address: self.maybe()?,
                source: self.text()?,
            },
            visits: self.value()?,
            calls: self.value()?,
            total: self.cost()?,
            steals: self.count()?,
        })
    }
}
