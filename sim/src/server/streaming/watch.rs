//! The pairs, between two classes of point, that are close enough to a threshold to cross it
//! before either point leaves its anchor. No other pair needs a look.

use alloc::vec::Vec;

use super::cloud::{Cloud, Found};
use crate::quantity::{Area, Length, square};
use crate::server::roster::Slot;

/// How far a point may stray from its anchor. More means fewer searches and more pairs to watch;
/// at running speeds the two costs meet here.
pub(super) const ALLOWANCE: Length = Length::lit("10");

/// What a pair may do next. A pair that is shown one way and not the other may do either.
pub(super) type Outlook = u8;
pub(super) const MAY_SHOW: Outlook = 1;
pub(super) const MAY_HIDE: Outlook = 2;

#[inline]
pub(super) fn outlook(is_shown: bool) -> Outlook {
    if is_shown { MAY_HIDE } else { MAY_SHOW }
}

#[derive(Clone, Copy, Debug, Default)]
struct Watch {
    viewer: Slot,
    subject: Slot,
    /// The sum of the two epochs when it was set. Once that has changed, a newer search has taken
    /// the pair over. Should the sum ever come round again, a needless look does no harm.
    epochs: u16,
    outlook: Outlook,
}

/// The squared distances at which nothing happens, for each outlook.
#[derive(Clone, Copy, Debug, Default)]
struct Calm([(i64, u64); 4]);

impl Calm {
    fn new(show_within: Length, hide_past: Length) -> Self {
        let least = square(show_within).to_bits() + 1;
        let most = if hide_past < 0 { -1 } else { square(hide_past).to_bits() };
        let span = |least: i64, most: i64| (least, (most + 1 - least).max(0).cast_unsigned());
        let (near, far) = (0, i64::MAX - 1);
        Self([span(near, far), span(least, far), span(near, most), span(least, most)])
    }

    #[inline]
    fn holds(&self, outlook: Outlook, apart: Area) -> bool {
        let (least, width) = self.0[usize::from(outlook & 3)];
        (apart.to_bits() - least).cast_unsigned() < width
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Watches {
    list: Vec<Watch>,
    pub show_within: Length,
    pub hide_past: Length,
    /// By the distance between the points.
    calm_now: Calm,
    /// By the distance between their anchors, wherever the points may stray.
    calm_for_good: Calm,
}

impl Watches {
    pub fn new(show_within: Length, hide_past: Length) -> Self {
        let calm_now = Calm::new(show_within, hide_past);
        let calm_for_good = Calm::new(show_within + 2 * ALLOWANCE, hide_past - 2 * ALLOWANCE);
        Self { list: Vec::new(), show_within, hide_past, calm_now, calm_for_good }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn clear(&mut self) {
        self.list.clear();
    }

    /// Watches those of a search's finds that need it. `describe` gives a find's viewer, subject
    /// and outlook.
    #[inline]
    pub fn add(
        &mut self,
        found: &[Found],
        clouds: [&Cloud; 2],
        describe: impl Fn(Slot) -> (Slot, Slot, Outlook),
    ) {
        let start = self.list.len();
        self.list.resize(start + found.len(), Watch::default());
        let mut count = start;
        for find in found {
            let (viewer, subject, outlook) = describe(find.slot);
            let epochs = clouds[0].spots[usize::from(viewer)]
                .epoch
                .wrapping_add(clouds[1].spots[usize::from(subject)].epoch);
            self.list[count] = Watch { viewer, subject, epochs, outlook };
            count += usize::from(!self.calm_for_good.holds(outlook, find.apart));
        }
        self.list.truncate(count);
    }

    /// Looks at the watches from `start` on, reports each pair that has crossed its threshold, and
    /// drops the watches that are over.
    #[inline]
    pub fn sweep(
        &mut self,
        start: usize,
        [viewers, subjects]: [&Cloud; 2],
        mut crossed: impl FnMut(Slot, Slot),
    ) {
        let (list, calm_now) = (self.list.as_mut_slice(), self.calm_now);
        let (viewer_spots, subject_spots) = (viewers.spots.as_slice(), subjects.spots.as_slice());
        let mut count = start;
        for at in start..list.len() {
            let mut watch = list[at];
            let (a, b) = (
                &viewer_spots[usize::from(watch.viewer)],
                &subject_spots[usize::from(watch.subject)],
            );
            let apart = a.at.apart_squared(b.at);
            let mut is_live = a.epoch.wrapping_add(b.epoch) == watch.epochs;
            if !calm_now.holds(watch.outlook, apart) && is_live {
                crossed(watch.viewer, watch.subject);
                watch.outlook = outlook(apart <= square(self.show_within));
                let anchors = viewers.anchor(watch.viewer).zip(subjects.anchor(watch.subject));
                is_live = anchors.is_some_and(|(a, b)| {
                    !self.calm_for_good.holds(watch.outlook, a.at.apart_squared(b.at))
                });
            }
            list[count] = watch;
            count += usize::from(is_live);
        }
        self.list.truncate(count);
    }
}
