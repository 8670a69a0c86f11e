//! An output that is also an input or another output, under any of its names.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::process::Stdio;

use super::stage::{WRITERS, files, stage};

#[test]
fn no_output_replaces_an_input_under_any_of_its_names() {
    for (writer, input) in WRITERS {
        let sandbox = stage();
        symlink(input, sandbox.path("soft")).unwrap();
        symlink(".", sandbox.path("here")).unwrap();
        fs::hard_link(sandbox.path(input), sandbox.path("hard")).unwrap();
        let before = files(&sandbox);
        for name in [input, &*format!("./here/{input}"), "soft", "hard"] {
            let forced = format!("{} --force", writer.replace("OUT", name));
            sandbox.run(&forced).exits(2).says("is also an input");
        }
        assert_eq!(files(&sandbox), before, "{writer}");
    }
}

#[test]
fn no_output_replaces_a_file_of_another_kind_unless_forced() {
    let kept = [
        ("script", "other.day"),
        ("script", "misspelt.day"),
        ("script", "lines.txt"),
        ("script", "other.jsonl"),
        ("save", "other.daysave"),
        ("recording", "other.bin"),
        ("snapshot", "other.daysnap"),
        ("map", "other.w3x"),
        ("JUnit report", "other.xml"),
        ("viewer's page", "other.html"),
        ("", "notes.txt"),
        ("", "index.html"),
        ("", "pom.xml"),
    ];
    let made = stage();
    made.run("test fails.day --junit other.xml").exits(1);
    made.run("view a.dayrec --html other.html").exits(0);
    for (writer, _) in WRITERS {
        let sandbox = stage();
        sandbox.write("other.day", "@3 join player=1").write("misspelt.day", "jion");
        sandbox.write("lines.txt", "# Mine.\r\n\r\njoin player=1\r\n");
        sandbox.write("other.jsonl", r#"{"cmd":"join","player":1}"#);
        sandbox.write("other.daysave", sandbox.read("a.daysave"));
        sandbox.write("other.bin", sandbox.read("a.dayrec"));
        sandbox.write("other.daysnap", "@1 dusk\n").write("other.w3x", "HM3W\0\0\0\0A map\0");
        sandbox.copy(made.path("other.xml")).copy(made.path("other.html"));
        sandbox.write("notes.txt", "Buy milk.").write("index.html", "<!doctype html>\n<p>Mine");
        sandbox.write("pom.xml", "<?xml version=\"1.0\"?>\n<project/>");
        let own = match writer {
            _ if writer.contains("--save") || writer.contains("migrate a.daysave") => "save",
            _ if writer.contains("--junit") => "JUnit report",
            _ if writer.contains("--html") => "viewer's page",
            _ if ["export", "shrink", "explore"].iter().any(|it| writer.starts_with(it)) => {
                "script"
            }
            _ => "recording",
        };
        let code = sandbox.run(&writer.replace("OUT", "new")).code;
        sandbox.run(&writer.replace("OUT", "new")).exits(if writer.starts_with("live") {
            2
        } else {
            code
        });
        for (kind, name) in kept {
            let (args, before) = (writer.replace("OUT", name), sandbox.read(name));
            if kind == own {
                sandbox.run(&args).exits(code);
            } else {
                let said =
                    if kind.is_empty() { format!("not a {own}") } else { format!("a {kind}") };
                sandbox.run(&args).exits(2).says(&format!("{name} is {said}")).says("--force");
                assert_eq!(sandbox.read(name), before, "{args}");
            }
        }
        let other = if own == "save" { "other.bin" } else { "other.daysave" };
        let before = sandbox.read(other);
        sandbox.run(&format!("{} --force", writer.replace("OUT", other))).exits(code);
        assert_ne!(sandbox.read(other), before, "{writer}");
    }
}

#[test]
fn nothing_of_a_session_is_replaced_unless_forced_or_gone_on_from() {
    let sandbox = stage();
    sandbox.run("live a.day --speed max --until 9 --record s.dayrec --save s.daysave").exits(0);
    let before = files(&sandbox);
    for (writer, _) in WRITERS.iter().filter(|(writer, _)| !writer.starts_with("live")) {
        for name in ["s.dayrec", "s.daysave"] {
            sandbox.run(&writer.replace("OUT", name)).exits(2).says("--force");
        }
    }
    sandbox.run("run a.day --record s.dayrec").says("is the recording of a session");
    sandbox.run("live a.day --speed max --until 9 --record s.dayrec").exits(2);
    assert_eq!(files(&sandbox), before);
    for made_again in ["fork s.dayrec --at 2 -o f.dayrec", "migrate s.dayrec -o f.dayrec"].repeat(2)
    {
        sandbox.run(made_again).exits(0);
    }
    sandbox.run("run --load s.daysave --until 20 --save s.daysave").exits(0);
    sandbox.run("run a.day --record s.dayrec --force").exits(0);
}

#[test]
fn a_script_that_is_replaced_is_kept_beside_the_new_one() {
    for writer in ["export a.dayrec", "shrink fails.day", "explore always.day --seed 1"] {
        let sandbox = stage();
        for (text, kept) in [("# Mine.\nday", "mine.day.old"), ("night", "mine.day.2.old")] {
            sandbox.write("mine.day", text).run(&format!("{writer} -o mine.day")).says(kept);
            assert_eq!(sandbox.read(kept), text.as_bytes());
        }
        sandbox.run(&format!("{writer} -o mine.day"));
        sandbox.write("mine.day", "day").run(&format!("{writer} -o mine.day --force"));
        assert!(!sandbox.path("mine.day.3.old").exists() && sandbox.read("mine.day") != b"day");
    }
}

#[test]
fn every_flag_that_writes_is_among_those_tried() {
    let sandbox = stage();
    let help = sandbox.run("--help").stdout;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = commands.take_while(|line| !line.is_empty()).filter(|it| !it.starts_with("   "));
    let mut tried = 0;
    for command in commands.filter_map(|line| line.split_whitespace().next()) {
        let help = sandbox.run(&format!("help {command}")).stdout;
        for flag in ["--save", "--record", "--junit", "--html", "-o"] {
            // `host` and `join` write through the same code as `live`.
            if [" <", ", --"].iter().any(|next| help.contains(&format!(" {flag}{next}"))) {
                let command = if ["host", "join"].contains(&command) { "live" } else { command };
                let is_it = |(writer, _): &(&str, _)| {
                    writer.starts_with(command) && writer.contains(&format!("{flag} OUT"))
                };
                assert!(WRITERS.iter().any(is_it) && help.contains("--force"), "{command} {flag}");
                tried += 1;
            }
        }
    }
    assert!(tried >= 14);
}

#[test]
fn a_save_that_a_script_names_is_an_input_even_where_it_is_not_used() {
    let sandbox = stage();
    sandbox.write("loads.day", "load a.daysave\n@9 join player=3");
    sandbox.write("b.daysave", sandbox.read("a.daysave"));
    let before = files(&sandbox);
    for args in [
        "fork a.dayrec --at 2 loads.day -o a.daysave --force",
        "run loads.day --load b.daysave --save a.daysave",
        "view loads.day --html a.daysave --force",
    ] {
        sandbox.run(args).exits(2).says("a.daysave is also an input");
    }
    assert_eq!(files(&sandbox), before);
    sandbox.run("fork a.dayrec --at 2 loads.day -o b.dayrec").exits(0).says("is not used");
    sandbox.run("run loads.day --load a.daysave --save a.daysave").exits(0);
}

#[test]
fn a_second_writer_is_refused_while_a_session_records() {
    let sandbox = stage();
    let mut live = sandbox.command("live --json --record held");
    let mut live = live.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut keys = live.stdin.take().unwrap();
    writeln!(keys, "set_weather weather=8").unwrap();
    let mut printed = BufReader::new(live.stdout.take().unwrap()).lines();
    assert!(printed.any(|line| line.unwrap().contains("set_weather")));
    for (writer, _) in WRITERS {
        sandbox.run(&format!("{} --force", writer.replace("OUT", "held"))).exits(2).says("held");
    }
    writeln!(keys, "quit").unwrap();
    assert!(live.wait().unwrap().success());
    assert_eq!(sandbox.run("inspect held weather").exits(0).stdout, "8\n");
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
            let both = format!("{command} --record {one} --save {other} --force");
            sandbox.run(&both).exits(2).says("is named for two outputs");
        }
    }
    assert_eq!(files(&sandbox), before);
}
