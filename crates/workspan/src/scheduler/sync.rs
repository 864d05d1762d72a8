//! The primitives that the protocols use. Under `--cfg loom` they are loom's, so that the models
//! check the code that ships.

#[cfg(loom)]
pub(crate) use loom::{
    cell::UnsafeCell,
    sync::{Condvar, Mutex, MutexGuard, atomic},
    thread, thread_local,
};
#[cfg(not(loom))]
pub(crate) use std::{
    sync::{Condvar, Mutex, MutexGuard, atomic},
    thread, thread_local,
};

#[cfg(not(loom))]
pub(super) use boxcar::Vec as AppendOnly;
#[cfg(loom)]
pub(super) use fixed::AppendOnly;

/// A model has one caller, so its list of stations never grows.
#[cfg(loom)]
mod fixed {
    pub(in crate::scheduler) struct AppendOnly<T>(Vec<T>);

    impl<T> AppendOnly<T> {
        pub(in crate::scheduler) fn count(&self) -> usize {
            self.0.len()
        }

        pub(in crate::scheduler) fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
            self.0.iter().enumerate()
        }

        pub(in crate::scheduler) fn push(&self, _: T) -> usize {
            unreachable!("a second caller")
        }
    }

    impl<T> FromIterator<T> for AppendOnly<T> {
        fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
            Self(items.into_iter().collect())
        }
    }

    impl<T> std::ops::Deref for AppendOnly<T> {
        type Target = [T];

        fn deref(&self) -> &[T] {
            &self.0
        }
    }
}

/// Locks `mutex`. Poison is ignored, because the scheduler must not unwind past pending jobs.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    (mutex.lock()).unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// A cell with the interface of loom's.
#[cfg(not(loom))]
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

#[cfg(not(loom))]
impl<T> UnsafeCell<T> {
    #[inline(always)]
    pub(crate) fn new(value: T) -> Self {
        Self(value.into())
    }

    #[inline(always)]
    pub(crate) fn with_mut<R>(&self, access: impl FnOnce(*mut T) -> R) -> R {
        access(self.0.get())
    }
}

/// Keeps a value off its neighbours' cache lines, which some CPUs fetch in pairs.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Padded<T>(pub(super) T);

impl<T> std::ops::Deref for Padded<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}
