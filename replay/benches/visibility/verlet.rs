//! The tuned peer: a Verlet list that holds only the pairs near their threshold. It gets its
//! positions ready made, as `f32`, and makes no event or hash, so the comparison leans its way.

pub type Point = [f32; 3];

const SHOW: f32 = 420.0;
const HIDE: f32 = 460.0;
/// Its grid covers this many metres each way from the origin.
const EXTENT: f32 = 8000.0;

/// The widths of the band of listed pairs that are worth trying. The benchmark takes the fastest.
pub const SKINS: [f32; 4] = [12.0, 20.0, 30.0, 40.0];

fn gap2(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)
}

#[derive(Clone)]
pub struct Verlet {
    skin: f32,
    /// The positions that the list was made from.
    built: Vec<Point>,
    words: usize,
    shown: Vec<u64>,
    watched: Vec<(u16, u16, bool)>,
    changes: Vec<(u16, u16, bool)>,
}

impl Verlet {
    pub fn new(at: &[Point], skin: f32) -> Self {
        let (count, words) = (at.len(), at.len().div_ceil(64));
        let shown = vec![0; count * words];
        let mut sets = Self { skin, built: vec![], words, shown, watched: vec![], changes: vec![] };
        for i in 0..count {
            let near = (0..i).filter(|&j| gap2(at[i], at[j]) <= SHOW * SHOW);
            near.for_each(|j| sets.flip(i as u16, j as u16, true));
        }
        sets.rebuild(at);
        sets
    }

    /// Gives the number of changes.
    pub fn update(&mut self, at: &[Point]) -> usize {
        self.changes.clear();
        if at.iter().zip(&self.built).any(|(&a, &b)| gap2(a, b) > (self.skin / 2.0 - 1.0).powi(2)) {
            self.rebuild(at);
        }
        for k in 0..self.watched.len() {
            let (i, j, shown) = self.watched[k];
            let limit = [SHOW * SHOW, HIDE * HIDE][usize::from(shown)];
            if (gap2(at[i as usize], at[j as usize]) <= limit) != shown {
                self.watched[k].2 = !shown;
                self.flip(i, j, !shown);
            }
        }
        self.changes.len()
    }

    fn flip(&mut self, i: u16, j: u16, now: bool) {
        for (a, b) in [(i, j), (j, i)] {
            self.shown[a as usize * self.words + b as usize / 64] ^= 1 << (b % 64);
            self.changes.push((a, b, now));
        }
    }

    /// Lists the pairs that can change before some point has moved half the skin.
    fn rebuild(&mut self, at: &[Point]) {
        let skin = self.skin;
        let cell = |v: f32| ((v + EXTENT) / ((HIDE + skin) / 2.0)) as usize;
        let side = cell(EXTENT) + 4;
        let key = |p: Point| cell(p[1]) * side + cell(p[0]);
        let mut order: Vec<u16> = (0..at.len() as u16).collect();
        order.sort_unstable_by_key(|&i| key(at[i as usize]));
        let axis = |k: usize| order.iter().map(|&i| at[i as usize][k]).collect::<Vec<_>>();
        let (xs, ys, zs) = (axis(0), axis(1), axis(2));
        let mut start = vec![0; side * side + 1];
        at.iter().for_each(|&p| start[key(p) + 1] += 1);
        (1..start.len()).for_each(|c| start[c] += start[c - 1]);
        let (mut gaps, mut near) = (vec![0f32; at.len()], vec![0usize; at.len() + 1]);
        at.clone_into(&mut self.built);
        self.watched.clear();
        for (slot, &i) in order.iter().enumerate() {
            let (p, home) = (at[i as usize], key(at[i as usize]));
            for row in 0..3 {
                let from = if row == 0 { slot + 1 } else { start[home + row * side - 2] };
                let to = start[home + row * side + 3];
                let others = xs[from..to].iter().zip(&ys[from..to]).zip(&zs[from..to]);
                for (gap, ((x, y), z)) in gaps.iter_mut().zip(others) {
                    *gap = gap2(p, [*x, *y, *z]);
                }
                let mut count = 0;
                for (k, &gap) in gaps[..to - from].iter().enumerate() {
                    near[count] = k;
                    count += usize::from(
                        (gap >= (SHOW - skin).powi(2)) & (gap <= (HIDE + skin).powi(2)),
                    );
                }
                for &k in &near[..count] {
                    let j = order[from + k];
                    let word = self.shown[i as usize * self.words + j as usize / 64];
                    let shown = word >> (j % 64) & 1 == 1;
                    let is_close = match shown {
                        true => gaps[k] >= (HIDE - skin).powi(2),
                        false => gaps[k] <= (SHOW + skin).powi(2),
                    };
                    if is_close {
                        self.watched.push((i, j, shown));
                    }
                }
            }
        }
    }
}
