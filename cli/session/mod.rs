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
use daystep_replay::script::{Script, When};
use daystep_replay::{Simulation, flat};
use daystep_sim::World;

use crate::invocation::{Invocation, Outcome};
use crate::terminal;
use files::Files;
use hosting::Hosting;
use joining::Joining;
use link::Role;
use pace::Speed;
use run::Session;

use crate::words::counted;

/// How the world starts, which is not for a peer to say.
#[derive(clap::Args)]
pub struct Start {
    /// Start from a save
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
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

pub fn live(start: &Start, options: &Options, call: &Invocation) -> Result<Outcome> {
    lead(start, options, call, |_| Ok(Role::Alone))
}

pub fn host(
    listen: &str,
    key: Option<String>,
    peers: usize,
    start: &Start,
    options: &Options,
    call: &Invocation,
) -> Result<Outcome> {
    let address = socket::resolve(listen)?;
    lead(start, options, call, |world| open_host(address, key, peers, world))
}

/// Plays a world that starts on this machine.
fn lead(
    start: &Start,
    options: &Options,
    call: &Invocation,
    role: impl FnOnce(&World) -> Result<Role>,
) -> Result<Outcome> {
    console::outlive_hang_up_if_detached();
    let (script, reader) = files::read_script(options.script.as_deref(), call)?;
    let saved = crate::start::saved(&script, start.load.as_deref(), call)?;
    let (saved, attachment) = saved.map(|save| (save.world, save.attachment)).unzip();
    let world = crate::start::resume(&script, saved, call)?;
    let files = Files::new(options, attachment.unwrap_or_default(), call)?;
    let role = role(&world)?;
    Session::new(world, role, (script, reader), files, options, start.paused, call.json)?.run()
}

fn open_host(
    address: SocketAddr,
    key: Option<String>,
    peers: usize,
    world: &World,
) -> Result<Role> {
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

pub fn join(host: &str, key: &str, options: &Options, call: &Invocation) -> Result<Outcome> {
    console::outlive_hang_up_if_detached();
    let host = socket::resolve(host)?;
    if host.port() == 0 {
        bail!("port 0 cannot be joined; use the port that the host printed");
    }
    let (script, reader) = files::read_script(options.script.as_deref(), call)?;
    let files = Files::new(options, Vec::new(), call)?;
    let (joining, world) = Joining::open(host, key)?;
    if let Some(peer) = joining.client.peer.id() {
        terminal::note(format_args!("joined {host} as {peer} at tick {}", world.timeline().tick));
    }
    if wants_another_world(&script, &world) {
        terminal::warn("the world is the host's, so the script's `config` and `load` are ignored");
    }
    let role = Role::Peer(Box::new(joining));
    Session::new(world, role, (script, reader), files, options, false, call.json)?.run()
}

fn wants_another_world(script: &Script<World>, world: &World) -> bool {
    let config = Simulation::config(world);
    let merged = script.start(World::new(config.clone()).ok(), &serde_json::Value::Null);
    script.save_path().is_some()
        || !merged.is_ok_and(|it| flat::config(Simulation::config(&it)) == flat::config(config))
}
