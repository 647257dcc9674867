//! A conductor as the world describes it, and how finely it is resolved.

use super::patterns::Patterns;
use crate::Pose;
use crate::magnetics::coil::{Coil, MU_0};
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
        let distances_m = sources
            .iter()
            .map(|source| source.smooth_length_m(&nodes_m));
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
