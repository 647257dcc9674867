//! Motion near a circular orbit, in axes that turn with it: x away from the Earth, y along track, z along its normal.

use crate::{Mat3, Quat, Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// In m³/s².
const EARTH_GM: f64 = 3.986_004_418e14;
pub const EARTH_RADIUS_M: f64 = 6.3712e6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Orbit {
    pub radius_m: f64,
    pub inclination_rad: f64,
    /// Of the Earth's dipole, on the ground at the equator. The dipole lies along the Earth's axis.
    pub equator_field_t: f64,
}

impl Orbit {
    pub fn rate_rad_s(&self) -> f64 {
        (EARTH_GM / self.radius_m.powi(3)).sqrt()
    }

    /// At time zero it crosses the equator going north.
    pub fn field_t(&self, time_s: f64) -> Vec3 {
        let ((sine, cosine), (tilt, upright)) = (
            (self.rate_rad_s() * time_s).sin_cos(),
            self.inclination_rad.sin_cos(),
        );
        Vec3::new(-2.0 * tilt * sine, tilt * cosine, upright)
            * (self.equator_field_t * (EARTH_RADIUS_M / self.radius_m).powi(3))
    }
}

/// Clohessy and Wiltshire's equations. They are linear, so they hold while `position` is small against the orbit.
pub fn acceleration(rate_rad_s: f64, position: Vec3, velocity: Vec3) -> Vec3 {
    let n = rate_rad_s;
    Vec3::new(
        3.0 * n * position.x + 2.0 * velocity.y,
        -2.0 * velocity.x,
        -n * position.z,
    ) * n
}

/// How the world's axes differ from inertial ones with no gravity. An inertial sensor feels that difference.
#[derive(Clone, Copy, Debug)]
pub struct WorldFrame {
    /// The same everywhere.
    pub gravity_m_s2: Vec3,
    /// Of the axes about z, if they go round an orbit.
    pub orbit_rad_s: Option<f64>,
}

impl WorldFrame {
    /// The rate of the axes against inertial space.
    pub fn omega(&self) -> Vec3 {
        Vec3::z() * self.orbit_rad_s.unwrap_or(0.0)
    }

    /// The acceleration, seen from these axes, of a point on which only gravity acts.
    pub fn free_fall(&self, position: Vec3, velocity: Vec3) -> Vec3 {
        match self.orbit_rad_s {
            Some(rate_rad_s) => self.gravity_m_s2 + acceleration(rate_rad_s, position, velocity),
            None => self.gravity_m_s2,
        }
    }

    /// By how much gravity at `offset_m` from a point exceeds that at the point.
    pub fn tide(&self, offset_m: Vec3) -> Vec3 {
        Vec3::new(2.0 * offset_m.x, -offset_m.y, -offset_m.z) * self.omega().norm_squared()
    }

    /// What becomes of `attitude` in `elapsed_s`, seen from these axes, if it does not turn in inertial space.
    pub fn unturned(&self, attitude: Quat, elapsed_s: f64) -> Quat {
        match self.orbit_rad_s {
            Some(_) => Quat::new(self.omega() * -elapsed_s) * attitude,
            None => attitude,
        }
    }
}

/// One rigid part, in world axes and at its centre of mass. Its rates are relative to those axes.
pub struct Orbiter {
    pub mass_kg: f64,
    pub inertia: Mat3,
    pub position: Vec3,
    pub velocity: Vec3,
    pub omega: Vec3,
    pub rotor_momentum: Vec3,
}

impl Orbiter {
    /// The gravity gradient, and what comes of the turning of the axes.
    pub fn load(&self, rate_rad_s: f64) -> Wrench {
        let (turning, inertia) = (Vec3::z() * rate_rad_s, &self.inertia);
        let gradient = Vec3::x().cross(&(inertia * Vec3::x())) * (3.0 * rate_rad_s * rate_rad_s);
        let momentum = inertia * (self.omega + turning) + self.rotor_momentum;
        let apparent = inertia * self.omega.cross(&turning)
            - self.omega.cross(&(inertia * turning))
            - turning.cross(&momentum);
        Wrench {
            force: acceleration(rate_rad_s, self.position, self.velocity) * self.mass_kg,
            torque: gradient + apparent,
        }
    }
}
