//! Holds docs/reference.md to the types. Its tables of commands, events, reasons, config and types
//! are made from their doc comments. Its view paths are written by hand, and checked both ways.

mod tables;
mod view;

use std::path::Path;

use similar::TextDiff;

const REWRITE: &str = "BLESS=1 cargo test --test reference";
const START: &str = "<!-- Made from the types, down to the next comment. To rewrite it:";
const END: &str = "<!-- Written by hand from here on. -->";

#[test]
fn the_tables_are_those_of_the_types() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference.md");
    let page = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (head, tail) = (page.split_once(START).unwrap().0, page.split_once(END).unwrap().1);
    let fresh = format!("{head}{START} {REWRITE} -->\n{}\n{END}{tail}", tables::all());
    if std::env::var_os("BLESS").is_some() && std::env::var_os("CI").is_none() {
        return daystep_replay::file::write(path, fresh.as_bytes()).unwrap();
    }
    let diff = TextDiff::from_lines(&page, &fresh).unified_diff().context_radius(0).to_string();
    assert!(page == fresh, "docs/reference.md is stale:\n{diff}\nto rewrite it: {REWRITE}");
}

#[test]
fn everything_in_the_tables_has_a_description() {
    let tables = tables::all();
    let bare = Vec::from_iter(tables.lines().filter(|row| row.ends_with("|  |")));
    assert!(bare.is_empty(), "these need a doc comment:\n{}", bare.join("\n"));
}

#[test]
fn the_view_paths_listed_are_those_that_exist() {
    let page = include_str!("../../docs/reference.md");
    let (listed, real) = (view::listed(page.split_once(END).unwrap().1), view::real());
    let (unlisted, unreal) = (&real - &listed, &listed - &real);
    assert!(unlisted.is_empty(), "docs/reference.md needs a meaning for {unlisted:#?}");
    assert!(unreal.is_empty(), "docs/reference.md lists what the view lacks: {unreal:#?}");
}
