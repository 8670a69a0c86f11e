//! Changes to MessagePack that keep it well formed, so that they get past the decoder and reach
//! the checks behind it.

use fastrand::Rng;
use rmpv::Value;

/// The ends of the types, and of the ranges that the rules allow, as they are stored.
const EDGES: [i64; 20] = [
    0,
    255,
    999,
    1000,
    10_000,
    65_535,
    1_000_000,
    3_600_000,
    86_400_000,
    1000 << 10,
    10_000 << 10,
    500_000 << 10,
    1_000_000 << 16,
    31_536_000_000,
    1_000_000_000_000,
    3_600_000_000_000,
    i32::MAX as i64,
    u32::MAX as i64,
    1 << 48,
    i64::MAX,
];

/// A number at an edge or next to it, of either sign.
pub fn edge(choice: u8) -> i64 {
    let (edge, variant) = (EDGES[usize::from(choice) % EDGES.len()], choice / EDGES.len() as u8);
    match variant % 6 {
        0 | 1 => edge,
        2 => edge - 1,
        3 => edge.wrapping_add(1),
        4 => -edge,
        _ => edge / 2,
    }
}

pub fn pack(tree: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, tree).unwrap();
    bytes
}

/// `bytes` with one value changed, if they are MessagePack.
pub fn mutate(mut bytes: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut tree = rmpv::decode::read_value(&mut bytes).ok()?;
    let donor = descend(&mut tree, random).clone();
    match descend(&mut tree, random) {
        any if random.u8(..8) == 0 => *any = if random.bool() { donor } else { Value::Nil },
        Value::Boolean(flag) => *flag = !*flag,
        Value::Integer(number) => *number = other_number(number.as_i64().unwrap_or(0), random),
        Value::Array(items) => reshuffle(items, random),
        Value::Map(entries) => reshuffle(entries, random),
        Value::Binary(bytes) => crate::mutate(bytes),
        other => *other = donor,
    }
    Some(pack(&tree))
}

fn other_number(number: i64, random: &mut Rng) -> rmpv::Integer {
    match random.u8(..16) {
        0 => u64::MAX.into(),
        1..4 => random.u8(..20).into(),
        4..8 => number.wrapping_add(random.i64(-2..=2)).into(),
        8..10 => (number ^ 1 << random.u8(..64)).into(),
        _ => edge(random.u8(..)).into(),
    }
}

/// Some value of the tree, most often a leaf. The keys of a map count if they are ids.
fn descend<'a>(tree: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    let length = tree.as_array().map(Vec::len).or(tree.as_map().map(Vec::len)).unwrap_or(0);
    if length == 0 || random.u8(..12) == 0 {
        return tree;
    }
    let child = match tree {
        Value::Array(items) => &mut items[random.usize(..length)],
        Value::Map(entries) => {
            let (key, value) = &mut entries[random.usize(..length)];
            if key.is_number() && random.u8(..8) == 0 { key } else { value }
        }
        _ => return tree,
    };
    descend(child, random)
}

/// Drops, repeats or moves one item.
pub fn reshuffle<T: Clone>(items: &mut Vec<T>, random: &mut Rng) {
    if items.is_empty() {
        return;
    }
    let [from, to] = [(); 2].map(|()| random.usize(..items.len()));
    match random.u8(..3) {
        0 => drop(items.remove(from)),
        1 => items.insert(to, items[from].clone()),
        _ => items.swap(from, to),
    }
}
