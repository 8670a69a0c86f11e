//! Tells whether a program is still writing a file. The system ends a claim when its holder ends,
//! however that happens, so a crash never leaves a name blocked. A claim never hinders a reader.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

/// Makes a new file, claimed until it is closed or [released](release).
pub(super) fn create(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    // A lock on Windows would keep readers out too. This lets others read, rename and delete.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0x1 | 0x4);
    let file = options.open(path)?;
    if cfg!(unix) {
        // It waits only for a `check` that is under way. Some file systems have no locks.
        let _ = file.lock();
    }
    Ok(file)
}

/// Closing is not enough on Unix, where a child process that is being started shares the lock.
pub(super) fn release(file: &File) {
    if cfg!(unix) {
        let _ = file.unlock();
    }
}

/// Refuses a file that is claimed.
pub(super) fn check(path: &Path) -> io::Result<()> {
    const SHARING_VIOLATION: i32 = 32;
    // Opening a pipe would wait for its other end.
    let is_claimed = path.is_file()
        && match OpenOptions::new().read(true).write(cfg!(windows)).open(path) {
            Ok(file) if cfg!(unix) => {
                matches!(file.try_lock_shared(), Err(std::fs::TryLockError::WouldBlock))
            }
            Ok(_) => false,
            Err(error) => cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION),
        };
    if is_claimed {
        return Err(io::Error::new(
            io::ErrorKind::ResourceBusy,
            "another program is still writing it",
        ));
    }
    Ok(())
}
