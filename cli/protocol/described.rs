//! What a game says of itself in its reply to `describe`.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use daystep_replay::blame::Questions;
use daystep_replay::description::Description;
use daystep_replay::text::of_json;
use daystep_replay::{Timeline, text};
use serde::Deserialize;
use serde_json::Value;

use super::line::Whole;
use super::pool::Pool;
use super::project::Program;

const MAX_NAME_BYTES: usize = 64;

/// The game that this process plays.
pub static GAME: OnceLock<Described> = OnceLock::new();

pub fn game() -> &'static Described {
    GAME.get().expect("the game is started before a command that needs it")
}

/// A game that has answered.
pub struct Described {
    pub pool: Arc<Pool>,
    pub name: String,
    pub version: u32,
    /// At tick 0.
    pub timeline: Timeline,
    pub description: Description,
    pub questions: Questions,
    pub labels: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct Head {
    name: String,
    version: Whole<u32>,
    ticks_per_second: f64,
    #[serde(default)]
    questions: serde_json::Map<String, Value>,
    #[serde(default)]
    labels: BTreeMap<String, Value>,
}

impl Described {
    /// Starts the game.
    pub fn start(program: Program) -> Result<Self> {
        let (pool, reply) = Pool::start(program)?;
        let about = format!("what `{}` says to `describe`", pool.program);
        Self::read(pool, &reply).context(about)
    }

    fn read(pool: Arc<Pool>, reply: &Value) -> Result<Self> {
        if let Some(error) = reply.get("error").filter(|error| !error.is_null()) {
            bail!("it is an error: {}", of_json(error));
        }
        let Head { name, version: Whole(version), ticks_per_second, questions, labels } =
            serde_path_to_error::deserialize(reply)?;
        ensure!(
            (1..=MAX_NAME_BYTES).contains(&name.len()) && text::safe(&name) == name,
            "name: expected 1 to {MAX_NAME_BYTES} bytes of plain text"
        );
        let questions =
            questions.into_iter().map(|(form, help)| (&*form.leak(), &*of_json(&help).leak()));
        Ok(Self {
            pool,
            name,
            version,
            timeline: timeline(ticks_per_second)?,
            description: Description::from_json(reply)?,
            questions: Vec::from_iter(questions).leak(),
            labels: labels.into_iter().map(|(key, value)| (key, of_json(&value))).collect(),
        })
    }
}

/// A rate is exact if it has three decimals or fewer, or if a tick is whole milliseconds.
fn timeline(per_second: f64) -> Result<Timeline> {
    ensure!((0.001..=1000.0).contains(&per_second), "ticks_per_second: expected 0.001 to 1000");
    let frame_ms = 1000.0 / per_second;
    Ok(if (frame_ms - frame_ms.round()).abs() < 1e-6 {
        Timeline::steady(0, frame_ms.round() as u32)
    } else {
        Timeline::at_rate(0, (per_second * 1000.0).round() as u32, 1_000_000)
    })
}
