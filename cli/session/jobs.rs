//! Slow work, done in order on a thread of its own, so that the ticks do not wait for it.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

type Job<T> = Box<dyn FnOnce() -> T + Send>;

pub struct Jobs<T> {
    jobs: Sender<Job<T>>,
    results: Receiver<T>,
    unfinished: usize,
}

impl<T: Send + 'static> Jobs<T> {
    /// The calling thread is unparked when a job is done.
    pub fn new() -> Self {
        let ((jobs, queue), (done, results)) = (mpsc::channel::<Job<T>>(), mpsc::channel());
        let session = thread::current();
        thread::spawn(move || {
            queue.into_iter().try_for_each(|job| done.send(job()).map(|()| session.unpark()))
        });
        Self { jobs, results, unfinished: 0 }
    }

    pub fn start(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        self.unfinished += 1;
        self.jobs.send(Box::new(job)).expect("an earlier job has panicked");
    }

    /// How many have been started whose results have not been taken.
    pub fn unfinished(&self) -> usize {
        self.unfinished
    }

    /// The next result, if it is there or if the caller `waits` for it.
    pub fn take(&mut self, waits: bool) -> Option<T> {
        let result = match self.results.try_recv() {
            Err(mpsc::TryRecvError::Empty) if !waits || self.unfinished == 0 => return None,
            ready => ready.or_else(|_| self.results.recv()).expect("a job has panicked"),
        };
        self.unfinished -= 1;
        Some(result)
    }
}
