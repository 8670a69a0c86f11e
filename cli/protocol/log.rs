//! The log that a game writes in its own loop. It is packed as a recording, without being played,
//! so that every tool reads it as one.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::{Context, Result, anyhow, ensure};
use daystep_replay::recording::Transcript;
use daystep_replay::text::of_json;
use daystep_replay::{Simulation, Tick, text, tree};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::line;
use super::line::Whole;
use crate::boundary::AnyGame;

#[derive(Deserialize)]
struct Head<'a> {
    game: String,
    version: Whole<u32>,
    #[serde(default)]
    tick: Whole<Tick>,
    #[serde(default)]
    config: serde_json::Map<String, Value>,
    #[serde(default)]
    labels: BTreeMap<String, Value>,
    #[serde(borrow)]
    state: &'a RawValue,
}

#[derive(Deserialize)]
struct Played<'a> {
    game: Option<IgnoredAny>,
    commands: Option<Vec<Value>>,
    events: Option<Vec<Value>>,
    #[serde(borrow)]
    state: Option<&'a RawValue>,
}

/// As much of a text as [`is_log`] needs: up to the end of its first line that is not blank.
pub fn first_line(text: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    while start.len() <= line::MAX_BYTES
        && let Some(line) = line::read(text)?
    {
        start.extend_from_slice(&line);
        if line.iter().any(u8::is_ascii_graphic) {
            break;
        }
    }
    Ok(start)
}

/// Whether a file with this first line is a log, and not a script in JSON Lines.
pub fn is_log(first_line: &[u8]) -> bool {
    let line = text::decode(first_line);
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{fffd}');
    match serde_json::from_str::<BTreeMap<String, IgnoredAny>>(line) {
        Ok(keys) => keys.contains_key("game") && !keys.contains_key("cmd"),
        Err(_) => line.starts_with('{') && line.contains("\"game\"") && !line.contains("\"cmd\""),
    }
}

/// Writes `log` to `out` as a recording. An error starts with the number of its line.
pub fn pack_log<W: Write>(log: impl Read, out: W) -> Result<W> {
    let mut log = BufReader::new(encoding_rs_io::DecodeReaderBytes::new(log));
    let lines = (1_u64..).map_while(|number| Some((number, line::read(&mut log).transpose()?)));
    let mut lines =
        lines.filter(|(_, line)| !line.as_ref().is_ok_and(|it| line::trim(it).is_empty()));

    let (number, first) = lines.next().context("it is empty")?;
    let first = first?;
    let head: Head = line::parse(&first).map_err(|error| anyhow!("line {number} {error}"))?;
    let Head { game, version: Whole(version), tick: Whole(mut tick), config, labels, state } = head;
    let known = AnyGame::identity();
    ensure!(
        game == known.name,
        "it is a log of the game `{game}`, not of `{}`; name its game in daystep.toml, or with --game",
        known.name
    );
    let save = |tick, state: &RawValue| tree::wrap(tick, &config, state.get().as_bytes());
    let mut packed =
        Transcript::<AnyGame, W>::new(out, version, known.rules, tick, &save(tick, state))?;
    labels.iter().for_each(|(key, value)| packed.label(key, &of_json(value)));

    for (number, line) in lines {
        let line = line?;
        let played: Played = match line::parse(&line) {
            Ok(played) => played,
            Err(_) if !line.ends_with(b"\n") && line.len() <= line::MAX_BYTES => {
                return Ok(packed.finish(true)?);
            }
            Err(error) => return Err(anyhow!("line {number} {error}")),
        };
        ensure!(
            played.game.is_none(),
            "line {number} starts another log; give each a file of its own"
        );
        let commands = played.commands.iter().flatten().map(AnyGame::command_from_flat);
        let commands: Vec<_> =
            commands.collect::<Result<_, _>>().with_context(|| format!("line {number}"))?;
        tick = tick.saturating_add(1);
        let state = played.state.map(|state| save(tick, state));
        (packed.push(&commands, &played.events.unwrap_or_default(), state.as_deref()))
            .with_context(|| format!("line {number}"))?;
    }
    Ok(packed.finish(false)?)
}
