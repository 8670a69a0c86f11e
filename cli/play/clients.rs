//! `--link`: a client for each player, behind a seeded, faulty network. Clients add to the view, and
//! never touch the world.

use anyhow::{Result, anyhow};
use daystep_replay::script::{Checker, Checks, When};
use daystep_replay::{PathError, text};
use daystep_sim::client::{Conditions, Link};
use daystep_sim::{Event, World};
use serde_json::Value;

const KEYS: [&str; 3] = ["loss", "delay", "jitter"];

/// Packets in flight are held in memory, and no real one takes longer than this.
const MAX_DELAY_MS: u64 = 60_000;

#[derive(Clone, Copy, Default, clap::Args)]
pub struct LinkFlag {
    /// Give each player a client, read as clients.ID, over a link such as
    /// loss=0.2,delay=150ms,jitter=100ms
    #[arg(long, value_name = "CONDITIONS", value_parser = conditions)]
    link: Option<Conditions>,
}

impl LinkFlag {
    pub fn attach(self, world: &World) -> Clients {
        Clients(self.link.map(|conditions| Link::new(world, conditions)))
    }
}

/// The clients of one world, if `--link` asked for any. They must be handed every tick.
#[derive(Default)]
pub struct Clients(Option<Link>);

impl Clients {
    pub fn are_attached(&self) -> bool {
        self.0.is_some()
    }

    pub fn carry(&mut self, world: &World, events: &[Event]) {
        if let Some(link) = &mut self.0 {
            link.carry(world, events);
        }
    }

    pub fn view(&self, world: &World, path: &str) -> Result<Value, PathError> {
        Ok(self.0.as_ref().map_or_else(|| world.view(path), |link| link.view(world, path))?)
    }

    /// As [`Self::view`], with advice for someone who left the flag out.
    pub fn read(&self, world: &World, path: &str) -> Result<Value> {
        self.view(world, path).map_err(|error| advice(&error).unwrap_or_else(|| error.into()))
    }

    pub fn checker(&self, world: &World, checks: Checks) -> Result<Checker> {
        let refused = std::cell::Cell::new(None);
        let view = |path: &str| self.view(world, path).inspect_err(|e| refused.set(advice(e)));
        Checker::new(checks, view).map_err(|mut error| {
            error.problem = refused.take().map_or(error.problem, |advice| advice.to_string());
            error.into()
        })
    }
}

fn advice(error: &PathError) -> Option<anyhow::Error> {
    let is_of_clients = error.part.eq_ignore_ascii_case("clients") && error.known.len() > 1;
    (is_of_clients && error.path.starts_with(&error.part))
        .then(|| anyhow!("the view has `{}` only under --link, such as --link loss=0", error.path))
}

fn conditions(typed: &str) -> Result<Conditions, String> {
    let (mut conditions, mut given) = (Conditions::default(), Vec::new());
    for pair in typed.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').ok_or(
            "expected settings such as loss=0.2,delay=150ms,jitter=100ms, with a point for decimals",
        )?;
        let (key, value) = (key.trim().to_ascii_lowercase(), value.trim());
        if given.contains(&key) {
            return Err(format!("`{key}` is given twice"));
        }
        let (field, read): (_, fn(_) -> _) = match key.as_str() {
            "loss" => (&mut conditions.loss_per_mille, per_mille),
            "delay" => (&mut conditions.delay_ms, milliseconds),
            "jitter" => (&mut conditions.jitter_ms, milliseconds),
            _ => return Err(unknown(&key)),
        };
        *field = read(value).map_err(|range| format!("`{key}` is {range}"))?;
        given.push(key);
    }
    Ok(conditions)
}

fn unknown(key: &str) -> String {
    match text::nearest(key, KEYS) {
        Some(name) => format!("unknown setting; did you mean `{name}`?"),
        None => format!("unknown setting; expected one of {}", KEYS.join(", ")),
    }
}

fn per_mille(typed: &str) -> Result<u32, &'static str> {
    let (number, unit) = typed.strip_suffix('%').map_or((typed, 1000.0), |percent| (percent, 10.0));
    let per_mille = number.trim().parse().ok().map(|number: f64| number * unit);
    let per_mille = per_mille.filter(|per_mille| (0.0..=1000.0).contains(per_mille));
    per_mille.map(|per_mille| per_mille.round() as u32).ok_or("from 0 to 1, or from 0% to 100%")
}

fn milliseconds(typed: &str) -> Result<u32, &'static str> {
    match typed.parse() {
        Ok(When::Tick(0)) => Ok(0),
        Ok(When::Time(ms)) if ms <= MAX_DELAY_MS => Ok(ms as u32),
        _ => Err("a time with its unit, such as 150ms, up to the limit of 1m"),
    }
}
