//! The contact manifold: the points at which shapes touch, and the outline of their contact.

use super::clipping::ClipPolygon;
use super::curve::CIRCLE_SAMPLES;
use super::mesh::{MeshScratch, Tessellations};
use super::point::{ContactPoint, flip_normals};
use crate::Vec3;

/// The points at which shapes touch, with the scratch for finding them. Reuse one from pair to
/// pair, so that finding contacts does not allocate.
#[derive(Clone, Debug)]
pub struct Manifold {
    /// The contact points of the pairs that were added since the manifold was cleared.
    pub points: Vec<ContactPoint>,
    /// The segments that bound the area of those contacts, anticlockwise about their normals. A
    /// contact at one point has none.
    pub(crate) outline: Vec<[Vec3; 2]>,
    pub(super) polygon: ClipPolygon,
    pub(super) mesh_scratch: MeshScratch,
    pub(super) tessellations: Tessellations,
}

/// How many points and segments of outline a manifold had at some moment.
#[derive(Clone, Copy)]
pub(crate) struct ManifoldLength {
    pub points: usize,
    pub outline: usize,
}

impl Default for Manifold {
    fn default() -> Self {
        Self {
            points: Vec::with_capacity(8 * CIRCLE_SAMPLES),
            outline: Vec::with_capacity(8 * CIRCLE_SAMPLES),
            polygon: ClipPolygon::with_capacity(3 * CIRCLE_SAMPLES),
            mesh_scratch: MeshScratch::default(),
            tessellations: Tessellations::default(),
        }
    }
}

impl Manifold {
    /// Allocates ahead for that many points.
    pub(crate) fn reserve(&mut self, points: usize) {
        self.points.reserve(points);
        self.outline.reserve(points);
    }

    /// Removes every contact.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.points.clear();
        self.outline.clear();
    }

    /// Returns how much the manifold holds.
    #[inline]
    pub(crate) fn length(&self) -> ManifoldLength {
        ManifoldLength {
            points: self.points.len(),
            outline: self.outline.len(),
        }
    }

    /// Reverses what was added `since`, which was found with the two shapes swapped.
    pub(super) fn flip(&mut self, since: ManifoldLength) {
        flip_normals(&mut self.points[since.points..]);
        for segment in &mut self.outline[since.outline..] {
            segment.reverse();
        }
    }

    /// Drops the points that were added `since` and do not touch.
    #[inline]
    pub(super) fn keep_touching(&mut self, since: ManifoldLength) {
        let mut kept = since.points;
        for index in since.points..self.points.len() {
            if self.points[index].depth_m > 0.0 {
                self.points[kept] = self.points[index];
                kept += 1;
            }
        }
        self.points.truncate(kept);
        if kept == since.points {
            self.outline.truncate(since.outline);
        }
    }
}
