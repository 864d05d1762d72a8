//! Finding the user's line on the stack, from inside rayon.
//!
//! Return addresses are quick to collect and slow to look up, so each path is looked up once.

use std::backtrace::Backtrace;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use workspan::host::trace::Line;

use crate::lock;
use crate::profiling::{FETCHED, SOURCES};

/// The folder of the user's workspace, if the profiler has named it.
pub(super) static ROOT: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os(SOURCES).map(PathBuf::from));

/// Ends the search for a line. `job` is given an address in this function's frame.
#[inline(never)]
pub(super) fn boundary<R>(job: impl FnOnce(usize) -> R) -> R {
    /// The job must not be inlined into the frame that bounds it.
    #[inline(never)]
    fn call<R>(job: impl FnOnce(usize) -> R, base: &u8) -> R {
        job(std::ptr::from_ref(base).addr())
    }
    let on_the_stack = 0;
    call(job, std::hint::black_box(&on_the_stack))
}

/// The innermost line of the workspace, in the frames since the [`boundary`] at `base`.
pub(super) fn nearest(base: usize) -> Option<&'static Line> {
    static KNOWN: Mutex<BTreeMap<Vec<usize>, Option<&Line>>> = Mutex::new(BTreeMap::new());
    let root = ROOT.as_ref()?;
    *lock(&KNOWN)
        .entry(unwind::addresses(base)?)
        .or_insert_with(|| {
            let line = first_line_under(root, &format!("{:#}", Backtrace::force_capture()))?;
            Some(Box::leak(Box::new(line)))
        })
}

/// The standard library gives a backtrace only as text.
fn first_line_under(root: &Path, backtrace: &str) -> Option<Line> {
    let is_boundary = |row: &&str| row.contains("record::lines::boundary");
    let rows = backtrace.lines().take_while(|row| !is_boundary(row));
    let mut places = rows.filter_map(|row| row.trim_start().strip_prefix("at "));
    places.find_map(|place| {
        let (path, numbers) = place.rsplit_once(".rs:")?;
        let file = Path::new(path).strip_prefix(root).ok()?;
        let number = numbers.split(':').next()?.parse().ok()?;
        (number > 0 && !is_a_dependency(root, file)).then(|| {
            let file = format!("{}.rs", file.display());
            Line { file, number }
        })
    })
}

/// A workspace may hold its vendored crates, cargo's home or the stand-in itself.
fn is_a_dependency(root: &Path, file: &Path) -> bool {
    let is_marked = |folder: &Path| {
        [FETCHED, ".cargo-checksum.json"]
            .iter()
            .any(|mark| root.join(folder).join(mark).exists())
    };
    (file.ancestors().filter(|folder| !folder.is_empty())).any(is_marked)
}

#[cfg(all(unix, target_pointer_width = "64"))]
mod unwind {
    use std::ffi::{c_int, c_void};

    /// A line further up than this is in a recursion, which has a nearer one.
    const MOST_FRAMES: usize = 256;
    const GO_ON: c_int = 0;
    const STOP: c_int = 4;

    struct Walk {
        base: usize,
        addresses: Vec<usize>,
    }

    // The unwinder that the standard library links.
    unsafe extern "C" {
        fn _Unwind_Backtrace(
            visit: extern "C" fn(*mut c_void, &mut Walk) -> c_int,
            walk: *mut c_void,
        ) -> c_int;
        fn _Unwind_GetIP(frame: *mut c_void) -> usize;
        fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
    }

    extern "C" fn visit(frame: *mut c_void, walk: &mut Walk) -> c_int {
        // SAFETY: the unwinder has just passed this frame.
        if unsafe { _Unwind_GetCFA(frame) } > walk.base || walk.addresses.len() == MOST_FRAMES {
            return STOP;
        }
        // SAFETY: likewise.
        walk.addresses.push(unsafe { _Unwind_GetIP(frame) });
        GO_ON
    }

    /// The return addresses of the frames below `base`.
    pub(super) fn addresses(base: usize) -> Option<Vec<usize>> {
        let addresses = Vec::new();
        let mut walk = Walk { base, addresses };
        // SAFETY: it passes the pointer to `visit`, and does not keep it.
        unsafe { _Unwind_Backtrace(visit, (&raw mut walk).cast()) };
        Some(walk.addresses)
    }
}

#[cfg(not(all(unix, target_pointer_width = "64")))]
mod unwind {
    pub(super) fn addresses(_: usize) -> Option<Vec<usize>> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_librarys_backtrace_names_this_line() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let (text, number) = (format!("{:#}", Backtrace::force_capture()), line!());
        // Without debug information there is no line to find.
        let file = "src/record/lines.rs".to_owned();
        let expected = text.contains(&file).then_some(Line { file, number });
        assert_eq!(first_line_under(root, &text), expected);
    }

    #[test]
    fn a_vendored_crate_is_not_the_users() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        std::fs::create_dir_all(root.join("vendor/rayon")).unwrap();
        std::fs::write(root.join("vendor/rayon/.cargo-checksum.json"), "").unwrap();
        let text = format!(
            "at {0}/vendor/rayon/src/a.rs:9:1\nat {0}/b.rs:7:2",
            root.display()
        );
        assert_eq!(first_line_under(root, &text).unwrap().file, "b.rs");
    }

    #[test]
    fn the_search_skips_libraries_and_ends_at_a_boundary() {
        let text = "0: rayon::bridge\n at /cargo/rayon/mod.rs:9:1\n1: app::f\n at /app/src/f.rs:7:2\n\
                    2: workspan_rayon::record::lines::boundary\n3: main\n at /other/main.rs:3:1";
        let file = "src/f.rs".into();
        assert_eq!(
            first_line_under("/app".as_ref(), text),
            Some(Line { file, number: 7 })
        );
        assert_eq!(first_line_under("/other".as_ref(), text), None);
    }
}
