//! Reads a run tick by tick, for a plot or for the spans in which a condition holds. One request
//! does a bounded amount of work, and says where the next should go on.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use daystep_replay::Tick;
use daystep_replay::script::Condition;
use serde::Deserialize;
use serde_json::{Value, json};

use super::run::Run;
use crate::game::Game;

/// Playing forward stops after this long, with whatever it has found.
pub const PATIENCE: Duration = Duration::from_millis(200);

const MAX_ITEMS: usize = 2000;

#[derive(Deserialize)]
pub struct Plot {
    path: String,
    from: Tick,
    /// How many ticks one point stands for.
    step: Tick,
}

/// Each point is the first of its ticks, and their least and greatest value.
pub fn plot<G: Game>(run: &Run<G>, Plot { path, from, step }: &Plot) -> Result<Value> {
    let mut points: Vec<(Tick, Option<f64>, Option<f64>)> = Vec::new();
    let next = scan(run, *from, &mut |tick, world| {
        let value = match world.view(path)? {
            Value::Null => None,
            Value::Bool(holds) => Some(f64::from(holds)),
            Value::Number(number) => number.as_f64(),
            _ => bail!("{path} is not a number, or true or false"),
        };
        match (points.last_mut(), value) {
            (Some((start, Some(low), Some(high))), Some(value)) if tick - *start < *step => {
                (*low, *high) = (value.min(*low), value.max(*high));
            }
            (Some((_, None, _)), None) => {}
            _ => points.push((tick, value, value)),
        }
        Ok(points.len())
    })?;
    Ok(json!({"items": points, "next": next}))
}

#[derive(Deserialize)]
pub struct Find {
    condition: String,
    from: Tick,
}

pub fn find<G: Game>(run: &Run<G>, Find { condition, from }: &Find) -> Result<Value> {
    let condition = Condition::parse::<G>(condition)?;
    let mut spans: Vec<[Tick; 2]> = Vec::new();
    let next = scan(run, *from, &mut |tick, world| {
        if tick == *from {
            condition.check_paths(&|path: &str| world.view(path))?;
        }
        match spans.last_mut() {
            _ if !condition.evaluate(&|path: &str| world.view(path))?.is_met() => {}
            Some([_, until]) if *until + 1 == tick => *until = tick,
            _ => spans.push([tick, tick]),
        }
        Ok(spans.len())
    })?;
    Ok(json!({"items": spans, "next": next}))
}

/// `visit` gives how many items it has so far. The result is the tick at which to go on.
fn scan<G: Game>(
    run: &Run<G>,
    from: Tick,
    visit: &mut dyn FnMut(Tick, &G) -> Result<usize>,
) -> Result<Tick> {
    run.check(from)?;
    let (start, last) = (run.at_or_before(from), run.last());
    run.lend(start, |playback| {
        playback.seek(start)?;
        let started = Instant::now();
        loop {
            let tick = playback.tick();
            if tick >= from {
                let items = visit(tick, playback.world())?;
                if tick >= last || items >= MAX_ITEMS || started.elapsed() > PATIENCE {
                    return Ok(tick + 1);
                }
            }
            if playback.step()?.is_none() {
                return Ok(last + 1);
            }
        }
    })
}
