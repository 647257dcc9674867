//! The frame that a world's states are in, and motion near a circular orbit.
//!
//! In orbit the world's axes turn with it (Hill's frame): x points away from the Earth, y along the
//! track, and z along the orbit's normal.

use crate::multibody::MovingFrame;
use crate::{MassProperties, Mat3, Quat, Vec3, Wrench};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The Earth's gravitational parameter, in m³/s².
const EARTH_GM: f64 = 3.986_004_418e14;
/// The Earth's mean radius, to which its magnetic field is referred.
pub const EARTH_RADIUS_M: f64 = 6.3712e6;

/// A circular orbit round the Earth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Orbit {
    /// The distance of the orbit from the Earth's centre.
    pub radius_m: f64,
    /// The angle between the orbit's plane and the equator.
    pub inclination_rad: f64,
    /// The field of the Earth's dipole on the ground at the equator. The dipole is taken to lie
    /// along the Earth's axis.
    pub equator_field_t: f64,
}

impl Orbit {
    /// Returns the orbit's mean motion, n = √(GM / r³).
    pub fn rate_rad_s(&self) -> f64 {
        (EARTH_GM / self.radius_m.powi(3)).sqrt()
    }

    /// Returns the Earth's magnetic field in the orbit's axes. At time zero the orbit crosses the
    /// equator going north.
    pub fn field_t(&self, time_s: f64) -> Vec3 {
        let (sin_angle, cos_angle) = (self.rate_rad_s() * time_s).sin_cos();
        let (sin_tilt, cos_tilt) = self.inclination_rad.sin_cos();
        let strength_t = self.equator_field_t * (EARTH_RADIUS_M / self.radius_m).powi(3);
        Vec3::new(-2.0 * sin_tilt * sin_angle, sin_tilt * cos_angle, cos_tilt) * strength_t
    }
}

/// How the world's axes differ from inertial axes with no gravity, which are the default.
///
/// Forces, inertial sensors and totals of energy all ask this one value, so that they agree.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorldFrame {
    /// The gravity that is the same everywhere.
    pub gravity_m_s2: Vec3,
    /// The rate at which the axes turn about z, if they go round an orbit.
    pub orbit_rad_s: Option<f64>,
}

impl WorldFrame {
    /// Returns whether the axes go round an orbit.
    pub fn is_in_orbit(&self) -> bool {
        self.orbit_rad_s.is_some()
    }

    /// Returns the acceleration that the orbit gives a free point, by the Clohessy-Wiltshire
    /// equations, or zero if there is no orbit. The equations are linear, so they hold while
    /// `position` is small against the orbit's radius.
    #[inline]
    pub fn orbit_acceleration(&self, position: Vec3, velocity: Vec3) -> Vec3 {
        let n = self.orbit_rad_s.unwrap_or(0.0);
        Vec3::new(
            3.0 * n * position.x + 2.0 * velocity.y,
            -2.0 * velocity.x,
            -n * position.z,
        ) * n
    }

    /// Returns the angular velocity of the axes against inertial space, in rad/s.
    pub fn omega(&self) -> Vec3 {
        Vec3::z() * self.orbit_rad_s.unwrap_or(0.0)
    }

    /// Returns the acceleration, seen from these axes, of a point on which only gravity acts.
    pub fn free_fall_acceleration(&self, position: Vec3, velocity: Vec3) -> Vec3 {
        match self.orbit_rad_s {
            Some(_) => self.gravity_m_s2 + self.orbit_acceleration(position, velocity),
            None => self.gravity_m_s2,
        }
    }

    /// Returns by how much gravity at `offset_m` from a point exceeds gravity at the point.
    pub fn tidal_acceleration(&self, offset_m: Vec3) -> Vec3 {
        Vec3::new(2.0 * offset_m.x, -offset_m.y, -offset_m.z) * self.omega().norm_squared()
    }

    /// Returns what becomes of `attitude` in `elapsed_s`, seen from these axes, if it does not turn
    /// in inertial space.
    pub fn inertially_fixed_attitude(&self, attitude: Quat, elapsed_s: f64) -> Quat {
        match self.orbit_rad_s {
            Some(_) => Quat::new(self.omega() * -elapsed_s) * attitude,
            None => attitude,
        }
    }

    /// Returns the potential energy of a mass in the uniform gravity. It is zero at the origin.
    pub fn potential_j(&self, mass_kg: f64, position: Vec3) -> f64 {
        -(mass_kg * self.gravity_m_s2.dot(&position))
    }

    /// Returns the load that an orbit puts on a rigid mass, about its centre, or zero if there is
    /// no orbit. The force is that of the Clohessy-Wiltshire equations. The torque is the gravity
    /// gradient's, 3n² x̂ × I x̂, and the apparent torque that comes of the turning of the axes.
    #[inline]
    pub fn orbit_load(&self, mass: &OrbitingMass) -> Wrench {
        let Some(n) = self.orbit_rad_s else {
            return Wrench::default();
        };
        let frame_omega = Vec3::z() * n;
        let inertia = &mass.inertia;
        let gradient = Vec3::x().cross(&(inertia * Vec3::x())) * (3.0 * n * n);
        let momentum = inertia * (mass.omega + frame_omega) + mass.rotor_momentum;
        let apparent = inertia * mass.omega.cross(&frame_omega)
            - mass.omega.cross(&(inertia * frame_omega))
            - frame_omega.cross(&momentum);
        Wrench {
            force: self.orbit_acceleration(mass.position, mass.velocity) * mass.mass_kg,
            torque: gradient + apparent,
        }
    }
}

/// A rigid mass and its motion. Everything is in world axes, and relative to the world's frame.
pub struct OrbitingMass {
    /// The mass itself.
    pub mass_kg: f64,
    /// The inertia about the centre of mass, in kg·m².
    pub inertia: Mat3,
    /// The position of the centre of mass, in metres.
    pub position: Vec3,
    /// The velocity of the centre of mass, in m/s.
    pub velocity: Vec3,
    /// The angular velocity, in rad/s.
    pub omega: Vec3,
    /// The angular momentum of the rotors that the mass carries, in N·m·s.
    pub rotor_momentum: Vec3,
}

impl OrbitingMass {
    /// Returns a mass with no rotors that is given in `frame`, and moves with it.
    pub(crate) fn on_frame(mass: &MassProperties, frame: &MovingFrame) -> Self {
        let position = frame.point(mass.com_m);
        Self {
            mass_kg: mass.mass_kg,
            inertia: mass.rotated(&frame.axes).inertia_kg_m2,
            position,
            velocity: frame.velocity_at(position),
            omega: frame.omega,
            rotor_momentum: Vec3::zeros(),
        }
    }
}
