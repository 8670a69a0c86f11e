//! Damaged files, fed straight to the readers, since a process for each would be slow.

#[path = "../../../cli/world/import/read/mod.rs"]
mod read;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use self::read::{Import, Imported};
use super::samples::{JASS, LUA, MDL, MISC, STRINGS, mdx, protected_map, slk};

fn read(name: &str, bytes: &[u8]) -> Result<Imported, String> {
    let mut import = Import::default();
    import.add(name, bytes)?;
    import.finish()
}

fn damage(bytes: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    const SPLICES: [&str; 12] =
        ["\"", "\\", "é", "[[", "/*", "(", "}", ";", ",", "\n", "\u{a0}", " function "];
    let mut bytes = bytes.to_vec();
    let mut below = |bound: usize| random.next_u32() as usize % bound.max(1);
    for _ in 0..=below(3) {
        let at = below(bytes.len());
        let end = bytes.len().min(at + 4);
        match below(5) {
            0 => bytes.truncate(at),
            1 => bytes[at..end].fill(0xff),
            2 => bytes[at..end].fill_with(|| below(256) as u8),
            3 => drop(bytes.drain(at..end)),
            _ => drop(bytes.splice(at..at, SPLICES[below(SPLICES.len())].bytes())),
        }
    }
    bytes
}

#[test]
fn a_damaged_file_is_read_or_refused_by_name_and_never_panics() {
    let samples: [(&str, Vec<u8>); 8] = [
        ("misc.txt", MISC.into()),
        ("a.fdf", STRINGS.into()),
        ("a.j", JASS.into()),
        ("a.lua", LUA.into()),
        ("a.mdl", MDL.into()),
        ("a.mdx", mdx(1200)),
        ("a.slk", slk(&["unitBalanceID|realHP|regenType|spd", "owl|100|day|270"])),
        ("a.w3x", protected_map(&[("war3mapMisc.txt", MISC.as_bytes())])),
    ];
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (name, bytes) in samples {
        let whole = read(name, &bytes).unwrap();
        assert!(!whole.config.is_empty() || !whole.commands.is_empty(), "{name}");
        let faults = (0..400).filter_map(|_| read(name, &damage(&bytes, &mut random)).err());
        let named: Vec<_> =
            faults.map(|fault| fault.starts_with(name) || fault.starts_with("no file")).collect();
        assert!(!named.is_empty() && !named.contains(&false), "{name}");
    }
}
