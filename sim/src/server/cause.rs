//! Shots and throws in flight. Each remembers the scope it began in, and outlives its owner.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::roster::Scope;
use super::scene::{MAX_THINGS, Scene};
use crate::hash::{Fields, Hashed};
use crate::invariant::{Invalid, ensure};
use crate::rejection::{Applied, require};
use crate::table::Table;
use crate::{CauseId, PlayerId, Reason};

const SHOT_LIFE_MS: u64 = 2_000;
const THROW_LIFE_MS: u64 = 30_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Causes {
    live: Table<CauseId, Cause>,
    #[serde(skip)]
    by_expiry: BTreeSet<(u64, CauseId)>,
    #[serde(skip)]
    by_target: BTreeSet<(PlayerId, CauseId)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cause {
    pub owner: PlayerId,
    pub scope: Scope,
    expires_ms: u64,
    /// A throw has none.
    pub aim: Option<Aim>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Aim {
    pub target: PlayerId,
    /// Whether the shot was relayed to its target.
    pub was_shown: bool,
}

fn life_ms(aim: Option<Aim>) -> u64 {
    if aim.is_some() { SHOT_LIFE_MS } else { THROW_LIFE_MS }
}

impl Causes {
    pub fn get(&self, id: CauseId) -> Option<Cause> {
        self.live.get(&id).copied()
    }

    pub fn begin(
        &mut self,
        id: CauseId,
        owner: PlayerId,
        scope: Scope,
        aim: Option<Aim>,
        time_ms: u64,
    ) -> Applied {
        require(self.live.len() < MAX_THINGS, Reason::Full)?;
        let cause = Cause { owner, scope, expires_ms: time_ms + life_ms(aim), aim };
        self.live.insert(id, cause);
        self.file(id, cause);
        Ok(())
    }

    pub fn end(&mut self, id: CauseId) {
        if let Some(cause) = self.live.remove(&id) {
            self.by_expiry.remove(&(cause.expires_ms, id));
            cause.aim.map(|aim| self.by_target.remove(&(aim.target, id)));
        }
    }

    pub fn expire(&mut self, time_ms: u64) {
        while let Some(&(_, id)) =
            self.by_expiry.first().filter(|(expires_ms, _)| *expires_ms <= time_ms)
        {
            self.end(id);
        }
    }

    pub fn drop_shots_at(&mut self, target: PlayerId) {
        let shots = self.by_target.range((target, CauseId(0))..=(target, CauseId(u32::MAX)));
        Vec::from_iter(shots.copied()).into_iter().for_each(|(_, id)| self.end(id));
    }

    /// Checks what was loaded, and rebuilds the caches.
    pub fn restore(&mut self, scene: &Scene, time_ms: u64) -> Result<(), Invalid> {
        ensure(self.live.len() <= MAX_THINGS, "there are too many causes")?;
        for (id, cause) in (*self.live).clone() {
            let lives = time_ms + 1..=time_ms + life_ms(cause.aim);
            ensure(lives.contains(&cause.expires_ms), "a cause has expired, or lives too long")?;
            let is_fair = |aim: Aim| aim.target != cause.owner && scene.spawned(aim.target).is_ok();
            ensure(cause.aim.is_none_or(is_fair), "a shot's target is not another spawned player")?;
            self.file(id, cause);
        }
        Ok(())
    }

    fn file(&mut self, id: CauseId, cause: Cause) {
        self.by_expiry.insert((cause.expires_ms, id));
        self.by_target.extend(cause.aim.map(|aim| (aim.target, id)));
    }
}

impl Hashed for Causes {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.sum(1, self.live.sum());
    }
}

impl Hashed for Cause {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(1, self.owner.0);
        fields.number(2, self.expires_ms);
        fields.optional(3, self.aim.map(|aim| aim.target.0));
        fields.number(4, self.aim.is_some_and(|aim| aim.was_shown));
        self.scope.list(fields);
    }
}
