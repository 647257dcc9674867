//! The points at which two shapes touch.

use super::curve::NODES;
use super::faces::Outline;
use super::point::{ContactPoint, LEVEL_SHARE};
use super::sharing::Sharing;

/// Reused from pair to pair, so that finding contacts does not allocate.
#[derive(Clone, Debug)]
pub struct Manifold {
    pub points: Vec<ContactPoint>,
    pub(super) outline: Outline,
    pub(crate) sharing: Sharing,
}

impl Default for Manifold {
    fn default() -> Self {
        Self {
            points: Vec::with_capacity(8 * NODES),
            outline: Outline::with_room(),
            sharing: Sharing::with_room(8 * NODES),
        }
    }
}

impl Manifold {
    pub(crate) fn share_out(&mut self, size_m: f64) {
        self.sharing
            .share_out(&mut self.points, LEVEL_SHARE * size_m);
    }
}
