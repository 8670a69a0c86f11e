//! Three other ways to keep the same shown sets. They get the positions ready made, keep a bit for
//! each pair, and make no event or hash, so the comparison leans their way.

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// In 1024ths of a metre. At these sizes an `f64` holds every squared distance exactly.
pub type Point = [f64; 3];

const SHOW: f64 = (420.0 * 1024.0) * (420.0 * 1024.0);
const KEEP: f64 = (460.0 * 1024.0) * (460.0 * 1024.0);

pub type Update = fn(&mut Sets, &[Point]);
pub const PEERS: [(&str, Update); 3] =
    [("kiddo", kiddo), ("rstar", rstar), ("all pairs", all_pairs)];

pub struct Sets {
    rows: Vec<Vec<u64>>,
    scratch: Vec<u64>,
    pub changes: u64,
}

impl Sets {
    pub fn new(players: usize) -> Self {
        let scratch = vec![0; players.div_ceil(64)];
        Self { rows: vec![scratch.clone(); players], scratch, changes: 0 }
    }

    pub fn shown(&self, viewer: usize) -> Vec<usize> {
        (0..self.rows.len())
            .filter(|other| self.rows[viewer][other / 64] >> (other % 64) & 1 == 1)
            .collect()
    }

    /// Takes a player that is within `KEEP` of the viewer.
    #[inline]
    fn offer(&mut self, viewer: usize, other: usize, apart: f64) {
        let (word, bit) = (other / 64, 1 << (other % 64));
        self.scratch[word] |= bit & if apart <= SHOW { u64::MAX } else { self.rows[viewer][word] };
    }

    fn commit(&mut self, viewer: usize) {
        self.scratch[viewer / 64] &= !(1 << (viewer % 64));
        for (old, new) in self.rows[viewer].iter_mut().zip(&mut self.scratch) {
            if old != new {
                self.changes += u64::from((*old ^ *new).count_ones());
            }
            *old = std::mem::take(new);
        }
    }
}

fn apart([x, y, z]: &Point, [a, b, c]: &Point) -> f64 {
    (x - a) * (x - a) + (y - b) * (y - b) + (z - c) * (z - c)
}

fn kiddo(sets: &mut Sets, points: &[Point]) {
    let tree = ImmutableKdTree::<f64, 3>::new_from_slice(points).expect("the points are finite");
    for (viewer, point) in points.iter().enumerate() {
        let query = tree.query(point).within::<SquaredEuclidean<f64>>(KEEP).unsorted();
        query.visit(|found| sets.offer(viewer, found.item as usize, found.distance));
        sets.commit(viewer);
    }
}

fn rstar(sets: &mut Sets, points: &[Point]) {
    let tree = RTree::bulk_load(
        points.iter().zip(0..).map(|(&point, id)| GeomWithData::new(point, id)).collect(),
    );
    for (viewer, point) in points.iter().enumerate() {
        tree.locate_within_distance(*point, KEEP)
            .for_each(|found| sets.offer(viewer, found.data, apart(point, found.geom())));
        sets.commit(viewer);
    }
}

/// Every player against every other, as open.mp streams.
fn all_pairs(sets: &mut Sets, points: &[Point]) {
    for (viewer, point) in points.iter().enumerate() {
        let distances = points.iter().map(|other| apart(point, other)).enumerate();
        distances
            .filter(|&(_, apart)| apart <= KEEP)
            .for_each(|(other, apart)| sets.offer(viewer, other, apart));
        sets.commit(viewer);
    }
}
