//! The share of a study's cases that one of several processes runs.

use std::str::FromStr;

/// The cases whose place in the study, counted from 1, leaves a given remainder when it is divided
/// by the number of shards. It is typed as `i/n`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    remainder: usize,
    count: usize,
}

/// The text of a [`Shard`] is not of the form `i/n`.
#[derive(Debug, thiserror::Error)]
#[error("expected i/n, with i from 1 to n, or from 0 to n − 1")]
pub struct ShardError;

impl Shard {
    /// Returns whether the shard has the case at `place`, counted from 1.
    pub(super) fn contains(self, place: usize) -> bool {
        place % self.count == self.remainder
    }

    /// Returns the shard's name in the journal's files.
    pub(super) fn name(self) -> String {
        format!("{}-of-{}", self.remainder, self.count)
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let (number, count) = text.split_once('/').ok_or(ShardError)?;
        let number: usize = number.trim().parse().map_err(|_| ShardError)?;
        let count: usize = count.trim().parse().map_err(|_| ShardError)?;
        if count == 0 || number > count {
            return Err(ShardError);
        }
        let remainder = number % count;
        Ok(Self { remainder, count })
    }
}
