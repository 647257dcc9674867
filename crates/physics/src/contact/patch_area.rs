//! How far from its centre a patch's friction acts, when its pressure is even.
//!
//! The integrals over the area come from its outline, by Green's theorem: each segment adds the
//! signed triangle that it makes with the centre. That holds for any outline, with holes too.

use super::ContactPoint;
use crate::{Mat3, Vec3};

/// A load whose mean radius is below this fraction of the patch's depth acts at one point.
const POINT_LOAD_FRACTION: f64 = 1e-3;

/// Balancing changes no point's weight by more than this factor.
const MAX_BALANCE_FACTOR: f64 = 20.0;

/// The moments of a patch's area, and of its load.
#[derive(Clone, Copy, Debug, Default)]
pub struct PatchArea {
    /// One of the patch's points, from which positions are counted.
    origin: Vec3,
    /// The normal at that point.
    normal: Vec3,
    /// The mean distance of the loaded points from the centre of pressure.
    pub load_radius_m: f64,
    /// The sum of the outline's segments, which is zero if it is closed.
    opening: Vec3,
    area_m2: f64,
    /// The integral of the position over the area.
    first_moment_m3: Vec3,
    /// The integral over the area of the distance from its centroid.
    radial_moment_m3: f64,
    /// The integral over the area of the square of that distance.
    polar_moment_m4: f64,
    /// The factors by which two rings of friction lie nearer the centre than the loaded points.
    rings: Option<[f64; 2]>,
}

impl PatchArea {
    /// Begins the area of the patch that has `point`.
    #[inline]
    pub fn at(point: &ContactPoint) -> Self {
        Self {
            origin: point.position,
            normal: point.normal,
            ..Self::default()
        }
    }

    /// Returns whether the load is shared by points that lie apart.
    #[inline]
    pub fn is_load_spread(&self, depth_m: f64) -> bool {
        self.load_radius_m > POINT_LOAD_FRACTION * depth_m
    }

    /// Adds a segment of the outline to the area and its centroid.
    #[inline]
    pub fn add_to_centroid(&mut self, ends: [Vec3; 2]) {
        let [from, to] = [ends[0] - self.origin, ends[1] - self.origin];
        let area_m2 = 0.5 * from.cross(&to).dot(&self.normal);
        self.opening += to - from;
        self.area_m2 += area_m2;
        self.first_moment_m3 += (from + to) * (area_m2 / 3.0);
    }

    /// Returns whether the outline is closed. Patches that meet in a corner have only parts of one.
    pub fn is_closed(&self) -> bool {
        self.opening.norm_squared() < 1e-6 * self.area_m2.abs()
    }

    fn centroid(&self) -> Vec3 {
        self.origin + self.first_moment_m3 / self.area_m2
    }

    /// Returns the change of weights that moves the weighted mean of `points` to the centroid of the
    /// area. A seam across a patch adds points of its own, which must not shift its pressure.
    pub fn balance<'a>(&self, points: impl Iterator<Item = &'a ContactPoint> + Clone) -> Balance {
        let total: f64 = points.clone().map(|point| point.weight).sum();
        let mean = points
            .clone()
            .map(|point| point.position * point.weight)
            .sum::<Vec3>()
            / total;
        let mut covariance = Mat3::zeros();
        for point in points {
            let offset = point.position - mean;
            covariance += offset * offset.transpose() * (point.weight / total);
        }
        // The points lie in a plane or on a line, and cannot be shifted off that.
        let across = (self.normal * self.normal.transpose()) * (1e3 * covariance.trace());
        let regularised = covariance + across + Mat3::identity() * (1e-4 * covariance.trace());
        let slope = regularised.try_inverse().unwrap_or_default() * (self.centroid() - mean);
        Balance { mean, slope }
    }

    /// Adds a segment of the outline to the radial moments. Call it once the centroid is known.
    #[inline]
    pub fn add_to_moments(&mut self, ends: [Vec3; 2]) {
        let centroid = self.centroid();
        let [from, to] = [ends[0] - centroid, ends[1] - centroid];
        let area_m2 = 0.5 * from.cross(&to).dot(&self.normal);
        let radius_m = |fraction: f64| from.lerp(&to, fraction).norm();
        // This is Simpson's rule on each half of the segment.
        let ends_m = radius_m(0.0) + radius_m(1.0);
        let quarters_m = radius_m(0.25) + radius_m(0.75);
        let mean_radius_m = (ends_m + 4.0 * quarters_m + 2.0 * radius_m(0.5)) / 12.0;
        self.radial_moment_m3 += area_m2 * mean_radius_m * (2.0 / 3.0);
        self.polar_moment_m4 += area_m2 * (from.dot(&from) + from.dot(&to) + to.dot(&to)) / 6.0;
    }

    /// Finds the two rings. Friction never acts further out than the load does, so it gathers at a
    /// corner as the patch tips onto that.
    pub fn find_rings(&mut self) {
        let mean_radius_m = self.radial_moment_m3 / self.area_m2;
        let scale = mean_radius_m / self.load_radius_m;
        if scale > 0.0 && scale < 1.0 {
            let mean_square_m2 = self.polar_moment_m4 / self.area_m2;
            let deviation_m = (mean_square_m2 - mean_radius_m.powi(2)).max(0.0).sqrt();
            let spread = (deviation_m / self.load_radius_m)
                .min(scale)
                .min(1.0 - scale);
            self.rings = Some([scale - spread, scale + spread]);
        }
    }

    /// Returns the factor of each ring, or the one factor 1 if friction acts at the points.
    #[inline]
    pub fn ring_scales(&self) -> &[f64] {
        match &self.rings {
            Some(rings) => rings,
            None => &[1.0],
        }
    }
}

/// A factor on the weights of a patch's points, which is linear in their position.
pub struct Balance {
    mean: Vec3,
    slope: Vec3,
}

impl Balance {
    /// Returns the factor for a point. It is 1 in a patch that has no area.
    pub fn factor_at(&self, position: Vec3) -> f64 {
        let factor = 1.0 + self.slope.dot(&(position - self.mean));
        if factor.is_finite() {
            factor.clamp(1.0 / MAX_BALANCE_FACTOR, MAX_BALANCE_FACTOR)
        } else {
            1.0
        }
    }
}
