//! The pairs, between two classes of point, that are close enough to a threshold to cross it
//! before either point leaves its anchor. No other pair needs a look.
//!
//! Each point has a pace, so a pair that is some way from its threshold cannot reach it for some
//! motion steps. Its watch waits in a timing wheel until then.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use super::grid::{ALLOWANCE, Found, SpatialGrid};
use super::sets::Row;
use super::wheel::{LONGEST_WAIT, Wheel};
use crate::quantity::{Area, Length, square};
use crate::server::roster::Slot;

/// What a pair may do next. A pair that is shown one way and not the other may do either.
const MAY_SHOW: u8 = 1;
const MAY_HIDE: u8 = 2;

#[inline]
fn next_change(is_shown: bool) -> u8 {
    if is_shown { MAY_HIDE } else { MAY_SHOW }
}

#[derive(Clone, Copy, Debug, Default)]
struct Watch {
    viewer: Slot,
    subject: Slot,
    /// The sum of the two epochs when it was set. Once that has changed, a newer search has taken
    /// the pair over. The index purges such watches long before the sum could come round again.
    epochs: u16,
    next_change: u8,
}

/// A pair that is within its radius, or else past its margin, and may not have been before.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub viewer: Slot,
    pub subject: Slot,
    pub is_near: bool,
}

/// The radii of a class of subjects.
#[derive(Clone, Debug, Default)]
pub(super) struct Thresholds {
    pub least: Length,
    pub most: Length,
    pub margin: Length,
    /// By slot. It is empty if all have the same.
    pub own: Vec<Length>,
}

impl Thresholds {
    /// The distance within which a subject is shown, and that past which it is hidden.
    #[inline]
    pub fn of(&self, subject: Slot) -> [Length; 2] {
        let radius = self.own.get(usize::from(subject)).copied().unwrap_or(self.most);
        [radius, radius + self.margin]
    }

    /// Whether a pair could change while its points stay with anchors that are so far `apart`.
    #[inline]
    fn is_within_reach(&self, watch: Watch, apart: Area) -> bool {
        let [show, hide] = self.of(watch.subject);
        let (outer, inner) = (show + 2 * ALLOWANCE, hide - 2 * ALLOWANCE);
        let may_show = (watch.next_change & MAY_SHOW != 0) & (apart <= square(outer));
        let may_hide =
            (watch.next_change & MAY_HIDE != 0) & ((inner < 0) | (apart > square(inner)));
        may_show | may_hide
    }
}

/// The two classes that some watches are between.
#[derive(Clone, Copy)]
pub(super) struct Between<'a> {
    pub viewers: &'a SpatialGrid,
    pub subjects: &'a SpatialGrid,
    pub thresholds: &'a Thresholds,
}

/// The point that made a search, and the shown sets from its side.
#[derive(Clone, Copy)]
pub(super) enum Searcher<'a> {
    Viewer(Row<'a>),
    Subject(Row<'a>),
    /// Those shown to it, and those that it is shown to.
    Both(Row<'a>, Row<'a>),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Watches {
    wheel: Wheel<Watch>,
    /// Scratch space.
    in_hand: Vec<Watch>,
    waits: Vec<u8>,
}

/// In place of a wait: the pair has crossed, or is too far from its threshold ever to do so.
const CROSSED: u8 = LONGEST_WAIT + 1;
const OUT_OF_REACH: u8 = LONGEST_WAIT + 2;

impl Watches {
    pub fn len(&self) -> usize {
        self.wheel.len()
    }

    /// How many the next motion step would look at.
    pub fn due(&self) -> usize {
        self.wheel.due()
    }

    /// Watches those of a search's finds that need it, and reports any that have crossed already.
    pub fn add(
        &mut self,
        (slot, searcher): (Slot, Searcher<'_>),
        found: &[Found],
        between: Between<'_>,
        crossings: &mut Vec<Crossing>,
    ) {
        let fresh = &mut self.in_hand;
        let (Searcher::Viewer(row) | Searcher::Subject(row) | Searcher::Both(row, _)) = searcher;
        row.prefetch(found.iter().map(|find| find.slot));
        let change = |row: Row<'_>, other| next_change(row.contains(other));
        match searcher {
            Searcher::Viewer(sees) => {
                select(found, between, fresh, |other| (slot, other, change(sees, other)))
            }
            Searcher::Subject(seen) => {
                select(found, between, fresh, |other| (other, slot, change(seen, other)))
            }
            Searcher::Both(sees, seen) => select(found, between, fresh, |other| {
                (slot, other, u8::from(other != slot) * (change(sees, other) | change(seen, other)))
            }),
        }
        self.look(between, crossings);
    }

    /// Follows one motion step, in which no point that kept its anchor went past its pace.
    pub fn step(&mut self, between: Between<'_>, crossings: &mut Vec<Crossing>) {
        self.wheel.turn();
        while self.wheel.take_due(&mut self.in_hand) {
            // Each is written back and only sometimes kept: a branch here would be guessed wrong.
            let (due, mut live) = (&mut self.in_hand[..], 0);
            for at in 0..due.len() {
                let watch = due[at];
                due[live] = watch;
                live += usize::from(between.epochs(watch) == watch.epochs);
            }
            self.in_hand.truncate(live);
            self.look(between, crossings);
        }
    }

    /// Drops the watches that are over, which otherwise happens only as they fall due.
    pub fn purge(&mut self, between: Between<'_>) {
        self.wheel.retain(|&watch| between.epochs(watch) == watch.epochs);
    }

    /// Reports the watches in hand that have crossed, and has each wait for as long as it cannot.
    fn look(&mut self, between: Between<'_>, crossings: &mut Vec<Crossing>) {
        while !self.in_hand.is_empty() {
            // All waits first: a store whose address hangs on a division would hold up what follows.
            self.waits.clear();
            self.waits.extend(self.in_hand.iter().map(between.wait()));
            let mut crossed = 0;
            for (at, &wait) in self.waits.iter().enumerate() {
                let watch = self.in_hand[at];
                self.in_hand[crossed] = watch;
                crossed += usize::from(wait == CROSSED);
                self.wheel.push(wait, watch);
            }
            self.in_hand.truncate(crossed);
            // These now wait for their other threshold, which they cannot have crossed too.
            crossings.extend(self.in_hand.iter_mut().map(|watch| {
                let (Watch { viewer, subject, .. }, (apart, _)) =
                    (*watch, between.apart_squared(*watch));
                let is_near = apart <= square(between.thresholds.of(subject)[0]);
                watch.next_change = next_change(is_near);
                Crossing { viewer, subject, is_near }
            }));
        }
    }
}

/// Makes a watch of each find that needs one. `describe` gives its viewer, subject and next change.
#[inline]
fn select(
    found: &[Found],
    between: Between<'_>,
    watches: &mut Vec<Watch>,
    describe: impl Fn(Slot) -> (Slot, Slot, u8),
) {
    watches.resize(found.len(), Watch::default());
    let mut count = 0;
    for find in found {
        let (viewer, subject, next_change) = describe(find.slot);
        let watch = Watch { viewer, subject, epochs: 0, next_change };
        watches[count] = watch;
        count += usize::from(between.thresholds.is_within_reach(watch, find.apart));
    }
    watches.truncate(count);
    watches.iter_mut().for_each(|watch| watch.epochs = between.epochs(*watch));
}

impl Between<'_> {
    /// Gives a watch the number of motion steps in which its pair cannot cross.
    #[inline]
    fn wait(self) -> impl Fn(&Watch) -> u8 {
        // A difference of squares is the gap times the sum of the two distances. A pair that can
        // still cross is at most four allowances from its threshold, so that sum is at most this.
        let Thresholds { most, margin, .. } = *self.thresholds;
        let longest_sum = i64::from((2 * (most + margin) + 4 * ALLOWANCE).to_bits());
        let (widest, per_sum) =
            (longest_sum * i64::from((4 * ALLOWANCE).to_bits()), (1 << 40) / longest_sum);
        move |&watch| {
            let [show, hide] = self.thresholds.of(watch.subject).map(|it| square(it).to_bits());
            let (apart, pace) = self.apart_squared(watch);
            let room =
                |change, room| select_unpredictable(watch.next_change & change != 0, room, widest);
            let room = room(MAY_SHOW, apart.to_bits() - show - 1)
                .min(room(MAY_HIDE, hide - apart.to_bits()));
            let gap = ((room.clamp(0, widest) * per_sum) >> 40) as u32;
            let wait = (gap / pace.max(1)).min(LONGEST_WAIT.into()) as u8;
            select_unpredictable(
                room < 0,
                CROSSED,
                select_unpredictable(room < widest, wait, OUT_OF_REACH),
            )
        }
    }

    #[inline]
    fn epochs(self, watch: Watch) -> u16 {
        let epoch = self.viewers.points[usize::from(watch.viewer)].epoch;
        epoch.wrapping_add(self.subjects.points[usize::from(watch.subject)].epoch)
    }

    /// With the most that the distance can change in one motion step.
    #[inline]
    fn apart_squared(self, watch: Watch) -> (Area, u32) {
        let viewer = &self.viewers.points[usize::from(watch.viewer)];
        let subject = &self.subjects.points[usize::from(watch.subject)];
        (viewer.at.apart_squared(subject.at), u32::from(viewer.pace) + u32::from(subject.pace))
    }
}
