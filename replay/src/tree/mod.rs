//! A state read as a tree of fields, from the MessagePack or JSON that a game saves.
//!
//! The tree's hash is the default [`Simulation::hash`](crate::Simulation::hash). It follows what a
//! state means and not how it is spelt: keys may come in any order, and `5.0` is `5`. Other floats
//! count by their bits. Bytes in any other format are a tree of one leaf.

pub(crate) mod example;
mod node;
pub(crate) mod shape;
pub(crate) mod walk;
mod wrapped;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::digest::shorten;
use crate::{Digest, Hash, MessagePack};
pub(crate) use node::Tree;
pub(crate) use wrapped::split;
pub use wrapped::{unwrap, wrap};

/// The hash of a saved state.
pub fn hash(save: &[u8]) -> Hash {
    hash_of_sum(save, walk::sum(split(save).1))
}

/// The hash of a save like `save` whose tree has this sum.
pub(crate) fn hash_of_sum(save: &[u8], sum: u64) -> Hash {
    let tick = unwrap::<IgnoredAny>(save).map_or(0, |(tick, ..)| tick);
    blake3::hash([tick, sum].map(u64::to_le_bytes).as_flattened()).into()
}

/// Digests any value by its meaning, as [`hash`] does a state.
pub fn digest<T: Serialize + ?Sized>(value: &T) -> Digest {
    shorten(hash(&MessagePack::pack(value)))
}

/// A saved state as JSON, or `None` if it is in a format of the game's own.
///
/// A key that is not text is spelt as JSON. A float that JSON cannot hold reads `"NaN"`,
/// `"Infinity"` or `"-Infinity"`, and never `null`.
pub fn value(save: &[u8]) -> Option<Value> {
    Tree::of_save(save).map(|tree| tree.to_value())
}

/// The path of the first NaN or infinity in a saved state, and which it is. JSON is read as
/// Python writes it, with `NaN` and `Infinity` as bare words.
pub fn non_finite(save: &[u8]) -> Option<(String, &'static str)> {
    Tree::of_save(save)?.non_finite()
}

/// Whether a state in JSON or MessagePack nests `levels` deep, or deeper.
#[doc(hidden)]
pub fn reaches_depth(save: &[u8], levels: usize) -> bool {
    let state = split(save).1;
    if !matches!(state.first(), Some(b'{' | b'[')) {
        let mut reader = rmp_serde::Deserializer::from_read_ref(state);
        reader.set_max_depth(levels);
        let read = IgnoredAny::deserialize(&mut reader);
        return matches!(read, Err(rmp_serde::decode::Error::DepthLimitExceeded));
    }
    let (mut depth, mut bytes) = (0_usize, state.iter());
    while let Some(byte) = bytes.next().filter(|_| depth < levels) {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'"' => {
                while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'\\') {
                    bytes.next();
                }
            }
            _ => {}
        }
    }
    depth >= levels
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashMap};

    use serde_json::json;

    use super::*;

    fn of(json: &str) -> Hash {
        hash(json.as_bytes())
    }

    #[test]
    fn spelling_does_not_change_the_hash() {
        let plain = of(r#"{"a":5,"b":{"7":[-1,0.5,"é"]}}"#);
        assert_eq!(of(r#" {"b": {"7": [-1.0, 5e-1, "\u00e9"]}, "a": 5.0}"#), plain);
        #[derive(Serialize)]
        struct State {
            b: BTreeMap<u8, (i8, f32, char)>,
            a: f64,
        }
        let state = State { b: [(7, (-1, 0.5, 'é'))].into(), a: 5.0 };
        assert_eq!(hash(&MessagePack::pack(&state)), plain);
        let cells = || HashMap::<_, _>::from_iter((0..50).map(|n| ((n, n * n), n)));
        assert_eq!(digest(&cells()), digest(&cells()));
    }

    #[test]
    fn states_that_mean_different_things_have_different_hashes() {
        let states = r#"null 0 -0.0 1 -1 18446744073709551615 true false "" "1" "a" "a\u0000" [] {}
            [[]] [null] [1,2] [2,1] [[1],2] [1,[2]] {"0":1,"1":2} {"00":1,"1":2} {"a":1,"b":2}
            {"a":2,"b":1} {"a":{"b":1}} {"b":{"a":1}} {"a":null} 0.1 0.10000000000000002
            9007199254740992 9007199254740993 [NaN] [Infinity] [-Infinity] ["NaN"] {no {json"#;
        let mut seen = HashMap::new();
        for state in states.split_whitespace() {
            assert_eq!(seen.insert(of(state), state), None, "{state}");
        }
    }

    #[test]
    fn a_wrapped_state_is_hashed_with_its_tick_and_without_its_config() {
        let save = wrap(3, &json!({"name": "a\nb"}), b"[1]");
        assert_eq!(unwrap(&save), Ok((3, json!({"name": "a\nb"}), &b"[1]"[..])));
        assert_eq!(hash(&save), hash(&wrap(3, &(), b"[1.0]")));
        assert_ne!(hash(&save), hash(&wrap(4, &(), b"[1]")));
        assert!(unwrap::<Value>(b"[1]").is_err());
    }

    #[test]
    fn a_float_that_json_lacks_has_a_path_and_never_reads_null() {
        let packed = MessagePack::pack(&BTreeMap::from([((1, 2), [0.1, f32::NEG_INFINITY])]));
        assert_eq!(value(&packed), Some(json!({"[1,2]": [0.1, "-Infinity"]})));
        assert_eq!(non_finite(&packed), Some(("[1,2].1".into(), "-Infinity")));
        let python = br#"{"say": "NaN \" NaN", "ball": {"vx": NaN}}"#;
        assert_eq!(non_finite(python), Some(("ball.vx".into(), "NaN")));
        assert_eq!(value(python), Some(json!({"say": "NaN \" NaN", "ball": {"vx": "NaN"}})));
        assert_eq!(non_finite(br#"{"say": "NaN"}"#), None);
    }
}
