//! Every tool, end to end, on a game that contains a `World`.

#[path = "../../../tests/games/every_tool.rs"]
mod every_tool;

#[test]
fn the_rts_has_every_tool() {
    every_tool::try_on(&every_tool::Game {
        binary: env!("CARGO_BIN_EXE_rts"),
        name: "rts",
        script: include_str!("../scenarios/skirmish.day"),
        command: "train side=1 kind=footman x=0 y=0",
        path: "rts.sides.1.gold",
        event: "payday",
    });
}
