//! `daystep view`: a page on which to scrub through a run, served or written as one file.
//!
//! The page computes no rule. It reads clips of the view, a survey of the whole run, events and
//! answers to "why?", in the same shapes from the server as from the data inside an offline file.

mod clip;
mod cursor;
mod log;
mod offline;
mod page;
mod run;
mod search;
mod server;
mod session;
mod survey;
mod why;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use daystep_replay::script::When;
use serde_json::json;

use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::output::{self, Content};
use crate::terminal;
use session::Session;

use crate::words::counted;

#[derive(clap::Args)]
pub struct Args {
    /// A recording, a script or a save
    file: PathBuf,

    /// Another, to show beside it from the first tick at which they part
    other: Option<PathBuf>,

    /// Write one file that works offline, instead of serving the page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Leave out what comes before this
    #[arg(long, value_name = "T")]
    from: Option<When>,

    /// End here; a script or a save plays on idle to reach it
    #[arg(long, value_name = "T")]
    until: Option<When>,

    /// Serve on this port of 127.0.0.1 [default: any that is free]
    #[arg(long, conflicts_with = "html")]
    port: Option<u16>,

    /// Print the address, and open no browser
    #[arg(long, conflicts_with = "html")]
    no_open: bool,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let json = call.json;
        let paths: Vec<&Path> = [&self.file].into_iter().chain(&self.other).map(|p| &**p).collect();
        let session = Session::open(&paths, self.from, self.until, call)?;
        match &self.html {
            Some(path) => write_file::<G>(&session, path, call),
            None => self.serve(session, json),
        }
    }

    fn serve(&self, session: Session, json: bool) -> Result<Outcome> {
        let server = server::Server::bind(self.port.unwrap_or(0))?;
        let url = server.url();
        terminal::announce(json, &json!({"url": url}), &url)?;
        if !json {
            terminal::note("serving the viewer; press Ctrl-C to stop");
        }
        if !self.no_open {
            // Some launchers return only when the browser does.
            std::thread::spawn(move || {
                if open::that(&url).is_err() {
                    terminal::warn(format_args!("no browser could be started; open {url} in one"));
                }
            });
        }
        Err(server.serve(session))
    }
}

fn write_file<G: Game>(session: &Session, path: &Path, call: &Invocation) -> Result<Outcome> {
    let json = call.json;
    let cannot_write = || format!("{}: cannot be written", path.display());
    let mut output = output::create::<G>(path, Content::Report, call)?;
    let offline::Export { html, stride, frames } = offline::export(session)?;
    output.write_all(html.as_bytes()).and_then(|()| output.commit()).with_context(cannot_write)?;

    let (first, last) = (session.first, session.last);
    if stride > 1 {
        terminal::note(format_args!(
            "thinned to one tick in {stride} to keep the file small; \
             a shorter span, with --from and --until, keeps more"
        ));
    }
    let (name, bytes) = (path.display().to_string(), html.len());
    // The page itself may be what standard output carries.
    if path.is_file() && !is_stdout(path) {
        let report = json!({
            "html": name, "bytes": bytes, "first_tick": first, "last_tick": last,
            "ticks": frames, "stride": stride,
        });
        let (ticks, size) = (counted(frames, "tick"), bytes.div_ceil(1000));
        terminal::announce(
            json,
            &report,
            &format!("wrote {name}: {ticks} from {first} to {last}, {size} kB"),
        )?;
    }
    let has_diverged = session.runs.iter().any(|run| lock(&run.survey).divergence.is_some());
    Ok(if has_diverged { Outcome::Failed } else { Outcome::Passed })
}

fn is_stdout(path: &Path) -> bool {
    same_file::Handle::stdout()
        .is_ok_and(|out| same_file::Handle::from_path(path).ok() == Some(out))
}

/// All that is shared here is only read from a run, so a thread that died spoils nothing.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
