//! Memory that crosses the boundary: what a caller lends for one call, and what it is given to keep.

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use crate::status::{Failure, Outcome};

/// The caller's text. `text` is null or ends with a zero byte.
pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    unsafe { optional_text(text, name) }?.ok_or_else(|| Failure::null(name))
}

/// As [`text`], where null is allowed.
pub unsafe fn optional_text<'a>(text: *const c_char, name: &str) -> Outcome<Option<&'a str>> {
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str()).transpose();
    text.map_err(|error| {
        Failure::invalid(format_args!("`{name}` is not UTF-8 at byte {}", error.valid_up_to()))
    })
}

/// The caller's array. `items` is null or points to `count` of them.
pub unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        Ok(&[])
    } else if items.is_null() {
        Err(Failure::null(name))
    } else if count > isize::MAX.cast_unsigned() / size_of::<T>() {
        Err(Failure::invalid(format_args!("`{name}` cannot have {count} items: is that negative?")))
    } else {
        Ok(unsafe { slice::from_raw_parts(items, count) })
    }
}

/// The caller's variable, set to `blank` in case the call fails. `out` is null or can be written.
pub unsafe fn place<'a, T>(out: *mut T, blank: T) -> Outcome<&'a mut T> {
    if out.is_null() {
        return Err(Failure::null("out"));
    }
    unsafe {
        out.write(blank);
        Ok(&mut *out)
    }
}

/// Gives the caller the items that `make` returns. It is called only if they have somewhere to go.
pub unsafe fn give_array<T: Copy>(
    out: *mut *mut T,
    count: *mut usize,
    make: impl FnOnce() -> Outcome<Vec<T>>,
) -> Outcome {
    let (out, count) = unsafe { (place(out, ptr::null_mut()), place(count, 0)) };
    let (out, count) = (out?, count.map_err(|_| Failure::null("count"))?);
    let items = make()?;
    (*out, *count) = (copy(&items), items.len());
    Ok(())
}

/// As [`give_array`], for text.
pub unsafe fn give_text(out: *mut *mut c_char, make: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome {
    let out = unsafe { place(out, ptr::null_mut()) }?;
    *out = copy(&make()?).cast();
    Ok(())
}

fn copy<T: Copy>(items: &[T]) -> *mut T {
    assert!(align_of::<T>() <= align_of::<u64>());
    let start = allocate(size_of_val(items)).cast();
    // SAFETY: the block is new, and large and aligned enough.
    unsafe { ptr::copy_nonoverlapping(items.as_ptr(), start, items.len()) };
    start
}

/// Room for `bytes` and a zero after them. The word before it holds the length of the whole block,
/// so that a caller needs only the pointer to free it.
fn allocate(bytes: usize) -> *mut c_void {
    let mut words = vec![0_u64; bytes / size_of::<u64>() + 2].into_boxed_slice();
    words[0] = words.len() as u64;
    Box::into_raw(words).cast::<u64>().wrapping_add(1).cast()
}

/// Releases text, bytes or an array that daystep gave you. NULL is allowed.
#[no_mangle]
pub unsafe extern "C" fn daystep_free(given: *mut c_void) {
    if !given.is_null() {
        let words = given.cast::<u64>().wrapping_sub(1);
        drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(words, *words as usize)) });
    }
}

/// JavaScript can pass only what lies in the module's memory, so it asks for room there.
#[cfg(target_family = "wasm")]
#[no_mangle]
pub extern "C" fn daystep_allocate(bytes: usize) -> *mut c_void {
    allocate(bytes)
}
