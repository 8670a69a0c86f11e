//! Frozen files catch a build that would lose its users' saves, and say what to do.

use std::fs;
use std::path::Path;

use daystep_replay::Simulation;
use daystep_replay::frozen::Formats;

use super::builds::{Build, GROWN, LEAKY, MUTE, OVERPAYS};
use crate::toy::Toy;

fn write_script(folder: &Path, version: &str) {
    fs::create_dir(folder.join(version)).unwrap();
    let script = "config income=2\npay amount=7\n@3 roll\nsay text=hi\n@60 expect gold is 127\n";
    fs::write(folder.join(version).join("session.day"), script).unwrap();
}

fn frozen() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_script(folder.path(), "v1");
    Formats::<Toy>::new(folder.path()).freeze().unwrap();
    folder
}

#[track_caller]
fn assert_fails<S: Simulation>(folder: &Path, words: &[&str]) {
    let failure = Formats::<S>::new(folder).check().unwrap_err();
    assert!(words.iter().all(|word| failure.contains(word)), "{failure}");
}

#[test]
fn a_new_format_fails_until_it_is_frozen_and_checking_writes_nothing() {
    let folder = frozen();
    Formats::<Toy>::new(folder.path()).assert();
    write_script(folder.path(), "v2");
    assert_fails::<Build<GROWN>>(
        folder.path(),
        &["session.dayrec: it is missing", "DAYSTEP_FREEZE=1"],
    );
    assert_eq!(fs::read_dir(folder.path().join("v2")).unwrap().count(), 1);
    let grown = Formats::<Build<GROWN>>::new(folder.path());
    assert_eq!(grown.freeze().and_then(|()| grown.check()), Ok(()));

    fs::remove_file(folder.path().join("v1/session.daysave")).unwrap();
    assert_fails::<Build<GROWN>>(folder.path(), &["the last build of format 1"]);
}

#[test]
fn a_change_that_would_spoil_old_files_fails_and_cannot_be_frozen_over() {
    let folder = frozen();
    assert_fails::<Build<LEAKY>>(
        folder.path(),
        &["state.json", "gold  127 -> 128", "raise FORMAT to 2"],
    );
    Formats::<Build<MUTE>>::new(folder.path()).freeze().unwrap();
    assert_fails::<Build<MUTE>>(folder.path(), &["session.dayrec: diverges at tick 3"]);
}

#[test]
fn under_new_rules_old_files_need_only_load() {
    assert_eq!(Formats::<Build<OVERPAYS>>::new(frozen().path()).check(), Ok(()));
}
