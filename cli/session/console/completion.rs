//! Completes the word being typed: a command or a request, a command's field, or a view path.

use daystep_replay::script;
use daystep_replay::world::jass;
use daystep_sim::Command;
use serde_json::Value;

use super::request::REQUESTS;

/// Those of a script that make sense at a console.
const KEYWORDS: [&str; 5] = ["call", "expect", "expect_event", "let", "set"];

pub struct Completion {
    commands: Vec<(&'static str, &'static [&'static str])>,
    paths: Vec<String>,
}

impl Completion {
    pub fn new(view: &Value) -> Self {
        let mut paths = Vec::new();
        for (key, value) in view.as_object().into_iter().flatten() {
            paths.push(key.clone());
            let below = value.as_object().into_iter().flat_map(|fields| fields.keys());
            paths.extend(below.map(|field| format!("{key}.{field}")));
        }
        Self { commands: script::vocabulary::<Command>(), paths }
    }

    /// Gives where the last word of `line` starts, and what may replace it.
    pub fn complete(&self, line: &str) -> (usize, Vec<String>) {
        let start = line.rfind([' ', ';']).map_or(0, |gap| gap + 1);
        let (before, word) = (line[..start].to_lowercase(), line[start..].to_lowercase());
        let statement = before.rsplit(';').next().unwrap_or_default();
        let statement = statement.rsplit(" then ").next().unwrap_or_default();
        let natives = || jass::native_names().map(|name| format!("{name}("));
        let mut names: Vec<String> =
            match statement.split_whitespace().find(|it| !it.starts_with('@')) {
                None => {
                    let commands = self.commands.iter().map(|&(name, _)| name);
                    let words = commands.chain(REQUESTS.map(|(word, ..)| word)).chain(KEYWORDS);
                    // Natives would bury the rest, and they alone begin with a capital.
                    let capital = line[start..].starts_with(char::is_uppercase);
                    if capital {
                        natives().collect()
                    } else {
                        words.map(|it| format!("{it} ")).collect()
                    }
                }
                Some("call") => natives().collect(),
                Some("inspect" | "expect") => {
                    let depth = |path: &str| path.matches('.').count();
                    self.paths.iter().filter(|path| depth(path) == depth(&word)).cloned().collect()
                }
                Some(command) => {
                    let fields = self.commands.iter().filter(|(name, _)| *name == command);
                    let fields = fields.flat_map(|(_, fields)| *fields).map(|field| match *field {
                        "then" => "then ".into(),
                        _ => format!("{field}="),
                    });
                    fields.filter(|field| !statement.contains(&format!(" {field}"))).collect()
                }
            };
        names.retain(|name| name.to_lowercase().starts_with(&word));
        names.sort();
        (start, names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_fields_natives_and_paths_complete_where_they_belong() {
        let completion = Completion::new(&serde_json::json!({"day": {"time": 0, "night": 0}}));
        for (line, names) in [
            ("pau", &["pause "][..]),
            ("@+1s SET_FALSE_TIME hour=1 hou", &[]),
            ("@+1s set_weat", &["set_weather "]),
            ("add_trigger name=é then set_weather w", &["weather="]),
            ("call settimeofdayscalep", &["SetTimeOfDayScalePercentBJ("]),
            ("inspect d", &["day"]),
            ("expect day.", &["day.night", "day.time"]),
        ] {
            assert_eq!(completion.complete(line).1, names, "{line}");
        }
    }
}
