//! A coil on a moving link, and what its motion induces.

use super::{Coil, CoilModel, Coupling};
use crate::{Vec3, Wrench};

/// A coil or a magnet, in world axes.
#[derive(Clone, Copy, Debug)]
pub struct MovingCoil {
    pub coil: Coil,
    /// Of its centre.
    pub velocity: Vec3,
    pub omega: Vec3,
}

impl MovingCoil {
    /// The load on this coil, about its centre, that balances `on_other`, which is about the other's.
    #[inline]
    pub fn reaction(&self, other: &Self, on_other: Wrench) -> Wrench {
        (on_other * -1.0).shifted(self.coil.centre_m - other.coil.centre_m)
    }

    /// The rate of their mutual inductance, which equals the power of the loads at one ampere in each.
    /// `coupling` has `other` as its second coil.
    pub fn mutual_rate(&self, other: &Self, coupling: &Coupling) -> f64 {
        let on_self = self.reaction(other, coupling.on_b);
        coupling.on_b.force.dot(&(other.velocity - self.velocity))
            + coupling.on_b.torque.dot(&other.omega)
            + on_self.torque.dot(&self.omega)
    }

    /// The rate of the flux that a uniform field sends through it, in volts.
    pub fn flux_rate(&self, field_t: Vec3, field_rate_t_s: Vec3) -> f64 {
        let moment = self.coil.moment();
        moment.cross(&field_t).dot(&self.omega) + moment.dot(&field_rate_t_s)
    }

    /// A bound on how fast the model's clearance between the two can shrink.
    #[inline]
    pub fn closing_speed(&self, other: &Self, model: CoilModel) -> f64 {
        let of_wires = if model == CoilModel::Exact {
            self.rim_speed() + other.rim_speed()
        } else {
            0.0
        };
        (other.velocity - self.velocity).norm() + of_wires
    }

    /// How fast its axis turns. A spin about the axis changes nothing.
    #[inline]
    pub fn tilt_rate(&self) -> f64 {
        self.omega.cross(&self.coil.axis).norm()
    }

    fn rim_speed(&self) -> f64 {
        self.tilt_rate() * self.coil.radius_m
    }
}
