//! The importers of map data.

mod read;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use serde_json::{Value, json};

use crate::terminal;

/// Far above any Misc file, and low enough to refuse a wrong file at once.
const MAX_MISC_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _json: bool) -> anyhow::Result<crate::Outcome> {
        anyhow::bail!("this command is not built yet")
    }
}

/// The config that a Misc file sets, as an overlay such as `{"day":{"length":300}}`.
pub fn misc_config(path: &Path) -> anyhow::Result<Value> {
    let file = path.display();
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|opened| opened.take(MAX_MISC_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {file}"))?;
    ensure!(bytes.len() as u64 <= MAX_MISC_BYTES, "{file}: a Misc file is at most 16 MiB");
    let mut notes = read::Notes::default();
    let day =
        read::misc::read(&bytes, &mut notes).map_err(|fault| anyhow!(fault.in_file(&file)))?;
    notes.warnings.iter().for_each(|warning| terminal::warn(warning.in_file(&file)));
    Ok(json!({ "day": day }))
}
