//! A conductor as the world describes it, and how finely it is resolved.

use super::patterns::Patterns;
use crate::magnetics::coil::{Coil, MU_0};
use crate::{Pose, Vec3};
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

/// The fewest patterns along a profile or a side, and the fewest waves round an axis. They resolve
/// a field that is nearly uniform.
const MIN_PATTERNS_ALONG: usize = 6;
const MIN_WAVES_ROUND: usize = 3;

/// A wall of metal on a link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conductor {
    /// The surface through the middle of the wall.
    pub shape: ConductorShape,
    /// The pose of the shape's frame, whose x is its axis.
    pub link_from_shape: Pose,
    /// The thickness of the wall.
    pub thickness_m: f64,
    /// The conductivity of the metal.
    pub conductivity_s_m: f64,
    /// The size of the finest eddy that is followed: half of its wavelength.
    pub resolution_m: f64,
    /// How many sheets, one inside the other, stand for the wall.
    pub layers: usize,
}

/// The surface through the middle of a conductor's wall. It is centred on its frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields' names say all")]
pub enum ConductorShape {
    /// A spherical shell.
    Sphere { radius_m: f64 },
    /// A tube along x, with open ends.
    Tube { radius_m: f64, length_m: f64 },
    /// A tube along x, with both ends closed.
    Cylinder { radius_m: f64, length_m: f64 },
    /// A disc across x, which may have a hole.
    Disc { radius_m: f64, hole_radius_m: f64 },
    /// A rectangle across x, with its sides along y and z.
    Plate { size_m: [f64; 2] },
}

impl ConductorShape {
    /// Returns the lengths of the surface in its two directions. For a surface of revolution they
    /// are the length of its profile and its mean circumference.
    fn lengths_m(&self) -> [f64; 2] {
        match *self {
            Self::Sphere { radius_m } => [PI * radius_m, 4.0 * radius_m],
            Self::Tube { radius_m, length_m } => [length_m, 2.0 * PI * radius_m],
            Self::Cylinder { radius_m, length_m } => {
                let profile_m = length_m + 2.0 * radius_m;
                [
                    profile_m,
                    2.0 * PI * radius_m * (length_m + radius_m) / profile_m,
                ]
            }
            Self::Disc {
                radius_m,
                hole_radius_m,
            } => [radius_m - hole_radius_m, PI * (radius_m + hole_radius_m)],
            Self::Plate { size_m } => size_m,
        }
    }

    /// Returns the point of the surface that is nearest to a point of the shape's frame.
    fn nearest_point_m(&self, point_m: Vec3) -> Vec3 {
        let from_axis_m = point_m.yz().norm();
        let outward = Vec3::new(0.0, point_m.y, point_m.z)
            .try_normalize(0.0)
            .unwrap_or(Vec3::y());
        let on_ring = |x_m: f64, radius_m: f64| Vec3::x() * x_m + outward * radius_m;
        let within = |value_m: f64, length_m: f64| value_m.clamp(-0.5 * length_m, 0.5 * length_m);
        match *self {
            Self::Sphere { radius_m } => point_m.try_normalize(0.0).unwrap_or(outward) * radius_m,
            Self::Tube { radius_m, length_m } => on_ring(within(point_m.x, length_m), radius_m),
            Self::Cylinder { radius_m, length_m } => {
                let on_side = on_ring(within(point_m.x, length_m), radius_m);
                let on_end = on_ring(
                    (0.5 * length_m).copysign(point_m.x),
                    from_axis_m.min(radius_m),
                );
                if (on_side - point_m).norm() < (on_end - point_m).norm() {
                    on_side
                } else {
                    on_end
                }
            }
            Self::Disc {
                radius_m,
                hole_radius_m,
            } => on_ring(0.0, from_axis_m.clamp(hole_radius_m, radius_m)),
            Self::Plate { size_m } => Vec3::new(
                0.0,
                within(point_m.y, size_m[0]),
                within(point_m.z, size_m[1]),
            ),
        }
    }

    /// Returns the length against which the wall counts as thick or thin.
    pub fn least_radius_m(&self) -> f64 {
        match *self {
            Self::Sphere { radius_m }
            | Self::Tube { radius_m, .. }
            | Self::Disc { radius_m, .. } => radius_m,
            Self::Cylinder { radius_m, length_m } => radius_m.min(0.5 * length_m),
            Self::Plate { size_m } => 0.5 * size_m[0].min(size_m[1]),
        }
    }

    /// Returns the numbers of patterns in the surface's two directions, at a resolution. Round an
    /// axis it is the greatest number of waves.
    pub(super) fn pattern_counts(&self, resolution_m: f64) -> [usize; 2] {
        let [first, second] = self
            .lengths_m()
            .map(|length_m| (length_m / resolution_m).min(1e6));
        let along = (first.ceil() as usize).max(MIN_PATTERNS_ALONG);
        match self {
            Self::Plate { .. } => [along, (second.ceil() as usize).max(MIN_PATTERNS_ALONG)],
            _ => [along, ((0.5 * second).ceil() as usize).max(MIN_WAVES_ROUND)],
        }
    }
}

impl Conductor {
    /// Returns how many modes the conductor has.
    pub fn mode_count(&self) -> usize {
        let [along, across] = self.shape.pattern_counts(self.resolution_m);
        let in_layer = match self.shape {
            ConductorShape::Plate { .. } => along * across,
            _ => along * (2 * across + 1) + 1,
        };
        in_layer * self.layers
    }

    /// Sets the resolution to `wanted_m`, or to the finest that needs no more than `max_modes`.
    pub fn resolve(&mut self, wanted_m: f64, max_modes: usize) {
        let [first_m, second_m] = self.shape.lengths_m();
        let longest_m = first_m.max(second_m);
        self.resolution_m = wanted_m.clamp(1e-4 * longest_m, longest_m);
        while self.mode_count() > max_modes && self.resolution_m < longest_m {
            self.resolution_m *= 1.02;
        }
    }

    /// Returns the length over which the field of the nearest of some sources changes at the wall.
    /// The sources are in the frame of the conductor's link.
    pub fn distance_m(&self, sources: &[Coil]) -> f64 {
        let cells = Patterns::new(&[*self], 0.0).cells;
        let nodes_m = Vec::from_iter(cells.iter().map(|cell| cell.centre_m));
        // A small source may lie between the nodes, so the points under its rim are tried too.
        let under_rim = |source: &Coil| {
            [1, 2]
                .map(|axis| source.axes().column(axis) * source.radius_m)
                .map(|arm_m| {
                    let rim_m = self
                        .link_from_shape
                        .inverse_transform_point(&(source.centre_m + arm_m).into());
                    let nearest_m = self.shape.nearest_point_m(rim_m.coords);
                    self.link_from_shape
                        .transform_point(&nearest_m.into())
                        .coords
                })
        };
        let distances_m = sources.iter().map(|source| {
            source
                .smooth_length_m(&nodes_m)
                .min(source.smooth_length_m(&under_rim(source)))
        });
        distances_m.fold(f64::INFINITY, f64::min)
    }

    /// Returns how deep a current of that frequency reaches into the metal.
    pub fn skin_depth_m(&self, frequency_hz: f64) -> f64 {
        1.0 / (PI * frequency_hz * MU_0 * self.conductivity_s_m).sqrt()
    }

    /// Returns how many layers follow the current through the wall, at frequencies up to this one.
    pub fn layers_for(&self, frequency_hz: f64) -> usize {
        let for_shape = 1.0 + 2.0 * (self.thickness_m / self.shape.least_radius_m()).sqrt() + 0.35;
        let for_skin = 0.5 + 1.5 * self.thickness_m / self.skin_depth_m(frequency_hz);
        for_shape.max(for_skin) as usize
    }
}
