//! The commands that play in real time: alone, as a host, or as a peer. All three run one loop.

mod console;
mod files;
mod hosting;
mod joining;
mod link;
mod mismatch;
mod obey;
mod pace;
mod run;
mod socket;
mod status;
mod transport;
mod wall_clock;

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::{NonEmptyStringValueParser, RangedU64ValueParser};
use daystep_replay::lockstep::MAX_PEERS;
use daystep_replay::script::{Script, When};
use daystep_replay::{Simulation, flat};
use daystep_sim::World;

use crate::{Outcome, play, terminal};
use files::Files;
use hosting::Hosting;
use joining::Joining;
use link::Role;
use pace::Speed;
use run::Session;

use crate::words::counted;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play in real time, with a console
    Live {
        #[command(flatten)]
        start: Start,
        #[command(flatten)]
        options: Options,
    },
    /// Play in real time, in lockstep with peers that join
    Host {
        /// Where to listen, on UDP; 0.0.0.0:PORT lets other machines in, and port 0 is any free one
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7460")]
        listen: String,
        /// The secret that peers must know [default: a new one, which is printed]
        #[arg(long, value_parser = NonEmptyStringValueParser::new())]
        key: Option<String>,
        /// Wait for this many peers before the first tick
        #[arg(long, value_name = "N", default_value_t = 0)]
        #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(0..=MAX_PEERS as u64))]
        peers: usize,
        #[command(flatten)]
        start: Start,
        #[command(flatten)]
        options: Options,
    },
    /// Join a host's session
    Join {
        /// The host's address and port
        #[arg(value_name = "ADDR")]
        host: String,
        /// The host's secret
        #[arg(long, value_parser = NonEmptyStringValueParser::new())]
        key: String,
        #[command(flatten)]
        options: Options,
    },
}

/// How the world starts, which is not for a peer to say.
#[derive(clap::Args, Default)]
pub struct Start {
    /// Start from a save
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Take the day's settings from a map's Misc file
    #[arg(long, value_name = "FILE")]
    misc: Option<PathBuf>,
    /// Start paused, to be stepped or resumed
    #[arg(long)]
    paused: bool,
}

#[derive(clap::Args)]
pub struct Options {
    /// Lines to play as their ticks come
    script: Option<PathBuf>,
    /// End at this tick or time [default: on quit or Ctrl-C]
    #[arg(long, value_name = "T")]
    until: Option<When>,
    /// Run X times as fast as real time, or at `max`; a peer goes at its host's speed
    #[arg(long, value_name = "X", default_value = "1")]
    speed: Speed,
    /// Record the session
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Put a whole state in the recording every N ticks [default: by cost]
    #[arg(long, value_name = "N", requires = "record")]
    keyframe_every: Option<std::num::NonZeroU64>,
    /// Save the world at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Command {
    pub fn run(self, json: bool) -> Result<Outcome> {
        console::outlive_hang_up_if_detached();
        match self {
            Self::Live { start, options } => lead(&start, &options, json, |_| Ok(Role::Alone)),
            Self::Host { listen, key, peers, start, options } => {
                let address = socket::resolve(&listen)?;
                lead(&start, &options, json, |world| host(address, key, peers, world))
            }
            Self::Join { host, key, options } => {
                join(socket::resolve(&host)?, &key, &options, json)
            }
        }
    }
}

/// Plays a world that starts on this machine.
fn lead(
    start: &Start,
    options: &Options,
    json: bool,
    role: impl FnOnce(&World) -> Result<Role>,
) -> Result<Outcome> {
    let (script, reader) = files::read_script(options.script.as_deref())?;
    let mut files = Files::new(start, options, &script)?;
    let saved = files.load(start.load.as_deref().or(script.save_path()))?;
    let world = play::resume(&script, saved, start.misc.as_deref())?;
    let role = role(&world)?;
    Session::new(world, role, (script, reader), files, options, start.paused, json)?.run()
}

fn host(address: SocketAddr, key: Option<String>, peers: usize, world: &World) -> Result<Role> {
    // A key that the user chose may be a secret of theirs, and stays out of logs.
    let is_secret = key.is_some();
    let key = key.unwrap_or_else(hosting::new_key);
    let shown = if is_secret { "KEY" } else { &key };
    let hosting = Hosting::open(address, &key, world, peers)?;
    let address = hosting.address;
    let reachable = match address.ip().is_unspecified() {
        true => format!("THIS_MACHINE:{}", address.port()),
        false => address.to_string(),
    };
    terminal::note(format_args!(
        "listening on {address}; to join, run\n  daystep join {reachable} --key {shown}"
    ));
    if peers > 0 {
        terminal::note(format_args!("waiting for {}", counted(peers, "peer")));
    }
    Ok(Role::Host(Box::new(hosting)))
}

fn join(host: SocketAddr, key: &str, options: &Options, json: bool) -> Result<Outcome> {
    if host.port() == 0 {
        bail!("port 0 cannot be joined; use the port that the host printed");
    }
    let (script, reader) = files::read_script(options.script.as_deref())?;
    let files = Files::new(&Start::default(), options, &script)?;
    let (joining, world) = Joining::open(host, key)?;
    if let Some(peer) = joining.client.peer.id() {
        terminal::note(format_args!("joined {host} as {peer} at tick {}", world.timeline().tick));
    }
    if wants_another_world(&script, &world) {
        terminal::warn("the world is the host's, so the script's `config` and `load` are ignored");
    }
    let role = Role::Peer(Box::new(joining));
    Session::new(world, role, (script, reader), files, options, false, json)?.run()
}

fn wants_another_world(script: &Script<World>, world: &World) -> bool {
    let config = Simulation::config(world);
    let merged = script.start(World::new(config.clone()).ok(), &serde_json::Value::Null);
    script.save_path().is_some()
        || !merged.is_ok_and(|it| flat::config(Simulation::config(&it)) == flat::config(config))
}
