//! What the viewer's threads need so that a game's panic in one of them stops nothing else.

use std::panic::{self, AssertUnwindSafe};
use std::thread;

use anyhow::{Result, anyhow};
pub use daystep_replay::sync::lock;
use daystep_replay::sync::panic_text;

/// Does two pieces of work at once.
pub fn side_by_side<T: Send>(a: impl FnOnce() -> T + Send, b: impl FnOnce() -> T) -> (T, T) {
    thread::scope(|scope| {
        let (a, b) = (scope.spawn(a), b());
        (a.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), b)
    })
}

/// Makes a panic in `work` an error, which the page can show.
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|cause| Err(anyhow!("the game failed: {}", panic_text(&*cause))))
}
