//! The commands, each in a file or folder named as it is typed. None uses another.

mod arguments;
mod check;
mod completions;
mod diff;
mod explore;
mod export;
mod find;
mod fork;
mod host;
mod inspect;
mod join;
mod live;
mod migrate;
mod replay;
mod run;
mod schema;
mod shrink;
mod test;
mod trace;
mod verify;
mod view;
mod why;

use anyhow::Result;
use clap::{FromArgMatches, Subcommand};
use daystep_replay::Simulation;

use crate::boundary::AnyGame;
use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::{protocol, terminal};

/// Lists the tools, each with its help and its module, whose `Args` can `run`.
macro_rules! tools {
    ($($(#[$help:meta])* $name:ident($module:ident),)*) => {
        #[derive(Subcommand)]
        enum Tool {
            $($(#[$help])* $name($module::Args),)*
        }

        impl Tool {
            fn run(self, call: &Invocation) -> Result<Outcome> {
                match self {
                    $(Self::$name(args) => args.run(call),)*
                }
            }
        }
    };
}

tools! {
    /// Play a script, print its events and check its expectations
    Run(run),
    /// Check scripts against their expectations and snapshots, and verify recordings
    Test(test),
    /// Play recordings again, and compare every tick
    Verify(verify),
    /// Print a recording's events, at once or paced
    Replay(replay),
    /// Print the state at a tick, or one path of it
    Inspect(inspect),
    /// Print paths of the state, a row for each tick
    Trace(trace),
    /// Find the first tick at which two runs differ, and the fields
    Diff(diff),
    /// Record the same past with another future
    Fork(fork),
    /// Rewrite an old save or recording in today's format
    Migrate(migrate),
    /// Explain a value or a state: since when, and the command that led to it
    Why(why),
    /// Print the spans of ticks in which a condition holds
    Find(find),
    /// Play variants of a run until one fails, and write that as a short script
    Explore(explore),
    /// Print a recording as a script that can be edited
    Export(export),
    /// Cut a failure down to the fewest commands that show it
    Shrink(shrink),
    /// Play in real time, with a console
    Live(live),
    /// Play in real time, in lockstep with peers that join
    Host(host),
    /// Join a host's session
    Join(join),
    /// Look through a session in a browser
    View(view),
    /// Try the game with random commands, and say what would mislead the other tools
    #[command(display_order = 100)]
    Check(check),
    /// Print the JSON Schema of a script's lines, of events, or of the whole game
    #[command(display_order = 101)]
    Schema(schema),
}

/// Whether the arguments name a command that plays whichever game the user has chosen.
pub fn needs_game(arguments: &[std::ffi::OsString]) -> bool {
    let mut names = arguments.iter().skip(1).map(|it| it.to_string_lossy());
    while let Some(name) = names.next() {
        match &*name {
            "--game" | "--game-timeout" => drop(names.next()),
            flag if flag.starts_with('-') => {}
            name => return Tool::has_subcommand(name),
        }
    }
    false
}

/// Runs the command that the program's arguments name. Every command also takes `flags`.
pub fn run(flags: Vec<clap::Arg>) -> Result<Outcome> {
    if protocol::is_wanted_as_game() {
        return protocol::serve();
    }
    let name = if AnyGame::facts().is_remote { "daystep" } else { AnyGame::identity().name };
    let serve = clap::Command::new("serve")
        .about("Answer the protocol's requests on standard input, as a game in any language does");
    let cli = Tool::augment_subcommands(clap::Command::new(name).args(flags))
        .mut_subcommand("why", why::with_questions)
        .subcommands([serve.display_order(101), completions::command().display_order(102)]);
    let cli = arguments::of(cli);
    let matches = arguments::parse(cli.clone());
    let (name, flags) = matches.subcommand().expect("a command is required");
    let call = &Invocation::new(flags.clone());
    let outcome = match name {
        "serve" => protocol::serve(),
        "completions" => completions::run(cli, call),
        _ if Tool::has_subcommand(name) => Tool::from_arg_matches(&matches)?.run(call),
        _ => return AnyGame::run_command(name, call),
    };
    // A command that checks something sees it through without a reader, so none ends here.
    outcome.or_else(|e| if terminal::is_closed_pipe(&e) { Ok(Outcome::Passed) } else { Err(e) })
}
