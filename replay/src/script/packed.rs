//! A list that is only added to and then read in order. Its older items are kept compressed, so a
//! long script takes little more memory than its text.

use miniz_oxide::{deflate, inflate};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Enough to compress well, and few enough that many blocks can be open at once.
pub const BLOCK_ITEMS: usize = 512;

#[derive(Clone)]
pub struct Packed<T> {
    full: Vec<Box<[u8]>>,
    last: Vec<T>,
}

impl<T> Default for Packed<T> {
    fn default() -> Self {
        Self { full: Vec::new(), last: Vec::new() }
    }
}

/// [`BLOCK_ITEMS`] items, or fewer at the end of the list.
pub enum Block<T> {
    Full(Box<[u8]>),
    Last(Vec<T>),
}

impl<T: Serialize + DeserializeOwned> Packed<T> {
    pub fn len(&self) -> usize {
        self.full.len() * BLOCK_ITEMS + self.last.len()
    }

    pub fn last(&self) -> Option<&T> {
        self.last.last()
    }

    pub fn push(&mut self, item: T) {
        if self.last.len() == BLOCK_ITEMS {
            let bytes = crate::MessagePack::pack(&self.last);
            self.full.push(deflate::compress_to_vec(&bytes, 1).into());
            self.last.clear();
        }
        self.last.push(item);
    }

    pub fn into_blocks(self) -> impl Iterator<Item = Block<T>> {
        self.full.into_iter().map(Block::Full).chain([Block::Last(self.last)])
    }

    pub fn into_items(self) -> impl Iterator<Item = T> {
        self.into_blocks().flat_map(Block::open)
    }
}

impl<T: DeserializeOwned> Block<T> {
    pub fn open(self) -> Vec<T> {
        match self {
            Self::Last(items) => items,
            Self::Full(bytes) => {
                let bytes = inflate::decompress_to_vec(&bytes).expect("these bytes were deflated");
                rmp_serde::from_slice(&bytes).expect("a command reads back, as recordings need")
            }
        }
    }
}
