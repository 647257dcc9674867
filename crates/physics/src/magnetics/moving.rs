//! A coil on a moving link, and the voltages that its motion induces.

use super::coil::{Coil, CoilCoupling};
use super::model::CoilModel;
use crate::frame::MovingFrame;
use crate::{Vec3, Wrench};

/// A coil or a magnet with its velocity, in world axes.
#[derive(Clone, Debug)]
pub struct MovingCoil {
    /// The coil where it now is.
    pub coil: Coil,
    /// The velocity of the coil's centre, in m/s.
    pub velocity: Vec3,
    /// The angular velocity of the coil, in rad/s.
    pub omega: Vec3,
}

impl MovingCoil {
    /// Returns a coil that is given in `frame`, and moves with it.
    #[inline]
    pub(super) fn on_frame(coil: &Coil, frame: &MovingFrame) -> Self {
        let centre_m = frame.point(coil.centre_m);
        Self {
            coil: coil.moved_to(centre_m, |vector| frame.axes * vector),
            velocity: frame.velocity_at(centre_m),
            omega: frame.omega,
        }
    }

    /// Returns a coil that does not move.
    pub(super) fn at_rest(coil: Coil) -> Self {
        Self {
            coil,
            velocity: Vec3::zeros(),
            omega: Vec3::zeros(),
        }
    }

    /// Returns the load on this coil that balances `on_other`. Each load is about the centre of the
    /// coil that it acts on.
    #[inline]
    pub fn reaction(&self, other: &Self, on_other: Wrench) -> Wrench {
        (on_other * -1.0).shifted(self.coil.centre_m - other.coil.centre_m)
    }

    /// Returns the rate of change of two coils' mutual inductance, in H/s. It equals the power of
    /// their loads at one ampere in each. `coupling` must have `other` as its coil b.
    pub fn mutual_rate(&self, other: &Self, coupling: &CoilCoupling) -> f64 {
        let on_self = self.reaction(other, coupling.on_b);
        coupling.on_b.force.dot(&(other.velocity - self.velocity))
            + coupling.on_b.torque.dot(&other.omega)
            + on_self.torque.dot(&self.omega)
    }

    /// Returns the rate of change of a uniform field's flux through the coil, in volts:
    /// d(m·B)/dt = (m × B)·ω + m·dB/dt, where m is the moment per ampere.
    pub fn flux_rate(&self, field_t: Vec3, field_rate_t_s: Vec3) -> f64 {
        let moment = self.coil.moment();
        moment.cross(&field_t).dot(&self.omega) + moment.dot(&field_rate_t_s)
    }

    /// Returns a bound on how fast the model's clearance between two coils can shrink, in m/s.
    #[inline]
    pub fn closing_speed(&self, other: &Self, model: CoilModel) -> f64 {
        let rim_speeds = match model {
            CoilModel::Exact => self.rim_speed() + other.rim_speed(),
            CoilModel::Dipole | CoilModel::ThesisPrinted => 0.0,
        };
        (other.velocity - self.velocity).norm() + rim_speeds
    }

    /// Returns how fast the coil turns, in rad/s. A round coil's spin about its axis does not count.
    #[inline]
    pub fn tilt_rate(&self) -> f64 {
        match &self.coil.shape {
            Some(shape) if !shape.winding.is_round() => self.omega.norm(),
            _ => self.omega.cross(&self.coil.axis).norm(),
        }
    }

    fn rim_speed(&self) -> f64 {
        self.tilt_rate() * self.coil.radius_m
    }
}
