//! Reads `war3mapUnits.doo`, the editor's list of the units, items and start locations on a map.

use crate::binary::{self, Cursor};
use crate::notes::Remark;

/// The acquire range of a unit that is set to "camp".
const CAMP_RANGE: f32 = 200.0;

/// The shortest record, which is that of the first betas.
const LEAST_RECORD_BYTES: usize = 79;

/// A unit or an item. Nothing in the file says which.
pub struct Record {
    pub kind: String,
    pub owner: i32,
    pub position: [f32; 2],
    pub hp_percent: Option<i32>,
    /// `None` for that of its kind. Items have 0.
    pub acquire: Option<f32>,
    pub level: i32,
    pub strength: Option<i32>,
}

impl Record {
    /// Whether the game picks its kind when it starts.
    pub fn is_random(&self) -> bool {
        matches!(self.kind.as_str(), "uDNR" | "bDNR") || self.kind.starts_with("YY")
    }
}

/// Every record but the start locations.
pub fn read(bytes: &[u8]) -> Result<Vec<Record>, Remark> {
    let mut file = Cursor::new(bytes);
    file.magic(b"W3do", "a list of placed units")?;
    let (version, revision) = (file.integer()?, file.integer()?);
    if !(6..=8).contains(&version) {
        return Err(binary::unknown_format(version, "6 to 8"));
    }
    let count = file.count("units", LEAST_RECORD_BYTES)?;
    // Patch 1.32 added a skin id without changing the version. It is printable, and stands where
    // older files have a byte of small flags.
    let has_skins = file.rest().get(36).is_some_and(|&byte| byte >= b' ');
    let layout = Layout { has_skins, revision, has_tail: version > 6 && revision > 7 };
    let mut records = Vec::new();
    for _ in 0..count {
        records.extend(Some(layout.record(&mut file)?).filter(|record| record.kind != "sloc"));
    }
    Ok(records)
}

struct Layout {
    has_skins: bool,
    revision: i32,
    has_tail: bool,
}

impl Layout {
    fn record(&self, file: &mut Cursor) -> Result<Record, Remark> {
        let bytes_if = |present: bool, bytes: usize| usize::from(present) * bytes;
        let kind = binary::id(file.array()?);
        file.take(4)?;
        let position = [file.real()?, file.real()?];
        // Its height, facing and scale; its skin; flags.
        file.take(20 + bytes_if(self.has_skins, 4) + 1)?;
        let owner = file.integer()?;
        file.take(2)?;
        let hp_percent = Some(file.integer()?).filter(|&percent| percent >= 0);
        // Its mana, what it drops, and its gold.
        file.take(4 + bytes_if(self.revision >= 11, 4))?;
        for _ in 0..file.count("sets of items", 4)? {
            file.skip_list("items", 8)?;
        }
        file.take(4)?;
        let acquire = match file.real()? {
            -2.0 => Some(CAMP_RANGE),
            range => Some(range).filter(|&range| range >= 0.0),
        };
        let level = file.integer()?;
        let strength = if self.revision >= 10 { file.integer()? } else { 0 };
        file.take(bytes_if(self.revision >= 10, 8))?;
        file.skip_list("items", 8)?;
        file.skip_list("abilities", 12)?;
        // How a random unit is picked. With -1, nothing follows.
        match file.integer()? {
            0 => drop(file.take(4)?),
            1 => drop(file.take(8)?),
            2 => file.skip_list("random units", 8)?,
            _ => {}
        }
        file.take(bytes_if(self.has_tail, 12))?;
        let strength = Some(strength).filter(|&strength| strength > 0);
        Ok(Record { kind, owner, position, hp_percent, acquire, level, strength })
    }
}
