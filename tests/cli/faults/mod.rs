//! What goes wrong around the program, tried on every command that it can happen to: disks, pipes,
//! hostile text and input past a limit. Each gives a clear error, and loses nothing.

mod disk;
mod limits;
mod overlap;
mod pipes;
mod stage;
mod text;
