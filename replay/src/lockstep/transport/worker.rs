//! The two threads that keep an end of the transport going while its game is busy: one reads the
//! socket, and one keeps the time.

use crate::sync::lock;
use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

/// How long the transport's timers may go without a look.
const TIMER: Duration = Duration::from_millis(10);
/// How long a read waits, and so how long a socket outlives its end.
pub(super) const READ_TIMEOUT: Duration = Duration::from_millis(200);

/// An end of the transport with its clock, as the game and the threads share it.
pub(super) struct Shared<T> {
    end: Mutex<T>,
    opened: Instant,
    is_stopped: AtomicBool,
}

impl<T: Send + 'static> Shared<T> {
    pub fn new(end: T) -> Arc<Self> {
        Arc::new(Self { end: Mutex::new(end), opened: Instant::now(), is_stopped: false.into() })
    }

    pub fn now_ms(&self) -> u64 {
        self.opened.elapsed().as_millis() as u64
    }

    /// Gives the end with the time, which is read under the lock so that it never goes back.
    pub fn lock(&self) -> (MutexGuard<'_, T>, u64) {
        (lock(&self.end), self.now_ms())
    }

    /// Calls `read` over and over, and `transmit` on a timer, until it is stopped. The calling
    /// thread is unparked each time that `read` succeeds.
    pub fn serve(
        self: &Arc<Self>,
        mut read: impl FnMut(&Self) -> io::Result<()> + Send + 'static,
        transmit: fn(&mut T, u64),
    ) -> io::Result<()> {
        let game = thread::current();
        self.repeat(move |shared| match read(shared) {
            Ok(()) => game.unpark(),
            Err(error) if is_port_closed(&error) => {}
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
            // A route may come back; if it does not, the silence ends the connection.
            Err(_) => thread::sleep(TIMER / 10),
        })?;
        self.repeat(move |shared| {
            thread::sleep(TIMER);
            let (mut end, now_ms) = shared.lock();
            transmit(&mut end, now_ms);
        })
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    fn repeat(self: &Arc<Self>, mut work: impl FnMut(&Self) + Send + 'static) -> io::Result<()> {
        let shared = self.clone();
        let run = move || {
            while !shared.is_stopped.load(Ordering::Relaxed) {
                work(&shared);
            }
        };
        thread::Builder::new().name("lockstep".into()).spawn(run).map(drop)
    }
}

/// Whether an earlier datagram came back from a closed port. Windows calls that a reset, and
/// reports it even to a socket that listens for everyone.
pub(super) fn is_port_closed(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset)
}
