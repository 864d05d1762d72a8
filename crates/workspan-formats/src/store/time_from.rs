//! Reading a run's time from what it printed.

use std::str::FromStr;

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use workspan_model::Seconds;
use workspan_model::study::{Failure, FailureKind};

use super::{Error, RunRecord};
use crate::duration::{self, Unit};

/// A pattern whose first group is a time, and what to do when it matches more than once.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct TimeFrom {
    regex: Regex,
    pick: Option<Pick>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    pattern: String,
    pick: Option<Pick>,
}

/// Which of several matches is the time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pick {
    /// The first.
    First,
    /// The last.
    Last,
    /// All together, as for the stages of a program.
    Sum,
    /// The longest, as when each rank prints its own.
    Max,
}

impl FromStr for Pick {
    type Err = &'static str;
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "first" => Ok(Self::First),
            "last" => Ok(Self::Last),
            "sum" => Ok(Self::Sum),
            "max" => Ok(Self::Max),
            _ => Err("choose first, last, sum or max"),
        }
    }
}

impl TimeFrom {
    /// Checks `pattern`. Without `pick`, several matches in a run's output are a failure.
    pub fn new(pattern: &str, pick: Option<Pick>) -> Result<Self, Error> {
        let bad = |problem| Error::Pattern {
            pattern: pattern.into(),
            problem,
        };
        let regex = RegexBuilder::new(pattern)
            .multi_line(true)
            .crlf(true)
            .build()
            .map_err(|error| {
                let message = error.to_string();
                let cause = message.rsplit("error: ").next().unwrap_or_default();
                bad(format!(
                    "{cause}; write a regular expression such as 'solve: (\\S+)'"
                ))
            })?;
        if regex.captures_len() < 2 {
            return Err(bad(
                "it has no group; put parentheses around the time, as in 'solve: (\\S+)'".into(),
            ));
        }
        Ok(Self { regex, pick })
    }

    /// The pattern.
    pub fn regex(&self) -> &Regex {
        &self.regex
    }

    /// The part of a cut log in which a match is the time, whatever was left out. `None` if a
    /// match in the missing middle could always change it.
    pub(super) fn safe_part<'a>(&self, log: &'a [u8]) -> Option<&'a [u8]> {
        let mark = RunRecord::CUT.as_bytes();
        match self.pick {
            None => Some(log),
            Some(Pick::First) => Some(&log[..memmem::find(log, mark).unwrap_or(log.len())]),
            Some(Pick::Last) => Some(&log[memmem::rfind(log, mark).unwrap_or(0)..]),
            Some(Pick::Sum | Pick::Max) => None,
        }
    }

    /// Sets the time that `run` reported in `output`, or why it reported none.
    pub fn apply(&self, run: &mut RunRecord, output: &[u8]) {
        let time = self.time_in(output);
        run.reported = time.as_ref().ok().copied();
        run.unreported = time.err().map(|detail| Failure {
            kind: FailureKind::Failed,
            detail,
            last_output: RunRecord::last_lines(output),
        });
    }

    pub(crate) fn time_in(&self, output: &[u8]) -> Result<Seconds, String> {
        let groups = self
            .regex
            .captures_iter(output)
            .filter_map(|groups| groups.iter().skip(1).flatten().next());
        let times = groups
            .map(|group| time_at(group.as_bytes(), &output[group.end()..]))
            .collect::<Result<Vec<_>, _>>()?;
        let time = match (times.as_slice(), self.pick) {
            ([], _) => {
                return Err(format!(
                    "its output has no match of --time-from '{}'",
                    self.regex
                ));
            }
            ([time], _) | ([time, ..], Some(Pick::First)) | ([.., time], Some(Pick::Last)) => *time,
            (_, Some(Pick::Sum)) => times.iter().copied().sum(),
            (_, Some(Pick::Max)) => Seconds(times.iter().map(|time| time.0).fold(0.0, f64::max)),
            (_, None) => {
                return Err(format!(
                    "--time-from matches {} times; add --pick first, last, sum or max",
                    times.len()
                ));
            }
        };
        if time.0 > 0.0 && time.0.is_finite() {
            Ok(time)
        } else {
            Err(format!("it reported a time of {time}"))
        }
    }
}

/// The time in `group`. What `follows` may hold its unit, or show that it is half a number.
fn time_at(group: &[u8], follows: &[u8]) -> Result<Seconds, String> {
    let group = String::from_utf8_lossy(group);
    let follows = String::from_utf8_lossy(&follows[..follows.len().min(32)]);
    let half_of = |whole: &str| {
        format!("--time-from took {group:?} out of {whole:?}; let its group match the whole time")
    };
    if let [b'0'..=b'9', ..]
    | [b'.' | b',' | b':', b'0'..=b'9', ..]
    | [b'e' | b'E', b'-' | b'+' | b'0'..=b'9', ..] = follows.as_bytes()
    {
        let rest = follows.split_whitespace().next().unwrap_or_default();
        return Err(half_of(&format!("{group}{rest}")));
    }
    if let Ok(count @ 0.0..) = group.trim().parse() {
        return Ok(unit_at_start(&follows)?
            .unwrap_or(Unit::Seconds)
            .times(count));
    }
    let mut whole = group.to_string();
    for word in follows
        .lines()
        .take(1)
        .flat_map(str::split_whitespace)
        .take(2)
    {
        whole = format!("{whole} {}", word.trim_end_matches([',', ';', '.', ')']));
        if duration::parse(&whole).is_ok() {
            return Err(half_of(&whole));
        }
    }
    duration::parse(group.trim())
        .map_err(|_| format!("--time-from matched {group:?}, which is not a time"))
}

/// The unit that `text` begins with. `min: 1.1`, `h_max=0.01` and `M atoms` begin with none.
fn unit_at_start(text: &str) -> Result<Option<Unit>, String> {
    let text = text.trim_start_matches([' ', '\t']);
    let bracketed = text
        .strip_prefix(['[', '('])
        .and_then(|inner| inner.split_once([']', ')']));
    if let Some((word, _)) = bracketed {
        return Ok(Unit::named(word));
    }
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let word = &text[..text.len() - rest.len()];
    let Some(unit) = Unit::named(word) else {
        return Ok(None);
    };
    // Only the names of minutes, hours and days are common as labels.
    match rest.trim_start_matches([' ', '\t']).as_bytes() {
        [b'=', ..] => Ok(None),
        _ if unit <= Unit::Seconds => Ok(Some(unit)),
        [b':', ..] => Ok(None),
        _ if matches!(word.as_bytes(), [b'A'..=b'Z']) => Ok(None),
        [] | [b'\r' | b'\n' | b',' | b';' | b'.' | b')' | b'a'..=b'z', ..] => Ok(Some(unit)),
        _ => Err(format!(
            "the {word:?} after the time may be its unit, or the label of the next number; \
             if it is the unit, let the group of --time-from match the whole time"
        )),
    }
}

impl RunRecord {
    /// What stands in a log for the middle of a long output.
    pub const CUT: &str = "[workspan: output left out here]\n";

    /// The end of a run's output, for a [`Failure`]. Control characters are left out.
    pub fn last_lines(output: &[u8]) -> String {
        let tail = String::from_utf8_lossy(&output[output.len().saturating_sub(2000)..]);
        let shown = tail.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
        let lines: Vec<&str> = shown
            .lines()
            .filter(|line| line.contains(char::is_alphanumeric))
            .collect();
        lines[lines.len().saturating_sub(20)..].join("\n")
    }
}

impl std::fmt::Display for TimeFrom {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let which = match self.pick {
            None => "the match",
            Some(Pick::First) => "the first match",
            Some(Pick::Last) => "the last match",
            Some(Pick::Sum) => "the sum of the matches",
            Some(Pick::Max) => "the longest match",
        };
        write!(f, "{which} of '{}'", self.regex)
    }
}

impl PartialEq for TimeFrom {
    fn eq(&self, other: &Self) -> bool {
        self.regex.as_str() == other.regex.as_str() && self.pick == other.pick
    }
}

impl TryFrom<Stored> for TimeFrom {
    type Error = Error;
    fn try_from(stored: Stored) -> Result<Self, Error> {
        Self::new(&stored.pattern, stored.pick)
    }
}

impl From<TimeFrom> for Stored {
    fn from(time_from: TimeFrom) -> Self {
        Self {
            pattern: time_from.regex.as_str().into(),
            pick: time_from.pick,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(pattern: &str, pick: Option<Pick>, output: &str) -> Result<f64, String> {
        TimeFrom::new(pattern, pick)
            .unwrap()
            .time_in(output.as_bytes())
            .map(|time| time.0)
    }

    #[test]
    fn several_matches_need_a_pick() {
        let output =
            "Loop time of 2 on 4 procs\nLoop time of 5 on 4 procs\nLoop time of 1 on 4 procs\n";
        let picked = [Pick::First, Pick::Last, Pick::Sum, Pick::Max]
            .map(|pick| time(r"time of (\S+)", Some(pick), output));
        assert_eq!(picked, [Ok(2.0), Ok(1.0), Ok(8.0), Ok(5.0)]);
        assert!(
            time(r"time of (\S+)", None, output)
                .unwrap_err()
                .contains("matches 3 times; add --pick")
        );
    }

    #[test]
    fn a_unit_counts_inside_the_group_or_right_after_it() {
        assert_eq!(time(r"took (.+)$", None, "took 250 ms\r\n"), Ok(0.25));
        assert_eq!(time(r"took (\d+)", None, "took 250 ms in all"), Ok(0.25));
        assert_eq!(time(r"took (\d+)", None, "took 250 for 4 steps"), Ok(250.0));
    }

    #[test]
    fn the_next_fields_label_is_not_a_unit() {
        for rest in [
            "min: 1.1 max: 2",
            "h=0.01",
            "d = 3",
            "ns=4",
            "M atoms",
            "min_dx=0.01",
            "(4 threads)",
        ] {
            assert_eq!(
                time(r"t=(\S+)", None, &format!("t=1.5 {rest}")),
                Ok(1.5),
                "{rest}"
            );
        }
        assert_eq!(time(r"t=(\S+)", None, "t=1.5 min, done"), Ok(90.0));
        assert_eq!(time(r"t=(\S+)", None, "t=250 ms: 4 threads"), Ok(0.25));
        assert_eq!(time(r"t=(\S+)", None, "t=250 [ms]"), Ok(0.25));
        assert_eq!(time(r"t=(\S+)", None, "t=2m 30 steps"), Ok(120.0));
        for unclear in [
            "2 min 30 s",
            "2m 30s",
            "1h 5 min.",
            "2 min/max 1/3",
            "2 min (1.1)",
        ] {
            assert!(
                time(r"t=(\S+)", None, &format!("t={unclear}")).is_err(),
                "{unclear}"
            );
        }
    }

    #[test]
    fn a_cut_log_gives_no_match_that_the_missing_part_could_displace() {
        let log = format!("t=1\n{}u=2\n", RunRecord::CUT);
        let time = |pattern, pick| {
            let time_from = TimeFrom::new(pattern, Some(pick)).unwrap();
            time_from.time_in(time_from.safe_part(log.as_bytes())?).ok()
        };
        assert_eq!(time("t=(.)", Pick::First), Some(Seconds(1.0)));
        assert_eq!(time("u=(.)", Pick::Last), Some(Seconds(2.0)));
        assert_eq!(
            [time("t=(.)", Pick::Last), time("u=(.)", Pick::First)],
            [None; 2]
        );
    }

    #[test]
    fn what_is_not_a_whole_positive_time_is_a_failure() {
        for output in ["nothing", "t=0", "t=1.5e-05", "t=1,5", "t=1:30", "t=."] {
            assert!(time(r"t=([\d.]+)", None, output).is_err(), "{output}");
        }
    }
}
