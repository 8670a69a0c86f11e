//! What goes wrong around the program, tried on every command that it can happen to: disks, pipes,
//! hostile text and input past a limit. Each gives a clear error, and loses nothing.

#![cfg(target_os = "linux")]

#[path = "../cli/sandbox.rs"]
#[expect(dead_code, reason = "some of it serves only the other tests")]
mod sandbox;

mod disk;
mod limits;
mod overlap;
mod pipes;
mod stage;
mod text;
