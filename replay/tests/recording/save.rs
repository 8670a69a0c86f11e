//! A save loads whole, or is refused with its reason.

use daystep_replay::file::Error;
use daystep_replay::{Simulation, save};

use crate::blocks::forge;
use crate::builds::{Build, GROWN, STRANGER};
use crate::session::{Game, busy, fresh, pay, record};
use crate::toy::Toy;

fn saved<S: Game>() -> Vec<u8> {
    let mut world = fresh::<S>();
    world.tick(&[pay(40)]);
    save::to_bytes(&world, b"\0camera\xff").unwrap()
}

fn refusal(file: &[u8]) -> Error {
    save::from_reader::<Toy>(file).unwrap_err()
}

#[test]
fn a_later_build_gets_the_state_and_the_attachment_back() {
    let loaded = save::from_reader::<Build<GROWN>>(&saved::<Toy>()[..]).unwrap();
    assert_eq!(loaded.world.view("gold").unwrap(), 41);
    assert_eq!((&loaded.attachment[..], loaded.header.format), (&b"\0camera\xff"[..], 1));
}

#[test]
fn another_game_a_newer_format_and_another_kind_of_file_are_refused_by_name() {
    let files = [
        saved::<Build<STRANGER>>(),
        saved::<Build<GROWN>>(),
        record::<Toy>(&busy(1), 1, 0),
        b"join".into(),
    ];
    insta::assert_snapshot!(files.map(|file| refusal(&file).to_string()).join("\n"), @r"
    written by the game `chess`, not by `toy`
    written in format 2, and this build reads up to format 1: use a newer one
    not a save, but a recording
    not a save
    ");
}

#[test]
fn any_cut_and_any_flipped_bit_is_refused_as_what_it_is() {
    let mut file = saved::<Toy>();
    for bit in 0..file.len() * 8 {
        assert!(matches!(refusal(&file[..bit / 8]), Error::Cut));
        file[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(refusal(&file), Error::Damaged { .. }), "bit {bit}");
        file[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn a_nonsensical_state_is_refused_though_its_checksum_holds() {
    let file = forge(&saved::<Toy>(), |blocks| blocks[1].body[41] = 0xc1);
    assert!(matches!(refusal(&file), Error::Invalid { tick: 1, .. }));
}

#[test]
fn the_limit_holds_on_writing() {
    // Zeroed memory that is never touched costs nothing.
    assert!(matches!(save::to_bytes(&fresh::<Toy>(), &vec![0; 1 << 30]), Err(Error::TooLarge)));
}
