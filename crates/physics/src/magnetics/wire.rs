//! What is summed round a target's wire. The lanes may be eight nodes of one wire, or one node of eight.
//!
//! The source's field is a multiple of its axis and one of the way from its centre, so the cross products can wait until those
//! multiples have been summed.

use super::loop_field::{LoopField, Means, SeriesReach};
use super::nodes::Directions;
use super::{Coil, Coupling};
use crate::lanes::{Lanes, WIDTH};
use crate::{Vec3, Wrench};

pub type Sums = [Lanes; 8];

/// The target's wire, as the source sees it.
#[derive(Clone, Copy)]
pub struct Wire<'a> {
    source: &'a Coil,
    target: &'a Coil,
    offset: Vec3,
    arms: (Vec3, Vec3),
    /// Those of [`Integrand`], in its order.
    harmonics: [[f64; 3]; 3],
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

impl<'a> Wire<'a> {
    #[inline(always)]
    pub fn new(source: &'a Coil, target: &'a Coil) -> Self {
        let (offset, arms @ (first, second)) = (target.centre_m - source.centre_m, target.arms());
        let (axis, round, b2) = (source.axis, source.axis.cross(&offset), target.radius_m * target.radius_m);
        let harmonics = [
            [offset.dot(&axis), first.dot(&axis), second.dot(&axis)],
            [offset.dot(&offset) + b2, 2.0 * first.dot(&offset), 2.0 * second.dot(&offset)],
            [b2 * axis.dot(&target.axis), round.dot(&second), -round.dot(&first)],
        ];
        Self { source, target, offset, arms, harmonics }
    }

    /// Of the sums over nodes that lie `spacing` radians apart.
    #[inline(always)]
    pub fn coupling(&self, sums: [f64; 8], spacing: f64) -> Coupling {
        let Self { source, target, offset, arms, .. } = self;
        let along_wire = |first: usize| arms.1 * sums[first] - arms.0 * sums[first + 1];
        let force = along_wire(0).cross(&source.axis) + along_wire(2).cross(offset)
            - target.axis * (target.radius_m.powi(2) * sums[6]);
        let scale = source.turns * target.turns * spacing;
        Coupling { on_b: Wrench { force, torque: along_wire(4) } * scale, mutual_h: Some(sums[7] * scale) }
    }
}

impl Integrand {
    #[inline(always)]
    pub fn of(wires: [&Wire; WIDTH]) -> Self {
        macro_rules! each {
            ($wire:ident => $value:expr) => {
                Lanes::from_fn(
                    #[inline(always)]
                    |lane| {
                        let $wire = wires[lane];
                        $value
                    },
                )
            };
            ($index:literal) => {
                Harmonic([
                    each!(own => own.harmonics[$index][0]),
                    each!(own => own.harmonics[$index][1]),
                    each!(own => own.harmonics[$index][2]),
                ])
            };
        }
        let radii_squared = [each!(own => own.source.radius_m.powi(2)), each!(own => own.target.radius_m.powi(2))];
        Self { x: each!(0), range_squared: each!(1), sweep: each!(2), radii_squared }
    }

    #[inline(always)]
    fn means(&self, directions: Directions, reach: SeriesReach) -> Means {
        Means::new(self.radii_squared[0], self.x.at(directions), self.range_squared.at(directions), reach)
    }

    #[inline(always)]
    pub fn sum(&self, steps: usize, directions_of: impl Fn(usize) -> Directions, reach: SeriesReach, sums: &mut Sums) {
        let ([a2, b2], mut ahead) = (self.radii_squared, self.means(directions_of(0), reach));
        for step in 0..steps {
            // The next step's roots are taken while this one's products are.
            let means = ahead;
            if step + 1 < steps {
                ahead = self.means(directions_of(step + 1), reach);
            }
            let directions @ (cosine, sine) = directions_of(step);
            let (x_swing, range_swing) = (self.x.swing(directions), self.range_squared.swing(directions));
            let (x, LoopField { axial_t, radial_t_per_m: of_way, potential_t }) =
                (x_swing + self.x.0[0], means.field(a2));
            let of_axis = axial_t - of_way * x;
            let outward = of_axis * x_swing + of_way * (range_swing * 0.5 + b2);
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
}
