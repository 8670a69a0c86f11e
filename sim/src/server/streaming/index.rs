//! Finds the pairs that distance may have changed, without looking at the rest.
//!
//! Each point stays within [`ALLOWANCE`] of its anchor, so a pair whose anchors are more than twice
//! that from its threshold cannot change. The invariant: every other pair is watched. A point that
//! has used up its allowance gets a new anchor, and searches the ring around its thresholds again.
//! This is all a cache: it may name too many pairs, never too few.

use alloc::vec::Vec;

use super::grid::{ALLOWANCE, Found, Point, SpatialGrid};
use super::sets::{Sets, grown_to};
use super::watch::{Between, Crossing, Searcher, Thresholds, Watches};
use crate::Worlds;
use crate::quantity::{Length, Position, square};
use crate::server::columns::Group;
use crate::server::roster::{Scope, Slot};
use crate::server::rule::Radii;
use crate::server::scene::{Layer, Pair};

/// A new anchor lies this far ahead of a moving point, which nearly doubles the way to the next.
const LEAD: Length = Length::lit("25");
/// About how many watches can be looked at in the time of one search.
const WATCHES_PER_SEARCH: usize = 256;
/// Two crowds that stand a radius apart would need a watch for each of their pairs. Past this many
/// (32 MB) the index keeps none, and searches for every move instead.
const MAX_WATCHES: usize = 1 << 22;
/// An epoch rises by at most three for each search, so in this many no sum of two comes round again.
const SEARCHES_PER_PURGE: usize = 1 << 14;
/// After so many moves without watches, the crowds may have gone.
const MOVES_BEFORE_RETRY: usize = 1 << 20;

/// A subject in up to this many worlds is filed under each. One in more is taken to be in all.
const MOST_WORLDS_FILED: usize = 16;

/// The class of players who see from where they are seen, within the usual radius. One point does
/// for both, which halves the work.
const WALKERS: usize = 0;
/// The class of the centres of all other players.
const EYES: usize = 1;
const VIEWERS: [usize; 2] = [WALKERS, EYES];

/// Something that may be shown.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub layer: Layer,
    pub slot: Slot,
    pub place: (Scope, Position),
    pub radius: Option<Length>,
    /// If present, these stand in for the world of its scope.
    pub worlds: Option<&'a Worlds>,
}

/// What the subjects of a class have in common. Those with radii of their own are kept apart by
/// size, so that a few far-seen things do not widen the search for the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Likeness {
    layer: Layer,
    radius_bits: Option<u32>,
    spans_worlds: bool,
}

#[derive(Clone, Debug)]
struct Class {
    grid: SpatialGrid,
    /// Present if its points are subjects.
    likeness: Option<Likeness>,
    thresholds: Thresholds,
}

/// A search that a point with a new anchor owes.
#[derive(Clone, Copy, Debug)]
struct Search {
    class: usize,
    slot: Slot,
    /// How far from a threshold a changed pair can lie. `None` after a jump: anywhere within it.
    slack: Option<Length>,
}

/// The pairs that may have changed.
#[derive(Clone, Debug, Default)]
pub(super) struct Candidates {
    /// Those that the rule must decide.
    pub pairs: Vec<Pair>,
    /// Those between two walkers, which distance alone decides, the same both ways.
    pub mutual: Vec<Crossing>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    radii: Radii,
    classes: Vec<Class>,
    /// By the class of the subjects, then by that of the viewers.
    watches: Vec<[Watches; 2]>,
    /// The class of each subject, by layer and slot.
    homes: [Vec<Option<u8>>; 3],
    owed: Vec<Search>,
    /// Scratch space.
    found: Vec<Found>,
    crossings: Vec<Crossing>,
    is_step_due: bool,
    watched_after_purge: usize,
    searches_since_purge: usize,
    /// The searches made since the watches overflowed, if they have.
    unwatched_moves: Option<usize>,
}

impl Index {
    /// Without `pairs_players`, it leaves the pairs of two players alone.
    pub fn new(radii: Radii, pairs_players: bool) -> Self {
        let mut index = Self { radii, ..Self::default() };
        let widest = radii.by_layer.into_iter().max().unwrap_or_default();
        let walkers = Likeness { layer: Layer::Players, radius_bits: None, spans_worlds: false };
        index.add_class(pairs_players.then_some(walkers), radii.by_layer[0], widest);
        index.add_class(None, Length::ZERO, widest);
        index
    }

    /// Whether it has gone without watches for long enough to be built again.
    pub fn wants_rebuilding(&self) -> bool {
        self.unwatched_moves.is_some_and(|moves| moves > MOVES_BEFORE_RETRY)
    }

    /// Whether a pair is of two walkers that stay shown if they are, which spares asking the rule.
    #[inline]
    pub fn keeps(&self, Pair { layer, viewer, subject }: Pair) -> bool {
        let Class { grid, likeness, thresholds } = &self.classes[WALKERS];
        let are_walkers = [viewer, subject].into_iter().all(|slot| grid.anchor(slot).is_some());
        let at = |slot: Slot| grid.points[usize::from(slot)].at;
        likeness.is_some_and(|it| it.layer == layer)
            && are_walkers
            && viewer != subject
            && grid.scope(viewer) == grid.scope(subject)
            && at(viewer).apart_squared(at(subject)) <= square(thresholds.of(subject)[1])
    }

    // Whatever a point that is added or removed was paired with is the caller's to look at.

    pub fn add_walker(&mut self, slot: Slot, place: (Scope, Position)) {
        *grown_to(&mut self.homes[Layer::Players as usize], slot.into()) = Some(WALKERS as u8);
        self.jump(WALKERS, slot, place);
    }

    pub fn add_eye(&mut self, slot: Slot, place: (Scope, Position)) {
        self.jump(EYES, slot, place);
    }

    /// Adds a subject, or moves it any distance.
    pub fn add_subject(&mut self, subject: Subject<'_>) {
        let Subject { layer, slot, place: (scope, at), radius, worlds } = subject;
        let listed = match worlds {
            Some(Worlds::Listed(listed)) if listed.len() <= MOST_WORLDS_FILED => Some(listed),
            _ => None,
        };
        let spans_worlds = worlds.is_some() && listed.is_none();
        self.remove_subject(layer, slot);
        let radius_bits = radius.map(|radius| radius.max(ALLOWANCE).to_bits().ilog2() + 1);
        let likeness = Some(Likeness { layer, radius_bits, spans_worlds });
        let known =
            (EYES + 1..self.classes.len()).find(|&at| self.classes[at].likeness == likeness);
        let class = known.unwrap_or_else(|| {
            let first = radius.unwrap_or(self.radii.by_layer[layer as usize]);
            let widest = radius_bits.map_or(first, |bits| Length::from_bits(1 << bits));
            self.add_class(likeness, first, widest)
        });
        if let Some(radius) = radius {
            let Thresholds { least, most, own, .. } = &mut self.classes[class].thresholds;
            (*least, *most) = (radius.min(*least), radius.max(*most));
            *grown_to(own, slot.into()) = radius;
        }
        *grown_to(&mut self.homes[layer as usize], slot.into()) = Some(class as u8);
        let Some(listed) = listed else {
            return self.jump(class, slot, (filed_under(scope, spans_worlds), at));
        };
        let scopes = listed.iter().map(|&world| Scope { world, ..scope }).collect();
        self.classes[class].grid.put_in_worlds(slot, scopes, at);
        self.owed.push(Search { class, slot, slack: None });
    }

    pub fn remove_subject(&mut self, layer: Layer, slot: Slot) {
        if let Some(class) =
            self.homes[layer as usize].get_mut(usize::from(slot)).and_then(Option::take)
        {
            self.classes[usize::from(class)].grid.remove(slot);
        }
    }

    pub fn remove_player(&mut self, slot: Slot) {
        self.remove_subject(Layer::Players, slot);
        self.classes[EYES].grid.remove(slot);
    }

    /// Chooses how to follow a motion step: by the watches that are due, or a search for each mover.
    pub fn expect_movers(&mut self, count: usize) {
        let due: usize = self.watches.iter().flatten().map(Watches::due).sum();
        self.is_step_due = self.unwatched_moves.is_none() && count * WATCHES_PER_SEARCH > due;
    }

    /// Moves each walker whose watches cover its move, and gives the other movers. It gives nothing
    /// if this motion step is not followed by watches.
    pub fn glide(&mut self, (from, to): (&[Group], &[Group])) -> Option<Vec<Slot>> {
        self.is_step_due.then(|| self.classes[WALKERS].grid.glide_all(from, to))
    }

    /// Moves a subject a short way.
    pub fn drift_subject(&mut self, layer: Layer, slot: Slot, to: Position) {
        if let Some(&Some(class)) = self.homes[layer as usize].get(usize::from(slot)) {
            self.drift(class.into(), slot, to);
        }
    }

    pub fn drift_eye(&mut self, slot: Slot, to: Position) {
        self.drift(EYES, slot, to);
    }

    /// Adds the pairs that have crossed a threshold. All points must have been moved by now, and
    /// `sets` must still be as they were before. Past `most` pairs it gives up, and must be made afresh.
    pub fn find_candidates(&mut self, sets: &Sets, candidates: &mut Candidates, most: usize) {
        if core::mem::take(&mut self.is_step_due) {
            self.for_each_sight(candidates, |watches, between, crossings| {
                watches.step(between, crossings)
            });
            self.watched_after_purge = self.watched();
        }
        if self.owed.is_empty() {
            return;
        }
        self.searches_since_purge += self.owed.len();
        while let Some(search) = self.owed.pop_if(|_| candidates.len() <= most) {
            for viewers in VIEWERS {
                if search.class == viewers {
                    for subjects in 0..self.classes.len() {
                        self.search([viewers, subjects], search, sets, candidates);
                    }
                } else {
                    self.search([viewers, search.class], search, sets, candidates);
                }
            }
            if self.unwatched_moves.is_some() || self.watched() > MAX_WATCHES {
                *self.unwatched_moves.get_or_insert(0) += 1;
                self.watches.fill_with(Default::default);
            }
        }
        if self.watched() > 2 * self.watched_after_purge + 4096
            || self.searches_since_purge > SEARCHES_PER_PURGE
        {
            self.for_each_sight(candidates, |watches, between, _| watches.purge(between));
            (self.watched_after_purge, self.searches_since_purge) = (self.watched(), 0);
        }
    }

    fn add_class(&mut self, likeness: Option<Likeness>, radius: Length, widest: Length) -> usize {
        let margin = self.radii.margin;
        let thresholds = Thresholds { least: radius, most: radius, margin, own: Vec::new() };
        let grid = SpatialGrid::new(widest + margin + 2 * ALLOWANCE);
        self.classes.push(Class { grid, likeness, thresholds });
        self.watches.push(Default::default());
        self.classes.len() - 1
    }

    fn jump(&mut self, class: usize, slot: Slot, (scope, at): (Scope, Position)) {
        self.classes[class].grid.put(slot, scope, at, at, 0);
        self.owed.push(Search { class, slot, slack: None });
    }

    fn drift(&mut self, class: usize, slot: Slot, to: Position) {
        let grid = &mut self.classes[class].grid;
        if grid.anchor(slot).is_none() || self.is_step_due && grid.glide(slot, to) {
            return;
        }
        let Point { at: from, pace, .. } = grid.points[usize::from(slot)];
        if from == to {
            return;
        }
        let (step, old) = (from.apart(to).to_bits(), i32::from(pace));
        // One that is speeding up gets room to go on, and one that has slowed gives it back in steps.
        let pace = if old > 0 && step > old {
            step + step / 2
        } else {
            (step + step / 8).max(old - old / 4)
        };
        let anchor = to.shifted(from.heading(to, LEAD));
        grid.put(slot, grid.scope(slot), to, anchor, u16::try_from(pace + 8).unwrap_or(u16::MAX));
        // The sets were right for `from`. Of two movers, the one further from its new anchor makes
        // a search wide enough for both.
        self.owed.push(Search { class, slot, slack: Some(2 * from.apart(anchor).max(ALLOWANCE)) });
    }

    fn watched(&self) -> usize {
        self.watches.iter().flatten().map(Watches::len).sum()
    }

    fn for_each_sight(
        &mut self,
        candidates: &mut Candidates,
        visit: impl Fn(&mut Watches, Between<'_>, &mut Vec<Crossing>),
    ) {
        for (subjects, class) in self.classes.iter().enumerate() {
            let Some(Likeness { layer, .. }) = class.likeness else { continue };
            for viewers in VIEWERS {
                let between = class.seen_from(&self.classes[viewers]);
                visit(&mut self.watches[subjects][viewers], between, &mut self.crossings);
                candidates.take(&mut self.crossings, layer, viewers == subjects);
            }
        }
    }

    fn search(
        &mut self,
        [viewers, subjects]: [usize; 2],
        Search { class, slot, slack }: Search,
        sets: &Sets,
        candidates: &mut Candidates,
    ) {
        let Some(Likeness { layer, spans_worlds, .. }) = self.classes[subjects].likeness else {
            return;
        };
        let (between, is_viewer) =
            (self.classes[subjects].seen_from(&self.classes[viewers]), class == viewers);
        let others = if is_viewer { between.subjects } else { between.viewers };
        let Some(anchor) = self.classes[class].grid.anchor(slot).filter(|_| !others.is_empty())
        else {
            return;
        };
        let &Thresholds { least, most, margin, .. } = between.thresholds;
        let [show, hide] =
            if is_viewer { [least, most + margin] } else { between.thresholds.of(slot) };
        let ring = [
            slack.map_or(Length::ZERO, |slack| show - slack),
            hide + slack.unwrap_or(2 * ALLOWANCE),
        ];
        self.found.clear();
        for &scope in self.classes[class].grid.scopes(slot) {
            let world = Some(filed_under(scope, spans_worlds).world);
            let world = world.filter(|_| is_viewer || !spans_worlds);
            others.find((world, scope.interior, anchor), ring, &mut self.found);
        }
        if self.found.is_empty() {
            return;
        }
        let searcher = match (viewers == subjects, is_viewer) {
            (true, _) => Searcher::Both(sets.shown_to(layer, slot), sets.viewers_of(layer, slot)),
            (false, true) => Searcher::Viewer(sets.shown_to(layer, slot)),
            (false, false) => Searcher::Subject(sets.viewers_of(layer, slot)),
        };
        self.watches[subjects][viewers].add(
            (slot, searcher),
            &self.found,
            between,
            &mut self.crossings,
        );
        candidates.take(&mut self.crossings, layer, viewers == subjects);
    }
}

/// Subjects that span worlds are all filed under world 0.
fn filed_under(scope: Scope, spans_worlds: bool) -> Scope {
    if spans_worlds { Scope { world: 0, ..scope } } else { scope }
}

impl Class {
    fn seen_from<'a>(&'a self, viewers: &'a Self) -> Between<'a> {
        Between { viewers: &viewers.grid, subjects: &self.grid, thresholds: &self.thresholds }
    }
}

impl Candidates {
    pub fn len(&self) -> usize {
        self.pairs.len() + 2 * self.mutual.len()
    }

    fn take(&mut self, crossings: &mut Vec<Crossing>, layer: Layer, is_mutual: bool) {
        if is_mutual {
            self.mutual.append(crossings);
        } else {
            let pair = |Crossing { viewer, subject, .. }| Pair { layer, viewer, subject };
            self.pairs.extend(crossings.drain(..).map(pair));
        }
    }
}
