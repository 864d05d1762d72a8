//! Stands between the program and the runtime's functions that begin a parallel region.
//!
//! The runtime reports only their return address. Where the region ends its function, optimised
//! code jumps to them, and that address is in the caller. Their argument, the function that the
//! compiler made of the region's body, is always at the right line.

use std::cell::Cell;

thread_local! {
    static BODY: Cell<usize> = const { Cell::new(0) };
}

/// The body of the region that this thread is beginning, where that was seen.
pub fn take_body() -> Option<usize> {
    Some(BODY.take()).filter(|&address| address != 0)
}

/// One of the functions is variadic, so the arguments can be passed on only in assembly.
#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::ffi::CString;
    use std::sync::LazyLock;

    macro_rules! stand_in_for {
        ($($name:ident: body in $register:literal,)*) => {$(
            // SAFETY: it notes the body, and then jumps to the original with the stack and all
            // integer arguments as it found them. None of the functions takes a float.
            #[unsafe(no_mangle)]
            #[unsafe(naked)]
            unsafe extern "C" fn $name() {
                extern "C" fn note(body: usize) -> usize {
                    static ORIGINAL: LazyLock<usize> = LazyLock::new(|| {
                        let name = CString::new(stringify!($name)).unwrap_or_default();
                        super::super::original(&name) as usize
                    });
                    super::BODY.set(body);
                    *ORIGINAL
                }
                // Seven pushes and the return address leave the stack aligned for the call.
                std::arch::naked_asm!(
                    "push rdi; push rsi; push rdx; push rcx; push r8; push r9; push rax",
                    concat!("mov rdi, ", $register),
                    "call {note}",
                    "mov r11, rax",
                    "pop rax; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
                    "jmp r11",
                    note = sym note,
                )
            }
        )*};
    }

    stand_in_for! {
        __kmpc_fork_call: body in "rdx",
        GOMP_parallel: body in "rdi",
        GOMP_parallel_reductions: body in "rdi",
        GOMP_parallel_sections: body in "rdi",
        GOMP_parallel_loop_static: body in "rdi",
        GOMP_parallel_loop_dynamic: body in "rdi",
        GOMP_parallel_loop_guided: body in "rdi",
        GOMP_parallel_loop_runtime: body in "rdi",
        GOMP_parallel_loop_nonmonotonic_dynamic: body in "rdi",
        GOMP_parallel_loop_nonmonotonic_guided: body in "rdi",
        GOMP_parallel_loop_nonmonotonic_runtime: body in "rdi",
        GOMP_parallel_loop_maybe_nonmonotonic_runtime: body in "rdi",
    }
}
