//! The part of `omp-tools.h` that is used, under its own names in capitals and without `ompt_`.

use std::ffi::{c_char, c_int, c_void};

/// `ompt_data_t`: a word that the runtime keeps for the tool with each task and region.
#[repr(C)]
pub struct Data(pub std::cell::Cell<u64>);

/// `ompt_dependence_t`.
#[repr(C)]
pub struct Dependence {
    pub variable: u64,
    pub kind: c_int,
}

/// `ompt_start_tool_result_t`.
#[repr(C)]
pub struct StartToolResult {
    pub initialize: unsafe extern "C" fn(Lookup, c_int, *mut Data) -> c_int,
    pub finalize: extern "C" fn(*mut Data),
    pub tool_data: u64,
}

/// `ompt_function_lookup_t`, for the one function that is looked up.
pub type Lookup = unsafe extern "C" fn(*const c_char) -> Option<SetCallback>;

/// `ompt_set_callback_t`.
pub type SetCallback = unsafe extern "C" fn(c_int, *const c_void) -> c_int;

macro_rules! constants {
    ($($name:ident = $value:literal,)*) => {
        $(pub const $name: c_int = $value;)*

        #[cfg(test)]
        const ALL: &[(&str, c_int)] = &[$((stringify!($name), $name)),*];
    };
}

constants! {
    CALLBACK_PARALLEL_BEGIN = 3,
    CALLBACK_PARALLEL_END = 4,
    CALLBACK_TASK_CREATE = 5,
    CALLBACK_TASK_SCHEDULE = 6,
    CALLBACK_IMPLICIT_TASK = 7,
    CALLBACK_SYNC_REGION_WAIT = 16,
    CALLBACK_MUTEX_RELEASED = 17,
    CALLBACK_DEPENDENCES = 18,
    CALLBACK_WORK = 20,
    CALLBACK_SYNC_REGION = 23,
    CALLBACK_MUTEX_ACQUIRE = 26,
    CALLBACK_MUTEX_ACQUIRED = 27,
    CALLBACK_REDUCTION = 31,
    SET_SOMETIMES = 3,
    SCOPE_BEGIN = 1,
    SYNC_REGION_TASKWAIT = 5,
    SYNC_REGION_TASKGROUP = 6,
    WORK_SINGLE_EXECUTOR = 3,
    WORK_SINGLE_OTHER = 4,
    WORK_DISTRIBUTE = 6,
    WORK_TASKLOOP = 7,
    TASK_INITIAL = 0x1,
    TASK_TASKWAIT = 0x10,
    TASK_UNDEFERRED = 0x0800_0000,
    TASK_YIELD = 2,
    TASK_EARLY_FULFILL = 5,
    TASK_LATE_FULFILL = 6,
    TASK_SWITCH = 7,
    TASKWAIT_COMPLETE = 8,
    PARALLEL_LEAGUE = 0x4000_0000,
    DEPENDENCE_TYPE_IN = 1,
    DEPENDENCE_TYPE_MUTEXINOUTSET = 4,
    DEPENDENCE_TYPE_SOURCE = 5,
    DEPENDENCE_TYPE_SINK = 6,
    DEPENDENCE_TYPE_INOUTSET = 7,
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::mem::offset_of;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    #[ignore = "needs clang and libomp-dev"]
    fn the_constants_and_layouts_are_the_headers() {
        let constants = ALL.iter();
        let constants = constants.map(|(name, n)| format!("ompt_{} == {n}", name.to_lowercase()));
        let layouts = [
            ("sizeof(ompt_data_t)", size_of::<Data>()),
            ("sizeof(ompt_dependence_t)", size_of::<Dependence>()),
            (
                "offsetof(ompt_dependence_t, dependence_type)",
                offset_of!(Dependence, kind),
            ),
            (
                "sizeof(ompt_start_tool_result_t)",
                size_of::<StartToolResult>(),
            ),
        ];
        let mut clang = Command::new("clang")
            .args(["-fsyntax-only", "-xc", "-include", "omp-tools.h", "-"])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        for claim in constants.chain(layouts.map(|(what, size)| format!("{what} == {size}"))) {
            let input = clang.stdin.as_mut().unwrap();
            writeln!(input, "_Static_assert({claim}, \"\");").unwrap();
        }
        assert!(clang.wait().unwrap().success());
    }
}
