//! Answers the questions about a state, and about a trigger.

use anyhow::Result;
use daystep_replay::{Tick, flat, text};
use daystep_sim::{Event, Name, PlayerId, Question, World};
use serde_json::Value;

use super::answer::{Answer, Deed, Tense};
use super::blame::blame;
use super::past::{Past, Watch};
use super::topic::Topic;

pub fn explain(past: &mut Past, tick: Tick, question: &Question) -> Result<Answer> {
    let mut answer = present(past.world(tick)?, question);
    let read = |world: &World| world.explain(question).holds.into();
    let watch = Watch { read: &read, tells: &|event| tells(event, question) };
    (answer.tense, answer.since) =
        (Tense::Since(past.first_tick()), past.last_change(tick, &watch)?);
    let Some(since) = answer.since else { return Ok(answer) };

    let reason = past.world(since)?.explain(question).reason;
    answer.reason_then = (reason != answer.reason).then_some(reason);
    answer.cause = match *question {
        Question::Night => blame_since_last(past, since, &watch, &Topic::of([]))?,
        Question::Shown { viewer, subject } => {
            let topic = of_players(past, since, &[viewer, subject])?;
            answer.cause = blame(past, 0..=since, &watch, &topic)?;
            if answer.cause.as_ref().is_none_or(|cause| cause.tick < since) {
                for player in [viewer, subject] {
                    let mover = mover(past, since, player)?;
                    answer
                        .moving
                        .extend(mover.filter(|mover| answer.cause.as_ref() != Some(mover)));
                }
            }
            return Ok(answer);
        }
        _ => blame(past, 0..=since, &watch, &Topic::of_units())?,
    };
    answer.events = events(past, since, |event| tells(event, &Question::Night))?;
    // A dawn or a dusk says the same in fewer words.
    answer.reason_then.take_if(|_| !answer.events.is_empty());
    Ok(answer)
}

pub fn explain_trigger(past: &mut Past, tick: Tick, name: &Name) -> Result<Answer> {
    let question = Question::Trigger(name.clone());
    let mut answer = present(past.world(tick)?, &question);
    let firing = Watch { read: &|_| Value::Null, tells: &|event| tells(event, &question) };
    answer.since = past.last_change(tick, &firing)?;
    (answer.holds, answer.tense) = (answer.since.is_some(), Tense::At);
    answer.claim =
        format!("trigger {name} {}", if answer.holds { "last fired" } else { "has not fired" });
    if let Some(fired) = answer.since {
        answer.events = events(past, fired, firing.tells)?;
        answer.cause = blame_since_last(past, fired, &firing, &Topic::apart_from_trigger(name))?;
    }

    let read = |world: &World| {
        ["op", "ms"].map(|field| world.view(&format!("triggers.{name}.{field}")).ok()).into()
    };
    let terms = Watch { read: &read, tells: &|_| false };
    let is_armed = !read(past.world(tick)?)[0].is_null();
    match (last_deed(past, tick, &terms)?, is_armed) {
        (Some((_, added)), true) => answer.added = added,
        (Some((removal, removed)), false) => {
            (answer.reason, answer.removed) =
                (format!("it was removed at tick {removal}"), removed);
            answer.added = last_deed(past, removal - 1, &terms)?.and_then(|(_, added)| added);
        }
        (None, true) => {}
        (None, false) if answer.holds => {}
        (None, false) => answer.reason = never_added(past.world(tick)?, name),
    }
    Ok(answer)
}

fn present(world: &World, question: &Question) -> Answer {
    let (tick, now) = (world.current_tick(), world.explain(question));
    Answer { tick, holds: now.holds, claim: now.claim, reason: now.reason, ..Answer::default() }
}

fn of_players(past: &mut Past, tick: Tick, players: &[PlayerId]) -> Result<Topic> {
    let mut topic = Topic::of(players.iter().map(|id| ("players", id.0.into())));
    topic.widen(past.world(tick - 1)?);
    topic.widen(past.world(tick)?);
    Ok(topic)
}

/// The command that is moving a player in `tick`. It may be older than the last that was needed.
fn mover(past: &mut Past, tick: Tick, player: PlayerId) -> Result<Option<Deed>> {
    let read = |world: &World| {
        ["x", "y", "z"].map(|axis| world.view(&format!("players.{player}.{axis}")).ok()).into()
    };
    let position = Watch { read: &read, tells: &|_| false };
    if (position.read)(past.world(tick - 1)?) == (position.read)(past.world(tick)?) {
        return Ok(None);
    }
    let topic = of_players(past, tick, &[player])?;
    blame(past, 0..=tick, &position, &topic)
}

/// Every set of the clock shifts all that follows, so it looks no further back than the last dawn,
/// dusk or firing.
fn blame_since_last(
    past: &mut Past,
    tick: Tick,
    watch: &Watch,
    topic: &Topic,
) -> Result<Option<Deed>> {
    let turns = |event: &Event| (watch.tells)(event) || tells(event, &Question::Night);
    let last_turn = past.last_change(tick - 1, &Watch { tells: &turns, ..*watch })?;
    blame(past, last_turn.unwrap_or(0)..=tick, watch, topic)
}

/// The latest change of something that only a command of that very tick can change.
fn last_deed(past: &mut Past, until: Tick, watch: &Watch) -> Result<Option<(Tick, Option<Deed>)>> {
    let Some(tick) = past.last_change(until, watch)? else { return Ok(None) };
    Ok(Some((tick, blame(past, tick..=tick, watch, &Topic::of([]))?)))
}

fn events(past: &mut Past, tick: Tick, wanted: impl Fn(&Event) -> bool) -> Result<Vec<Value>> {
    past.at(tick, |step| {
        step.events.iter().filter(|event| wanted(event)).map(flat::event).collect()
    })
}

fn never_added(world: &World, name: &Name) -> String {
    let armed = world.view("triggers").unwrap_or_default();
    let names = armed.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    let advice = text::nearest(name, names).map(|name| format!("; did you mean {name}?"));
    format!("no trigger of that name has been added{}", advice.unwrap_or_default())
}

/// Whether an event is news of what is asked.
fn tells(event: &Event, question: &Question) -> bool {
    match (question, event) {
        (Question::Night, Event::Dawn { .. } | Event::Dusk { .. }) => true,
        (Question::Trigger(asked), Event::Trigger { name, .. }) => asked == name,
        (
            Question::Shown { viewer, subject: asked },
            Event::PlayerStreamIn { to, subject, .. } | Event::PlayerStreamOut { to, subject, .. },
        ) => asked == subject && to.list().is_some_and(|to| to.contains(viewer)),
        (Question::Asleep(asked), Event::Sleep { unit, .. } | Event::Wake { unit, .. })
        | (Question::Melded(asked), Event::Meld { unit, .. } | Event::Unmeld { unit, .. }) => {
            asked == unit
        }
        _ => false,
    }
}
