//! Where a session stands, as a line for a person and as fields for a program.

use daystep_replay::Simulation;
use serde_json::{Value, json};

use super::link::Role;
use super::run::Session;
use crate::terminal;
use crate::words::counted;

impl Session {
    pub(super) fn status_line(&self) -> String {
        let read = |path| Simulation::view(&self.world, path).unwrap_or_default();
        let text = |path| read(path).as_str().unwrap_or_default().to_owned();
        let phase = if read("day.night") == true { "night" } else { "day" };
        let pace = match (self.link.is_waiting(), self.pace.is_paused()) {
            (true, _) => "waiting".into(),
            (_, true) => "paused".into(),
            _ => self.pace.speed().to_string(),
        };
        let role = match &self.link.role {
            Role::Alone => pace,
            Role::Host(it) => format!("{pace} | {}", counted(it.server.host.peers(), "peer")),
            Role::Peer(it) => it.client.peer.id().map(|id| id.to_string()).unwrap_or_default(),
        };
        let (tick, elapsed) = (self.tick(), terminal::elapsed(self.world.timeline()));
        let (day, server, mode) = (text("day.time"), text("clock.time"), text("clock.mode"));
        format!("tick {tick}, {elapsed} | {phase} {day} | server {server} {mode} | {role}")
    }

    pub(super) fn status(&self) -> Value {
        let read = |path| Simulation::view(&self.world, path).unwrap_or_default();
        let mut status = json!({"day": read("day.time"), "server": read("clock.time")});
        match &self.link.role {
            Role::Alone => {}
            Role::Host(it) => {
                status["address"] = json!(it.address);
                status["peers"] = json!(it.server.host.peers());
                status["waiting"] = json!(self.link.is_waiting());
            }
            Role::Peer(it) => status["peer"] = json!(it.client.peer.id()),
        }
        if !self.link.is_peer() {
            status["paused"] = json!(self.pace.is_paused());
        }
        status
    }
}
