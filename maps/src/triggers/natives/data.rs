//! Numbers, strings, chance, hashtables and game caches. `libm` makes every system agree on a sine.

use super::row::*;

natives! { name;
    "I2R" => Nothing, |_, a| a[0].int() as f32;
    "R2I" | "GetHandleId" => Nothing, |_, a| a[0].int();
    _ if name.starts_with("Convert") && name != "ConvertedPlayer" => Nothing, |_, a| a[0].int();
    "Sin" => Nothing, |_, a| libm::sinf(a[0].real());
    "Cos" => Nothing, |_, a| libm::cosf(a[0].real());
    "Tan" => Nothing, |_, a| libm::tanf(a[0].real());
    "Asin" => Nothing, |_, a| or_zero(libm::asinf(a[0].real()));
    "Acos" => Nothing, |_, a| or_zero(libm::acosf(a[0].real()));
    "Atan" => Nothing, |_, a| libm::atanf(a[0].real());
    "Atan2" => Nothing, |_, a| libm::atan2f(a[0].real(), a[1].real());
    "SquareRoot" => Nothing, |_, a| or_zero(a[0].real().sqrt());
    "Pow" => Nothing, |_, a| or_zero(libm::powf(a[0].real(), a[1].real()));
    "MathRound" => Nothing, |_, a| a[0].real().round() as i32;
    "RMinBJ" => Nothing, |_, a| a[0].real().min(a[1].real());
    "RMaxBJ" => Nothing, |_, a| a[0].real().max(a[1].real());
    "IMinBJ" => Nothing, |_, a| a[0].int().min(a[1].int());
    "IMaxBJ" => Nothing, |_, a| a[0].int().max(a[1].int());
    "ModuloInteger" => Nothing, |_, a| a[0].int().checked_rem_euclid(a[1].int()).unwrap_or_default();
    "ModuloReal" => Nothing, |_, a| or_zero(a[0].real().rem_euclid(a[1].real()));
    "BlzBitAnd" => Nothing, |_, a| a[0].int() & a[1].int();
    "BlzBitOr" => Nothing, |_, a| a[0].int() | a[1].int();
    "BlzBitXor" => Nothing, |_, a| a[0].int() ^ a[1].int();

    "GetRandomInt" => Nothing, |e, a| {
        let (least, span) = (a[0].int().min(a[1].int()), u64::from(a[0].int().abs_diff(a[1].int())) + 1);
        least.wrapping_add(((u64::from(e.draw()) * span) >> 32) as i32)
    };
    "GetRandomReal" => Nothing, |e, a| a[0].real() + (a[1].real() - a[0].real()) * ((e.draw() >> 8) as f32 / 16_777_216.0);
    "SetRandomSeed" => Nothing, |e, a| e.random = e.config.seed ^ u64::from(a[0].handle()) << 32;

    "I2S" => Nothing, |_, a| a[0].int().to_string();
    "R2S" => Nothing, |_, a| format!("{:.3}", a[0].real());
    "R2SW" => Nothing, |_, a| format!("{:1$.2$}", a[0].real(), a[1].int().clamp(0, 64) as usize, a[2].int().clamp(0, 64) as usize);
    "S2I" => Nothing, |_, a| leading(&a[0].text(), false) as i32;
    "S2R" => Nothing, |_, a| leading(&a[0].text(), true) as f32;
    "StringLength" => Nothing, |_, a| a[0].bytes().len() as i32;
    "StringHash" => Nothing, |_, a| hash(a[0].bytes());
    "GetLocalizedString" => Nothing, |_, a| a[0].bytes();
    "StringCase" => Nothing, |_, a| &match a[1].is_true() {
        true => a[0].bytes().to_ascii_uppercase(),
        false => a[0].bytes().to_ascii_lowercase(),
    }[..];
    "SubString" => Nothing, |e, a| {
        let (bytes, start) = (a[0].bytes(), a[1].int().max(0) as usize);
        let end = usize::try_from(a[2].int()).ok().filter(|&end| end >= start).unwrap_or(usize::MAX);
        match bytes.get(start..end.min(bytes.len())) {
            None if e.lua.is_none() => Value::NULL,
            part => part.unwrap_or_default().into(),
        }
    };

    "InitHashtable" | "InitGameCache" => Nothing, |e, _| e.add(Object::Table(Default::default()));
    // Blizzard.j has these again, with their arguments the other way round.
    _ if noun(name, &["Save", "Store"]).is_some() => Edits(TABLE | kinds(noun(name, &["Save", "Store"])?)), |e, a| store(e, a, true);
    _ if noun(name, &["RemoveSaved", "FlushStored"]).is_some() => Edits(TABLE), |e, a| store(e, a, false);
    _ if noun(name, &["Load", "GetStored", "HaveSaved", "HaveStored"]).is_some() => Nothing, |e, a| {
        let (table, row, column) = keys(a);
        let found = match e.objects.get(&table.handle()) {
            Some(Object::Table(rows)) => rows.get(&row).and_then(|row| row.get(&column)).cloned(),
            _ => None,
        };
        // Under a doubt, the keys may stand for any entry.
        if let (Some(cause), b'H' | b'I') = (a.values.iter().find_map(|it| it.doubt), column.0) {
            let of = if column.0 == b'H' { noun(a.name(), &["Load"]).map_or(0, kinds) } else { e.script.program.kinds(Type::Int) };
            Some(of).filter(|&it| it != 0).into_iter().for_each(|of| e.expose(table, of, cause));
        }
        match (found, column.0) {
            (found, _) if a.name().starts_with("Have") => Value::from(found.is_some()).doubted(found.and_then(|it| it.doubt)),
            (Some(found), _) => found,
            (None, b'I') => 0.into(),
            (None, b'R') => 0.0.into(),
            (None, b'B') => false.into(),
            (None, _) => Value::NULL,
        }
    };
    "FlushChildHashtable" | "FlushStoredMission" | "FlushParentHashtable" | "FlushGameCache" => Edits(TABLE), |e, a| {
        let Some(Object::Table(rows)) = e.objects.get_mut(&a[0].handle()) else { return Value::NULL };
        let gone = if a.values.len() == 1 { rows.drain().map(|it| it.1).collect() } else { Vec::from_iter(rows.remove(&keys(a).1)) };
        lose(e, gone.into_iter().flat_map(|row| row.into_values()));
    };
}

impl Engine {
    /// SplitMix64, from the world's seed.
    pub fn draw(&mut self) -> u32 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.random ^ self.random >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 32) as u32
    }
}

fn or_zero(number: f32) -> f32 {
    if number.is_finite() { number } else { 0.0 }
}

/// The number that a text starts with.
fn leading(text: &str, has_point: bool) -> f64 {
    let is_in = |&(at, it): &(usize, char)| {
        it.is_ascii_digit() || has_point && it == '.' || at == 0 && "+-".contains(it)
    };
    text[..text.char_indices().take_while(is_in).count()].parse().unwrap_or_default()
}

/// The game's `StringHash`: Bob Jenkins's hash of 1997, over upper case and backslashes.
pub fn hash(text: &[u8]) -> i32 {
    let plain = |byte: u8| if byte == b'/' { b'\\' } else { byte.to_ascii_uppercase() };
    let mut state = [0x9e37_79b9_u32, 0x9e37_79b9, 0];
    for start in (0..=text.len()).step_by(12) {
        let block = &text[start..text.len().min(start + 12)];
        let is_last = block.len() < 12;
        state[2] = state[2].wrapping_add(text.len() as u32 * u32::from(is_last));
        for (at, &byte) in block.iter().enumerate() {
            let shift = 8 * (at % 4 + usize::from(is_last && at >= 8));
            state[at / 4] = state[at / 4].wrapping_add(u32::from(plain(byte)) << shift);
        }
        for (round, shift) in [13, 8, 13, 12, 16, 5, 3, 10, 15].into_iter().enumerate() {
            let [own, next, last] = [0, 1, 2].map(|step| state[(round + step) % 3]);
            let shifted = if round % 3 == 1 { last << shift } else { last >> shift };
            state[round % 3] = own.wrapping_sub(next).wrapping_sub(last) ^ shifted;
        }
    }
    if text.is_empty() { 0 } else { state[2].cast_signed() }
}

/// The type after one of these verbs, as in `SaveInteger` or `LoadUnitHandleBJ`.
fn noun<'a>(name: &'a str, verbs: &[&str]) -> Option<&'a str> {
    let noun = verbs.iter().find_map(|verb| name.strip_prefix(verb))?.trim_end_matches("BJ");
    noun.strip_suffix("Handle").or(matches!(
        noun,
        "Integer" | "Real" | "Boolean" | "Str" | "String"
    )
    .then_some(noun))
}

fn kinds(noun: &str) -> Kinds {
    if let Type::Other(kinds) = Type::named(&noun.to_ascii_lowercase()) { kinds } else { 0 }
}

/// The table, the row and the column. That begins with the first letter of the value's type.
fn keys<'a>(a: &'a Arguments) -> (&'a Value, i32, (u8, i32)) {
    let name = a.name().trim_end_matches("BJ");
    let at = |at: usize| {
        &a[if name.len() == a.name().len() { at } else { a.values.len().wrapping_sub(at + 1) }]
    };
    let key = |of: &Value| if let Data::Text(text) = &of.data { hash(text) } else { of.int() };
    let column = match name.as_bytes() {
        [.., b'e', b'r'] => b'I',
        [.., b'l'] => b'R',
        [.., b'n'] => b'B',
        [.., b'e'] => b'H',
        _ => b'S',
    };
    (at(0), key(at(1)), (column, key(at(2))))
}

fn store(engine: &mut Engine, a: &Arguments, has_value: bool) -> bool {
    let (table, row, column) = keys(a);
    let at = if a.name().ends_with("BJ") { 0 } else { 3 };
    let mut value = a[at].clone();
    value.convert(match column.0 {
        b'R' => Type::Real,
        b'I' => Type::Int,
        _ => Type::Nothing,
    });
    if let Some(&(kinds, cause)) = engine.doubts.tables.get(&table.handle()) {
        engine.expose(&value, kinds, cause);
    }
    // A doubt on the value alone stays with that entry. One on the call has reached the table already.
    if has_value {
        engine.taint = a.values.iter().enumerate().find_map(|it| it.1.doubt.filter(|_| it.0 != at));
    }
    let Some(Object::Table(rows)) = engine.objects.get_mut(&table.handle()) else { return false };
    let old = match has_value {
        true => rows.entry(row).or_default().insert(column, value),
        false => rows.get_mut(&row).and_then(|row| row.remove(&column)),
    };
    lose(engine, old.into_iter());
    true
}

/// What a guess takes out of a table may in truth be there still, for any code to fetch.
fn lose(engine: &mut Engine, values: impl Iterator<Item = Value>) {
    if let Some(cause) = engine.taint {
        let mut values = Vec::from_iter(values);
        values.sort_by_key(Value::int);
        engine.expose(&Data::Array(values.into()).into(), ANY, cause);
    }
}
