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
    pub fn of(&Coil { centre_m, axis, radius_m, .. }: &Coil) -> Self {
        Self { centre_m, axis, radius_m }
    }
}

impl Filament<Lanes3> {
    #[inline(always)]
    pub fn of_each(coils: [&Coil; WIDTH]) -> Self {
        macro_rules! each {
            ($($part:ident).+) => {
                Lanes::from_fn(
                    #[inline(always)]
                    |lane| coils[lane].$($part).+,
                )
            };
        }
        Self {
            centre_m: Lanes3([each!(centre_m.x), each!(centre_m.y), each!(centre_m.z)]),
            axis: Lanes3([each!(axis.x), each!(axis.y), each!(axis.z)]),
            radius_m: each!(radius_m),
        }
    }
}
