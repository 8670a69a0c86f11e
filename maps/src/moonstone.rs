//! Whether an item could move the clock. Of the game's own items, only the Moonstone does. daystep
//! plays no items, so where one like it may be about, any use of an item makes the clock uncertain.

use daystep_replay::text;

use crate::notes::Notes;
use crate::tables::slk;

/// The files in which a map or a campaign may make another.
pub const ITEM_FILES: [&str; 6] = [
    "war3map.w3t",
    "map/war3map.w3t",
    "war3campaign.w3t",
    "table/item.ini",
    "Units/ItemData.slk",
    "ItemData.slk",
];

const STOCK: &str = "moon";

/// `abilities` are those that give a false time.
pub fn may_exist(scripts: &[&[u8]], item_files: &[Vec<u8>], abilities: &[&str]) -> bool {
    let ids = [abilities, &[STOCK, "AIct"]].concat();
    let is_named = |script: &&[u8]| {
        let script = String::from_utf8_lossy(script).to_ascii_lowercase();
        let spellings = |id: &&str| {
            let (number, id) = (
                id.bytes().fold(0_u32, |all, it| all << 8 | u32::from(it)),
                id.to_ascii_lowercase(),
            );
            [format!("'{id}'"), format!("\"{id}\""), number.to_string(), format!("{number:x}")]
        };
        ids.iter()
            .flat_map(spellings)
            .chain(["chooserandomitem".into()])
            .any(|it| script.contains(&it))
    };
    let is_made = |file: &Vec<u8>| match slk::cells(&text::decode(file), &mut Notes::default()) {
        Ok(cells) => (cells
            .chunk_by(|a, b| a.row == b.row)
            .filter(|row| row.iter().all(|it| it.text != STOCK)))
        .any(|row| row.iter().flat_map(|it| it.text.split(',')).any(|it| ids.contains(&it))),
        Err(_) => file.windows(4).any(|it| ids.iter().any(|id| id.as_bytes() == it)),
    };
    scripts.iter().any(is_named) || item_files.iter().any(is_made)
}
