//! The oriented boxes that bound a mesh's triangles.
//!
//! They only rule triangles out, so they are held in single precision, which makes their tests
//! several times faster. Each is grown by more than that rounding.

use super::MeshSurface;
use crate::{Mat3, Vec3};
use glam::{Mat3A, Vec3A, Vec3Swizzles};

/// A box's axes are fitted to no more than about this many of its triangles.
const MAX_FITTED_TRIANGLES: usize = 64;
/// Up to this many triangles take their axes from one of them, which is quicker.
const FEW_TRIANGLES: usize = 6;

/// A box in a mesh's frame.
#[derive(Clone, Copy, Debug)]
pub struct OrientedBox {
    centre: Vec3A,
    /// The rotation from the mesh's axes to the box's.
    box_from_mesh: Mat3A,
    /// Half the length of the box along each of its axes.
    half_m: Vec3A,
}

/// The pose of one mesh in the frame of another, for testing their boxes.
pub struct BoxPose {
    rotation: Mat3A,
    offset: Vec3A,
}

#[inline]
fn to_single(vector: Vec3) -> Vec3A {
    Vec3A::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

#[inline]
fn matrix_to_single(matrix: &Mat3) -> Mat3A {
    let [x, y, z] = [0, 1, 2].map(|column| to_single(matrix.column(column).into()));
    Mat3A::from_cols(x, y, z)
}

impl BoxPose {
    /// Rounds a rotation and an offset.
    pub fn new(rotation: &Mat3, offset: Vec3) -> Self {
        Self {
            rotation: matrix_to_single(rotation),
            offset: to_single(offset),
        }
    }
}

/// Returns axes along which a box fits some triangles closely, as columns.
pub fn fitted_axes(surface: &MeshSurface, triangles: &[u32]) -> Mat3 {
    let of_few = (triangles.len() <= FEW_TRIANGLES).then(|| longest_side_axes(surface, triangles));
    of_few
        .flatten()
        .unwrap_or_else(|| principal_axes(surface, triangles))
}

/// Returns the direction of the triangles' longest side, the direction across that in its triangle,
/// and that triangle's normal.
fn longest_side_axes(surface: &MeshSurface, triangles: &[u32]) -> Option<Mat3> {
    let sides = triangles.iter().flat_map(|triangle| {
        let [a, b, c] = surface.corners(*triangle);
        [[b - a, c - a], [c - b, a - b], [a - c, b - c]]
    });
    let [longest, other] =
        sides.max_by(|a, b| a[0].norm_squared().total_cmp(&b[0].norm_squared()))?;
    let x = longest.try_normalize(0.0)?;
    let z = x.cross(&other).try_normalize(1e-7 * longest.norm())?;
    Some(Mat3::from_columns(&[x, z.cross(&x), z]))
}

/// Returns the principal axes of the corners of some triangles, as columns.
fn principal_axes(surface: &MeshSurface, triangles: &[u32]) -> Mat3 {
    let reference = surface.corners(triangles[0])[0];
    let stride = triangles.len().div_ceil(MAX_FITTED_TRIANGLES);
    let mut sum = Vec3::zeros();
    let mut products = Mat3::zeros();
    let mut count = 0.0;
    for &triangle in triangles.iter().step_by(stride) {
        for corner in surface.corners(triangle) {
            let offset = corner - reference;
            sum += offset;
            products += offset * offset.transpose();
            count += 1.0;
        }
    }
    let covariance = products - sum * sum.transpose() / count;
    let eigen = covariance.try_symmetric_eigen(1e-9, 32);
    eigen.map_or_else(Mat3::identity, |eigen| eigen.eigenvectors)
}

impl OrientedBox {
    /// Fits a box along `axes` round some triangles, with `margin_m` to spare.
    pub fn around(surface: &MeshSurface, triangles: &[u32], axes: &Mat3, margin_m: f64) -> Self {
        let mut min = Vec3::repeat(f64::MAX);
        let mut max = Vec3::repeat(f64::MIN);
        for &triangle in triangles {
            for corner in surface.corners(triangle) {
                let local = axes.tr_mul(&corner);
                min = min.inf(&local);
                max = max.sup(&local);
            }
        }
        Self {
            centre: to_single(axes * ((min + max) / 2.0)),
            box_from_mesh: matrix_to_single(axes).transpose(),
            half_m: to_single(((max - min) / 2.0).add_scalar(margin_m)),
        }
    }

    /// Returns half the length of the shortest side.
    pub fn half_width_m(&self) -> f64 {
        self.half_m.min_element().into()
    }

    /// Returns whether the sides of this box add up to more than those of `other`.
    #[inline]
    pub fn is_larger_than(&self, other: &Self) -> bool {
        (self.half_m - other.half_m).element_sum() > 0.0
    }

    /// Returns how far the box reaches from the mesh's origin along a unit vector.
    #[inline]
    pub fn reach_m(&self, direction: Vec3) -> f64 {
        let direction = to_single(direction);
        let beyond_centre_m = (self.box_from_mesh * direction).abs().dot(self.half_m);
        (self.centre.dot(direction) + beyond_centre_m).into()
    }

    /// Returns the distance from the box to `point`.
    #[inline]
    pub fn distance_m(&self, point: Vec3) -> f64 {
        let local = self.box_from_mesh * (to_single(point) - self.centre);
        (local.abs() - self.half_m).max(Vec3A::ZERO).length().into()
    }

    /// Returns a lower bound on the distance from the box to a segment, by the separating-axis
    /// test.
    #[inline]
    pub fn segment_distance_m(&self, from: Vec3, to: Vec3) -> f64 {
        let middle = self.box_from_mesh * (to_single((from + to) / 2.0) - self.centre);
        let half = self.box_from_mesh * to_single((to - from) / 2.0);
        let beyond = middle.abs() - self.half_m - half.abs();
        let along_axes_m = beyond.max(Vec3A::ZERO).length();
        // The other three directions are across both the segment and an axis.
        let radii_m2 = self.half_m.yzx() * half.abs().zxy() + self.half_m.zxy() * half.abs().yzx();
        let gaps_m2 = middle.cross(half).abs() - radii_m2;
        let squares_m2 = half * half;
        let lengths_m = (squares_m2.yzx() + squares_m2.zxy()).sqrt();
        let across_m = gaps_m2 / lengths_m.max(Vec3A::splat(0.01 * half.length() + 1e-20));
        along_axes_m.max(across_m.max_element()).into()
    }

    /// Returns a lower bound on the distance between this box and one of a mesh at `pose`, by the
    /// separating-axis test. It may stop early at a bound that is over `enough_m`.
    #[inline]
    pub fn gap_m(&self, other: &Self, pose: &BoxPose, enough_m: f32) -> f32 {
        // The other box's axes and centre, in this one's frame.
        let axes = self.box_from_mesh * pose.rotation * other.box_from_mesh.transpose();
        let centre =
            self.box_from_mesh * (pose.rotation * other.centre + pose.offset - self.centre);
        let rows = axes.transpose();
        let along_these = centre.abs() - self.half_m - axes.abs() * other.half_m;
        let along_others = (rows * centre).abs() - other.half_m - rows.abs() * self.half_m;
        let gap_m = along_these.max(along_others).max_element();
        if gap_m > enough_m {
            return gap_m;
        }
        // The nine directions across an axis of each box are shorter than unit vectors, which only
        // understates a gap.
        let across =
            |axis: Vec3A, next: Vec3A, last: Vec3A, [next_half_m, last_half_m]: [f32; 2]| {
                let own_radii_m =
                    self.half_m.yzx() * axis.abs().zxy() + self.half_m.zxy() * axis.abs().yzx();
                let other_radii_m = last.abs() * next_half_m + next.abs() * last_half_m;
                centre.cross(axis).abs() - own_radii_m - other_radii_m
            };
        let [x_m, y_m, z_m] = other.half_m.to_array();
        let across_x = across(axes.x_axis, axes.y_axis, axes.z_axis, [y_m, z_m]);
        let across_y = across(axes.y_axis, axes.z_axis, axes.x_axis, [z_m, x_m]);
        let across_z = across(axes.z_axis, axes.x_axis, axes.y_axis, [x_m, y_m]);
        // Across two parallel axes there is only rounding, which must not pass for a gap.
        let rounding_m = 1e-6 * (self.half_m + other.half_m).element_sum();
        gap_m.max(across_x.max(across_y).max(across_z).max_element() - rounding_m)
    }
}
