//! What is summed round a target's wire. The lanes may be eight nodes of one wire, or one node of eight.
//!
//! The source's field is a multiple of its axis and one of the way from its centre, so the cross products can wait until those
//! multiples have been summed.

use super::filament::Filament;
use super::loop_field::{LoopField, Means, SeriesReach};
use super::nodes::Directions;
use crate::Vec3;
use crate::lanes::{Lanes, Lanes3, Vector};
use arrayvec::ArrayVec;

pub type Sums = [Lanes; 8];

/// So many steps are taken together. They fit the nearest cache.
const STEPS_AT_ONCE: usize = 32;

/// The target's wire, as the source sees it.
#[derive(Clone, Copy)]
pub struct Wire<V: Vector> {
    /// The source's and the target's.
    axes: [V; 2],
    radii_squared: [V::Number; 2],
    offset: V,
    arms: (V, V),
    /// Those of [`Integrand`], in its order.
    harmonics: [[V::Number; 3]; 3],
}

/// A mean, and multiples of the cosine and the sine of the angle round the target.
#[derive(Clone, Copy)]
pub struct Harmonic([Lanes; 3]);

pub struct Integrand {
    pub x: Harmonic,
    pub range_squared: Harmonic,
    /// Twice the area that the wire sweeps round the source's axis, per radian.
    pub sweep: Harmonic,
    /// The source's and the target's.
    radii_squared: [Lanes; 2],
}

impl Harmonic {
    #[inline(always)]
    fn swing(self, (cosine, sine): Directions) -> Lanes {
        cosine * self.0[1] + sine * self.0[2]
    }

    #[inline(always)]
    pub fn at(self, directions: Directions) -> Lanes {
        self.swing(directions) + self.0[0]
    }
}

impl<V: Vector> Wire<V> {
    /// The target's `arms` reach from its centre to its wire, a quarter turn apart along the current.
    #[inline(always)]
    pub fn new(source: &Filament<V>, target: &Filament<V>, arms @ (first, second): (V, V)) -> Self {
        let (axis, offset) = (source.axis, target.centre_m - source.centre_m);
        let (round, b2) = (axis.across(offset), target.radius_m * target.radius_m);
        let harmonics = [
            [offset.inner(axis), first.inner(axis), second.inner(axis)],
            [
                offset.inner(offset) + b2,
                first.inner(offset) * 2.0,
                second.inner(offset) * 2.0,
            ],
            [
                b2 * axis.inner(target.axis),
                round.inner(second),
                round.inner(first) * -1.0,
            ],
        ];
        Self {
            axes: [axis, target.axis],
            radii_squared: [source.radius_m * source.radius_m, b2],
            offset,
            arms,
            harmonics,
        }
    }

    /// The force, the torque and the mutual inductance. `scale` is both coils' turns, times the angle between two nodes.
    #[inline(always)]
    pub fn coupling(&self, sums: &[V::Number; 8], scale: V::Number) -> (V, V, V::Number) {
        let Self {
            axes,
            radii_squared,
            offset,
            arms,
            ..
        } = *self;
        let along_wire = {
            #[inline(always)]
            |first: usize| arms.1 * sums[first] - arms.0 * sums[first + 1]
        };
        let force = along_wire(0).across(axes[0]) + along_wire(2).across(offset)
            - axes[1] * (radii_squared[1] * sums[6]);
        (force * scale, along_wire(4) * scale, sums[7] * scale)
    }
}

impl Integrand {
    #[inline(always)]
    pub fn of_one(
        Wire {
            harmonics,
            radii_squared: [a2, b2],
            ..
        }: &Wire<Vec3>,
    ) -> Self {
        let splat = {
            #[inline(always)]
            |[mean, cosine, sine]: [f64; 3]| {
                Harmonic([Lanes::splat(mean), Lanes::splat(cosine), Lanes::splat(sine)])
            }
        };
        let radii_squared = [Lanes::splat(*a2), Lanes::splat(*b2)];
        Self {
            x: splat(harmonics[0]),
            range_squared: splat(harmonics[1]),
            sweep: splat(harmonics[2]),
            radii_squared,
        }
    }

    #[inline(always)]
    pub fn of_each(
        &Wire {
            harmonics: [x, range_squared, sweep],
            radii_squared,
            ..
        }: &Wire<Lanes3>,
    ) -> Self {
        Self {
            x: Harmonic(x),
            range_squared: Harmonic(range_squared),
            sweep: Harmonic(sweep),
            radii_squared,
        }
    }

    #[inline(always)]
    pub fn sum(
        &self,
        steps: usize,
        directions_of: impl Fn(usize) -> Directions,
        reach: SeriesReach,
        sums: &mut Sums,
    ) {
        for first in (0..steps).step_by(STEPS_AT_ONCE) {
            // A `SmallVec` is 5 to 8% slower here.
            let mut all = ArrayVec::<Means, STEPS_AT_ONCE>::new();
            for step in first..steps.min(first + STEPS_AT_ONCE) {
                let directions = directions_of(step);
                all.push(Means::new(
                    self.radii_squared[0],
                    self.x.at(directions),
                    self.range_squared.at(directions),
                ));
            }
            let weight = Means::settle(&mut all, reach);
            for (step, means) in (first..).zip(&all) {
                self.add(
                    directions_of(step),
                    means.field(self.radii_squared[0], weight),
                    sums,
                );
            }
        }
    }

    #[inline(always)]
    fn add(&self, directions @ (cosine, sine): Directions, field: LoopField, sums: &mut Sums) {
        let (x_swing, range_swing) = (
            self.x.swing(directions),
            self.range_squared.swing(directions),
        );
        let LoopField {
            axial_t,
            radial_t_per_m: of_way,
            potential_t,
        } = field;
        let of_axis = axial_t - of_way * (x_swing + self.x.0[0]);
        let outward = of_axis * x_swing + of_way * (range_swing * 0.5 + self.radii_squared[1]);
        let flux = potential_t * self.sweep.at(directions);
        let parts = [
            of_axis * cosine,
            of_axis * sine,
            of_way * cosine,
            of_way * sine,
            outward * cosine,
            outward * sine,
            of_way,
            flux,
        ];
        for (sum, part) in sums.iter_mut().zip(parts) {
            *sum = *sum + part;
        }
    }
}
