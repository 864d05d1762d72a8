//! Memory for tasks: a worker cuts them from a chunk, and whoever runs a chunk's last task frees it.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

const CHUNK_BYTES: usize = 8192 - 128;
/// The count of a new chunk. It exceeds any number of tasks, so cutting one need not write it.
const BIAS: usize = usize::MAX;

#[repr(C, align(16))]
struct Chunk {
    bytes: MaybeUninit<[u8; CHUNK_BYTES]>,
    holders: AtomicUsize,
}

/// Whether a task with a closure of type `T` is small and plain enough for a chunk.
pub(crate) const fn fits<T>() -> bool {
    size_of::<T>() <= CHUNK_BYTES / 16 && align_of::<T>() <= align_of::<Chunk>()
}

/// A claim on a chunk.
pub(crate) struct Share(NonNull<Chunk>);

impl Share {
    #[inline]
    fn release(&self, count: usize) {
        let holders = self.0.as_ptr().wrapping_byte_add(CHUNK_BYTES);
        // SAFETY: our claims keep the chunk alive until the subtraction.
        let holders = unsafe { &*holders.cast::<AtomicUsize>() };
        // Partner: itself, so that every use of the chunk comes before it is freed.
        if holders.fetch_sub(count, Ordering::AcqRel) == count {
            // SAFETY: it came from a box, and these were the last claims.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }

    /// Gives up the place that came with this share.
    #[inline]
    pub(crate) fn free(self) {
        self.release(1);
    }
}

pub(crate) struct Arena {
    chunk: Cell<Option<NonNull<Chunk>>>,
    /// Places are cut from the end, so this is also the offset of the last one.
    bytes_left: Cell<usize>,
    places: Cell<usize>,
}

// SAFETY: a chunk may be freed by any thread.
unsafe impl Send for Arena {}

impl Arena {
    #[inline]
    pub(super) const fn new() -> Self {
        Self {
            chunk: Cell::new(None),
            bytes_left: Cell::new(0),
            places: Cell::new(0),
        }
    }

    /// A place for a `T`, which is valid until the share is freed.
    #[inline]
    pub(crate) fn allocate<T>(&self) -> (NonNull<T>, Share) {
        assert!(size_of::<T>() <= CHUNK_BYTES && align_of::<T>() <= align_of::<Chunk>());
        let chunk = match self.chunk.get() {
            Some(chunk) if self.bytes_left.get() >= size_of::<T>() => chunk,
            _ => self.next_chunk(),
        };
        let offset = (self.bytes_left.get() - size_of::<T>()) & !(align_of::<T>() - 1);
        self.bytes_left.set(offset);
        self.places.set(self.places.get() + 1);
        // SAFETY: the offset is within the chunk's bytes.
        (unsafe { chunk.byte_add(offset) }.cast(), Share(chunk))
    }

    #[cold]
    fn next_chunk(&self) -> NonNull<Chunk> {
        self.retire();
        let chunk = NonNull::from(Box::leak(Box::<Chunk>::new_uninit())).cast::<Chunk>();
        let holders = chunk.as_ptr().wrapping_byte_add(CHUNK_BYTES);
        // SAFETY: that is the chunk's one field that needs a value. Writing the whole chunk would
        // copy its bytes in a debug build.
        unsafe { holders.cast::<AtomicUsize>().write(AtomicUsize::new(BIAS)) };
        self.chunk.set(Some(chunk));
        self.bytes_left.set(CHUNK_BYTES);
        chunk
    }

    #[inline]
    fn retire(&self) {
        if let Some(chunk) = self.chunk.take() {
            Share(chunk).release(BIAS - self.places.take());
        }
    }
}

impl Drop for Arena {
    #[inline]
    fn drop(&mut self) {
        self.retire();
    }
}

/// Lends `action` an arena for a thread that is no worker. It must run none of the user's code.
pub(crate) fn with_shared<R>(action: impl FnOnce(&Arena) -> R) -> R {
    static SHARED: Mutex<Arena> = Mutex::new(Arena::new());
    action(&SHARED.lock().unwrap_or_else(PoisonError::into_inner))
}
