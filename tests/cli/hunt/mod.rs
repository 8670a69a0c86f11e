//! `why`, `find`, `explore`, `export` and `shrink`.

mod explore;
mod export;
mod find;
mod shrink;
mod why;

use crate::sandbox::Sandbox;

/// A sandbox with `script` as a.day, and its a.dayrec with a keyframe every 20 ticks.
fn recorded(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.day", script).run("run a.day --record a.dayrec --keyframe-every 20").exits(0);
    sandbox
}

fn text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}
