//! Worker counts inside labels and commands: `threads=4`, `pigz -p 4`, `8 cores`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::Error;
use super::columns::prefer;
use super::names::{self, Name, Role};
use super::sheet::Sheet;
use crate::quote::quoted;
use crate::table::Table;

static DIGITS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+(\.[0-9]+)?").expect("a valid pattern"));

/// A number in a label, beside a word or an option that makes it a worker count.
#[derive(Clone, Copy)]
pub(super) struct Count<'a> {
    pub key: &'a str,
    pub digits: &'a str,
    start: usize,
    /// Whether the key is a whole word, and not a letter.
    spelled: bool,
}

impl Count<'_> {
    fn range(&self) -> Range<usize> {
        self.start..self.start + self.digits.len()
    }

    /// The label without the count and its key.
    pub fn remainder(&self, label: &str) -> String {
        let rest = format!("{} {}", &label[..self.start], &label[self.range().end..])
            .replacen(self.key, "", 1);
        rest.trim_matches([' ', '=', ':', '_', '-', ',']).into()
    }
}

/// Every number in a label that could be its worker count.
pub(super) fn counts(label: &str) -> Vec<Count<'_>> {
    let is_word = |word: &str| {
        word.len() > 2 && Name::new(word).role() == Role::Workers || names::is_in("parallel", word)
    };
    let launched = || {
        ["mpirun", "mpiexec", "srun"]
            .iter()
            .any(|launcher| label.contains(launcher))
    };
    let count = |digits: regex::Match<'_>| {
        let before = label[..digits.start()].trim_end_matches([' ', '=', ':', '_', '-']);
        let lead = before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '@');
        let after = label[digits.end()..].trim_start_matches([' ', '_', '-']);
        let following = &after[..after.len() - after.trim_start_matches(char::is_alphabetic).len()];
        let preceding = &before[lead.len()..];
        let is_option = lead.ends_with('-') || label[..digits.start()].ends_with('=');
        let assigned = label[..digits.start()].ends_with(['=', ':']);
        // In `4 threads 100 items`, the word belongs to the number before it.
        let taken = !is_option
            && !assigned
            && lead
                .trim_end_matches(' ')
                .ends_with(|c: char| c.is_ascii_digit())
            && lead
                .split_whitespace()
                .last()
                .is_some_and(|word| word.parse::<u32>().is_ok());
        let (key, spelled) = match () {
            () if is_word(preceding) && !taken => (preceding, true),
            () if is_option
                && (names::is_in("p j t w np nt @", preceding)
                    || preceding == "n" && launched()) =>
            {
                (preceding, false)
            }
            () if is_word(following) && !is_option && !assigned => (following, true),
            () if names::is_in("c t", following)
                && label[digits.end()..].starts_with(following) =>
            {
                (following, false)
            }
            () if names::is_in("p t np j", preceding) && before.len() == digits.start() => {
                (preceding, false)
            }
            () => return None,
        };
        Some(Count {
            key,
            digits: &label[digits.range()],
            start: digits.start(),
            spelled,
        })
    };
    DIGITS
        .find_iter(label)
        .take(100)
        .filter_map(count)
        .collect()
}

/// Moves the worker counts in a column's labels to a new column, if it has any.
pub(super) fn extract(
    sheet: &mut Sheet,
    column: usize,
    pattern: Option<&Regex>,
) -> Result<bool, Error> {
    let mut found: FxHashMap<&str, Vec<Count<'_>>> = FxHashMap::default();
    for label in sheet.table.column(column) {
        found.entry(label).or_insert_with(|| match pattern {
            None => counts(label),
            Some(pattern) => {
                let group = pattern.captures(label).and_then(|groups| groups.get(1));
                group
                    .map(|group| Count {
                        key: "",
                        digits: group.as_str(),
                        start: group.start(),
                        spelled: true,
                    })
                    .into_iter()
                    .collect()
            }
        });
    }
    let mut varies = FxHashMap::default();
    for count in found.values().flatten() {
        let (first, differs) = varies.entry(count.key).or_insert((count.digits, false));
        *differs |= *first != count.digits;
    }
    for counts in found.values_mut() {
        prefer(counts, |count| varies[count.key].1);
        prefer(counts, |count| count.spelled);
    }
    let rows = || {
        sheet
            .table
            .column(column)
            .map(|label| (label, found[label].as_slice()))
    };
    let Some((example, first)) = rows().find_map(|(label, counts)| Some((label, counts.first()?)))
    else {
        return Ok(false);
    };
    if let Some((label, [a, b, ..])) =
        rows().find(|(_, counts)| counts.array_windows().any(|[a, b]| a.digits != b.digits))
    {
        return Err(Error::Ambiguous(format!(
            "in {}, both `{}` and `{}` could give the worker count; choose, as in --workers-from '{}\\W*(\\d+)'",
            quoted(label),
            a.key,
            b.key,
            a.key
        )));
    }

    let unit = Name::new(first.key).worker_unit().unwrap_or_default();
    let width = sheet.table.header.len().max(sheet.table.row(0).width());
    let mut table = Table::new(sheet.table.header.clone());
    if !table.header.is_empty() {
        table.header.resize(width, String::new());
        table.header.push(unit.plural().into());
    }
    (table.caption, table.mark) = (sheet.table.caption.clone(), sheet.table.mark);
    for (row, (label, counts)) in sheet.table.rows().zip(rows()) {
        let mut template = label.to_owned();
        counts
            .iter()
            .rev()
            .for_each(|count| template.replace_range(count.range(), "{p}"));
        if counts
            .first()
            .is_some_and(|count| count.remainder(label).is_empty())
        {
            template.clear();
        }
        let workers = counts.first().map_or(
            if names::is_reference(label) {
                label
            } else {
                ""
            },
            |count| count.digits,
        );
        let cells = (0..width).map(|other| {
            if other == column {
                &template
            } else {
                row.get(other)
            }
        });
        table.push(row.line, cells.chain([workers]));
    }
    let note = format!(
        "{} from {}, as {} in {}",
        unit.plural(),
        sheet.column_name(column),
        first.digits,
        quoted(example)
    );
    sheet.workers_note = Some(note);
    (sheet.table, sheet.workers, sheet.reshaped) = (table, Some(width), true);
    if sheet.parameters.is_empty() {
        sheet.parameters = column..column + 1;
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_beside_a_word_or_an_option_for_workers_count() {
        for (label, expected) in [
            ("threads=4", &["4"][..]),
            ("pigz -p 4 -3 < in2.txt", &["4"]),
            ("OMP_NUM_THREADS=8 ./a.out 1000", &["8"]),
            ("make -j16", &["16"]),
            ("4 threads 100 items", &["4"]),
            ("run_2_cores", &["2"]),
            ("mpirun -n 2 app --threads 3", &["2", "3"]),
            ("head -n 5 sha256", &[]),
        ] {
            let found: Vec<&str> = counts(label).iter().map(|count| count.digits).collect();
            assert_eq!(found, expected, "{label}");
        }
    }
}
