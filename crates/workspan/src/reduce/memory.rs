//! Keeping memory busy in both directions during a scan that outgrows the cache: reading ahead, and
//! *streaming* stores, which do not first read the line that they overwrite.

pub(super) use platform::{finish_streaming, prefetch, stream};

pub(super) fn can_stream<T>(output: &[T]) -> bool {
    output.as_ptr().addr().is_multiple_of(16)
}

#[cfg(target_arch = "x86_64")]
mod platform {
    use std::arch::x86_64::{__m128i, _MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm_stream_si128};

    use fearless_simd::{Simd, u8x32};

    #[inline(always)]
    pub fn prefetch<T>(values: &[T], bytes_ahead: usize) {
        let address = values.as_ptr().cast::<i8>().wrapping_add(bytes_ahead);
        // SAFETY: a prefetch is a hint, which may name any address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address) };
    }

    /// # Safety
    /// `target` must be valid for 32 bytes and aligned to 16, and be left alone until this thread
    /// calls [`finish_streaming`].
    #[inline(always)]
    pub unsafe fn stream<S: Simd>(bytes: u8x32<S>, target: *mut u8) {
        let (low, high) = bytes.simd.split_u8x32(bytes);
        let target = target.cast::<__m128i>();
        // SAFETY: the caller's promise.
        unsafe { _mm_stream_si128(target, low.into()) };
        // SAFETY: likewise.
        unsafe { _mm_stream_si128(target.wrapping_add(1), high.into()) };
    }

    /// Orders the streamed stores before the release by which a task hands back its output.
    #[inline(always)]
    pub fn finish_streaming() {
        // SAFETY: every x86-64 CPU has SSE.
        unsafe { _mm_sfence() };
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod platform {
    use fearless_simd::{Simd, u8x32};

    pub fn prefetch<T>(_: &[T], _: usize) {}

    /// # Safety
    /// `target` must be valid for 32 bytes.
    #[inline(always)]
    pub unsafe fn stream<S: Simd>(bytes: u8x32<S>, target: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { target.cast::<[u8; 32]>().write(*bytes) };
    }

    pub fn finish_streaming() {}
}
