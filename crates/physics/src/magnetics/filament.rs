//! The place and the size of one loop of wire, or of one in each lane.

use super::Coil;
use crate::Vec3;
use crate::lanes::{Lanes, Lanes3, Vector, WIDTH};

#[derive(Clone, Copy)]
pub struct Filament<V: Vector> {
    pub centre_m: V,
    pub axis: V,
    pub radius_m: V::Number,
}

impl Filament<Vec3> {
    /// The middle of its winding.
    #[inline(always)]
    pub fn of(
        &Coil {
            centre_m,
            axis,
            radius_m,
            ..
        }: &Coil,
    ) -> Self {
        Self {
            centre_m,
            axis,
            radius_m,
        }
    }
}

impl Filament<Lanes3> {
    #[inline(always)]
    pub fn of_each(coils: [&Coil; WIDTH]) -> Self {
        let mut all = Self {
            centre_m: Lanes3::default(),
            axis: Lanes3::default(),
            radius_m: Lanes::ZERO,
        };
        for (lane, coil) in coils.into_iter().enumerate() {
            all.centre_m.set_lane(lane, coil.centre_m);
            all.axis.set_lane(lane, coil.axis);
            all.radius_m.0[lane] = coil.radius_m;
        }
        all
    }
}
