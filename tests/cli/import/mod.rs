//! End-to-end tests of `cli/import`.

mod damage;
mod maps;
mod misc;
mod models;
mod real;
mod samples;
mod scripts;
mod tables;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

/// Imports `files`, in their order, as JSON Lines.
fn import(files: &[(&str, &[u8])]) -> Ran {
    let sandbox = Sandbox::new();
    let names = files.iter().map(|(name, bytes)| {
        sandbox.write(name, bytes);
        *name
    });
    sandbox.run(&format!("import --json {}", names.collect::<Vec<_>>().join(" ")))
}

/// The script's config lines as one config.
fn config(ran: &Ran) -> Value {
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    let mut config = json!({});
    for line in ran.json() {
        for (section, entries) in line["config"].as_object().into_iter().flatten() {
            for (key, value) in entries.as_object().unwrap() {
                config[section][key] = value.clone();
            }
        }
    }
    config
}
