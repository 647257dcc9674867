//! The handle by which bodies are referred to.

use serde::{Deserialize, Serialize};
use std::iter::Zip;
use std::ops::{Index, IndexMut};

/// Identifies a body of the world. It indexes any list that has an entry for each body.
///
/// A deleted body keeps its slot, so an id never comes to mean another body.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct BodyId(pub usize);

/// Pairs the entries of a list that has one for each body with the bodies' ids.
#[inline]
pub fn with_body_ids<I: IntoIterator>(entries: I) -> Zip<BodyIds, I::IntoIter> {
    BodyIds(0).zip(entries)
}

/// Counts through all ids, from the first.
#[derive(Clone)]
pub struct BodyIds(usize);

impl Iterator for BodyIds {
    type Item = BodyId;

    #[inline]
    fn next(&mut self) -> Option<BodyId> {
        self.0 += 1;
        Some(BodyId(self.0 - 1))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

impl<T> Index<BodyId> for [T] {
    type Output = T;

    #[inline(always)]
    fn index(&self, body: BodyId) -> &T {
        &self[body.0]
    }
}

impl<T> IndexMut<BodyId> for [T] {
    #[inline(always)]
    fn index_mut(&mut self, body: BodyId) -> &mut T {
        &mut self[body.0]
    }
}

impl<T> Index<BodyId> for Vec<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, body: BodyId) -> &T {
        &self[body.0]
    }
}

impl<T> IndexMut<BodyId> for Vec<T> {
    #[inline(always)]
    fn index_mut(&mut self, body: BodyId) -> &mut T {
        &mut self[body.0]
    }
}
