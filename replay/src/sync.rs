//! What threads need so that a game's panic in one of them stops nothing else.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Takes a lock, even if a thread died while it held it. Nothing that is shared this way is ever
/// half changed while a game's code runs.
pub fn lock<T: ?Sized>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a panic said, or the error with which the world gave a tick up.
pub fn panic_text(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref().copied()).unwrap_or("no message");
    payload.downcast_ref::<std::io::Error>().map_or(text.into(), ToString::to_string)
}
