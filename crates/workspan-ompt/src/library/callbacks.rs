//! The functions that the runtime calls, each of which reports one [`Event`].
//!
//! Implicit tasks keep 0 as their data: libomp copies it to a slot that it later asserts is empty.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ops::Range;
use std::sync::OnceLock;

use super::ompt::{self, Data, Dependence, Lookup, StartToolResult};
use super::{binaries, forks, record, record_with};
use crate::recorder::{Access, Event, Id};

/// A pointer to the tool's word, or null.
type Slot<'a> = Option<&'a Data>;

/// A pointer that is not followed.
type Unused = *const c_void;

/// Where the runtime and this library are in memory.
static NOT_THE_PROGRAM: OnceLock<Vec<Range<usize>>> = OnceLock::new();

thread_local! {
    /// Where this thread last began a region.
    static LAST_FORK: Cell<usize> = const { Cell::new(0) };
}

#[unsafe(no_mangle)]
extern "C" fn ompt_start_tool(_version: c_uint, _runtime: *const c_char) -> *mut StartToolResult {
    extern "C" fn finalize(_: *mut Data) {}
    if !super::activate() {
        return std::ptr::null_mut();
    }
    record(Event::Lap);
    Box::into_raw(Box::new(StartToolResult {
        initialize,
        finalize,
        tool_data: 0,
    }))
}

unsafe extern "C" fn initialize(look_up: Lookup, _device: c_int, _: *mut Data) -> c_int {
    let callbacks = [
        (ompt::CALLBACK_PARALLEL_BEGIN, parallel_begin as Unused),
        (ompt::CALLBACK_PARALLEL_END, parallel_end as Unused),
        (ompt::CALLBACK_IMPLICIT_TASK, implicit_task as Unused),
        (ompt::CALLBACK_WORK, work as Unused),
        (ompt::CALLBACK_SYNC_REGION, sync_region as Unused),
        (ompt::CALLBACK_SYNC_REGION_WAIT, sync_region_wait as Unused),
        (ompt::CALLBACK_REDUCTION, reduction as Unused),
        (ompt::CALLBACK_TASK_CREATE, task_create as Unused),
        (ompt::CALLBACK_DEPENDENCES, dependences as Unused),
        (ompt::CALLBACK_TASK_SCHEDULE, task_schedule as Unused),
        (ompt::CALLBACK_MUTEX_ACQUIRE, mutex_acquire as Unused),
        (ompt::CALLBACK_MUTEX_ACQUIRED, mutex_acquired as Unused),
        (ompt::CALLBACK_MUTEX_RELEASED, mutex_released as Unused),
    ];
    // SAFETY: the name is a C string, and the function of that name has the type that is returned.
    let set = unsafe { look_up(c"ompt_set_callback".as_ptr()) };
    let is_set = |(event, callback)| {
        // SAFETY: each callback has the signature that the header gives for its event.
        set.is_some_and(|set| unsafe { set(event, callback) } >= ompt::SET_SOMETIMES)
    };
    let has_all = callbacks.into_iter().all(is_set);
    record_with(|| {
        let code = [look_up as Unused as usize, parallel_end as Unused as usize];
        let extents = binaries::loaded().into_iter().map(|binary| binary.extent);
        let ours = extents.filter(|extent| code.iter().any(|address| extent.contains(address)));
        NOT_THE_PROGRAM.get_or_init(|| ours.collect());
        if has_all {
            return Event::Ready;
        }
        Event::Unsupported("this OpenMP runtime does not report all events; use LLVM's libomp")
    });
    has_all.into()
}

fn is_the_programs(address: usize) -> bool {
    let mut others = NOT_THE_PROGRAM.get().into_iter().flatten();
    address != 0 && !others.any(|extent| extent.contains(&address))
}

/// `address`, or 0 where the runtime has given one of its own.
fn known(address: usize) -> usize {
    if is_the_programs(address) { address } else { 0 }
}

/// `address` or, at the cost of microseconds, where the program called the runtime.
fn traced(address: usize) -> usize {
    #[cfg(target_env = "gnu")]
    if !is_the_programs(address) {
        let mut stack = [std::ptr::null_mut(); 24];
        // SAFETY: the buffer has as many entries as is said.
        unsafe { libc::backtrace(stack.as_mut_ptr(), stack.len() as c_int) };
        let mut callers = stack.into_iter().map(|address| address as usize);
        return callers
            .find(|&address| is_the_programs(address))
            .unwrap_or(0);
    }
    known(address)
}

/// While a thread ends one of gcc's regions, libomp gives that region's address for the first
/// construct in a task that the thread runs.
fn unless_stale(address: usize) -> usize {
    if address == LAST_FORK.get() {
        traced(0)
    } else {
        address
    }
}

fn get(slot: Slot<'_>) -> Id {
    slot.map_or(0, |data| data.0.get())
}

fn set(slot: Slot<'_>, id: Id) {
    slot.inspect(|data| data.0.set(id));
}

extern "C" fn parallel_begin(
    _task: Unused,
    _frame: Unused,
    team: Slot<'_>,
    _requested: c_uint,
    flags: c_int,
    address: usize,
) {
    LAST_FORK.set(address);
    let id = record_with(|| match flags & ompt::PARALLEL_LEAGUE {
        0 => Event::Fork {
            // Like a return address, it is one past the code that is meant.
            address: forks::take_body().map_or_else(|| traced(address), |body| body + 1),
            call: known(address),
        },
        _ => Event::Unsupported("the program uses the `teams` construct, which is not followed"),
    });
    set(team, id);
}

extern "C" fn parallel_end(_team: Unused, _task: Unused, _flags: c_int, _address: usize) {
    record(Event::Join);
}

extern "C" fn implicit_task(
    endpoint: c_int,
    team: Unused,
    _task: Unused,
    size: c_uint,
    index: c_uint,
    flags: c_int,
) {
    if flags & ompt::TASK_INITIAL != 0 {
        return;
    }
    record(if endpoint == ompt::SCOPE_BEGIN {
        // SAFETY: at the beginning, this is the word of a region that has not ended.
        let team = get(unsafe { team.cast::<Data>().as_ref() });
        Event::Enter { team, index, size }
    } else {
        Event::Leave
    });
}

extern "C" fn work(
    kind: c_int,
    endpoint: c_int,
    _: Unused,
    _: Unused,
    _count: u64,
    address: usize,
) {
    record_with(|| match (kind, endpoint == ompt::SCOPE_BEGIN) {
        (ompt::WORK_TASKLOOP, true) => Event::Taskloop(traced(address)),
        (ompt::WORK_TASKLOOP | ompt::WORK_DISTRIBUTE, _) => Event::Lap,
        (_, false) => Event::WorkDone,
        (ompt::WORK_SINGLE_EXECUTOR, true) => Event::Single(true),
        (ompt::WORK_SINGLE_OTHER, true) => Event::Single(false),
        (_, true) => Event::Loop(known(address)),
    });
}

extern "C" fn sync_region(kind: c_int, endpoint: c_int, _: Unused, _: Unused, address: usize) {
    record(match (kind, endpoint == ompt::SCOPE_BEGIN) {
        (ompt::SYNC_REGION_TASKWAIT, true) => Event::Wait,
        (ompt::SYNC_REGION_TASKWAIT, false) => Event::ChildrenDone,
        (ompt::SYNC_REGION_TASKGROUP, true) => Event::Group,
        (ompt::SYNC_REGION_TASKGROUP, false) => Event::GroupDone,
        (_, true) => Event::Barrier(known(address)),
        (_, false) => Event::BarrierDone,
    });
}

/// A group's region is its whole body. Every other kind is all wait.
extern "C" fn sync_region_wait(kind: c_int, endpoint: c_int, _: Unused, _: Unused, _: usize) {
    if (kind, endpoint) == (ompt::SYNC_REGION_TASKGROUP, ompt::SCOPE_BEGIN) {
        record(Event::Wait);
    }
}

extern "C" fn reduction(_kind: c_int, endpoint: c_int, _: Unused, _: Unused, _: usize) {
    record(match endpoint {
        ompt::SCOPE_BEGIN => Event::Lap,
        _ => Event::Combined,
    });
}

extern "C" fn task_create(
    _parent: Unused,
    _frame: Unused,
    task: Slot<'_>,
    flags: c_int,
    _has_dependences: c_int,
    address: usize,
) {
    // A wait for dependences is reported as a task, in the slot that must stay empty.
    if flags & ompt::TASK_TASKWAIT != 0 {
        record(Event::Wait);
        return;
    }
    let deferred = flags & ompt::TASK_UNDEFERRED == 0;
    let id = record_with(|| Event::Spawn {
        // A task loop's tasks have no address, and any thread may make them.
        address: if deferred {
            known(unless_stale(address))
        } else {
            traced(address)
        },
        deferred,
    });
    set(task, id);
}

unsafe extern "C" fn dependences(task: Slot<'_>, list: *const Dependence, count: c_int) {
    if count <= 0 {
        return;
    }
    // SAFETY: the runtime passes this many.
    let list = unsafe { std::slice::from_raw_parts(list, count as usize) };
    if let ompt::DEPENDENCE_TYPE_SOURCE | ompt::DEPENDENCE_TYPE_SINK = list[0].kind {
        record(Event::Doacross);
        return;
    }
    let accesses = list.iter().map(|dependence| {
        let access = match dependence.kind {
            ompt::DEPENDENCE_TYPE_IN => Access::Read,
            ompt::DEPENDENCE_TYPE_INOUTSET => Access::Set,
            ompt::DEPENDENCE_TYPE_MUTEXINOUTSET => Access::Exclusive,
            _ => Access::Write,
        };
        (dependence.variable as usize, access)
    });
    record(Event::Depend(get(task), &Vec::from_iter(accesses)));
}

extern "C" fn task_schedule(prior: Slot<'_>, status: c_int, next: Slot<'_>) {
    let ended = match status {
        // Any thread may fulfil an event, and goes on with what it was doing.
        ompt::TASK_EARLY_FULFILL | ompt::TASK_LATE_FULFILL => return,
        ompt::TASKWAIT_COMPLETE => {
            record(Event::DependencesDone);
            return;
        }
        ompt::TASK_SWITCH | ompt::TASK_YIELD => None,
        _ => Some(get(prior)),
    };
    let next = get(next);
    record(Event::Switch { ended, next });
}

extern "C" fn mutex_acquire(_kind: c_int, _hint: c_uint, _: c_uint, _lock: u64, _: usize) {
    record(Event::Lap);
}

extern "C" fn mutex_acquired(_kind: c_int, lock: u64, address: usize) {
    record_with(|| Event::Acquired {
        lock,
        address: traced(unless_stale(address)),
    });
}

extern "C" fn mutex_released(_kind: c_int, lock: u64, _: usize) {
    record(Event::Released(lock));
}
