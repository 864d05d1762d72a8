//! An asymmetric fence: [`light`] costs nothing, and [`heavy`] makes every running thread of the
//! process execute a full fence. Only Linux has one; elsewhere it is never [`ready`].

pub(super) use system::{heavy, light, prepare, ready};

#[cfg(all(target_os = "linux", not(loom)))]
mod system {
    use std::sync::Once;
    use std::sync::atomic::{AtomicBool, Ordering, compiler_fence};

    static READY: AtomicBool = AtomicBool::new(false);

    fn membarrier(command: libc::c_int) -> bool {
        // SAFETY: the call takes no pointers.
        unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
    }

    fn register() {
        let registered = membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
        READY.store(registered, Ordering::Release);
    }

    /// Asks the kernel for the fence. That is immediate in a process with one thread and takes
    /// 10 to 20 ms in any other, where it is therefore done in the background.
    pub(in crate::scheduler) fn prepare() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            let threads = std::fs::read_dir("/proc/self/task").map(Iterator::count);
            if matches!(threads, Ok(1)) || std::thread::Builder::new().spawn(register).is_err() {
                register();
            }
        });
    }

    /// Whether [`heavy`] can be expected to work.
    #[inline]
    pub(in crate::scheduler) fn ready() -> bool {
        READY.load(Ordering::Acquire)
    }

    #[inline(always)]
    pub(in crate::scheduler) fn light() {
        compiler_fence(Ordering::SeqCst);
    }

    /// Returns whether it worked: a sandbox may begin to refuse it at any time.
    #[must_use]
    pub(in crate::scheduler) fn heavy() -> bool {
        let worked = membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED);
        if !worked {
            READY.store(false, Ordering::Relaxed);
        }
        worked
    }
}

#[cfg(not(any(target_os = "linux", loom)))]
mod system {
    pub(in crate::scheduler) fn prepare() {}

    #[inline]
    pub(in crate::scheduler) fn ready() -> bool {
        false
    }

    #[inline(always)]
    pub(in crate::scheduler) fn light() {}

    pub(in crate::scheduler) fn heavy() -> bool {
        false
    }
}

/// The model is a full fence on both sides.
#[cfg(loom)]
pub(super) mod system {
    use loom::sync::atomic::{Ordering, fence};

    std::thread_local! {
        /// Set by each model. All of a model's threads run on one thread of the system.
        pub(in crate::scheduler) static READY: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
    }

    pub(in crate::scheduler) fn prepare() {}

    pub(in crate::scheduler) fn ready() -> bool {
        READY.get()
    }

    pub(in crate::scheduler) fn light() {
        if ready() {
            fence(Ordering::SeqCst);
        }
    }

    pub(in crate::scheduler) fn heavy() -> bool {
        light();
        ready()
    }
}
