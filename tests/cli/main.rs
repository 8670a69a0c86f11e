//! End-to-end tests of the binary, a module for each group of commands.

#[cfg(target_os = "linux")]
mod faults;
mod history;
mod hunt;
mod import;
mod languages;
mod play;
#[cfg(unix)]
mod protocol;
mod sandbox;
mod session;
mod viewer;
