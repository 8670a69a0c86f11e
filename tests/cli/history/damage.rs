//! Every command, on recordings that are damaged as real disks damage them.

use super::{diverged, exit_unread, hash, recorded};
use crate::sandbox::Sandbox;

const READERS: [&str; 8] = [
    "inspect bad.dayrec",
    "trace bad.dayrec weather",
    "replay bad.dayrec",
    "diff bad.dayrec a.dayrec",
    "why bad.dayrec night",
    "export bad.dayrec",
    "fork bad.dayrec --at 20 -o fork.dayrec",
    "view bad.dayrec --html page.html",
];

fn damaged(spoil: impl Fn(&mut Vec<u8>)) -> Sandbox {
    let sandbox = recorded();
    let mut bytes = sandbox.read("a.dayrec");
    spoil(&mut bytes);
    sandbox.write("bad.dayrec", bytes);
    sandbox
}

#[test]
fn zeros_at_the_end_or_a_flipped_bit_in_the_index_lock_no_tick_out() {
    let zeros = damaged(|bytes| bytes.iter_mut().rev().take(40).for_each(|byte| *byte = 0));
    let flipped = damaged(|bytes| *bytes.iter_mut().nth_back(45).unwrap() ^= 4);
    for sandbox in [zeros, flipped] {
        for reader in READERS {
            sandbox.run(reader).exits(0).says("warning: bad.dayrec: damaged");
        }
        assert_eq!(hash(&sandbox, "bad.dayrec"), hash(&sandbox, "a.dayrec"));
        sandbox.run("verify bad.dayrec").exits(2).says("last good tick is 300");
        sandbox.run("test bad.dayrec").exits(2);
        sandbox.run("migrate bad.dayrec -o b.dayrec").exits(2).says("--salvage");
        sandbox.run("migrate bad.dayrec --salvage -o b.dayrec").exits(0);
        sandbox.run("verify b.dayrec").exits(0).says("ticks 0 to 300");
    }
}

#[test]
fn both_sides_of_a_hole_are_read_and_salvaged() {
    let sandbox = damaged(|bytes| {
        let middle = bytes.len() / 2;
        bytes[middle - 300..middle + 300].fill(0);
    });
    let parts = sandbox.run("migrate bad.dayrec --salvage -o b.dayrec --json").exits(0).json();
    let [one, two] = &parts[..] else { panic!("{parts:?}") };
    assert_eq!([&one["file"], &two["file"]], ["b.dayrec", "b.2.dayrec"]);
    assert_eq!([&one["first_tick"], &two["last_tick"]], [0, 300]);
    let (before, after) = (one["last_tick"].as_u64().unwrap(), two["first_tick"].as_u64().unwrap());
    sandbox.run("verify b.dayrec b.2.dayrec").exits(0);
    sandbox.run("diff b.2.dayrec a.dayrec").exits(0);
    sandbox.run("verify bad.dayrec").exits(2).says(&format!("last good tick is {before}"));
    sandbox.run("migrate bad.dayrec --salvage -o b.dayrec").exits(2).says("b.2.dayrec is there");

    let rows = sandbox.run("trace bad.dayrec weather --json").exits(0).json();
    let ticks = Vec::from_iter(rows.iter().map(|row| row["tick"].as_u64().unwrap()));
    assert_eq!(ticks, Vec::from_iter((0..=before).chain(after..=300)));
    sandbox
        .run(&format!("inspect bad.dayrec --at {}", before + 1))
        .exits(2)
        .says("it is damaged between ticks");
    sandbox.run(&format!("replay bad.dayrec --from {}", before + 2)).exits(0);
    for reader in READERS {
        sandbox.run(reader).exits(0).says("warning: bad.dayrec: damaged");
    }
}

#[test]
fn a_divergence_fails_every_reader_whose_own_reader_has_gone() {
    let sandbox = diverged();
    for args in [
        "trace old.dayrec weather",
        "trace old.dayrec state --csv",
        "trace old.dayrec state state state --json",
        "replay old.dayrec --commands",
        "replay old.dayrec --speed 1000",
        "inspect old.dayrec --at 7",
        "verify old.dayrec",
        "test old.dayrec",
    ] {
        assert_eq!(exit_unread(&sandbox, args), Some(1), "{args}");
    }
}

#[test]
fn a_file_that_is_empty_or_of_some_other_program_is_named_for_what_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("a.dayrec", "").write("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01");
    sandbox.write("a.day", "include a.png");
    for command in ["run", "inspect", "replay", "test"] {
        sandbox.run(&format!("{command} a.dayrec")).exits(2).says("a.dayrec is empty");
        for file in ["a.png", "a.day"] {
            let ran = sandbox.run(&format!("{command} {file}")).exits(2).says("binary file");
            assert!(!format!("{ran:?}").contains("IHDR"));
        }
    }
}
