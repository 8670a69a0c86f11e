//! Takes the first light of a day/night model, with its tracks, as an entry of config `models`.
//! Both file formats are read into one [`Model`], so they cannot come to differ.

pub mod mdl;
pub mod mdx;

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::format::file_name;
use crate::notes::{Notes, Remark};
use crate::number::number;

const MAX_MAGNITUDE: f32 = 1e6;
const MAX_ANCESTORS: usize = 64;

#[derive(Default)]
pub struct Model {
    /// The first and last frame of sequence 0.
    interval: Option<[i32; 2]>,
    /// The durations of the global sequences.
    globals: Vec<u32>,
    light: Option<Light>,
    /// What the light may hang from, by object id.
    nodes: HashMap<u32, Node>,
}

struct Node {
    parent: Option<u32>,
    rotation: Option<Track>,
}

struct Light {
    node: Node,
    /// In the order of [`PROPERTIES`].
    properties: [Property; 6],
}

/// A light's properties: their names in config and in a `.mdl`, and their defaults there.
const PROPERTIES: [(&str, &str, &[f32]); 6] = [
    ("color", "Color", &[1.0; 3]),
    ("intensity", "Intensity", &[0.0]),
    ("ambient_color", "AmbColor", &[1.0; 3]),
    ("ambient_intensity", "AmbIntensity", &[0.0]),
    ("attenuation_start", "AttenuationStart", &[0.0]),
    ("attenuation_end", "AttenuationEnd", &[0.0]),
];

/// Colours are RGB here, whatever order the file has.
struct Property {
    value: Vec<f32>,
    track: Option<Track>,
}

struct Track {
    interpolation: &'static str,
    global: Option<u32>,
    keys: Vec<Key>,
}

#[derive(PartialEq)]
struct Key {
    frame: i32,
    /// The value, then the tangents in and out if the track is a spline.
    vectors: Vec<Vec<f32>>,
}

/// The name of the model at `path`: no folders, extension or letter case.
pub fn name(path: &str) -> String {
    without_extension(file_name(path)).to_lowercase()
}

pub fn without_extension(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|(_, end)| !end.contains(['/', '\\']))
        .map_or(path, |(stem, _)| stem)
}

impl Model {
    pub fn entry(&self, notes: &mut Notes) -> Result<Value, Remark> {
        let [start, end] = self.interval.unwrap_or([0, 1]);
        if end < start {
            return Err(Remark::new(format!("sequence 0 cannot run from frame {start} to {end}")));
        }
        let light = self.light.as_ref().map(|light| self.light(light, notes)).transpose()?;
        if light.is_none() {
            notes.warnings.push(Remark::new("the model has no light, so a fixed one stands in"));
        } else if self.interval.is_none() {
            notes
                .warnings
                .push(Remark::new("the model has no sequence, so its light stands still"));
        }
        Ok(json!({"start": start, "end": end, "light": light}))
    }

    fn light(&self, light: &Light, notes: &mut Notes) -> Result<Value, Remark> {
        let mut entry = json!({});
        for ((name, ..), Property { value, track }) in PROPERTIES.iter().zip(&light.properties) {
            entry[name] = self.track(name, value, track.as_ref(), notes)?;
        }
        let parent = |node: &&Node| self.nodes.get(&node.parent?);
        let nodes: Vec<_> =
            std::iter::successors(Some(&light.node), parent).take(MAX_ANCESTORS + 1).collect();
        if nodes.len() > MAX_ANCESTORS {
            return Err(Remark::new("the light's parents form a loop, or nest over 64 levels"));
        }
        let tracks = nodes.iter().rev().filter_map(|node| node.rotation.as_ref());
        entry["rotations"] = tracks
            .map(|track| self.track("rotation", &[0.0, 0.0, 0.0, 1.0], Some(track), notes))
            .collect::<Result<_, _>>()?;
        Ok(entry)
    }

    fn track(
        &self,
        name: &str,
        value: &[f32],
        track: Option<&Track>,
        notes: &mut Notes,
    ) -> Result<Value, Remark> {
        let still = Track { interpolation: "none", global: None, keys: Vec::new() };
        let track = track.unwrap_or(&still);
        let remark = |problem: String| Remark::new(format!("the light's {name} {problem}"));
        let global = track.global.and_then(|id| self.globals.get(id as usize));
        if let (Some(id), None) = (track.global, global) {
            notes.warnings.push(remark(format!("follows global sequence {id}, which is missing")));
        }
        let mut sorted: Vec<_> = track.keys.iter().collect();
        sorted.sort_by_key(|key| key.frame);
        let mut keys = Vec::new();
        for same in sorted.chunk_by(|a, b| a.frame == b.frame) {
            let key = same[same.len() - 1];
            if same.iter().any(|&other| other != key) {
                let problem = format!("has several keys at frame {}; the last is kept", key.frame);
                notes.warnings.push(remark(problem));
            }
            keys.push(key.entry().map_err(remark)?);
        }
        let (value, interpolation) = (vector(value).map_err(remark)?, track.interpolation);
        Ok(json!({"value": value, "interpolation": interpolation, "global": global, "keys": keys}))
    }
}

impl Track {
    /// Both formats store the keys of a colour blue first.
    fn blue_last(mut self) -> Self {
        self.keys.iter_mut().flat_map(|key| &mut key.vectors).for_each(|color| color.reverse());
        self
    }
}

impl Key {
    fn entry(&self) -> Result<Value, String> {
        let mut entry = json!({"frame": self.frame});
        for (field, values) in ["value", "in_tan", "out_tan"].iter().zip(&self.vectors) {
            entry[field] =
                vector(values).map_err(|why| format!("at frame {} {why}", self.frame))?;
        }
        Ok(entry)
    }
}

/// Six decimals are all that a `.mdl` has, and finer than any screen.
fn vector(values: &[f32]) -> Result<Value, String> {
    let rounded = |&value: &f32| {
        if value.abs() <= MAX_MAGNITUDE {
            Ok(number((f64::from(value) * 1e6).round() / 1e6))
        } else {
            Err(format!("is {value:e}, but must be within ±{MAX_MAGNITUDE}"))
        }
    };
    values.iter().map(rounded).collect()
}
