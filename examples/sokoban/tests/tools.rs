//! Every tool, end to end, on a game whose `Game` is empty.

#[path = "../../../tests/games/every_tool.rs"]
mod every_tool;

#[test]
fn sokoban_has_every_tool() {
    every_tool::try_on(&every_tool::Game {
        binary: env!("CARGO_BIN_EXE_sokoban"),
        name: "sokoban",
        script: include_str!("../scenarios/solve.day"),
        command: "down",
        path: "keeper",
        event: "solved",
    });
}
