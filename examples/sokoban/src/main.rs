//! Sokoban with every tool: `cargo run -p sokoban -- --help`.

// The game itself, which is also the example of using the replay engine with no command line.
#[path = "../../../replay/examples/sokoban/game.rs"]
mod game;

use game::Sokoban;

impl daystep::Game for Sokoban {}

fn main() -> std::process::ExitCode {
    daystep::main::<Sokoban>()
}
