//! The geometry of a coil or a magnet, and the coupling between two.

use super::kernels::shaped;
use super::winding::{Strip, StripPath, Winding};
use crate::{Mat3, Pose, Vec3, Wrench};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::f64::consts::PI;
use std::sync::Arc;

/// The permeability of free space, in henries per metre.
pub const MU_0: f64 = 4e-7 * PI;

/// Two wires count as touching if they are nearer than this fraction of the smaller coil's radius.
pub const TOUCH_FRACTION: f64 = 1e-5;

/// The radius of the loop that stands for a permanent magnet. At a millimetre such a loop is a
/// dipole to 1e-5, and at a metre rounding costs 1e-10.
const MAGNET_RADIUS_M: f64 = 1e-6;

/// A coil, or a magnet as the coil that has its field, in whichever frame its owner states.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coil {
    /// The position of the coil's centre.
    pub centre_m: Vec3,
    /// The unit normal of the coil's plane. A positive current is right-handed about it.
    pub axis: Vec3,
    /// The distance from the coil's centre to the middle of its winding. For a coil that has a
    /// `shape`, it is the radius of a ball that holds all its current.
    pub radius_m: f64,
    /// The number of turns of wire.
    pub turns: f64,
    /// The radius of the round cross-section that the turns fill evenly. Zero is a thin filament.
    pub winding_radius_m: f64,
    /// The shape of the coil, unless it is a plain circle.
    pub shape: Option<CoilShape>,
}

/// The winding of a coil that is not a plain circle, and how that is turned about the coil's axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoilShape {
    /// The unit vector along the winding's y. Its x is the coil's axis.
    pub across: Vec3,
    /// The current, for one ampere-turn.
    pub winding: Arc<Winding>,
}

/// The load and the mutual inductance between coils `a` and `b`, with one ampere in each.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoilCoupling {
    /// The force on coil `b`, and the torque about its centre.
    pub on_b: Wrench,
    /// The mutual inductance, or `None` if the coil model has no formula for it.
    pub mutual_h: Option<f64>,
}

impl Coil {
    /// Returns a tiny loop that stands for a permanent magnet: at one ampere it has that moment.
    pub fn from_magnet(centre_m: Vec3, moment_a_m2: Vec3) -> Self {
        Self {
            centre_m,
            axis: moment_a_m2.normalize(),
            radius_m: MAGNET_RADIUS_M,
            turns: moment_a_m2.norm() / (PI * MAGNET_RADIUS_M * MAGNET_RADIUS_M),
            winding_radius_m: 0.0,
            shape: None,
        }
    }

    /// Returns a circular filament round x, with its centre at the origin.
    pub fn circle(radius_m: f64, turns: f64) -> Self {
        Self {
            centre_m: Vec3::zeros(),
            axis: Vec3::x(),
            radius_m,
            turns,
            winding_radius_m: 0.0,
            shape: None,
        }
    }

    /// Returns the coil that has a winding, in that winding's frame.
    pub fn from_winding(winding: Winding, turns: f64) -> Self {
        let circle = Self::circle(winding.radius_m(), turns);
        let shape = Some(CoilShape {
            across: Vec3::y(),
            winding: winding.into(),
        });
        Self { shape, ..circle }
    }

    /// Returns whether this stands for a magnet of no size.
    pub fn is_point_magnet(&self) -> bool {
        self.radius_m == MAGNET_RADIUS_M && self.shape.is_none()
    }

    /// Returns whether this is one circular filament, which has the quickest formulas.
    #[inline]
    pub(super) fn is_thin_circle(&self) -> bool {
        self.winding_radius_m == 0.0 && self.shape.is_none()
    }

    /// Returns the coil's current in its own frame. A round cross-section counts as a filament.
    pub fn winding(&self) -> Cow<'_, Winding> {
        match &self.shape {
            Some(shape) => Cow::Borrowed(&shape.winding),
            None => {
                let radius_m = self.radius_m;
                Cow::Owned(Winding::new([Strip::filament(StripPath::Circle {
                    radius_m,
                })]))
            }
        }
    }

    /// Returns the axes of the coil's own frame, as columns.
    pub fn axes(&self) -> Mat3 {
        let across = match &self.shape {
            Some(shape) => shape.across,
            None => self.spokes()[0] / self.radius_m,
        };
        Mat3::from_columns(&[self.axis, across, self.axis.cross(&across)])
    }

    /// Returns the length over which the field changes, at the nearest of some points. A current that
    /// is spread over a section has a smoother field than a wire at its surface would.
    pub(super) fn smooth_length_m(&self, points_m: &[Vec3]) -> f64 {
        let winding = shaped::PlacedWinding::new(self);
        let distances_m = points_m.iter().map(|&point_m| winding.distance_m(point_m));
        distances_m.fold(f64::INFINITY, f64::min) + self.section_depth_m()
    }

    /// Returns how far under its surface most of a spread current lies.
    pub(super) fn section_depth_m(&self) -> f64 {
        let Some(shape) = &self.shape else {
            return 0.0;
        };
        let strip = &shape.winding.strips[0];
        let sides_m = [strip.width_m, strip.height_m]
            .into_iter()
            .filter(|side_m| *side_m > 0.0);
        0.5 * sides_m
            .reduce(f64::min)
            .unwrap_or(0.0)
            .min(strip.mean_radius_m())
    }

    /// Returns the self-inductance L = μ0·N²·a·(ln(8a/w) − 7/4), which holds if the winding radius
    /// w is small against the coil's radius a. Any other shape is integrated. A thin filament has none.
    pub fn self_inductance_h(&self) -> Option<f64> {
        if self.shape.is_some() {
            return shaped::self_inductance_h(self);
        }
        let shape_factor = (8.0 * self.radius_m / self.winding_radius_m).ln() - 1.75;
        let inductance_h = MU_0 * self.turns * self.turns * self.radius_m * shape_factor;
        inductance_h.is_finite().then_some(inductance_h)
    }

    /// Returns this coil in the coordinates of a parent frame.
    pub fn transformed(&self, parent_from_frame: &Pose) -> Self {
        let rotation = &parent_from_frame.rotation;
        let centre_m = parent_from_frame.translation.vector + rotation * self.centre_m;
        self.moved_to(centre_m, |vector| rotation * vector)
    }

    /// Returns this coil with a new centre, and turned by `rotate`.
    #[inline]
    pub(super) fn moved_to(&self, centre_m: Vec3, rotate: impl Fn(Vec3) -> Vec3) -> Self {
        Self {
            centre_m,
            axis: rotate(self.axis),
            shape: self.shape.as_ref().map(|shape| CoilShape {
                across: rotate(shape.across),
                winding: shape.winding.clone(),
            }),
            ..*self
        }
    }

    /// Returns the coil's magnetic moment at one ampere, in A·m².
    #[inline]
    pub fn moment(&self) -> Vec3 {
        match &self.shape {
            Some(shape) => self.axes() * shape.winding.area_m2() * self.turns,
            None => self.axis * self.moment_per_ampere(),
        }
    }

    /// Returns the area that the turns enclose together, in m². A circle's is N·π·(a² + w²/4).
    #[inline]
    pub(super) fn moment_per_ampere(&self) -> f64 {
        match &self.shape {
            Some(shape) => self.turns * shape.winding.area_m2().norm(),
            None => {
                self.turns * PI * (self.radius_m.powi(2) + 0.25 * self.winding_radius_m.powi(2))
            }
        }
    }

    /// Returns two vectors from the centre to the wire, a quarter turn apart along the current.
    #[inline]
    pub(super) fn spokes(&self) -> [Vec3; 2] {
        let off_axis = if self.axis.x.abs() < 0.7 {
            Vec3::x()
        } else {
            Vec3::y()
        };
        let radial = self.axis.cross(&off_axis);
        let first = radial * (self.radius_m / radial.dot(&radial).sqrt());
        [first, self.axis.cross(&first)]
    }
}
