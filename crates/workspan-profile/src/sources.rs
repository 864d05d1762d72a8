//! The text of each site's line, which is saved so that a profile reads the same anywhere.

use std::collections::HashMap;
use std::path::Path;

use workspan_dag::folded::Recording;

/// A longer line is generated code.
const MAX_LENGTH: usize = 160;

/// Fills in the lines whose files can be found, and were not edited after the program was built.
///
/// The compiler gives a path from the root of its workspace, which is sought from `near` and
/// from the current folder, upwards.
pub fn fill_in(recording: &mut Recording, program: &Path, near: &Path) {
    let current = std::env::current_dir().unwrap_or_default();
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let mut files = HashMap::new();
    for place in recording.sites.iter_mut().map(|site| &mut site.place) {
        let Some(index) = (place.line as usize).checked_sub(1) else {
            continue;
        };
        let text = files.entry(place.file.clone()).or_insert_with(|| {
            let mut roots = near.ancestors().chain(current.ancestors());
            let path =
                roots.find_map(|root| Some(root.join(&place.file)).filter(|p| p.is_file()))?;
            std::fs::read_to_string(&path)
                .ok()
                .filter(|_| modified(&path) <= modified(program))
        });
        let line = text.as_ref().and_then(|text| text.lines().nth(index));
        place.source = line.unwrap_or("").trim().chars().take(MAX_LENGTH).collect();
    }
}
