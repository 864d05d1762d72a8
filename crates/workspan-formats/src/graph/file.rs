//! From a path to a graph.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use workspan_dag::NamedGraph;

use super::edges::EdgeList;
use super::{Error, Format, Options, detect, edge_table};
use crate::input;

/// How much of an edge list is in memory at a time.
const PIECE: u64 = 1 << 18;

/// Reads the task graph in a file, or on standard input if the path is `-`. A ninja graph without
/// a log takes the one beside it.
pub fn read_file(path: &Path, options: &Options<'_>) -> Result<NamedGraph, Error> {
    if let Some(named) = stream_edges(path, options)? {
        return Ok(named);
    }
    let bytes = input::read(path)?;
    read_beside(path, &bytes, options)
}

/// As [`read_file`], for `bytes` that stand for the file at `path`.
pub fn read_beside(path: &Path, bytes: &[u8], options: &Options<'_>) -> Result<NamedGraph, Error> {
    let log = path.with_file_name(".ninja_log");
    let detected = || detect::format(bytes, &super::text(bytes), None);
    let takes_log = options.ninja_log.is_none()
        && log.is_file()
        && options.format.unwrap_or_else(detected) == Format::Ninja;
    let log = takes_log.then(|| input::read(&log)).transpose()?;
    let ninja_log = options.ninja_log.or(log.as_deref());
    super::read(
        bytes,
        &Options {
            ninja_log,
            ..*options
        },
    )
}

/// A large edge list is read piece by piece, since its text is larger than its graph.
fn stream_edges(path: &Path, options: &Options<'_>) -> Result<Option<NamedGraph>, Error> {
    let size = (path.metadata().ok().filter(|file| file.is_file())).map_or(0, |file| file.len());
    if !(PIECE..=input::MAX_BYTES).contains(&size) {
        return Ok(None);
    }
    let (mut file, mut piece) = (BufReader::new(File::open(path)?), Vec::new());
    next_piece(&mut file, &mut piece)?;
    // UTF-16 cannot be cut at a byte, nor can lines that end in a carriage return.
    let Cow::Borrowed(head) = super::text(&piece) else {
        return Ok(None);
    };
    if options.format_of(&piece, head)? != Format::Edges || edge_table::delimiter(head).is_some() {
        return Ok(None);
    }
    let mut list = EdgeList::new(head, size as usize, options);
    while !piece.is_empty() {
        list.read(&input::decode(&piece))?;
        next_piece(&mut file, &mut piece)?;
    }
    list.finish().map(|named| Some(Format::Edges.noted(named)))
}

/// Whole lines.
fn next_piece(file: &mut impl BufRead, piece: &mut Vec<u8>) -> io::Result<()> {
    piece.clear();
    file.take(PIECE).read_to_end(piece)?;
    file.read_until(b'\n', piece).map(drop)
}
