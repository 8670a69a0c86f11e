//! What the systems check a stored state with, so that no world that loads can make a tick panic.

use alloc::borrow::Cow;
use alloc::format;
use alloc::vec::Vec;
use core::fmt;

/// The highest stored counter. It leaves ticks and times far from overflowing.
pub(crate) const MAX_COUNT: u64 = 1 << 48;

/// A value that its type cannot hold, or a state that no run could have reached. It says why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid(Cow<'static, str>);

impl Invalid {
    pub(crate) fn value(limit: &'static str) -> Self {
        Self(limit.into())
    }

    pub(crate) fn state(broken: impl fmt::Display) -> Self {
        Self(format!("the state is impossible: {broken}").into())
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for Invalid {}

pub(crate) fn ensure(invariant: bool, broken: &str) -> Result<(), Invalid> {
    exists(invariant.then_some(()), broken)
}

pub(crate) fn exists<T>(value: Option<T>, broken: &str) -> Result<T, Invalid> {
    value.ok_or_else(|| Invalid::state(broken))
}

/// Whether a counter that now stands at `latest` could have handed these out.
pub(crate) fn are_distinct_counts(counts: impl Iterator<Item = u64>, latest: u64) -> bool {
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable();
    counts.is_sorted_by(|a, b| a < b) && counts.iter().all(|count| (1..=latest).contains(count))
}
