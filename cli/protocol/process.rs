//! One running game. Threads do all the reading and writing, so whatever the game does, no call
//! here waits longer than its time limit.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use daystep_replay::{diff, text};
use serde::de::DeserializeOwned;

use super::family::Family;
use super::line;
use super::project::Program;
use daystep_replay::sync::lock;

/// Where a game may connect, in place of using its standard streams.
const ADDRESS: &str = "DAYSTEP_ADDRESS";
/// The first line that it must send there. It also tells a Rust game's binary to serve.
pub const SECRET: &str = "DAYSTEP_SECRET";

/// Enough that the game need not wait for daystep, and few enough for states of many megabytes.
const REPLIES_AHEAD: usize = 16;
const ERROR_LINES_KEPT: usize = 12;
const ERROR_LINE_BYTES: u64 = 4096;
/// How long a game gets to end by itself, or to say its secret.
const GRACE: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(2);

const STRAY: &str =
    "Standard output is for replies alone, so print anything else to standard error";
const UNFLUSHED: &str =
    "Either it is in an endless loop, or it does not end each reply with a newline and flush it";

/// Whether games' standard error is only kept for reports, as when they are made to fail on purpose.
pub static IS_MUTED: AtomicBool = AtomicBool::new(false);

/// The game died, hung, or broke the protocol. That is a failed check, and not bad input.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Misbehaviour(pub String);

pub struct Process {
    program: Arc<Program>,
    family: Family,
    requests: Sender<Vec<u8>>,
    /// It stays open, since an engine may take the end of its standard input as the order to quit.
    unused_pipe: Option<Sender<Vec<u8>>>,
    replies: Receiver<Vec<u8>>,
    errors: Arc<Mutex<VecDeque<String>>>,
    error_reader: JoinHandle<()>,
    /// Whether its last request was only a trial, so that its standard error is not passed on.
    is_in_trial: Arc<AtomicBool>,
    /// How many replies are yet to be read.
    pub owed: usize,
    /// Whether it has been given a world.
    pub is_used: bool,
    pub has_failed: bool,
}

impl Process {
    /// Starts the game, and gives its reply to `describe`.
    pub fn start<T: DeserializeOwned>(program: &Arc<Program>) -> Result<(Self, T)> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(anyhow::Error::msg)?;
        let secret = diff::hex(&secret);
        let mut command = Command::new(program.path());
        command.args(&program.words[1..]).env(SECRET, &secret);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        program.folder.as_ref().map(|folder| command.current_dir(folder));
        // Where nothing may listen, a game can still use its standard streams.
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).ok();
        if let Some(listener) = &listener {
            listener.set_nonblocking(true)?;
            command.env(ADDRESS, listener.local_addr()?.to_string());
        }
        let mut family =
            Family::spawn(&mut command).with_context(|| format!("cannot run `{program}`"))?;
        let child = &mut family.child;
        let (input, output) = (child.stdin.take(), child.stdout.take());
        let ((input, output), error) = input.zip(output).zip(child.stderr.take()).expect("piped");
        let (errors, is_in_trial) = Default::default();
        let mut process = Self {
            program: program.clone(),
            family,
            requests: writer(input),
            unused_pipe: None,
            replies: reader(BufReader::new(output)),
            error_reader: pass_errors(error, Arc::clone(&errors), Arc::clone(&is_in_trial)),
            is_in_trial,
            errors,
            owed: 0,
            is_used: false,
            has_failed: false,
        };
        let description = process.greet(listener.as_ref(), &secret)?;
        Ok((process, description))
    }

    /// Asks `describe` over the pipe, or over a connection if the game makes one first. An engine
    /// prints before it connects, so a stray line is a fault only once the pipe has been chosen.
    fn greet<T: DeserializeOwned>(
        &mut self,
        listener: Option<&TcpListener>,
        secret: &str,
    ) -> Result<T, Misbehaviour> {
        const DESCRIBE: &[u8] = b"{\"ask\":\"describe\"}\n";
        let (deadline, mut stray) = (Instant::now() + self.program.timeout, None);
        self.send(DESCRIBE.into());
        let first = loop {
            if let Some((input, output)) = listener.and_then(|it| accept(it, secret)) {
                let printed = std::mem::replace(&mut self.replies, reader(output));
                thread::spawn(|| printed.into_iter().for_each(|line| pass_on(&line)));
                self.unused_pipe = Some(std::mem::replace(&mut self.requests, writer(input)));
                self.owed = 0;
                self.send(DESCRIBE.into());
                return self.receive("describe");
            }
            match self.replies.recv_timeout(POLL) {
                Ok(reply) if line::is_object(&reply) => break Ok(reply),
                Ok(printed) => drop(stray.get_or_insert(printed)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(ended) => break Err(ended),
            }
            if Instant::now() > deadline {
                break Err(RecvTimeoutError::Timeout);
            }
        };
        self.read(stray.map_or(first, Ok), "describe")
    }

    /// Sends one line, with its end. It never waits.
    pub fn send(&mut self, request: Vec<u8>) {
        self.is_in_trial.store(daystep_replay::recording::is_in_trial(), Ordering::Relaxed);
        self.owed += 1;
        // If the game has gone, the wait for its reply says so.
        let _ = self.requests.send(request);
    }

    /// The next reply. `asked` says what it answers, for a report.
    pub fn receive<T: DeserializeOwned>(&mut self, asked: &str) -> Result<T, Misbehaviour> {
        let reply = self.replies.recv_timeout(self.program.timeout);
        self.read(reply, asked)
    }

    /// Drops the replies that are owed, if they come about as soon as a new process would.
    pub fn discard_replies(&mut self) {
        let deadline = Instant::now() + GRACE / 10;
        while self.owed > 0
            && let Some(left) = deadline.checked_duration_since(Instant::now())
            && self.replies.recv_timeout(left).is_ok()
        {
            self.owed -= 1;
        }
    }

    fn read<T: DeserializeOwned>(
        &mut self,
        reply: Result<Vec<u8>, RecvTimeoutError>,
        asked: &str,
    ) -> Result<T, Misbehaviour> {
        self.owed = self.owed.saturating_sub(1);
        let problem = match reply {
            Ok(reply) => match line::parse(&reply) {
                Ok(reply) => return Ok(reply),
                Err(error) if line::is_object(&reply) => format!("its reply {error}"),
                Err(error) => format!("its reply {error}\n{STRAY}"),
            },
            Err(RecvTimeoutError::Timeout) => {
                let seconds = self.program.timeout.as_secs_f64();
                format!("it was silent for {seconds} s\n{UNFLUSHED}")
            }
            Err(RecvTimeoutError::Disconnected) => match self.await_end() {
                Some(status) => format!("it ended ({status})"),
                None => "it closed its output".into(),
            },
        };
        Err(self.fail(asked, &problem))
    }

    /// Ends the game, and reports `problem` with the end of its standard error.
    pub fn fail(&mut self, asked: &str, problem: &str) -> Misbehaviour {
        self.has_failed = true;
        self.family.end();
        until(|| self.error_reader.is_finished().then_some(()));
        let mut report = format!("`{}` failed at {asked}: {problem}", self.program);
        let errors = lock(&self.errors);
        if !errors.is_empty() {
            report += "\nIts standard error ends:";
            report.extend(errors.iter().map(|line| format!("\n  {line}")));
        }
        Misbehaviour(report)
    }

    fn await_end(&mut self) -> Option<ExitStatus> {
        until(|| self.family.child.try_wait().ok().flatten())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        (self.requests, self.unused_pipe) = (mpsc::channel().0, None);
        if self.owed == 0 {
            self.await_end();
        }
    }
}

fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + GRACE;
    loop {
        match attempt() {
            None if Instant::now() < deadline => thread::sleep(POLL),
            result => return result,
        }
    }
}

/// A connection whose first line is the secret. Any other is dropped.
fn accept(listener: &TcpListener, secret: &str) -> Option<(TcpStream, BufReader<TcpStream>)> {
    let stream = listener.accept().ok()?.0;
    stream.set_nonblocking(false).and(stream.set_read_timeout(Some(GRACE))).ok()?;
    let (mut output, mut said) = (BufReader::new(stream.try_clone().ok()?), Vec::new());
    output.by_ref().take(2 * secret.len() as u64).read_until(b'\n', &mut said).ok()?;
    stream.set_read_timeout(None).and(stream.set_nodelay(true)).ok()?;
    // Hashes are compared in constant time.
    (blake3::hash(line::trim(&said)) == blake3::hash(secret.as_bytes())).then_some((stream, output))
}

fn writer(to: impl Write + Send + 'static) -> Sender<Vec<u8>> {
    let (requests, queue) = mpsc::channel::<Vec<u8>>();
    thread::spawn(move || {
        let mut to = BufWriter::new(to);
        queue.iter().try_for_each(|first| {
            let mut ready = std::iter::once(first).chain(queue.try_iter());
            ready.try_for_each(|request| to.write_all(&request)).and_then(|()| to.flush())
        })
    });
    requests
}

fn reader(mut from: impl BufRead + Send + 'static) -> Receiver<Vec<u8>> {
    let (queue, replies) = mpsc::sync_channel(REPLIES_AHEAD);
    thread::spawn(move || {
        let lines = std::iter::from_fn(|| line::read(&mut from).ok()?);
        lines.filter(|it| !line::trim(it).is_empty()).try_for_each(|it| queue.send(it))
    });
    replies
}

fn pass_errors(
    from: impl Read + Send + 'static,
    kept: Arc<Mutex<VecDeque<String>>>,
    is_in_trial: Arc<AtomicBool>,
) -> JoinHandle<()> {
    thread::spawn(move || {
        let (mut from, mut line) = (BufReader::new(from), Vec::new());
        while let Ok(1..) = from.by_ref().take(ERROR_LINE_BYTES).read_until(b'\n', &mut line) {
            if !is_in_trial.load(Ordering::Relaxed) {
                pass_on(&line);
            }
            let mut kept = lock(&kept);
            if kept.len() == ERROR_LINES_KEPT {
                kept.pop_front();
            }
            kept.push_back(line::quote(&std::mem::take(&mut line)));
        }
    })
}

/// A game may print what its players typed, so none of it may steer the terminal.
fn pass_on(line: &[u8]) {
    if !IS_MUTED.load(Ordering::Relaxed) {
        let line = String::from_utf8_lossy(line).replace('\t', "    ");
        let _ = writeln!(std::io::stderr(), "{}", text::safe(line.trim_end()));
    }
}
