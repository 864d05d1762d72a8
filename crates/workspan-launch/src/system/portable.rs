//! Without Linux's calls: runs are not confined, and only their process group is ended.

use std::fs::File;
use std::io;
use std::ops::Range;

use workspan_model::Seconds;
use workspan_model::machine::Machine;

use super::Process;

pub fn hardware() -> (Machine, Vec<usize>) {
    (
        Machine {
            cpus: super::available_cpus(),
            ..Machine::default()
        },
        Vec::new(),
    )
}

pub fn confine(_cpus: &[usize]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn idle_time(_cpus: &[usize]) -> Option<Seconds> {
    None
}

pub fn allowed_cpus() -> Vec<usize> {
    Vec::new()
}

pub fn process_ids() -> impl Iterator<Item = u32> {
    std::iter::empty()
}

pub fn process(_id: u32) -> Option<Process> {
    None
}

pub fn peak_memory(_id: u32) -> Option<u64> {
    None
}

pub fn has_variable(_id: u32, _assignment: &str) -> bool {
    false
}

pub fn free_range(_file: &File, _range: Range<u64>) {}
