//! A profile as text.

use std::fmt::{self, Display, Write};

use workspan_dag::folded::{Cost, Costs, Op, Profile, Recording, Site, SiteKind};

use super::{MAGIC, VERSION, checksum};

/// The contents of the file that holds `profile`. Times keep whole picoseconds.
pub fn write(profile: &Profile) -> String {
    let mut text = String::new();
    write_profile(&mut text, profile).expect("a string takes any text");
    let end = checksum(text.lines());
    text + &end + "\n"
}

fn write_profile(out: &mut String, profile: &Profile) -> fmt::Result {
    writeln!(out, "{MAGIC}\t{VERSION}")?;
    writeln!(out, "command\t{}", Text(&profile.command))?;
    for (label, value) in &profile.facts {
        writeln!(out, "fact\t{}\t{}", Text(label), Text(value))?;
    }
    let Costs { join, spawn, steal } = profile.costs;
    let [join, spawn, steal] = [join, spawn, steal].map(Time);
    writeln!(out, "machine\t{}\t{join}\t{spawn}\t{steal}", profile.cpus)?;
    for timing in &profile.timings {
        let [wall, preempted] = [timing.wall, timing.preempted].map(Time);
        writeln!(out, "timing\t{}\t{wall}\t{preempted}", timing.workers)?;
    }
    (profile.recordings.iter()).try_for_each(|recording| write_recording(out, recording))
}

fn write_recording(out: &mut String, recording: &Recording) -> fmt::Result {
    let (workers, runs, merged) = (Maybe(recording.workers), recording.runs, recording.merged);
    let [noise, probe] = [recording.noise, recording.probe].map(Time);
    writeln!(
        out,
        "recording\t{workers}\t{runs}\t{merged}\t{noise}\t{probe}"
    )?;
    for site in &recording.sites {
        write_site(out, site)?;
    }
    for context in &recording.contexts {
        writeln!(out, "context\t{}\t{}", Maybe(context.parent), context.site)?;
    }
    for lock in &recording.locks {
        writeln!(out, "lock\t{}\t{}", lock.site, Time(lock.held))?;
    }
    for caveat in &recording.caveats {
        let [text, next_step] = [Text(&caveat.text), Text(&caveat.next_step)];
        writeln!(out, "caveat\t{}\t{text}\t{next_step}", Maybe(caveat.site))?;
    }
    for op in recording.graph.ops() {
        match op {
            Op::Then => out.push(';'),
            Op::Beside => out.push('|'),
            Op::Block(block) => {
                write!(out, "b\t{}\t{}", block.steals as u64, Time(block.wait))?;
                for share in block.shares() {
                    write!(out, "\t{}\t{}", share.context, Fields(share.cost))?;
                }
            }
        }
        out.push('\n');
    }
    writeln!(out, "graph")
}

fn write_site(out: &mut String, site: &Site) -> fmt::Result {
    if let SiteKind::Serial(stretch) = site.kind {
        let [within, after, before] = [stretch.within, stretch.after, stretch.before].map(Maybe);
        return writeln!(out, "serial\t{within}\t{after}\t{before}\t{}", site.visits);
    }
    let (kind, place) = (site.kind.word(), &site.place);
    let [name, file, source] = [Text(&site.name), Text(&place.file), Text(&place.source)];
    let (line, column, address) = (place.line, place.column, Maybe(place.address));
    write!(
        out,
        "site\t{kind}\t{name}\t{file}\t{line}\t{column}\t{address}\t{source}"
    )?;
    let (total, steals) = (Fields(site.total), site.steals as u64);
    writeln!(out, "\t{}\t{}\t{total}\t{steals}", site.visits, site.calls)
}

struct Time(f64);

impl Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 1e12).round() as i64).fmt(f)
    }
}

struct Fields(Cost);

impl Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [work, span] = [self.0.work, self.0.span].map(Time);
        let [strands, steps] = [self.0.strands, self.0.steps].map(|count| count as u64);
        write!(f, "{work}\t{span}\t{strands}\t{steps}")
    }
}

struct Maybe<T>(Option<T>);

impl<T: Display> Display for Maybe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => value.fmt(f),
            None => f.write_char('-'),
        }
    }
}

/// In quotes, so that no line ends in white space.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = (self.0.replace('\\', r"\\").replace('\t', r"\t"))
            .replace('\n', r"\n")
            .replace('\r', r"\r");
        write!(f, "\"{escaped}\"")
    }
}
