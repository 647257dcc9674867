//! The geometry of one triangle.

use crate::{Mat3, Vec3};

/// A triangle, whose corners run anticlockwise about its normal.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    pub normal: Vec3,
}

/// The part of a triangle on which a point lies. Side `i` runs from corner `i` to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrianglePart {
    Face,
    Side(usize),
    Corner(usize),
}

impl Triangle {
    /// Returns how far `point` lies in front of the triangle's plane.
    #[inline]
    pub fn height_m(&self, point: Vec3) -> f64 {
        self.normal.dot(&(point - self.corners[0]))
    }

    /// Returns the point of the triangle that is closest to `point`, and the part that it lies on.
    #[inline]
    pub fn closest_point(&self, point: Vec3) -> (Vec3, TrianglePart) {
        let mut closest = point - self.normal * self.height_m(point);
        let mut part = TrianglePart::Face;
        let mut least_m2 = f64::MAX;
        for side in 0..3 {
            let next = (side + 1) % 3;
            let along = self.corners[next] - self.corners[side];
            let offset = point - self.corners[side];
            if along.cross(&self.normal).dot(&offset) <= 0.0 {
                continue;
            }
            let fraction = (offset.dot(&along) / along.norm_squared()).clamp(0.0, 1.0);
            let distance_m2 = (offset - along * fraction).norm_squared();
            if distance_m2 < least_m2 {
                least_m2 = distance_m2;
                closest = self.corners[side] + along * fraction;
                part = match fraction {
                    0.0 => TrianglePart::Corner(side),
                    1.0 => TrianglePart::Corner(next),
                    _ => TrianglePart::Side(side),
                };
            }
        }
        (closest, part)
    }

    /// Returns the projection onto the directions in which the distance from a part counts.
    pub fn across(&self, part: TrianglePart) -> Mat3 {
        match part {
            TrianglePart::Face => self.normal * self.normal.transpose(),
            TrianglePart::Side(side) => {
                let along = (self.corners[(side + 1) % 3] - self.corners[side]).normalize();
                Mat3::identity() - along * along.transpose()
            }
            TrianglePart::Corner(_) => Mat3::identity(),
        }
    }

    /// Returns 1 if a ray passes through the triangle from its back, −1 if from its front, and 0 if
    /// it misses.
    pub fn ray_crossing(&self, origin: Vec3, direction: Vec3) -> i32 {
        let [a, b, c] = self.corners.map(|corner| corner - origin);
        let sides = [a.cross(&b), b.cross(&c), c.cross(&a)].map(|side| side.dot(&direction));
        let is_behind = self.height_m(origin) < 0.0;
        if is_behind && sides.iter().all(|side| *side > 0.0) {
            1
        } else if !is_behind && sides.iter().all(|side| *side < 0.0) {
            -1
        } else {
            0
        }
    }
}

/// Where two lines come closest to each other.
pub struct LineApproach {
    /// The fraction of the way along each line's segment. It may lie outside 0 to 1.
    pub fractions: [f64; 2],
    /// The unit vector that is perpendicular to both: the first line crossed with the second.
    pub normal: Vec3,
    /// The sine of the angle between the lines.
    pub sine: f64,
}

/// Returns where the lines through two segments come closest, or `None` if they are parallel.
#[inline]
pub fn line_approach(first: &[Vec3; 2], second: &[Vec3; 2]) -> Option<LineApproach> {
    let u = first[1] - first[0];
    let v = second[1] - second[0];
    let cross = u.cross(&v);
    let cross_m4 = cross.norm_squared();
    let lengths_m4 = u.norm_squared() * v.norm_squared();
    if cross_m4 <= 1e-12 * lengths_m4 {
        return None;
    }
    let lever = (second[0] - first[0]).cross(&cross) / cross_m4;
    Some(LineApproach {
        fractions: [-lever.dot(&v), -lever.dot(&u)],
        normal: cross / cross_m4.sqrt(),
        sine: (cross_m4 / lengths_m4).sqrt(),
    })
}
