//! Straight segments and circular arcs, and wires that are made of them.

use crate::Vec3;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// The number of samples round a circle. Between two of them, the depth in another shape has at
/// most one peak that matters.
pub const CIRCLE_SAMPLES: usize = 32;

/// A piece of a wire's centre line, or an edge of a solid, in the frame of its shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Curve {
    /// A straight line.
    Segment {
        /// The start of the line.
        from: Vec3,
        /// The end of the line.
        to: Vec3,
    },
    /// A circular arc: the points `centre + arms[0]·cos θ + arms[1]·sin θ`.
    Arc {
        /// The centre of the circle.
        centre: Vec3,
        /// Two perpendicular radii. The arc starts at the first, and turns toward the second.
        arms: [Vec3; 2],
        /// The angle that the arc spans.
        angle_rad: f64,
    },
}

/// A bent rod of round section: curves that follow one another, with a radius.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wire {
    /// The wire's centre line.
    pub curves: Vec<Curve>,
    /// The radius of the wire's section.
    pub radius_m: f64,
    /// A bound on the distance of the centre line from the wire's origin.
    pub reach_m: f64,
}

impl Curve {
    /// Returns the arc from `from` through `via` to `to`, or `None` if the three lie on one line.
    pub fn arc_through(from: Vec3, via: Vec3, to: Vec3) -> Option<Self> {
        let a = via - from;
        let b = to - from;
        let cross = a.cross(&b);
        let axis = cross.try_normalize(1e-6 * a.norm() * b.norm())?;
        let chords = b * a.norm_squared() - a * b.norm_squared();
        let centre = from + chords.cross(&cross) / (2.0 * cross.norm_squared());
        let arms = [from - centre, axis.cross(&(from - centre))];
        let angle_rad = bearing_rad(to - centre, arms).rem_euclid(TAU);
        Some(Self::Arc {
            centre,
            arms,
            angle_rad,
        })
    }

    /// Returns a whole circle about the z axis.
    pub(super) fn circle(height_m: f64, radius_m: f64) -> Self {
        Self::Arc {
            centre: Vec3::z() * height_m,
            arms: [Vec3::x() * radius_m, Vec3::y() * radius_m],
            angle_rad: TAU,
        }
    }

    /// Returns a segment along the z axis, centred on the origin.
    pub(super) fn along_z(half_length_m: f64) -> Self {
        Self::Segment {
            from: Vec3::z() * -half_length_m,
            to: Vec3::z() * half_length_m,
        }
    }

    /// Returns the point a `fraction` of the way along the curve, and its derivative with respect
    /// to that fraction.
    pub fn point_and_tangent(&self, fraction: f64) -> (Vec3, Vec3) {
        match *self {
            Self::Segment { from, to } => (from + (to - from) * fraction, to - from),
            Self::Arc {
                centre,
                arms,
                angle_rad,
            } => {
                let (sine, cosine) = (fraction * angle_rad).sin_cos();
                let tangent = (arms[1] * cosine - arms[0] * sine) * angle_rad;
                (centre + arms[0] * cosine + arms[1] * sine, tangent)
            }
        }
    }

    /// Returns how far a segment, or an arc's whole circle, reaches along a unit vector.
    pub(super) fn extent_bound_m(&self, direction: Vec3) -> f64 {
        match self {
            Self::Segment { from, to } => from.dot(&direction).max(to.dot(&direction)),
            Self::Arc { centre, arms, .. } => {
                let [first_m, second_m] = arms.map(|arm| arm.dot(&direction));
                centre.dot(&direction) + (first_m * first_m + second_m * second_m).sqrt()
            }
        }
    }

    pub(crate) fn length_m(&self) -> f64 {
        match self {
            Self::Segment { from, to } => (to - from).norm(),
            Self::Arc {
                arms, angle_rad, ..
            } => arms[0].norm() * angle_rad,
        }
    }

    /// Returns the number of spans into which the curve is cut, to be sampled or drawn.
    pub fn span_count(&self) -> usize {
        match self {
            Self::Segment { .. } => 1,
            Self::Arc { angle_rad, .. } => (angle_rad / TAU * CIRCLE_SAMPLES as f64 - 1e-9)
                .ceil()
                .max(1.0) as usize,
        }
    }

    /// Returns the point of the curve that is nearest to `point`.
    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        let fraction = match *self {
            Self::Segment { from, to } => {
                (point - from).dot(&(to - from)) / (to - from).norm_squared()
            }
            Self::Arc {
                centre,
                arms,
                angle_rad,
            } => {
                // Measure within half a turn of the arc's middle, so that the nearer end is taken.
                let from_middle_rad = bearing_rad(point - centre, arms) - 0.5 * angle_rad;
                ((from_middle_rad + 0.5 * TAU).rem_euclid(TAU) - 0.5 * TAU) / angle_rad + 0.5
            }
        };
        let (nearest, _) = self.point_and_tangent(fraction.clamp(0.0, 1.0));
        nearest
    }
}

/// Returns the angle of `offset` from an arc's first arm toward its second, within ±π.
fn bearing_rad(offset: Vec3, [first, second]: [Vec3; 2]) -> f64 {
    offset.dot(&second).atan2(offset.dot(&first))
}

impl Wire {
    /// Creates a wire of `radius_m` round the centre line `curves`.
    pub fn new(curves: Vec<Curve>, radius_m: f64) -> Self {
        let reach = |curve: &Curve| {
            let mut furthest_m = 0.0_f64;
            for sample in 0..=CIRCLE_SAMPLES {
                let (point, _) = curve.point_and_tangent(sample as f64 / CIRCLE_SAMPLES as f64);
                furthest_m = furthest_m.max(point.norm());
            }
            furthest_m + 0.5 * curve.length_m() / CIRCLE_SAMPLES as f64
        };
        Self {
            reach_m: curves.iter().map(reach).fold(0.0, f64::max),
            curves,
            radius_m,
        }
    }

    /// Returns the point of the centre line that is nearest to `point`.
    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        let distance_m2 = |candidate: &Vec3| (candidate - point).norm_squared();
        let candidates = self.curves.iter().map(|curve| curve.nearest(point));
        let nearest = candidates.min_by(|a, b| distance_m2(a).total_cmp(&distance_m2(b)));
        nearest.unwrap_or_default()
    }
}
