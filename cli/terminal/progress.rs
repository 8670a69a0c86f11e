//! A progress bar on standard error. It appears only on a terminal, and only once the work has
//! proved long.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Work that ends sooner than this needs no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// Threads may share one. The bar is wiped when it is dropped.
pub struct Progress {
    unit: &'static str,
    total: Option<u64>,
    done: AtomicU64,
    /// `None` if the bar must never show.
    started: Option<Instant>,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    /// For `total` steps, each one of `unit`, such as "ticks".
    pub fn new(unit: &'static str, total: u64) -> Self {
        let started = io::stderr().is_terminal().then(Instant::now);
        Self { unit, total: Some(total), done: AtomicU64::new(0), started, bar: OnceLock::new() }
    }

    /// For a search, whose length is not known.
    pub fn endless(unit: &'static str) -> Self {
        Self { total: None, ..Self::new(unit, 0) }
    }

    /// For work that prints as it goes. On a terminal, that output is progress enough.
    pub fn beside_output(unit: &'static str, total: u64) -> Self {
        let progress = Self::new(unit, total);
        Self { started: progress.started.filter(|_| !io::stdout().is_terminal()), ..progress }
    }

    pub fn advance(&self, steps: u64) {
        let Some(started) = self.started else { return };
        let done = self.done.fetch_add(steps, Ordering::Relaxed).saturating_add(steps);
        if started.elapsed() >= PATIENCE {
            self.bar.get_or_init(|| self.draw()).set_position(done);
        }
    }

    /// Takes the bar away while `print` writes to the terminal.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match self.bar.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    fn draw(&self) -> ProgressBar {
        let style = ProgressStyle::with_template(match self.total {
            Some(_) => "{bar:30} {human_pos}/{human_len} {msg}, {eta} left",
            None => "{spinner} {human_pos} {msg} in {elapsed}",
        });
        ProgressBar::with_draw_target(self.total, ProgressDrawTarget::stderr())
            .with_style(style.expect("the template is valid"))
            .with_message(self.unit)
            .with_finish(ProgressFinish::AndClear)
    }
}
