//! A timing wheel: each item waits for some number of turns, at a cost that does not depend on how
//! many others wait. Items are kept in small pages that are used again while they are in the cache.

use alloc::vec::Vec;

const SPOKES: usize = 128;
/// In turns that are passed over.
pub(super) const LONGEST_WAIT: u8 = SPOKES as u8 - 2;
const PAGE_ITEMS: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Wheel<T> {
    /// By turn, modulo [`SPOKES`]: the page being filled, and those that are full. Both lists stay
    /// empty until the first item comes.
    open: Vec<Vec<T>>,
    full: Vec<Vec<Vec<T>>>,
    spare: Vec<Vec<T>>,
    now: usize,
    len: usize,
}

impl<T> Wheel<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// About how many items the next turn makes due.
    pub fn due(&self) -> usize {
        let next = (self.now + 1) % SPOKES;
        self.open.get(next).map_or(0, |open| open.len() + self.full[next].len() * PAGE_ITEMS)
    }

    /// Has an item fall due in the turn after the next `wait`. A wait past the longest drops it.
    #[inline]
    pub fn push(&mut self, wait: u8, item: T) {
        if wait > LONGEST_WAIT {
            return;
        }
        let spoke = (self.now + 1 + usize::from(wait)) % SPOKES;
        self.len += 1;
        match self.open.get_mut(spoke) {
            Some(page) if page.len() < page.capacity() => page.push(item),
            _ => self.push_past_capacity(spoke, item),
        }
    }

    #[cold]
    fn push_past_capacity(&mut self, spoke: usize, item: T) {
        self.open.resize_with(SPOKES, Vec::new);
        self.full.resize_with(SPOKES, Vec::new);
        let page = &mut self.open[spoke];
        if page.len() >= PAGE_ITEMS {
            let fresh = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(PAGE_ITEMS));
            self.full[spoke].push(core::mem::replace(page, fresh));
        }
        page.push(item);
    }

    pub fn turn(&mut self) {
        self.now = (self.now + 1) % SPOKES;
    }

    /// Moves some of the items that are due into `items`. Gives whether there were any left.
    pub fn take_due(&mut self, items: &mut Vec<T>) -> bool {
        items.clear();
        if let Some(mut page) = self.full.get_mut(self.now).and_then(Vec::pop) {
            items.append(&mut page);
            self.spare.push(page);
        } else if let Some(page) = self.open.get_mut(self.now) {
            items.append(page);
        }
        self.len -= items.len();
        !items.is_empty()
    }

    pub fn retain(&mut self, is_kept: impl Fn(&T) -> bool) {
        self.len = 0;
        for spoke in 0..self.open.len() {
            let wait = (spoke + SPOKES - 1 - self.now) % SPOKES;
            let open = core::mem::take(&mut self.open[spoke]);
            let pages = core::mem::take(&mut self.full[spoke]).into_iter().chain([open]);
            pages.flatten().filter(&is_kept).for_each(|item| self.push(wait as u8, item));
        }
    }
}
