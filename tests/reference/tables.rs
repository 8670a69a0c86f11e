//! Markdown tables from the JSON Schemas of the types. A row's last cell is its description.

use std::collections::{BTreeMap, BTreeSet};

use daystep_replay::script::format;
use daystep_sim::{Command, Config, Event, Reason};
use schemars::SchemaGenerator;
use serde_json::{Map, Value};

/// Types that have a section to themselves.
const SECTIONS: [(&str, &str); 2] = [("Command", "commands"), ("Reason", "rejection-reasons")];

pub fn all() -> String {
    let mut generator = SchemaGenerator::default();
    generator.subschema_for::<(Command, Event, Reason, Config)>();
    let types = generator.definitions();
    let mut page = Page { types, used: BTreeSet::new(), text: String::new() };

    page.table("Commands", &["command", "fields", "does"]);
    page.tagged(&types["Command"], "cmd");
    page.table("Events", &["event", "fields", "means"]);
    page.tagged(&types["Event"], "event");
    page.table("Rejection reasons", &["reason", "means"]);
    for reason in variants(&types["Reason"]) {
        page.row(&[code(&reason["const"]), description(reason)]);
    }
    page.table("Config", &["key", "type", "default", "means"]);
    page.keys("", &types["Config"]);
    page.table("Types", &["type", "value or field", "is"]);
    page.glossary();
    page.text
}

struct Page<'a> {
    types: &'a Map<String, Value>,
    /// The types that have been named so far.
    used: BTreeSet<&'a str>,
    text: String,
}

impl<'a> Page<'a> {
    fn table(&mut self, title: &str, columns: &[&str]) {
        let rule = " --- |".repeat(columns.len());
        self.text += &format!("\n## {title}\n\n| {} |\n|{rule}\n", columns.join(" | "));
    }

    fn row(&mut self, cells: &[String]) {
        let cells = Vec::from_iter(cells.iter().map(|cell| cell.replace('|', "\\|")));
        self.text += &format!("| {} |\n", cells.join(" | "));
    }

    /// A row for each variant of an enum.
    fn tagged(&mut self, schema: &'a Value, tag: &str) {
        for variant in variants(schema) {
            let fields = properties(variant).map(|(name, _)| self.field(variant, name));
            let fields = Vec::from_iter(fields).join(", ");
            self.row(&[code(&variant["properties"][tag]["const"]), fields, description(variant)]);
        }
    }

    fn field(&mut self, record: &'a Value, name: &str) -> String {
        let kind = self.kind(&record["properties"][name]);
        match default(record, name).as_str() {
            "required" => format!("`{name}` {kind}"),
            "none" => format!("`{name}`? {kind}"),
            default => format!("`{name}` {kind} = {default}"),
        }
    }

    /// A row for each key under `prefix`, and for each key under those.
    fn keys(&mut self, prefix: &str, record: &'a Value) {
        for (name, field) in properties(record) {
            let by_name = field.get("additionalProperties").filter(|entry| entry.is_object());
            let by_number =
                field["patternProperties"].as_object().and_then(|it| it.values().next());
            let (entry, value) = match (by_name, by_number) {
                (Some(value), _) => (".NAME", value),
                (_, Some(value)) => (".ID", value),
                _ => ("", field),
            };
            let key = format!("{prefix}{name}{entry}");
            let Some(group) = self.group(value) else {
                let kind = self.kind(value);
                self.row(&[format!("`{key}`"), kind, default(record, name), description(field)]);
                continue;
            };
            self.row(&[format!("`{key}`"), String::new(), String::new(), description(field)]);
            self.keys(&format!("{key}."), group);
            variants(group).for_each(|variant| self.variant(&key, variant));
        }
    }

    fn variant(&mut self, key: &str, variant: &'a Value) {
        let mut fields = variant["properties"].as_object().unwrap().iter();
        let (tag, name) = fields.find_map(|(tag, field)| Some((tag, field.get("const")?))).unwrap();
        let key_of_tag = format!("`{key}.{tag}={}`", format::value(name));
        self.row(&[key_of_tag, String::new(), String::new(), description(variant)]);
        self.keys(&format!("{key}."), variant);
    }

    /// A row for each type that was named, and for each of its values or fields.
    fn glossary(&mut self) {
        let mut rows = BTreeMap::new();
        while let Some(&name) = self.used.iter().find(|&name| !rows.contains_key(name)) {
            let schema = &self.types[name];
            let mut own = vec![[name.into(), String::new(), description(schema)]];
            let part = |part, schema| [String::new(), part, description(schema)];
            own.extend(variants(schema).map(|value| part(code(&value["const"]), value)));
            own.extend(properties(schema).map(|(key, field)| part(self.field(schema, key), field)));
            rows.insert(name, own);
        }
        rows.values().flatten().for_each(|row| self.row(row));
    }

    /// What a field holds, in a word or two.
    fn kind(&mut self, schema: &'a Value) -> String {
        let schema = present(schema);
        if let Some(name) = reference(schema) {
            if let Some((_, section)) = SECTIONS.iter().find(|(owner, _)| *owner == name) {
                return format!("[{name}](#{section})");
            }
            self.used.insert(name);
            return name.into();
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("array") => format!("list of {}", self.kind(&schema["items"])),
            Some(plain) => plain.into(),
            None => panic!("the reference has no word for {schema}"),
        }
    }

    /// The record, or the choice of records, that a key holds. One that several keys hold is left to
    /// the table of types, so that it is listed once.
    fn group(&self, key: &Value) -> Option<&'a Value> {
        let name = reference(present(key))?;
        let (schema, link) = (&self.types[name], format!("\"#/$defs/{name}\""));
        let uses: usize =
            self.types.values().map(|one| one.to_string().matches(&link).count()).sum();
        let has_fields =
            variants(schema).chain([schema]).any(|one| one.get("properties").is_some());
        (has_fields && uses == 1).then_some(schema)
    }
}

/// The schema of an `Option`'s value.
fn present(schema: &Value) -> &Value {
    if schema["anyOf"][1]["type"] == "null" { &schema["anyOf"][0] } else { schema }
}

fn reference(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

fn variants(schema: &Value) -> impl Iterator<Item = &Value> {
    // Variants with no doc comment are gathered under `enum`, where they would go unlisted.
    let mut all = schema["oneOf"].as_array().into_iter().flatten().chain([schema]);
    let bare = all.find_map(|variant| variant.get("enum"));
    assert!(bare.is_none(), "these need a doc comment: {}", bare.unwrap());
    schema["oneOf"].as_array().into_iter().flatten()
}

/// A record's fields, without its tag.
fn properties(record: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let fields = record["properties"].as_object().into_iter().flatten();
    fields.filter(|(_, field)| field.get("const").is_none())
}

fn default(record: &Value, field: &str) -> String {
    let mut required = record["required"].as_array().into_iter().flatten();
    match &record["properties"][field]["default"] {
        _ if required.any(|name| name == field) => "required".into(),
        Value::Null => "none".into(),
        Value::Object(_) => "empty".into(),
        value => code(value),
    }
}

fn code(value: &Value) -> String {
    format!("`{}`", format::value(value))
}

/// The first paragraph of a doc comment, on one line.
fn description(schema: &Value) -> String {
    let text = schema["description"].as_str().unwrap_or_default();
    text.split("\n\n").next().unwrap_or_default().replace('\n', " ")
}
