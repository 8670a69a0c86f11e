//! Reads a binary model. Only the chunks that bear on the light are decoded, so a mesh or a
//! material that an exporter got wrong does not matter.

use wc3::model::animation::{self, Animatable, Interpolation, Sequence, TrackValue};
use wc3::model::mdx::{Cursor, ReadError, ReadErrorKind};
use wc3::model::{ModelVersion, V800, V1200, V1300, V1600, scene};

use super::{Key, Light, Model, Node, Property, Remark, Track};

pub fn read(bytes: &[u8]) -> Result<Model, Remark> {
    chunks(Cursor::new(bytes))
        .map_err(|error| Remark::new(format!("cannot read the model: {error}")))
}

fn chunks(mut file: Cursor) -> Result<Model, ReadError> {
    if file.read_bytes(4)? != b"MDLX" {
        return Err(ReadError::new(0, ReadErrorKind::InvalidMagic));
    }
    let (mut model, mut version) = (Model::default(), 800);
    // Some tools pad the file with zeros.
    while file.remaining().iter().any(|&byte| byte != 0) {
        let (tag, size): ([u8; 4], u32) = (file.read()?, file.read()?);
        if tag == [0; 4] {
            return Err(ReadError::new(
                file.position() - 8,
                ReadErrorKind::UnknownTag { actual: tag },
            ));
        }
        let mut chunk = file.subcursor(size as usize).map_err(|error| error.in_chunk(tag))?;
        while !chunk.remaining().is_empty() {
            let more = record(tag, &mut chunk, &mut version, &mut model);
            if !more.map_err(|error| error.in_chunk(tag))? {
                break;
            }
        }
    }
    Ok(model)
}

/// Reads one record of a chunk, and says whether the next is wanted.
fn record(
    tag: [u8; 4],
    chunk: &mut Cursor,
    version: &mut u32,
    model: &mut Model,
) -> Result<bool, ReadError> {
    match &tag {
        b"VERS" => *version = chunk.read()?,
        b"SEQS" => {
            // Real models start sequences at negative frames.
            model.interval.get_or_insert(chunk.read::<Sequence>()?.interval.map(u32::cast_signed));
        }
        b"GLBS" => model.globals.push(chunk.read()?),
        b"HELP" => add_node(chunk, model)?,
        b"BONE" => add_node(chunk, model).and_then(|()| chunk.read_bytes(8).map(drop))?,
        b"LITE" | b"ATCH" | b"PREM" | b"PRE2" | b"RIBB" | b"CORN" => {
            if &tag == b"LITE" && model.light.is_none() {
                model.light = Some(light(*chunk, *version)?);
            }
            add_node(&mut chunk.subcursor_u32_sized()?, model)?;
        }
        _ => return Ok(false),
    }
    Ok(!matches!(&tag, b"VERS" | b"SEQS"))
}

fn add_node(record: &mut Cursor, model: &mut Model) -> Result<(), ReadError> {
    let stored: scene::Node = record.read()?;
    model.nodes.insert(stored.object_id, node(&stored));
    Ok(())
}

fn node(stored: &scene::Node) -> Node {
    Node {
        parent: Some(stored.parent_id).filter(|&id| id != u32::MAX),
        rotation: stored.rotation.as_ref().map(|rotation| track(rotation, |value| value.to_vec())),
    }
}

/// Each of these versions added fields to a light.
fn light(mut record: Cursor, version: u32) -> Result<Light, ReadError> {
    match version {
        800..1200 => record.read().map(properties::<V800>),
        1200..1300 => record.read().map(properties::<V1200>),
        1300..1600 => record.read().map(properties::<V1300>),
        1600..=1800 => record.read().map(properties::<V1600>),
        _ => Err(ReadError::new(
            record.absolute_position(),
            ReadErrorKind::UnsupportedVersion { version },
        )),
    }
}

fn properties<V: ModelVersion>(light: scene::Light<V>) -> Light {
    let scalar = |stored: &Animatable<f32>| Property {
        value: vec![stored.value().copied().unwrap_or_default()],
        track: stored.track().map(|keys| track(keys, |&value| vec![value])),
    };
    let color = |stored: &Animatable<[f32; 3]>| Property {
        value: stored.value().copied().unwrap_or_default().to_vec(),
        track: stored.track().map(|keys| track(keys, |value| value.to_vec()).blue_last()),
    };
    let properties = [
        color(&light.color),
        scalar(&light.intensity),
        color(&light.ambient_color),
        scalar(&light.ambient_intensity),
        scalar(&light.attenuation_start),
        scalar(&light.attenuation_end),
    ];
    Light { node: node(&light.node), properties }
}

fn track<T: TrackValue>(stored: &animation::Track<T>, vector: fn(&T) -> Vec<f32>) -> Track {
    let interpolation = match stored.interpolation() {
        Interpolation::Step => "none",
        Interpolation::Linear => "linear",
        Interpolation::Hermite => "hermite",
        Interpolation::Bezier => "bezier",
    };
    let plain = stored.step_keys().or(stored.linear_keys()).unwrap_or_default().iter();
    let plain = plain.map(|key| Key { frame: key.frame, vectors: vec![vector(&key.value)] });
    let splines = stored.hermite_keys().or(stored.bezier_keys()).unwrap_or_default().iter();
    let splines = splines.map(|key| Key {
        frame: key.frame,
        vectors: [&key.value, &key.in_tangent, &key.out_tangent].map(vector).into(),
    });
    Track {
        interpolation,
        global: stored.global_sequence_id(),
        keys: plain.chain(splines).collect(),
    }
}
