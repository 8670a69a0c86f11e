//! Standard output that is closed or full, and standard error that is gone.

use std::fs::File;
use std::io::PipeWriter;

use super::stage::{PRINTERS, WRITERS, finish, stage};

fn closed_pipe() -> PipeWriter {
    std::io::pipe().unwrap().1
}

fn full() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

#[test]
fn a_closed_pipe_is_no_error_and_hides_no_failure() {
    for (printer, code) in PRINTERS {
        let json = (!printer.starts_with("completions")).then(|| format!("{printer} --json"));
        for args in json.into_iter().chain([printer.to_string()]) {
            let ran = finish(stage().command(&args).stdout(closed_pipe()));
            assert_eq!((ran.code, ran.stderr.contains("error")), (*code, false), "{args}: {ran:?}");
        }
    }
}

#[test]
fn a_full_standard_output_is_an_error_that_says_so() {
    for (printer, _) in PRINTERS {
        let ran = finish(stage().command(printer).stdout(full()));
        assert_eq!(ran.code, 2, "{printer}: {ran:?}");
        ran.says("cannot write").says("No space left");
    }
}

#[test]
fn a_file_is_written_whole_with_nobody_to_tell() {
    for (writer, _) in WRITERS.iter().filter(|(writer, _)| !writer.contains("--junit")) {
        let sandbox = stage();
        let code = sandbox.run(&writer.replace("OUT", "told")).code;
        finish(sandbox.command(writer).stdout(closed_pipe()).stderr(full())).exits(code);
        assert_eq!(sandbox.read("OUT"), sandbox.read("told"), "{writer}");
    }
}
