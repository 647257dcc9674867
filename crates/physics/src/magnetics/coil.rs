//! The geometry of a circular coil, and the coupling between two coils.

use crate::{Pose, Vec3, Wrench};
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

/// The permeability of free space, in henries per metre.
pub const MU_0: f64 = 4e-7 * PI;

/// Two wires count as touching if they are nearer than this fraction of the smaller coil's radius.
pub const TOUCH_FRACTION: f64 = 1e-5;

/// The radius of the loop that stands for a permanent magnet. At a millimetre such a loop is a
/// dipole to 1e-5, and at a metre rounding costs 1e-10.
const MAGNET_RADIUS_M: f64 = 1e-6;

/// A circular coil, in whichever frame its owner states.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coil {
    /// The position of the coil's centre.
    pub centre_m: Vec3,
    /// The unit normal of the coil's plane. A positive current is right-handed about it.
    pub axis: Vec3,
    /// The distance from the coil's centre to the middle of its winding.
    pub radius_m: f64,
    /// The number of turns of wire.
    pub turns: f64,
    /// The radius of the round cross-section that the turns fill evenly. Zero is a thin filament.
    pub winding_radius_m: f64,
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
        }
    }

    /// Returns the self-inductance L = μ0·N²·a·(ln(8a/w) − 7/4), which holds if the winding radius
    /// w is small against the coil's radius a. A thin filament has none.
    pub fn self_inductance_h(&self) -> Option<f64> {
        let shape_factor = (8.0 * self.radius_m / self.winding_radius_m).ln() - 1.75;
        let inductance_h = MU_0 * self.turns * self.turns * self.radius_m * shape_factor;
        inductance_h.is_finite().then_some(inductance_h)
    }

    /// Returns this coil in the coordinates of a parent frame.
    pub fn transformed(&self, parent_from_frame: &Pose) -> Self {
        let rotation = &parent_from_frame.rotation;
        Self {
            centre_m: parent_from_frame.translation.vector + rotation * self.centre_m,
            axis: rotation * self.axis,
            ..*self
        }
    }

    /// Returns the coil's magnetic moment at one ampere, in A·m².
    pub fn moment(&self) -> Vec3 {
        self.axis * self.moment_per_ampere()
    }

    /// Returns the area that the turns enclose together, N·π·(a² + w²/4), in m².
    #[inline]
    pub(super) fn moment_per_ampere(&self) -> f64 {
        self.turns * PI * (self.radius_m.powi(2) + 0.25 * self.winding_radius_m.powi(2))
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
