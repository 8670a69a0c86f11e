//! The `daystep` command: the tools, for daystep's own world.

fn main() -> std::process::ExitCode {
    daystep::main::<daystep_sim::World>()
}
