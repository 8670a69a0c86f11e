//! The command line of one game: its name, the flags that all commands share, and its own.

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::game::Game;
use crate::{output, terminal};

const AFTER_HELP: &str = "\
A FILE is a script, a recording or a save, known by its content; - is standard input.
A time T is a tick (900) or a duration (90s, 1.5m, 2h).

Exit status: 0 if all is well, 1 if a check failed, 2 on bad input or usage.";

/// `commands`, as this game has them.
pub fn of<G: Game>(commands: Command) -> Command {
    let numbers = || &*format!("format {}, rules {}", G::FORMAT, G::RULES).leak();
    let json = switch("json", "Print JSON Lines on standard output, and nothing else there");
    let cli = (commands.about(G::ABOUT).after_help(AFTER_HELP))
        .version(G::VERSION.unwrap_or_else(numbers))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(json.global(true).display_order(101));
    G::arguments(cli).mut_subcommands(|command| {
        let writes =
            command.get_arguments().any(|arg| output::ARGUMENTS.contains(&arg.get_id().as_str()));
        let force = switch("force", "Let an output replace a file of another kind");
        command.args(writes.then_some(force.display_order(100)))
    })
}

/// The program's arguments. If they are wrong, or ask for help, it prints that and exits.
pub fn parse(mut cli: Command) -> ArgMatches {
    cli.try_get_matches_from_mut(std::env::args_os()).unwrap_or_else(|error| {
        // clap quotes an argument as it is, and a shell's `*` makes arguments of any file's name.
        let safe = std::env::args_os().map(|it| terminal::safe(&it.to_string_lossy()).into_owned());
        cli.try_get_matches_from(safe).err().unwrap_or(error).exit()
    })
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}
