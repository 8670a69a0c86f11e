//! The exact fields and events of a divergence, from the binary that made the recording.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use daystep_replay::diff::{self, Change};
use daystep_replay::playback::{self, Playback};
use daystep_replay::recording::Recording;
use daystep_replay::{Simulation, Tick, flat};
use serde::Serialize;
use serde_json::Value;

use super::OtherBuild;
use crate::terminal::{self, difference};

/// One tick as the other binary plays it, against the same tick here.
#[derive(Serialize)]
pub struct Comparison {
    tick: Tick,
    pub changes: Vec<Change>,
    /// Those that only the other binary gives, then those that only this one does.
    pub events: [Vec<Value>; 2],
    /// Whether both give the same events, but in another order.
    pub reordered: bool,
    /// Whether the other binary plays the tick as it was recorded.
    faithful: bool,
}

impl Comparison {
    /// `file` is where the other binary can read `recording`.
    pub fn at<S: Simulation>(
        tick: Tick,
        other: &OtherBuild,
        file: &Path,
        recording: Recording,
    ) -> Result<Self> {
        let ours = play_through::<S>(recording, tick)?;
        let our_events: Vec<_> = ours.events().iter().map(flat::event).collect();
        let theirs = other.events(file, tick)?;
        let events = diff::unshared(&theirs.value, &our_events);
        Ok(Self {
            tick,
            changes: changes(ours.world(), |path| other.view(file, tick, path))?,
            reordered: events.iter().all(Vec::is_empty) && theirs.value != our_events,
            events,
            faithful: !theirs.failed_a_check,
        })
    }

    pub fn print(&self, out: &mut impl Write, binary: &Path) -> io::Result<()> {
        let mut lines = vec![format!("{} at tick {} (old -> now)", binary.display(), self.tick)];
        lines.extend(diff::table(&self.changes));
        lines.extend(difference::one_sided(["old", "now"], &self.events));
        if self.reordered {
            lines.push("the same events, in another order".into());
        }
        if lines.len() == 1 {
            lines.push("no field or event differs".into());
        }
        difference::part(out, "against", &lines)?;
        if !self.faithful {
            out.flush()?;
            terminal::warn(format_args!(
                "{} does not play it as recorded either",
                binary.display()
            ));
        }
        Ok(())
    }
}

/// Stands at `tick` as this build plays it, even where a keyframe holds the recorded state.
fn play_through<S: Simulation>(recording: Recording, tick: Tick) -> Result<Playback<S>> {
    let mut playback = Playback::recorded(recording)?;
    playback.seek(tick.saturating_sub(1))?;
    match playback.step() {
        Ok(_) | Err(playback::Error::Diverged(_)) => Ok(playback),
        Err(error) => Err(error.into()),
    }
}

fn changes(
    ours: &impl Simulation,
    theirs: impl Fn(Option<&str>) -> Result<Value>,
) -> Result<Vec<Change>> {
    let (old, now) = (theirs(None)?, ours.view("")?);
    if old.get("hash").is_some_and(|hash| *hash == now["hash"]) {
        return Ok(Vec::new());
    }
    // A later version shows more than an earlier one, and that alone is no difference.
    let in_both = |change: &Change| {
        let top = change.path.split('.').next().unwrap_or_default();
        old.get(top).is_some() && now.get(top).is_some()
    };
    let mut changes = diff::views(&old, &now);
    changes.retain(in_both);
    if changes.is_empty()
        && let Ok(state) = ours.view("state")
    {
        changes = diff::values("state", &theirs(Some("state"))?, &state);
    }
    Ok(changes)
}
