//! The contact manifold: the set of points at which two shapes touch.

use super::clipping::ClipPolygon;
use super::curve::CIRCLE_SAMPLES;
use super::load_sharing::LoadSharing;
use super::point::{ContactPoint, SHARING_BAND_FRACTION};

/// The points at which two shapes touch, with the scratch for finding them. Reuse one from pair to
/// pair, so that finding contacts does not allocate.
#[derive(Clone, Debug)]
pub struct Manifold {
    /// The contact points of the pair that was last examined.
    pub points: Vec<ContactPoint>,
    pub(super) polygon: ClipPolygon,
    /// How those points share the material's force.
    pub(crate) sharing: LoadSharing,
}

impl Default for Manifold {
    fn default() -> Self {
        Self {
            points: Vec::with_capacity(8 * CIRCLE_SAMPLES),
            polygon: ClipPolygon::with_capacity(3 * CIRCLE_SAMPLES),
            sharing: LoadSharing::with_capacity(8 * CIRCLE_SAMPLES),
        }
    }
}

impl Manifold {
    /// Keeps the points that touch, and gives each its share of the material's force. `size_m` is
    /// the bounding radius of the smaller shape.
    pub(crate) fn share_load(&mut self, size_m: f64) {
        let band_m = SHARING_BAND_FRACTION * size_m;
        self.sharing.assign_shares(&mut self.points, band_m);
    }
}
