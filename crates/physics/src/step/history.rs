//! What contact remembers from one tick to the next.

use super::shape_id::ShapeId;
use super::tie::{TieId, TieState};
use crate::BodyId;
use crate::contact::Anchor;
use crate::integrate::Pace;

/// Two bodies, and a shape of each.
pub type AnchorId = ([BodyId; 2], [ShapeId; 2]);

/// Each list is sorted, and holds only what is near.
#[derive(Clone, Default)]
pub struct History {
    pub anchors: Vec<(AnchorId, Anchor)>,
    pub ties: Vec<(TieId, TieState)>,
    /// By the first moving body of a group.
    pub paces: Vec<(BodyId, Pace)>,
}

pub fn recall<K: Ord, V: Copy + Default>(list: &[(K, V)], key: &K) -> V {
    list.binary_search_by(|entry| entry.0.cmp(key))
        .map_or_else(|_| V::default(), |index| list[index].1)
}

impl History {
    pub fn reserve(&mut self, bodies: usize, pairs: usize, fittings: usize) {
        self.anchors.reserve(pairs);
        self.ties.reserve(2 * fittings);
        self.paces.reserve(bodies);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.anchors.clear();
        self.ties.clear();
        self.paces.clear();
    }

    pub fn sort(&mut self) {
        self.anchors.sort_unstable_by_key(|entry| entry.0);
        self.ties.sort_unstable_by_key(|entry| entry.0);
        self.paces.sort_unstable_by_key(|entry| entry.0);
    }

    pub fn forget(&mut self, body: BodyId) {
        self.anchors.retain(|(id, _)| !id.0.contains(&body));
        self.ties.retain(|(id, _)| !id.bodies().contains(&body));
    }
}
