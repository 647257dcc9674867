//! Force, torque and mutual inductance between circular coils, and the circuits that drive them.

mod averaging;
mod batch;
pub mod circuit;
mod crowd;
mod current_size;
mod dipole;
mod drive;
mod exact;
mod filament;
mod forces;
mod gap;
mod hold_check;
mod law;
mod loop_field;
mod moving;
mod multipole;
mod nodes;
mod variation;
mod wire;

pub use averaging::{AcMode, Averaging, Phasor, Tone};
pub use crowd::{Crowd, Energised, FarShare};
pub use drive::Drive;
pub(crate) use forces::MagneticForces;
pub use gap::wire_gap;
pub use hold_check::{CurrentChange, HoldCheck};
pub use law::{Current, Interaction, LinkSource, MagneticLaw, MagneticLink, UniformField};
pub use moving::MovingCoil;

use crate::{Vec3, Wrench};
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

pub const MU_0: f64 = 4e-7 * PI;

/// Wires nearer than this share of the smaller radius count as touching.
const TOUCH_SHARE: f64 = 1e-5;

/// A magnet is a loop of this radius. At a millimetre that is a dipole to 1e-5, and at a metre rounding costs 1e-10.
const MAGNET_RADIUS_M: f64 = 1e-6;

/// Circular, and right-handed about its unit `axis`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coil {
    pub centre_m: Vec3,
    pub axis: Vec3,
    pub radius_m: f64,
    pub turns: f64,
    /// Of the round section that its turns fill evenly. Zero is a filament.
    #[serde(default)]
    pub winding_radius_m: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CoilModel {
    /// Finite loops.
    Exact,
    /// Far field only: for equal coaxial loops ten radii apart the force reads 5% high.
    Dipole,
    /// The thesis's two formulas as printed, errors included.
    ThesisPrinted,
}

/// What one ampere in each of two coils gives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coupling {
    /// On the second coil, about its centre.
    pub on_b: Wrench,
    /// `None` if the model has no formula for it.
    pub mutual_h: Option<f64>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Singular {
    #[error("their wires cross or touch, where the force has no value")]
    WiresTouch,
    #[error("their centres coincide, where a point model has no value; use the exact model")]
    CentresCoincide,
}

impl Coil {
    /// One that has this moment, in A·m², at one ampere.
    pub fn of_magnet(centre_m: Vec3, moment: Vec3) -> Self {
        let turns = moment.norm() / (PI * MAGNET_RADIUS_M * MAGNET_RADIUS_M);
        Self {
            centre_m,
            axis: moment.normalize(),
            radius_m: MAGNET_RADIUS_M,
            turns,
            winding_radius_m: 0.0,
        }
    }

    /// μ0·N²·a·(ln(8a/w) − 7/4), which holds for a section w that is small against the radius a.
    pub fn self_inductance_h(&self) -> Option<f64> {
        let shape = (8.0 * self.radius_m / self.winding_radius_m).ln() - 1.75;
        Some(MU_0 * self.turns * self.turns * self.radius_m * shape)
            .filter(|henries| henries.is_finite())
    }

    pub fn transformed(&self, parent_from_frame: &crate::Pose) -> Self {
        let centre_m =
            parent_from_frame.translation.vector + parent_from_frame.rotation * self.centre_m;
        Self {
            centre_m,
            axis: parent_from_frame.rotation * self.axis,
            ..*self
        }
    }

    /// Magnetic moment at one ampere, in A·m².
    pub fn moment(&self) -> Vec3 {
        self.axis * self.moment_per_ampere()
    }

    /// The size of [`Self::moment`].
    #[inline]
    fn moment_per_ampere(&self) -> f64 {
        self.turns * PI * (self.radius_m.powi(2) + 0.25 * self.winding_radius_m.powi(2))
    }

    /// Two arms from the centre to the wire, a quarter turn apart along the current.
    #[inline]
    fn arms(&self) -> (Vec3, Vec3) {
        let across = if self.axis.x.abs() < 0.7 {
            Vec3::x()
        } else {
            Vec3::y()
        };
        let first = self.axis.cross(&across);
        let first = first * (self.radius_m / first.dot(&first).sqrt());
        (first, self.axis.cross(&first))
    }
}

impl CoilModel {
    pub const THESIS_WARNING: &str = "the thesis_printed coil model is wrong, and is here for comparison only: \
        its force is the coaxial dipole law at every pose (66% high at 1 m), \
        and its torque lacks a factor 1/π and falls as 1/r⁴ instead of 1/r³";

    /// `tolerance` is the relative error allowed in the exact model.
    pub fn couple(self, a: &Coil, b: &Coil, tolerance: f64) -> Result<Coupling, Singular> {
        let clearance_m = if self == Self::Exact {
            gap::rough_gap(a, b)
        } else {
            self.clearance(a, b)
        };
        self.couple_at(a, b, clearance_m, tolerance)
    }

    /// The same, given a lower bound on their clearance.
    #[inline]
    fn couple_at(
        self,
        a: &Coil,
        b: &Coil,
        clearance_m: f64,
        tolerance: f64,
    ) -> Result<Coupling, Singular> {
        let least_m = TOUCH_SHARE * a.radius_m.min(b.radius_m);
        match self {
            _ if clearance_m <= least_m => Err(self.singularity()),
            Self::Exact => Ok(exact::couple(a, b, clearance_m, tolerance)),
            Self::Dipole => Ok(dipole::couple(a, b)),
            Self::ThesisPrinted => Ok(dipole::couple_as_printed(a, b)),
        }
    }

    /// In tesla, at one ampere.
    pub fn field(self, coil: &Coil, point: Vec3) -> Result<Vec3, Singular> {
        let clearance_m = if self == Self::Exact {
            gap::point_gap(coil, point)
        } else {
            (point - coil.centre_m).norm()
        };
        match self {
            _ if clearance_m <= TOUCH_SHARE * coil.radius_m => Err(self.singularity()),
            Self::Exact => Ok(exact::field(coil, point)),
            Self::Dipole | Self::ThesisPrinted => Ok(dipole::field(coil, point)),
        }
    }

    pub fn singularity(self) -> Singular {
        if self == Self::Exact {
            Singular::WiresTouch
        } else {
            Singular::CentresCoincide
        }
    }

    /// As [`Self::clearance`], but quicker for coils that are not near, and then only a fair lower bound.
    #[inline]
    fn rough_clearance(self, a: &Coil, b: &Coil) -> f64 {
        if self == Self::Exact {
            gap::travel_gap(a, b)
        } else {
            self.clearance(a, b)
        }
    }

    /// At least half of how far the coils can move before this model is singular, and no more than all of it.
    pub fn clearance(self, a: &Coil, b: &Coil) -> f64 {
        match self {
            Self::Exact => wire_gap(a, b),
            Self::Dipole | Self::ThesisPrinted => (b.centre_m - a.centre_m).norm(),
        }
    }
}

/// In henries, for coils on one link, whose wires may cross.
pub fn mutual_on_link(a: &Coil, b: &Coil) -> f64 {
    let apart = CoilModel::Exact
        .couple(a, b, 1e-9)
        .ok()
        .and_then(|coupling| coupling.mutual_h);
    apart.unwrap_or_else(|| exact::mutual_through_crossing(a, b))
}

/// Refuses coils that could not be built, whichever model is used.
pub fn check_wires_clear(a: &Coil, b: &Coil) -> Result<(), Singular> {
    if wire_gap(a, b) > TOUCH_SHARE * a.radius_m.min(b.radius_m) {
        Ok(())
    } else {
        Err(Singular::WiresTouch)
    }
}
