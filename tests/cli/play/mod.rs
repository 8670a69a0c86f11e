//! `run`, `test`, and the commands that help to write scripts.

mod link;
mod run;
mod starter;
mod suite;
mod ticks;
