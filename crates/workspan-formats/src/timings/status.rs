//! Which rows are runs that failed.

use workspan_model::study::{Failure, FailureKind};

use super::names::{Name, Role, is_in};
use crate::quote::shown;

const YES: &str = "true yes 1";
const NO: &str = "false no 0";
const SUCCESS: &str =
    "ok completed complete success succeeded successful done finished pass passed true yes 0:0";
/// Words that report a failure wherever they stand, unlike `memory` or `error`.
const FAILED: &str = "timeout timed cancelled canceled aborted oom preempted fail failed failure crash crashed killed segfault";
/// A longer remark may be about another run: `again, as the first one crashed`.
const MAX_REMARK_WORDS: usize = 3;

/// How a column tells of failures.
#[derive(Debug, Clone, Copy)]
pub(super) enum Status {
    /// `status`, `exit code` or `passed`: all fail but the words for success, and this number.
    Outcome(&'static str),
    /// `failed` or `timed out`: yes or no.
    Flag,
    /// `notes` or `error`: free text.
    Remark,
}

impl Status {
    /// What a column with this name and these filled cells is, if it tells of failures.
    pub fn of<'a>(name: &Name, mut cells: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        if name.role() == Role::Status {
            let is_question = name.has("success succeeded ok passed valid correct verified");
            let status = Self::Outcome(if is_question { "1" } else { "0" });
            let is_known = |cell| !status.is_failure(cell) || kind(cell).is_some();
            cells.any(is_known).then_some(status)
        } else if name.has(FAILED)
            && cells
                .clone()
                .all(|cell| is_in(YES, cell) || is_in(NO, cell))
        {
            // A `timeout` that is 1 in every row is a setting.
            cells.any(|cell| cell != "1").then_some(Self::Flag)
        } else {
            let is_text = cells.all(|cell| cell.parse::<f64>().is_err());
            (is_text && name.is_only("note notes comment comments remark remarks error errors"))
                .then_some(Self::Remark)
        }
    }

    fn is_failure(self, cell: &str) -> bool {
        !cell.is_empty()
            && match self {
                Self::Outcome(success) => cell != success && !is_in(SUCCESS, cell),
                Self::Flag => is_in(YES, cell),
                Self::Remark => is_reported(cell),
            }
    }

    /// The failure in a cell of the column called `name`.
    pub fn failure(self, name: &str, cell: &str) -> Option<Failure> {
        self.is_failure(cell).then(|| {
            if cell.parse::<i64>().is_ok() || is_in(YES, cell) || is_in(NO, cell) {
                failure(&format!("{name} {cell}"))
            } else {
                failure(cell)
            }
        })
    }
}

/// Whether a remark, such as the one in `3600 (timed out)`, says that its run failed.
pub(super) fn is_reported(remark: &str) -> bool {
    let name = Name::new(remark);
    remark.split_whitespace().count() <= MAX_REMARK_WORDS
        && (name.has(FAILED) || name.is_only("out of memory") && name.has("out"))
        && !name.has("no not without")
}

/// The run that a cell's words describe.
pub(super) fn failure(text: &str) -> Failure {
    let otherwise = if text.starts_with('>') {
        FailureKind::TimedOut
    } else {
        FailureKind::Failed
    };
    let detail = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    Failure {
        kind: kind(text).unwrap_or(otherwise),
        detail: shown(detail.unwrap_or(text)),
        last_output: String::new(),
    }
}

/// The failure that a word such as `TIMEOUT` or `CANCELLED by 1000` stands for.
pub(super) fn kind(cell: &str) -> Option<FailureKind> {
    let name = Name::new(cell);
    [
        ("timeout timed deadline", FailureKind::TimedOut),
        ("cancelled canceled aborted", FailureKind::Cancelled),
        ("oom memory", FailureKind::OutOfMemory),
        ("preempted", FailureKind::Preempted),
        (
            "fail failed failure error crash crashed killed segfault false",
            FailureKind::Failed,
        ),
    ]
    .into_iter()
    .find_map(|(words, kind)| name.has(words).then_some(kind))
}
