//! Locations, rects and regions. A location is a rect with no size.

use super::row::*;
use super::triggers;
use crate::triggers::state::objects::{Borders, ENTER_REGION, LEAVE_REGION};

/// The side of a cell, which a walking unit takes some ticks to cross.
const CELL: f32 = 512.0;

natives! { name;
    "Location" => Nothing, |e, a| e.add(Object::Area(vec![corners(a, 0, 0)]));
    "Rect" => Nothing, |e, a| e.add(Object::Area(vec![corners(a, 0, 2)]));
    "CreateRegion" => Nothing, |e, _| e.add(Object::Area(Vec::new()));
    "RemoveLocation" | "RemoveRect" | "RemoveRegion" => Nothing, |e, a| triggers::destroy(e, a);
    "MoveLocation" => Edits(AREA), |e, a| edit(e, a, |rects| *rects = vec![corners(a, 1, 1)]);
    "SetRect" => Edits(AREA), |e, a| edit(e, a, |rects| *rects = vec![corners(a, 1, 3)]);
    "MoveRectTo" | "MoveRectToLoc" => Edits(AREA), |e, a| {
        let ([x, y], [left, bottom, right, top]) = (a.place(e, 1), e.rect(a[0].handle()));
        let (dx, dy) = ((right - left) / 2.0, (top - bottom) / 2.0);
        edit(e, a, |rects| *rects = vec![[x - dx, y - dy, x + dx, y + dy]]);
    };
    "RegionAddRect" | "RegionClearRect" => Edits(AREA), |e, a| {
        let rect = e.rect(a[1].handle());
        e.agenda.borders = None;
        edit(e, a, |rects| if a.name() == "RegionAddRect" { rects.push(rect) } else { rects.retain(|it| *it != rect) });
    };
    "GetLocationX" | "GetRectMinX" => Nothing, |e, a| e.rect(a[0].handle())[0];
    "GetLocationY" | "GetRectMinY" => Nothing, |e, a| e.rect(a[0].handle())[1];
    "GetRectMaxX" => Nothing, |e, a| e.rect(a[0].handle())[2];
    "GetRectMaxY" => Nothing, |e, a| e.rect(a[0].handle())[3];
    "IsPointInRegion" => Nothing, |e, a| e.holds(a[0].handle(), a.place(e, 1));
    // Without the terrain, any rect around all units serves most scripts as well.
    "GetWorldBounds" => Nothing, |e, _| e.add(Object::Area(vec![e.script.bounds.unwrap_or([-32768.0, -32768.0, 32768.0, 32768.0])]));
}

impl Engine {
    pub fn rect(&self, handle: Handle) -> [f32; 4] {
        self.rects(handle).first().copied().unwrap_or_default()
    }

    pub fn holds(&self, area: Handle, at: [f32; 2]) -> bool {
        self.rects(area).iter().any(|rect| contains(rect, at))
    }

    /// The regions that a trigger waits at, and that a move may enter or leave. Most moves have none.
    pub fn regions_crossed(&mut self, from: Option<[f32; 2]>, to: [f32; 2]) -> Vec<Handle> {
        let mut borders = self.agenda.borders.take().unwrap_or_else(|| {
            let listeners =
                [ENTER_REGION, LEAVE_REGION].map(|event| self.agenda.listeners.get(&(event, 0)));
            let regions = listeners.into_iter().flatten().flatten().map(|it| it.source);
            Borders {
                all: regions
                    .flat_map(|it| self.rects(it).iter().map(move |rect| (*rect, it)))
                    .collect(),
                ..Borders::default()
            }
        });
        let cell = |at: [f32; 2]| at.map(|it| (it / CELL) as i32);
        let near = match from.is_none_or(|from| cell(from) == cell(to))
            && to.iter().all(|it| it.abs() < 64.0 * CELL)
        {
            true => borders.cells.entry(cell(to)).or_insert_with(|| {
                let [x, y] = cell(to).map(|it| it as f32 * CELL);
                let is_near = |(it, _): &&([f32; 4], _)| {
                    it[0] <= x + CELL && it[2] >= x - CELL && it[1] <= y + CELL && it[3] >= y - CELL
                };
                borders.all.iter().filter(is_near).copied().collect()
            }),
            false => &borders.all,
        };
        let crosses = |(rect, _): &&([f32; 4], _)| {
            contains(rect, to) != from.is_some_and(|from| contains(rect, from))
        };
        let crossed = near.iter().filter(crosses).map(|it| it.1).collect();
        self.spend(near.len() / 16);
        self.agenda.borders = Some(borders);
        crossed
    }

    fn rects(&self, handle: Handle) -> &[[f32; 4]] {
        if let Some(Object::Area(rects)) = self.objects.get(&handle) { rects } else { &[] }
    }
}

pub fn contains(rect: &[f32; 4], [x, y]: [f32; 2]) -> bool {
    (rect[0] <= x) & (x <= rect[2]) & (rect[1] <= y) & (y <= rect[3])
}

fn corners(a: &Arguments, first: usize, second: usize) -> [f32; 4] {
    let [x, y, u, v] = [first, first + 1, second, second + 1].map(|at| a[at].real());
    [x.min(u), y.min(v), x.max(u), y.max(v)]
}

fn edit(engine: &mut Engine, a: &Arguments, edit: impl FnOnce(&mut Vec<[f32; 4]>)) {
    if let Some(Object::Area(rects)) = engine.objects.get_mut(&a[0].handle()) {
        edit(rects);
    }
}
