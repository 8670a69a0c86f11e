//! Whatever is whole of a damaged or unfinished recording can be reached, and nothing else.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use daystep_replay::file::Error;
use daystep_replay::playback::Playback;
use daystep_replay::recording::{self, Inputs, Recording};
use daystep_replay::{Hash, Simulation, Tick, diff};

use super::annotations::annotated;
use super::blocks::split;
use super::session::{busy, fresh, hashes, open, pay, record, verify};
use crate::toy::Toy;

fn recover(file: &[u8]) -> Result<Recording, Error> {
    Recording::recover_from(Cursor::new(file.to_vec()))
}

/// The ticks that the blocks of `file` lead to, if only those that `broken` has unchanged are used.
fn whole_ticks(file: &[u8], broken: &[u8]) -> BTreeSet<Tick> {
    let (mut ticks, mut start, mut before) = (BTreeSet::new(), 8, 0);
    for block in split(file) {
        let is_whole = broken.get(start..block.end) == Some(&file[start..block.end]);
        match block.tag {
            b'S' if is_whole => ticks.extend([block.tick]),
            b'C' if is_whole && ticks.contains(&before) => ticks.extend(before..=block.tick),
            _ => {}
        }
        (start, before) = (block.end, block.tick);
    }
    ticks
}

fn assert_reaches_what_is_whole(file: &[u8], broken: &[u8], hashes: &[Hash], case: &str) {
    let whole = whole_ticks(file, broken);
    let recording = match recover(broken) {
        Err(_) if whole.is_empty() => return,
        opened => opened.expect(case),
    };
    let spans = recording.spans().to_vec();
    assert_eq!(BTreeSet::from_iter(spans.iter().cloned().flatten()), whole, "{case}");
    assert_eq!(recording.damage().is_empty(), file.starts_with(broken), "{case}");
    assert_eq!(verify::<Toy>(broken).is_ok(), file.starts_with(broken), "{case}");
    assert_eq!(recording.last_hash().unwrap(), hashes[recording.last_tick() as usize], "{case}");
    recording.annotations().expect(case);

    let (mut run, mut played) = (Playback::<Toy>::recorded(recording.clone()).unwrap(), Vec::new());
    while let Some(step) = run.step().expect(case) {
        played.push(step.world.timeline().tick);
    }
    assert_eq!(
        played,
        Vec::from_iter(spans.iter().flat_map(|span| span.clone().skip(1))),
        "{case}"
    );
    assert_eq!(run.tick(), recording.last_tick(), "{case}");
    for tick in [30, 1, 24, 13, 36, 19] {
        let reached = run.seek(tick).ok().map(|()| run.world().hash());
        assert_eq!(reached, whole.contains(&tick).then(|| hashes[tick as usize]), "{case}");
    }
}

#[test]
fn with_any_byte_changed_every_whole_tick_is_reached() {
    let (file, hashes) = (annotated(), hashes::<Toy>(&busy(36), 36));
    for at in (0..file.len()).step_by(crate::length(3, 1) as usize) {
        let mut broken = file.clone();
        broken[at] ^= 1 << (at % 8);
        assert_reaches_what_is_whole(&file, &broken, &hashes, &format!("byte {at}"));
    }
}

#[test]
fn cut_or_zeroed_at_any_place_every_whole_tick_is_reached() {
    let (file, hashes) = (record::<Toy>(&busy(30), 30, 12), hashes::<Toy>(&busy(30), 30));
    for at in (split(&file)[0].end..file.len()).step_by(crate::length(3, 1) as usize) {
        assert_reaches_what_is_whole(&file, &file[..at], &hashes, &format!("cut at {at}"));
        for length in [150, file.len()] {
            let mut broken = file.clone();
            broken.iter_mut().skip(at).take(length).for_each(|byte| *byte = 0);
            assert_reaches_what_is_whole(
                &file,
                &broken,
                &hashes,
                &format!("{length} zeros at {at}"),
            );
        }
    }
}

/// `file` with the last byte of each named block changed.
fn spoilt(file: &[u8], blocks: &[(u8, Tick)]) -> Vec<u8> {
    let mut broken = file.to_vec();
    for block in split(file).iter().filter(|block| blocks.contains(&(block.tag, block.tick))) {
        broken[block.end - 1] ^= 1;
    }
    broken
}

#[test]
fn a_warning_says_what_is_lost() {
    for (block, ending) in [
        ((b'H', 0), "no tick is lost"),
        ((b'S', 0), "the first good tick is 12"),
        ((b'S', 12), "no tick is lost"),
        ((b'C', 18), "the last good tick is 12, and it goes on from tick 24"),
        ((b'S', 36), "no tick is lost"),
        ((b'I', 36), "the last good tick is 36"),
    ] {
        let recording = recover(&spoilt(&annotated(), &[block])).unwrap();
        let [damage] = recording.damage() else { panic!("{:?}", recording.damage()) };
        assert_eq!(
            damage.to_string(),
            format!("damaged at byte {}: a block fails its checksum; {ending}", damage.offset)
        );
        assert!(!recording.is_cut());
    }
}

#[test]
fn what_needs_the_lost_ticks_is_refused() {
    let broken = spoilt(&annotated(), &[(b'C', 24)]);
    let recording = recover(&broken).unwrap();
    let error = Playback::<Toy>::recorded(recording.clone()).unwrap().seek(20).unwrap_err();
    assert_eq!(error.to_string(), "it is damaged between ticks 18 and 24, so it has no tick 20");
    let last_input = Inputs::<Toy>::of(&recording).unwrap().1.last().unwrap();
    for error in [last_input.unwrap_err(), verify::<Toy>(&broken).unwrap_err()] {
        assert!(error.to_string().ends_with("checksum; the last good tick is 18"), "{error}");
    }
}

#[test]
fn salvage_writes_a_good_recording_for_each_side_of_a_hole() {
    let recording = recover(&spoilt(&annotated(), &[(b'C', 12), (b'C', 36)])).unwrap();
    assert_eq!(recording.spans(), [0..=6, 12..=30, 36..=36]);
    let notes: [&[&str]; 3] = [&["start"], &["é"], &["end"]];
    for (number, span) in recording.spans().iter().enumerate() {
        let file = recording::salvage::<Toy, _>(&recording, number, Vec::new()).unwrap();
        let report = verify::<Toy>(&file).unwrap();
        assert_eq!((&(report.first_tick..=report.last_tick), report.is_cut), (span, false));
        let hash = hashes::<Toy>(&busy(36), 36)[*span.end() as usize];
        assert_eq!((report.divergence, report.last_hash), (None, hash));
        let kept = open(&file).annotations().unwrap();
        assert_eq!(Vec::from_iter(kept.notes.iter().map(|note| &note.text)), notes[number]);
        assert_eq!(kept.labels["map"], "Ponds");
    }
}

#[test]
fn blocks_of_another_file_are_not_played_as_this_one() {
    let (file, other) = (record::<Toy>(&busy(30), 30, 12), record::<Toy>(&busy(5), 30, 12));
    let spliced = [&file[..split(&file)[3].end], &other[split(&other)[3].end..]].concat();
    assert_eq!(recover(&spliced).unwrap().spans(), [0..=12, 24..=30]);
}

#[test]
fn a_diff_goes_on_after_a_hole() {
    let recording = recover(&spoilt(&annotated(), &[(b'C', 18)])).unwrap();
    for (extra, found) in [(15, Some(24)), (28, Some(28)), (99, None)] {
        let mut schedule = busy(36);
        schedule.push(extra, pay(1));
        let mut runs = [
            Playback::<Toy>::recorded(recording.clone()).unwrap(),
            Playback::scripted(fresh(), schedule, 36),
        ];
        let difference = diff::first_difference(runs.each_mut(), 0..=36, || {}).unwrap();
        assert_eq!(difference.map(|difference| difference.tick), found);
    }
}

#[test]
fn a_playback_follows_a_file_as_it_grows() {
    let whole = annotated();
    let start = split(&whole)[1].end;
    for recovers in [false, true] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(&whole[..start]).unwrap();
        let opened = if recovers { Recording::recover(&file) } else { Recording::open(&file) };
        let (mut run, mut steps) = (Playback::<Toy>::recorded(opened.unwrap()).unwrap(), 0);
        for length in start + 1..=whole.len() {
            assert!(run.recording().unwrap().is_cut());
            file.write_all(&whole[length - 1..length]).unwrap();
            let ends_a_block = split(&whole).iter().any(|block| block.end == length);
            assert_eq!(run.refresh().unwrap(), ends_a_block);
            steps += std::iter::from_fn(|| run.step().unwrap().map(drop)).count() as u64;
            assert_eq!(steps, open(&whole[..length]).last_tick());
        }
        assert!(!run.recording().unwrap().is_cut());
        assert_eq!(run.annotations().unwrap(), open(&whole).annotations().unwrap());
    }
}
