//! What a Windows console needs beyond what the line editor and the signal handler do.

use std::{io, thread};

use winapi_util::console;

/// The console's modes, which are put back when this is dropped. The editor does so only when a
/// key ends its line, and a session may end without one.
pub struct Modes([Option<u32>; 2]);

impl Modes {
    pub fn keep() -> Self {
        Self([console::mode(io::stdin()).ok(), console::mode(io::stdout()).ok()])
    }
}

impl Drop for Modes {
    fn drop(&mut self) {
        let [input, output] = self.0;
        let _ = input.map(|mode| console::set_mode(io::stdin(), mode));
        let _ = output.map(|mode| console::set_mode(io::stdout(), mode));
    }
}

/// Calls `interrupt` when the window is closed. Windows ends the process as soon as a handler of
/// that returns, as ctrlc's does at once. tokio's never returns, which leaves the session five
/// seconds to write its files. The handler that was set last is called first, so set this last.
pub fn on_close(interrupt: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let mut closes = runtime.block_on(async { tokio::signal::windows::ctrl_close() })?;
    thread::spawn(move || {
        if runtime.block_on(closes.recv()).is_some() {
            interrupt();
        }
    });
    Ok(())
}
