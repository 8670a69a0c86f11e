//! An output that is also an input or another output, under any of its names.

use std::fs;
use std::os::unix::fs::symlink;

use crate::stage::{WRITERS, files, stage};

#[test]
fn no_output_replaces_an_input_under_any_of_its_names() {
    for (writer, input) in WRITERS {
        let sandbox = stage();
        symlink(input, sandbox.path("soft")).unwrap();
        symlink(".", sandbox.path("here")).unwrap();
        fs::hard_link(sandbox.path(input), sandbox.path("hard")).unwrap();
        let before = files(&sandbox);
        for name in [input, &*format!("./here/{input}"), "soft", "hard"] {
            sandbox.run(&writer.replace("OUT", name)).exits(2).says("is also an input");
        }
        assert_eq!(files(&sandbox), before, "{writer}");
    }
}

#[test]
fn two_outputs_are_never_one_file_even_one_that_is_yet_to_be_made() {
    let sandbox = stage();
    symlink(".", sandbox.path("here")).unwrap();
    symlink("new", sandbox.path("dangling")).unwrap();
    fs::hard_link(sandbox.path("a.dayrec"), sandbox.path("hard")).unwrap();
    let before = files(&sandbox);
    for command in ["run a.day", "live a.day --speed max --until 9"] {
        for (one, other) in [("new", "here/new"), ("new", "dangling"), ("a.dayrec", "hard")] {
            let both = format!("{command} --record {one} --save {other}");
            sandbox.run(&both).exits(2).says("is named for two outputs");
        }
    }
    assert_eq!(files(&sandbox), before);
}
