//! `daystep schema`: JSON Schemas made from the game's types, around the lines of a script's own.

use std::io::Write;

use anyhow::Result;
use daystep_sim::{Command, Config, Event};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::invocation::Outcome;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// What to describe
    subject: Subject,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    /// One line of a .jsonl script
    Script,
    /// One line of what `run --json` prints
    Event,
}

impl Args {
    pub fn run(self, json: bool) -> Result<Outcome> {
        let schema = match self.subject {
            Subject::Script => script(),
            Subject::Event => event(),
        };
        let text = if json { format!("{schema}") } else { format!("{schema:#}") };
        terminal::print(|out| writeln!(out, "{text}"))?;
        Ok(Outcome::Passed)
    }
}

fn event() -> Value {
    let generator = SchemaSettings::draft2020_12().into_generator();
    let mut schema = generator.into_root_schema_for::<Event>().to_value();
    let mut events = variants(&schema);
    events.push(object(
        "The value of a view path that a line such as `GetTimeOfDay()` asked for.",
        json!({"event": {"const": "show"}, "path": {"type": "string"}, "value": true}),
        &["event", "path", "value"],
    ));
    for event in &mut events {
        event["properties"]["tick"] = json!({"type": "integer", "minimum": 1});
        event["required"].as_array_mut().into_iter().for_each(|keys| keys.push("tick".into()));
    }
    schema["title"] = "An event of daystep".into();
    schema["oneOf"] = events.into();
    schema
}

fn script() -> Value {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    let config = generator.subschema_for::<Config>().to_value();
    let mut schema = generator.into_root_schema_for::<Command>().to_value();
    // `then` holds commands with no tick, so it must not refer to the whole line.
    redirect(&mut schema, "#", "#/$defs/Command");
    let commands = variants(&schema);
    schema["$defs"]["Command"] = json!({"oneOf": commands});
    schema["$defs"]["When"] = json!({
        "description": "A tick, or a time such as \"90s\". With a leading + it counts from the line before.",
        "anyOf": [{"type": "integer", "minimum": 0}, {"type": "string", "pattern": "^\\+?[0-9.]"}],
    });
    let condition = json!({"$ref": "#/$defs/Condition"});
    schema["$defs"]["Condition"] = json!({
        "description": "One comparison, a list that must all hold, or the text of a condition.",
        "anyOf": [
            comparison("A comparison.", "path", json!({})),
            {"type": "array", "items": condition, "minItems": 1},
            {"type": "string"},
        ],
    });
    let mut lines = [commands, own_lines(&config)].concat();
    for line in &mut lines {
        line["properties"]["tick"] = json!({"$ref": "#/$defs/When"});
        line["properties"]["note"] =
            json!({"description": "A remark. Alone on its line, a recording keeps it."});
    }
    schema["title"] = "A line of a daystep script".into();
    schema["description"] = "A command, some config or an expectation.".into();
    schema["oneOf"] = lines.into();
    schema
}

fn own_lines(config: &Value) -> Vec<Value> {
    let text = json!({"type": "string"});
    let names = daystep_replay::script::vocabulary::<Event>().into_iter().map(|(name, _)| name);
    let event = json!({"enum": names.collect::<Vec<_>>()});
    let subjects = json!({
        "events": {"type": "array", "items": event},
        "paths": {"type": "array", "items": text},
    });
    let subjects = object("Which events (all, if left out) and which paths.", subjects, &[]);
    let until = json!({"$ref": "#/$defs/When"});
    let runs = json!({"runs": {"type": "integer", "minimum": 2, "maximum": 64, "default": 4}});
    let description = "Expects a condition to hold after some tick up to `until`.";
    let mut eventually = comparison(description, "eventually", json!({"until": until}));
    eventually["required"] = json!(["eventually", "until"]);
    vec![
        object(
            "Settings, merged key by key over earlier ones.",
            json!({"config": config}),
            &["config"],
        ),
        object(
            "Settings that go back to their defaults, unless a `config` line sets them.",
            json!({"reset": {"type": "array", "items": text}}),
            &["reset"],
        ),
        comparison("Expects a condition to hold after the tick.", "expect", json!({})),
        comparison(
            "Expects a condition to hold after every tick, to `until` or the run's end.",
            "always",
            json!({"when": {"$ref": "#/$defs/Condition"}, "until": until}),
        ),
        eventually,
        object(
            "Expects the same run when it is repeated, and when it is saved and loaded.",
            json!({"paranoid": {"anyOf": [{"const": true}, object("How many runs.", runs, &[])]}}),
            &["paranoid"],
        ),
        object(
            "Expects `count` events with all these fields, in the tick or from there to `until`.",
            json!({
                "expect_event": {"type": "object", "properties": {"event": event}, "required": ["event"]},
                "count": {"type": "integer", "minimum": 0, "default": 1},
                "until": until,
            }),
            &["expect_event"],
        ),
        object(
            "Has `daystep test` compare the run with NAME.daysnap.",
            json!({"snapshot": {"anyOf": [{"const": true}, subjects]}}),
            &["snapshot"],
        ),
        object("Reads another script here.", json!({"include": text}), &["include"]),
        object("Starts from a save.", json!({"load": text}), &["load"]),
        object("A remark, or a tick for the lines that follow.", json!({}), &[]),
    ]
}

/// An object with a path under `key` and operators beside it, or with a whole condition there.
fn comparison(description: &str, key: &str, mut properties: Value) -> Value {
    for operator in ["is", "is_not", "has", "lacks"] {
        properties[operator] = true.into();
    }
    for operator in ["<", "<=", ">", ">="] {
        properties[operator] = json!({"type": ["number", "string"]});
    }
    for key in [key, "and"] {
        properties[key] = json!({"$ref": "#/$defs/Condition"});
    }
    object(description, properties, &[key])
}

fn object(description: &str, properties: Value, required: &[&str]) -> Value {
    let mut schema =
        json!({"description": description, "type": "object", "additionalProperties": false});
    schema["properties"] = properties;
    schema["required"] = required.into();
    schema
}

fn variants(of_enum: &Value) -> Vec<Value> {
    of_enum["oneOf"].as_array().expect("an enum's schema lists its variants").clone()
}

fn redirect(schema: &mut Value, from: &str, to: &str) {
    match schema {
        Value::Object(fields) if fields.get("$ref").is_some_and(|target| target == from) => {
            fields["$ref"] = to.into();
        }
        Value::Object(fields) => fields.values_mut().for_each(|inner| redirect(inner, from, to)),
        Value::Array(items) => items.iter_mut().for_each(|inner| redirect(inner, from, to)),
        _ => {}
    }
}
