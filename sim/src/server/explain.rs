//! Puts the rule's verdict on two players into words.

use alloc::format;
use alloc::string::String;

use super::Server;
use super::roster::Scope;
use super::rule::{Layer, Pair, Verdict};
use crate::explain::spell_distance;
use crate::{Explanation, Meters, PlayerId, Reason};

impl Server {
    pub fn explain_shown(&self, viewer: PlayerId, subject: PlayerId) -> Explanation {
        let find = |id| match self.scene.spawned(id) {
            Err(Reason::UnknownPlayer) => Err(format!("{id} is not connected")),
            found => found.map_err(|_| format!("{id} has not spawned")),
        };
        let pair = find(viewer)
            .and_then(|viewer| Ok(Pair { layer: Layer::Players, viewer, subject: find(subject)? }));
        let holds = pair.as_ref().is_ok_and(|&pair| self.streaming.sets().contains(pair));
        let claim =
            format!("{subject} is {} {viewer}", if holds { "shown to" } else { "hidden from" });
        Explanation {
            holds,
            claim,
            reason: pair.map_or_else(|absence| absence, |pair| self.reason(pair)),
        }
    }

    fn reason(&self, pair: Pair) -> String {
        let (viewer, subject) =
            (&self.scene.players[pair.viewer], &self.scene.players[pair.subject]);
        let seat = subject.seat.map(|seat| format!("it sits in vehicle {}, ", seat.vehicle));
        let it_is = seat.as_deref().unwrap_or("it is ");
        match self.streaming.verdict(&self.scene, pair) {
            Verdict::Nowhere => "no player is shown to itself".into(),
            Verdict::Spectated => format!("{} is spectating it", viewer.id),
            Verdict::Ridden
                if viewer.seat.map(|s| s.vehicle) == subject.seat.map(|s| s.vehicle) =>
            {
                format!("{it_is}and so does {}", viewer.id)
            }
            Verdict::Ridden => format!("{it_is}with the player that {} is spectating", viewer.id),
            Verdict::OtherScope => format!(
                "{it_is}in {}, and {} is in {}",
                spell(subject.scope),
                viewer.id,
                spell(viewer.scope)
            ),
            Verdict::Near | Verdict::Far => format!("{it_is}{}", self.measure(pair)),
        }
    }

    fn measure(&self, pair: Pair) -> String {
        let (viewer, subject) =
            (&self.scene.players[pair.viewer], &self.scene.players[pair.subject]);
        let layer = if subject.seat.is_some() { Layer::Vehicles } else { Layer::Players };
        let [radius, outer] =
            [false, true].map(|is_shown| self.streaming.radii().limit(layer, is_shown));
        let apart = self.scene.centre(viewer).apart(subject.position);
        let [r, o] = [radius, outer].map(Meters::from);
        let (limit, clause) = match self.streaming.sets().contains(pair) {
            _ if apart <= radius => (radius, format!("within {r} m")),
            _ if apart > outer => (outer, format!("past {o} m")),
            true => (outer, format!("and having come within {r} m it stays shown up to {o} m")),
            false => (radius, format!("and must come within {r} m to be shown")),
        };
        let from = viewer.spectating.map_or("away".into(), |target| {
            format!("from {}'s spectate target {target}", viewer.id)
        });
        format!("{} m {from}, {clause}", spell_distance(apart, limit))
    }
}

fn spell(scope: Scope) -> String {
    format!("world {} interior {}", scope.world, scope.interior)
}
