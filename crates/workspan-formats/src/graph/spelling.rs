//! Where any name makes a task, a name that is typed in two ways makes two, and cuts a path.

use rustc_hash::FxHashMap;
use workspan_dag::{Names, Task};

use super::error::Error;
use crate::quote::quoted;

/// A larger graph was not typed by hand.
const MAX_TYPED: usize = 10_000;

/// `a` and `A` may well be two tasks.
const SHORTEST: usize = 3;

/// Refuses two names that differ only in case or in what ends them, unless each has a cost.
pub(super) fn check(names: &Names, costs: &[f64]) -> Result<(), Error> {
    if names.count() > MAX_TYPED {
        return Ok(());
    }
    let mut seen = FxHashMap::default();
    for task in 0..names.count() as Task {
        let plain = names.get(task).trim().trim_end_matches('.').to_lowercase();
        if plain.chars().count() >= SHORTEST
            && let Some(twin) = seen.insert(plain, task)
            && [twin, task]
                .iter()
                .any(|&task| costs[task as usize].is_nan())
        {
            let [twin, task] = [twin, task].map(|task| quoted(names.get(task)));
            return Err(Error::new(format!(
                "{twin} and {task} look like one task; spell them alike, or give --format to take \
                 every name as it stands"
            )));
        }
    }
    Ok(())
}
