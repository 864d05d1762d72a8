//! Stands between the program and the runtime's functions that hand out a loop's chunks.
//!
//! libomp 14 has no event for a chunk. clang's code calls these functions, and so do libomp's own
//! entry points for gcc's code. A preloaded library's definitions come first for both.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use super::{original, record};
use crate::recorder::Event;

macro_rules! stand_in_for {
    ($name:ident, $symbol:literal, $bound:ty, $stride:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            source: *const c_void,
            thread: i32,
            is_last: *mut i32,
            lower: *mut $bound,
            upper: *mut $bound,
            stride: *mut $stride,
        ) -> c_int {
            type Next = unsafe extern "C" fn(
                *const c_void,
                i32,
                *mut i32,
                *mut $bound,
                *mut $bound,
                *mut $stride,
            ) -> c_int;
            static NEXT: OnceLock<Next> = OnceLock::new();
            let next = NEXT.get_or_init(|| {
                // SAFETY: the runtime's function of this name has this signature.
                unsafe { std::mem::transmute::<*mut c_void, Next>(original($symbol)) }
            });
            // SAFETY: these are the caller's arguments to that function.
            let has_chunk = unsafe { next(source, thread, is_last, lower, upper, stride) };
            if has_chunk != 0 {
                // SAFETY: the runtime has just written the chunk's first iteration there.
                let first = i128::from(unsafe { *lower });
                // SAFETY: and its stride there, unless the pointer is null.
                let counts_down = unsafe { stride.as_ref() }.is_some_and(|&stride| stride < 0);
                record(Event::Chunk(if counts_down { -first } else { first }));
            }
            has_chunk
        }
    };
}

stand_in_for!(__kmpc_dispatch_next_4, c"__kmpc_dispatch_next_4", i32, i32);
stand_in_for!(
    __kmpc_dispatch_next_4u,
    c"__kmpc_dispatch_next_4u",
    u32,
    i32
);
stand_in_for!(__kmpc_dispatch_next_8, c"__kmpc_dispatch_next_8", i64, i64);
stand_in_for!(
    __kmpc_dispatch_next_8u,
    c"__kmpc_dispatch_next_8u",
    u64,
    i64
);
