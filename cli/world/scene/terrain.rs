//! A map's terrain as a picture: its ground, lighter where it is higher, with cliffs and water.

use std::path::PathBuf;

use daystep_maps::Terrain;

use super::units::PLANE;
use crate::scene::{Backdrop, Rgb};
use crate::world::import;

const SHALLOW: Rgb = [84, 150, 200];
const DEEP: Rgb = [28, 70, 150];
const CLIFF: Rgb = [40, 34, 30];
const WHITE: Rgb = [255; 3];

/// Water this deep, in map units, has the colour [`DEEP`].
const FULL_DEPTH: f32 = 128.0;

/// How much lighter ground is for each level above the lowest.
const LIGHT_PER_LEVEL: f32 = 0.06;

pub fn backdrop(files: &[PathBuf]) -> Option<Backdrop> {
    let terrain = import::terrain(files)?;
    let lowest = terrain.points.iter().map(|point| point.cliff_level).min()?;
    let row = |y| (0..terrain.columns).map(|x| colour(&terrain, x, y, lowest)).collect();
    let rows = (0..terrain.rows).map(row).collect();
    Some(Backdrop::new(PLANE, terrain.origin.map(f64::from), Terrain::SPACING.into(), rows))
}

fn colour(terrain: &Terrain, x: usize, y: usize, lowest: u8) -> Rgb {
    let at = |x: usize, y: usize| {
        &terrain.points[y.min(terrain.rows - 1) * terrain.columns + x.min(terrain.columns - 1)]
    };
    let point = at(x, y);
    let around =
        [at(x + 1, y), at(x.saturating_sub(1), y), at(x, y + 1), at(x, y.saturating_sub(1))];
    let is_cliff = around
        .iter()
        .any(|other| other.cliff_level < point.cliff_level && !(other.ramp && point.ramp));
    let ground = terrain.grounds[usize::from(point.ground)].color;
    let colour = match () {
        () if point.water_depth > 0.0 => mix(SHALLOW, DEEP, point.water_depth / FULL_DEPTH),
        () if is_cliff => mix(ground, CLIFF, 0.65),
        () => mix(ground, WHITE, f32::from(point.cliff_level - lowest) * LIGHT_PER_LEVEL),
    };
    mix(colour, [0; 3], if point.outside { 0.55 } else { 0.0 })
}

fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    let channel = |at: usize| {
        f32::from(from[at]) + (f32::from(to[at]) - f32::from(from[at])) * share.min(1.0)
    };
    [0, 1, 2].map(|at| channel(at) as u8)
}
