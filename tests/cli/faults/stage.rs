//! A folder with one file of each kind, and the commands that write or print from them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::sandbox::{Ran, Sandbox};

/// Every way to write a file named `OUT`, each with a file that it reads.
pub const WRITERS: &[(&str, &str)] = &[
    ("run a.day --save OUT", "a.day"),
    ("run a.day --record OUT", "a.day"),
    ("run --load a.daysave --until 9 --record OUT", "a.daysave"),
    ("run a.day --misc misc.txt --save OUT", "misc.txt"),
    ("run fails.day --save OUT", "a.day"),
    ("live a.day --speed max --until 9 --save OUT", "a.day"),
    ("live a.day --speed max --until 9 --record OUT", "a.day"),
    ("fork a.dayrec --at 2 -o OUT", "a.dayrec"),
    ("migrate a.dayrec -o OUT", "a.dayrec"),
    ("migrate a.daysave -o OUT", "a.daysave"),
    ("test fails.day --junit OUT", "a.day"),
    ("export a.dayrec -o OUT", "a.dayrec"),
    ("shrink fails.day -o OUT", "a.day"),
    ("explore always.day -o OUT", "a.day"),
    ("view a.dayrec --html OUT", "a.dayrec"),
];

/// Every way to print, each with its exit code.
pub const PRINTERS: &[(&str, i32)] = &[
    ("run a.day", 0),
    ("run fails.day", 1),
    ("live a.day --speed max --until 9", 0),
    ("replay a.dayrec --commands", 0),
    ("verify a.dayrec", 0),
    ("inspect a.daysave", 0),
    ("trace a.dayrec players", 0),
    ("diff a.day /dev/null --at 3", 1),
    ("test a.day", 0),
    ("test fails.day", 1),
    ("why a.dayrec night", 0),
    ("export a.dayrec", 0),
    ("shrink fails.day -o short.day", 0),
    ("find a.dayrec day.night is true", 0),
    ("explore a.day --runs 3 -o found.day", 0),
    ("import misc.txt", 0),
    ("init new", 0),
    ("schema script", 0),
    ("completions bash", 0),
];

/// Whatever is written from these files is longer than 512 bytes.
pub fn stage() -> Sandbox {
    let noise: String = (0..200_u32).map(|n| format!("{:x}", n.pow(3) % 65_521)).collect();
    let script = format!(
        "join player=1\nset_nametag player=1 text=\"{noise}\"\n@5 join player=2\nexpect tick is 5\n"
    );
    let fails = format!("include a.day\n{}", "expect players.1.nametag is null\n".repeat(4));
    let sandbox = Sandbox::new();
    sandbox.write("a.day", script).write("fails.day", fails);
    sandbox.write(
        "always.day",
        format!("include a.day\nalways players.1.nametag is not \"{noise}\"\n"),
    );
    sandbox.write("misc.txt", "[Misc]\nDayLength=300\n");
    sandbox.run("run a.day --record a.dayrec --save a.daysave").exits(0);
    sandbox
}

/// Every file under the sandbox, with its bytes.
pub fn files(sandbox: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(sandbox.path("")).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().into(), std::fs::read(file.path()).unwrap())).collect()
}

/// Runs a command that has been set up by hand. Death by a signal is the code −1.
pub fn finish(command: &mut Command) -> Ran {
    let output = command.stdin(Stdio::null()).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    Ran { code: output.status.code().unwrap_or(-1), stdout, stderr }
}

/// Runs the binary after the shell commands in `setup`, which set its limits.
pub fn limited(sandbox: &Sandbox, setup: &str, args: &str) -> Ran {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" {args}"), env!("CARGO_BIN_EXE_daystep")]);
    finish(shell.current_dir(sandbox.path("")))
}
