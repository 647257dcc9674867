//! A tube's centre line as a chain of straight chords, which are easy to test against triangles.

use crate::contact::tube::Tube;
use crate::contact::{Curve, PlacedShape};
use crate::{Mat3, Vec3};
use std::f64::consts::TAU;

/// The number of chords that stand for a whole circle.
const CIRCLE_CHORDS: f64 = 512.0;
const NEWTON_ITERATIONS: usize = 3;

/// Returns the number of chords that stand for a curve.
pub fn chord_count(curve: &Curve) -> i32 {
    match curve {
        Curve::Segment { .. } => 1,
        Curve::Arc { angle_rad, .. } => (angle_rad / TAU * CIRCLE_CHORDS).ceil() as i32,
    }
}

/// One curve of a tube as a chain of straight chords, in the frame of the mesh.
pub struct ChordChain<'a> {
    pub tube: Tube<'a>,
    /// The mesh's pose.
    pub placed: &'a PlacedShape<'a>,
    /// The index of the curve in the tube.
    pub index: usize,
}

impl ChordChain<'_> {
    /// Returns the joint at the start of a chord of one of the tube's curves.
    fn joint_of(&self, curve: &Curve, chord: i32) -> Vec3 {
        let fraction = f64::from(chord) / f64::from(chord_count(curve));
        let (point, _) = curve.point_and_tangent(fraction);
        self.placed.local(self.tube.frame.point(point))
    }

    fn curve(&self) -> &Curve {
        &self.tube.curves[self.index]
    }

    /// Returns the joint at the start of a chord.
    pub fn joint(&self, chord: i32) -> Vec3 {
        self.joint_of(self.curve(), chord)
    }

    /// Returns the joint before the start of a chord, unless the tube begins there.
    pub fn joint_before(&self, chord: i32) -> Option<Vec3> {
        if chord > 0 || self.tube.is_closed() {
            return Some(self.joint(chord - 1));
        }
        let before = &self.tube.curves[self.index.checked_sub(1)?];
        Some(self.joint_of(before, chord_count(before) - 1))
    }

    /// Returns whether the tube ends where this chord does.
    pub fn is_last(&self, chord: i32) -> bool {
        self.index + 1 == self.tube.curves.len()
            && chord + 1 == chord_count(self.curve())
            && !self.tube.is_closed()
    }

    /// Returns how far the curve strays from a straight line across that many chords.
    pub fn sagitta_m(&self, chords: usize) -> f64 {
        match self.curve() {
            Curve::Arc {
                arms, angle_rad, ..
            } => {
                let fraction = chords as f64 / f64::from(chord_count(self.curve()));
                arms[0].norm() * (1.0 - (0.5 * fraction * angle_rad).cos())
            }
            Curve::Segment { .. } => 0.0,
        }
    }

    /// Returns the point of the true arc that is nearest to a plane, a line or a point, if that is
    /// within a chord of `start`, which counts chords. `across` projects onto the directions in
    /// which the distance from `on_surface` counts.
    ///
    /// So a ring rolls smoothly, and does not bump from one joint to the next.
    pub fn nearest_on_arc(&self, start: f64, on_surface: Vec3, across: &Mat3) -> Option<Vec3> {
        let &Curve::Arc {
            centre, angle_rad, ..
        } = self.curve()
        else {
            return None;
        };
        let count = f64::from(chord_count(self.curve()));
        let rotation = self.placed.axes.tr_mul(&self.tube.frame.axes);
        let to_mesh = |point: Vec3| self.placed.local(self.tube.frame.point(point));
        let mut fraction = start / count;
        for _ in 0..NEWTON_ITERATIONS {
            let (point, tangent) = self.curve().point_and_tangent(fraction);
            let offset = across * (to_mesh(point) - on_surface);
            let tangent = rotation * tangent;
            let bending = rotation * (centre - point) * angle_rad.powi(2);
            let convexity = (across * tangent).norm_squared() + offset.dot(&bending);
            fraction -= offset.dot(&tangent) / convexity;
            let is_on_curve = self.tube.is_closed() || (0.0..=1.0).contains(&fraction);
            if !(convexity > 0.0 && is_on_curve && (fraction * count - start).abs() <= 1.0) {
                return None;
            }
        }
        Some(to_mesh(self.curve().point_and_tangent(fraction).0))
    }
}
