//! The choice of formula for the field of a coil and the load between two, and the poses at which
//! each formula has no value.

use super::coil::{Coil, CoilCoupling, TOUCH_FRACTION};
use super::kernels::{batch, dipole, exact, gap, shaped};
use crate::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The formulas by which coils' fields and loads are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CoilModel {
    /// Coils are finite loops, and follow the Biot–Savart law.
    Exact,
    /// Coils are point dipoles. This holds only in the far field: for equal coaxial loops ten radii
    /// apart, the force reads 5% high.
    Dipole,
    /// Coils follow the thesis's two formulas as printed, errors included.
    ThesisPrinted,
}

/// A pose of two coils, or of a coil and a point, at which a coil model has no value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SingularPose {
    /// A wire meets the other wire, or the point.
    #[error("their wires cross or touch, or point dipoles meet, where the force has no value")]
    WiresTouch,
    /// A point dipole lies on the other dipole, or on the point.
    #[error("their centres coincide, where a point model has no value; use the exact model")]
    CentresCoincide,
}

/// The first pair of coils in a batch for which the coil model has no value.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct SingularPair {
    /// The index of the pair in the batch.
    pub index: usize,
    /// What is wrong with the pair's pose.
    pub cause: SingularPose,
}

impl CoilModel {
    /// The warning that a user who chooses [`Self::ThesisPrinted`] is shown.
    pub const THESIS_WARNING: &str = "the thesis_printed coil model is wrong, and is here for comparison only: \
        its force is the coaxial dipole law at every pose (66% high at 1 m), \
        and its torque lacks a factor 1/π and falls as 1/r⁴ instead of 1/r³";

    /// Returns the load on `b` from `a`, and their mutual inductance, with one ampere in each.
    /// `tolerance` is the relative error allowed in the exact model.
    pub fn couple(self, a: &Coil, b: &Coil, tolerance: f64) -> Result<CoilCoupling, SingularPose> {
        let clearance_m = match self {
            Self::Exact => gap::quadrature_gap(a, b),
            Self::Dipole | Self::ThesisPrinted => self.clearance(a, b),
        };
        self.couple_with_clearance(a, b, clearance_m, tolerance)
    }

    /// Returns the coupling of two coils, for which `clearance_m` is a known lower bound on the
    /// clearance.
    #[inline]
    pub(super) fn couple_with_clearance(
        self,
        a: &Coil,
        b: &Coil,
        clearance_m: f64,
        tolerance: f64,
    ) -> Result<CoilCoupling, SingularPose> {
        if clearance_m <= TOUCH_FRACTION * a.radius_m.min(b.radius_m) {
            return Err(self.singularity());
        }
        match self {
            Self::Exact => Ok(exact::couple(a, b, clearance_m, tolerance)),
            Self::Dipole => Ok(dipole::couple(a, b)),
            Self::ThesisPrinted => Ok(dipole::couple_as_printed(a, b)),
        }
    }

    /// Returns the coupling of each pair of coils. The results agree with [`Self::couple`] to
    /// within the tolerance, and for the exact model they come faster.
    pub fn couple_batch(
        self,
        pairs: &[[Coil; 2]],
        tolerance: f64,
    ) -> Result<Vec<CoilCoupling>, SingularPair> {
        let node_counts = match self {
            Self::Exact => batch::node_counts(pairs, tolerance),
            Self::Dipole | Self::ThesisPrinted => vec![batch::UNBATCHED; pairs.len()],
        };
        // The sort is stable, so that the first singular pair is met first.
        let mut order = Vec::from_iter(0..pairs.len());
        order.sort_by_key(|&index| node_counts[index]);
        let unbatched = order.partition_point(|&index| node_counts[index] == batch::UNBATCHED);

        let mut couplings = vec![CoilCoupling::default(); pairs.len()];
        for &index in &order[..unbatched] {
            let [a, b] = &pairs[index];
            let coupling = self.couple(a, b, tolerance);
            couplings[index] = coupling.map_err(|cause| SingularPair { index, cause })?;
        }
        let batched = &order[unbatched..];
        batch::couple(pairs, batched, &node_counts, tolerance, &mut couplings);
        Ok(couplings)
    }

    /// Returns the field of a coil at a point, in tesla at one ampere.
    pub fn field(self, coil: &Coil, point: Vec3) -> Result<Vec3, SingularPose> {
        let clearance_m = match self {
            Self::Exact => gap::point_gap(coil, point),
            Self::Dipole | Self::ThesisPrinted => (point - coil.centre_m).norm(),
        };
        // The field is finite in a spread current, and a magnet has a flux density inside it.
        let is_spread = self == Self::Exact && coil.section_depth_m() > 0.0;
        if clearance_m <= TOUCH_FRACTION * coil.radius_m && !is_spread {
            return Err(self.singularity());
        }
        match self {
            Self::Exact => Ok(exact::field(coil, point)),
            Self::Dipole | Self::ThesisPrinted => Ok(dipole::field(coil, point)),
        }
    }

    /// Returns the kind of pose at which this model has no value.
    pub fn singularity(self) -> SingularPose {
        match self {
            Self::Exact => SingularPose::WiresTouch,
            Self::Dipole | Self::ThesisPrinted => SingularPose::CentresCoincide,
        }
    }

    /// Returns a lower bound on how far two coils can move before this model is singular, in
    /// metres. It is at least half of the true distance.
    pub fn clearance(self, a: &Coil, b: &Coil) -> f64 {
        match self {
            Self::Exact => gap::wire_gap(a, b),
            Self::Dipole | Self::ThesisPrinted => (b.centre_m - a.centre_m).norm(),
        }
    }

    /// Returns a lower bound on how far two coils can move before this model is singular. For coils
    /// that are not near, it is quicker than [`Self::clearance`] but less tight.
    #[inline]
    pub(super) fn rough_clearance(self, a: &Coil, b: &Coil) -> f64 {
        match self {
            Self::Exact => gap::travel_gap(a, b),
            Self::Dipole | Self::ThesisPrinted => self.clearance(a, b),
        }
    }
}

/// Returns the mutual inductance, in henries, of two coils on one link. Their wires may cross.
pub fn mutual_on_link(a: &Coil, b: &Coil) -> f64 {
    if a.shape.is_some() || b.shape.is_some() {
        return shaped::mutual_through_crossing(a, b);
    }
    let coupling = CoilModel::Exact.couple(a, b, 1e-9).ok();
    let mutual_h = coupling.and_then(|coupling| coupling.mutual_h);
    mutual_h.unwrap_or_else(|| exact::mutual_through_crossing(a, b))
}

/// Refuses two coils whose wires cross or touch. They could not be built, whichever model is used.
pub fn check_wires_clear(a: &Coil, b: &Coil) -> Result<(), SingularPose> {
    if gap::wire_gap(a, b) > TOUCH_FRACTION * a.radius_m.min(b.radius_m) {
        Ok(())
    } else {
        Err(SingularPose::WiresTouch)
    }
}
