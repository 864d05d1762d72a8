//! One stream of a child's output.
//!
//! The child writes to a nameless file, so that it never waits for a reader and no reader competes
//! with it. Only the start and the end of a long output are kept.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::process::Stdio;

use regex::bytes::Regex;
use workspan_formats::store::RunRecord;

use crate::system;

/// How much is kept at each end.
const KEPT: u64 = 256 << 10;
/// How much may pile up on the disk between the ends.
const BACKLOG: u64 = 64 << 20;
const CHUNK: u64 = 1 << 20;
const LONGEST_LINE: u64 = 4096;

pub(super) struct Capture {
    file: File,
    keep_lines: Option<Regex>,
    /// The part of the file that has been dropped.
    dropped: Option<std::ops::Range<u64>>,
    /// The lines in that part that `keep_lines` matched.
    rescued: Vec<u8>,
}

impl Capture {
    pub fn new(keep_lines: Option<Regex>) -> io::Result<Self> {
        Ok(Self {
            file: tempfile::tempfile()?,
            keep_lines,
            dropped: None,
            rescued: Vec::new(),
        })
    }

    /// Fails if the temporary folder is full.
    pub fn check_room() -> io::Result<()> {
        tempfile::tempfile()?.write_all_at(&[0; 4096], 0)
    }

    pub fn stdio(&self) -> io::Result<Stdio> {
        self.file.try_clone().map(Stdio::from)
    }

    pub fn written(&self) -> u64 {
        self.file.metadata().map_or(0, |file| file.len())
    }

    /// Keeps a flood from filling the disk while the child runs.
    pub fn relieve_disk(&mut self) {
        // An error here comes up again in `finish`.
        let _ = self.drop_middle(BACKLOG);
    }

    /// Appends what is kept to `output`, and returns whether that is less than was written.
    pub fn finish(mut self, output: &mut Vec<u8>) -> io::Result<bool> {
        self.drop_middle(LONGEST_LINE)?;
        if output.last().is_some_and(|&byte| byte != b'\n') && self.written() > 0 {
            output.push(b'\n');
        }
        let mut tail = 0;
        if let Some(dropped) = &self.dropped {
            output.extend(self.read(0, dropped.start)?);
            output.extend(RunRecord::CUT.as_bytes());
            output.extend(&self.rescued);
            tail = dropped.end;
        }
        output.extend(self.read(tail, self.written())?);
        Ok(self.dropped.is_some())
    }

    fn drop_middle(&mut self, tolerated: u64) -> io::Result<()> {
        let end = self.written().saturating_sub(KEPT);
        if end <= self.dropped.as_ref().map_or(KEPT, |dropped| dropped.end) + tolerated {
            return Ok(());
        }
        let mut dropped = match self.dropped.clone() {
            Some(dropped) => dropped,
            None => self.next_line(KEPT).map(|start| start..start)?,
        };
        while dropped.end < end {
            let next = self.next_line(end.min(dropped.end + CHUNK))?;
            if let Some(pattern) = &self.keep_lines {
                let chunk = self.read(dropped.end, next)?;
                if pattern.is_match(&chunk) {
                    let lines = chunk.split_inclusive(|&byte| byte == b'\n');
                    self.rescued
                        .extend(lines.filter(|line| pattern.is_match(line)).flatten());
                }
            }
            dropped.end = next;
            self.dropped = Some(dropped.clone());
        }
        system::free_range(&self.file, dropped);
        Ok(())
    }

    /// Where the next line starts, so that no cut falls inside a number.
    fn next_line(&self, position: u64) -> io::Result<u64> {
        let bytes = self.read(position, position + LONGEST_LINE)?;
        Ok(position
            + bytes
                .iter()
                .position(|&byte| byte == b'\n')
                .map_or(0, |index| index as u64 + 1))
    }

    fn read(&self, start: u64, end: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; end.min(self.written()).saturating_sub(start) as usize];
        self.file.read_exact_at(&mut bytes, start)?;
        Ok(bytes)
    }
}
