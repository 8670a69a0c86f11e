//! A config, command or event whose type the tools do not know.
//!
//! Each is a place in a list of the game's own type. A tick's commands usually come from one list,
//! in order, so the game gets them as one slice and nothing is copied.

use std::any::Any;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use daystep_replay::MessagePack;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

pub type AnyConfig = Item<0>;
pub type AnyCommand = Item<1>;
pub type AnyEvent = Item<2>;

/// What may be put in an [`Item`].
pub trait Content: Serialize + Send + Sync + 'static {}

impl<T: Serialize + Send + Sync + 'static> Content for T {}

trait List: Any + Send + Sync {
    fn at(&self, index: usize) -> &dyn erased_serde::Serialize;
}

impl<T: Content> List for Vec<T> {
    fn at(&self, index: usize) -> &dyn erased_serde::Serialize {
        &self[index]
    }
}

/// It is locked for writing only by [`Item::refill`], when nobody else has it.
type Shared = Arc<RwLock<Box<dyn List>>>;

#[derive(Clone)]
pub struct Item<const KIND: u8> {
    list: Shared,
    index: usize,
}

impl<const KIND: u8> Item<KIND> {
    pub fn one<T: Content>(value: T) -> Self {
        Self { list: share(vec![value]), index: 0 }
    }

    pub fn many<T: Content>(values: Vec<T>) -> Vec<Self> {
        let count = values.len();
        if count == 0 {
            return Vec::new();
        }
        let list = share(values);
        (0..count).map(|index| Self { list: list.clone(), index }).collect()
    }

    pub fn with<T: Content, R>(&self, read: impl FnOnce(&T) -> R) -> R {
        read(&typed(&**self.list())[self.index])
    }

    /// Gives `read` the values of `items`. Only if they are not side by side does it `copy` them.
    pub fn with_all<T: Content, R>(
        items: &[Self],
        copy: fn(&T) -> T,
        read: impl FnOnce(&[T]) -> R,
    ) -> R {
        match Self::first_of_run(items) {
            Some(first) => read(&typed(&**first.list())[first.index..][..items.len()]),
            None => read(&Vec::from_iter(items.iter().map(|item| item.with(copy)))),
        }
    }

    /// Has `fill` replace the values of `items`. It gets the old ones to edit if nobody else has them.
    pub fn refill<T: Content, R>(items: &mut Vec<Self>, fill: impl FnOnce(&mut Vec<T>) -> R) -> R {
        let own = Self::first_of_run(items)
            .filter(|first| first.index == 0 && Arc::strong_count(&first.list) == items.len());
        let list = own.map(|first| first.list.clone()).unwrap_or_else(|| {
            items.clear();
            share(Vec::<T>::new())
        });
        let mut values = list.write().unwrap_or_else(PoisonError::into_inner);
        let values: &mut Vec<T> = (&mut **values as &mut dyn Any).downcast_mut().expect(ONE_GAME);
        let filled = fill(values);
        items.truncate(values.len());
        items.extend((items.len()..values.len()).map(|index| Self { list: list.clone(), index }));
        filled
    }

    /// The first item, if the others follow it in its list. It has no branch, so that it is quick.
    fn first_of_run(items: &[Self]) -> Option<&Self> {
        let first = items.first()?;
        let address = |item: &Self| Arc::as_ptr(&item.list).addr();
        let strays = items.iter().zip(first.index..).fold(0, |strays, (item, index)| {
            strays | (address(item) ^ address(first)) | (item.index ^ index)
        });
        (strays == 0).then_some(first)
    }

    fn list(&self) -> RwLockReadGuard<'_, Box<dyn List>> {
        self.list.read().unwrap_or_else(PoisonError::into_inner)
    }
}

pub const ONE_GAME: &str = "a process has one game, which made every world and item";

fn share<T: Content>(values: Vec<T>) -> Shared {
    Arc::new(RwLock::new(Box::new(values)))
}

fn typed<T: Content>(list: &dyn List) -> &[T] {
    (list as &dyn Any).downcast_ref::<Vec<T>>().expect(ONE_GAME)
}

impl<const KIND: u8> Serialize for Item<KIND> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(self.list().at(self.index), serializer)
    }
}

/// Events need not be `Clone`.
pub fn copy<T: Serialize + DeserializeOwned>(event: &T) -> T {
    MessagePack::unpack(&MessagePack::pack(event)).expect("an event reads what it writes")
}

#[cfg(test)]
mod tests {
    type Item = super::AnyCommand;

    fn values(items: &[Item]) -> Vec<u8> {
        Item::with_all(items, u8::clone, <[u8]>::to_vec)
    }

    #[test]
    fn items_keep_their_values_however_they_are_mixed() {
        let mut items = Item::many(vec![1_u8, 2, 3, 4]);
        assert_eq!(values(&items[1..3]), [2, 3]);
        items.swap(1, 2);
        assert_eq!(values(&items), [1, 3, 2, 4]);
        items[1] = Item::one(9_u8);
        assert_eq!(values(&items), [1, 9, 2, 4]);
    }

    #[test]
    fn a_list_is_edited_in_place_only_while_nobody_else_has_it() {
        let mut items = Item::many(vec![1_u8, 2]);
        Item::refill(&mut items, |old: &mut Vec<u8>| old.push(3));
        assert_eq!(values(&items), [1, 2, 3]);
        let kept = items[1].clone();
        Item::refill(&mut items, |old: &mut Vec<u8>| old.push(7));
        assert_eq!((values(&items), values(&[kept])), (vec![7], vec![2]));
    }
}
