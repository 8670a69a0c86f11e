//! An output takes its place whole, and spoils nothing that was there.

use std::fs;
use std::io::Write;

use daystep_replay::file::{self, Output};

#[test]
fn an_output_that_is_not_committed_leaves_no_trace() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    fs::write(&path, "good").unwrap();
    Output::create(&path).unwrap().write_all(b"half").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"good");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn the_longest_name_can_be_written_but_a_folder_cannot() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("é".repeat(127));
    file::write(&path, b"new").unwrap();
    assert_eq!(fs::read(path).unwrap(), b"new");
    assert!(file::write(folder.path(), b"new").is_err());
}

#[test]
fn a_committed_output_lets_another_writer_start_before_it_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let mut first = Output::create(&path).unwrap();
    first.commit().unwrap();
    file::write(&path, b"second").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"second");
}

#[cfg(windows)]
#[test]
fn a_reserved_name_is_a_device_or_is_refused_but_never_loses_a_file() {
    file::write("NUL", b"gone").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("nul.daysave");
    match file::write(&path, b"kept") {
        Ok(()) => assert_eq!(fs::read(path).unwrap(), b"kept"),
        Err(error) => assert_eq!(error.to_string(), "Windows keeps this name for a device"),
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [real, link] = ["real", "link"].map(|name| folder.path().join(name));
    symlink("real", &link).unwrap();
    file::write(&link, b"old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    file::write(&link, b"new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&real).unwrap(), b"new");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_written_to_and_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        move || fs::read(pipe).unwrap()
    });
    file::write(&pipe, b"through").unwrap();
    assert!(!pipe.is_file());
    assert_eq!(reader.join().unwrap(), b"through");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_open_as_a_descriptor_is_added_to() {
    use std::os::fd::AsRawFd;
    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"first ").unwrap();
    file::write(format!("/dev/fd/{}", log.as_raw_fd()), b"second").unwrap();
    assert_eq!(fs::read(log.path()).unwrap(), b"first second");
}
