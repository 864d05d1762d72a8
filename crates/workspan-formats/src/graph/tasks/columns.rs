//! Which column of a table of tasks is which.

use crate::duration::Unit;
use crate::graph::error::Error;
use crate::quote::quoted;

const NAME: [&str; 9] = [
    "task", "name", "id", "activity", "job", "step", "node", "stage", "taskid",
];
const COST: [&str; 11] = [
    "duration", "time", "runtime", "cost", "weight", "length", "size", "work", "effort", "elapsed",
    "weeks",
];
/// The beginnings of words.
const EARLIER: [&str; 10] = [
    "dep", "pred", "prereq", "parent", "require", "need", "after", "blocked", "upstream", "preced",
];
const LATER: [&str; 5] = ["succ", "child", "dependents", "blocks", "downstream"];
/// Words that only resemble those above, or that turn a time into a date.
const OTHER: [&str; 10] = [
    "department",
    "dept",
    "depth",
    "deployed",
    "success",
    "predicted",
    "start",
    "end",
    "finish",
    "due",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Name,
    Cost,
    /// The tasks that this one waits for.
    Earlier,
    /// The tasks that wait for this one.
    Later,
    Other,
}

impl Role {
    /// `cost` is the heading that the user has named for the costs.
    pub(super) fn of(heading: &str, cost: Option<&str>) -> Self {
        if cost.is_some_and(|cost| cost.eq_ignore_ascii_case(heading)) {
            return Self::Cost;
        }
        let heading = heading.to_lowercase();
        let words = || {
            heading
                .split(|c: char| !c.is_alphanumeric())
                .filter(|w| !w.is_empty())
        };
        let starts = |stems: &[&str]| words().any(|word| stems.iter().any(|s| word.starts_with(s)));
        let is_cost = |word: &str| {
            COST.iter()
                .any(|cost| *cost == word || word.strip_suffix('s') == Some(cost))
                || word.len() > 1 && Unit::named(word).is_some()
        };
        if words().count() > 4 || words().any(|word| OTHER.contains(&word)) {
            Self::Other
        } else if starts(&LATER) {
            Self::Later
        } else if starts(&EARLIER) {
            Self::Earlier
        } else if words().any(is_cost) {
            cost.map_or(Self::Cost, |_| Self::Other)
        } else if words().next().is_some() && words().all(|word| NAME.contains(&word)) {
            Self::Name
        } else {
            Self::Other
        }
    }

    pub(super) fn is_link(self) -> bool {
        matches!(self, Self::Earlier | Self::Later)
    }
}

/// A header: each column's heading and role.
pub(super) struct Columns<'a>(pub(super) Vec<(&'a str, Role)>);

impl<'a> Columns<'a> {
    /// The columns that `cells` name, if they are the header of a table of tasks.
    pub(super) fn of(cells: impl Iterator<Item = &'a str>, cost: Option<&str>) -> Option<Self> {
        let columns = Self(cells.map(|cell| (cell, Role::of(cell, cost))).collect());
        let has = |role| columns.with(role).next().is_some();
        let kinds = [
            has(Role::Name),
            has(Role::Cost),
            columns.links().next().is_some(),
        ];
        // Tasks may be called `task_1` or `deps_2`, but hardly a column.
        let numbered = |&(heading, role): &(&str, Role)| {
            role != Role::Other
                && Some(heading) != cost
                && heading.ends_with(|c: char| c.is_ascii_digit())
        };
        let plain = columns
            .0
            .iter()
            .filter(|c| c.1 != Role::Other && !numbered(c))
            .count();
        (kinds.iter().filter(|&&has| has).count() >= 2 && plain >= 2).then_some(columns)
    }

    /// The columns of a table without a header.
    pub(super) fn usual() -> Self {
        Self(vec![
            ("", Role::Name),
            ("", Role::Cost),
            ("", Role::Earlier),
        ])
    }

    pub(super) fn with(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&column| self.0[column].1 == role)
    }

    pub(super) fn links(&self) -> impl Iterator<Item = usize> {
        self.with(Role::Earlier).chain(self.with(Role::Later))
    }

    /// The columns that dependencies could refer to.
    pub(super) fn names(&self) -> Vec<usize> {
        match self.with(Role::Name).collect::<Vec<_>>() {
            none if none.is_empty() => self.with(Role::Other).take(1).collect(),
            names => names,
        }
    }

    pub(super) fn cost(&self) -> Result<Option<usize>, Error> {
        let mut candidates: Vec<usize> = self.with(Role::Cost).collect();
        let is_duration = |&column: &usize| self.0[column].0.to_lowercase().contains("duration");
        if candidates.iter().any(is_duration) {
            candidates.retain(is_duration);
        }
        match candidates[..] {
            [one, other, ..] => Err(Error::new(format!(
                "both {} and {} could hold the costs; choose one with --cost",
                quoted(self.0[one].0),
                quoted(self.0[other].0)
            ))),
            _ => Ok(candidates.pop()),
        }
    }
}
