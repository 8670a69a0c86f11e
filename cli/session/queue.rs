//! Output that a thread of its own writes, so that the ticks wait for no disk, pipe or terminal.

use daystep_replay::sync::lock;
use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// With this much unwritten, the session does wait, rather than fill the memory.
const QUEUE_BYTES: usize = 64 << 20;

/// A writer that hands its bytes to the thread when it is flushed. A write that fails there is the
/// error of every later flush.
pub struct Queue<W> {
    unflushed: Vec<u8>,
    shared: Arc<Shared<W>>,
}

struct Shared<W> {
    sink: Mutex<Option<W>>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    bytes: Vec<u8>,
    is_writing: bool,
    /// Whether the writing has been waited for in vain, and has not caught up since.
    is_slow: bool,
    is_closed: bool,
    error: Option<io::Error>,
}

impl State {
    fn is_busy(&self) -> bool {
        self.error.is_none() && (self.is_writing || !self.bytes.is_empty())
    }

    fn result(&self) -> io::Result<()> {
        self.error.as_ref().map_or(Ok(()), |it| Err(io::Error::new(it.kind(), it.to_string())))
    }
}

impl<W: Write + Send + 'static> Queue<W> {
    pub fn new(sink: W) -> Self {
        let (state, changed) = Default::default();
        let shared = Arc::new(Shared { sink: Mutex::new(Some(sink)), state, changed });
        let writer = shared.clone();
        thread::spawn(move || writer.write_until_closed());
        Self { unflushed: Vec::new(), shared }
    }

    /// Another writer to the same queue.
    pub fn writer(&self) -> Self {
        Self { unflushed: Vec::new(), shared: self.shared.clone() }
    }

    /// Waits until all that was flushed has been written.
    pub fn drain(&self) -> io::Result<()> {
        self.shared.wait_while(State::is_busy).result()
    }

    /// Gives what was flushed a moment to be written, so that another output's text comes after it.
    pub fn settle(&self) {
        let Shared { state, changed, .. } = &*self.shared;
        let moment = Duration::from_millis(20);
        let waited =
            changed.wait_timeout_while(lock(state), moment, |it| it.is_busy() && !it.is_slow);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.is_slow = state.is_busy();
    }

    pub fn with_sink<T>(&self, work: impl FnOnce(&mut W) -> T) -> Option<T> {
        lock(&self.shared.sink).as_mut().map(work)
    }

    /// Writes what was flushed, ends the thread, and gives the sink back the first time.
    pub fn close(&self) -> io::Result<Option<W>> {
        let drained = self.drain();
        lock(&self.shared.state).is_closed = true;
        self.shared.changed.notify_all();
        let sink = lock(&self.shared.sink).take();
        drained.map(|()| sink)
    }
}

impl<W> Write for Queue<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unflushed.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut state = self.shared.wait_while(|it| it.is_busy() && it.bytes.len() > QUEUE_BYTES);
        state.result().inspect_err(|_| self.unflushed.clear())?;
        if !self.unflushed.is_empty() {
            state.bytes.append(&mut self.unflushed);
            self.shared.changed.notify_all();
        }
        Ok(())
    }
}

impl<W> Shared<W> {
    fn wait_while(&self, condition: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_while(lock(&self.state), |state| condition(state));
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

impl<W: Write> Shared<W> {
    fn write_until_closed(&self) {
        loop {
            let mut state = self.wait_while(|it| !it.is_busy() && !it.is_closed);
            if state.is_closed {
                return;
            }
            let bytes = std::mem::take(&mut state.bytes);
            state.is_writing = true;
            drop(state);
            let written = lock(&self.sink).as_mut().map(|it| it.write_all(&bytes).and(it.flush()));
            let mut state = lock(&self.state);
            (state.is_writing, state.error) = (false, written.and_then(Result::err));
            state.is_slow &= state.is_busy();
            self.changed.notify_all();
        }
    }
}
