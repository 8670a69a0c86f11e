//! The page's questions, in the words of `daystep why`, and the world's answers to them.

use daystep_sim::World;
use serde_json::{Map, Value, json};

/// The page lists no more triggers than this, so each frame answers for no more.
const MAX_TRIGGERS: usize = 12;

/// `None` if the words are no question.
pub fn answer(world: &World, words: &str) -> Option<Value> {
    Some(json!(daystep_replay::world::why::explain(world, words).ok()?))
}

/// The answers that travel in a frame, by question. Those about the day always do; those about
/// units, and about pairs of players, only if each lot fits within `allowance`.
pub fn in_advance(world: &World, view: &Value, allowance: usize) -> Value {
    let keys = |path: &str| -> Vec<&String> {
        view[path].as_object().into_iter().flat_map(Map::keys).collect()
    };
    let mut questions = vec!["night".to_owned()];
    questions
        .extend(keys("triggers").iter().take(MAX_TRIGGERS).map(|name| format!("trigger {name}")));

    let (players, units, sides) = (keys("players"), keys("units"), keys("sides"));
    if units.len() * (2 + sides.len()) <= allowance {
        for unit in units {
            questions.extend([format!("asleep {unit}"), format!("melded {unit}")]);
            questions.extend(sides.iter().map(|side| format!("sees {side} {unit}")));
        }
    }
    if players.len() * players.len().saturating_sub(1) <= allowance {
        for viewer in &players {
            let others = players.iter().filter(|&subject| subject != viewer);
            questions.extend(others.map(|subject| format!("shown {viewer} {subject}")));
        }
    }
    questions
        .into_iter()
        .filter_map(|words| Some((words.clone(), answer(world, &words)?)))
        .collect()
}
