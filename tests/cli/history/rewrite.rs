//! `fork` and `migrate`.

use daystep_replay::save;
use daystep_sim::{Config, World};

use super::{SCRIPT, diverged, exit_unread, hash, recorded};
use crate::sandbox::Sandbox;

#[test]
fn a_fork_has_the_same_past_and_the_scripts_future() {
    let sandbox = recorded();
    sandbox.write(
        "new.day",
        "@3 set_weather weather=2\n@8s set_weather weather=3\n@20s expect weather is 3",
    );
    sandbox.run("fork a.dayrec --at 7s new.day -o b.dayrec").exits(0).says("skipped 1 line");
    sandbox.run("verify b.dayrec").exits(0).says("ticks 0 to 200");
    sandbox.write(
        "whole.day",
        SCRIPT.replace("@10s set_false_time hour=0 seconds=2", "@8s set_weather weather=3"),
    );
    sandbox.run("diff b.dayrec whole.day").exits(0);
    sandbox.run("diff a.dayrec b.dayrec").exits(1).says("part at tick 80");

    assert_eq!(exit_unread(&sandbox, "fork a.dayrec --at 7s new.day -o unread.dayrec"), Some(0));
    assert_eq!(sandbox.read("unread.dayrec"), sandbox.read("b.dayrec"));
}

#[test]
fn a_fork_with_no_script_ends_there_or_plays_on_idle() {
    let sandbox = recorded();
    sandbox.run("fork a.dayrec --at 110 -o b.dayrec").exits(0);
    assert_eq!(hash(&sandbox, "b.dayrec"), hash(&sandbox, "a.dayrec --at 110"));
    sandbox.run("fork a.dayrec --at 110 --until 1m -o b.dayrec").exits(0);
    assert_eq!(hash(&sandbox, "b.dayrec"), hash(&sandbox, "a.day --at 1m"));
}

#[test]
fn a_fork_takes_the_original_script_but_no_other_config() {
    let sandbox = recorded();
    sandbox.run("fork a.dayrec --at 50 a.day -o b.dayrec").exits(0);
    let before = sandbox.read("b.dayrec");
    sandbox
        .pipe("fork a.dayrec --at 50 - -o b.dayrec", "config day.length=60")
        .exits(2)
        .says("changes the config");
    assert_eq!(sandbox.read("b.dayrec"), before);
    assert!(!sandbox.path("b.dayrec.partial").exists());
}

#[test]
fn a_failed_expectation_fails_the_fork_but_keeps_its_recording() {
    let sandbox = recorded();
    sandbox.pipe("fork a.dayrec --at 50 - -o b.dayrec", "@60 expect weather is 2").exits(1);
    sandbox.run("verify b.dayrec").exits(0).says("ticks 0 to 60");
}

#[test]
fn migrating_keeps_every_hash_and_makes_a_cut_recording_whole() {
    let sandbox = recorded();
    let file = sandbox.read("a.dayrec");
    sandbox.pipe("migrate - -o b.dayrec", &file[..file.len() - 1]).exits(0).says("cut short");
    let same = sandbox.run("diff a.dayrec b.dayrec").exits(0).says("same from tick 0 to 300");
    assert_eq!(same.stderr, "");
}

#[test]
fn migrating_a_save_keeps_its_attachment() {
    let (sandbox, world) = (Sandbox::new(), World::new(Config::default()).unwrap());
    sandbox.write("a.daysave", save::to_bytes(&world, b"camera").unwrap());
    let line = &sandbox.run("migrate a.daysave -o b.daysave --json").exits(0).json()[0];
    assert_eq!(line["format"], daystep_sim::FORMAT);
    let migrated = save::read::<World>(sandbox.path("b.daysave")).unwrap();
    assert_eq!((migrated.world.hash(), migrated.attachment), (world.hash(), b"camera".into()));
}

#[test]
fn a_past_that_does_not_verify_is_not_rewritten() {
    let sandbox = diverged();
    for command in ["migrate old.dayrec", "fork old.dayrec --at 15"] {
        sandbox.run(&format!("{command} -o new.dayrec")).exits(1).says("diverges at tick 5");
        assert!(!sandbox.path("new.dayrec").exists());
    }
    sandbox.run("fork old.dayrec --at 4 -o new.dayrec").exits(0);
}

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let sandbox = recorded();
    std::fs::hard_link(sandbox.path("a.dayrec"), sandbox.path("twin")).unwrap();
    for command in [
        "migrate a.dayrec -o ./a.dayrec",
        "migrate a.dayrec -o twin",
        "fork a.dayrec --at 1 a.day -o a.day",
    ] {
        sandbox.run(command).exits(2).says("is also an input");
    }
    let stdin = std::fs::File::open(sandbox.path("a.daysave")).unwrap();
    let redirected = sandbox.command("migrate - -o a.daysave").stdin(stdin).output().unwrap();
    assert_eq!(redirected.status.code(), Some(2));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_that_names_the_output() {
    let sandbox = recorded();
    for command in ["migrate a.daysave", "migrate a.dayrec", "fork a.dayrec --at 9"] {
        sandbox
            .run(&format!("{command} -o /dev/full"))
            .exits(2)
            .says("/dev/full: cannot be written: No space");
    }
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let printed = sandbox.command("trace a.dayrec tick --csv").stdout(full).output().unwrap();
    assert_eq!(printed.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&printed.stderr).contains("cannot write to standard output"));
}
