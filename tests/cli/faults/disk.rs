//! A disk that fills, a folder that cannot be written, and death in the middle of a write.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::stage::{WRITERS, files, finish, limited, stage};
use crate::sandbox::{Ran, Sandbox};

/// No file grows past 512 bytes, and a write that tries to fails.
const FULL: &str = "ulimit -f 1; trap '' XFSZ";
/// The same, but such a write kills the program.
const FATAL: &str = "ulimit -f 1; ulimit -c 0";

#[test]
fn a_full_disk_names_the_output_and_keeps_the_old_file() {
    for (writer, _) in WRITERS {
        let sandbox = stage();
        let before = files(sandbox.write("OUT", "precious"));
        limited(&sandbox, FULL, &format!("{writer} --force"))
            .exits(2)
            .says("OUT")
            .says("File too large");
        assert_eq!(files(&sandbox), before, "{writer}");
    }
}

#[test]
fn a_full_disk_leaves_nothing_that_could_pass_for_a_whole_file() {
    let sandbox = stage();
    let before = files(&sandbox);
    for writer in WRITERS.iter().map(|&(writer, _)| writer).chain(["init new"]) {
        limited(&sandbox, FULL, writer).exits(2);
        assert_eq!(files(&sandbox), before, "{writer}");
    }
}

#[test]
fn a_recording_that_fills_the_disk_verifies_as_far_as_it_got() {
    let sandbox = stage();
    let args = "run a.day --until 1h --record OUT";
    limited(&sandbox, "ulimit -f 32; trap '' XFSZ", args).exits(2).says("OUT: cannot be written");
    sandbox.run("verify OUT").exits(0).says("cut short");
}

#[test]
fn death_in_the_middle_of_a_write_keeps_the_old_file_and_the_next_try_works() {
    for (writer, _) in WRITERS {
        let (sandbox, writer) = (stage(), &format!("{writer} --force"));
        limited(sandbox.write("OUT", "precious"), FATAL, writer).exits(-1);
        assert_eq!(sandbox.read("OUT"), b"precious", "{writer}");
        assert!(sandbox.run(writer).code < 2, "{writer}");
        assert!(sandbox.read("OUT").len() > 512, "{writer}");
    }
}

#[test]
fn a_save_over_the_one_that_was_loaded_survives_a_full_disk_and_a_death() {
    let sandbox = stage();
    let before = sandbox.read("a.daysave");
    for (setup, code) in [(FULL, 2), (FATAL, -1)] {
        limited(&sandbox, setup, "run --load a.daysave --until 9 --save a.daysave").exits(code);
        assert_eq!(sandbox.read("a.daysave"), before);
    }
}

#[test]
fn bless_keeps_the_old_snapshot_through_a_full_disk_and_a_death() {
    let sandbox = stage();
    sandbox.write("s.day", "include a.day\nsnapshot paths=[players]").write("s.daysnap", "old");
    limited(&sandbox, FULL, "test s.day --bless").exits(2).says("cannot write s.daysnap");
    limited(&sandbox, FATAL, "test s.day --bless").exits(-1);
    assert_eq!(sandbox.read("s.daysnap"), b"old");
}

#[test]
fn a_read_only_folder_names_the_output_and_changes_nothing() {
    let (sandbox, guest) = (stage(), Guest::new());
    sandbox.write("s.day", "join player=1\nsnapshot");
    let before = files(&sandbox);
    set_mode(&sandbox, "", 0o555);
    let others = [("init new", "new/"), ("test s.day --bless", "s.daysnap")];
    for (writer, output) in WRITERS.iter().map(|&(writer, _)| (writer, "OUT")).chain(others) {
        guest.run(&sandbox, writer).exits(2).says(output).says("Permission denied");
    }
    set_mode(&sandbox, "", 0o755);
    assert_eq!(files(&sandbox), before);
}

#[test]
fn a_read_only_file_is_not_replaced_though_its_folder_would_allow_it() {
    let (sandbox, guest) = (stage(), Guest::new());
    let before = files(sandbox.write("OUT", "precious"));
    set_mode(&sandbox, "", 0o777);
    set_mode(&sandbox, "OUT", 0o444);
    for (writer, _) in WRITERS {
        guest
            .run(&sandbox, &format!("{writer} --force"))
            .exits(2)
            .says("OUT")
            .says("Permission denied");
    }
    assert_eq!(files(&sandbox), before);
}

fn set_mode(sandbox: &Sandbox, name: &str, mode: u32) {
    fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
}

/// Runs the binary as someone whom permissions bind, which root is not.
struct Guest(Sandbox);

impl Guest {
    const NOBODY: u32 = 65_534;

    /// The checkout may be closed to a guest, so the binary gets a folder of its own.
    fn new() -> Self {
        let home = Sandbox::new();
        // A copy made in this process could still be open in another test's child when it is run.
        let mut copy = Command::new("cp");
        finish(copy.arg(env!("CARGO_BIN_EXE_daystep")).arg(home.path("daystep"))).exits(0);
        set_mode(&home, "", 0o755);
        Self(home)
    }

    fn run(&self, sandbox: &Sandbox, args: &str) -> Ran {
        let mut command = Command::new(self.0.path("daystep"));
        if self.0.path("").metadata().unwrap().uid() == 0 {
            command.uid(Self::NOBODY).gid(Self::NOBODY);
        }
        finish(command.args(args.split(' ')).current_dir(sandbox.path("")))
    }
}
