//! The program and the libraries that are loaded, and which of them an address is in.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::path::PathBuf;

use workspan_dag::folded::Site;

/// One ELF file in memory.
pub struct Binary {
    pub path: String,
    /// What the loader added to the file's own addresses.
    bias: usize,
    pub extent: Range<usize>,
}

/// All that are loaded now.
pub fn loaded() -> Vec<Binary> {
    let mut binaries = Vec::new();
    // SAFETY: `add` takes its last argument as this vector, which nothing else uses meanwhile.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut binaries).cast()) };
    binaries
}

unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
    // SAFETY: the loader's description is valid during the call.
    let info = unsafe { &*info };
    // SAFETY: its name is a C string, which is empty for the program.
    let name = unsafe { CStr::from_ptr(info.dlpi_name) }.to_string_lossy();
    // SAFETY: it has this many headers.
    let headers = unsafe { std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
    // SAFETY: `loaded` passes its vector.
    let list = unsafe { &mut *list.cast::<Vec<Binary>>() };
    let segments = headers.iter().filter(|h| h.p_type == libc::PT_LOAD);
    let start = segments.clone().map(|h| h.p_vaddr).min().unwrap_or(0) as usize;
    let end = segments.map(|h| h.p_vaddr + h.p_memsz).max().unwrap_or(0) as usize;
    let path = PathBuf::from(if name.is_empty() {
        "/proc/self/exe"
    } else {
        &name
    });
    let bias = info.dlpi_addr as usize;
    if let Ok(path) = path.canonicalize() {
        list.push(Binary {
            path: path.to_string_lossy().into_owned(),
            bias,
            extent: bias.wrapping_add(start)..bias.wrapping_add(end),
        });
    }
    0
}

/// Turns each site's return address into a binary and an address of the call in that file.
pub fn place(sites: &mut [Site], binaries: &[Binary]) {
    for place in sites.iter_mut().map(|site| &mut site.place) {
        let address = place.address.unwrap_or(0) as usize;
        if let Some(binary) = binaries.iter().find(|b| b.extent.contains(&address)) {
            place.file.clone_from(&binary.path);
            place.address = Some((address.wrapping_sub(binary.bias) - 1) as u64);
        }
    }
}
