//! Clips convex polygons against planes, by the Sutherland-Hodgman algorithm.

use crate::Vec3;

/// A convex polygon that can be clipped again and again without allocating.
#[derive(Clone, Debug, Default)]
pub struct ClipPolygon {
    /// The corners, in order round the polygon.
    pub corners: Vec<Vec3>,
    scratch: Vec<Vec3>,
}

impl ClipPolygon {
    /// Creates an empty polygon that can grow to this many corners without allocating.
    pub fn with_capacity(corners: usize) -> Self {
        Self {
            corners: Vec::with_capacity(corners),
            scratch: Vec::with_capacity(corners),
        }
    }

    /// Appends a corner, unless it coincides with the first or the last.
    pub fn push(&mut self, corner: Vec3) {
        let coincides = |end: &Vec3| (end - corner).norm_squared() < 1e-22;
        let corners = &mut self.corners;
        if !corners.first().is_some_and(coincides) && !corners.last().is_some_and(coincides) {
            corners.push(corner);
        }
    }

    /// Keeps the part of the polygon that reaches no further than `limit` along `axis`.
    pub fn clip(&mut self, axis: Vec3, limit: f64) {
        if self.corners.iter().all(|corner| corner.dot(&axis) <= limit) {
            return;
        }
        std::mem::swap(&mut self.corners, &mut self.scratch);
        self.corners.clear();
        let count = self.scratch.len();
        for index in 0..count {
            let from = self.scratch[index];
            let to = self.scratch[(index + 1) % count];
            let from_height = from.dot(&axis) - limit;
            let to_height = to.dot(&axis) - limit;
            if from_height <= 0.0 {
                self.push(from);
            }
            if (from_height <= 0.0) != (to_height <= 0.0) {
                self.push(from + (to - from) * (from_height / (from_height - to_height)));
            }
        }
    }

    /// Returns the exterior angle at a corner. As the corner's weight in the contact's load, it
    /// stays continuous when a corner splits in two, or appears in the middle of a side.
    pub fn exterior_angle(&self, index: usize) -> f64 {
        let count = self.corners.len();
        if count < 3 {
            return 1.0;
        }
        let arriving = self.corners[index] - self.corners[(index + count - 1) % count];
        let leaving = self.corners[(index + 1) % count] - self.corners[index];
        let sine = arriving.cross(&leaving).norm();
        sine.atan2(arriving.dot(&leaving))
    }
}
