//! Reading a run's time from what it printed.

use std::str::FromStr;

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use workspan_model::Seconds;
use workspan_model::study::{Failure, FailureKind};

use super::{Error, RunRecord};
use crate::duration;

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

    /// Whether a match in the middle of the output could change the time.
    pub(super) fn needs_every_match(&self) -> bool {
        matches!(self.pick, Some(Pick::Sum | Pick::Max))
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
    if let [b'0'..=b'9', ..]
    | [b'.' | b',' | b':', b'0'..=b'9', ..]
    | [b'e' | b'E', b'-' | b'+' | b'0'..=b'9', ..] = follows.as_bytes()
    {
        let rest = follows.split_whitespace().next().unwrap_or_default();
        return Err(format!(
            "--time-from took {group:?} out of \"{group}{rest}\"; let its group match the whole time"
        ));
    }
    let next_word = follows
        .trim_start_matches([' ', '\t'])
        .split(|c: char| !c.is_alphanumeric())
        .next();
    match (
        group.trim().parse::<f64>(),
        next_word.and_then(duration::Unit::named),
    ) {
        (Ok(count), Some(unit)) => Ok(unit.times(count)),
        _ => duration::parse(group.trim())
            .map_err(|_| format!("--time-from matched {group:?}, which is not a time")),
    }
}

impl RunRecord {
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
    fn what_is_not_a_whole_positive_time_is_a_failure() {
        for output in ["nothing", "t=0", "t=1.5e-05", "t=1,5", "t=1:30", "t=."] {
            assert!(time(r"t=([\d.]+)", None, output).is_err(), "{output}");
        }
    }
}
