//! The view's paths, as the page lists them and as the view itself tells them.

use std::collections::BTreeSet;

use daystep_sim::client::{Conditions, Link};
use daystep_sim::{Config, PathError, World};
use serde_json::Value;

/// The paths in the first cell of each row that has a meaning. After `a.b.c`, `.d` is `a.b.d`.
pub fn listed(page: &str) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for row in page.lines().filter(|line| line.starts_with("| `") && !line.ends_with("|  |")) {
        let mut owner = "";
        for path in row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2) {
            if path.starts_with('.') {
                paths.insert(format!("{owner}{path}"));
            } else {
                owner = path.rsplit_once('.').map_or("", |(owner, _)| owner);
                paths.insert(path.into());
            }
        }
    }
    paths
}

/// Every leaf, with `ID` for a number and `NAME` for a name.
pub fn real() -> BTreeSet<String> {
    let world = World::new(Config::default()).unwrap();
    let link = Link::new(&world, Conditions::default());
    // A word after a name that is a number is taken for a field, and so is checked.
    let view = |path: &str| link.view(&world, &path.replace("ID", "0").replace("NAME", "0"));
    let mut paths = BTreeSet::from(["state".into()]);
    for top in view("").unwrap().as_object().unwrap().keys() {
        explore(&view, top.clone(), &mut paths);
    }
    paths
}

/// The view answers an impossible name with the possible ones, even where their owner is absent. So
/// an empty world shows every path, and no fixture has to keep up with new fields.
fn explore(
    view: &impl Fn(&str) -> Result<Value, PathError>,
    path: String,
    leaves: &mut BTreeSet<String>,
) {
    let children = match view(&format!("{path}.?")) {
        // A name may hold dots, so anything under one of its fields would be read as a longer name.
        _ if path.contains(".NAME.") => Vec::new(),
        Ok(_) if view(&format!("{path}.NAME.?")).is_err() => vec!["NAME"],
        Err(error) if !error.known.is_empty() => error.known,
        Err(_) if view(&format!("{path}.ID")).is_ok() => vec!["ID"],
        _ => Vec::new(),
    };
    children.iter().for_each(|child| explore(view, format!("{path}.{child}"), leaves));
    leaves.extend(children.is_empty().then_some(path));
}
