//! Reads the scene of a game in any language. Nearly everything may be left out, `null` is the same
//! as absent, and unknown keys are ignored. A value of the wrong type is an error that names its place.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use daystep_replay::description::keep;
use daystep_replay::text::of_json;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde_json::{Map, Value};

use super::{Fact, Id, Plane, Scene, Shape, Side, Thing};

impl<'de> Deserialize<'de> for Scene {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scene(&Value::deserialize(deserializer)?).map_err(|e| Error::custom(format_args!("{e:#}")))
    }
}

fn scene(json: &Value) -> Result<Scene> {
    let json = json.get("scene").unwrap_or(json);
    let mut scene = Scene::default();
    let things = match json {
        Value::Object(fields) => {
            let fields = Fields(fields);
            scene.y_down = fields.get("y_down")?.unwrap_or_default();
            for (name, value) in fields.get::<Map<_, _>>("readouts")?.iter().flatten() {
                scene.readouts.push(Fact::new(keep(name)?, of_json(value)));
            }
            json.get("things").context("a scene is a list of things, or has one as `things`")?
        }
        list => list,
    };
    ensure!(things.is_array() || things.is_null(), "a scene's things are a list, not {things}");
    let mut counts = BTreeMap::new();
    for (index, json) in things.as_array().into_iter().flatten().enumerate() {
        let fields = json.as_object().ok_or_else(|| anyhow!("{json} is not an object"));
        let read = fields.and_then(|fields| thing(Fields(fields), &mut scene, &mut counts));
        scene.things.push(read.with_context(|| format!("things.{index}"))?);
    }
    if scene.planes.iter().all(|plane| plane.name.is_empty()) {
        scene.planes.clear();
    }
    Ok(scene)
}

/// `counts` has how many things of each kind came before.
fn thing(fields: Fields<'_>, scene: &mut Scene, counts: &mut BTreeMap<&str, u32>) -> Result<Thing> {
    let number = |key| fields.get::<f64>(key);
    let mut points: Vec<[f64; 2]> = fields.get("points")?.unwrap_or_default();
    points.extend([fields.get::<[f64; 2]>("from")?, fields.get("to")?].into_iter().flatten());
    let sides = [number("width|w")?, number("height|h")?];
    let size = [sides[0].or(sides[1]), sides[1].or(sides[0])].map(Option::unwrap_or_default);
    let words = fields.text("text");
    let shape = match fields.get("shape")? {
        Some(Shape::Square) if size[0] > 0.0 => Shape::Rectangle,
        Some(shape) => shape,
        None if !points.is_empty() => Shape::Line,
        None if words.is_some() && sides[0].is_none() && fields.raw("radius|r").is_none() => {
            Shape::Text
        }
        None if sides != [None; 2] => Shape::Rectangle,
        None => Shape::Circle,
    };

    let up = if scene.y_down { -0.5 } else { 0.5 } * size[1];
    let x = number("x")?.or(number("left")?.map(|left| left + size[0] / 2.0));
    let y = number("y")?.or(number("top")?.map(|top| top - up));
    let y = y.or(number("bottom")?.map(|bottom| bottom + up));
    let place = match (x, y, fields.get::<[f64; 2]>("position|pos")?) {
        (Some(x), Some(y), _) | (.., Some([x, y])) => [x, y],
        _ if !points.is_empty() => points.remove(0),
        _ => bail!("it has no place; give it `x` and `y`"),
    };

    let stock =
        || if shape == Shape::Circle { "thing".into() } else { of_json(&serde_json::json!(shape)) };
    let kind = keep(&fields.text("kind|type").unwrap_or_else(stock))?;
    let count = counts.entry(kind).and_modify(|count| *count += 1).or_insert(1);
    let id = fields.text("id");
    let numbered = id.as_ref().and_then(|id| id.parse().ok());
    let label = words.or(fields.text("label|name")).or(id.filter(|_| numbered.is_none()));
    let plane = fields.text("plane").unwrap_or_default();
    let plane = scene.planes.iter().position(|known| known.name == plane).unwrap_or_else(|| {
        scene.planes.push(Plane::new(plane, ""));
        scene.planes.len() - 1
    });
    Ok(Thing {
        id: Id::new(kind, numbered.unwrap_or(*count)),
        plane: Some(plane),
        radius: number("radius|r")?.unwrap_or_default(),
        label: label.unwrap_or_default(),
        tag: fields.text("tag").unwrap_or_default(),
        side: fields.text("side|team").map(|name| side(name, scene)),
        range: number("range")?.unwrap_or_default(),
        health: number("health")?.unwrap_or(1.0),
        opacity: number("opacity")?.unwrap_or(1.0),
        badge: fields.text("badge").map_or(Ok(""), |badge| keep(&badge))?,
        rotation: number("rotation|degrees")?.or(number("radians")?.map(f64::to_degrees)),
        colour: match fields.raw("color|colour") {
            Some((_, Value::Array(channels))) => {
                format!("rgb({})", Vec::from_iter(channels.iter().take(3).map(of_json)).join(" "))
            }
            _ => fields.get("color|colour")?.unwrap_or_default(),
        },
        shape,
        size,
        points,
        ..Thing::new(kind, 0, place)
    })
}

/// A side that has a name gets a number from that name, so that it is the same at every tick.
fn side(name: String, scene: &mut Scene) -> u32 {
    name.parse().unwrap_or_else(|_| {
        let [a, b, c, ..] = *blake3::hash(name.as_bytes()).as_bytes();
        let number = u32::from_be_bytes([1, a, b, c]);
        if scene.sides.iter().all(|side| side.number != number) {
            scene.sides.push(Side { number, name, colour: None });
        }
        number
    })
}

/// An object whose fields are asked for by any of their spellings, as in `"width|w"`.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a Map<String, Value>);

impl<'a> Fields<'a> {
    fn raw(self, keys: &'static str) -> Option<(&'static str, &'a Value)> {
        keys.split('|').find_map(|key| Some((key, self.0.get(key).filter(|it| !it.is_null())?)))
    }

    fn get<T: DeserializeOwned>(self, keys: &'static str) -> Result<Option<T>> {
        self.raw(keys).map(|(key, value)| T::deserialize(value).context(key)).transpose()
    }

    fn text(self, keys: &'static str) -> Option<String> {
        self.raw(keys).map(|(_, value)| of_json(value))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_things_shape_follows_from_its_fields() {
        let scene: Scene = from_value(json!({"y_down": true, "readouts": {"Score": 3}, "things": [
            {"kind": "ball", "id": 7.0, "x": 1, "y": 2.5, "r": 3, "color": [255, 0, 0], "spin": 1},
            {"kind": "wall", "left": 0, "top": 0, "width": 10, "height": 2, "radians": 0},
            {"kind": "wall", "from": [1, 2], "to": [3, 4], "label": null},
            {"text": 12, "pos": [5, 6], "height": 2, "team": "blue"},
        ]}))
        .unwrap();
        let read = |it: &Thing| (it.id.to_string(), it.shape, it.place, it.label.clone());
        assert_eq!(
            Vec::from_iter(scene.things.iter().map(read)),
            [
                ("ball 7".into(), Shape::Circle, [1.0, 2.5, 0.0], String::new()),
                ("wall 1".into(), Shape::Rectangle, [5.0, 1.0, 0.0], String::new()),
                ("wall 2".into(), Shape::Line, [1.0, 2.0, 0.0], String::new()),
                ("text 1".into(), Shape::Text, [5.0, 6.0, 0.0], "12".into()),
            ]
        );
        assert_eq!(scene.things[0].colour, "rgb(255 0 0)");
        assert_eq!(scene.things[2].points, [[3.0, 4.0]]);
        assert_eq!((&*scene.readouts[0].value, &*scene.sides[0].name), ("3", "blue"));
    }

    #[test]
    fn a_mistake_is_named_with_its_place() {
        for (json, cause) in [
            (json!({"scene": [{"x": 1, "y": "2"}]}), "things.0: y: invalid type: string"),
            (json!([{"x": 1, "y": 2}, {"x": 1}]), "things.1: it has no place"),
            (json!([{"x": 1, "y": 2, "shape": "blob"}]), "things.0: shape: unknown variant `blob`"),
            (json!({"thinks": []}), "a scene is a list of things"),
        ] {
            let error = from_value::<Scene>(json).unwrap_err().to_string();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
