//! The server: its clock and weather, and the players connected to it.

mod clock;
mod packet;

use serde::{Deserialize, Serialize};

pub(crate) use clock::{Clock, LAST_WEATHER};
pub use packet::{Lane, Recipients};

use crate::hash::{Fields, Hashed};
use crate::rejection::{Applied, require};
use crate::state::{InvalidState, MAX_COUNT, are_distinct_counts, ensure};
use crate::table::Table;
use crate::view::Field::Leaf;
use crate::view::{Path, Read};
use crate::world::Step;
use crate::{Event, PlayerId, Reason};

const MAX_PLAYERS: usize = 16_384;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Server {
    /// The generation of the latest join.
    generation: u64,
    players: Table<PlayerId, Player>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Player {
    generation: u64,
}

impl Server {
    pub fn join(&mut self, id: PlayerId, clock: &Clock, step: &mut Step<'_>) -> Applied {
        require(!self.players.contains_key(&id), Reason::Exists)?;
        require(self.players.len() < MAX_PLAYERS, Reason::Full)?;
        self.generation += 1;
        self.players.insert(id, Player { generation: self.generation });
        clock.greet(id, step);
        Ok(())
    }

    pub fn leave(&mut self, subject: PlayerId, step: &mut Step<'_>) -> Applied {
        let Player { generation } = self.players.remove(&subject).ok_or(Reason::UnknownPlayer)?;
        step.events.push(Event::PlayerLeave {
            to: Recipients::ALL,
            lane: Lane::Reliable,
            subject,
            generation,
        });
        Ok(())
    }

    /// Addresses a packet to one connected player.
    pub fn address(&self, id: PlayerId) -> Result<Recipients, Reason> {
        require(self.players.contains_key(&id), Reason::UnknownPlayer).map(|()| id.into())
    }

    pub fn check(&self) -> Result<(), InvalidState> {
        ensure(
            self.players.len() <= MAX_PLAYERS && self.generation <= MAX_COUNT,
            "there are too many players",
        )?;
        let generations = self.players.values().map(|player| player.generation);
        ensure(
            are_distinct_counts(generations, self.generation),
            "the players' generations are broken",
        )
    }

    pub fn view_players(&self, path: Path<'_>) -> Read {
        let find = |id| self.players.get(&PlayerId(id));
        let ids = self.players.keys().map(|id| id.0);
        path.numbered::<&Player>(
            ids,
            find,
            &[("generation", Leaf(|player| player.generation.into()))],
        )
    }
}

impl Hashed for Server {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.generation);
        fields.sum(2, self.players.sum());
    }
}

impl Hashed for Player {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.generation);
    }
}
