//! A cell that lists tasks.

use workspan_dag::Task;

use crate::graph::builder::Builder;
use crate::graph::error::Error;
use crate::table::Cell;

/// Adds the tasks that `task` lists in `cell`. A name may hold any separator, so the longest
/// reading that is a task's name wins.
pub(super) fn listed(
    builder: &Builder,
    task: Task,
    cell: &str,
    tasks: &mut Vec<Task>,
) -> Result<(), Error> {
    let mut take = |name: &str| {
        let found = builder
            .find(name)
            .or_else(|| builder.find(Some(bare(name)).filter(|&bare| bare != name)?))
            .or_else(|| builder.find(&respelled(name)?));
        tasks.extend(found);
        found.is_some()
    };
    let is_filler = |word: &str| {
        ["and", "&", "+"].contains(&word) || Cell::read(bare(word), None) == Cell::Missing
    };
    let is_list = cell.bytes().any(|byte| b",;|\n".contains(&byte));
    if is_list && take(cell) {
        return Ok(());
    }
    for part in cell.split([',', ';', '|', '\n']).map(str::trim) {
        if take(part) {
            continue;
        }
        let mut words = part.split_ascii_whitespace().enumerate();
        if let Some((place, unknown)) = words.find(|(_, word)| !take(word) && !is_filler(word)) {
            // If its first word is no task, the part is more likely one name than several.
            let whole = place == 0 && !words.any(|(_, word)| builder.find(word).is_some());
            builder.dependency(task, if whole { part } else { unknown })?;
        }
    }
    Ok(())
}

/// A name without the brackets and quotes of a list that a program printed.
fn bare(name: &str) -> &str {
    name.trim_matches(|c| matches!(c, ' ' | '[' | ']' | '(' | ')' | '{' | '}' | '\'' | '"'))
}

/// The other spelling of a whole number: pandas writes `2.0` in a column that has blanks.
fn respelled(name: &str) -> Option<String> {
    let whole = name.strip_suffix(".0").unwrap_or(name);
    whole.parse::<u64>().ok()?;
    Some(if whole == name {
        format!("{name}.0")
    } else {
        whole.into()
    })
}
