//! A thin loop of wire, in a form that serves both for one loop and for one in each SIMD lane.

use crate::Vec3;
use crate::lanes::{Lanes3, Vector, WIDTH};
use crate::magnetics::coil::Coil;

/// The pose and the size of a thin circular loop.
#[derive(Clone, Copy, Default)]
pub struct Filament<V: Vector> {
    /// The position of the loop's centre.
    pub centre_m: V,
    /// The unit normal of the loop's plane.
    pub axis: V,
    /// The radius of the loop.
    pub radius_m: V::Number,
}

impl Filament<Vec3> {
    /// Returns the loop that runs along the middle of a coil's winding.
    #[inline(always)]
    pub fn from_coil(coil: &Coil) -> Self {
        Self {
            centre_m: coil.centre_m,
            axis: coil.axis,
            radius_m: coil.radius_m,
        }
    }
}

impl Filament<Lanes3> {
    /// Returns the loops that run along the middles of the coils' windings, one in each lane.
    #[inline(always)]
    pub fn from_coils(coils: [&Coil; WIDTH]) -> Self {
        let mut loops = Self::default();
        for (lane, coil) in coils.into_iter().enumerate() {
            loops.centre_m.set_lane(lane, coil.centre_m);
            loops.axis.set_lane(lane, coil.axis);
            loops.radius_m.0[lane] = coil.radius_m;
        }
        loops
    }
}
