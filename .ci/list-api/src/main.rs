//! Prints a crate's public API from rustdoc's JSON, one item to a line, for a snapshot.
//!
//! It leaves out what follows from another line, so that a change shows as a short diff.

use std::collections::HashSet;
use std::error::Error;

/// Traits that the compiler hands out and that nobody relies on. `Send` and `Sync` are kept.
const INCIDENTAL: [&str; 6] =
    ["Freeze", "Unpin", "UnsafeUnpin", "UnwindSafe", "RefUnwindSafe", "StructuralPartialEq"];

fn main() -> Result<(), Box<dyn Error>> {
    let json = std::env::args().nth(1).ok_or("usage: daystep-list-api CRATE.json")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let mut trait_impls = HashSet::new();
    for item in api.items() {
        let line = item.to_string();
        if line.starts_with("impl") && line.contains(" for ") {
            trait_impls.insert(item.id());
        }
        let is_trait_method = line.starts_with("pub fn")
            && item.parent_id().is_some_and(|parent| trait_impls.contains(&parent));
        let is_incidental = INCIDENTAL.iter().any(|name| line.contains(&format!("::{name} for ")));
        if !is_trait_method && !is_incidental {
            println!("{line}");
        }
    }
    Ok(())
}
