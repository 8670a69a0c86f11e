//! Users' text stays text, wherever it comes from and wherever it goes.

use super::stage::{WRITERS, finish, stage};
use crate::sandbox::Sandbox;

/// Sets a terminal's title, starts a sequence in eight bits, and turns the line round.
const HOSTILE: &str = "\u{1b}]0;x\u{7}\u{9b}\u{202e}";
const ESCAPED: &str = r"\u001b]0;x\u0007\u009b\u202e";

/// Runs as on a terminal, where nothing is stripped, with each `§` standing for hostile text.
#[track_caller]
fn is_harmless(sandbox: &Sandbox, args: &str) {
    let mut command = sandbox.command(&args.replace('§', HOSTILE));
    let ran = finish(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"));
    let shown = format!("{}{}", ran.stdout, ran.stderr);
    assert!(!shown.contains("\u{1b}]"), "{args}: {shown:?}");
    assert!(!shown.contains(['\u{7}', '\u{9b}', '\u{202e}']), "{args}: {shown:?}");
    assert!(shown.contains(r"\u001b]0;x"), "{args} does not show the text: {shown:?}");
}

#[test]
fn text_in_a_world_cannot_steer_the_terminal() {
    let script = r#"config hud.tooltip="§" kinds."§".hp=1
        join player=1
        set_nametag player=1 text="§"
        chat player=1 text="§"
        add_trigger name="§" op=ge hours=0 then use_item ability="§"
        create_unit unit=1 kind="§" side=1 x=0 y=0
        snapshot
        @2 expect players.1.nametag is "§§""#;
    let sandbox = Sandbox::new();
    sandbox.write("a.day", script.replace('§', ESCAPED)).write("a.daysnap", HOSTILE);
    sandbox.run("run a.day --record a.dayrec").exits(1);
    for args in [
        "run a.day",
        "live a.day --speed max --until 2",
        "test a.day",
        "replay a.dayrec --commands",
        "inspect a.dayrec",
        "inspect a.dayrec state",
        "inspect a.dayrec players.1.nametag",
        "trace a.dayrec players.1.nametag triggers",
        "diff a.dayrec /dev/null --at 2",
        "why a.dayrec trigger §",
        "export a.dayrec",
        "shrink a.day -o short.day",
    ] {
        is_harmless(&sandbox, args);
        is_harmless(&sandbox, &format!("{args} --json"));
    }
    is_harmless(&sandbox, "trace a.dayrec players.1.nametag triggers --csv");
}

#[test]
fn the_name_of_a_file_cannot_steer_the_terminal() {
    let sandbox = stage();
    for name in ["a.day", "a.dayrec", "misc.txt"] {
        sandbox.write(&format!("{HOSTILE}{name}"), sandbox.read(name));
    }
    sandbox.write(&format!("{HOSTILE}bad.day"), format!("{HOSTILE} {HOSTILE}"));
    for (writer, _) in WRITERS {
        is_harmless(&sandbox, &writer.replace("OUT", "§/OUT"));
    }
    for args in [
        "run §absent",
        "run §bad.day",
        "test §a.day §bad.day",
        "verify §a.dayrec §a.day",
        "diff §a.dayrec /dev/null",
        "migrate a.dayrec -o §new",
        "import §misc.txt §a.day",
        "shrink fails.day -o §short",
        "why §a.day night §",
        "init §folder",
    ] {
        is_harmless(&sandbox, args);
    }
}

/// A shell's `*` makes arguments out of the names of files.
#[test]
fn an_argument_cannot_steer_the_terminal() {
    let sandbox = stage();
    for args in ["§", "run a.day §", "test --§", "run --until §", "inspect a.day §"] {
        is_harmless(&sandbox, args);
    }
}

#[test]
fn no_cell_of_csv_starts_a_formula() {
    let sandbox = Sandbox::new();
    let texts = ["=1", "+1", "-1", "@a", " =1", "\t=1", "\r=1", "\n=1", "a,=1", "\",=1", "a;=1"];
    let lines = texts.map(|text| format!("@+1 set_nametag player=1 text={text:?}\n"));
    sandbox.write("a.day", format!("join player=1\n{}", lines.concat()));
    let csv = sandbox.run("trace a.day players.1.nametag players.1 --csv").exits(0).stdout;
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().collect();
    assert_eq!(rows.len(), texts.len() + 2);
    for row in rows {
        let is_formula = |cell: &str| cell.trim_start().starts_with(['=', '+', '-', '@']);
        assert!(!row.as_ref().unwrap().iter().any(is_formula), "{row:?}");
    }
}

#[test]
fn a_name_or_a_line_is_never_markup_in_junit() {
    let sandbox = Sandbox::new();
    let name = "\"><b>&x;]]>\u{1}\u{ffff}";
    sandbox.write(&format!("in/{name}.day"), name).run("test in --junit out.xml").exits(2);
    let xml = String::from_utf8(sandbox.read("out.xml")).unwrap();
    assert!(xml.contains("&lt;b&gt;&amp;x;"), "{xml}");
    for raw in ["<b>", "&x;", "]]>", "\u{1}", "\u{ffff}"] {
        assert!(!xml.contains(raw), "{raw:?} in {xml}");
    }
}
