//! The `daystep` command: arguments in, an exit code out. No rule of the game lives here.

mod history;
mod hunt;
mod import;
mod input;
mod play;
mod session;
mod terminal;
mod viewer;
mod words;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Play, record, verify and explain a deterministic world.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print JSON Lines on standard output, and nothing else there
    #[arg(long, global = true)]
    json: bool,
}

const AFTER_HELP: &str = "\
A FILE is a script, a recording or a save, known by its content; - is standard input.
A time T is a tick (900) or a duration (90s, 1.5m, 2h).

Exit status: 0 if all is well, 1 if a check failed, 2 on bad input or usage.";

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Play(play::Command),
    #[command(flatten)]
    History(history::Command),
    #[command(flatten)]
    Hunt(hunt::Command),
    /// Print a map's data as a script of config and commands
    Import(import::Args),
    #[command(flatten)]
    Session(session::Command),
    /// Look through a session in a browser
    View(viewer::Args),
}

/// How a command ended. Bad input is an error instead, and exits with 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    /// All is well.
    Passed = 0,
    /// An expectation, a snapshot or a comparison failed.
    Failed = 1,
    /// Some of several inputs were bad, and the command has already said which.
    BadInput = 2,
}

/// clap quotes an argument as it is, and a shell's `*` makes arguments of any file's name.
fn harmless(error: clap::Error) -> clap::Error {
    let arguments =
        std::env::args_os().map(|it| terminal::safe(&it.to_string_lossy()).into_owned());
    Cli::try_parse_from(arguments).err().unwrap_or(error)
}

fn main() -> ExitCode {
    let Cli { command, json } = Cli::try_parse().unwrap_or_else(|error| harmless(error).exit());
    let result = match command {
        Command::Play(command) => command.run(json),
        Command::History(command) => command.run(json),
        Command::Hunt(command) => command.run(json),
        Command::Import(args) => args.run(json),
        Command::Session(command) => command.run(json),
        Command::View(args) => args.run(json),
    };
    let outcome = result.unwrap_or_else(|error| {
        if terminal::is_closed_pipe(&error) {
            return Outcome::Passed;
        }
        terminal::error(format_args!("{error:#}"));
        Outcome::BadInput
    });
    ExitCode::from(outcome as u8)
}
