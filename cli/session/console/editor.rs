//! The console on a terminal: a status line and a prompt with history and completion. All output
//! goes through the line editor, which prints it above them and so keeps what is being typed.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustyline::completion::{Completer, longest_common_prefix};
use rustyline::highlight::Highlighter;
use rustyline::history::DefaultHistory;
use rustyline::{ColorMode, CompletionType, Config, Context, ExternalPrinter};

use super::completion::Completion;
use super::input::{Input, Keyboard};
use super::request::Request;
use crate::terminal::DIM;

/// Its first line is a placeholder, over which the status is drawn.
const PROMPT: &str = "\n> ";
/// Up a line and down again: printing this only redraws the prompt.
const REDRAW: &str = "\x1bM\n";
/// The editor prints nothing while it searches the history. Until then this much can wait.
const QUEUE: usize = 8192;

pub struct Editor {
    texts: SyncSender<Option<String>>,
    status: Arc<Mutex<String>>,
    closing: Arc<AtomicBool>,
    reader: JoinHandle<()>,
    printer: JoinHandle<()>,
    #[cfg(windows)]
    modes: super::windows::Modes,
}

impl Editor {
    /// Fails on a terminal that cannot move its cursor.
    pub fn open(keyboard: Keyboard, completion: Completion) -> rustyline::Result<Self> {
        #[cfg(windows)]
        let modes = super::windows::Modes::keep();
        let config = Config::builder()
            .auto_add_history(true)
            .max_history_size(1000)?
            .completion_type(CompletionType::List)
            // The status is drawn as a highlight, so it must be on even without colour.
            .color_mode(ColorMode::Forced)
            .build();
        let (status, closing) = <(Arc<Mutex<String>>, Arc<AtomicBool>)>::default();
        let mut editor = rustyline::Editor::<_, DefaultHistory>::with_config(config)?;
        let mut above = editor.create_external_printer()?;

        let words = completion.words.clone();
        let (texts, queue) = mpsc::sync_channel(QUEUE);
        editor.set_helper(Some(Helper {
            completion,
            status: status.clone(),
            texts: texts.clone(),
        }));
        let printer = thread::spawn(move || {
            // The editor holds one text unprinted, so two more prove that the last is on screen.
            let texts = queue.into_iter().map_while(|text| text);
            let _ = texts.chain([REDRAW.into(), REDRAW.into()]).try_for_each(|it| above.print(it));
        });
        let closed = closing.clone();
        let reader = thread::spawn(move || {
            while !closed.load(Ordering::Relaxed) {
                let Ok(text) = editor.readline(PROMPT) else { return keyboard.interrupt() };
                // A paste may hold many lines.
                text.lines().for_each(|line| keyboard.send(Input::Line(line.into())));
                if words.request(&text) == Some(Ok(Request::Quit)) {
                    return;
                }
            }
        });
        Ok(Self {
            texts,
            status,
            closing,
            reader,
            printer,
            #[cfg(windows)]
            modes,
        })
    }

    /// A writer whose text appears above the prompt each time that it is flushed.
    pub fn writer(&self) -> Above {
        Above { texts: self.texts.clone(), unsent: Vec::new() }
    }

    pub fn set_status(&self, text: &str) {
        // It must not wrap, since the editor believes its line to be empty.
        let line = format!("\x1b[?7l{}\x1b[?7h", styled(format!("{DIM}{text}{DIM:#}")));
        let Ok(mut status) = self.status.lock() else { return };
        if *status != line {
            *status = line;
            let _ = self.texts.try_send(Some(REDRAW.into()));
        }
    }

    /// Prints what is left, and gives the terminal back as it was.
    pub fn close(self) {
        let _ = self.texts.try_send(None);
        wait_for(&self.printer, || {});
        self.closing.store(true, Ordering::Relaxed);
        // Nothing but a key or this signal makes the editor return and leave raw mode.
        #[cfg(unix)]
        wait_for(&self.reader, || {
            let _ = nix::sys::signal::raise(nix::sys::signal::SIGINT);
        });
        #[cfg(windows)]
        drop((self.reader, self.modes));
    }
}

/// Nudges a thread until it ends, for at most a second.
fn wait_for(thread: &JoinHandle<()>, nudge: impl Fn()) {
    let start = Instant::now();
    while !thread.is_finished() && start.elapsed() < Duration::from_secs(1) {
        nudge();
        thread::sleep(Duration::from_millis(10));
    }
}

/// Drops the colours from `text` if the user wants none.
fn styled(text: String) -> String {
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => anstream::adapter::strip_str(&text).to_string(),
        _ => text,
    }
}

pub struct Above {
    texts: SyncSender<Option<String>>,
    unsent: Vec<u8>,
}

impl Write for Above {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unsent.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.unsent.is_empty() {
            return Ok(());
        }
        let text = String::from_utf8_lossy(&std::mem::take(&mut self.unsent)).into_owned();
        self.texts.send(Some(styled(text))).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

struct Helper {
    completion: Completion,
    status: Arc<Mutex<String>>,
    texts: SyncSender<Option<String>>,
}

impl Completer for Helper {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let (start, names) = self.completion.complete(&line[..at]);
        // The editor's own list would hold up all output, and lose a row to the status line.
        if names.len() > 1 {
            let _ = self.texts.try_send(Some(columns(&names)));
        }
        let shared = longest_common_prefix(&names).filter(|shared| shared.len() >= at - start);
        Ok((start, shared.map(Into::into).into_iter().collect()))
    }
}

/// Lays names out in rows that fit 80 columns.
fn columns(names: &[String]) -> String {
    let width = names.iter().map(String::len).max().unwrap_or(0) + 1;
    let row = |names: &[String]| {
        let cells: Vec<_> = names.iter().map(|name| format!("{name:width$}")).collect();
        format!("{}\n", cells.concat().trim_end())
    };
    names.chunks((80 / width).max(1)).map(row).collect()
}

impl Highlighter for Helper {
    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, ours: bool) -> Cow<'b, str> {
        match self.status.lock() {
            Ok(status) if ours => format!("{status}{prompt}").into(),
            _ => prompt.into(),
        }
    }
}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;
}

impl rustyline::validate::Validator for Helper {}

impl rustyline::Helper for Helper {}
