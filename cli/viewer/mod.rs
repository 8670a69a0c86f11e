//! The viewer: a page on which to scrub through a run of any game, served or written as one file.
//!
//! The page computes no rule. It draws the game's [scene](crate::scene), and shows the game's own
//! answers, in the same shapes from the server as from the data inside an offline file.

mod clip;
mod comparison;
mod cursor;
mod events;
mod frame;
mod latest;
mod log;
mod offline;
mod page;
mod reasons;
mod requests;
mod run;
mod scan;
mod server;
mod session;
mod summary;
mod sync;
mod watch;
mod what_if;

use std::path::Path;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result};
use daystep_replay::playback::Playback;
use daystep_replay::recording::Recording;

use crate::game::Game;
use crate::{input, terminal};
use latest::Latest;
pub use offline::{Export, export};
pub use session::{Files, Session};
pub use watch::watch;

/// Serves a session from other threads, and gives the page's address. Port 0 is any that is free.
pub fn serve<G: Game>(session: Session<G>, port: u16) -> Result<(Arc<Latest<G>>, String)> {
    let latest = Arc::new(Latest::new(session)?);
    let served = Arc::clone(&latest);
    let url =
        server::start(port, Box::new(move |path, body| requests::answer(&served, path, body)))?;
    Ok((latest, url))
}

/// Shows a recording in a browser while it is being written, and gives the page's address.
pub fn follow<G: Game>(path: &Path) -> Result<String> {
    let name = input::name(path);
    let recording = Recording::recover(path).with_context(|| name.clone())?;
    let playback = Playback::<G>::tolerant(recording).with_context(|| name.clone())?;
    let (latest, url) =
        serve(Session::over(vec![run::Opened::new(name, playback)], None, None)?, 0)?;
    thread::spawn(move || {
        loop {
            thread::sleep(watch::INTERVAL);
            latest.grow();
        }
    });
    open_browser(url.clone());
    Ok(url)
}

pub fn open_browser(url: String) {
    // Some launchers return only when the browser does.
    thread::spawn(move || {
        if open::that(&url).is_err() {
            terminal::warn(format_args!("no browser could be started; open {url} in one"));
        }
    });
}
