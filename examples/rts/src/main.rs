//! The game's command: `rts run`, `rts test`, `rts view`, `rts host` and all the rest.

fn main() -> std::process::ExitCode {
    daystep::main::<rts::Rts>()
}
