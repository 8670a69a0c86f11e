//! `--partition K/N`: one machine's share of the work.

use std::path::PathBuf;
use std::str::FromStr;

/// Every `count`th file or run, starting with the `number`th.
#[derive(Clone, Copy)]
pub struct Partition {
    pub number: usize,
    pub count: usize,
}

impl Partition {
    pub fn share(self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        files.into_iter().skip(self.number - 1).step_by(self.count).collect()
    }
}

impl Default for Partition {
    fn default() -> Self {
        Self { number: 1, count: 1 }
    }
}

impl FromStr for Partition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(k, n)| {
                Some(Self { number: k.trim().parse().ok()?, count: n.trim().parse().ok()? })
            })
            .filter(|share| (1..=share.count).contains(&share.number))
            .ok_or("expected K/N with K from 1 to N, as in 2/4")
    }
}
