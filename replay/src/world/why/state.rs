//! Answers the questions about the day, a trigger and a unit.

use daystep_sim::{Event, Name, Question, World};
use serde_json::Value;

use super::topic::Topic;
use crate::blame::past::Watch;
use crate::blame::{Answer, Error, Past, PlayedCommand, Tense, cause};
use crate::script::format;
use crate::{Tick, flat, text};

pub fn explain(past: &mut Past<World>, tick: Tick, question: &Question) -> Result<Answer, Error> {
    let mut answer = present(past, tick, question)?;
    let read = |world: &World| match question {
        Question::DayNumber => world.day_number().into(),
        _ => world.explain(question).holds.into(),
    };
    let watch = Watch { read: &read, tells: &|event| tells(event, question) };
    answer.since = past.last_change(0..=tick, &watch)?;
    let Some(since) = answer.since else { return Ok(answer) };

    let (world, events) = past.one_tick(since)?.play()?;
    add_events(&mut answer, &events, &Question::Night);
    // A dawn or a dusk says the same in fewer words.
    let reason = Some(world.explain(question).reason).filter(|_| answer.events.is_empty());
    answer.reason_then = reason.filter(|reason| *reason != answer.reason);
    answer.cause = match question {
        Question::Night | Question::DayNumber => {
            cause_since_last(past, since, &watch, &Topic::of([]))?
        }
        _ => {
            let topic = Topic::of([]).and_all_of("units");
            cause::find(past, 0..=since, &watch, &|command| topic.suspects(command))?
        }
    };
    Ok(answer)
}

pub fn explain_trigger(past: &mut Past<World>, tick: Tick, name: &Name) -> Result<Answer, Error> {
    let question = Question::Trigger(name.clone());
    let mut answer = present(past, tick, &question)?;
    let read = |world: &World| {
        ["op", "ms"].map(|field| world.view(&format!("triggers.{name}.{field}")).ok()).into()
    };
    let terms = Watch { read: &read, tells: &|_| false };
    let is_armed = !read(past.world(tick)?)[0].is_null();

    let firing = Watch { read: &|_| Value::Null, tells: &|event| tells(event, &question) };
    answer.since = past.last_change(0..=tick, &firing)?;
    (answer.holds, answer.tense) = (answer.since.is_some(), Tense::At);
    answer.claim =
        format!("trigger {name} {}", if answer.holds { "last fired" } else { "has not fired" });
    if let Some(fired) = answer.since {
        add_events(&mut answer, &past.one_tick(fired)?.play()?.1, &question);
        answer.cause = cause_since_last(past, fired, &firing, &Topic::apart_from_trigger(name))?;
    }

    match (last_command(past, tick, &terms)?, is_armed) {
        (Some((_, added)), true) => answer.added = added,
        (Some((removal, removed)), false) => {
            (answer.reason, answer.removed) =
                (format!("it was removed at tick {removal}"), removed);
            answer.added = last_command(past, removal - 1, &terms)?.and_then(|(_, added)| added);
        }
        (None, true) => {}
        (None, false) if answer.holds => {}
        (None, false) => answer.reason = never_added(past.world(tick)?, name),
    }
    Ok(answer)
}

/// An answer with no past yet.
pub fn present(past: &mut Past<World>, tick: Tick, question: &Question) -> Result<Answer, Error> {
    let answer = Answer::new(tick, past.world(tick)?.explain(question).into());
    Ok(Answer { tense: past.tense(tick), ..answer })
}

/// Every set of the clock shifts all that follows, so it looks no further back than the last dawn,
/// dusk or firing.
fn cause_since_last(
    past: &mut Past<World>,
    tick: Tick,
    watch: &Watch<World>,
    topic: &Topic,
) -> Result<Option<PlayedCommand>, Error> {
    let turns = |event: &Event| (watch.tells)(event) || tells(event, &Question::Night);
    let last_turn = past.last_change(0..=tick - 1, &Watch { tells: &turns, ..*watch })?;
    cause::find(past, last_turn.unwrap_or(0)..=tick, watch, &|command| topic.suspects(command))
}

/// The latest change of something that only a command of that very tick can change.
fn last_command(
    past: &mut Past<World>,
    until: Tick,
    watch: &Watch<World>,
) -> Result<Option<(Tick, Option<PlayedCommand>)>, Error> {
    let Some(tick) = past.last_change(0..=until, watch)? else { return Ok(None) };
    Ok(Some((tick, cause::find(past, tick..=tick, watch, &|_| true)?)))
}

fn add_events(answer: &mut Answer, events: &[Event], about: &Question) {
    for event in events.iter().filter(|event| tells(event, about)) {
        let mut event = flat::event(event);
        answer.events.push(event.clone());
        event.as_object_mut().map(|fields| fields.shift_remove("ms"));
        answer.event_lines.push(format::event(&event));
    }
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
        (Question::Asleep(asked), Event::Sleep { unit, .. } | Event::Wake { unit, .. })
        | (Question::Melded(asked), Event::Meld { unit, .. } | Event::Unmeld { unit, .. }) => {
            asked == unit
        }
        _ => false,
    }
}
